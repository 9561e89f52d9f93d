"""Cubic Hermite curves."""

from __future__ import annotations

from typing import Any

from pendular_control.core.types import Array
from pendular_control.numerics.compiled import inner
from pendular_control.numerics.vectors import Vec3, clamp, row


@inner
def hermite(start: Any, v0: Any, end: Any, v1: Any, span: float, s: float) -> tuple[Any, Any, Any]:
    """Position, velocity and acceleration `s` seconds along a curve, of numbers or of vectors."""
    mean = (end - start) / span
    second, third = (3.0 * mean - 2.0 * v0 - v1) / span, (v0 + v1 - 2.0 * mean) / span**2
    position = start + s * (v0 + s * (second + s * third))
    return position, v0 + s * (2.0 * second + 3 * s * third), 2.0 * second + 6 * s * third


@inner
def interval_at(times: Array, time: float) -> int:
    """The interval between knots that holds `time`, or else the first or the last."""
    index = 0
    while index < len(times) - 2 and times[index + 1] <= time:
        index += 1
    return index


@inner
def curve_at(
    times: Array, points: Array, velocities: Array, time: float
) -> tuple[Vec3, Vec3, Vec3]:
    """The same on a curve through several waypoints, which is held at its ends."""
    k = interval_at(times, time)
    span = max(times[k + 1] - times[k], 1e-6)
    s = clamp(time - times[k], 0.0, span)
    return hermite(
        row(points, k), row(velocities, k), row(points, k + 1), row(velocities, k + 1), span, s
    )
