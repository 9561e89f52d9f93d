"""The whole-body QP, over x: the joint accelerations, then the planted feet's forces.

The six unactuated rows of M v̇ + h = Sᵀ τ + Σ Jᵀ f give the trunk's acceleration, and the other
twelve give the torques. Both are substituted, so the full dynamics hold exactly and only
inequalities remain: friction and torque limits. Each force is along its own ground's axes.

Ḣ has the paper's cost, α ‖Ḣ‖² + λ ‖Ḣ − Ḣ_task‖². The planner has weighed that cost against what
keeps the robot up over its horizon. One instant cannot see that, so the cost here keeps the
planner's price on Ḣ, a linear term. Together they are (α + λ) ‖Ḣ − Ḣ_planned‖². Without that
term, α = 10⁴ cancels the moment that holds the attitude, and the trunk leans by 9°.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pendular_control.core.records import Record, layout
from pendular_control.core.types import Array
from pendular_control.numerics.compiled import allocating, inner
from pendular_control.numerics.matrices import padded_zeros, solve_in_place
from pendular_control.numerics.qp import (
    FACES,
    QuadraticProgram,
    add_least_squares,
    blank_program,
    limit_foot_force,
)
from pendular_control.numerics.vectors import ZERO, clamp, cross, row, store, vec

# Weights, against 1 per N² of departure from a planned foot force. The feet's tasks conflict with
# the forces only at a torque limit. There a swing gives way, but a planted foot stays planted.
WEIGHTS = {
    "stance": (3.0, "kg²"),  # per (m/s²)²
    "swing": (0.02, "kg²"),
    "net_force": (1.0, ""),
    "trunk": (0.2, "kg² m²"),  # per (rad/s²)²: at constant H, swinging legs would rock the trunk
    "smoothing": (1e-6, "kg² m²"),  # of joint accelerations; it keeps a straight leg well posed
}
COST = layout(
    **dict.fromkeys(WEIGHTS, float), alpha=float, task=float, max_force=float, torque_limit=(12,)
)
TASKS = 21  # three each for the net force, Ḣ, the trunk's rotation and the four feet


class Maps(NamedTuple):
    """Matrices that turn [x; 1] into other quantities."""

    trunk: Array  # its linear and angular acceleration, in its own frame
    torque: Array
    momentum: Array  # the net force of the feet and Ḣ, in `odom`


@allocating
def eliminate(targets: Record, mass_matrix: Array, bias: Array) -> Maps:
    """Solve the equations of motion for the trunk's acceleration and the torques."""
    attitude, size = targets.attitude, 12
    for leg in range(4):
        size += 3 * (targets.feet[leg].planted != 0)
    trunk, torque, momentum = (
        np.zeros((6, size + 1)),
        np.zeros((12, size + 1)),
        np.zeros((6, size + 1)),
    )
    column = 12
    for leg in range(4):
        foot = targets.feet[leg]
        place = vec(foot.position_body)
        lever = targets.position + attitude @ place - targets.com
        for axis in range(3 if foot.planted else 0):
            direction = row(foot.axes, axis)
            in_body = direction @ attitude
            about_trunk, about_com = cross(place, in_body), cross(lever, direction)
            at_joints = in_body @ foot.jacobian
            for i in range(3):
                trunk[i, column], trunk[3 + i, column] = in_body[i], about_trunk[i]
                momentum[i, column], momentum[3 + i, column] = direction[i], about_com[i]
                torque[3 * leg + i, column] = -at_joints[i]
            column += 1
    for i in range(6):
        trunk[i, size] = -bias[i]
        for j in range(12):
            trunk[i, j] = -mass_matrix[i, 6 + j]
    solve_in_place(mass_matrix, trunk)
    for j in range(12):
        torque[j, size] = bias[6 + j] + targets.friction_torque[j]
        for i in range(12):
            torque[j, i] = mass_matrix[6 + j, 6 + i]
        for k in range(6):
            for i in range(size + 1):
                torque[j, i] += mass_matrix[6 + j, k] * trunk[k, i]
    return Maps(trunk, torque, momentum)


