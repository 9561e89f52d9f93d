"""Dense quadratic programs, and the two back ends that solve them in the loop."""

from __future__ import annotations

import cmath
from typing import Any, NamedTuple, Protocol

import daqp
import numpy as np

from pendular_control.core.types import Array
from pendular_control.numerics.compiled import inner, kernel
from pendular_control.numerics.cones import pyramid
from pendular_control.numerics.matrices import solve_in_place, weighted_square

UNBOUNDED = 1e20
TOLERANCE = 0.02  # largest accepted constraint violation, in the row's unit (N, N m or cm)
STATIONARITY = 0.05  # largest accepted error of any one variable given the others, in its unit
FACES = 4  # of the pyramids in the loop; on level ground, |f_forward| + |f_left| ≤ μ f_normal
GENTLE = 0.3  # sine of the slope at which its fall line matters to a pyramid as much as the heading
_PYRAMID = pyramid(FACES)


class QuadraticProgram(NamedTuple):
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


@inner
def blank_program(size: int, rows: int) -> QuadraticProgram:
    """No cost and no bounds yet."""
    lower, upper = np.full(size + rows, -UNBOUNDED), np.full(size + rows, UNBOUNDED)
    return QuadraticProgram(
        np.zeros((size, size)), np.zeros(size), np.zeros((rows, size)), lower, upper
    )


@inner
def add_least_squares(problem: QuadraticProgram, rows: Array, weights: Array) -> None:
    """Add ½ Σ_k weights_k (rows_k · [x; 1])², for rows from `padded_zeros`."""
    hessian, gradient = problem.hessian, problem.gradient
    square, size = weighted_square(rows, weights), len(gradient)
    for i in range(size):
        gradient[i] += square[i, size]
        for j in range(size):
            hessian[i, j] += square[min(i, j), max(i, j)]


@inner
def pyramid_edge(axes: Array) -> complex:
    """Where an edge of the pyramid points, as forward + i left along the ground's `axes`.

    Only an edge has all the friction. One points ahead, or on a steep slope straight up it.
    """
    uphill = complex(axes[0, 2], axes[1, 2])
    return cmath.rect(1.0, cmath.phase(uphill**FACES + GENTLE**FACES) / FACES)


@inner
def limit_foot_force(
    problem: QuadraticProgram,
    first_row: int,
    variable: int,
    axes: Array,
    friction: float,
    max_force: float,
) -> None:
    """Keep a force, whose three variables are along its ground's `axes`, in its pyramid."""
    edge = pyramid_edge(axes)
    for face in range(FACES):
        inward = edge * complex(_PYRAMID[face, 0], _PYRAMID[face, 1])
        row = problem.constraints[first_row + face]
        row[variable], row[variable + 1], row[variable + 2] = inward.real, inward.imag, friction
        problem.lower[len(problem.gradient) + first_row + face] = 0.0
    problem.upper[variable + 2] = max_force


@kernel
def is_accurate(problem: QuadraticProgram, x: Array, multipliers: Array) -> bool:
    """Check feasibility and stationarity, since solvers report success whatever their error."""
    hessian, gradient, constraints, lower, upper = problem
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
        if multipliers[size + row] != 0:
            for j in range(size):
                residual[j] += constraints[row, j] * multipliers[size + row]
        if not lower[size + row] - TOLERANCE <= total <= upper[size + row] + TOLERANCE:
            return False
    accurate = True
    for i in range(size):
        accurate = accurate and abs(residual[i]) <= STATIONARITY * hessian[i, i]
    return accurate


@inner
def solve_if_slack(problem: QuadraticProgram) -> Array:
    """The unconstrained minimiser if it meets every bound, and so is the optimum; else empty."""
    x = np.empty(len(problem.gradient))
    for i in range(len(x)):
        x[i] = -problem.gradient[i]
    solve_in_place(problem.hessian, x.reshape(-1, 1))
    return x if is_accurate(problem, x, np.zeros(len(problem.lower))) else x[:0]


def _checked(problem: QuadraticProgram, x: Array, multipliers: Array) -> Array | None:
    return x if is_accurate(problem, x, multipliers) else None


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
