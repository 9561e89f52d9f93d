import json

import pytest

from pendular_control.cli.main import main
from pendular_control.recording.run import read_run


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


def test_the_robot_and_the_camera_have_the_flags_that_launch_has(tmp_path):
    path = tmp_path / "run.mcap"
    assert main(["sim", "--model=a1", "--camera", "--duration=1.2", f"--record={path}"]) == 0
    run = read_run(path)
    assert run.settings["robot.model"] == "a1" and len(run.ground.safe)


def test_an_unknown_flag_is_refused_by_its_command_with_the_nearest(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["sim", "--yaw_rate=1"])
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("pendular sim: ") and "the nearest option is --yaw-rate" in line


def test_it_says_why_the_robot_stopped_short(capsys):
    wall = ["--camera", "--set=sim.stair_rise=0.4", "--set=sim.terrain_shift=-0.1"]
    assert main(["sim", "--vx=0.5", "--duration=2.5", *wall]) == 0
    assert "Note: stopped" in capsys.readouterr().out


def test_it_says_when_a_skill_was_cut_short(capsys):
    assert main(["sim", "--recover", "--duration=1.2", "--json"]) == 0
    assert "ended before `recover`" in json.loads(capsys.readouterr().out)["notice"]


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
