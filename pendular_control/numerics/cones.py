"""The friction pyramid that every QP uses."""

from __future__ import annotations

import math

import numpy as np

from pendular_control.core.types import Array


def pyramid(faces: int) -> Array:
    """P such that P (f_forward, f_left, μ f_normal) ≥ 0 is the pyramid inscribed in the cone.

    It has an edge straight ahead, and keeps at least cos(π / faces) of the friction all round.
    """
    angles, inradius = np.arange(1, 2 * faces, 2) * (math.pi / faces), math.cos(math.pi / faces)
    return np.column_stack((-np.cos(angles) / inradius, -np.sin(angles) / inradius, np.ones(faces)))
