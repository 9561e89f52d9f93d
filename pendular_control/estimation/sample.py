"""One sample of the sensors, as the estimator's kernels read it."""

from __future__ import annotations

import sys

from pendular_control.core.records import Record, alone, array_field
from pendular_control.core.types import Array, Sensors
from pendular_control.numerics.compiled import inner

# Beyond these a reading is corrupt, not merely large.
MAX_ANGLE, MAX_RATE, MAX_FORCE = 20.0, 1e3, 1e5
LARGEST = sys.float_info.max


class Sample(Record):
    time: float
    has_torque: bool  # a reading that the robot lacks is zeros
    has_orientation: bool
    has_feet: bool
    q: Array = array_field(12)
    dq: Array = array_field(12)
    torque: Array = array_field(12)
    orientation_xyzw: Array = array_field(4)  # these three are of the IMU's frame
    gyro: Array = array_field(3)
    accelerometer: Array = array_field(3)
    foot_force: Array = array_field(4)


class SampleWriter:
    """Fills a `Sample`, through views that are far quicker than its attributes."""

    def __init__(self, sample: Sample) -> None:
        one = alone(sample)
        self._time, self._has_torque = one["time"], one["has_torque"]
        self._has_orientation, self._has_feet = one["has_orientation"], one["has_feet"]
        self._q, self._dq, self._torque = sample.q, sample.dq, sample.torque
        self._gyro, self._accelerometer = sample.gyro, sample.accelerometer
        self._xyzw, self._feet = sample.orientation_xyzw, sample.foot_force

    def write(self, sensors: Sensors) -> None:
        torque, xyzw, feet = sensors.joint_torque, sensors.orientation_xyzw, sensors.foot_force
        self._time[0], self._has_torque[0] = sensors.time, torque is not None
        self._has_orientation[0], self._has_feet[0] = xyzw is not None, feet is not None
        self._q[...], self._dq[...] = sensors.joint_position, sensors.joint_velocity
        self._gyro[...] = sensors.angular_velocity
        self._accelerometer[...] = sensors.linear_acceleration
        self._torque[...] = 0.0 if torque is None else torque
        self._xyzw[...] = 0.0 if xyzw is None else xyzw
        self._feet[...] = 0.0 if feet is None else feet


@inner
def _within(values: Array, limit: float) -> bool:
    inside = True
    for value in values:
        inside = inside and abs(value) <= limit  # a NaN fails too
    return inside


@inner
def is_usable(sample: Sample) -> bool:
    """Whether every reading is plausible."""
    return (
        abs(sample.time) < 1e12
        and _within(sample.q, MAX_ANGLE)
        and _within(sample.dq, MAX_RATE)
        and _within(sample.torque, MAX_RATE)
        and _within(sample.orientation_xyzw, 10.0)
        and not (sample.has_orientation and _within(sample.orientation_xyzw, 0.01))
        and _within(sample.gyro, MAX_RATE)
        and _within(sample.accelerometer, MAX_RATE)
        and _within(sample.foot_force, LARGEST)
    )


@inner
def ignore_wild_feet(sample: Sample) -> None:
    """The foot sensors are optional, so one that is off its scale must not cost the sample."""
    if not _within(sample.foot_force, MAX_FORCE):
        sample.has_feet = False
        for leg in range(4):
            sample.foot_force[leg] = 0.0
