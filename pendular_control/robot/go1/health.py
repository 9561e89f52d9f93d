"""What a Go1's state says of its battery and its motors."""

from __future__ import annotations

import math

from pendular_control.core.constants import JOINT_NAMES
from pendular_control.robot.go1 import wire
from pendular_control.robot.go1.codec import Go1State
from pendular_control.robot.health import Health


def health_of(state: Go1State) -> Health:
    """The battery and the temperatures."""
    battery = state.battery
    cells = len(battery.cell_voltages)
    return Health(
        charge=battery.charge,
        cell_voltage=battery.voltage / cells if cells else math.nan,
        battery_temperature=battery.temperature,
        motor_temperature=state.motor_temperature.tolist(),
    )


def overheated_motor(state: Go1State) -> str:
    """Which motor has shut itself down, or an empty string. Its reading lags, and may be cool."""
    modes = state.motor_mode.tolist()
    if wire.OVERHEATED not in modes:
        return ""
    return f"overheating: {JOINT_NAMES[modes.index(wire.OVERHEATED)]} has shut itself down"


def idle_motor(state: Go1State) -> str:
    """Which motor reports that it only brakes, or an empty string."""
    modes = state.motor_mode.tolist()
    if wire.BRAKE not in modes:
        return ""
    return f"the motor of {JOINT_NAMES[modes.index(wire.BRAKE)]} does not deliver: it is in mode 0"
