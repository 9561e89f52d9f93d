"""The simulated motors, their gears and their encoders."""

from __future__ import annotations

import math

import mujoco
import numpy as np

from pendular_control.core.records import Records
from pendular_control.core.settings.sim import SimSettings
from pendular_control.core.types import Array
from pendular_control.model.motors import MotorCommand, asked_torque
from pendular_control.model.robot_model import Robot, RobotModel
from pendular_control.numerics.compiled import kernel
from pendular_control.robot.sim.world import PHYSICS_STEP

# These three are assumed.
_FADE = 0.25  # share of the speed range over which motoring torque falls to nothing
_SEATING_TORQUE = 0.5  # N m on a Go1, about which the gears' teeth come to rest on one side
_SEATING_TIME = 0.005  # s that they take to get there
_FLAWS = (
    "encoder_offset",
    "velocity_lag",
    "motor_strength",
    "motor_spread",
    "motor_damping",
    "motor_lag",
    "backlash",
)


@kernel
def motor_torques(
    commands: Records[MotorCommand], robot: Records[Robot], angle: Array, speed: Array, out: Array
) -> None:
    """The drivers' law and limits."""
    for j in range(12):
        torque = asked_torque(commands[0], j, angle[j], speed[j])
        headroom = 1 - math.copysign(1.0, torque) * speed[j] / robot[0].speed_limit[j]
        available = robot[0].torque_limit[j] * min(max(headroom / _FADE, 0.0), 1.0)
        out[j] = min(max(torque, -available), available)


class Drives:
    """Flawless drives. `angle`, `speed` and `torque` are what they report, before any noise."""

    def __init__(self, data: mujoco.MjData, robot: RobotModel) -> None:
        self._robot = robot.record
        # The joints of a scene's movable objects come after the robot's.
        self.angle, self.speed = data.qpos[7:19], data.qvel[6:18]
        self.torque = data.qfrc_applied[6:18]

    def reset(self) -> None:
        """Forget the past, once the robot has been put in a new pose."""

    def act(self, command: Records[MotorCommand]) -> None:
        """Set the joints' torques for one step of the physics."""
        motor_torques(command, self._robot, self.angle, self.speed, self.torque)

    def measure(self) -> None:
        """Read the joints after that step."""


class FlawedDrives(Drives):
    """A driver closes its loop on its own encoder, and reports the torque that it believes in."""

    def __init__(
        self,
        data: mujoco.MjData,
        robot: RobotModel,
        settings: SimSettings,
        rng: np.random.Generator,
    ) -> None:
        super().__init__(data, robot)
        self._true_angle, self._true_speed, self._true_torque = self.angle, self.speed, self.torque
        self.angle, self.speed, self.torque, self._asked, self._slack = np.zeros((5, 12))
        zeros, strengths = rng.uniform(-1, 1, (2, 12))
        self._zero = settings.encoder_offset * zeros
        self._strength = settings.motor_strength + settings.motor_spread * strengths
        self._damping, self._backlash = settings.motor_damping, settings.backlash
        self._seating = _SEATING_TORQUE * robot.scale.torque
        self._torque_share = PHYSICS_STEP / (PHYSICS_STEP + settings.motor_lag)
        self._speed_share = PHYSICS_STEP / (PHYSICS_STEP + settings.velocity_lag)

    def reset(self) -> None:
        self.speed[:] = self.torque[:] = self._slack[:] = 0.0
        self.measure()

    def act(self, command: Records[MotorCommand]) -> None:
        command = command.copy()
        command["kd"][:] *= self._damping
        motor_torques(command, self._robot, self.angle, self._true_speed, self._asked)
        self.torque += self._torque_share * (self._asked - self.torque)
        self._true_torque[:] = self._strength * self.torque

    def measure(self) -> None:
        # The encoder is before the gears, so it leads the joint in the direction of the torque.
        seated = self._backlash * np.tanh(self.torque / self._seating)
        self._slack += PHYSICS_STEP / _SEATING_TIME * (seated - self._slack)
        self.angle[:] = self._true_angle + self._zero + self._slack
        self.speed += self._speed_share * (self._true_speed - self.speed)


def build_drives(
    data: mujoco.MjData, robot: RobotModel, settings: SimSettings, rng: np.random.Generator
) -> Drives:
    """The flawless kind where it will do, since it is much cheaper."""
    if any(getattr(settings, name) != getattr(SimSettings, name) for name in _FLAWS):
        return FlawedDrives(data, robot, settings, rng)
    return Drives(data, robot)
