"""The point-mass problem as a sequence of sparse QPs on OSQP (Gauss-Newton)."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy import sparse

from pendular_control.centroidal.cones import InfeasibleError, pyramid_rows
from pendular_control.centroidal.cost import moment_map
from pendular_control.centroidal.sparse_qp import SequenceSolver
from pendular_control.core.constants import GRAVITY
from pendular_control.core.types import Array

_FACES = 16
_MAX_ITERATIONS = 100
_SETTLED = 1e-4  # largest change of any variable, in N/kg, at which iteration stops
_GRAVITY = np.array([0.0, 0.0, -GRAVITY])


class Transcription:
    """One kilogram that starts at the origin, with γ = 1.

    x holds the positions, then the velocities, then the forces, all at the intervals' midpoints.
    Constant forces integrate exactly, so all constraints are linear and only the cost is not.
    """

    def __init__(
        self, feet: Array, goal: Array, normal: Array, mu: float, duration: float, intervals: int
    ) -> None:
        # With a third of the duration as the unit of time, positions, velocities and
        # accelerations are of like size. In seconds, OSQP needs a hundred times the iterations.
        self._time_unit, step = duration / 3, 3 / intervals
        self._feet, self._normal, self._intervals = feet, normal, intervals
        self._motion_size = 6 * intervals
        self._solver = SequenceSolver()
        self._sum = sparse.kron(sparse.eye(intervals), np.tile(np.eye(3), len(feet)), "csr")

        # At each of the K + 1 knots, the state reached from the left equals that from the right.
        before = sparse.kron(sparse.eye(intervals + 1, intervals, -1), np.eye(3))
        after = sparse.kron(sparse.eye(intervals + 1, intervals), np.eye(3))
        jump, mean = before - after, (before + after) * (step / 2)
        dynamics = sparse.bmat(
            [[jump, mean, step**2 / 8 * jump @ self._sum], [None, jump, mean @ self._sum]]
        )
        gravity = np.tile(_GRAVITY, intervals)
        position_ends = -(step**2) / 8 * (jump @ gravity)
        position_ends[-3:] += goal / self._time_unit**2
        ends = np.concatenate([position_ends, -(mean @ gravity)])

        cones = sparse.kron(sparse.eye(intervals * len(feet)), pyramid_rows(normal, mu, _FACES))
        # Sinking shortens the lever of Ḣ, so without a floor a slow move would go underground.
        heights = sparse.kron(sparse.eye(intervals, dynamics.shape[1] // 3), normal[None])
        floor = np.full(intervals, (feet @ normal).min() / self._time_unit**2)
        self._rows = sparse.vstack([dynamics, heights, self._on_forces(cones)], "csc")
        self._lower = np.concatenate([ends, floor, np.zeros(cones.shape[0])])
        self._upper = np.concatenate([ends, np.full(intervals + cones.shape[0], np.inf)])

    def unpack(self, x: Array) -> tuple[Array, Array, Array]:
        """Positions (K, 3), velocities (K, 3) and forces (K, N, 3)."""
        position, velocity = x[: self._motion_size].reshape(2, -1, 3)
        forces = x[self._motion_size :].reshape(self._intervals, -1, 3)
        return position * self._time_unit**2, velocity * self._time_unit, forces

    def acceleration(self, x: Array) -> Array:
        """c̈ in each interval, shape (K, 3)."""
        return self.unpack(x)[2].sum(axis=1) + _GRAVITY

    def solve(self, alpha: float, beta: float) -> tuple[Array, int, bool]:
        """The optimal x, the number of QPs that it took, and whether the steps died away."""
        # Without the Ḣ term the problem is convex: its solution is a feasible start.
        x = self._solve_linearised(np.zeros(self._rows.shape[1]), 0.0, beta)
        if x is None:
            raise InfeasibleError(
                "no forces within the friction cones reach goal in this duration: "
                "allow more time, a nearer goal or a larger mu"
            )
        costs = [self._cost(x, alpha, beta)]
        for iteration in range(2, _MAX_ITERATIONS + 1):
            proposal = self._solve_linearised(x, alpha, beta)
            if proposal is None:
                break
            step = proposal - x
            if np.abs(step).max() < _SETTLED:
                return proposal, iteration, True
            # A good step leaves a second-order error in Ḣ, which a large α makes look bad. So it
            # has only to beat the worst of the last few costs.
            for _ in range(20):
                cost = self._cost(x + step, alpha, beta)
                if cost <= max(costs[-3:]) * (1 + 1e-9):
                    break
                step /= 2
            x = x + step
            costs.append(cost)
        return x, iteration, False

    def _on_forces(self, rows: Any) -> Any:
        return sparse.hstack([sparse.csr_matrix((rows.shape[0], self._motion_size)), rows])

    def _hdot(self, x: Array) -> Array:
        position, _, forces = self.unpack(x)
        return np.cross(self._feet - position[:, None], forces).sum(axis=1).ravel()

    def _cost(self, x: Array, alpha: float, beta: float) -> float:
        hdot, lift = self._hdot(x), self.acceleration(x) @ self._normal
        return float(alpha * hdot @ hdot + beta * lift @ lift + np.sum(self.unpack(x)[2] ** 2))

    def _solve_linearised(self, x: Array, alpha: float, beta: float) -> Array | None:
        """Solve the QP in which Ḣ is linearised about `x`; None if it has no solution."""
        position, _, forces = self.unpack(x)
        origin, count = np.zeros(3), self._intervals
        by_position = [moment_map(net[None], origin) for net in forces.sum(axis=1)]
        by_force = [moment_map(self._feet, point) for point in position]
        jacobian = sparse.hstack(
            [
                sparse.block_diag(by_position) * self._time_unit**2,
                sparse.csr_matrix((3 * count, 3 * count)),
                sparse.block_diag(by_force),
            ]
        )
        lift = self._on_forces(sparse.kron(sparse.eye(count), self._normal[None]) @ self._sum)
        # The weighted residuals become variables of their own. That keeps α and β out of the
        # Hessian, whose conditioning decides whether a first-order method converges.
        residuals = sparse.vstack([jacobian, lift])
        offsets = np.concatenate(
            [self._hdot(x) - jacobian @ x, np.full(count, _GRAVITY @ self._normal)]
        )
        roots = np.sqrt(np.repeat([alpha, beta], [3 * count, count]))
        shrink = 1 / np.maximum(roots, 1.0)
        weights = np.concatenate(
            [np.zeros(self._motion_size), np.ones(forces.size), (roots * shrink) ** 2]
        )
        rows = sparse.bmat([[self._rows, None], [residuals, -sparse.diags(shrink)]])
        solution = self._solver.solve(
            weights,
            sparse.csc_matrix(rows),
            np.concatenate([self._lower, -offsets]),
            np.concatenate([self._upper, -offsets]),
            guess=np.concatenate([x, (residuals @ x + offsets) / shrink]),
        )
        return None if solution is None else solution[: len(x)]
