"""An error-state Kalman filter for the trunk, on the IMU and leg kinematics.

It tracks the IMU itself, so that the accelerometer needs no lever-arm correction; the lever arm
enters where legs are compared with it. The error state is velocity, attitude (in the body frame),
both biases and position. Nothing observes position, but a corrected velocity also mends the
distance that was integrated from it.
"""

from __future__ import annotations

import math

import numpy as np

from pendular_control.core.compiled import kernel
from pendular_control.core.constants import GRAVITY
from pendular_control.core.rotations import (
    matrix_from_roll_pitch_yaw,
    matrix_from_xyzw,
    turn_between,
    turned,
    xyzw_from_matrix,
)
from pendular_control.core.types import Array
from pendular_control.core.vectors import (
    Vector,
    add,
    cross,
    dot,
    norm,
    row,
    scale,
    store,
    subtract,
    times,
    vector,
)

# Rows of the mean, and the offsets of the same quantities in the error state.
POSITION, VELOCITY, ACCEL_BIAS, GYRO_BIAS, LAST_FORCE, LAST_RATE = range(6)
D_VELOCITY, D_ATTITUDE, D_ACCEL_BIAS, D_GYRO_BIAS, D_POSITION, SIZE = 0, 3, 6, 9, 12, 15

INITIAL_SIGMA = (0.3, 0.03, 0.1, 0.005, 0.0)  # m/s, rad, m/s², rad/s, m
ACCEL_BIAS_WALK = 0.003  # m/s² per √s
GYRO_BIAS_WALK = 1e-4  # rad/s per √s
ALIASING = 0.3  # share of a jump between accelerometer samples that may be missed impulse
SETTLING_SPEED = 1.0  # m/s at which a foot may still sink just after it lands
SETTLING_TIME = 0.02  # s, decay of that
SLIP_SPEED = 0.1  # m/s of disagreement at which a foot is half distrusted


@kernel
def _unit(axis: int) -> Vector:
    return 1.0 * (axis == 0), 1.0 * (axis == 1), 1.0 * (axis == 2)


@kernel
def predict(
    mean: Array,
    rotation: Array,
    covariance: Array,
    gyro: Array,
    accelerometer: Array,
    dt: float,
    accel_noise: float,
    gyro_noise: float,
) -> Array:
    """Integrate the IMU by the trapezoid rule; return the new attitude."""
    force = scale(0.5, add(vector(accelerometer), row(mean, LAST_FORCE)))
    force = subtract(force, row(mean, ACCEL_BIAS))
    rate = subtract(scale(0.5, add(vector(gyro), row(mean, LAST_RATE))), row(mean, GYRO_BIAS))
    jump = norm(subtract(vector(accelerometer), row(mean, LAST_FORCE)))
    store(mean[LAST_FORCE], vector(accelerometer))
    store(mean[LAST_RATE], vector(gyro))
    midway = turned(rotation, scale(dt / 2, rate))
    change = scale(dt, add(times(midway, force), (0.0, 0.0, -GRAVITY)))
    step = scale(dt, add(row(mean, VELOCITY), scale(0.5, change)))
    store(mean[POSITION], add(row(mean, POSITION), step))
    store(mean[VELOCITY], add(row(mean, VELOCITY), change))

    transition = np.zeros((SIZE, SIZE))
    for j in range(3):
        by_attitude, turning = times(midway, cross(_unit(j), force)), cross(_unit(j), rate)
        for i in range(3):
            transition[D_VELOCITY + i, D_ATTITUDE + j] = dt * by_attitude[i]
            transition[D_VELOCITY + i, D_ACCEL_BIAS + j] = -dt * midway[i, j]
            transition[D_ATTITUDE + i, D_ATTITUDE + j] = dt * turning[i]
        transition[D_ATTITUDE + j, D_GYRO_BIAS + j] = -dt
        transition[D_POSITION + j, D_VELOCITY + j] = dt
    for i in range(SIZE):
        transition[i, i] += 1
    half = np.zeros((SIZE, SIZE))
    for i in range(SIZE):
        for j in range(SIZE):
            for k in range(SIZE):
                half[i, j] += transition[i, k] * covariance[j, k]
    for i in range(SIZE):
        for j in range(i + 1):
            total = 0.0
            for k in range(SIZE):
                total += half[i, k] * transition[j, k]
            covariance[i, j] = covariance[j, i] = total
    for i in range(3):
        covariance[D_VELOCITY + i, D_VELOCITY + i] += accel_noise**2 * dt
        covariance[D_VELOCITY + i, D_VELOCITY + i] += (ALIASING * jump * dt) ** 2
        covariance[D_ATTITUDE + i, D_ATTITUDE + i] += gyro_noise**2 * dt
        covariance[D_ACCEL_BIAS + i, D_ACCEL_BIAS + i] += ACCEL_BIAS_WALK**2 * dt
        covariance[D_GYRO_BIAS + i, D_GYRO_BIAS + i] += GYRO_BIAS_WALK**2 * dt
    return turned(rotation, scale(dt, rate))


