"""Rotations. Matrices turn body vectors into world vectors; quaternions are x, y, z, w."""

from __future__ import annotations

import math

import numpy as np

from pendular_control.core.types import Array
from pendular_control.numerics.compiled import inner
from pendular_control.numerics.vectors import Vec3, cross, norm, row, store


@inner
def _matrix(first: Vec3, second: Vec3, third: Vec3) -> Array:
    rows = np.empty((3, 3))
    store(rows[0], first)
    store(rows[1], second)
    store(rows[2], third)
    return rows


@inner
def matrix_from_xyzw(quaternion: Array) -> Array:
    """The quaternion may have any sign and any non-zero length."""
    x, y, z, w = quaternion[0], quaternion[1], quaternion[2], quaternion[3]
    s = 2 / (x * x + y * y + z * z + w * w)
    return _matrix(
        Vec3(1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w)),
        Vec3(s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w)),
        Vec3(s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y)),
    )


@inner
def xyzw_from_matrix(matrix: Array) -> Array:
    """The unit quaternion with w ≥ 0."""
    m, q = matrix, np.empty(4)
    trace = m[0, 0] + m[1, 1] + m[2, 2]
    i = 0 if m[0, 0] >= max(m[1, 1], m[2, 2]) else 1 if m[1, 1] >= m[2, 2] else 2
    if trace >= m[i, i]:  # build from the largest component, which is the accurate one
        q[0], q[1], q[2], q[3] = m[2, 1] - m[1, 2], m[0, 2] - m[2, 0], m[1, 0] - m[0, 1], 1 + trace
    else:
        j, k = (i + 1) % 3, (i + 2) % 3
        q[i], q[j] = 1 - trace + 2 * m[i, i], m[j, i] + m[i, j]
        q[k], q[3] = m[k, i] + m[i, k], m[k, j] - m[j, k]
    length = math.copysign(math.sqrt(q[0] ** 2 + q[1] ** 2 + q[2] ** 2 + q[3] ** 2), q[3])
    for index in range(4):
        q[index] /= length
    return q


@inner
def roll_pitch_yaw(matrix: Array) -> Vec3:
    """The angles of R = Rz(yaw) Ry(pitch) Rx(roll)."""
    return Vec3(
        math.atan2(matrix[2, 1], matrix[2, 2]),
        math.atan2(-matrix[2, 0], math.hypot(matrix[2, 1], matrix[2, 2])),
        math.atan2(matrix[1, 0], matrix[0, 0]),
    )


@inner
def matrix_from_roll_pitch_yaw(angles: Vec3) -> Array:
    """R = Rz(yaw) Ry(pitch) Rx(roll)."""
    sr, sp, sy = math.sin(angles[0]), math.sin(angles[1]), math.sin(angles[2])
    cr, cp, cy = math.cos(angles[0]), math.cos(angles[1]), math.cos(angles[2])
    return _matrix(
        Vec3(cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr),
        Vec3(sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr),
        Vec3(-sp, cp * sr, cp * cr),
    )


@inner
def rotated(a: Vec3, axis: Vec3, sin: float, cos: float) -> Vec3:
    """`a` turned about a unit axis, by Rodrigues' formula."""
    return cos * a + sin * cross(axis, a) + (1 - cos) * (axis @ a) * axis


@inner
def yawed(a: Vec3, angle: float) -> Vec3:
    """`a` turned about z."""
    sin, cos = math.sin(angle), math.cos(angle)
    return Vec3(cos * a[0] - sin * a[1], sin * a[0] + cos * a[1], a[2])


@inner
def turned(matrix: Array, turn_body: Vec3) -> Array:
    """R exp([turn]×): the attitude after turning by a rotation vector in the body frame."""
    angle = max(norm(turn_body), 1e-12)
    axis, sin, cos = turn_body / angle, -math.sin(angle), math.cos(angle)
    return _matrix(
        rotated(row(matrix, 0), axis, sin, cos),
        rotated(row(matrix, 1), axis, sin, cos),
        rotated(row(matrix, 2), axis, sin, cos),
    )


@inner
def times_transposed(first: Array, second: Array) -> Array:
    """A Bᵀ."""
    return _matrix(second @ row(first, 0), second @ row(first, 1), second @ row(first, 2))


@inner
def turn_between(start: Array, end: Array) -> Vec3:
    """The rotation vector, in the body frame of `start`, for which `turned` gives `end`."""
    q = xyzw_from_matrix(times_transposed(end, start))
    axis = Vec3(q[0], q[1], q[2])
    sin = max(norm(axis), 1e-12)
    return (2 * math.atan2(sin, q[3]) / sin * axis) @ start


@inner
def ground_axes(normal: Vec3, yaw: float) -> tuple[Vec3, Vec3, Vec3]:
    """Forward along the ground, left along it, and its normal."""
    heading = Vec3(math.cos(yaw), math.sin(yaw), 0.0)
    forward = heading - (heading @ normal) * normal
    forward = forward / norm(forward)
    return forward, cross(normal, forward), normal


def wrap_angle(angle: float) -> float:
    """The same angle within ±π."""
    return math.remainder(angle, math.tau)
