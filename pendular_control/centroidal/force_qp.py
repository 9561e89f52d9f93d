"""The force QP in the form that a control loop solves: dense, with pyramids for cones."""

from __future__ import annotations

import math

import numpy as np

from pendular_control.centroidal.cones import pyramid_rows
from pendular_control.centroidal.cost import moment_cost, moment_map
from pendular_control.core.types import Array
from pendular_control.numerics.qp import UNBOUNDED, QuadraticProgram

# Eight faces keep at least cos(π/8) = 92% of the friction in every direction; four keep 71%.
FACES = 8
_IDENTITY = np.eye(3)


def build_force_qp(
    feet: Array,
    com: Array,
    net_force: Array,
    *,
    alpha: float,
    gamma: float,
    mu: float,
    task_weight: float = 0.0,
    task: Array | None = None,
    normal: Array | None = None,
    max_normal_force: float = math.inf,
) -> QuadraticProgram:
    """Algorithm 1 over the stacked forces of the N stance feet, shape (3N,).

        minimise α ‖Ḣ‖² + λ ‖Ḣ − Ḣ_task‖² + γ Σ ‖f_i‖²  subject to  Σ f_i = F,  f_i ∈ K_i

    Each K_i is the pyramid inscribed in the friction cone about the unit `normal`. A solution
    exists if F is in that pyramid and n·F ≤ N `max_normal_force`. Arguments are not checked.
    """
    count = len(feet)
    size = 3 * count
    moments = moment_map(feet, com)
    weight, target = moment_cost(alpha, task_weight, task)
    hessian = weight * (moments.T @ moments)
    hessian.flat[:: size + 1] += gamma

    up = _IDENTITY[2] if normal is None else normal
    foot_rows = np.vstack([pyramid_rows(up, mu, FACES), up])
    constraints = np.zeros((3 + count * (FACES + 1), size))
    for foot in range(count):
        row, columns = 3 + foot * (FACES + 1), slice(3 * foot, 3 * foot + 3)
        constraints[:3, columns] = _IDENTITY
        constraints[row : row + FACES + 1, columns] = foot_rows

    lower = np.zeros(size + len(constraints))
    upper = np.full(len(lower), UNBOUNDED)
    lower[:size] = -UNBOUNDED
    lower[size : size + 3] = upper[size : size + 3] = net_force
    upper[size + 3 + FACES :: FACES + 1] = min(max_normal_force, UNBOUNDED)
    return QuadraticProgram(hessian, -weight * (target @ moments), constraints, lower, upper)
