"""The MPC's quadratic program, condensed: states are eliminated by rolling out each variable.

The variables are the planted feet's forces, along their ground's axes and interval by interval,
and then the shifts of the movable footholds, forward and left.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pendular_control.core.records import Record, layout
from pendular_control.core.reference import SPELLS
from pendular_control.core.types import Array
from pendular_control.numerics.compiled import allocating, inner
from pendular_control.numerics.qp import (
    FACES,
    QuadraticProgram,
    blank_program,
    four_dots,
    limit_foot_force,
)
from pendular_control.numerics.rotations import ground_axes
from pendular_control.numerics.vectors import UP, ZERO, cross, row, store, vec
from pendular_control.planning.forces.rigid_body import (
    ANGLES,
    COM,
    HDOT,
    MOMENTUM,
    VELOCITY,
    Model,
    attitude_task,
    mean_com,
    roll_out,
)

UNIT_INTERVAL = 0.04  # s of horizon that carry a cost of weight one; the last knot has one more
CENTIMETRE = 0.01  # the unit of foothold variables, which keeps them the size of the forces
ROWS = 16  # residuals per interval

WEIGHTS = layout(
    alpha=float,
    task=float,
    gamma=float,
    roll_pitch=float,
    yaw=float,
    height=float,
    velocity=float,
    spin=float,
    foothold=float,
    attitude_gain=float,
    spin_gain=float,
    max_force=float,
    pace=float,  # the robot's scale of time
)


class Variables(NamedTuple):
    """Where each unknown is, and what it means."""

    force: NDArray[np.int64]  # (count, 4): the first of a foot's three, or −1 in swing
    shift: NDArray[np.int64]  # (4, SPELLS): the first of a foothold's two, or −1 if it is fixed
    axes: Array  # (4, SPELLS, 3, 3)
    forces: int  # how many there are
    size: int


@allocating
def number_variables(reference: Record) -> Variables:
    count, size = int(reference.count), 0
    force, shift = np.full((count, 4), -1), np.full((4, SPELLS), -1)
    axes = np.empty((4, SPELLS, 3, 3))
    for k in range(count):
        for leg in range(4):
            if reference.spell[k, leg] >= 0:
                force[k, leg], size = size, size + 3
    forces = size // 3
    for leg in range(4):
        for spell in range(SPELLS):
            for index, axis in enumerate(
                ground_axes(row(reference.normals[leg], spell), reference.heading)
            ):
                store(axes[leg, spell, index], axis)
            room, used = reference.regions[leg, spell], False
            for k in range(count):
                used = used or reference.spell[k, leg] == spell
            if used and spell and max(room[0, 1] - room[0, 0], room[1, 1] - room[1, 0]) > 1e-3:
                shift[leg, spell], size = size, size + 2
    return Variables(force, shift, axes, forces, size)


@allocating
def _roots_of_weights(reference: Record, w: Record) -> Array:
    """In the order of `_residuals`."""
    count = int(reference.count)
    roots = np.empty(ROWS * count)
    running = (w.alpha, w.alpha, w.alpha, w.task, w.task, w.task)
    at_knots = (
        w.roll_pitch,
        w.roll_pitch,
        w.yaw,
        w.spin,
        w.spin,
        w.spin,
        w.velocity,
        w.velocity,
        w.velocity,
        w.height,
    )
    for k in range(count):
        share = (reference.times[k + 1] - reference.times[k]) / (UNIT_INTERVAL * w.pace)
        for i in range(6):
            roots[ROWS * k + i] = math.sqrt(share * running[i])
        for i in range(10):
            roots[ROWS * k + 6 + i] = math.sqrt((share + (k == count - 1)) * at_knots[i])
    return roots


@inner
def _residuals(
    model: Model, w: Record, motion: Array, first: int, affine: float, out: Array
) -> None:
    """The errors of a motion. With `affine` zero, the targets are left out."""
    reference = model.reference[0]
    for k in range(first, len(motion) - 1):
        after, at = motion[k + 1], ROWS * k
        tilt = row(after, ANGLES) - affine * row(reference.roll_pitch_yaw, k + 1)
        turning = reference.yaw_rate * UP + row(reference.spin, k + 1)
        spin = model.to_rates[k] @ row(after, MOMENTUM) - affine * turning
        drift = row(after, VELOCITY) - affine * row(reference.velocity, k + 1)
        hdot = row(after, HDOT)
        task = affine * row(reference.hdot_task, k) + attitude_task(
            reference.roll_pitch_yaw[k + 1, 2], tilt, spin, w.attitude_gain, w.spin_gain
        )
        for i in range(3):
            out[at + i], out[at + 3 + i] = hdot[i], hdot[i] - task[i]
            out[at + 6 + i], out[at + 9 + i], out[at + 12 + i] = tilt[i], spin[i], drift[i]
        out[at + 15] = after[COM, 2] - affine * reference.com[k + 1, 2]


@allocating
def _responses(model: Model, w: Record, variables: Variables) -> tuple[Array, NDArray[np.int64]]:
    """The residuals of one unit of each variable, and last those of none; and when each begins."""
    reference, count, size = model.reference[0], len(variables.force), variables.size
    response, first = np.zeros((size + 1, ROWS * count)), np.zeros(size + 1, dtype=np.int64)
    wrench, motion = np.zeros((count, 2, 3)), np.empty((count + 1, 5, 3))
    roll_out(model, wrench, 0, 1.0, motion)
    _residuals(model, w, motion, 0, 1.0, response[size])
    for k in range(count):
        for leg in range(4):
            spell, j = int(reference.spell[k, leg]), variables.force[k, leg]
            for axis in range(3 if spell >= 0 else 0):
                push = row(variables.axes[leg, spell], axis)
                store(wrench[k, 0], push)
                store(
                    wrench[k, 1],
                    cross(row(reference.footholds[leg], spell) - mean_com(reference, k), push),
                )
                first[j + axis] = k
                roll_out(model, wrench, k, 0.0, motion)
                _residuals(model, w, motion, k, 0.0, response[j + axis])
        store(wrench[k, 0], ZERO)
        store(wrench[k, 1], ZERO)
    for leg in range(4):
        for spell in range(1, SPELLS):
            for axis in range(2 if variables.shift[leg, spell] >= 0 else 0):
                j, shift = (
                    variables.shift[leg, spell] + axis,
                    CENTIMETRE * row(variables.axes[leg, spell], axis),
                )
                for k in range(count - 1, -1, -1):
                    planted = reference.spell[k, leg] == spell
                    store(
                        wrench[k, 1],
                        cross(shift, row(reference.even_force, k)) if planted else ZERO,
                    )
                    first[j] = k if planted else first[j]
                roll_out(model, wrench, first[j], 0.0, motion)
                _residuals(model, w, motion, first[j], 0.0, response[j])
    return response, first


@inner
def _add_least_squares(
    problem: QuadraticProgram, response: Array, first: NDArray[np.int64], roots: Array
) -> None:
    """Add ½ ‖roots · (Σ x_j response_j + response_last)‖². Each is zero before `first`."""
    size = len(problem.gradient)
    for i in range(size + 1):
        for r in range(np.uint64(ROWS * first[i]), np.uint64(len(roots))):
            response[i, r] *= roots[r]
    for i in range(size):
        for block in range(i, size + 1, 4):
            start = first[block]
            for j in range(block + 1, min(block + 4, size + 1)):
                start = min(start, first[j])
            totals = four_dots(response, i, block, ROWS * max(first[i], start), len(roots))
            for j in range(block, min(block + 4, size + 1)):
                if j == size:
                    problem.gradient[i] += totals[j - block]
                else:
                    problem.hessian[i, j] += totals[j - block]
                    problem.hessian[j, i] = problem.hessian[i, j]


@inner
def _add_forces(
    problem: QuadraticProgram, reference: Record, w: Record, variables: Variables
) -> None:
    """γ ‖f − f̄‖², within each foot's pyramid."""
    for k in range(len(variables.force)):
        weight = w.gamma * (reference.times[k + 1] - reference.times[k]) / (UNIT_INTERVAL * w.pace)
        for leg in range(4):
            spell, j = int(reference.spell[k, leg]), variables.force[k, leg]
            if spell >= 0:
                limit_foot_force(
                    problem, FACES * (j // 3), j, reference.friction[leg, spell], w.max_force
                )
                even = variables.axes[leg, spell] @ row(reference.even_force, k)
                for axis in range(3):
                    problem.hessian[j + axis, j + axis] += weight
                    problem.gradient[j + axis] -= weight * even[axis]


@inner
def _add_shifts(
    problem: QuadraticProgram, reference: Record, w: Record, variables: Variables
) -> None:
    """w ‖δr‖², within each foothold's region."""
    for leg in range(4):
        for spell in range(1, SPELLS):
            for axis in range(2 if variables.shift[leg, spell] >= 0 else 0):
                j, room = variables.shift[leg, spell] + axis, reference.regions[leg, spell, axis]
                problem.hessian[j, j] += w.foothold * CENTIMETRE**2
                problem.lower[j], problem.upper[j] = (
                    room[0] / CENTIMETRE - 1e-3,
                    room[1] / CENTIMETRE + 1e-3,
                )


@allocating
def build(model: Model, w: Record, variables: Variables) -> QuadraticProgram:
    problem = blank_program(variables.size, FACES * variables.forces)
    _add_forces(problem, model.reference[0], w, variables)
    _add_shifts(problem, model.reference[0], w, variables)
    response, first = _responses(model, w, variables)
    _add_least_squares(problem, response, first, _roots_of_weights(model.reference[0], w))
    return problem


@allocating
def unpack(x: Array, model: Model, variables: Variables) -> tuple[Array, Array, Array]:
    """The forces, the footholds and the motion that `x` stands for."""
    reference, count = model.reference[0], len(variables.force)
    forces, footholds = np.zeros((count, 4, 3)), np.empty((4, SPELLS, 3))
    wrench, motion = np.zeros((count, 2, 3)), np.empty((count + 1, 5, 3))
    for leg in range(4):
        for spell in range(SPELLS):
            j, axes, shift = variables.shift[leg, spell], variables.axes[leg, spell], ZERO
            if j >= 0:
                shift = CENTIMETRE * (x[j] * row(axes, 0) + x[j + 1] * row(axes, 1))
            foot = row(reference.footholds[leg], spell)
            store(footholds[leg, spell], foot + shift)
            for k in range(count):
                if reference.spell[k, leg] == spell:
                    force = vec(x, variables.force[k, leg]) @ axes
                    moment = cross(foot - mean_com(reference, k), force)
                    moment += cross(shift, row(reference.even_force, k))
                    store(forces[k, leg], force)
                    store(wrench[k, 0], wrench[k, 0] + force)
                    store(wrench[k, 1], wrench[k, 1] + moment)
    roll_out(model, wrench, 0, 1.0, motion)
    return forces, footholds, motion
