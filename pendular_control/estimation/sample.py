"""One sample of the sensors, as the estimator's kernels read it."""

from __future__ import annotations

import sys

from pendular_control.core.records import Cell, Record, layout
from pendular_control.core.types import Array, Sensors
from pendular_control.numerics.compiled import inner

# Beyond these a reading is corrupt, not merely large.
MAX_ANGLE, MAX_RATE, MAX_FORCE = 20.0, 1e3, 1e5
LARGEST = sys.float_info.max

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
_MISSING = 0.0, 0.0


class SampleWriter:
    """Fills a cell of `SAMPLE`."""

    def __init__(self, cell: Cell) -> None:
        self._head = cell.view(float)
        self._q, self._dq, self._torque = cell["q"][0], cell["dq"][0], cell["torque"][0]
        self._gyro, self._accelerometer = cell["gyro"][0], cell["accelerometer"][0]
        self._xyzw, self._feet = cell["orientation_xyzw"][0], cell["foot_force"][0]

    def write(self, sensors: Sensors) -> None:
        torque, xyzw, feet = sensors.joint_torque, sensors.orientation_xyzw, sensors.foot_force
        head = self._head
        head[0] = sensors.time
        self._q[...], self._dq[...] = sensors.joint_position, sensors.joint_velocity
        self._gyro[...] = sensors.angular_velocity
        self._accelerometer[...] = sensors.linear_acceleration
        head[1], self._torque[...] = _MISSING if torque is None else (1.0, torque)
        head[2], self._xyzw[...] = _MISSING if xyzw is None else (1.0, xyzw)
        head[3], self._feet[...] = _MISSING if feet is None else (1.0, feet)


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
        and _within(sample.foot_force, LARGEST)
    )


@inner
def ignore_wild_feet(sample: Record) -> None:
    """The foot sensors are optional, so one that is off its scale must not cost the sample."""
    if not _within(sample.foot_force, MAX_FORCE):
        sample.has_feet = 0.0
        for leg in range(4):
            sample.foot_force[leg] = 0.0
