"""The centroidal model: how the robot as one body answers to a net force and moment."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from pendular_control.core.constants import GRAVITY
from pendular_control.core.records import Records
from pendular_control.core.reference import Body, Reference
from pendular_control.core.types import Array
from pendular_control.numerics.compiled import inner, kernel
from pendular_control.numerics.rotations import yawed
from pendular_control.numerics.vectors import UP, ZERO, Vec3, basis, cross, row, solve, store, vec

# Rows of one knot of a motion. HDOT is the rate over the interval that ends at the knot.
COM, VELOCITY, ANGLES, MOMENTUM, HDOT = range(5)


class Knot(NamedTuple):
    """The same rows by name. Their numbers may be `Lanes`, for several motions at once."""

    com: Vec3
    velocity: Vec3
    angles: Vec3
    momentum: Vec3
    hdot: Vec3


class Model(NamedTuple):
    """The dynamics, linearised about a reference."""

    body: Records[Body]
    reference: Records[Reference]
    to_rates: Array  # for each interval, the matrix from H to the rates of roll, pitch and yaw
    support: Array  # for each interval, the net force F̄ that the reference expects
    heading: Array  # for each interval, the rotation by the reference's yaw at its end


@inner
def linearise(bodies: Records[Body], references: Records[Reference]) -> Model:
    body, reference = bodies[0], references[0]
    count, angles = int(reference.count), reference.roll_pitch_yaw
    to_rates, to_momentum, support = np.empty((count, 3, 3)), np.empty((3, 3)), np.zeros((count, 3))
    heading, pitch, yaw = np.empty((count, 3, 3)), angles[0, 1], body.roll_pitch_yaw[2]
    for k in range(count):
        turned = (angles[k, 2] + angles[k + 1, 2]) / 2 - angles[0, 2]
        for j in range(3):
            axis = basis(j) if j else Vec3(math.cos(pitch), 0.0, -math.sin(pitch))
            store(to_momentum[j], yawed(body.inertia @ yawed(axis, yaw), turned))
            store(heading[k, j], yawed(basis(j), -angles[k + 1, 2]))
        for j in range(3):  # the rows above are its columns, so this gives the inverse's rows
            store(to_rates[k, j], solve(to_momentum, basis(j)))
        for leg in range(4):
            if reference.spell[k, leg] >= 0:
                store(support[k], row(support, k) + row(reference.even_force, k))
    return Model(bodies, references, to_rates, support, heading)


@inner
def mean_com(reference: Reference, k: int) -> Vec3:
    """The reference's centre of mass in the middle of an interval. Moments are about it."""
    return 0.5 * (row(reference.com, k) + row(reference.com, k + 1))


@inner
def attitude_task(tilt: Vec3, spin: Vec3, stiffness: float, damping: float) -> Vec3:
    """Ḣ_task of Theorem 7 in the heading frame: a spring and damper on the attitude's errors.

    It is the same about every axis. Two feet can supply only part of it, and any part of such a
    moment still takes energy out; scaled by the inertia, it would hold pitch and let roll swing.
    """
    return -stiffness * tilt - damping * spin


@inner
def first_knot(model: Model, affine: Any) -> Knot:
    """The body as it is, times `affine`."""
    body = model.body[0]
    return Knot(
        affine * vec(body.com),
        affine * vec(body.velocity),
        affine * vec(body.roll_pitch_yaw),
        affine * vec(body.momentum),
        affine * ZERO,
    )


@inner
def advance(model: Model, k: int, knot: Knot, force: Vec3, moment: Vec3, affine: Any) -> Knot:
    """The knot after an interval with this net force and moment.

    Straying from the reference's centre of mass adds δc × F̄ to the moment. With `affine` zero and
    not one, this is the response to the knot and the wrench alone, without gravity.
    """
    body, reference = model.body[0], model.reference[0]
    dt = reference.times[k + 1] - reference.times[k]
    acceleration = 1 / body.mass * force + affine * (body.pull - GRAVITY * UP)
    mean = knot.com + dt / 2 * knot.velocity + dt * dt / 6 * acceleration
    hdot = moment - cross(mean - affine * mean_com(reference, k), row(model.support, k))
    return Knot(
        knot.com + dt * knot.velocity + dt * dt / 2 * acceleration,
        knot.velocity + dt * acceleration,
        knot.angles + dt * (model.to_rates[k] @ (knot.momentum + dt / 2 * hdot)),
        knot.momentum + dt * hdot,
        hdot,
    )


@inner
def pull_back(model: Model, k: int, by: Knot) -> tuple[Knot, Vec3, Vec3]:
    """The transpose of `advance`.

    From a cost's slopes by an interval's last knot, those by its first, its force and its moment.
    """
    reference = model.reference[0]
    dt = reference.times[k + 1] - reference.times[k]
    by_turn = dt * (by.angles @ model.to_rates[k])
    by_hdot = by.hdot + dt * by.momentum + dt / 2 * by_turn
    by_mean = cross(by_hdot, row(model.support, k))
    by_acceleration = dt * by.velocity + dt * dt / 2 * by.com + dt * dt / 6 * by_mean
    by_velocity = by.velocity + dt * by.com + dt / 2 * by_mean
    earlier = Knot(by.com + by_mean, by_velocity, by.angles, by.momentum + by_turn, 0.0 * by_hdot)
    return earlier, 1 / model.body[0].mass * by_acceleration, by_hdot


@inner
def roll_out(model: Model, wrench: Array, motion: Array) -> None:
    """Fill `motion`. `wrench[k]` is an interval's net force and its moment."""
    knot = first_knot(model, 1.0)
    for k in range(len(motion)):
        for part, vector in enumerate(knot):
            store(motion[k, part], vector)
        if k < len(wrench):
            knot = advance(model, k, knot, row(wrench[k], 0), row(wrench[k], 1), 1.0)


@kernel
def predict(
    body: Records[Body], references: Records[Reference], forces: Array, footholds: Array
) -> Array:
    """The motion that forces on these footholds give, shape (count + 1, 5, 3).

    The first interval's moment is taken about the centre of mass as it is.
    """
    model, reference = linearise(body, references), references[0]
    wrench, motion = np.zeros((len(forces), 2, 3)), np.empty((len(forces) + 1, 5, 3))
    for k in range(len(forces)):
        store(model.support[k], ZERO)
        centre = mean_com(reference, k) if k else vec(body[0].com)
        for leg in range(4):
            force, foot = (
                row(forces[k], leg),
                row(footholds[leg], max(int(reference.spell[k, leg]), 0)),
            )
            store(wrench[k, 0], wrench[k, 0] + force)
            store(wrench[k, 1], wrench[k, 1] + cross(foot - centre, force))
    roll_out(model, wrench, motion)
    return motion
