"""What the guard asks of each sample."""

from __future__ import annotations

import math

import numpy as np

from pendular_control.core.constants import GRAVITY, JOINT_NAMES
from pendular_control.core.settings.guard import GuardSettings
from pendular_control.core.types import Array, Sensors
from pendular_control.model.description import Description

PERSISTENCE = 0.01  # s for which a limit must be exceeded, so that one touchdown does not trip it
LONGEST_STEP = 0.004  # s that one sample may count for, so that a gap does not make a spike trip
PUSHING = 2.0  # N m towards a stop; a leg that only hangs or lies against one is no fault
IMPOSSIBLE_ANGLE = 0.35  # rad past a stop: the encoder or its calibration is wrong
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
        self._middle = (robot.upper + robot.lower) / 2
        self._half_range = (robot.upper - robot.lower) / 2
        self.configure(GuardSettings())
        self.reset()

    def configure(self, settings: GuardSettings) -> None:
        """Apply new limits."""
        self._settings = settings
        self._free_range = self._half_range - settings.joint_margin
        self._max_speed = settings.speed_fraction * self._robot.speed_limit

    def reset(self) -> None:
        """Forget the past."""
        self._exceeded_for = 0.0
        self._gravity = np.array([0.0, 0.0, GRAVITY])

    def exceeded(self, sensors: Sensors, effort: Array, elapsed: float) -> str:
        """The limit that is broken, or an empty string. `elapsed` is zero for a repeated sample."""
        if elapsed == 0:
            return ""
        step = min(elapsed, LONGEST_STEP)
        reason = (
            self._tilt(sensors, step)
            or self._range(sensors.joint_position, effort)
            or self._speed(sensors.joint_velocity)
            or self._power(sensors, effort)
        )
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

    def _range(self, position: Array, effort: Array) -> str:
        offset = position - self._middle
        near = np.abs(offset) > self._free_range
        for joint in near.nonzero()[0]:
            where = f"joint limit: {JOINT_NAMES[joint]} at {position[joint]:.2f} rad"
            if abs(offset[joint]) > self._half_range[joint] + IMPOSSIBLE_ANGLE:
                return f"{where} is far past its stop"
            if effort[joint] * np.sign(offset[joint]) > PUSHING:
                return f"{where} is driven into its stop (guard.joint_margin)"
        return ""

    def _speed(self, velocity: Array) -> str:
        for joint in (np.abs(velocity) > self._max_speed).nonzero()[0]:
            return (
                f"speed limit: {JOINT_NAMES[joint]} turns at {abs(velocity[joint]):.1f} rad/s, "
                f"over {self._max_speed[joint]:.1f} (guard.speed_fraction)"
            )
        return ""

    def _power(self, sensors: Sensors, effort: Array) -> str:
        speed, limit = np.abs(sensors.joint_velocity), self._settings.max_power
        power = (
            math.nan if sensors.joint_torque is None else np.abs(sensors.joint_torque).dot(speed)
        )
        if not math.isfinite(power):
            power = np.minimum(np.abs(effort), self._robot.torque_limit).dot(speed)
        if power <= limit:
            return ""
        return f"power limit: {power:.0f} W, over {limit:.0f} (guard.max_power)"
