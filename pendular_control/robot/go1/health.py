"""Heat, motor modes and battery: the reasons to stop that only a real robot has."""

from __future__ import annotations

from pendular_control.core.constants import JOINT_NAMES
from pendular_control.core.settings.go1 import Go1Settings
from pendular_control.robot.go1 import wire
from pendular_control.robot.go1.codec import Battery, Go1State

# A robot may start only this far from a limit, and is warned about from there on.
TEMPERATURE_RESERVE = 5.0  # °C
CHARGE_RESERVE = 5.0  # %


def motor_fault(state: Go1State, settings: Go1Settings, reserve: bool = False) -> str:
    """Why the motors are too hot, or an empty string."""
    modes, temperatures = state.motor_mode.tolist(), state.motor_temperature.tolist()
    if wire.OVERHEATED in modes:  # the reading lags, so a motor can say this while it reads cool
        return f"overheating: {JOINT_NAMES[modes.index(wire.OVERHEATED)]} has shut itself down"
    hottest = max(temperatures)
    limit = settings.max_motor_temperature - reserve * TEMPERATURE_RESERVE
    if hottest < limit:
        return ""
    return (
        f"overheating: {JOINT_NAMES[temperatures.index(hottest)]} is at {hottest} °C and must be "
        f"under {limit:g} (go1.max_motor_temperature)"
    )


def idle_motor(state: Go1State) -> str:
    """Which motor reports that it only brakes, or an empty string."""
    modes = state.motor_mode.tolist()
    if wire.BRAKE not in modes:
        return ""
    return f"the motor of {JOINT_NAMES[modes.index(wire.BRAKE)]} does not deliver: it is in mode 0"


def battery_fault(battery: Battery, settings: Go1Settings, reserve: bool = False) -> str:
    """Why the battery is unfit, or an empty string."""
    least = settings.min_charge + (CHARGE_RESERVE if reserve and settings.min_charge else 0)
    if battery.charge < least:
        return f"flat battery: {battery.charge}% is under {least:g}% (go1.min_charge)"
    cells = len(battery.cell_voltages)
    if battery.voltage < cells * settings.min_cell_voltage:
        return f"flat battery: {battery.voltage / cells:.2f} V a cell (go1.min_cell_voltage)"
    limit = settings.max_battery_temperature - reserve * TEMPERATURE_RESERVE
    if battery.temperature >= limit:
        return (
            f"overheating: the battery is at {battery.temperature} °C and must be under {limit:g} "
            "(go1.max_battery_temperature)"
        )
    return ""
