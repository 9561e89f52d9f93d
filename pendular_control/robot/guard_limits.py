"""What the guard asks of each sample."""

from __future__ import annotations

import math

import numpy as np

from pendular_control.core.constants import GRAVITY
from pendular_control.core.records import Records
from pendular_control.core.settings.guard import GuardSettings
from pendular_control.core.types import Array, Sensors
from pendular_control.model.motors import MotorCommand
from pendular_control.model.robot_model import RobotModel
from pendular_control.robot.guard_kernels import Bounds, Joints, relieve

# Seconds for which a limit must be broken before the guard trips.
PERSISTENCE = 0.01  # a fall or an impossible angle; cutting effort mends neither
STOP_PATIENCE = 0.25  # longer than a stance, in which a leg may bottom out
SPEED_PATIENCE = 0.06  # longer than a blow spins a joint; a runaway covers about 1 rad
POWER_PATIENCE = 0.1  # with all motoring cut, so the motors do not obey
_PATIENCE = (PERSISTENCE, PERSISTENCE, STOP_PATIENCE, SPEED_PATIENCE, POWER_PATIENCE)

POWER_WINDOW = 0.1  # s, the time constant of the mean power: one push of a leg, or less
POWER_GAIN = 4.0  # W allowed now for each watt that the mean has to spare; none at 25% over
LONGEST_STEP = 0.004  # s that one sample may count for, so that a gap does not make a spike trip
PUSHING = 2.0  # N m that drive a Go1's joint into its stop
GRAVITY_FILTER = 0.3  # s; about a stride, over which the accelerometer averages to gravity
Direction = tuple[float, float, float] | Array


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


def tilt_of(up: Direction, level: Direction = (0.0, 0.0, 1.0)) -> float:
    """The angle between `up` and the unit vector that is up while the trunk is level."""
    along = up[0] * level[0] + up[1] * level[1] + up[2] * level[2]
    return math.acos(min(max(along / (math.hypot(*up) or 1.0), -1.0), 1.0))


class Limits:
    """Joint range, joint speed, power and tilt. Going limp is the last resort, where it can be."""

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
        self._bounds = Bounds.new()
        bounds = self._bounds[0]
        bounds.lower = robot.lower
        bounds.upper = robot.upper
        bounds.speed = self._speed
        bounds.torque = robot.torque_limit
        bounds.margin = settings.joint_margin
        bounds.pushing = PUSHING * robot.scale.torque
        relieve(MotorCommand.new(), Joints.new(), self._bounds, 0.0)  # compile now, not later

    def reset(self) -> None:
        """Forget the past."""
        self.power = 0.0  # W of motoring, the mean over POWER_WINDOW
        self._exceeded_for = [0.0] * len(_PATIENCE)
        self._gravity = GRAVITY * np.array(self._up)

    def enforce(
        self, sensors: Sensors, sent: Records[MotorCommand], joints: Records[Joints], elapsed: float
    ) -> str:
        """Cut the efforts in `sent` as the limits need, and name a limit that stays broken even so.

        `elapsed` is zero for a repeated sample.
        """
        most = self._settings.max_power
        allowed = max(most + POWER_GAIN * (most - self.power), 0.0)
        past_stop, at_stop, too_fast, power = relieve(sent, joints, self._bounds, allowed)
        if elapsed == 0:
            return ""
        step = min(elapsed, LONGEST_STEP)
        self.power += step / POWER_WINDOW * (power - self.power)
        leaning = self._tilt(sensors, step)
        self.tipped = bool(leaning)
        disobeyed = allowed == 0 and power > most
        if not (leaning or disobeyed or max(past_stop, at_stop, too_fast) >= 0):
            if any(self._exceeded_for):
                self._exceeded_for = [max(time - step, 0.0) for time in self._exceeded_for]
            return ""
        reasons = (
            leaning,
            self._joint(joints, past_stop, "is far past its stop"),
            self._joint(joints, at_stop, "is driven into its stop (guard.joint_margin)"),
            self._overspeed(joints, too_fast),
            self._overload() if disobeyed else "",
        )
        for i, reason in enumerate(reasons):
            self._exceeded_for[i] = max(self._exceeded_for[i] + (step if reason else -step), 0.0)
            if reason and self._exceeded_for[i] > _PATIENCE[i]:
                return reason
        return ""

    def _tilt(self, sensors: Sensors, step: float) -> str:
        if sensors.orientation_xyzw is None:
            self._gravity += step / GRAVITY_FILTER * (sensors.linear_acceleration - self._gravity)
            tilt = tilt_of(self._gravity, self._up)
        else:
            tilt = tilt_of(up_in_body(sensors.orientation_xyzw), self._up)
        if tilt <= max(self._settings.max_tilt, min(self.declared_tilt, self._settings.skill_tilt)):
            return ""
        return f"fall: the trunk is tilted by {math.degrees(tilt):.0f}° (guard.max_tilt)"

    def _joint(self, joints: Records[Joints], j: int, what: str) -> str:
        if j < 0:
            return ""
        angle = joints[0].position[j]
        return f"joint limit: {self._robot.joint_names[j]} at {angle:.2f} rad {what}"

    def _overspeed(self, joints: Records[Joints], j: int) -> str:
        if j < 0:
            return ""
        return (
            f"speed limit: {self._robot.joint_names[j]} turns at "
            f"{abs(joints[0].velocity[j]):.1f} rad/s, over {self._speed[j]:.1f} "
            "(guard.speed_fraction)"
        )

    def _overload(self) -> str:
        return (
            f"power limit: the motors give {self.power:.0f} W although their effort is cut, over "
            f"{self._settings.max_power:.0f} (guard.max_power)"
        )
