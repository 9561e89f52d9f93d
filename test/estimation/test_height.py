"""The height in `odom`: on simulated ramps, and the tilt on its own."""

import cmath

import numpy as np
import pytest

from pendular_control import Command, load_config
from pendular_control.core.config_file import read_preset
from pendular_control.estimation import tilt
from pendular_control.studies.trial import run_trial

TILT, DT = 0.02 - 0.03j, 0.02


def up_and_down(time):
    return Command(vx=0.8 if time < 6 else -0.8)


@pytest.mark.parametrize(
    ("worn", "degrees", "command", "seed"),
    [
        (False, 1.2, Command(vx=0.7, gait="pace"), 1),
        (False, 0, Command(vx=0.5, gait="pronk"), 2),
        (True, 0, Command(vx=1.5), 3),
        (True, 0, Command(vx=0.5, vy=0.3, yaw_rate=0.6), 4),
        (True, 2, Command(vx=0.6), 5),
        (True, 5, up_and_down, 6),
    ],
)
def test_the_height_follows_a_gentle_ramp_and_holds_on_a_floor(worn, degrees, command, seed):
    settings = {"sim.slope_deg": degrees, "sim.seed": seed, "sim.start_yaw": seed}
    config = load_config(overrides=(read_preset("worn") if worn else {}) | settings)
    heights = []

    def note(tick):
        heights.append((tick.controller.state.position[2], tick.simulator.data.qpos[2]))

    assert not run_trial(command, 9, config, observers=[note]).fell
    estimated, true = (np.array(heights[500:]) - heights[500]).T
    assert true.max() > 2.5 * np.radians(degrees) - 0.001
    assert abs(estimated - true).max() < 0.035


class Walker:
    """Walks over planes at 1 m/s, and feels each with `TILT` added."""

    def __init__(self):
        self.tilt, self.heading = tilt.Tilt.new()[0], 1j

    def walk(self, slope, seconds, yaw_rate=0.0):
        for _ in range(round(seconds / DT)):
            self.heading *= cmath.exp(1j * yaw_rate * DT)
            felt = slope + TILT * self.heading
            tilt.learn_tilt(self.tilt, felt, self.heading, DT, yaw_rate, DT)
        return self

    @property
    def error(self):
        return abs(self.tilt.value - TILT)


@pytest.mark.parametrize("slope", [0.0175j, -0.0175j, 0.0175, 0.1j])
def test_a_ramp_is_not_taken_for_the_tilt(slope):
    walker = Walker().walk(0, 1)
    assert not tilt.is_sloping(walker.tilt)
    assert tilt.is_sloping(walker.walk(slope, 15).tilt) and walker.error < 0.002
    assert not tilt.is_sloping(walker.walk(0, 1).tilt)


@pytest.mark.parametrize("slope", [-0.025j, 0.1j], ids=["taken for level", "too steep for that"])
def test_a_turn_tells_the_tilt_from_the_slope_that_it_started_on(slope):
    walker = Walker().walk(slope, 2)
    assert walker.error > 0.02
    assert tilt.is_sloping(walker.walk(slope, 4, yaw_rate=0.8).tilt) and walker.error < 0.001


def test_a_long_floor_overrules_the_slope_that_it_started_on():
    walker = Walker().walk(-0.025j, 2).walk(0, tilt.LONGEST_RAMP + 2)
    assert not tilt.is_sloping(walker.tilt) and walker.error < 0.001


def test_a_turn_over_uneven_ground_leaves_the_tilt_alone():
    walker, rng = Walker().walk(0, 1), np.random.default_rng(0)
    for _ in range(30):
        assert walker.walk(0.05 * cmath.exp(6.3j * rng.random()), 1, yaw_rate=0.8).error < 0.003
