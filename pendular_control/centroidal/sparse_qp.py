"""Accurate solutions to a sequence of similar sparse QPs."""

from __future__ import annotations

from typing import Any

import clarabel
import numpy as np
import osqp
from scipy import sparse

from pendular_control.core.types import Array

_TOLERANCE = 1e-8  # Ḣ is the small difference of large moments, so it needs many digits
_PATIENCE = 2500  # OSQP iterations; an ordinary move takes a few hundred


class SequenceSolver:
    """OSQP, warm-started from the last problem.

    A first-order method stalls near the limit of friction and where Ḣ cannot be cancelled. Once
    it has, Clarabel's interior-point method takes the rest of the sequence.
    """

    def __init__(self) -> None:
        self._multipliers: Array | None = None
        self._stalled = False

    def solve(
        self, weights: Array, rows: Any, lower: Array, upper: Array, guess: Array
    ) -> Array | None:
        """Minimise Σ weights_k x_k² with lower ≤ rows x ≤ upper; None if nothing is feasible.

        Each upper bound is infinite or equals its lower bound.
        """
        hessian, gradient = sparse.csc_matrix(sparse.diags(weights)), np.zeros(len(weights))
        if not self._stalled:
            solver = osqp.OSQP(algebra="builtin")
            solver.setup(
                hessian,
                gradient,
                rows,
                lower,
                upper,
                eps_abs=_TOLERANCE,
                eps_rel=_TOLERANCE,
                max_iter=_PATIENCE,
                adaptive_rho_interval=50,  # fixed, so that no clock decides the result
                verbose=False,
            )
            solver.warm_start(guess, self._multipliers)
            result = solver.solve(raise_error=False)
            if result.info.status_val == osqp.SolverStatus.OSQP_SOLVED:
                self._multipliers = np.array(result.y)
                return np.array(result.x)
            self._stalled = True

        equal = lower == upper
        order = np.argsort(~equal, kind="stable")
        cones = [clarabel.ZeroConeT(int(equal.sum())), clarabel.NonnegativeConeT(int(sum(~equal)))]
        settings = clarabel.DefaultSettings()
        settings.verbose = False
        settings.tol_gap_abs = settings.tol_gap_rel = _TOLERANCE / 100
        result = clarabel.DefaultSolver(
            hessian, gradient, -rows[order], -lower[order], cones, settings
        ).solve()
        solved = (clarabel.SolverStatus.Solved, clarabel.SolverStatus.AlmostSolved)
        return np.array(result.x) if result.status in solved else None