@kernel
def _observe(
    error: Array, covariance: Array, by_velocity: Vector, by_attitude: Vector, z: float, var: float
) -> None:
    """One scalar update, for z = by_velocity · δv + by_attitude · δθ + noise."""
    gain = np.empty(SIZE)
    for i in range(SIZE):
        gain[i] = _project(covariance[i], by_velocity, by_attitude)
    spread = var + _project(gain, by_velocity, by_attitude)
    innovation = z - _project(error, by_velocity, by_attitude)
    for i in range(SIZE):
        error[i] += gain[i] * innovation / spread
        for j in range(SIZE):
            covariance[i, j] -= gain[i] * gain[j] / spread


@kernel
def _project(values: Array, by_velocity: Vector, by_attitude: Vector) -> float:
    velocity, attitude = vector(values[D_VELOCITY:]), vector(values[D_ATTITUDE:])
    return dot(by_velocity, velocity) + dot(by_attitude, attitude)


@kernel
def correct(
    mean: Array,
    rotation: Array,
    covariance: Array,
    sole_velocity_body: Array,
    contact: Array,
    contact_age: Array,
    held: bool,
    orientation_xyzw: Array,
    leg_noise: float,
    orientation_noise: float,
) -> Array:
    """Planted soles are at rest, and so is a trunk that is `held` by something other than its legs.

    The attitude is the IMU's own, unless `orientation_xyzw` is empty.
    """
    error = np.zeros(SIZE)
    for leg in range(4):
        if contact[leg] < 0.5:
            continue
        relative = row(sole_velocity_body, leg)
        slip = add(row(mean, VELOCITY), times(rotation, relative))
        # Cauchy weighting lets a sliding foot count for little, yet never locks the legs out.
        doubt = (1 + dot(slip, slip) / SLIP_SPEED**2) / contact[leg] ** 4
        settling = SETTLING_SPEED * math.exp(-contact_age[leg] / SETTLING_TIME)
        for axis in range(3):
            sigma = leg_noise + settling * (1.0 if axis == 2 else 0.3)
            by_attitude = cross(relative, row(rotation, axis))
            _observe(error, covariance, _unit(axis), by_attitude, -slip[axis], doubt * sigma**2)
    if held:
        for axis in range(3):
            speed = mean[VELOCITY, axis]
            _observe(error, covariance, _unit(axis), (0.0, 0.0, 0.0), -speed, leg_noise**2)
    if len(orientation_xyzw):
        miss = turn_between(rotation, matrix_from_xyzw(orientation_xyzw))
        for axis in range(3):
            variance = orientation_noise**2
            _observe(error, covariance, (0.0, 0.0, 0.0), _unit(axis), miss[axis], variance)
    for i in range(3):
        mean[POSITION, i] += error[D_POSITION + i]
        mean[VELOCITY, i] += error[D_VELOCITY + i]
        mean[ACCEL_BIAS, i] += error[D_ACCEL_BIAS + i]
        mean[GYRO_BIAS, i] += error[D_GYRO_BIAS + i]
    # Passing through a quaternion removes the rounding that repeated products gather.
    return matrix_from_xyzw(xyzw_from_matrix(turned(rotation, vector(error[D_ATTITUDE:]))))


@kernel
def start(
    mean: Array, covariance: Array, gyro: Array, accelerometer: Array, orientation_xyzw: Array
) -> Array:
    """Set a zeroed filter at rest; return its attitude, from gravity if the IMU gives none."""
    store(mean[LAST_FORCE], vector(accelerometer))
    store(mean[LAST_RATE], vector(gyro))
    for i in range(SIZE):
        covariance[i, i] = INITIAL_SIGMA[i // 3] ** 2
    if len(orientation_xyzw):
        return matrix_from_xyzw(orientation_xyzw)
    x, y, z = vector(accelerometer)
    tilt = np.empty(3)
    store(tilt, (math.atan2(y, z), math.atan2(-x, math.hypot(y, z)), 0.0))
    return matrix_from_roll_pitch_yaw(tilt)
