"""From the raw counts of the foot sensors to rough newtons."""

from __future__ import annotations

import numpy as np

from pendular_control.core.constants import GRAVITY
from pendular_control.core.types import Array, Sensors
from pendular_control.model.description import go1_description

SMOOTHING = 0.05  # share of each sample in the running mean: about 40 ms at 500 Hz
STILL = 0.6  # rad/s; no joint of a resting or standing robot is faster, noise included
CALIBRATION_SAMPLES = 200  # of standing still
MIN_LEVER = 0.05  # m from knee to foot, level; below it the knee's torque says little of the load
MIN_SHARE = 0.3  # of its quarter of the weight, that each foot must carry to be calibrated
SCALE_RANGE = 20.0  # a sensor that is off by more than this factor is broken, not mis-scaled


class FootCalibration:
    """Each sensor is an air bladder, with its own offset and scale and no documented unit.

    The zero is what a foot reads while the robot rests in damping, lowered whenever the foot
    reads less for a while, as it does in swing if it was loaded at rest. The scale is measured
    once after each getting up, against the load that the knee's torque implies.
    """

    def __init__(self, counts_per_newton: float) -> None:
        self.zero = np.zeros(4)
        self.counts_per_newton = np.full(4, counts_per_newton)
        self.present = False  # a robot without the sensors reports zeros
        self._nominal = counts_per_newton
        self._robot = go1_description()
        self._mean = np.zeros(4)
        self._sums = np.zeros((2, 4))  # of counts and of loads
        self._samples = 0

    def forces(self, counts: Array, sensors: Sensors, driving: bool) -> Array | None:
        """Take in one sample and return its forces, or None if there are no sensors."""
        if not self.present:
            if not counts.any():
                return None
            self.present, self._mean, self.zero = True, counts.copy(), counts.copy()
        self._mean += SMOOTHING * (counts - self._mean)
        if driving:
            self.zero = np.minimum(self.zero, self._mean)
            if self._samples < CALIBRATION_SAMPLES:
                self._measure(counts, sensors)
        else:
            self._samples = 0
            if _is_still(sensors):
                self.zero = self._mean.copy()
        return (counts - self.zero) / self.counts_per_newton

    def _measure(self, counts: Array, sensors: Sensors) -> None:
        if sensors.joint_torque is None:
            return
        robot, angle = self._robot, sensors.joint_position
        lever = -robot.calf_length * np.sin(angle[1::3] + angle[2::3])
        load = sensors.joint_torque[2::3] / np.maximum(lever, MIN_LEVER)
        loaded = (lever > MIN_LEVER) & (load > MIN_SHARE * robot.mass * GRAVITY / 4)
        if not (loaded.all() and _is_still(sensors)):
            return
        if not self._samples:
            self._sums[:] = 0
        self._sums += counts - self.zero, load
        self._samples += 1
        if self._samples == CALIBRATION_SAMPLES:
            scale = self._sums[0] / self._sums[1]
            plausible = (scale > self._nominal / SCALE_RANGE) & (
                scale < self._nominal * SCALE_RANGE
            )
            self.counts_per_newton = np.where(plausible, scale, self._nominal)


def _is_still(sensors: Sensors) -> bool:
    return bool(np.abs(sensors.joint_velocity).max() < STILL)
