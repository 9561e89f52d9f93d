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

from pendular_control.control.targets import Foot, Targets
from pendular_control.core.records import Record, array_field
from pendular_control.core.scale import Scale
from pendular_control.core.types import Array
from pendular_control.numerics.compiled import inner
from pendular_control.numerics.matrices import padded_zeros, solve_in_place
from pendular_control.numerics.qp import (
    FACES,
    QuadraticProgram,
    add_least_squares,
    blank_program,
    limit_foot_force,
)
from pendular_control.numerics.vectors import ZERO, clamp, cross, row, store, vec

# The variables, the rows of the constraints, and the rows of the tasks.
JOINTS = 12  # their accelerations are the first variables, and their torques the first rows
FIRST_FORCE = FIRST_FACE = JOINTS
NET_FORCE_TASK, HDOT_TASK, TRUNK_TASK, FOOT_TASKS = 0, 3, 6, 9  # three rows each, and for each foot
TASKS = FOOT_TASKS + 4 * 3
# The rows of a twist or a wrench, and of the equations of motion, which go on with the joints.
LINEAR, ANGULAR, FIRST_JOINT = 0, 3, 6


class Cost(Record):
    """Weights, against 1 per N² of departure from a planned foot force, and limits."""

    stance: float
    swing: float
    net_force: float
    trunk: float
    smoothing: float
    alpha: float
    task: float
    max_force: float
    torque_limit: Array = array_field(JOINTS)


def set_weights(cost: Cost, scale: Scale) -> None:
    """Those that are no settings.

    The feet's tasks conflict with the forces only at a torque limit. There a swing gives way, but a
    planted foot stays planted.
    """
    linear, angular = scale.of("kg²"), scale.of("kg² m²")  # per (m/s²)², and per (rad/s²)²
    cost.stance, cost.swing, cost.net_force = 3.0 * linear, 0.02 * linear, 1.0
    cost.trunk = 0.2 * angular  # at constant H, swinging legs would rock the trunk
    cost.smoothing = 1e-6 * angular  # of joint accelerations; it keeps a straight leg well posed


class Maps(NamedTuple):
    """Matrices that turn [x; 1] into other quantities."""

    trunk: Array  # its linear and angular acceleration, in its own frame
    torque: Array
    momentum: Array  # the net force of the feet and Ḣ, in `odom`


@inner
def eliminate(targets: Targets, mass_matrix: Array, bias: Array) -> Maps:
    """Solve the equations of motion for the trunk's acceleration and the torques."""
    attitude, size = targets.attitude, FIRST_FORCE
    for leg in range(4):
        size += 3 * targets.feet[leg].planted
    trunk, torque, momentum = (
        np.zeros((6, size + 1)),
        np.zeros((JOINTS, size + 1)),
        np.zeros((6, size + 1)),
    )
    column = FIRST_FORCE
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
                trunk[LINEAR + i, column], trunk[ANGULAR + i, column] = in_body[i], about_trunk[i]
                momentum[LINEAR + i, column] = direction[i]
                momentum[ANGULAR + i, column] = about_com[i]
                torque[3 * leg + i, column] = -at_joints[i]
            column += 1
    for i in range(FIRST_JOINT):
        trunk[i, size] = -bias[i]
        for j in range(JOINTS):
            trunk[i, j] = -mass_matrix[i, FIRST_JOINT + j]
    solve_in_place(mass_matrix, trunk)
    for j in range(JOINTS):
        torque[j, size] = bias[FIRST_JOINT + j] + targets.friction_torque[j]
        for i in range(JOINTS):
            torque[j, i] = mass_matrix[FIRST_JOINT + j, FIRST_JOINT + i]
        for k in range(FIRST_JOINT):
            for i in range(size + 1):
                torque[j, i] += mass_matrix[FIRST_JOINT + j, k] * trunk[k, i]
    return Maps(trunk, torque, momentum)


