"""M and h of M v̇ + h = Sᵀ τ + Σ Jᵀ f, for kernels.

They are those of `Dynamics`, for the same velocity v. Calling Pinocchio would mean leaving compiled
code, which costs more than the sums themselves. All vectors are in the trunk's frame, and every
motion and moment is taken at its origin.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from pendular_control.core.constants import GRAVITY
from pendular_control.core.records import Record, Records, array_field, copy_fields
from pendular_control.core.types import Array
from pendular_control.model.robot_model import RobotModel
from pendular_control.numerics.compiled import inner
from pendular_control.numerics.rotations import rotated
from pendular_control.numerics.vectors import ZERO, Vec3, basis, cross, row, store, vec


class _Body(Record):
    """The inertia is about its own centre."""

    mass: float
    com: Array = array_field(3)
    inertia: Array = array_field(3, 3)


class _Joint(Record):
    """At zero angles. A joint is placed from the one above it, and a body from its joint."""

    place: Array = array_field(3)
    axis: Array = array_field(3)
    armature: float
    body: _Body


class Equations(Record):
    mass_matrix: Array = array_field(18, 18)
    bias: Array = array_field(18)
    trunk: _Body
    joints: Records[_Joint] = array_field(12)
    posed: _Body  # workspace, as is the next
    screws: Array = array_field(18, 2, 3)  # the motion that a unit of each entry of v gives


Axes = tuple[Vec3, Vec3, Vec3]


class _Spatial(NamedTuple):
    """A velocity, an acceleration, a momentum or a force."""

    linear: Vec3
    angular: Vec3


def equations_of(robot: RobotModel) -> Equations:
    """A new record, with the robot's bodies and joints filled in."""
    equations = Equations.new()[0]
    copy_fields(equations.trunk, robot.skeleton.trunk)
    equations.screws = np.eye(18, 6).reshape(18, 2, 3)
    for side, leg in enumerate(robot.skeleton.legs):
        above = np.zeros(3)
        for index, part in enumerate(leg.parts):
            joint = equations.joints[3 * side + index]
            joint.place, joint.axis = part.origin - above, leg.axis(index)
            joint.armature, above = robot.armature[3 * side + index], part.origin
            copy_fields(joint.body, part)
            joint.body.com -= part.origin
    return equations


@inner
def write_equations(equations: Equations, attitude: Array, q: Array, v: Array) -> None:
    """Fill in `mass_matrix` and `bias` for the trunk's attitude and the twelve angles `q`."""
    mass_matrix = equations.mass_matrix
    for i in range(18):
        equations.bias[i] = 0.0
        for j in range(18):
            mass_matrix[i, j] = 0.0
    velocity = _Spatial(vec(v, 0), vec(v, 3))
    acceleration = _Spatial(GRAVITY * row(attitude, 2), ZERO)  # gravity, as if the trunk rose
    _add_body(equations, equations.trunk, 6, 6, velocity, acceleration)
    for leg in range(4):
        _add_leg(equations, 3 * leg, q, v, velocity, acceleration)
    for i in range(18):
        for j in range(i):
            mass_matrix[j, i] = mass_matrix[i, j]


@inner
def _add_leg(
    equations: Equations, hip: int, q: Array, v: Array, velocity: _Spatial, acceleration: _Spatial
) -> None:
    """Go down a leg, from the trunk's motion, as Newton and Euler's recursion does."""
    axes, place = (basis(0), basis(1), basis(2)), ZERO
    for j in range(hip, hip + 3):
        joint, sin, cos = equations.joints[j], math.sin(q[j]), math.cos(q[j])
        place, axis = place + _along(axes, vec(joint.place)), _along(axes, vec(joint.axis))
        axes = (
            rotated(axes[0], axis, sin, cos),
            rotated(axes[1], axis, sin, cos),
            rotated(axes[2], axis, sin, cos),
        )
        store(equations.screws[6 + j, 0], cross(place, axis))
        store(equations.screws[6 + j, 1], axis)
        (linear, angular), spin = velocity, v[6 + j] * axis
        shift = cross(place, spin)
        acceleration = _Spatial(
            acceleration.linear + cross(angular, shift) + cross(linear, spin),
            acceleration.angular + cross(angular, spin),
        )
        velocity = _Spatial(linear + shift, angular + spin)
        _pose(joint.body, axes, place, equations.posed)
        _add_body(equations, equations.posed, 6 + hip, 7 + j, velocity, acceleration)
        equations.mass_matrix[6 + j, 6 + j] += joint.armature


@inner
def _along(axes: Axes, a: Vec3) -> Vec3:
    return a.x * axes[0] + a.y * axes[1] + a.z * axes[2]


@inner
def _pose(body: _Body, axes: Axes, place: Vec3, out: _Body) -> None:
    out.mass = body.mass
    store(out.com, place + _along(axes, vec(body.com)))
    for i in range(3):
        store(out.inertia[i], _along(axes, body.inertia @ Vec3(axes[0][i], axes[1][i], axes[2][i])))


@inner
def _momentum(body: _Body, motion: _Spatial) -> _Spatial:
    linear = body.mass * (motion.linear + cross(motion.angular, vec(body.com)))
    return _Spatial(linear, body.inertia @ motion.angular + cross(vec(body.com), linear))


@inner
def _add_body(
    equations: Equations,
    body: _Body,
    hip: int,
    end: int,
    velocity: _Spatial,
    acceleration: _Spatial,
) -> None:
    """Add to h and M's lower triangle. The trunk and v's entries from `hip` to `end` move it."""
    momentum, change = _momentum(body, velocity), _momentum(body, acceleration)
    force = _Spatial(
        change.linear + cross(velocity.angular, momentum.linear),
        change.angular
        + cross(velocity.angular, momentum.angular)
        + cross(velocity.linear, momentum.linear),
    )
    _project(equations.screws, force, hip, end, equations.bias)
    for i in range(3):
        equations.mass_matrix[i, i] += body.mass
    for turn in range(3, 6 + end - hip):
        i = turn if turn < 6 else hip + turn - 6
        unit = _Spatial(row(equations.screws[i], 0), row(equations.screws[i], 1))
        _project(equations.screws, _momentum(body, unit), hip, i + 1, equations.mass_matrix[i])


@inner
def _project(screws: Array, force: _Spatial, hip: int, end: int, out: Array) -> None:
    """Add a force to the trunk's six entries of `out`, and its torques to those of the joints."""
    for i in range(3):
        out[i] += force.linear[i]
        out[3 + i] += force.angular[i]
    for j in range(hip, end):
        out[j] += row(screws[j], 0) @ force.linear + row(screws[j], 1) @ force.angular
