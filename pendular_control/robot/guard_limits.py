"""What the guard asks of each sample."""

from __future__ import annotations

import math

import numpy as np

from pendular_control.core.constants import GRAVITY
from pendular_control.core.records import Cell, new_cell
from pendular_control.core.settings.guard import GuardSettings
from pendular_control.core.types import Array, Sensors
from pendular_control.model.robot_model import RobotModel
from pendular_control.numerics.vectors import Vector
from pendular_control.robot.guard_kernels import BOUNDS, IMPOSSIBLE_ANGLE, JOINTS, offenders

PERSISTENCE = 0.01  # s for which a limit must be exceeded, so that one touchdown does not trip it
LONGEST_STEP = 0.004  # s that one sample may count for, so that a gap does not make a spike trip
PUSHING = 2.0  # N m that drive a Go1's joint into its stop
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


def tilt_of(up: Vector, level: Vector = (0.0, 0.0, 1.0)) -> float:
    """The angle between `up` and the unit vector that is up while the trunk is level."""
    along = up[0] * level[0] + up[1] * level[1] + up[2] * level[2]
    return math.acos(min(max(along / (math.hypot(*up) or 1.0), -1.0), 1.0))


class Limits:
    """Joint range, joint speed, power and tilt, each of which must be exceeded for a moment."""

    def __init__(self, robot: RobotModel) -> None:
        self._robot, self._up = robot, robot.imu_rotation[2].tolist()  # in the IMU's frame
        self.declared_tilt = 0.0  # rad, of the newest command
        self.tipped = False  # the newest sample is past the limit of tilt
        self.configure(GuardSettings())
        self.reset()

    def configure(self, settings: GuardSettings) -> None:
        """Apply new limits."""
        self._settings = settings
        robot = self._robot
        self._speed = settings.speed_fraction * robot.speed_limit
        self._bounds = new_cell(
            BOUNDS,
            lower=robot.lower,
            upper=robot.upper,
            speed=self._speed,
            torque=robot.torque_limit,
            margin=settings.joint_margin,
            pushing=PUSHING * robot.scale.torque,
        )
        offenders(new_cell(JOINTS), self._bounds)  # compile now, not while the robot moves

    def reset(self) -> None:
        """Forget the past."""
        self._exceeded_for = 0.0
        self._gravity = GRAVITY * np.array(self._up)

    def exceeded(self, sensors: Sensors, joints: Cell, elapsed: float) -> str:
        """The limit that is broken, or an empty string. `elapsed` is zero for a repeated sample."""
        if elapsed == 0:
            return ""
        step = min(elapsed, LONGEST_STEP)
        leaning = self._tilt(sensors, step)
        self.tipped, reason = bool(leaning), leaning or self._joints(joints)
        self._exceeded_for = max(self._exceeded_for + (step if reason else -step), 0.0)
        return reason if self._exceeded_for > PERSISTENCE else ""

    def _tilt(self, sensors: Sensors, step: float) -> str:
        if sensors.orientation_xyzw is None:
            self._gravity += step / GRAVITY_FILTER * (sensors.linear_acceleration - self._gravity)
            tilt = tilt_of(self._gravity, self._up)
        else:
            tilt = tilt_of(up_in_body(sensors.orientation_xyzw), self._up)
        if tilt <= max(self._settings.max_tilt, min(self.declared_tilt, self._settings.skill_tilt)):
            return ""
        return f"fall: the trunk is tilted by {math.degrees(tilt):.0f}° (guard.max_tilt)"

    def _joints(self, joints: Cell) -> str:
        settings, robot = self._settings, self._robot
        at_stop, too_fast, power = offenders(joints, self._bounds)
        if at_stop >= 0:
            angle = joints["position"][0, at_stop]
            where = f"joint limit: {robot.joint_names[at_stop]} at {angle:.2f} rad"
            if max(robot.lower[at_stop] - angle, angle - robot.upper[at_stop]) > IMPOSSIBLE_ANGLE:
                return f"{where} is far past its stop"
            return f"{where} is driven into its stop (guard.joint_margin)"
        if too_fast >= 0:
            speed = abs(joints["velocity"][0, too_fast])
            return (
                f"speed limit: {robot.joint_names[too_fast]} turns at {speed:.1f} rad/s, over "
                f"{self._speed[too_fast]:.1f} (guard.speed_fraction)"
            )
        if power > settings.max_power:
            return f"power limit: {power:.0f} W, over {settings.max_power:.0f} (guard.max_power)"
        return ""
