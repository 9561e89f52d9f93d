import socket
import subprocess
import sys
from contextlib import contextmanager
from ipaddress import IPv4Address

import pytest

from pendular_control.cli.main import main
from pendular_control.robot.go1.codec import decode_command
from pendular_control.robot.go2 import interface, release

ANY_SPEED = ["--set", "go1.min_rate=0", "--set", "guard.timeout=5"]


@contextmanager
def emulating(*options):
    """Yields the address, and a list that holds the emulator's output afterwards."""
    words = [sys.executable, "-m", "pendular_control.cli", "emulate", *options]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        lines = []
        try:
            yield process.stdout.readline().split()[-1], lines
        finally:
            process.terminate()
        lines += process.stdout.read().splitlines()
    assert process.returncode == 0


def verdicts(output):
    return {line.split()[1]: line.split()[0] for line in output.splitlines()[:-1]}


def test_check_finds_what_is_wrong_and_never_moves_the_robot(capsys):
    with emulating("--charge", "12", "--temperature", "68") as (address, said):
        assert main(["check", "--address", address, *ANY_SPEED]) == 1
    found = verdicts(capsys.readouterr().out)
    assert found["battery"] == found["temperatures"] == "FAIL"
    assert {found[name] for name in ("link", "CRC", "IMU", "joints", "motors")} == {"OK"}
    assert "computer" in found and found["limits"] == "WARN"
    assert any("damping" in line for line in said) and not any("driven" in line for line in said)


def test_release_switches_a_go2s_controller_off_and_sends_no_command(
    capsys, monkeypatch, go2_settings
):
    monkeypatch.setattr(release, "PATIENCE", 600)
    where = ["--robot=go2", "--interface=lo", f"--set=go2.domain={go2_settings['go2.domain']}"]
    with emulating(*where, "--built-in") as (_, said):
        assert main(["release", *where]) == 0
    assert "The robot lies, and its built-in controller is off" in capsys.readouterr().out
    assert said[-1].startswith("Obeyed 0 commands") and "Refused" not in said[-2]


def test_check_only_probes_a_robot_that_does_not_answer(capsys):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as mute:
        mute.bind(("127.0.0.1", 0))
        assert main(["check", "--address", f"127.0.0.1:{mute.getsockname()[1]}"]) == 1
        command, _ = decode_command(mute.recv(2048))
    assert "no state from 127.0.0.1" in capsys.readouterr().out
    assert not (command.kp.any() or command.torque.any() or command.velocity.any())


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["check"], "address is missing"),
        (["check", "--address", "127.0.0.1"], "HOST:PORT"),
        (["check", "--robot", "go2"], "interface is missing"),
        (["check", "--robot", "go2", "--address", "127.0.0.1:9"], "--address needs --robot go1"),
        (["release", "--interface", "nowhere"], "'nowhere' does not exist"),
        (["emulate", "--robot", "go2"], "interface is missing"),
        (["emulate", "--built-in"], "needs --robot go2"),
        (["emulate", "--loss", "5"], "--loss: '5' is refused"),
        (["emulate", "--jitter", "5"], "0 to 0.5 s"),
        (["emulate", "--charge", "nan"], "--charge"),
    ],
)
def test_bad_input_gets_one_line(capsys, words, cause):
    assert main(words) == 2
    error = capsys.readouterr().err
    assert cause in error and error.count("\n") == 1


@pytest.mark.parametrize("words", ["emulate", "check --set go2.simulated=true"])
def test_what_is_for_simulation_refuses_a_real_interface(capsys, monkeypatch, words):
    monkeypatch.setattr(interface, "address_of", lambda _: IPv4Address("192.0.2.1"))
    assert main([*words.split(), "--robot", "go2", "--interface", "made_up"]) == 2
    assert "needs a loopback interface, not made_up" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["check", "emulate", "release", "up"])
def test_a_missing_extra_is_named(capsys, monkeypatch, command):
    monkeypatch.setitem(sys.modules, "cyclonedds", None)
    assert main([command, "--robot", "go2", "--interface", "lo"]) == 2
    assert 'pip install ".[go2]"' in capsys.readouterr().err
