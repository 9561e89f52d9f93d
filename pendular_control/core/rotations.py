"""Rotations. Matrices turn body vectors into world vectors; quaternions are x, y, z, w."""

from __future__ import annotations

import math

import numpy as np

from pendular_control.core.compiled import kernel
from pendular_control.core.types import Array
from pendular_control.core.vectors import Vector, add, cross, dot, norm, row, scale, store


@kernel
def matrix_from_xyzw(quaternion: Array) -> Array:
    """The quaternion may have any sign and any non-zero length."""
    x, y, z, w = quaternion[0], quaternion[1], quaternion[2], quaternion[3]
    s = 2 / (x * x + y * y + z * z + w * w)
    matrix = np.empty((3, 3))
    store(matrix[0], (1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w)))
    store(matrix[1], (s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w)))
    store(matrix[2], (s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y)))
    return matrix


@kernel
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


@kernel
def roll_pitch_yaw(matrix: Array) -> Array:
    """The angles of R = Rz(yaw) Ry(pitch) Rx(roll)."""
    angles = np.empty(3)
    angles[0] = math.atan2(matrix[2, 1], matrix[2, 2])
    angles[1] = math.atan2(-matrix[2, 0], math.hypot(matrix[2, 1], matrix[2, 2]))
    angles[2] = math.atan2(matrix[1, 0], matrix[0, 0])
    return angles


@kernel
def matrix_from_roll_pitch_yaw(angles: Array) -> Array:
    """R = Rz(yaw) Ry(pitch) Rx(roll)."""
    sr, sp, sy = math.sin(angles[0]), math.sin(angles[1]), math.sin(angles[2])
    cr, cp, cy = math.cos(angles[0]), math.cos(angles[1]), math.cos(angles[2])
    matrix = np.empty((3, 3))
    store(matrix[0], (cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr))
    store(matrix[1], (sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr))
    store(matrix[2], (-sp, cp * sr, cp * cr))
    return matrix


@kernel
def turned(matrix: Array, turn_body: Vector) -> Array:
    """R exp([turn]×): the attitude after turning by a rotation vector in the body frame."""
    angle = max(norm(turn_body), 1e-12)
    axis = scale(1 / angle, turn_body)
    sin, versine = math.sin(angle), 1 - math.cos(angle)
    result = np.empty((3, 3))
    for i in range(3):
        once = cross(row(matrix, i), axis)
        twice = cross(once, axis)
        store(result[i], add(row(matrix, i), add(scale(sin, once), scale(versine, twice))))
    return result


@kernel
def turn_between(start: Array, end: Array) -> Vector:
    """The rotation vector, in the body frame of `start`, for which `turned` gives `end`."""
    relative = np.zeros((3, 3))
    for i in range(3):
        for j in range(3):
            for k in range(3):
                relative[i, j] += start[k, i] * end[k, j]
    q = xyzw_from_matrix(relative)
    sin = max(norm((q[0], q[1], q[2])), 1e-12)
    return scale(2 * math.atan2(sin, q[3]) / sin, (q[0], q[1], q[2]))


@kernel
def ground_axes(normal: Vector, yaw: float) -> Array:
    """Rows: forward along the ground, left along it, and its normal."""
    heading = (math.cos(yaw), math.sin(yaw), 0.0)
    forward = add(heading, scale(-dot(heading, normal), normal))
    axes = np.empty((3, 3))
    store(axes[0], scale(1 / norm(forward), forward))
    store(axes[1], cross(normal, row(axes, 0)))
    store(axes[2], normal)
    return axes


def wrap_angle(angle: float) -> float:
    """The same angle within ±π."""
    return math.remainder(angle, math.tau)
