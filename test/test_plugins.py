from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from pendular_control import Command, Controller, InputError, load_config
from pendular_control.recording.run import read_run
from pendular_control.recording.writer import Recorder
from pendular_control.studies.trial import run_trial
from pendular_control.studies.trial_observers import Recording

PARTS = Path(__file__).with_name("users_parts.py")
STAND = Command(gait="stand")


def naming(key, name):
    return load_config(overrides={key: f"{PARTS}:{name}"})


@pytest.mark.parametrize(
    ("name", "words"),
    [
        (f"{PARTS}:Absent", "cannot be loaded: .* has no Absent; it defines .*Part"),
        ("no_such_file.py:Planner", "cannot be loaded: FileNotFoundError"),
        ("no_such_module:Planner", "cannot be loaded: ModuleNotFoundError"),
        (f"{PARTS}:Part", "has no method plan"),
        ("mpc", "one of horizon, instant, or an installed plug-in"),
    ],
)
def test_a_plugin_that_cannot_be_loaded_is_refused_in_one_line(name, words):
    with pytest.raises(InputError, match=words) as refusal:
        Controller(load_config(overrides={"planner.kind": name}))
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("key", "name", "words"),
    [
        ("planner.kind", "Raising", "KeyError: 'no such foot'"),
        ("planner.kind", "NotANumber", "not finite"),
        ("planner.kind", "Misshapen", "forces must have shape"),
        ("planner.costs", "Raising", "KeyError"),
        ("planner.costs", "NotANumber", ""),
    ],
)
def test_one_that_raises_or_returns_nan_is_a_failed_solve(still_sample, key, name, words):
    controller = Controller(naming(key, name))
    outputs = [controller.step(still_sample(0.002 * tick)) for tick in range(20)]
    assert controller.plan is None and controller.failures == 4 and words in controller.problem
    assert np.isfinite([output.torque for output in outputs]).all()


def test_cost_terms_are_refused_by_a_planner_that_would_ignore_them():
    config = naming("planner.costs", "Raising")
    instant = config.updated({"planner.kind": "instant"})
    for attempt in (Controller, Controller(config).configure):
        with pytest.raises(InputError, match="only the planner `horizon`"):
            attempt(instant)


def test_a_settings_file_finds_the_code_beside_it(tmp_path):
    (tmp_path / "mine.py").touch()
    file = tmp_path / "mine.yaml"
    file.write_text("/**:\n  ros__parameters:\n    planner.costs: mine.py:A, elsewhere.py:B\n")
    assert load_config(file).planner.costs == f"{tmp_path}/mine.py:A,elsewhere.py:B"


def test_code_is_never_named_by_a_live_change():
    controller = Controller()
    with pytest.raises(InputError, match="only at start-up"):
        controller.configure(naming("planner.kind", "Raising"))
    assert controller.config == load_config()


def test_a_recording_names_no_code_and_carries_its_robot(tmp_path, odd):
    (trap := tmp_path / "trap.py").write_text(f"open({str(tmp_path / 'sprung')!r}, 'w')")
    recorded = load_config(overrides={"planner.kind": f"{trap}:X", "robot.model": "gone.urdf"})
    with closing(Recorder(tmp_path / "run.mcap", recorded, odd)) as recorder:
        run_trial(Command(vx=0.5), 2.0, model=odd, observers=[Recording(recorder)])
    run = read_run(tmp_path / "run.mcap", replay={})
    assert not (tmp_path / "sprung").exists() and not run.warnings
    assert run.series["monitor/torque/gravity"].labels == odd.joint_names
    ends = [run.series[name].values[-1, :3] for name in ("odom", "replay/odom")]
    np.testing.assert_allclose(*ends, atol=0.02)


def test_a_behaviour_runs_to_its_end_and_locomotion_takes_over():
    result = run_trial(Command(vx=0.4), 4.5, naming("planner.behaviour", "Bow"), series=True)
    assert -result.series["rotation"][:600, 2, 0].min() > 0.15
    assert not result.fell and result.figures["velocity_error"] < 0.05


def test_the_feet_keep_to_a_terrains_patches():
    feet = []
    watch = [lambda tick: feet.append(tick.controller.state.foot_position[:, 1])]
    assert not run_trial(
        Command(vx=0.5), 3, naming("planner.terrain", "Lanes"), observers=watch
    ).fell
    np.testing.assert_allclose(np.abs(feet[-500:]), 0.16, atol=0.012)


def test_any_controller_is_scored_as_ours_is(tmp_path):
    with closing(Recorder(tmp_path / "run.mcap", load_config())) as recorder:
        result = run_trial(
            STAND, 2, naming("robot.controller", "Statue"), observers=[Recording(recorder)]
        )
    assert not result.fell and 0.24 < result.figures["height"] < 0.29
    assert np.isnan(result.figures["estimate_error"])
    assert read_run(tmp_path / "run.mcap").duration == pytest.approx(2, abs=0.03)
    broken = run_trial(STAND, 2, naming("robot.controller", "Raising"))
    assert broken.fell and "raised KeyError" in broken.fault


def test_a_trial_runs_in_a_users_simulator_but_not_on_hardware():
    theirs = run_trial(Command(vx=0.5), 2.5, naming("robot.backend", "OwnSimulator"))
    assert theirs.figures["speed"] == run_trial(Command(vx=0.5), 2.5).figures["speed"] > 0.4
    with pytest.raises(InputError, match="Hardware has no method truth"):
        run_trial(STAND, 1, naming("robot.backend", "Hardware"))


def test_a_name_in_place_of_settings_or_a_robot_is_told_what_loads_it():
    with pytest.raises(InputError, match="load_config"):
        Controller("worn")
    with pytest.raises(InputError, match=r"load_model\('go2'\)"):
        Controller(model="go2")
