"""The ground as the feet have felt it: a plane, how rough it is, and how slippery."""

from __future__ import annotations

from pendular_control.core.constants import GRAVITY
from pendular_control.core.records import Record, array_field
from pendular_control.core.types import Array, State
from pendular_control.estimation.kinematics import LegMotion
from pendular_control.model.robot_model import Ratios
from pendular_control.numerics.compiled import copy_into, inner
from pendular_control.numerics.vectors import UP, ZERO, Vec3, clamp, norm, row, store, vec

PLANTED_AGE = 0.025  # s of contact after which a foot has found its level
PLANTED_SPEED = 0.4  # m/s; a faster foot has met another leg, not the ground
SLOPE_TIME = 0.12  # s, smoothing of the plane's slope
RIDGE = 0.005  # m², which covers footprints that fall in a line
MAX_SLOPE = 0.8
ROUGHNESS_TIME = 2.5  # s in which rough ground is forgotten
SLIDING_SPEED = 0.3  # m/s
SLIDING_LOAD = 0.2  # weights, below which a force's direction is mostly noise
SLIP_TIME = 0.04  # s of sliding in which the coefficient is learnt
REGRIP_RATE = 0.03  # per second by which the coefficient recovers
GRIP_RATE = 0.6  # the same, while a foot holds near the edge of its cone
UNEVEN = 0.04  # m of roughness from which the plane says too little about the ground under a foot
UNKNOWN = 10.0  # a coefficient above any setting
MIN_FRICTION = 0.15


class Ground(Record):
    """Where each foot last stood."""

    prints: Array = array_field(4, 3)


@inner
def forget(ground: Ground, state: State) -> None:
    """Start again from level ground at the feet."""
    copy_into(ground.prints, state.foot_position)
    store(state.ground_normal, UP)
    state.ground_friction, state.ground_roughness = UNKNOWN, 0.0


@inner
def follow_jump(ground: Ground, state: State, flying: bool) -> None:
    """The ground is wherever the feet are, and after a flight it is taken to be level."""
    copy_into(ground.prints, state.foot_position)
    centre = ZERO
    for leg in range(4):
        centre += 0.25 * row(ground.prints, leg)
    store(state.ground_point, centre)
    if flying:
        store(state.ground_normal, UP)


@inner
def fit_plane(ground: Ground, state: State, age: Array, scale: Ratios, dt: float) -> None:
    """Fit a plane to the latest footprints by least squares, and note how far new ones miss it."""
    normal, centre = vec(state.ground_normal), ZERO
    for leg in range(4):
        centre += 0.25 * row(ground.prints, leg)
    state.ground_roughness *= 1 - dt / ROUGHNESS_TIME
    for leg in range(4):
        foot = row(state.foot_position, leg)
        if age[leg] >= PLANTED_AGE and norm(row(state.foot_velocity, leg)) < PLANTED_SPEED:
            if age[leg] < 3 * PLANTED_AGE:
                miss = abs((foot - centre) @ normal)
                state.ground_roughness = max(state.ground_roughness, miss)
            store(ground.prints[leg], foot)
    slope_x, slope_y = -normal[0] / normal[2], -normal[1] / normal[2]
    xx = yy = RIDGE * scale.length**2
    xy = xz = yz = 0.0
    for leg in range(4):
        x, y, z = row(ground.prints, leg) - centre
        z -= slope_x * x + slope_y * y
        xx, yy, xy, xz, yz = xx + x * x, yy + y * y, xy + x * y, xz + x * z, yz + y * z
    gain = dt / (SLOPE_TIME + dt) / (xx * yy - xy * xy)
    slope_x = clamp(slope_x + gain * (yy * xz - xy * yz), -MAX_SLOPE, MAX_SLOPE)
    slope_y = clamp(slope_y + gain * (xx * yz - xy * xz), -MAX_SLOPE, MAX_SLOPE)
    upward = Vec3(-slope_x, -slope_y, 1.0)
    store(state.ground_normal, upward / norm(upward))
    store(state.ground_point, centre)


@inner
def lift(ground: Ground, shift: float) -> None:
    """Move the footprints along with a correction of the trunk's height."""
    for leg in range(4):
        ground.prints[leg, 2] += shift


@inner
def learnt_friction(
    state: State, legs: LegMotion, imu_velocity: Vec3, age: Array, scale: Ratios, dt: float
) -> float:
    """A loaded foot that slides shows the coefficient in the direction of its force.

    On uneven ground a slip shows nothing, but a foot that holds still shows grip. That soon undoes
    what was learnt at the foot of a ramp, before the plane had tilted.
    """
    up, friction = vec(state.ground_normal), state.ground_friction
    even = state.ground_roughness < UNEVEN * scale.length
    for leg in range(4):
        force = row(state.foot_force, leg)
        load = force @ up
        if age[leg] < PLANTED_AGE or load < SLIDING_LOAD * (state.mass - state.payload) * GRAVITY:
            continue
        slide = imu_velocity + state.rotation @ row(legs.sole_velocity_body, leg)
        if abs(slide @ up) > 0.5 * SLIDING_SPEED:  # landing, lifting, or off an edge
            continue
        shear = force - load * up
        if norm(slide) > SLIDING_SPEED and shear @ slide < -0.7 * norm(shear) * norm(slide):
            friction += even * min(norm(shear) / load - friction, 0.0) * dt / (SLIP_TIME + dt)
        elif norm(slide) < 0.3 * SLIDING_SPEED and norm(shear) > 0.75 * friction * load:
            friction += GRIP_RATE * dt
    return max(friction + REGRIP_RATE * dt, MIN_FRICTION)
