"""The whole-body QP, over the joint accelerations and the stance feet's forces.

The six unactuated rows of M v̇ + h = Sᵀ τ + Σ Jᵀ f give the trunk's acceleration, and the other
twelve give the torques. Both are substituted, so the full dynamics hold exactly and only
inequalities remain: friction and torque limits. Everything is in the trunk frame, and each matrix
has one more column than there are variables, for its constant term.
"""

from __future__ import annotations

import numpy as np

from pendular_control.core.compiled import Record, kernel
from pendular_control.core.cones import PYRAMID_FACES, limit_foot_force
from pendular_control.core.qp import UNBOUNDED, solve_in_place
from pendular_control.core.types import Array
from pendular_control.core.vectors import (
    add,
    clamp,
    cross,
    row,
    store,
    subtract,
    times,
    transposed_times,
    vector,
)

# Weights, against 1 per N² of departure from a planned foot force. The feet's tasks conflict with
# the forces only at a torque limit. There a swing gives way, but a planted foot stays planted.
STANCE_WEIGHT = 3.0  # per (m/s²)²
SWING_WEIGHT = 0.02
NET_FORCE_WEIGHT = 1.0  # per N²
MOMENT_WEIGHT = 100.0  # per (N m)²
TRUNK_WEIGHT = 0.2  # per (rad/s²)²: at constant H, swinging legs would rock the light trunk
SMOOTHING = 1e-6  # per (rad/s²)², which keeps a nearly straight leg well posed


@kernel
def _penalise(task: Array, weight: float, hessian: Array, gradient: Array) -> None:
    """Add ½ weight (task · [x; 1])²."""
    size = len(gradient)
    for i in range(size):
        if task[i] != 0.0:
            gradient[i] += weight * task[i] * task[size]
            for j in range(size):
                hessian[i, j] += weight * task[i] * task[j]


@kernel
def build(
    targets: Record,
    plan: Record,
    mass_matrix: Array,
    bias: Array,
    max_force: float,
    torque_limit: Array,
) -> tuple[Array, Array, Array, Array, Array, Array]:
    """The QP's five arrays, and the matrix that turns [x; 1] into torques."""
    stance, attitude, axes = targets.stance[:], targets.attitude[:], plan.ground_axes[:]
    feet_body, jacobians = targets.feet_body[:], targets.jacobians[:]
    count = 0
    for leg in range(4):
        count += stance[leg] != 0
    size = 12 + 3 * count
    hessian, gradient = np.zeros((size, size)), np.zeros(size)
    constraints = np.zeros((12 + PYRAMID_FACES * count, size))
    lower = np.full(size + len(constraints), -UNBOUNDED)
    upper = np.full(size + len(constraints), UNBOUNDED)
    trunk, torque = np.zeros((6, size + 1)), np.zeros((12, size + 1))
    momentum = np.zeros((6, size + 1))  # errors of the net force and of Ḣ, in odom

    offset = subtract(vector(targets.configuration[:]), vector(targets.com[:]))
    column = 12
    for leg in range(4):
        if not stance[leg]:
            continue
        first_row = 12 + PYRAMID_FACES * ((column - 12) // 3)
        limit_foot_force(constraints, lower, upper, first_row, column, plan.friction, max_force)
        lever = add(offset, times(attitude, row(feet_body, leg)))
        for axis in range(3):
            direction = row(axes, axis)
            in_body = transposed_times(attitude, direction)
            about_trunk, about_com = cross(row(feet_body, leg), in_body), cross(lever, direction)
            at_joints = transposed_times(jacobians[leg], in_body)
            hessian[column, column] = 1.0
            for i in range(3):
                trunk[i, column], trunk[3 + i, column] = in_body[i], about_trunk[i]
                momentum[i, column], momentum[3 + i, column] = direction[i], about_com[i]
                torque[3 * leg + i, column] = -at_joints[i]
                gradient[column] -= direction[i] * targets.forces[leg, i]
            column += 1
    for i in range(6):
        trunk[i, size], momentum[i, size] = (
            -bias[i],
            -(targets.net_force[i] if i < 3 else targets.hdot[i - 3]),
        )
        for j in range(12):
            trunk[i, j] = -mass_matrix[i, 6 + j]
        _penalise(momentum[i], NET_FORCE_WEIGHT if i < 3 else MOMENT_WEIGHT, hessian, gradient)
    solve_in_place(mass_matrix, trunk)

    for j in range(12):
        torque[j, size] = bias[6 + j] + targets.friction_torque[j]
        for i in range(12):
            torque[j, i] = mass_matrix[6 + j, 6 + i]
        for k in range(6):
            for i in range(size + 1):
                torque[j, i] += mass_matrix[6 + j, k] * trunk[k, i]
        for i in range(size):
            constraints[j, i] = torque[j, i]
        lower[size + j] = -torque_limit[j] - torque[j, size]
        upper[size + j] = torque_limit[j] - torque[j, size]
        hessian[j, j] += SMOOTHING

    task, turning = (
        np.empty(size + 1),
        transposed_times(attitude, vector(targets.trunk_acceleration[:])),
    )
    for i in range(3):
        for j in range(size + 1):
            task[j] = trunk[3 + i, j]
        task[size] -= turning[i]
        _penalise(task, TRUNK_WEIGHT * plan.steadiness, hessian, gradient)
    for leg in range(4):
        for i in range(3):
            second, third = (i + 1) % 3, (i + 2) % 3
            for j in range(size + 1):  # row i of a + α × p
                task[j] = trunk[i, j] + trunk[3 + second, j] * feet_body[leg, third]
                task[j] -= trunk[3 + third, j] * feet_body[leg, second]
            for j in range(3):
                task[3 * leg + j] += jacobians[leg, i, j]
            task[size] -= targets.foot_task_body[leg, i]
            _penalise(task, STANCE_WEIGHT if stance[leg] else SWING_WEIGHT, hessian, gradient)
    return hessian, gradient, constraints, lower, upper, torque


@kernel
def unpack(
    x: Array,
    torque_map: Array,
    stance: Array,
    axes: Array,
    torque_limit: Array,
    torque: Array,
    forces: Array,
) -> None:
    """Write the joint torques, and the foot forces in `odom`."""
    for j in range(12):
        total = torque_map[j, len(x)]
        for i in range(len(x)):
            total += torque_map[j, i] * x[i]
        torque[j] = clamp(total, -torque_limit[j], torque_limit[j])
    column = 12
    for leg in range(4):
        store(forces[leg], (0.0, 0.0, 0.0))
        if stance[leg]:
            store(forces[leg], transposed_times(axes, vector(x[column:])))
            column += 3
