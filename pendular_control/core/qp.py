"""Dense quadratic programs, and the two back ends that solve them in the loop."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Protocol

import daqp
import numpy as np

from pendular_control.core.compiled import kernel
from pendular_control.core.types import Array

UNBOUNDED = 1e20
TOLERANCE = 0.02  # largest accepted constraint violation, in the row's unit (N, N m or cm)
STATIONARITY = 0.05  # largest accepted error of any one variable given the others, in its unit


@dataclass(slots=True)
class QuadraticProgram:
    """Minimise ½ xᵀ H x + gᵀ x subject to lower ≤ [x; A x] ≤ upper.

    The first len(x) bounds are on x itself. Equal bounds make an equality. All arrays are
    C-contiguous, and H is positive definite.
    """

    hessian: Array
    gradient: Array
    constraints: Array
    lower: Array
    upper: Array


class Solver(Protocol):
    """A QP back end."""

    def solve(self, problem: QuadraticProgram) -> Array | None:
        """The minimiser, or None if none was found that passes `is_accurate`."""


@kernel
def is_accurate(
    hessian: Array,
    gradient: Array,
    constraints: Array,
    lower: Array,
    upper: Array,
    x: Array,
    multipliers: Array,
) -> bool:
    """Check feasibility and stationarity, since solvers report success whatever their error."""
    size = len(x)
    residual = np.empty(size)
    for i in range(size):
        if not lower[i] - TOLERANCE <= x[i] <= upper[i] + TOLERANCE:  # a NaN fails too
            return False
        total = gradient[i] + multipliers[i]
        for j in range(size):
            total += hessian[i, j] * x[j]
        residual[i] = total
    for row in range(len(constraints)):
        total = 0.0
        for j in range(size):
            total += constraints[row, j] * x[j]
            residual[j] += constraints[row, j] * multipliers[size + row]
        if not lower[size + row] - TOLERANCE <= total <= upper[size + row] + TOLERANCE:
            return False
    accurate = True
    for i in range(size):
        accurate = accurate and abs(residual[i]) <= STATIONARITY * hessian[i, i]
    return accurate


@kernel
def solve_in_place(matrix: Array, right: Array) -> None:
    """Replace `right` by B⁻¹ `right`, for the leading block B of a positive definite matrix."""
    size, columns = right.shape
    factor = np.empty((size, size))  # Cholesky's, lower
    for i in range(size):
        for j in range(i + 1):
            total = matrix[i, j]
            for k in range(np.uint64(j)):  # unsigned, so that the loop vectorises
                total -= factor[i, k] * factor[j, k]
            factor[i, j] = total**0.5 if i == j else total / factor[j, j]
    for c in range(columns):
        for i in range(size):
            total = right[i, c]
            for k in range(i):
                total -= factor[i, k] * right[k, c]
            right[i, c] = total / factor[i, i]
        for i in range(size - 1, -1, -1):
            total = right[i, c]
            for k in range(i + 1, size):
                total -= factor[k, i] * right[k, c]
            right[i, c] = total / factor[i, i]


@kernel
def solve_if_slack(
    hessian: Array, gradient: Array, constraints: Array, lower: Array, upper: Array
) -> Array:
    """The unconstrained minimiser if it meets every bound, and so is the optimum; else empty."""
    x = np.empty(len(gradient))
    for i in range(len(x)):
        x[i] = -gradient[i]
    solve_in_place(hessian, x.reshape(-1, 1))
    good = is_accurate(hessian, gradient, constraints, lower, upper, x, np.zeros(len(lower)))
    return x if good else x[:0]


def _checked(problem: QuadraticProgram, x: Array, multipliers: Array) -> Array | None:
    p = problem
    good = is_accurate(p.hessian, p.gradient, p.constraints, p.lower, p.upper, x, multipliers)
    return x if good else None


class DaqpSolver:
    """A dual active-set method: exact, and the faster on these small dense problems."""

    def solve(self, problem: QuadraticProgram) -> Array | None:
        p = problem
        x, _, status, info = daqp.solve(p.hessian, p.gradient, p.constraints, p.upper, p.lower)
        return _checked(problem, x, info["lam"]) if status > 0 else None


class OsqpSolver:
    """An operator-splitting method. It is set up anew each time, as the sizes follow the gait."""

    def __init__(self) -> None:
        # Imported here, since only what runs a control loop need pay for them.
        import osqp
        from scipy import sparse

        self._osqp: Any = osqp
        self._sparse: Any = sparse

    def solve(self, problem: QuadraticProgram) -> Array | None:
        p = problem
        if not (np.isfinite(p.hessian).all() and np.isfinite(p.gradient).all()):
            return None
        # A unit diagonal brings the weights' spread within reach of a first-order method.
        scale = 1 / np.sqrt(np.diag(p.hessian))
        rows = np.vstack([np.eye(len(scale)), p.constraints]) * scale
        solver = self._osqp.OSQP(algebra="builtin")
        solver.setup(
            self._sparse.csc_matrix(np.triu(p.hessian * scale * scale[:, None])),
            p.gradient * scale,
            self._sparse.csc_matrix(rows),
            np.where(p.lower <= -UNBOUNDED, -np.inf, p.lower),
            np.where(p.upper >= UNBOUNDED, np.inf, p.upper),
            eps_abs=1e-5,
            eps_rel=1e-6,
            max_iter=20000,
            verbose=False,
        )
        result = solver.solve(raise_error=False)
        if result.info.status_val != self._osqp.SolverStatus.OSQP_SOLVED:
            return None
        return _checked(problem, result.x * scale, np.array(result.y))


def load_solvers() -> None:
    """Pay for every back end's imports and first call now, so that a change of solver is quick."""
    one = np.ones(1)
    problem = QuadraticProgram(np.eye(1), one, np.eye(1), -np.ones(2), np.ones(2))
    for solver in (DaqpSolver(), OsqpSolver()):
        solver.solve(problem)


def make_solver(name: str) -> Solver:
    """The back end that `qp.solver` names."""
    return DaqpSolver() if name == "daqp" else OsqpSolver()
