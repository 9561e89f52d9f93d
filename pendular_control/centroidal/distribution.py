"""The force QP with exact circular cones, for analysis."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pendular_control.centroidal.cones import UP, InfeasibleError, contact_frame, friction_margin
from pendular_control.centroidal.cost import moment_cost, moment_map
from pendular_control.centroidal.scaling import RANK_TOLERANCE
from pendular_control.core.arguments import points, positive, unit_vector, vector
from pendular_control.core.types import Array

_ON_SURFACE = 1e-9  # share of ‖F‖ within which F counts as lying on the cone's surface
_ACTIVE = 1e-6  # share of ‖F‖ below which a foot's margin counts as zero


@dataclass(frozen=True, eq=False)
class ForceDistribution:
    """The optimum of the force QP, in the frame of its arguments."""

    forces: Array  # (N, 3) N, ground on foot
    hdot: Array  # (3,) N m, about the centre of mass
    friction_margin: Array  # (N,) N, μ f_n − ‖f_t‖
    active: np.ndarray  # (N,) bool: the foot is on its cone's surface, or carries nothing


def distribute_forces(
    feet: ArrayLike,
    com: ArrayLike,
    net_force: ArrayLike,
    alpha: float = 100.0,
    gamma: float = 1.0,
    mu: float = 0.6,
    task_weight: float = 0.0,
    task: ArrayLike | None = None,
    *,
    normal: ArrayLike = UP,
    allow_squeeze: bool = True,
) -> ForceDistribution:
    """Share a net contact force F among N feet (Algorithm 1, with Theorem 7's task term).

        minimise α ‖Ḣ‖² + λ ‖Ḣ − Ḣ_task‖² + γ Σ ‖f_i‖²  subject to  Σ f_i = F,  ‖f_t‖ ≤ μ f_n

    The optimum is unique for any feet, even coincident or collinear ones.

    Args:
        feet: Contact points in m, shape (N, 3).
        com: Centre of mass, in m.
        net_force: F = m (c̈ − g), in N: the weight is included.
        alpha: α, in 1/m².
        gamma: γ, without unit.
        mu: Friction coefficient.
        task_weight: λ, in 1/m².
        task: Ḣ_task in N m; zero if not given.
        normal: Of the ground, of any length.
        allow_squeeze: False forbids forces that cancel in both their sum and their moment,
            such as two feet pressing towards each other.

    Raises:
        InfeasibleError: F is outside the cone, so no forces within the cones add up to it.
    """
    feet, com, force = points("feet", feet), vector("com", com), vector("net_force", net_force)
    weight, target = moment_cost(
        positive("alpha", alpha, or_zero=True),
        positive("task_weight", task_weight, or_zero=True),
        None if task is None else vector("task", task),
    )
    gamma, mu = positive("gamma", gamma), positive("mu", mu, or_zero=True)
    normal = unit_vector("normal", normal)
    _require_feasible(force, normal, mu)

    moments = moment_map(feet, com)
    size = float(np.linalg.norm(force))
    if len(feet) == 1 or size == 0:
        forces = np.tile(force, (len(feet), 1))
    else:
        forces = size * _share_unit_force(
            moments, force / size, weight / gamma, target / size, normal, mu, allow_squeeze
        )
    margin = friction_margin(forces, normal, mu)
    return ForceDistribution(forces, moments @ forces.ravel(), margin, margin <= _ACTIVE * size)


def _require_feasible(force: Array, normal: Array, mu: float) -> None:
    """The feet share one convex cone, so their forces can add up to just what is in that cone."""
    pressing, excess = float(force @ normal), -float(friction_margin(force, normal, mu))
    tolerance = _ON_SURFACE * np.linalg.norm(force)
    if pressing < -tolerance:
        raise InfeasibleError(
            f"net_force pulls on the ground with {-pressing:.4g} N, but feet can only push; "
            "it is m (c̈ − g), so it points up for a robot at rest",
            excess,
        )
    if excess > tolerance:
        raise InfeasibleError(
            f"net_force is outside the friction cones by {excess:.4g} N: it has "
            f"{mu * pressing + excess:.4g} N along the ground, where mu = {mu:g} and a normal "
            f"load of {pressing:.4g} N allow {mu * pressing:.4g} N",
            excess,
        )


def _null_space(matrix: Array) -> Array:
    """Orthonormal columns that `matrix`, whose entries are of order one, maps to zero."""
    _, values, right = np.linalg.svd(matrix)
    return right[np.count_nonzero(values > RANK_TOLERANCE) :].T


def _share_unit_force(
    moments: Array,
    force: Array,
    weight: float,
    target: Array,
    normal: Array,
    mu: float,
    allow_squeeze: bool,
) -> Array:
    """The QP for ‖F‖ = 1 and γ = 1, in coordinates that make it a projection onto the cones."""
    count = moments.shape[1] // 3
    even = np.tile(force / count, count)
    # If F is on the cone's surface then every foot must push along it. The cones would have no
    # interior for a solver to work in, so they are replaced by that ray.
    on_surface = friction_margin(force, normal, mu) <= _ON_SURFACE
    basis = np.kron(_null_space(np.ones((1, count))), force[:, None] if on_surface else np.eye(3))
    if not allow_squeeze:
        squeezes = _null_space(np.vstack([np.tile(np.eye(3), count), moments]))
        basis = basis @ _null_space(squeezes.T @ basis)

    # Along the right singular vectors the cost separates into one square per coordinate.
    left, values, right = np.linalg.svd(moments @ basis)
    rank = int(np.sum(values > RANK_TOLERANCE * np.abs(moments).max()))
    basis = basis @ right.T
    stiffness = np.ones(basis.shape[1])
    stiffness[:rank] += weight * values[:rank] ** 2
    pull = weight * values[:rank] * ((target - moments @ even) @ left[:, :rank])
    unconstrained = even + basis[:, :rank] @ (pull / stiffness[:rank])

    forces = unconstrained.reshape(count, 3)
    if friction_margin(forces, normal, mu).min() >= -_ON_SURFACE and (forces @ normal).min() >= 0:
        return forces

    # Imported here because SciPy takes longer to load than all the rest of this package.
    from pendular_control.centroidal.projection import project_onto_cones

    tangent_x, tangent_y, _ = contact_frame(normal)
    cone = force[None] if on_surface else np.array([mu * normal, tangent_x, tangent_y])
    rows = np.kron(np.eye(count), cone)
    step = project_onto_cones(stiffness, rows @ unconstrained, rows @ basis, len(cone))
    return (unconstrained + basis @ step).reshape(count, 3)
