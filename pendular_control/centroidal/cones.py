"""Geometry of the friction cone ‖f_t‖ ≤ μ f_n."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np

from pendular_control.core.errors import InputError
from pendular_control.core.types import Array
from pendular_control.numerics.cones import pyramid

UP = (0.0, 0.0, 1.0)


class InfeasibleError(InputError):
    """No contact forces within the friction cones can do what was asked.

    `excess` is ‖F_t‖ − μ F_n of the net force, in newtons, or None where the request was a
    whole motion and no one force is to blame.
    """

    def __init__(self, message: str, excess: float | None = None) -> None:
        super().__init__(message)
        self.excess = excess


def contact_frame(normal: Array) -> Array:
    """Rows: two tangents and the given unit normal. Level ground gives the identity."""
    x, y, z = normal
    if abs(x) < 0.9:  # the world's x axis, projected onto the ground
        size = math.hypot(y, z)
        return np.array(
            [[size, -x * y / size, -x * z / size], [0.0, z / size, -y / size], [x, y, z]]
        )
    size = math.hypot(x, z)  # a wall that faces x: project the y axis instead
    return np.array([[z / size, 0.0, -x / size], [-x * y / size, size, -y * z / size], [x, y, z]])


def friction_margin(forces: Array, normal: Array, mu: float) -> Array:
    """μ f_n − ‖f_t‖ of each force in a stack: the tangential load that it could still take."""
    pressing = forces @ normal
    return mu * pressing - np.linalg.norm(forces - pressing[..., None] * normal, axis=-1)


def pyramid_rows(normal: Array, mu: float, faces: int) -> Array:
    """P such that P f ≥ 0 is the pyramid inscribed in the cone about `normal`."""
    return (pyramid(faces) * (1.0, 1.0, mu) * math.cos(math.pi / faces)) @ contact_frame(normal)


def line_in_cone(point: Iterable[float], step: Iterable[float], mu: float) -> tuple[float, float]:
    """The range of s for which point + s step is in a cone about z; low > high if there is none."""
    (px, py, pz), (dx, dy, dz) = map(float, point), map(float, step)
    # On the cone's surface, a s² + 2 b s + c = 0. A step along the surface is nudged outside.
    a = (mu * dz) ** 2 - dx * dx - dy * dy or -1e-30
    b = mu * mu * pz * dz - px * dx - py * dy
    c = (mu * pz) ** 2 - px * px - py * py
    discriminant = b * b - a * c
    if a < 0 and discriminant < 0:
        return math.inf, -math.inf
    pivot = -b - math.copysign(math.sqrt(max(discriminant, 0.0)), b)  # free of cancellation
    low, high = sorted((pivot / a, c / pivot)) if pivot else (0.0, 0.0)
    if a > 0:  # the line runs from the cone's mirror image into the cone, or the other way
        return (high, math.inf) if dz > 0 else (-math.inf, low)
    return (low, high) if pz + dz * (low + high) / 2 >= 0 else (math.inf, -math.inf)
