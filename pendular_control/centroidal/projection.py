"""The conic program behind the force QP when a cone binds, solved with Clarabel."""

from __future__ import annotations

import clarabel
import numpy as np
from scipy import sparse

from pendular_control.core.types import Array

_TOLERANCE = 1e-12  # asked of Clarabel; it stops sooner where rounding prevents progress
_ACCEPTED = 1e-7  # largest residual of a result that is returned, with forces of size one
# Beyond this ratio of weights, the solution moves by less than the solver can resolve.
_WIDEST_SPREAD = 1e10


def project_onto_cones(stiffness: Array, offset: Array, rows: Array, cone_size: int) -> Array:
    """Minimise Σ stiffness_k x_k² such that each block (t, u) of offset + rows x has ‖u‖ ≤ t."""
    stiffness = np.maximum(stiffness / stiffness.max(), 1 / _WIDEST_SPREAD)
    count = len(offset) // cone_size
    cones = (
        [clarabel.NonnegativeConeT(count)]
        if cone_size == 1
        else [clarabel.SecondOrderConeT(cone_size)] * count
    )
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = _TOLERANCE
    constraints = sparse.csc_matrix(-rows)

    # The optimal cost may be near the weakest weight or near the strongest, and the solver's
    # stopping test is accurate only for a cost near one. So each pass rescales by the last.
    best, scale = None, 1.0
    for _ in range(4):
        hessian = sparse.diags(2 * stiffness / scale, format="csc")
        result = clarabel.DefaultSolver(
            hessian, np.zeros(len(stiffness)), constraints, offset, cones, settings
        ).solve()
        x = np.array(result.x)
        blocks = (offset + rows @ x).reshape(count, cone_size)
        violation = np.max(np.linalg.norm(blocks[:, 1:], axis=1) - blocks[:, 0])
        gap = abs(result.obj_val - result.obj_val_dual) / max(1.0, result.obj_val)
        if not max(violation, gap, result.r_dual) <= _ACCEPTED:
            scale *= 1e-2 if best is None else 1e2
            continue
        best = x
        if result.obj_val > 1e-2:
            break
        scale *= max(result.obj_val, 1e-6)
    if best is None:
        raise RuntimeError(f"Clarabel could not solve the force QP: {result.status}")
    return best
