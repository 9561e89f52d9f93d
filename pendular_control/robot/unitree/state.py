"""A state as either robot sends it. Both layouts give their fields the same names."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from pendular_control.core.types import Array, Sensors
from pendular_control.robot.health import Battery, Health
from pendular_control.robot.unitree.remote import Remote


@dataclass(frozen=True, slots=True)
class RobotState(ABC):
    """One sound state. Its parts are converted when asked for."""

    fields: np.void  # as the robot's `wire.STATE` names them
    torque_steps: ClassVar[int] = 1  # on the wire, per N m
    range_tolerance: ClassVar[float] = 0.1  # rad that a joint at rest may read past its stop

    @property
    def tick(self) -> int:
        """The robot's clock, in milliseconds modulo 2³²."""
        return int(self.fields["tick"])

    @property
    def foot_counts(self) -> Array:
        """Raw readings of the foot sensors."""
        return np.array(self.fields["foot_counts"], dtype=np.float64)

    @property
    def motor_temperature(self) -> NDArray[np.integer]:
        """°C per joint."""
        return self.fields["motors"]["temperature"]

    @property
    def remote(self) -> Remote:
        """The wireless remote."""
        left_x, right_x, _, _, left_y = self.fields["axes"].tolist()
        return Remote(int(self.fields["buttons"]), left_x, left_y, right_x)

    @property
    @abstractmethod
    def battery(self) -> Battery:
        """The battery."""

    @property
    def health(self) -> Health:
        """The battery and the temperatures."""
        battery = self.battery
        cells = battery.cell_voltages
        return Health(
            charge=battery.charge,
            cell_voltage=sum(cells) / len(cells) if cells else np.nan,
            battery_temperature=battery.temperature,
            motor_temperature=self.motor_temperature.tolist(),
        )

    @property
    def overheated_motor(self) -> str:
        """Which motor says that it has shut itself down, or an empty string."""
        return ""

    @property
    def idle_motor(self) -> str:
        """Which motor says that it only brakes, or an empty string."""
        return ""

    def sensors(self, time: float) -> Sensors:
        """The sample, without foot forces: those need a calibration."""
        fields, motors = self.fields, self.fields["motors"]
        w, x, y, z = fields["orientation_wxyz"].tolist()
        return Sensors(
            time=time,
            joint_position=motors["position"],
            joint_velocity=motors["velocity"],
            joint_torque=motors["torque"] / self.torque_steps,
            orientation_xyzw=np.array((x, y, z, w)),
            angular_velocity=fields["gyroscope"],
            linear_acceleration=fields["accelerometer"],
        )
