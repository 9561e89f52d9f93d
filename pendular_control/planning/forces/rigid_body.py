"""The centroidal model: how the robot as one body answers to a net force and moment."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from pendular_control.core.constants import GRAVITY
from pendular_control.core.records import Cell, Record
from pendular_control.core.types import Array
from pendular_control.numerics.compiled import allocating, inner, kernel
from pendular_control.numerics.rotations import yawed
from pendular_control.numerics.vectors import (
    UP,
    ZERO,
    Vec3,
    Vector,
    basis,
    cross,
    row,
    solve,
    store,
    vec,
)

# Rows of one knot of a motion. HDOT is the rate over the interval that ends at the knot.
COM, VELOCITY, ANGLES, MOMENTUM, HDOT = range(5)


class Model(NamedTuple):
    """The dynamics, linearised about a reference."""

    body: Cell
    reference: Cell
    to_rates: Array  # for each interval, the matrix from H to the rates of roll, pitch and yaw
    support: Array  # for each interval, the net force F̄ that the reference expects


@allocating
def linearise(body_cell: Cell, reference_cell: Cell) -> Model:
    body, reference = body_cell[0], reference_cell[0]
    count, angles = int(reference.count), reference.roll_pitch_yaw
    to_rates, to_momentum, support = np.empty((count, 3, 3)), np.empty((3, 3)), np.zeros((count, 3))
    pitch, yaw = angles[0, 1], body.roll_pitch_yaw[2]
    for k in range(count):
        turned = (angles[k, 2] + angles[k + 1, 2]) / 2 - angles[0, 2]
        for j in range(3):
            axis = basis(j) if j else Vec3(math.cos(pitch), 0.0, -math.sin(pitch))
            store(to_momentum[j], yawed(body.inertia @ yawed(axis, yaw), turned))
        for j in range(3):  # the rows above are its columns, so this gives the inverse's rows
            store(to_rates[k, j], solve(to_momentum, basis(j)))
        for leg in range(4):
            if reference.spell[k, leg] >= 0:
                store(support[k], row(support, k) + row(reference.even_force, k))
    return Model(body_cell, reference_cell, to_rates, support)


@inner
def mean_com(reference: Record, k: int) -> Vector:
    """The reference's centre of mass in the middle of an interval. Moments are about it."""
    return 0.5 * (row(reference.com, k) + row(reference.com, k + 1))


@inner
def attitude_task(
    yaw: float, tilt: Vector, spin: Vector, stiffness: float, damping: float
) -> Vector:
    """Ḣ_task of Theorem 7: a spring and damper on the errors of roll, pitch and yaw.

    It is the same about every axis. Two feet can supply only part of it, and any part of such a
    moment still takes energy out; scaled by the inertia, it would hold pitch and let roll swing.
    """
    return yawed(-stiffness * tilt - damping * spin, yaw)


@inner
def roll_out(model: Model, wrench: Array, first: int, affine: float, motion: Array) -> None:
    """Fill `motion` from knot `first` on. `wrench[k]` is an interval's net force and its moment.

    Straying from the reference's centre of mass adds δc × F̄ to the moment. With `affine` zero this
    is the response to the wrench alone, without gravity or the initial state.
    """
    body, reference = model.body[0], model.reference[0]
    com, velocity = affine * vec(body.com), affine * vec(body.velocity)
    angles, momentum, hdot = affine * vec(body.roll_pitch_yaw), affine * vec(body.momentum), ZERO
    gravity = affine * (body.pull - GRAVITY * UP)
    for k in range(first, len(wrench) + 1):
        for i in range(3):
            motion[k, COM, i], motion[k, VELOCITY, i] = com[i], velocity[i]
            motion[k, ANGLES, i], motion[k, MOMENTUM, i] = angles[i], momentum[i]
            motion[k, HDOT, i] = hdot[i]
        if k == len(wrench):
            break
        dt = reference.times[k + 1] - reference.times[k]
        acceleration = row(wrench[k], 0) / body.mass + gravity
        astray = (
            com + dt / 2 * velocity + dt * dt / 6 * acceleration - affine * mean_com(reference, k)
        )
        hdot = row(wrench[k], 1) - cross(astray, row(model.support, k))
        angles += dt * (model.to_rates[k] @ (momentum + dt / 2 * hdot))
        momentum += dt * hdot
        com += dt * velocity + dt * dt / 2 * acceleration
        velocity += dt * acceleration


@kernel
def predict(body: Cell, cell: Cell, forces: Array, footholds: Array) -> Array:
    """The motion that forces on these footholds give, shape (count + 1, 5, 3).

    The first interval's moment is taken about the centre of mass as it is.
    """
    model, reference = linearise(body, cell), cell[0]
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
    roll_out(model, wrench, 0, 1.0, motion)
    return motion
