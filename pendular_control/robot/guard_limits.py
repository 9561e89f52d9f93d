"""What the guard asks of each sample."""

from __future__ import annotations

import math

import numpy as np

from pendular_control.core.constants import GRAVITY, JOINT_NAMES
from pendular_control.core.settings.guard import GuardSettings
from pendular_control.core.types import Array, Sensors
from pendular_control.model.description import Description
from pendular_control.robot.guard_kernels import IMPOSSIBLE_ANGLE, offenders

PERSISTENCE = 0.01  # s for which a limit must be exceeded, so that one touchdown does not trip it
LONGEST_STEP = 0.004  # s that one sample may count for, so that a gap does not make a spike trip
GRAVITY_FILTER = 0.3  # s; about a stride, over which the accelerometer averages to gravity


def defect_of(sensors: Sensors) -> str:
    """Why a sample cannot be believed, or an empty string."""
    # Python sums a dozen floats faster than NumPy tests them, and any NaN or infinity survives.
    for name in ("joint_position", "joint_velocity", "angular_velocity", "linear_acceleration"):
        if not math.isfinite(sum(getattr(sensors, name).tolist())):
            return f"{name} is not finite"
    if not math.isfinite(sensors.time):
        return "time is not finite"
    quaternion = sensors.orientation_xyzw
    if quaternion is not None and not 0.5 < math.hypot(*quaternion.tolist()) < 1.5:
        return "the orientation is not a unit quaternion"
    return ""


def up_in_body(orientation_xyzw: Array) -> tuple[float, float, float]:
    """The world's z axis in the body frame, scaled by the quaternion's squared norm."""
    x, y, z, w = orientation_xyzw.tolist()
    return 2 * (x * z - w * y), 2 * (y * z + w * x), w * w + z * z - x * x - y * y


def tilt_of(up: tuple[float, float, float] | Array) -> float:
    """The angle between the body's z axis and `up`."""
    return math.atan2(math.hypot(up[0], up[1]), up[2])


class Limits:
    """Joint range, joint speed, power and tilt, each of which must be exceeded for a moment."""

    def __init__(self, robot: Description) -> None:
        self._robot = robot
        self.configure(GuardSettings())
        self.reset()

    def configure(self, settings: GuardSettings) -> None:
        """Apply new limits."""
        self._settings = settings
        robot, speed = self._robot, settings.speed_fraction * self._robot.speed_limit
        self._table = np.array([robot.lower, robot.upper, speed, robot.torque_limit])
        self._joints(np.zeros((3, 12)), np.zeros(12))  # compile now, not while the robot moves

    def reset(self) -> None:
        """Forget the past."""
        self._exceeded_for = 0.0
        self._gravity = np.array([0.0, 0.0, GRAVITY])

    def exceeded(self, sensors: Sensors, joints: Array, effort: Array, elapsed: float) -> str:
        """The limit that is broken, or an empty string. `elapsed` is zero for a repeated sample."""
        if elapsed == 0:
            return ""
        step = min(elapsed, LONGEST_STEP)
        reason = self._tilt(sensors, step) or self._joints(joints, effort)
        self._exceeded_for = max(self._exceeded_for + (step if reason else -step), 0.0)
        return reason if self._exceeded_for > PERSISTENCE else ""

    def _tilt(self, sensors: Sensors, step: float) -> str:
        if sensors.orientation_xyzw is None:
            self._gravity += step / GRAVITY_FILTER * (sensors.linear_acceleration - self._gravity)
            tilt = tilt_of(self._gravity)
        else:
            tilt = tilt_of(up_in_body(sensors.orientation_xyzw))
        if tilt <= self._settings.max_tilt:
            return ""
        return f"fall: the trunk is tilted by {math.degrees(tilt):.0f}° (guard.max_tilt)"

    def _joints(self, joints: Array, effort: Array) -> str:
        settings = self._settings
        at_stop, too_fast, power = offenders(joints, effort, self._table, settings.joint_margin)
        if at_stop >= 0:
            angle, (lower, upper) = joints[0, at_stop], self._table[:2, at_stop]
            where = f"joint limit: {JOINT_NAMES[at_stop]} at {angle:.2f} rad"
            if max(lower - angle, angle - upper) > IMPOSSIBLE_ANGLE:
                return f"{where} is far past its stop"
            return f"{where} is driven into its stop (guard.joint_margin)"
        if too_fast >= 0:
            return (
                f"speed limit: {JOINT_NAMES[too_fast]} turns at {abs(joints[1, too_fast]):.1f} "
                f"rad/s, over {self._table[2, too_fast]:.1f} (guard.speed_fraction)"
            )
        if power > settings.max_power:
            return f"power limit: {power:.0f} W, over {settings.max_power:.0f} (guard.max_power)"
        return ""
