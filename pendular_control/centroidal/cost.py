"""The cost of the force QP, shared by the planner's pyramids and the analysis's exact cones."""

from __future__ import annotations

import numpy as np

from pendular_control.core.types import Array


def moment_map(feet: Array, point: Array) -> Array:
    """A = [ [r₁ − p]× … [r_N − p]× ], shape (3, 3N): stacked forces to their moment about p."""
    x, y, z = (feet - point).T
    matrix = np.zeros((3, len(feet), 3))
    matrix[0, :, 1], matrix[0, :, 2] = -z, y
    matrix[1, :, 0], matrix[1, :, 2] = z, -x
    matrix[2, :, 0], matrix[2, :, 1] = -y, x
    return matrix.reshape(3, -1)


def moment_cost(alpha: float, task_weight: float, task: Array | None) -> tuple[float, Array]:
    """(w, t) such that α ‖Ḣ‖² + λ ‖Ḣ − Ḣ_task‖² = w ‖Ḣ − t‖² + constant (Theorem 7)."""
    weight = alpha + task_weight
    if task is None or task_weight == 0:
        return weight, np.zeros(3)
    return weight, task_weight / weight * task
