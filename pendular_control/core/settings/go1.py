"""Settings of the link to a real Go1."""

from __future__ import annotations

from dataclasses import dataclass

from pendular_control.core.settings.declare import choice, number


@dataclass(frozen=True)
class Go1Settings:
    """The link to a real Go1. The limits on heat and battery hold for a back end too."""

    address: str = choice("", (), "The motor board, as HOST:PORT. It has no default.", live=False)
    local_port: int = number(0, 0, 65535, "", "UDP port to send from; 0 is any.", live=False)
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
    foot_counts_per_newton: float = number(
        7.7, 0.1, 100, "1/N", "Scale of a foot sensor until the bridge has measured it.", live=False
    )
