"""Thrift, speed, hard shoves and blind stairs, all with the default settings."""

import cmath
import math

import numpy as np
import pytest

from pendular_control import Command, Mode, load_config
from pendular_control.studies.trial import Push, run_trial


def trial(command, duration, pushes=(), observers=(), **settings):
    config = load_config(overrides={k.replace("__", "."): v for k, v in settings.items()})
    result = run_trial(command, duration, config, pushes=pushes, scored=1.5, observers=observers)
    assert not result.fell, f"{result.fault} at {result.figures['time']:.2f} s"
    return result


def test_economy_saves_both_power_and_angular_momentum():
    eased, plain = (trial(Command(vx=1), 5, gait__economy=on).figures for on in (True, False))
    assert eased["transport_cost"] < 0.36 and plain["transport_cost"] > 0.5
    assert eased["hdot_per_kg"] < 0.12 and plain["hdot_per_kg"] > 0.16
    assert eased["tilt_deg"] < 1.2


@pytest.mark.parametrize(("speed", "most"), [(2, 0.42), (3, 0.46)])
def test_a_run_is_thrifty_too(speed, most):
    figures = trial(Command(vx=speed), 6).figures
    assert figures["transport_cost"] < most and figures["hdot_per_kg"] < 0.35


@pytest.mark.parametrize(
    ("height", "settings", "expected"),
    [(0.0, {}, 0.3), (-0.01, {}, 0.26), (0.0, {"gait__body_height": 0.29}, 0.27)],
)
def test_it_runs_tall_unless_the_user_has_chosen_a_height(height, settings, expected):
    figures = trial(Command(vx=2, height=height), 4.5, **settings).figures
    assert figures["height"] == pytest.approx(expected, abs=0.012)


def test_economy_keeps_a_swing_height_and_a_trunk_weight_that_the_user_gave(go1):
    plans = []
    given = {"gait__swing_height": 0.09, "control__trunk_weight": 0.8}
    trial(Command(vx=1), 3, observers=[lambda tick: plans.append(tick.controller.plan)], **given)
    assert {plan.steadiness for plan in plans[-500:]} == {0.8}
    highest = max(plan.swing_points[0, 0, 2] - plan.footholds[0, 2] for plan in plans[-500:])
    assert highest == pytest.approx(0.09, abs=0.015)


def test_a_long_delay_keeps_the_trunk_held():
    assert trial(Command(vx=1), 5, sim__delay=0.032).figures["tilt_deg"] < 2


def test_it_sprints_and_its_legs_do_not_strike_each_other():
    touching = []

    def watch(tick):
        bodies = tick.simulator.model.geom_bodyid[tick.simulator.data.contact.geom]
        touching.append((bodies > 0).all(axis=1).any())

    figures = trial(Command(vx=5), 6, observers=[watch]).figures
    assert figures["speed"] > 4.7
    assert np.mean(touching[-750:]) < 0.02


@pytest.mark.parametrize("seed", range(4))
def test_damping_that_is_yet_to_be_learnt_is_not_taken_for_a_step(seed):
    figures = trial(Command(vx=2), 4, sim__joint_damping=2.5, sim__seed=seed).figures
    assert figures["speed"] > 1.3


@pytest.mark.parametrize(("degrees", "moment"), [(90, 1.6), (-90, 1.73), (45, 1.67), (180, 1.8)])
def test_it_holds_50_newton_seconds(degrees, moment):
    shove = cmath.rect(50, math.radians(degrees))
    result = trial(Command(), 6, pushes=[Push(moment, shove.real, shove.imag)])
    assert result.figures["speed"] < 0.1 and result.figures["height"] > 0.25


def test_it_climbs_house_stairs_blind():
    assert trial(Command(vx=0.5), 11, sim__stair_rise=0.17).figures["climbed"] > 0.97


def test_it_goes_down_house_stairs_blind():
    assert trial(Command(vx=0.4), 11, sim__stair_rise=-0.17).figures["travelled"] > 2.7


def test_a_steep_ramp_is_not_taken_for_stairs():
    assert trial(Command(vx=0.5), 7, sim__slope_deg=30).figures["climbed"] > 0.9


@pytest.mark.parametrize(("turn", "degrees"), [(0.5, 30), (-0.4, 30), (0.7, 20)])
def test_it_climbs_a_ramp_at_an_angle_without_slowing(turn, degrees):
    def command(time):
        return Command(yaw_rate=turn) if time < 1.5 else Command(vx=0.5)

    figures = trial(command, 8.5, sim__slope_deg=degrees).figures
    assert figures["climbed"] > 1.7 * math.tan(math.radians(degrees))
    assert figures["velocity_error"] < 0.15


@pytest.mark.parametrize("rise", [0.25, 0.28])
def test_before_too_high_a_step_it_stands_and_says_why_and_can_back_away(rise):
    seen = {}

    def watch(tick):
        if tick.simulator.elapsed < 10:
            seen.update(notice=tick.controller.notice, mode=tick.controller.mode)

    def command(time):
        return Command(vx=0.5 if time < 10 else -0.4)

    result = trial(command, 13, observers=[watch], sim__stair_rise=rise, sim__bumps=True)
    assert seen["mode"] == Mode.STANDING and "in the way" in seen["notice"]
    assert result.notice == "" and result.figures["velocity_error"] < 0.1
