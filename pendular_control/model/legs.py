"""Closed-form kinematics of one leg, in the trunk frame.

A `geometry` row is the hip's x, y and z, the signed thigh offset, and the thigh and calf lengths.
"""

from __future__ import annotations

import math

import numpy as np

from pendular_control.core.compiled import kernel
from pendular_control.core.types import Array
from pendular_control.core.vectors import Vector, add, clamp, cross, scale, store, subtract, vector
from pendular_control.model.description import Description


def leg_geometry(description: Description) -> Array:
    """One `geometry` row per leg."""
    lengths = np.tile([description.thigh_length, description.calf_length], (4, 1))
    return np.column_stack([description.hip_position, description.thigh_offset, lengths])


@kernel
def leg_angles(joints: Array, leg: int) -> Vector:
    """One leg's three entries of a per-joint array."""
    return joints[3 * leg], joints[3 * leg + 1], joints[3 * leg + 2]


@kernel
def _links(geometry: Array, q: Vector) -> tuple[Vector, Vector, Vector, Vector]:
    """The pitch axis, and the vectors along the offset, the thigh and the calf."""
    sin, cos = math.sin(q[0]), math.cos(q[0])
    axis = (0.0, cos, sin)
    thigh = (-math.sin(q[1]), sin * math.cos(q[1]), -cos * math.cos(q[1]))
    calf = (-math.sin(q[1] + q[2]), sin * math.cos(q[1] + q[2]), -cos * math.cos(q[1] + q[2]))
    return axis, scale(geometry[3], axis), scale(geometry[4], thigh), scale(geometry[5], calf)


@kernel
def foot_position(geometry: Array, q: Vector, jacobian: Array) -> Vector:
    """The centre of the foot. Its 3 × 3 Jacobian is written to `jacobian`."""
    axis, offset, thigh, calf = _links(geometry, q)
    from_thigh = add(thigh, calf)
    from_hip = add(offset, from_thigh)
    by_hip = cross((1.0, 0.0, 0.0), from_hip)
    by_thigh, by_calf = cross(axis, from_thigh), cross(axis, calf)
    for i in range(3):
        store(jacobian[i], (by_hip[i], by_thigh[i], by_calf[i]))
    return add(vector(geometry), from_hip)


@kernel
def calf_angular_velocity(q: Vector, dq: Vector) -> Vector:
    """Relative to the trunk."""
    return dq[0], math.cos(q[0]) * (dq[1] + dq[2]), math.sin(q[0]) * (dq[1] + dq[2])


@kernel
def foot_bias_acceleration(geometry: Array, q: Vector, dq: Vector) -> Vector:
    """J̇ q̇: the foot's acceleration relative to the trunk at constant joint speeds."""
    axis, offset, thigh, calf = _links(geometry, q)
    hip_rate = (dq[0], 0.0, 0.0)
    total = cross(hip_rate, cross(hip_rate, offset))
    for link, pitch_rate in ((thigh, dq[1]), (calf, dq[1] + dq[2])):
        rate = add(hip_rate, scale(pitch_rate, axis))
        acceleration = scale(pitch_rate, cross(hip_rate, axis))
        total = add(total, add(cross(acceleration, link), cross(rate, cross(rate, link))))
    return total


@kernel
def joint_angles(geometry: Array, foot: Vector, lower: Vector, upper: Vector) -> Vector:
    """Inverse kinematics, knee backwards. A foot out of reach gives a near pose within limits."""
    x, y, z = subtract(foot, vector(geometry))
    z = min(z, -abs(geometry[3]))  # level with the hip, the leg would flip over
    offset, thigh, calf = geometry[3], geometry[4], geometry[5]
    down = math.sqrt(max(y * y + z * z - offset * offset, 1e-4))
    hip = math.atan2(y, -z) - math.atan2(offset, down)
    cosine = (x * x + down * down - thigh * thigh - calf * calf) / (2 * thigh * calf)
    knee = clamp(-math.acos(clamp(cosine, -1.0, 1.0)), lower[2], upper[2])
    pitch = math.atan2(-x, down) - math.atan2(calf * math.sin(knee), thigh + calf * math.cos(knee))
    return clamp(hip, lower[0], upper[0]), clamp(pitch, lower[1], upper[1]), knee
