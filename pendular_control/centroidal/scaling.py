"""Closed forms of the force QP while no cone binds (Theorems 1 and 7, Proposition 2)."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pendular_control.centroidal.cost import moment_cost, moment_map
from pendular_control.core.arguments import points, positive, vector
from pendular_control.core.errors import InputError
from pendular_control.core.types import Array

RANK_TOLERANCE = 1e-9  # a lever below this share of the stance's size is rounding error


@dataclass(frozen=True, eq=False)
class MomentJacobian:
    """A_c = [ [d₁]× … [d_N]× ], d_i = r_i − r̄: the moment of forces that sum to zero."""

    matrix: Array  # (3, 3N) m
    singular_values: Array  # (3,) m, largest first; exactly zero beyond the rank
    left_vectors: Array  # (3, 3), column k is the axis u_k of singular value k
    rank: int  # 3, or 2 for collinear feet, or 0 for coincident ones


def moment_jacobian(feet: ArrayLike) -> MomentJacobian:
    """The moment Jacobian of feet (N, 3), with its SVD (Proposition 2)."""
    feet = points("feet", feet)
    spread = feet - feet[0]  # exactly zero for coincident feet, wherever they are
    matrix = moment_map(spread, spread.mean(axis=0))
    left, values, _ = np.linalg.svd(matrix, full_matrices=False)
    values[values <= RANK_TOLERANCE * values[0]] = 0.0
    return MomentJacobian(matrix, values, left, int(np.count_nonzero(values)))


def even_split_hdot(feet: ArrayLike, com: ArrayLike, net_force: ArrayLike) -> Array:
    """Ḣ₀ = (r̄ − c) × F in N m: the moment when every foot carries F / N, as it does at α = 0."""
    lever = points("feet", feet).mean(axis=0) - vector("com", com)
    return np.cross(lever, vector("net_force", net_force))


def slack_hdot(
    feet: ArrayLike,
    com: ArrayLike,
    net_force: ArrayLike,
    alpha: float = 100.0,
    gamma: float = 1.0,
    task_weight: float = 0.0,
    task: ArrayLike | None = None,
) -> Array:
    """The force QP's Ḣ in N m if no cone binds, for any number of feet (Theorems 1 and 7).

    Ḣ* = (γ I + (α + λ) G)⁻¹ (γ Ḣ₀ + λ G Ḣ_task), where G = A_c A_cᵀ
    """
    jacobian, even = moment_jacobian(feet), even_split_hdot(feet, com, net_force)
    weight, target = moment_cost(
        positive("alpha", alpha, or_zero=True),
        positive("task_weight", task_weight, or_zero=True),
        None if task is None else vector("task", task),
    )
    gamma = positive("gamma", gamma)
    kept = gamma / (gamma + weight * jacobian.singular_values**2)
    axes = jacobian.left_vectors
    return target + axes @ (kept * ((even - target) @ axes))


def scaling_constant(
    feet: ArrayLike, com: ArrayLike, net_force: ArrayLike, gamma: float = 1.0
) -> float:
    """The limit of α ‖Ḣ‖ with slack cones, γ ‖G⁻¹ Ḣ₀‖ in N/m (Theorem 1). Over the mass, it is K.

    Collinear feet have no such limit, and raise, unless Ḣ₀ has no part along their line.
    """
    jacobian, gamma = moment_jacobian(feet), positive("gamma", gamma)
    even = even_split_hdot(feet, com, net_force) @ jacobian.left_vectors
    rank = jacobian.rank
    floor = np.linalg.norm(even[rank:])
    reach = np.abs(points("feet", feet) - vector("com", com)).max()
    if floor > RANK_TOLERANCE * reach * np.linalg.norm(vector("net_force", net_force)):
        raise InputError(
            f"feet are {'collinear' if rank else 'coincident'}, so ‖Ḣ‖ levels off at {floor:.4g} "
            "N m and does not fall as 1/alpha; see two_foot_floor"
        )
    return gamma * float(np.linalg.norm(even[:rank] / jacobian.singular_values[:rank] ** 2))


def task_prefactor(alpha: float, task_weight: float) -> float:
    """λ / (α + λ): the share of Ḣ_task that a full-rank stance delivers as γ → 0 (Theorem 7)."""
    alpha = positive("alpha", alpha, or_zero=True)
    task_weight = positive("task_weight", task_weight, or_zero=True)
    if alpha + task_weight == 0:
        raise InputError("alpha and task_weight must not both be zero")
    return task_weight / (alpha + task_weight)
