"""From the raw counts of the foot sensors to rough newtons.

Each sensor is an air bladder, with its own offset and scale and no documented unit. A reading at
rest is no zero: a lying robot can carry its weight on its feet, with the knees at their stops.
So the knee's torque is the reference. It tells when a foot is free, and what it carries standing.
"""

from __future__ import annotations

import math

import numpy as np

from pendular_control.core.constants import GRAVITY
from pendular_control.core.types import Array, Sensors
from pendular_control.model.robot_model import RobotModel

SMOOTHING = 0.2  # share of each sample in the running means: 10 ms at 500 Hz
FALLING, RISING = 0.2, 0.01  # shares by which the zero follows; a touch can only read too high
STANDING_SMOOTHING = 0.02
ENOUGH = 50  # samples after which a zero or a standing load is believed
FREE_TORQUE = 1.0  # N m at the knee of a leg that carries nothing
OFF_THE_STOP = 0.15  # rad; nearer than this, the stop may take the load off the knee's motor
STILL = 0.5  # rad/s; no joint of a standing robot is faster, noise included
MIN_LEVER = 0.05  # m from knee to foot, level; below it the torque says little of the load
MIN_SHARE = 0.3  # of a quarter of the weight, that a standing foot carries
SCALE_RANGE = 20.0  # a sensor that is off by more than this factor is broken, not mis-scaled


class FootSensor:
    """A line through two points: the foot free and the foot standing.

    Until both are known, the nominal scale stands in for the missing one.
    """

    def __init__(self, counts_per_newton: float, robot: RobotModel) -> None:
        self.zero = 0.0
        self.counts_per_newton = self._nominal = counts_per_newton
        self._robot = robot
        self._calf = float(self._robot.legs["calf"][0])
        self._folded = float(self._robot.lower[2]) + OFF_THE_STOP
        self._counts = self._torque = math.nan
        self._free_counts = self._standing_counts = self._standing_load = 0.0
        self._free_samples = self._standing_samples = 0

    def force(self, counts: float, thigh: float, knee: float, torque: float, still: bool) -> float:
        """Learn from one sample, and return its force."""
        if math.isnan(self._counts):
            self._counts, self._torque = counts, torque
        self._counts += SMOOTHING * (counts - self._counts)
        self._torque += SMOOTHING * (torque - self._torque)
        if knee > self._folded and math.isfinite(thigh + knee):
            if abs(self._torque) < FREE_TORQUE:
                self._learn_free()
            elif still:
                self._learn_standing(-self._calf * math.sin(thigh + knee))
        return (counts - self.zero) / self.counts_per_newton

    def _learn_free(self) -> None:
        error = self._counts - self._free_counts
        share = (FALLING if error < 0 else RISING) if self._free_samples else 1
        self._free_counts += share * error
        self._free_samples += 1
        self._fit()

    def _learn_standing(self, lever: float) -> None:
        if lever < MIN_LEVER or self._torque < lever * MIN_SHARE * self._robot.mass * GRAVITY / 4:
            return
        self._standing_samples += 1
        share = max(STANDING_SMOOTHING, 1 / self._standing_samples)
        self._standing_counts += share * (self._counts - self._standing_counts)
        self._standing_load += share * (self._torque / lever - self._standing_load)
        self._fit()

    def _fit(self) -> None:
        has_stood = self._standing_samples >= ENOUGH
        if self._free_samples >= ENOUGH:
            self.zero = self._free_counts
            scale = (self._standing_counts - self.zero) / self._standing_load if has_stood else 0
            plausible = 1 / SCALE_RANGE < scale / self._nominal < SCALE_RANGE
            self.counts_per_newton = scale if plausible else self._nominal
        elif has_stood:
            self.zero = self._standing_counts - self._nominal * self._standing_load


class FootCalibration:
    """The four sensors, or none: a robot that lacks them reports zeros."""

    def __init__(self, counts_per_newton: float, robot: RobotModel) -> None:
        self.sensors = [FootSensor(counts_per_newton, robot) for _ in range(4)]
        self.present = False

    def forces(self, counts: Array, sample: Sensors) -> Array | None:
        """Learn from one sample, and return its forces."""
        self.present = self.present or bool(counts.any())
        if not self.present or sample.joint_torque is None:
            return None
        angles, knees = sample.joint_position.tolist(), sample.joint_torque[2::3].tolist()
        still = max(map(abs, sample.joint_velocity.tolist())) < STILL
        legs = zip(counts.tolist(), angles[1::3], angles[2::3], knees, strict=True)
        return np.array([it.force(*leg, still) for it, leg in zip(self.sensors, legs, strict=True)])
