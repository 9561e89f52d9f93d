"""Two feet: the floor under ‖Ḣ‖, and the accelerations at which friction matters."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pendular_control.centroidal.cones import UP, contact_frame, line_in_cone
from pendular_control.centroidal.scaling import even_split_hdot
from pendular_control.core.arguments import finite_array, points, positive, unit_vector, vector
from pendular_control.core.constants import GRAVITY
from pendular_control.core.errors import InputError
from pendular_control.core.types import Array

_COINCIDENT = 1e-9  # m
_UNLIMITED = 1e9  # m/s², beyond which an acceleration is reported as infinite


@dataclass(frozen=True)
class CriticalAccelerations:
    """In m/s², in rising order. Zero means that it has happened already at rest."""

    cone_binds: float  # the least-norm forces that reach the floor touch a cone: the paper's a*
    floor_lost: float  # no squeeze between the feet can keep ‖Ḣ‖ on the floor any longer
    infeasible: float  # the net force itself leaves the cone


def two_foot_floor(feet: ArrayLike, com: ArrayLike, net_force: ArrayLike) -> float:
    """|D̂ · Ḣ₀| in N m, D = r₁ − r₂: no split of F gives a smaller ‖Ḣ‖ (Theorem 5)."""
    axis, _ = _foot_line(points("feet", feet, 2))
    return abs(float(axis @ even_split_hdot(feet, com, net_force)))


def critical_accelerations(
    feet: ArrayLike,
    com: ArrayLike,
    mu: float = 0.6,
    direction: ArrayLike = (1.0, 0.0),
    *,
    normal: ArrayLike = UP,
) -> CriticalAccelerations:
    """How hard a body on two feet can accelerate along `direction`, whatever its mass (Theorem 6).

    With F = m (a e − g), the forces on the floor are F/2 ± (δ + s D̂), where δ = D × Ḣ₀ / ‖D‖² and
    s is any squeeze. They are affine in a and s, so each limit is where a line leaves a cone.

    `direction` is (x, y), a heading along the ground as seen from above, or any (x, y, z).
    Gravity acts along −z.
    """
    feet, com = points("feet", feet, 2), vector("com", com)
    mu, normal = positive("mu", mu, or_zero=True), unit_vector("normal", normal)
    axis, span = _foot_line(feet)
    frame = contact_frame(normal)
    # Rows: the net force per kilogram at rest, and its change per unit of acceleration.
    net = np.array([(0.0, 0.0, GRAVITY), _heading(direction, normal)])
    shift = np.cross(axis, np.cross(feet.mean(axis=0) - com, net)) / span
    first, second = (net / 2 + shift) @ frame.T, (net / 2 - shift) @ frame.T
    squeeze = frame @ axis

    def exit_from_cone(line: Array) -> float:
        low, high = line_in_cone(line[0], line[1], mu)
        return high if low <= 0 < high else 0.0

    # In plain floats, since the monitor runs this search beside the control loop.
    feet_rows = [
        (*rows.tolist(), (sign * squeeze).tolist()) for rows, sign in ((first, 1), (second, -1))
    ]

    def floor_holds(a: float) -> bool:
        (low_1, high_1), (low_2, high_2) = (
            line_in_cone((x + a * dx, y + a * dy, z + a * dz), along, mu)
            for (x, y, z), (dx, dy, dz), along in feet_rows
        )
        return max(low_1, low_2) <= min(high_1, high_2)

    infeasible = exit_from_cone(net @ frame.T)
    binds = min(exit_from_cone(first), exit_from_cone(second), infeasible)
    # The pairs (a, s) that fit both cones form a convex set, so bisection finds its end.
    low, high = binds, min(infeasible, 2 * _UNLIMITED)
    if binds > 0 or floor_holds(0.0):
        while high - low > 1e-13 * max(high, 1.0):
            middle = (low + high) / 2
            low, high = (middle, high) if floor_holds(middle) else (low, middle)
    return CriticalAccelerations(
        *(math.inf if limit > _UNLIMITED else limit for limit in (binds, low, infeasible))
    )


def _foot_line(feet: Array) -> tuple[Array, float]:
    span = float(np.linalg.norm(feet[0] - feet[1]))
    if span < _COINCIDENT:
        raise InputError("feet are coincident, so there is no line between them")
    return (feet[0] - feet[1]) / span, span


def _heading(direction: ArrayLike, normal: Array) -> Array:
    given = finite_array("direction", direction)
    if given.shape not in ((2,), (3,)):
        raise InputError(f"direction must have shape (2,) or (3,), not {given.shape}")
    if len(given) == 2:
        if normal[2] <= 0:
            raise InputError("direction needs three numbers when normal does not point upwards")
        given = np.append(given, -(given @ normal[:2]) / normal[2])
    return unit_vector("direction", given)
