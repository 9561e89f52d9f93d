"""The points that describe a body as an inverted pendulum (Lemma 3).

Each function takes one sample, or a stack of samples along leading axes.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from pendular_control.centroidal.cones import UP
from pendular_control.core.arguments import matching_vectors, points, unit_vector, vector, vectors
from pendular_control.core.constants import GRAVITY
from pendular_control.core.errors import InputError
from pendular_control.core.types import Array

ORIGIN = (0.0, 0.0, 0.0)


def virtual_pivot(
    com: ArrayLike, net_force: ArrayLike, *, normal: ArrayLike = UP, ground: ArrayLike = ORIGIN
) -> Array:
    """p = c − h F / (n·F): where the line of F through c meets the plane through `ground`."""
    com, force = matching_vectors(com=com, net_force=net_force)
    normal = unit_vector("normal", normal)
    height = (com - vector("ground", ground)) @ normal
    return com - height[..., None] * force / _normal_load("net_force", force, normal)


def zero_moment_point(
    feet: ArrayLike, forces: ArrayLike, *, normal: ArrayLike = UP, ground: ArrayLike = ORIGIN
) -> Array:
    """The point of the plane through `ground` about which `forces` (N, 3) have no tipping moment.

    It is exactly ZMP = p + n × Ḣ / (n·F), so it meets the virtual pivot p when Ḣ = 0.
    """
    feet, forces = points("feet", feet), vectors("forces", forces)
    if forces.shape[-2:] != feet.shape:
        raise InputError(f"forces must have one row per foot, {feet.shape}, not {forces.shape}")
    normal, ground = unit_vector("normal", normal), vector("ground", ground)
    moment = np.cross(feet - ground, forces).sum(axis=-2)
    return ground + np.cross(normal, moment) / _normal_load("forces", forces.sum(axis=-2), normal)


def divergent_component(
    com: ArrayLike, com_velocity: ArrayLike, *, normal: ArrayLike = UP, ground: ArrayLike = ORIGIN
) -> Array:
    """The DCM ξ = c + ċ / ω, with ω = √(g / h) and h the vertical height of c over the plane."""
    com, velocity = matching_vectors(com=com, com_velocity=com_velocity)
    normal = unit_vector("normal", normal)
    if normal[2] <= 0:
        raise InputError("normal must point upwards")
    height = (com - vector("ground", ground)) @ normal / normal[2]
    if np.any(height <= 0):
        raise InputError(f"com must be above the ground, not at a height of {height.min():.4g} m")
    return com + velocity * np.sqrt(height / GRAVITY)[..., None]


def _normal_load(name: str, force: Array, normal: Array) -> Array:
    load = force @ normal
    if np.any(load <= 0):
        raise InputError(f"{name} must press on the ground, but n·F is {load.min():.4g} N")
    return load[..., None]