@inner
def build(targets: Targets, cost: Cost, maps: Maps) -> QuadraticProgram:
    size = maps.trunk.shape[1] - 1
    problem = blank_program(size, FIRST_FACE + FACES * ((size - FIRST_FORCE) // 3))
    _limit_torques(problem, maps, cost)
    _keep_to_the_forces(problem, targets, cost)
    misses, weights = padded_zeros(TASKS, size + 1), np.empty(TASKS)
    _move_body(misses, weights, maps, targets, cost)
    for leg in range(4):
        _move_foot(misses, weights, maps, targets.feet[leg], leg, cost)
    add_least_squares(problem, misses, weights)
    return problem


@inner
def _limit_torques(problem: QuadraticProgram, maps: Maps, cost: Cost) -> None:
    size = len(problem.gradient)
    for j in range(JOINTS):
        for i in range(size):
            problem.constraints[j, i] = maps.torque[j, i]
        problem.lower[size + j] = -cost.torque_limit[j] - maps.torque[j, size]
        problem.upper[size + j] = cost.torque_limit[j] - maps.torque[j, size]
        problem.hessian[j, j] += cost.smoothing


@inner
def _keep_to_the_forces(problem: QuadraticProgram, targets: Targets, cost: Cost) -> None:
    """½ ‖f − f_planned‖², within the pyramid."""
    count = 0
    for leg in range(4):
        foot, first = targets.feet[leg], FIRST_FORCE + 3 * count
        if foot.planted:
            faces = FIRST_FACE + FACES * count
            limit_foot_force(problem, faces, first, foot.axes, foot.friction, cost.max_force)
            planned = foot.axes @ vec(foot.force)
            for axis in range(3):
                problem.hessian[first + axis, first + axis] += 1.0
                problem.gradient[first + axis] -= planned[axis]
            count += 1


@inner
def _move_body(misses: Array, weights: Array, maps: Maps, targets: Targets, cost: Cost) -> None:
    """The tasks of the body. A row of `misses` turns [x; 1] into its task's error."""
    size, turning = maps.trunk.shape[1] - 1, vec(targets.trunk_acceleration) @ targets.attitude
    for i in range(3):
        force, hdot, trunk = NET_FORCE_TASK + i, HDOT_TASK + i, TRUNK_TASK + i
        for j in range(size + 1):
            misses[force, j] = maps.momentum[LINEAR + i, j]
            misses[hdot, j] = maps.momentum[ANGULAR + i, j]
            misses[trunk, j] = maps.trunk[ANGULAR + i, j]
        misses[force, size] -= targets.net_force[i]
        misses[hdot, size] -= targets.hdot[i]
        misses[trunk, size] -= turning[i]
        weights[force], weights[hdot] = cost.net_force, cost.alpha + cost.task
        weights[trunk] = cost.trunk * targets.steadiness


@inner
def _move_foot(misses: Array, weights: Array, maps: Maps, foot: Foot, leg: int, cost: Cost) -> None:
    """The foot's acceleration is a + α × p + J q̈, and a part that velocities alone give."""
    trunk, place = maps.trunk, foot.position_body
    size = trunk.shape[1] - 1
    for i in range(3):
        task, second, third = FOOT_TASKS + 3 * leg + i, (i + 1) % 3, (i + 2) % 3
        for j in range(size + 1):
            misses[task, j] = (
                trunk[LINEAR + i, j]
                + trunk[ANGULAR + second, j] * place[third]
                - trunk[ANGULAR + third, j] * place[second]
            )
        for j in range(3):
            misses[task, 3 * leg + j] += foot.jacobian[i, j]
        misses[task, size] -= foot.task_body[i]
        weights[task] = cost.stance if foot.planted else cost.swing


@inner
def unpack(
    x: Array, targets: Targets, cost: Cost, torque_map: Array, torque: Array, forces: Array
) -> None:
    """Write the joint torques, and the foot forces in `odom`."""
    for j in range(JOINTS):
        total = torque_map[j, len(x)]
        for i in range(len(x)):
            total += torque_map[j, i] * x[i]
        torque[j] = clamp(total, -cost.torque_limit[j], cost.torque_limit[j])
    column = FIRST_FORCE
    for leg in range(4):
        foot = targets.feet[leg]
        store(forces[leg], vec(x, column) @ foot.axes if foot.planted else ZERO)
        column += 3 * foot.planted
