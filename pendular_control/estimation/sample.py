"""One sample of the sensors, as the estimator's kernels read it."""

from __future__ import annotations

import numpy as np

from pendular_control.core.records import Record, layout
from pendular_control.core.types import Array, Sensors
from pendular_control.numerics.compiled import inner

# Beyond these a reading is corrupt, not merely large.
MAX_ANGLE, MAX_RATE, MAX_FORCE = 20.0, 1e3, 1e5

SAMPLE = layout(
    time=float,
    has_torque=float,  # a reading that the robot lacks is zeros
    has_orientation=float,
    has_feet=float,
    q=(12,),
    dq=(12,),
    torque=(12,),
    orientation_xyzw=(4,),  # these three are of the IMU's frame
    gyro=(3,),
    accelerometer=(3,),
    foot_force=(4,),
)
_FOUR, _TWELVE = np.zeros(4), np.zeros(12)


def write_sample(sensors: Sensors, out: Array) -> None:
    """Fill the numbers of a `SAMPLE`."""
    torque, xyzw, feet = sensors.joint_torque, sensors.orientation_xyzw, sensors.foot_force
    parts = (
        (sensors.time, torque is not None, xyzw is not None, feet is not None),
        sensors.joint_position,
        sensors.joint_velocity,
        _TWELVE if torque is None else torque,
        _FOUR if xyzw is None else xyzw,
        sensors.angular_velocity,
        sensors.linear_acceleration,
        _FOUR if feet is None else feet,
    )
    np.concatenate(parts, out=out)


@inner
def _within(values: Array, limit: float) -> bool:
    inside = True
    for value in values:
        inside = inside and abs(value) <= limit  # a NaN fails too
    return inside


@inner
def is_usable(sample: Record) -> bool:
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
        and _within(sample.foot_force, MAX_FORCE)
    )
