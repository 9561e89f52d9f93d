"""Footholds, swings, and what a foot does when it is blocked."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from scipy.interpolate import CubicHermiteSpline

from pendular_control import Command, Mode, load_config
from pendular_control.core.types import ControlStatus
from pendular_control.planning.planner import Planner

UP = ControlStatus(Mode.MOVING)


def gliding(state, speed, seconds, **settings):
    """The plans for a robot that moves exactly as it is asked to."""
    overrides = {"command.acceleration": 6, "planner.ease_off": False} | settings
    planner, plans = Planner(load_config(overrides=overrides)), []
    for time in np.arange(0, seconds, 0.01):
        shift, velocity = np.array([speed * time, 0, 0]), (speed, 0, 0)
        moved = {n: getattr(state, n) + shift for n in ("position", "com", "ground_point")}
        feet = plans[-1].swing_points[:, 0] if plans else state.foot_position
        now = replace(state, time=time, com_velocity=velocity, foot_position=feet, **moved)
        plans.append(planner.update(now, Command(vx=speed), UP))
    return plans


def swing(plan, leg):
    times = plan.time + plan.swing_times[leg]
    return CubicHermiteSpline(times, plan.swing_points[leg], plan.swing_velocities[leg])


def test_a_fixed_foothold_is_under_the_hip_at_mid_stance(go1, resting):
    settings = {"planner.choose_footholds": False, "gait.economy": False}
    settings["gait.reflexes"] = False  # these feet always feel ground
    plan = gliding(resting, 0.5, 1.0, **settings)[-1]
    middle = plan.com[0, 0] + 0.5 * (plan.touchdown + 0.08)
    expected = np.c_[middle + go1.home_feet[:, 0], np.tile([-0.125, 0.125], 2) + plan.com[0, 1]]
    np.testing.assert_allclose(plan.footholds[:, :2], expected, atol=0.012)
    np.testing.assert_allclose(plan.footholds[:, 2], go1.foot_radius, atol=1e-9)


def test_a_swing_is_smooth_from_plan_to_plan_and_rises_by_the_set_height(go1, resting):
    settings = {"gait.swing_height": 0.06, "gait.reflexes": False}  # these feet always feel ground
    settings["gait.economy"] = False  # which would stretch these swings on their way
    plans, joins = gliding(resting, 0.4, 0.6, **settings), 0
    for old, new in pairwise(plans):
        for leg in np.flatnonzero((old.liftoff < 0) & (new.liftoff < 0)):
            for order in (0, 1):
                ends = [swing(plan, leg)(new.time, order) for plan in (old, new)]
                np.testing.assert_allclose(*ends, atol=1e-9)
            joins += 1
    highest = max(plan.swing_points[0, 0, 2] for plan in plans)
    assert joins > 50 and highest == pytest.approx(go1.foot_radius + 0.06, abs=0.004)


@pytest.mark.parametrize(("gap", "is_a_step"), [(0.3, True), (0.05, False)])
def test_a_blocked_foot_hurdles_unless_another_leg_blocks_it(resting, gap, is_a_step):
    planner, moving = Planner(), replace(resting, com_velocity=(0.5, 0, 0))
    for tick in range(9):
        plan = planner.update(replace(moving, time=0.01 * tick), Command(vx=0.5), UP)
    leg = plan.stance[0].argmin()
    positions, forces = resting.foot_position.copy(), np.zeros((4, 3))
    positions[leg, 0] -= 0.02
    positions[leg + 1], forces[leg, 0] = positions[leg] + (gap, 0, 0), -60
    blocked = replace(moving, time=0.09, foot_position=positions, foot_force=forces)
    apex = planner.update(blocked, Command(vx=0.5), UP).swing_points[leg, 1]
    assert (apex[2] > 0.18 and apex[0] < positions[leg, 0]) == is_a_step


def test_a_snagged_foot_goes_back_the_way_it_came_and_once_is_no_reason_to_stop(resting):
    planner, moving = Planner(), replace(resting, com_velocity=(0.4, 0, 0))
    for tick in range(9):
        plan = planner.update(replace(moving, time=0.01 * tick), Command(vx=0.4), UP)
    leg, forces = plan.stance[0].argmin(), np.zeros((4, 3))
    assert plan.footholds[leg, 0] > resting.foot_position[leg, 0]
    forces[leg, 2] = -60
    for tick in (9, 10):
        held = replace(moving, time=0.01 * tick, foot_force=forces)
        plan = planner.update(held, Command(vx=0.4), UP)
    assert plan.footholds[leg, 0] < resting.foot_position[leg, 0] - 0.08
    assert not planner.parts.notice
