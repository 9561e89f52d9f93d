"""The centroidal model: how the robot as one body answers to a net force and moment."""

from __future__ import annotations

import math

import numpy as np

from pendular_control.core.compiled import kernel
from pendular_control.core.constants import GRAVITY
from pendular_control.core.types import Array
from pendular_control.core.vectors import (
    Vector,
    add,
    cross,
    row,
    scale,
    solve,
    subtract,
    times,
    vector,
)
from pendular_control.planning.preview import Body, Preview

# Rows of one knot of a rollout. HDOT is the rate over the interval that ends at the knot.
COM, VELOCITY, ANGLES, MOMENTUM, HDOT = range(5)
TO_MOMENTUM, TO_RATES = range(2)


@kernel
def _yawed(a: Vector, angle: float) -> Vector:
    sin, cos = math.sin(angle), math.cos(angle)
    return cos * a[0] - sin * a[1], sin * a[0] + cos * a[1], a[2]


@kernel
def inertia_maps(body: Body, preview: Preview) -> Array:
    """For each interval, the matrix from roll, pitch and yaw rates to H, and its inverse."""
    count = len(preview.spell)
    maps = np.empty((count, 2, 3, 3))
    pitch, yaw = preview.roll_pitch_yaw[0, 1], body.roll_pitch_yaw[2]
    turn_axes = ((math.cos(pitch), 0.0, -math.sin(pitch)), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
    for k in range(count):
        middle = (preview.roll_pitch_yaw[k, 2] + preview.roll_pitch_yaw[k + 1, 2]) / 2
        turned = middle - preview.roll_pitch_yaw[0, 2]
        for j in range(3):
            column = _yawed(times(body.inertia, _yawed(turn_axes[j], yaw)), turned)
            for i in range(3):
                maps[k, TO_MOMENTUM, i, j] = column[i]
        for j in range(3):
            unit = (1.0 * (j == 0), 1.0 * (j == 1), 1.0 * (j == 2))
            column = solve(maps[k, TO_MOMENTUM], unit)
            for i in range(3):
                maps[k, TO_RATES, i, j] = column[i]
    return maps


@kernel
def turn_rate(interval_maps: Array, momentum: Vector) -> Vector:
    """The roll, pitch and yaw rates of a body with its joints locked."""
    return times(interval_maps[TO_RATES], momentum)


@kernel
def attitude_task(
    yaw: float, tilt: Vector, spin: Vector, stiffness: float, damping: float
) -> Vector:
    """Ḣ_task of Theorem 7: a spring and damper on the errors of roll, pitch and yaw.

    It is the same about every axis. Two feet can supply only part of it, and any part of such a
    moment still takes energy out; scaled by the inertia, it would hold pitch and let roll swing.
    """
    return _yawed(add(scale(-stiffness, tilt), scale(-damping, spin)), yaw)


@kernel
def roll_out(
    body: Body,
    preview: Preview,
    maps: Array,
    force: Array,
    moment: Array,
    first: int,
    affine: float,
    states: Array,
) -> None:
    """Fill `states` from knot `first` on, given each interval's net force and its moment.

    The moment is about the preview's centre of mass; straying from that adds δc × F̄. With `affine`
    zero this is the response to the inputs alone, without gravity or the initial state.
    """
    com, velocity = scale(affine, vector(body.com)), scale(affine, vector(body.velocity))
    angles = scale(affine, vector(body.roll_pitch_yaw))
    momentum, hdot = scale(affine, vector(body.momentum)), (0.0, 0.0, 0.0)
    gravity = scale(affine, add(vector(body.pull), (0.0, 0.0, -GRAVITY)))
    for k in range(first, len(maps) + 1):
        for i in range(3):
            states[k, COM, i], states[k, VELOCITY, i] = com[i], velocity[i]
            states[k, ANGLES, i], states[k, MOMENTUM, i] = angles[i], momentum[i]
            states[k, HDOT, i] = hdot[i]
        if k == len(maps):
            break
        dt, feet = preview.times[k + 1] - preview.times[k], 0.0
        for leg in range(4):
            feet += preview.spell[k, leg] >= 0
        acceleration = add(scale(1 / body.mass, row(force, k)), gravity)
        mean_com = add(com, add(scale(dt / 2, velocity), scale(dt * dt / 6, acceleration)))
        nominal = scale(affine / 2, add(row(preview.com, k), row(preview.com, k + 1)))
        toppling = cross(subtract(mean_com, nominal), scale(feet, row(preview.foot_force, k)))
        hdot = subtract(row(moment, k), toppling)
        angles = add(angles, scale(dt, turn_rate(maps[k], add(momentum, scale(dt / 2, hdot)))))
        momentum = add(momentum, scale(dt, hdot))
        com = add(com, add(scale(dt, velocity), scale(dt * dt / 2, acceleration)))
        velocity = add(velocity, scale(dt, acceleration))
