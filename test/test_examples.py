import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pendular_control import Command, InputError, load_config
from pendular_control.studies.trial import run_trial

EXAMPLES = Path(__file__).parents[1] / "examples"


def held(command, config=None, **settings):
    config = (config or load_config()).updated(
        {key.replace("__", "."): x for key, x in settings.items()}
    )
    result = run_trial(command, 3.5, config, series=True)
    assert not result.fell and result.figures["failed_solves"] == 0
    assert result.figures["velocity_error"] < 0.06
    return {name: rows[-500:] for name, rows in result.series.items()}


def test_the_planner_trots():
    series = held(Command(vx=0.5), planner__kind=f"{EXAMPLES}/own_planner.py:LeastSquares")
    assert series["rotation"][:, 2, 2].min() > 0.999


def test_the_cost_term_unloads_its_foot():
    stand, term = Command(gait="stand"), f"{EXAMPLES}/own_cost.py:SoreFoot"
    usual, spared = (held(stand, planner__costs=x)["foot_force"][:, 0, 2] for x in ("", term))
    assert spared.mean() < 0.7 * usual.mean()


def test_the_three_legged_gait_never_sets_the_fourth_foot_down():
    config = load_config(EXAMPLES / "three_legs.yaml")
    series = held(Command(vx=0.4, gait="tripod"), config)
    assert series["foot_force"].any(axis=(0, 2)).tolist() == [False, True, True, True]


def test_the_profile_weakens_the_motors():
    series = held(Command(vx=1), robot__model=str(EXAMPLES / "tired_a1.yaml"))
    assert abs(series["joint_torque"]).max() <= 25


def test_installed_as_a_package_they_are_named_by_entry_points(tmp_path):
    pytest.importorskip("pip")
    source, target = shutil.copytree(EXAMPLES, tmp_path / "source"), tmp_path / "site"
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--quiet"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *offline, "--target", target, source], check=True
    )
    words = [sys.executable, "-m", "pendular_control.cli", "sweep", "--duration=2.5", "--vx=0.3"]
    rows, environment = [], os.environ | {"PYTHONPATH": str(target)}
    for key, name in (("planner.kind", "least_squares"), ("planner.costs", "sore_foot")):
        out = tmp_path / name
        subprocess.run(
            [*words, f"--grid={key}={name}", f"--out={out}"], env=environment, check=True
        )
        rows.append(json.loads((out / "journal.jsonl").read_text().splitlines()[-1]))
    assert [row["outcome"] for row in rows] == ["held", "held"]
    assert rows[0]["hdot_per_kg"] != rows[1]["hdot_per_kg"]


def test_the_profile_is_not_taken_for_settings():
    with pytest.raises(InputError, match="is a robot's profile; give it as --model"):
        load_config(EXAMPLES / "tired_a1.yaml")


def test_a_jump_lands_on_the_box():
    goal = {"skills.attempt": "jump", "skills.forward": 0.75, "skills.up": 0.25}
    config = load_config(overrides={"sim.scene": str(EXAMPLES / "box.xml"), **goal})
    result = run_trial(Command(gait="stand"), 4.0, config)
    assert not result.fell and result.figures["landing_error"] < 0.06
