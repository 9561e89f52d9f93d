"""An error-state Kalman filter for the trunk, on the IMU and leg kinematics.

It tracks the IMU's place, so that the accelerometer needs no lever-arm correction; the lever arm
enters where legs are compared with it. The error state is velocity, attitude (in the body frame),
both biases and position. Nothing observes position, but a corrected velocity also mends the
distance that was integrated from it.
"""

from __future__ import annotations

import math

from pendular_control.core.constants import GRAVITY
from pendular_control.core.records import Record, array_field
from pendular_control.core.types import Array
from pendular_control.numerics.compiled import copy_into, inner
from pendular_control.numerics.rotations import (
    matrix_from_xyzw,
    turn_between,
    turned,
    xyzw_from_matrix,
)
from pendular_control.numerics.vectors import UP, ZERO, Vec3, basis, cross, norm, row, store, vec

# Where each part of the error state begins.
VELOCITY, ATTITUDE, ACCEL_BIAS, GYRO_BIAS, POSITION, SIZE = 0, 3, 6, 9, 12, 15

INITIAL_SIGMA = (0.3, 0.03, 0.1, 0.005, 0.0)  # m/s, rad, m/s², rad/s, m
ACCEL_BIAS_WALK = 0.003  # m/s² per √s
GYRO_BIAS_WALK = 1e-4  # rad/s per √s
ALIASING = 0.3  # share of a jump between accelerometer samples that may be missed impulse
SETTLING_SPEED = 1.0  # m/s at which a foot may still sink just after it lands
SETTLING_TIME = 0.02  # s, decay of that
SLIP_SPEED = 0.1  # m/s of disagreement at which a foot is half distrusted
CREEP = 0.08  # the same as a share of the trunk's speed, since a runner's feet always creep
STIRRING = (0.2, 1.0)  # rad/s, and m/s² beside gravity, that a trunk at rest stays below
WANDERING = 0.5  # m per √s by which a trunk that tumbles or is carried may stray unseen


class Settings(Record):
    accel_noise: float
    gyro_noise: float
    leg_noise: float
    orientation_noise: float
    level_floor: bool
    adapt: bool
    max_friction: float


class Filter(Record):
    position: Array = array_field(3)  # of the IMU, in `odom`
    velocity: Array = array_field(3)
    rotation: Array = array_field(3, 3)  # of the trunk, in whose axes the next four are
    accel_bias: Array = array_field(3)
    gyro_bias: Array = array_field(3)
    force: Array = array_field(3)  # the last readings
    rate: Array = array_field(3)
    covariance: Array = array_field(SIZE, SIZE)
    error: Array = array_field(SIZE)  # found by this sample's observations so far
    gain: Array = array_field(SIZE)  # workspace