@allocating
def build(targets: Record, cost: Record, maps: Maps) -> QuadraticProgram:
    size = maps.trunk.shape[1] - 1
    problem = blank_program(size, 12 + FACES * ((size - 12) // 3))
    _limit_torques(problem, maps, cost)
    _keep_to_the_forces(problem, targets, cost)
    misses, weights = padded_zeros(TASKS, size + 1), np.empty(TASKS)
    _move_body(misses, weights, maps, targets, cost)
    for leg in range(4):
        _move_foot(misses, weights, maps, targets.feet[leg], leg, cost)
    add_least_squares(problem, misses, weights)
    return problem


@inner
def _limit_torques(problem: QuadraticProgram, maps: Maps, cost: Record) -> None:
    size = len(problem.gradient)
    for j in range(12):
        for i in range(size):
            problem.constraints[j, i] = maps.torque[j, i]
        problem.lower[size + j] = -cost.torque_limit[j] - maps.torque[j, size]
        problem.upper[size + j] = cost.torque_limit[j] - maps.torque[j, size]
        problem.hessian[j, j] += cost.smoothing


@inner
def _keep_to_the_forces(problem: QuadraticProgram, targets: Record, cost: Record) -> None:
    """½ ‖f − f_planned‖², within the pyramid."""
    count = 0
    for leg in range(4):
        foot, first = targets.feet[leg], 12 + 3 * count
        if foot.planted:
            faces = 12 + FACES * count
            limit_foot_force(problem, faces, first, foot.axes, foot.friction, cost.max_force)
            planned = foot.axes @ vec(foot.force)
            for axis in range(3):
                problem.hessian[first + axis, first + axis] += 1.0
                problem.gradient[first + axis] -= planned[axis]
            count += 1


@inner
def _move_body(misses: Array, weights: Array, maps: Maps, targets: Record, cost: Record) -> None:
    """The first nine tasks. A row of `misses` turns [x; 1] into its task's error."""
    size, turning = maps.trunk.shape[1] - 1, vec(targets.trunk_acceleration) @ targets.attitude
    for i in range(3):
        for j in range(size + 1):
            misses[i, j], misses[3 + i, j] = maps.momentum[i, j], maps.momentum[3 + i, j]
            misses[6 + i, j] = maps.trunk[3 + i, j]
        misses[i, size] -= targets.net_force[i]
        misses[3 + i, size] -= targets.hdot[i]
        misses[6 + i, size] -= turning[i]
        weights[i], weights[3 + i] = cost.net_force, cost.alpha + cost.task
        weights[6 + i] = cost.trunk * targets.steadiness


@inner
def _move_foot(
    misses: Array, weights: Array, maps: Maps, foot: Record, leg: int, cost: Record
) -> None:
    """The foot's acceleration is a + α × p + J q̈, and a part that velocities alone give."""
    trunk, place = maps.trunk, foot.position_body
    size = trunk.shape[1] - 1
    for i in range(3):
        task, second, third = 9 + 3 * leg + i, (i + 1) % 3, (i + 2) % 3
        for j in range(size + 1):
            misses[task, j] = (
                trunk[i, j]
                + trunk[3 + second, j] * place[third]
                - trunk[3 + third, j] * place[second]
            )
        for j in range(3):
            misses[task, 3 * leg + j] += foot.jacobian[i, j]
        misses[task, size] -= foot.task_body[i]
        weights[task] = cost.stance if foot.planted else cost.swing


@inner
def unpack(
    x: Array, targets: Record, cost: Record, torque_map: Array, torque: Array, forces: Array
) -> None:
    """Write the joint torques, and the foot forces in `odom`."""
    for j in range(12):
        total = torque_map[j, len(x)]
        for i in range(len(x)):
            total += torque_map[j, i] * x[i]
        torque[j] = clamp(total, -cost.torque_limit[j], cost.torque_limit[j])
    column = 12
    for leg in range(4):
        foot = targets.feet[leg]
        store(forces[leg], vec(x, column) @ foot.axes if foot.planted else ZERO)
        column += 3 * (foot.planted != 0)
