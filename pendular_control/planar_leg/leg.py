"""Closed-form dynamics of a thigh, a shank and a foot that hang from a hip."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from pendular_control.core.arguments import finite_array, matching_vectors, vector, vectors
from pendular_control.core.constants import GRAVITY
from pendular_control.core.errors import InputError
from pendular_control.core.types import Array

JOINTS = ("hip", "knee", "ankle")
LINKS = ("thigh", "shank", "foot")
_TO_ABSOLUTE = np.tril(np.ones((3, 3)))  # S in θ = S q, the links' angles from the vertical


@dataclass(frozen=True, eq=False)
class TorqueSplit:
    """Joint torques in N m, by cause."""

    inertia: Array  # M_ii q̈_i
    inertial_coupling: Array  # Σ M_ij q̈_j over the other joints
    velocity_coupling: Array  # C q̇, centrifugal and Coriolis
    gravity: Array  # G
    hip_motion: Array = field(default_factory=lambda: np.zeros(3))  # to follow the hip
    ground_force: Array = field(default_factory=lambda: np.zeros(3))  # −Jᵀ F

    @property
    def total(self) -> Array:
        """τ, the sum of the causes."""
        own = self.inertia + self.inertial_coupling + self.velocity_coupling + self.gravity
        return own + self.hip_motion + self.ground_force


class PlanarLeg:
    """M(q) q̈ + C(q, q̇) q̇ + G(q) = τ, for q = (hip, knee, ankle) in radians.

    Each angle is relative to the link above, zero hangs straight down, and positive turns
    anticlockwise with x forward and z up. Methods take one sample, shape (3,), or a stack (..., 3).

    Args:
        lengths: Of thigh, shank and foot, in m.
        masses: In kg.
        com_offsets: From each link's upper joint to its centre of mass, in m.
        inertias: About each link's own centre of mass, in kg m².
    """

    def __init__(
        self, lengths: ArrayLike, masses: ArrayLike, com_offsets: ArrayLike, inertias: ArrayLike
    ) -> None:
        self.lengths, self.masses = vector("lengths", lengths), vector("masses", masses)
        self.com_offsets = vector("com_offsets", com_offsets)
        self.inertias = vector("inertias", inertias)
        on_link = (self.com_offsets >= 0) & (self.com_offsets <= self.lengths)
        for name, good, need in (
            ("lengths", self.lengths > 0, "positive"),
            ("masses", self.masses > 0, "positive"),
            ("com_offsets", on_link, "between zero and the link's length, in metres"),
            ("inertias", self.inertias >= 0, "zero or positive"),
        ):
            values, link = getattr(self, name), int(np.argmin(good))
            if not good[link]:
                raise InputError(f"{name} must be {need}; the {LINKS[link]} has {values[link]:g}")
            values.flags.writeable = False  # the sums below would not follow a change

        # Row k: how far along each link the way from the hip to link k's centre of mass runs.
        reach = np.tril(np.tile(self.lengths, (3, 1)), -1) + np.diag(self.com_offsets)
        self._first_moments = self.masses @ reach
        self._second_moments = reach.T @ (self.masses[:, None] * reach) + np.diag(self.inertias)
        principal = np.linalg.eigvalsh(self._second_moments)
        if principal[0] <= 1e-14 * principal[-1]:
            raise InputError(
                "inertias and com_offsets leave a motion that moves no mass, so M is singular"
            )

    def mass_matrix(self, q: ArrayLike) -> Array:
        """M = Sᵀ [a_ij cos(θ_i − θ_j)] S in kg m², where a holds the links' second moments."""
        return _TO_ABSOLUTE.T @ (self._second_moments * np.cos(_between(q))) @ _TO_ABSOLUTE

    def coriolis_matrix(self, q: ArrayLike, dq: ArrayLike) -> Array:
        """C = Sᵀ [a_ij sin(θ_i − θ_j) θ̇_j] S, the Christoffel form: Ṁ − 2C is skew."""
        q, dq = matching_vectors(q=q, dq=dq)
        absolute = self._second_moments * np.sin(_between(q)) * dq.cumsum(axis=-1)[..., None, :]
        return _TO_ABSOLUTE.T @ absolute @ _TO_ABSOLUTE

    def gravity_torque(self, q: ArrayLike) -> Array:
        """G = Sᵀ [g b_i sin θ_i] in N m, where b holds the links' first moments."""
        return (GRAVITY * self._first_moments * np.sin(_absolute(q))) @ _TO_ABSOLUTE

    def torque_split(
        self,
        q: ArrayLike,
        dq: ArrayLike,
        ddq: ArrayLike,
        *,
        hip_acceleration: ArrayLike | None = None,
        foot_wrench: ArrayLike | None = None,
    ) -> TorqueSplit:
        """The torques that a motion needs, by cause: τ = M q̈ + C q̇ + G + B a − Jᵀ F.

        `hip_acceleration` is a = (ẍ, z̈) in m/s². `foot_wrench` is F, what the ground does to the
        foot: (F_x, F_z) in N and the anticlockwise moment about the hip in N m.
        """
        hip = finite_array(
            "hip_acceleration", (0, 0) if hip_acceleration is None else hip_acceleration
        )
        if hip.shape[-1:] != (2,):
            raise InputError(f"hip_acceleration must have shape (2,) or (..., 2), not {hip.shape}")
        q, dq, ddq, hip, wrench = matching_vectors(
            q=q,
            dq=dq,
            ddq=ddq,
            hip_acceleration=np.insert(hip, 1, 0.0, axis=-1),
            foot_wrench=np.zeros(3) if foot_wrench is None else foot_wrench,
        )
        mass, angle = self.mass_matrix(q), _absolute(q)
        across_links = hip[..., :1] * np.cos(angle) + hip[..., 2:] * np.sin(angle)
        x, z = np.moveaxis(self.joint_positions(q)[..., :3, :], -1, 0)
        return TorqueSplit(
            inertia=np.diagonal(mass, axis1=-2, axis2=-1) * ddq,
            inertial_coupling=_times(mass * (1 - np.eye(3)), ddq),
            velocity_coupling=_times(self.coriolis_matrix(q, dq), dq),
            gravity=self.gravity_torque(q),
            hip_motion=(self._first_moments * across_links) @ _TO_ABSOLUTE,
            ground_force=x * wrench[..., 1:2] - z * wrench[..., :1] - wrench[..., 2:],
        )

    def inverse_dynamics(self, q: ArrayLike, dq: ArrayLike, ddq: ArrayLike) -> Array:
        """τ = M q̈ + C q̇ + G, with the hip fixed and the foot in the air."""
        return self.torque_split(q, dq, ddq).total

    def forward_dynamics(self, q: ArrayLike, dq: ArrayLike, tau: ArrayLike) -> Array:
        """q̈ = M⁻¹ (τ − C q̇ − G)."""
        q, dq, tau = matching_vectors(q=q, dq=dq, tau=tau)
        spare = tau - _times(self.coriolis_matrix(q, dq), dq) - self.gravity_torque(q)
        return np.asarray(np.linalg.solve(self.mass_matrix(q), spare[..., None])[..., 0], float)

    def state_derivative(self, state: ArrayLike, tau: ArrayLike = (0.0, 0.0, 0.0)) -> Array:
        """The state-space form ẋ = [q̇; M⁻¹ (τ − C q̇ − G)], for x = [q; q̇]."""
        state = finite_array("state", state)
        if state.shape[-1:] != (6,):
            raise InputError(f"state must have shape (6,) or (..., 6), not {state.shape}")
        ddq = self.forward_dynamics(state[..., :3], state[..., 3:], tau)
        return np.concatenate(np.broadcast_arrays(state[..., 3:], ddq), axis=-1)

    def energy(self, q: ArrayLike, dq: ArrayLike) -> Array:
        """Kinetic plus potential energy in J, zero when hanging at rest."""
        q, dq = matching_vectors(q=q, dq=dq)
        kinetic = np.sum(dq * _times(self.mass_matrix(q), dq), axis=-1) / 2
        return kinetic + GRAVITY * 2 * np.sin(_absolute(q) / 2) ** 2 @ self._first_moments

    def joint_positions(self, q: ArrayLike) -> Array:
        """(x, z) of hip, knee, ankle and toe in m, from the hip: shape (4, 2)."""
        angle = _absolute(q)
        links = self.lengths[:, None] * np.stack([np.sin(angle), -np.cos(angle)], axis=-1)
        return np.insert(links.cumsum(axis=-2), 0, 0.0, axis=-2)

    def normal_modes(self) -> tuple[Array, Array]:
        """Small swings about hanging: frequencies in Hz, rising, and shapes in q as columns.

        They solve (∂G/∂q) v = ω² M(0) v. Each shape's largest entry is one.
        """
        # In the absolute angles ∂G/∂θ is diagonal, which makes the problem a symmetric one.
        if not self._first_moments.all():
            raise InputError("com_offsets put the foot's mass at the ankle, so it has no swing")
        scale = 1 / np.sqrt(GRAVITY * self._first_moments)
        slowness, axes = np.linalg.eigh(scale[:, None] * self._second_moments * scale)
        shapes = np.diff(scale[:, None] * axes[:, ::-1], axis=0, prepend=0)
        largest = shapes[np.abs(shapes).argmax(axis=0), range(3)]
        return 1 / (2 * np.pi * np.sqrt(slowness[::-1])), shapes / largest


def _absolute(q: ArrayLike) -> Array:
    return vectors("q", q).cumsum(axis=-1)


def _between(q: ArrayLike) -> Array:
    angle = _absolute(q)
    return angle[..., :, None] - angle[..., None, :]


def _times(matrix: Array, column: Array) -> Array:
    return (matrix @ column[..., None])[..., 0]