@inner
def start(trunk: Filter, rotation: Array, gyro: Vec3, accelerometer: Vec3) -> None:
    """Set a zeroed filter at rest."""
    copy_into(trunk.rotation, rotation)
    store(trunk.force, accelerometer)
    store(trunk.rate, gyro)
    for i in range(SIZE):
        trunk.covariance[i, i] += INITIAL_SIGMA[i // 3] ** 2


@inner
def predict(trunk: Filter, gyro: Vec3, accelerometer: Vec3, dt: float, noise: Settings) -> None:
    """Integrate the IMU by the trapezoid rule."""
    force = 0.5 * (accelerometer + trunk.force) - trunk.accel_bias
    rate = 0.5 * (gyro + trunk.rate) - trunk.gyro_bias
    jump = norm(accelerometer - trunk.force)
    midway = turned(trunk.rotation, dt / 2 * rate)
    change = dt * (midway @ force - GRAVITY * UP)
    store(trunk.position, trunk.position + dt * (trunk.velocity + 0.5 * change))
    store(trunk.velocity, trunk.velocity + change)
    store(trunk.force, accelerometer)
    store(trunk.rate, gyro)
    copy_into(trunk.rotation, turned(trunk.rotation, dt * rate))

    covariance = trunk.covariance
    for _ in range(2):  # P ← F P Fᵀ, as F (F P)ᵀ
        for column in range(SIZE):
            _advance_error(covariance[column], midway, force, rate, dt)
        for i in range(SIZE):
            for j in range(i):
                covariance[i, j], covariance[j, i] = covariance[j, i], covariance[i, j]
    for i in range(3):
        covariance[VELOCITY + i, VELOCITY + i] += (
            noise.accel_noise**2 * dt + (ALIASING * jump * dt) ** 2
        )
        covariance[ATTITUDE + i, ATTITUDE + i] += noise.gyro_noise**2 * dt
        covariance[ACCEL_BIAS + i, ACCEL_BIAS + i] += ACCEL_BIAS_WALK**2 * dt
        covariance[GYRO_BIAS + i, GYRO_BIAS + i] += GYRO_BIAS_WALK**2 * dt


@inner
def doubt_velocity(trunk: Filter, dt: float) -> None:
    """For a step with no measured acceleration. A trot's is about 1 m/s per √s of noise."""
    for i in range(3):
        trunk.covariance[VELOCITY + i, VELOCITY + i] += dt


@inner
def _advance_error(error: Array, rotation: Array, force: Vec3, rate: Vec3, dt: float) -> None:
    """δx ← F δx."""
    velocity, attitude = vec(error, VELOCITY), vec(error, ATTITUDE)
    speeding = rotation @ (cross(attitude, force) - vec(error, ACCEL_BIAS))
    turning = cross(attitude, rate) - vec(error, GYRO_BIAS)
    for i in range(3):
        error[POSITION + i] += dt * velocity[i]
        error[VELOCITY + i] += dt * speeding[i]
        error[ATTITUDE + i] += dt * turning[i]


@inner
def _observe(
    trunk: Filter, by_velocity: Vec3, by_attitude: Vec3, z: float, variance: float
) -> None:
    """One scalar update, for z = by_velocity · δv + by_attitude · δθ + noise."""
    covariance, error, gain = trunk.covariance, trunk.error, trunk.gain
    for i in range(SIZE):
        gain[i] = by_velocity @ vec(covariance[i], VELOCITY) + by_attitude @ vec(
            covariance[i], ATTITUDE
        )
    spread = variance + by_velocity @ vec(gain, VELOCITY) + by_attitude @ vec(gain, ATTITUDE)
    innovation = z - by_velocity @ vec(error, VELOCITY) - by_attitude @ vec(error, ATTITUDE)
    for i in range(SIZE):
        share = gain[i] / spread
        error[i] += share * innovation
        for j in range(SIZE):
            covariance[i, j] -= share * gain[j]


@inner
def observe_foot(
    trunk: Filter, sole_velocity_body: Vec3, contact: float, age: float, noise: float
) -> None:
    """A planted sole is at rest. Its velocity is given relative to the IMU."""
    slip = trunk.velocity + trunk.rotation @ sole_velocity_body
    # Cauchy weighting lets a sliding foot count for little, yet never locks the legs out.
    usual = max(SLIP_SPEED, CREEP * norm(vec(trunk.velocity)))
    doubt = (1 + slip @ slip / usual**2) / contact**4
    settling = SETTLING_SPEED * math.exp(-age / SETTLING_TIME)
    for axis in range(3):
        sigma = noise + settling * (1.0 if axis == 2 else 0.3)
        by_attitude = cross(sole_velocity_body, row(trunk.rotation, axis))
        _observe(trunk, basis(axis), by_attitude, -slip[axis], doubt * sigma**2)


@inner
def observe_rest(trunk: Filter, noise: float) -> None:
    """A trunk that something other than its legs holds is at rest."""
    for axis in range(3):
        _observe(trunk, basis(axis), ZERO, -trunk.velocity[axis], noise**2)


@inner
def lose_position(trunk: Filter, size: float, dt: float) -> None:
    """The legs do not measure how a trunk moves that is off its feet, so it may go anywhere.

    Nor can the distance be trusted that it seems to cover.
    """
    shaken = abs(norm(vec(trunk.force) - trunk.accel_bias) - GRAVITY) > STIRRING[1]
    if shaken or norm(vec(trunk.rate) - trunk.gyro_bias) > STIRRING[0]:
        covered = norm(vec(trunk.velocity)) * dt
        for i in range(POSITION, POSITION + 3):
            sigma = math.sqrt(trunk.covariance[i, i] + (WANDERING * size) ** 2 * dt)
            trunk.covariance[i, i] = (sigma + covered) ** 2


@inner
def observe_attitude(trunk: Filter, rotation: Array, noise: float) -> None:
    """The attitude is the one that the IMU reports."""
    miss = turn_between(trunk.rotation, rotation)
    for axis in range(3):
        _observe(trunk, ZERO, basis(axis), miss[axis], noise**2)


@inner
def apply_error(trunk: Filter) -> None:
    """Move the estimate by what the observations have found."""
    error = trunk.error
    store(trunk.position, trunk.position + vec(error, POSITION))
    store(trunk.velocity, trunk.velocity + vec(error, VELOCITY))
    store(trunk.accel_bias, trunk.accel_bias + vec(error, ACCEL_BIAS))
    store(trunk.gyro_bias, trunk.gyro_bias + vec(error, GYRO_BIAS))
    # Passing through a quaternion removes the rounding that repeated products gather.
    rotation = turned(trunk.rotation, vec(error, ATTITUDE))
    copy_into(trunk.rotation, matrix_from_xyzw(xyzw_from_matrix(rotation)))
    for i in range(SIZE):
        error[i] = 0.0
