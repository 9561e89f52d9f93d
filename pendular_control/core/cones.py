"""The friction pyramid that the MPC and the whole-body QP share."""

from __future__ import annotations

from pendular_control.core.compiled import kernel
from pendular_control.core.qp import UNBOUNDED
from pendular_control.core.types import Array

PYRAMID_FACES = 4


@kernel
def limit_foot_force(
    constraints: Array,
    lower: Array,
    upper: Array,
    first_row: int,
    first_variable: int,
    friction: float,
    max_force: float,
) -> None:
    """Write |f_x| + |f_y| ≤ μ f_n ≤ μ f_max into a QP whose force is in ground axes.

    This pyramid is inscribed in the cone and touches it straight ahead and straight sideways.
    """
    size = constraints.shape[1]
    for face in range(PYRAMID_FACES):
        index = first_row + face
        constraints[index, first_variable] = 1.0 if face < 2 else -1.0
        constraints[index, first_variable + 1] = 1.0 if face % 2 else -1.0
        constraints[index, first_variable + 2] = -friction
        lower[size + index], upper[size + index] = -UNBOUNDED, 0.0
    upper[first_variable + 2] = max_force
