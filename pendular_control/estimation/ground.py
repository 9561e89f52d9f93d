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
PLANTED_SPEED = 0.4  # m/s; a faster foot has met another leg, not the ground
SLOPE_TIME = 0.12  # s, smoothing of the plane's slope
MAX_SLOPE = 0.8
ROUGHNESS_TIME = 2.5  # s in which rough ground is forgotten
LEVEL_SLOPE = 0.06  # rad; joint offsets alone tilt a real floor by half of this
LEVEL_STEP = 0.025  # m
LEVELLING_TIME = 0.3  # s
SLIDING_SPEED = 0.3  # m/s
SLIDING_LOAD = 25.0  # N, below which a force's direction is mostly noise
SLIP_TIME = 0.04  # s of sliding in which the coefficient is learnt
REGRIP_RATE = 0.03  # per second by which the coefficient recovers
GRIP_RATE = 0.6  # the same, while a foot holds near the edge of its cone
MIN_FRICTION = 0.15


@kernel
def _fit_plane(
    feet: Array,
    velocity: Array,
    age: Array,
    dt: float,
    prints: Array,
    normal: Array,
    roughness: float,
) -> tuple[Array, Array, float]:
    """Fit the latest footprints by least squares; return the normal, a point and the roughness."""
    centre = (0.0, 0.0, 0.0)
    for leg in range(4):
        centre = add(centre, scale(0.25, row(prints, leg)))
    roughness *= 1 - dt / ROUGHNESS_TIME
    for leg in range(4):
        if age[leg] >= PLANTED_AGE and norm(row(velocity, leg)) < PLANTED_SPEED:
            if age[leg] < 3 * PLANTED_AGE:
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
        if abs(dot(slide, up)) > 0.5 * SLIDING_SPEED:  # landing, lifting, or off an edge
            continue
        shear = subtract(row(force, leg), scale(load, up))
        if norm(slide) > SLIDING_SPEED and dot(shear, slide) < -0.7 * norm(shear) * norm(slide):
            friction += min(norm(shear) / load - friction, 0.0) * dt / (SLIP_TIME + dt)
        elif norm(slide) < 0.3 * SLIDING_SPEED and norm(shear) > 0.75 * friction * load:
            friction += GRIP_RATE * dt
    return min(max(friction + REGRIP_RATE * dt, MIN_FRICTION), ceiling)


class GroundEstimator:
    """The arrays that it exposes are replaced, not changed."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        """Start again from level ground at the feet."""
        self.normal = np.array([0.0, 0.0, 1.0])
        self.point = np.zeros(3)
        self.roughness = 0.0
        self._floor = math.inf
        self.friction = math.inf
        self._prints: Array | None = None

    def update_plane(self, feet: Array, velocity: Array, contact_age: Array, dt: float) -> None:
        if self._prints is None:
            self._prints = feet.copy()
        self.normal, self.point, self.roughness = _fit_plane(
            feet, velocity, contact_age, dt, self._prints, self.normal, self.roughness
        )

    def level(self, dt: float) -> float:
        """Height to add to the estimate, so that a floor which seems level stays at one height.

        Soft feet lose a few millimetres at every step, and legs alone cannot tell that from a
        gentle descent. Steps and real slopes are left alone.
        """
        miss = self._floor - float(self.point[2])
        if self._prints is None or abs(miss) > LEVEL_STEP or self.normal[2] < math.cos(LEVEL_SLOPE):
            self._floor = float(self.point[2])
            return 0.0
        shift = miss * dt / (LEVELLING_TIME + dt)
        self._prints[:, 2] += shift
        return shift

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
