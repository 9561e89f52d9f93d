"""Ḣ_task as a command, and α as nothing but a weight."""

import math

import numpy as np
import pytest

from pendular_control import Command, Controller, InputError, load_config
from pendular_control.studies.paper import task_loop
from pendular_control.studies.trial import run_trial

PLANNERS = ["horizon", "instant"]


@pytest.mark.parametrize("kind", PLANNERS)
@pytest.mark.parametrize("weight", [200, 4000])
def test_the_true_moment_is_the_theorems_share_of_the_task(kind, weight):
    settings = {"planner.kind": kind, "planner.alpha": 400, "planner.lambda": weight}
    row = task_loop.swing(load_config(overrides=settings | {"sim.start_yaw": 2}))
    assert row["share"] == pytest.approx(weight / (400 + weight), abs=0.1)
    assert row["task_limited_share"] == 0


def test_the_task_is_in_the_heading_frame_and_the_trunk_comes_back():
    def nod(time):
        return Command(gait="stand", hdot=(0, 3, 0) if time < 2 else None)

    result = run_trial(nod, 3.5, load_config(overrides={"sim.start_yaw": 1.5}), series=True)
    forward, left = result.series["rotation"][[950, -1], 2, :2].T
    assert forward[0] < -0.15 and abs(left[0]) < 0.02 and abs(forward[1]) < 0.02


@pytest.mark.parametrize("kind", PLANNERS)
@pytest.mark.parametrize("gait", ["stand", "trot"])
def test_a_task_that_would_topple_the_robot_is_limited_and_reported(kind, gait):
    def wild(time):
        return Command(vx=0.5, gait=gait, hdot=1e6 * np.sin(np.array([3, 9, 7]) * time))

    result = run_trial(wild, 3, load_config(overrides={"planner.kind": kind}))
    assert not result.fell and result.figures["task_limited_share"] > 0.95


@pytest.mark.parametrize("hdot", [(1, 2), (0, 0, math.nan), 3.0, "abc", (1, 2, None)])
def test_a_bad_task_is_refused(hdot):
    with pytest.raises(InputError, match="three finite numbers"):
        Command(hdot=hdot)


def test_alpha_changes_nothing_but_the_two_weights():
    """With those two numbers put back, every command is the same to the last bit."""

    def torques(alpha, put_back):
        controller = Controller(load_config(overrides={"planner.alpha": alpha}))
        if put_back:
            controller.planner.parts.horizon.weights["alpha"] = 1.0
            controller.whole_body.tracker.memory["cost"]["alpha"] = 1.0
        result = run_trial(Command(vx=1), 2, controller=controller, series=True)
        return result.series["joint_torque"]

    usual = torques(1, False)
    assert np.array_equal(torques(1e5, True), usual)
    assert not np.allclose(torques(1e5, False), usual, atol=0.1)


def test_the_trunks_weight_and_alpha_each_lower_the_true_moment():
    def moment(alpha, weight):
        config = load_config(overrides={"planner.alpha": alpha, "control.trunk_weight": weight})
        return run_trial(Command(vx=1), 3.5, config).figures["hdot_per_kg"]

    held, free, both = moment(1, 0.94), moment(1, 0), moment(1e4, 0)
    assert both < 0.7 * free and free < 0.6 * held
