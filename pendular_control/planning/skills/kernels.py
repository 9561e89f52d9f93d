"""The two loops of a jump's optimisation that NumPy cannot do in one sweep."""

from __future__ import annotations

import numpy as np

from pendular_control.core.records import Records
from pendular_control.core.types import Array
from pendular_control.model.legs import joint_angles, pose_leg, write_jacobian
from pendular_control.model.robot_model import Robot
from pendular_control.numerics.compiled import copy_into, kernel
from pendular_control.numerics.rotations import turned
from pendular_control.numerics.vectors import row, solve, store, vec


@kernel
def pose_legs(
    robot: Records[Robot], feet: Array, lower: Array, upper: Array
) -> tuple[Array, Array]:
    """The joint angles (N, 4, 3) that put the feet at `feet` in the trunk, and the knees there."""
    angles, knees = np.empty(feet.shape), np.empty(feet.shape)
    for n in range(len(feet)):
        for i in range(4):
            leg = robot[0].legs[i]
            q = joint_angles(leg, row(feet[n], i), vec(lower, 3 * i), vec(upper, 3 * i))
            links = pose_leg(leg, q)
            store(angles[n, i], q)
            store(knees[n, i], links.offset + links.thigh + leg.hip)
    return angles, knees


@kernel
def load_joints(
    robot: Records[Robot], angles: Array, forces: Array, motion: Array
) -> tuple[Array, Array]:
    """The torques that bear `forces` on the feet, and the speeds that give the feet `motion`."""
    torques, speeds, jacobian = np.empty(angles.shape), np.empty(angles.shape), np.empty((3, 3))
    for n in range(len(angles)):
        for i in range(4):
            leg = robot[0].legs[i]
            write_jacobian(leg, pose_leg(leg, row(angles[n], i)), jacobian)
            store(torques[n, i], -1.0 * (row(forces[n], i) @ jacobian))
            store(speeds[n, i], solve(jacobian, row(motion[n], i)))
    return torques, speeds


@kernel
def tumble(
    start: Array, momentum: Array, steps: Array, inertia: Array, swung: Array
) -> tuple[Array, Array]:
    """Integrate Ṙ = R [I⁻¹ (Rᵀ H − h)]× by the midpoint rule, for N bodies over K steps.

    `momentum` (N, K, 3) is H in each step. `inertia` (N, K, 3, 3) is in the body's axes, as is
    `swung`, the step's integral of the momentum h that the joints' motion carries. Returns the
    attitudes at the knots, and the integral of the angular velocity, which counts whole turns.
    """
    count, length = steps.shape
    attitudes, swept = np.empty((count, length + 1, 3, 3)), np.zeros((count, 3))
    for n in range(count):
        copy_into(attitudes[n, 0], start[n])
        for k in range(length):
            now, impulse = attitudes[n, k], steps[n, k] * row(momentum[n], k)
            midway = turned(now, 0.5 * solve(inertia[n, k], impulse @ now - row(swung[n], k)))
            turn = solve(inertia[n, k], impulse @ midway - row(swung[n], k))
            copy_into(attitudes[n, k + 1], turned(now, turn))
            store(swept[n], row(swept, n) + midway @ turn)
    return attitudes, swept
