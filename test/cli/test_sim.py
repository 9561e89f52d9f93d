import json

import pytest

from pendular_control.cli.main import main


def test_json_is_all_that_is_printed(capsys):
    assert main(["sim", "--vx", "0.6", "--duration", "3.5", "--seed", "3", "--json"]) == 0
    figures = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    assert figures["fell"] is False
    assert figures["speed"] == pytest.approx(0.6, abs=0.06)
    assert 0 < figures["hdot_per_kg"] < 0.5


def test_a_jump_is_made_and_scored(capsys):
    assert main(["sim", "--jump", "forward=0.4", "yaw=1", "--duration", "3.7", "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert figures["landing_error"] < 0.06 and figures["turned_deg"] == pytest.approx(57, abs=5)


def test_a_scene_is_met(capsys):
    assert main(["sim", "--vx", "0.7", "--duration", "4", "--scene", "slope", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["climbed"] > 0.2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--jump far=1", "--jump far=1: write PART=X"),
        ("--jump forward=inf", "skills.forward"),
        ("--jump up=0.1", "the nearest goal is forward="),
        ("--vx nan", "vx must be a finite number"),
        ("--duration -1", "--duration: '-1' is refused"),
        ("--duration inf", "--duration: 'inf' is refused"),
        ("--seed 1.5", "whole number"),
        ("--set sim.frction=1", "nearest is sim.friction"),
        ("--video-size big", "WIDTHxHEIGHT"),
        ("--video run.avi", ".mp4 or .gif"),
        ("--record run.bag", ".mcap"),
        ("--record kept.mcap", "--overwrite"),
        ("--video kept.gif --record new.mcap", "--overwrite"),
    ],
)
def test_bad_input_gets_one_line_and_changes_no_file(words, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    kept = {"kept.mcap": "mine", "kept.gif": "mine too"}
    for name, text in kept.items():
        (tmp_path / name).write_text(text)
    assert main(["sim", *words.split()]) == 2
    printed = capsys.readouterr()
    assert message in printed.err and printed.err.count("\n") == 1 and not printed.out
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == kept
