"""What trials and `sim_bridge` ask of any simulator, and how a user's own is fitted to that."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np

from pendular_control.core import plugins
from pendular_control.core.config import Config, all_settings
from pendular_control.core.errors import InputError
from pendular_control.core.types import Array, JointCommand, Sensors
from pendular_control.model.fitting import fitted
from pendular_control.model.profiles import model_of
from pendular_control.model.robot_model import RobotModel

CONTROL_PERIOD = 0.002  # s
PUSH_DURATION = 0.1  # s
FALLEN_TILT = math.radians(60)
_COLLAPSED = 0.3  # share of its usual height above the feet
_OWN_SETTINGS = ("sim.", "robot.model", "robot.backend")


@dataclass(frozen=True, slots=True)
class Truth:
    """What no sensor reports. Vectors are in the world frame unless their name says otherwise."""

    time: float
    position: Array  # of the trunk origin
    orientation_xyzw: Array
    rotation: Array
    velocity: Array
    angular_velocity_body: Array
    joint_position: Array
    joint_velocity: Array
    joint_torque: Array
    com: Array
    com_velocity: Array
    angular_momentum: Array  # about the centre of mass
    foot_position: Array  # (4, 3), centres of the spheres
    foot_force: Array  # (4, 3), ground on foot


class Simulation(ABC):
    """A `Backend` that knows the truth, and whose clock moves only in `step`."""

    def __init__(self, config: Config, model: RobotModel | None) -> None:
        self.description = model_of(config, model)
        config = fitted(config, self.description)
        self.settings = config.sim.with_scene(self.description.scale)
        self._started_with = {
            key: value
            for key, value in config.as_dict().items()
            if key.startswith(_OWN_SETTINGS) and not all_settings()[key].live
        }
        self.mass = self.description.mass
        self.physics_time = 0.0  # s of this computer's time that the last step of physics took
        self._clock_start, self._ticks = self.settings.clock_start, 0

    @property
    def elapsed(self) -> float:
        """Simulated seconds since the start."""
        return self._ticks * CONTROL_PERIOD

    @property
    def time(self) -> float:
        """The stamp of the present sample."""
        return self._clock_start + self.elapsed

    @property
    def push_force(self) -> Array:
        """The shove that acts on the trunk now, in newtons, where that is known."""
        return np.zeros(3)

    def configure(self, config: Config) -> None:
        """Take the settings that may change during a run. A change to another refuses them all."""
        config = fitted(config, self.description)
        values = config.as_dict()
        for key, first in self._started_with.items():
            if values[key] != first:
                raise InputError(
                    f"{key}: {values[key]!r} is refused; it can be set only at start-up, and "
                    f"this simulator started with {first!r}"
                )
        self.settings = config.sim.with_scene(self.description.scale)

    def sample_lost(self) -> bool:
        """Whether this period's sample never arrives. Ask once a period."""
        return False

    def close(self) -> None:  # noqa: B027
        """Free what the simulator holds."""

    @abstractmethod
    def sense(self) -> Sensors:
        """What the robot reports now."""

    @abstractmethod
    def step(self, command: JointCommand) -> None:
        """Send `command`, and run for one period."""

    @abstractmethod
    def reset(self) -> None:
        """Put the robot back at its start, at rest. The clock runs on."""

    @abstractmethod
    def truth(self) -> Truth:
        """The exact state, for scoring and display. The controller never sees it."""

    @abstractmethod
    def has_fallen(self) -> bool:
        """Whether the trunk leans past 60° or is down, as it may be when lying."""

    @abstractmethod
    def push(self, impulse: Sequence[float] | Array, duration: float = PUSH_DURATION) -> None:
        """Shove the trunk: `impulse` is x, y, z in N s, in the world frame."""


class ForeignSimulation(Simulation):
    """A user's `Backend` that also has `truth()`, and perhaps `push` and `reset`."""

    def __init__(self, backend: Any, config: Config, model: RobotModel | None = None) -> None:
        super().__init__(config, model)
        plugins.require(backend, ("sense", "step", "close", "truth"))
        self.backend = backend

    def configure(self, config: Config) -> None:
        super().configure(config)
        plugins.configure(self.backend, config)

    def sense(self) -> Sensors:
        sensors = self.backend.sense()
        if not isinstance(sensors, Sensors):
            raise InputError(f"a simulator's sense() must return Sensors, not {sensors!r}")
        sensors.time = self.time
        return sensors

    def step(self, command: JointCommand) -> None:
        began = perf_counter()
        self.backend.step(command)
        self.physics_time = perf_counter() - began
        self._ticks += 1

    def reset(self) -> None:
        plugins.require(self.backend, ("reset",))
        self.backend.reset()

    def truth(self) -> Truth:
        return self.backend.truth()  # type: ignore[no-any-return]

    def has_fallen(self) -> bool:
        truth = self.truth()
        height = truth.position[2] - truth.foot_position[:, 2].min()
        leans = truth.rotation[2, 2] < math.cos(FALLEN_TILT)
        return bool(leans or height < _COLLAPSED * self.description.height)

    def push(self, impulse: Sequence[float] | Array, duration: float = PUSH_DURATION) -> None:
        plugins.require(self.backend, ("push",))
        self.backend.push(np.asarray(impulse, float), duration)

    def close(self) -> None:
        self.backend.close()
