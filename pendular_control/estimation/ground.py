"""The ground as the feet have felt it: a plane, how rough it is, and how slippery."""

from __future__ import annotations

import math

import numpy as np

from pendular_control.core.compiled import kernel
from pendular_control.core.types import Array
from pendular_control.core.vectors import (
    add,
    clamp,
    dot,
    norm,
    row,
    scale,
    store,
    subtract,
    times,
    vector,
)
from pendular_control.estimation.base_filter import VELOCITY

PLANTED_AGE = 0.025  # s of contact after which a foot has found its level
SLOPE_TIME = 0.12  # s, smoothing of the plane's slope
MAX_SLOPE = 0.8
ROUGHNESS_TIME = 2.5  # s in which rough ground is forgotten
SLIDING_SPEED = 0.3  # m/s
SLIDING_LOAD = 25.0  # N, below which a force's direction is mostly noise
SLIP_TIME = 0.04  # s of sliding in which the coefficient is learnt
REGRIP_RATE = 0.03  # per second by which the coefficient recovers
MIN_FRICTION = 0.15


@kernel
def _fit_plane(
    feet: Array, age: Array, dt: float, prints: Array, normal: Array, roughness: float
) -> tuple[Array, Array, float]:
    """Fit the latest footprints by least squares; return the normal, a point and the roughness."""
    centre = (0.0, 0.0, 0.0)
    for leg in range(4):
        centre = add(centre, scale(0.25, row(prints, leg)))
    roughness *= 1 - dt / ROUGHNESS_TIME
    for leg in range(4):
        if age[leg] >= PLANTED_AGE:
            if age[leg] - dt < PLANTED_AGE:
                roughness = max(
                    roughness, abs(dot(subtract(row(feet, leg), centre), vector(normal)))
                )
            store(prints[leg], row(feet, leg))
    slope_x, slope_y = -normal[0] / normal[2], -normal[1] / normal[2]
    xx, yy, xy, xz, yz = 0.005, 0.005, 0.0, 0.0, 0.0  # the ridge covers prints that fall in a line
    for leg in range(4):
        x, y, z = subtract(row(prints, leg), centre)
        z -= slope_x * x + slope_y * y
        xx, yy, xy, xz, yz = xx + x * x, yy + y * y, xy + x * y, xz + x * z, yz + y * z
    gain = dt / (SLOPE_TIME + dt) / (xx * yy - xy * xy)
    slope_x = clamp(slope_x + gain * (yy * xz - xy * yz), -MAX_SLOPE, MAX_SLOPE)
    slope_y = clamp(slope_y + gain * (xx * yz - xy * xz), -MAX_SLOPE, MAX_SLOPE)
    new_normal, point = np.empty(3), np.empty(3)
    store(new_normal, scale(1 / math.sqrt(1 + slope_x**2 + slope_y**2), (-slope_x, -slope_y, 1.0)))
    store(point, centre)
    return new_normal, point, roughness


@kernel
def _learn_friction(
    mean: Array,
    rotation: Array,
    sole_velocity_body: Array,
    force: Array,
    age: Array,
    normal: Array,
    dt: float,
    friction: float,
    ceiling: float,
) -> float:
    """A loaded foot that slides shows the coefficient in the direction of its force."""
    up = vector(normal)
    for leg in range(4):
        load = dot(row(force, leg), up)
        if age[leg] < PLANTED_AGE or load < SLIDING_LOAD:
            continue
        slide = add(row(mean, VELOCITY), times(rotation, row(sole_velocity_body, leg)))
        slide = subtract(slide, scale(dot(slide, up), up))
        shear = subtract(row(force, leg), scale(load, up))
        if norm(slide) > SLIDING_SPEED and dot(shear, slide) < -0.7 * norm(shear) * norm(slide):
            friction += min(norm(shear) / load - friction, 0.0) * dt / (SLIP_TIME + dt)
    return min(max(friction + REGRIP_RATE * dt, MIN_FRICTION), ceiling)


class GroundEstimator:
    """The arrays that it exposes are replaced, not changed."""

    def __init__(self) -> None:
        self.normal = np.array([0.0, 0.0, 1.0])
        self.point = np.zeros(3)
        self.roughness = 0.0
        self.friction = math.inf
        self._prints: Array | None = None

    def update_plane(self, feet: Array, contact_age: Array, dt: float) -> None:
        if self._prints is None:
            self._prints = feet.copy()
        self.normal, self.point, self.roughness = _fit_plane(
            feet, contact_age, dt, self._prints, self.normal, self.roughness
        )

    def update_friction(
        self,
        mean: Array,
        rotation: Array,
        sole_velocity_body: Array,
        force: Array,
        contact_age: Array,
        dt: float,
        ceiling: float,
    ) -> None:
        self.friction = _learn_friction(
            mean,
            rotation,
            sole_velocity_body,
            force,
            contact_age,
            self.normal,
            dt,
            min(self.friction, ceiling),
            ceiling,
        )
