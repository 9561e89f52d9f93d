"""The MPC's quadratic program, condensed: states are eliminated by rolling out each variable.

The variables are the planted feet's forces, along their ground's axes and interval by interval,
and then the shifts of the movable footholds, forward and left.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pendular_control.core.reference import SPELLS, Reference
from pendular_control.core.types import Array
from pendular_control.numerics.compiled import inner
from pendular_control.numerics.qp import FACES, QuadraticProgram, blank_program, limit_foot_force
from pendular_control.numerics.rotations import ground_axes
from pendular_control.numerics.vectors import ZERO, Vec3, cross, row, store, vec
from pendular_control.planning.forces.horizon_cost import (
    FORCE,
    MOMENT,
    WRENCH_ROWS,
    Pushes,
    Weights,
    add_motion_cost,
    interval_share,
)
from pendular_control.planning.forces.rigid_body import Model, mean_com, roll_out

CENTIMETRE = 0.01  # the unit of foothold variables, which keeps them the size of the forces


class Variables(NamedTuple):
    """Where each unknown is, and what it means."""

    force: NDArray[np.int64]  # (count, 4): the first of a foot's three, or −1 in swing
    shift: NDArray[np.int64]  # (4, SPELLS): the first of a foothold's two, or −1 if it is fixed
    axes: Array  # (4, SPELLS, 3, 3)
    forces: int  # how many there are
    size: int


@inner
def number_variables(reference: Reference) -> Variables:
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


@inner
def _note(pushes: Pushes, n: int, variable: int, k: int, force: Vec3, moment: Vec3) -> int:
    """Fill in entry `n`, and return the next."""
    pushes.variable[n], pushes.interval[n] = variable, k
    for i in range(3):
        pushes.wrench[n, FORCE + i], pushes.wrench[n, MOMENT + i] = force[i], moment[i]
    return n + 1


@inner
def _pushes(reference: Reference, variables: Variables) -> Pushes:
    most, n = 5 * variables.forces, 0  # each force's own three, and its foothold's two
    pushes = Pushes(np.full(most, -1), np.full(most, -1), np.empty((most, WRENCH_ROWS)))
    for k in range(len(variables.force)):
        for leg in range(4):
            spell = int(reference.spell[k, leg])
            if spell < 0:
                continue
            lever = row(reference.footholds[leg], spell) - mean_com(reference, k)
            force, shift = variables.force[k, leg], variables.shift[leg, spell]
            for axis in range(3):
                along = row(variables.axes[leg, spell], axis)
                n = _note(pushes, n, force + axis, k, along, cross(lever, along))
                if shift >= 0 and axis < 2:
                    moment = cross(CENTIMETRE * along, row(reference.even_force, k))
                    n = _note(pushes, n, shift + axis, k, ZERO, moment)
    return Pushes(pushes.variable[:n], pushes.interval[:n], pushes.wrench[:n])


@inner
def _add_forces(
    problem: QuadraticProgram, reference: Reference, w: Weights, variables: Variables
) -> None:
    """γ ‖f − f̄‖², within each foot's pyramid."""
    for k in range(len(variables.force)):
        weight = w.gamma * interval_share(reference, w, k)
        for leg in range(4):
            spell, j = int(reference.spell[k, leg]), variables.force[k, leg]
            if spell >= 0:
                axes, friction = variables.axes[leg, spell], reference.friction[leg, spell]
                limit_foot_force(problem, FACES * (j // 3), j, axes, friction, w.max_force)
                even = axes @ row(reference.even_force, k)
                for axis in range(3):
                    problem.hessian[j + axis, j + axis] += weight
                    problem.gradient[j + axis] -= weight * even[axis]


@inner
def _add_shifts(
    problem: QuadraticProgram, reference: Reference, w: Weights, variables: Variables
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


@inner
def build(model: Model, w: Weights, variables: Variables) -> QuadraticProgram:
    problem = blank_program(variables.size, FACES * variables.forces)
    _add_forces(problem, model.reference[0], w, variables)
    _add_shifts(problem, model.reference[0], w, variables)
    add_motion_cost(problem, model, w, _pushes(model.reference[0], variables))
    return problem


@inner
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
    roll_out(model, wrench, motion)
    return forces, footholds, motion
