"""Friction in the joints."""

from __future__ import annotations

from pendular_control.numerics.compiled import inner
from pendular_control.numerics.vectors import clamp

STICTION_SPEED = 0.5  # rad/s over which dry friction changes sign: well above the sensors' noise


@inner
def friction_torque(speed: float, damping: float, dry: float) -> float:
    """The torque that a joint loses at `speed`."""
    return damping * speed + dry * clamp(speed / STICTION_SPEED, -1.0, 1.0)
