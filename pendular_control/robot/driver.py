"""What the drivers of all real robots have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod

from pendular_control.core.config import Config
from pendular_control.core.types import Sensors
from pendular_control.model.robot_model import RobotModel
from pendular_control.robot.guard import Guard
from pendular_control.robot.health import Battery, HealthWatch

RESEND = 0.004  # s without a new command, after which the last one goes out again


class RealDriver(ABC):
    """A robot behind its guard and its keeper. It gets only damping until `guard.armed` is set.

    Call `poll` after each `wait` and at least every RESEND seconds, give each command to
    `guard.submit`, and then call `forward`. `now` is `time.monotonic()`.
    """

    def __init__(self, config: Config, model: RobotModel) -> None:
        self.config = config
        self.guard = Guard(config, model)
        self.guard.armed = False
        self.health = HealthWatch(self.guard, model.joint_names)

    def configure(self, config: Config) -> None:
        """Apply the settings that may change while running."""
        self.guard.configure(config)
        self.config = config

    @abstractmethod
    def wait(self, timeout: float) -> None:
        """Sleep until the robot has spoken, or for so many seconds."""

    @abstractmethod
    def take_ages(self) -> list[float]:
        """Seconds since any samples came that the one just polled supersedes, and since it did."""

    @property
    @abstractmethod
    def keeper_pid(self) -> int | None:
        """The keeper's process id."""

    @abstractmethod
    def battery(self, now: float) -> Battery | None:
        """The battery, or None unless the robot has lately reported its health."""

    @abstractmethod
    def poll(self, now: float) -> Sensors | None:
        """Read the robot, run the guard and keep commands flowing. Returns a sample when due."""

    @abstractmethod
    def forward(self, stamp: float, now: float) -> None:
        """Send the command that the guard has just been given, which answers the sample `stamp`."""

    @abstractmethod
    def refusal(self, now: float, any_attitude: bool = False) -> str:
        """Why the robot may not get up, or an empty string. `recover` takes `any_attitude`."""

    @abstractmethod
    def lasting_fault(self, now: float) -> str:
        """Replace a lost keeper, and name a reason to stop that would latch again at once."""

    @abstractmethod
    def close(self) -> None:
        """Leave the robot in damping."""
