"""Settings of the links to real robots."""

from __future__ import annotations

from dataclasses import dataclass

from pendular_control.core.settings.declare import choice, number, switch


@dataclass(frozen=True)
class HardwareSettings:
    """The limits that each real robot has under its own name."""

    min_rate: float = number(250.0, 0, 1000, "Hz", "Fewest states a second that pass pre-flight.")
    max_motor_temperature: float = number(
        70.0, 30, 90, "°C", "Limit of a motor; the robot lies down 5 °C before it."
    )
    max_battery_temperature: float = number(
        60.0, 30, 70, "°C", "Limit of the battery; the robot lies down 5 °C before it."
    )
    min_charge: float = number(
        10.0, 0, 90, "%", "Least charge; the robot lies down 5 points above it. 0 is off."
    )
    min_cell_voltage: float = number(
        3.1, 0, 4, "V", "Least mean of the cells; the robot lies down 0.15 V above it. 0 is off."
    )


@dataclass(frozen=True)
class Go1Settings(HardwareSettings):
    """The link to a real Go1. The limits on heat and battery hold for a back end too."""

    address: str = choice("", (), "The motor board, as HOST:PORT. It has no default.", live=False)
    local_port: int = number(0, 0, 65535, "", "UDP port to send from; 0 is any.", live=False)
    foot_counts_per_newton: float = number(
        7.7, 0.1, 100, "1/N", "Scale of a foot sensor until the bridge has measured it.", live=False
    )


@dataclass(frozen=True)
class Go2Settings(HardwareSettings):
    """The link to a real Go2. A back end whose `robot.model` is `go2` takes its limits here."""

    interface: str = choice(
        "", (), "The network interface that leads to the robot. It has no default.", live=False
    )
    domain: int = number(0, 0, 232, "", "The robot's DDS domain, which is not ROS's.", live=False)
    simulated: bool = switch(
        False,
        "The other end has no built-in controller to ask, as in `unitree_mujoco`. Loopback only.",
        live=False,
    )
    foot_counts_per_newton: float = number(
        0.0,
        0,
        100,
        "1/N",
        "Scale of a foot sensor until the bridge has measured it; 0 leaves the sensors unused.",
        live=False,
    )
