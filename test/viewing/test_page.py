import socket
import sys
import urllib.request
from contextlib import contextmanager
from itertools import count

import msgspec
import numpy as np
import psutil
import pytest
import viser
import zstandard
from websockets.sync.client import connect

from pendular_control.cli.main import main
from pendular_control.telemetry.moment import Notice
from pendular_control.telemetry.overlay import LAYERS
from pendular_control.viewing.playback import Playback
from pendular_control.viewing.player import Player

MARKS = count()


@contextmanager
def visit(page):
    """A plain client. Calling it gives the messages that the page has sent since the last call."""
    protocol = f"viser-v{viser.__version__}"
    url = page.url.replace("http", "ws")
    with connect(url, subprotocols=[protocol], max_size=None, proxy=None) as client:

        def news():
            mark, messages = f"/mark{next(MARKS)}", []
            page.server.scene.add_frame(mark)
            while not any(message.get("name") == mark for message in messages):
                data = client.recv(60)
                packed = data[16 : 16 + int.from_bytes(data[8:16], "little")]
                messages += msgspec.msgpack.decode(zstandard.decompress(packed))["messages"]
            return messages

        yield news


def visibility(messages):
    kind = "SetSceneNodeVisibilityMessage"
    return {m["name"].removeprefix("/world/"): m["visible"] for m in messages if m["type"] == kind}


def test_it_listens_on_loopback_alone_and_cannot_be_shared(page):
    port = page.server.get_port()
    listening = [c.laddr for c in psutil.Process().net_connections() if c.status == "LISTEN"]
    assert [address.ip for address in listening if address.port == port] == ["127.0.0.1"]
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(page.url) as reply:
        assert b"<html" in reply.read().lower()
    with visit(page) as news:
        (theme,) = (m for m in news() if m["type"] == "ThemeConfigurationMessage")
    assert theme["show_share_button"] is False
    assert type(page.server).request_share_url is not viser.ViserServer.request_share_url
    assert page.server.request_share_url() is None


def test_words_from_files_stay_text(page):
    page.say("<i>&", [Notice(2, "<u>", '<img src=x onerror="f()">{}')])
    with visit(page) as news:
        sent = str(news())
    assert "&lt;img src=x" in sent and "&lt;i&gt;&amp;" in sent and "&lt;u&gt;" in sent
    assert "<img" not in sent


def test_a_recording_is_sent_as_the_controls_ask(page, fall):
    playback = Playback(fall)
    page.set_stage(playback.stage(), "fall")
    player = Player(page, playback)
    with visit(page) as news:
        player.speed.value = "0.5×"
        player.advance(2.8)
        assert player.slider.value == pytest.approx(playback.start + 1.4, abs=0.01)
        sent = news()
        meshes = {m["name"].split("/")[2] for m in sent if m["type"] == "MeshMessage"}
        assert meshes == {"robot", "ground"} and "<b>Moving</b>" in str(sent)
        assert all(visibility(sent)[name] for name in ("robot", "forces", "cones", "pendular"))
        (moved,) = (m for m in sent if m["type"] == "SetPositionMessage" and m["name"] == "/world")
        assert -np.array(moved["position"][:2]) == pytest.approx(playback.at(player.time).truth[:2])

        page.switches["Pendulum"].value = False
        player.advance(0)
        assert visibility(news()).items() >= dict.fromkeys(LAYERS["Pendulum"], False).items()

        player.jump.value = player.jump.options[-1]
        player.advance(1)
        assert not player.playing.value and player.time == playback.end
        words = "".join(m["updates"].get("content", "") for m in news() if "updates" in m)
        assert "<b>Stopped</b>" in words and playback.run.events[-1].text in words

        player.playing.value = True
        player.advance(0.04)
        assert player.time == playback.start


def test_a_trial_shows_why_it_ended(monkeypatch, capsys):
    said = []
    monkeypatch.setattr("pendular_control.viewing.page.Page.say", lambda *words: said.append(words))
    words = "sim --model go2 --view --port 0 --set sim.push_impulse=200 --set sim.push_period=0.2"
    assert main(words.split()) == 0
    assert "The page is at http://127.0.0.1:" in capsys.readouterr().err
    assert said[-1][1] == "Stopped" and said[-1][2][0].text


@pytest.mark.parametrize("command", ["view none.mcap", "sim --view", "demo --view"])
def test_a_taken_port_or_a_missing_extra_gets_one_line(command, capsys, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main([*command.split(), "--port", str(port)]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert f"port {port} cannot be used (address already in use)" in line
    monkeypatch.setitem(sys.modules, "viser", None)
    assert main(command.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert 'pip install ".[view]"' in line
