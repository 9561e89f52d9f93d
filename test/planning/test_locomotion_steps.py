"""The steps of the locomotion's pass, on ground that is drawn by a terrain of the user's kind."""

from dataclasses import replace

import numpy as np
import pytest

from pendular_control import Command, Mode, load_config
from pendular_control.core.seams import Patches
from pendular_control.core.types import ControlStatus
from pendular_control.model.poses import feet_at
from pendular_control.planning.parts import Parts
from pendular_control.planning.planner import Planner

UP = ControlStatus(Mode.MOVING)


class Drawn:
    """The ground z = shape(x, y), which is safe 4 cm from any edge along x, and above −0.5."""

    def __init__(self, shape):
        self.shape = shape

    def height(self, state, points):
        return self.shape(points[:, 0], points[:, 1]) + 0 * points[:, 0]

    def patches(self, state, points, heading):
        count, shift = len(points), np.array([0.04, 0, 0])
        heights = np.array([self.height(state, points + k * shift) for k in (-1, 0, 1)])
        safe = (np.ptp(heights, axis=0) < 0.03) & (heights[1] > -0.5)
        centres = np.c_[points[:, :2] + 9.0 * ~safe[:, None], heights[1]]
        room = np.tile([-1.0, 1.0], (count, 2, 1))
        return Patches(centres, np.tile([0, 0, 1], (count, 1)), room, np.ones(count))


def plans_on(terrain, state, command, ticks=40, **settings):
    """For a robot that stays where it is."""
    planner = Planner(load_config(overrides=settings), parts=Parts(terrain=terrain))
    plans = [planner.update(replace(state, time=0.01 * k), command, UP) for k in range(ticks)]
    return plans, planner.parts.notice


@pytest.mark.parametrize("edge", [0.24, 0.26, 0.28])
def test_a_foothold_keeps_off_an_edge_and_the_swing_to_it_clears_the_edge(go1, resting, edge):
    state = replace(resting, com_velocity=np.array([0.6, 0, 0]))
    plans, _ = plans_on(Drawn(lambda x, y: 0.1 * (x > edge)), state, Command(vx=0.6))
    swings = [plan.swing_points[0] for plan in plans if plan.moving and plan.liftoff[0] > 0]
    assert all(abs(foothold[0] - edge) > 0.025 for _, _, foothold in swings)
    climbs = [(apex, foothold) for _, apex, foothold in swings if foothold[0] > edge]
    assert climbs
    for apex, foothold in climbs:
        assert foothold[2] == pytest.approx(0.1 + go1.foot_radius, abs=0.01)
        assert apex[0] < edge and apex[2] > foothold[2] + 0.02


@pytest.mark.parametrize(
    ("shape", "words"),
    [
        (lambda x, y: -1.0 * (x > 0.38), "a drop"),
        (lambda x, y: 0.5 * (x > 0.38), "a wall"),
        (lambda x, y: 0.5 * (abs(x - 0.39) < 0.02) * (abs(y) < 0.02), "a wall"),
    ],
    ids=["cliff", "wall", "post between the feet"],
)
def test_it_does_not_set_off_towards_an_obstacle_but_does_away_from_it(resting, shape, words):
    plans, notice = plans_on(Drawn(shape), resting, Command(vx=0.5))
    assert words in notice and "Drawn" in notice and not plans[-1].moving
    plans, notice = plans_on(Drawn(shape), resting, Command(vx=-0.3))
    assert not notice and plans[-1].twist[0] < -0.2


@pytest.mark.parametrize(("max_tilt", "climbs"), [(1.0, True), (0.5, False)])
def test_a_step_is_a_wall_to_a_trunk_that_may_not_pitch(resting, max_tilt, climbs):
    step, limit = Drawn(lambda x, y: 0.2 * (x > 0.32)), {"guard.max_tilt": max_tilt}
    plans, notice = plans_on(step, resting, Command(vx=0.5), **limit)
    assert plans[-1].moving == climbs and ("a wall" in notice) != climbs


@pytest.mark.parametrize(("gap", "crosses"), [(0.3, True), (0.42, False)])
def test_it_sets_off_only_over_a_gap_that_it_can_span(resting, gap, crosses):
    trench = Drawn(lambda x, y: -1.0 * (x > 0.38) * (x < 0.38 + gap))
    plans, notice = plans_on(trench, resting, Command(vx=0.5))
    assert plans[-1].moving == crosses and ("a drop" in notice) != crosses


def test_it_is_slower_before_taller_steps(resting):
    speeds = []
    for rise in (0.0, 0.08, 0.18):
        state = replace(resting, com_velocity=np.array([0.5, 0, 0]))
        terrain = Drawn(lambda x, y, rise=rise: rise * (x > 0.35))
        speeds.append(plans_on(terrain, state, Command(vx=1.0), 70)[0][-1].twist[0])
    assert speeds[0] == pytest.approx(1.0) and 0.7 > speeds[1] > speeds[2] > 0.2


def broken(x, y):
    raise OSError("the map server has gone")


@pytest.mark.parametrize(
    ("shape", "words"),
    [(broken, "map server"), (lambda x, y: np.nan, "finite"), (lambda x, y: -1.0, "no foothold")],
)
def test_a_terrain_that_fails_or_offers_nothing_stops_the_robot_on_its_feet(resting, shape, words):
    plans, notice = plans_on(Drawn(shape), resting, Command(vx=0.5))
    assert words in notice and "Drawn" in notice
    assert not plans[-1].moving and plans[-1].forces[0, :, 2].sum() > 100


@pytest.mark.parametrize("limit", [0.3, 0.5, 0.7])
def test_the_lean_that_it_asks_for_is_within_the_guards_tilt(go1, resting, situation, limit):
    planner = Planner(load_config(overrides={"guard.max_tilt": limit}))
    feet = resting.foot_position + np.outer([0.15, 0.15, -0.15, -0.15], [0, 0, 1])
    state = replace(resting, foot_position=feet, ground_normal=np.array([-0.62, 0, 0.78]))
    locomotion = planner.parts.locomotion
    locomotion.reset(state)
    for _ in range(100):
        reference = locomotion.update(situation(state, Command(gait="stand", roll=0.3)))
    assert limit / 2 - 0.05 < np.hypot(*reference.roll_pitch_yaw[0, :2]) < 0.8 * limit


@pytest.mark.parametrize("way", np.exp(1j * np.radians([90, -90, 50, -140])))
def test_a_flung_robot_puts_its_leading_feet_out_towards_the_capture_point(go1, resting, way):
    planner = Planner()
    for tick in range(3):
        velocity = 3.0 * (tick == 2) * np.array([way.real, way.imag, 0])
        state = replace(resting, time=0.01 * tick, com_velocity=velocity)
        plan = planner.update(state, Command(gait="stand"), UP)
    assert plan.direct
    feet = feet_at(go1.legs, plan.joint_position[-1]) @ [way.real, way.imag, 0]
    assert feet.max() > (go1.home_feet @ [way.real, way.imag, 0]).max() + 0.12
