"""The plan of a jump while feet are on the ground: crouching, pushing off and landing."""

from __future__ import annotations

import numpy as np
from scipy.linalg import block_diag

from pendular_control.centroidal.cost import moment_map
from pendular_control.core.constants import GRAVITY
from pendular_control.core.plan import PLAN_INTERVALS, Plan
from pendular_control.core.reference import NEVER
from pendular_control.core.seams import Situation
from pendular_control.core.types import Array
from pendular_control.numerics.qp import (
    FACES,
    DaqpSolver,
    QuadraticProgram,
    blank_program,
    limit_foot_force,
)
from pendular_control.numerics.rotations import ground_axes, roll_pitch_yaw
from pendular_control.numerics.vectors import vec
from pendular_control.planning.skills.jumper import Jumper, heading_of
from pendular_control.planning.skills.kernels import load_joints
from pendular_control.planning.skills.limits import FADE

KNOT_TIMES = np.array([0.0, 0.004, 0.008, 0.012, 0.018, 0.03, 0.3])  # s after the delay
# When each interval's forces are sampled. The last outlasts the plan, and is needed only briefly.
SAMPLE_TIMES = np.r_[(KNOT_TIMES[1:-1] + KNOT_TIMES[:-2]) / 2, KNOT_TIMES[-2] + 0.005]
# Against 1 per N² of departure from the forces that were asked for.
FORCE_WEIGHTS, MOMENT_WEIGHT = (8.0, 8.0, 30.0), 1500.0  # the second per (N m)², for a Go1
USABLE = 0.95  # share of a motor's torque that bears the foot's force; the rest moves the leg
FADED = 0.1  # share of it that is counted on at any speed, so that the QP has a solution
GRIP = 0.92  # share of the believed friction; a foot that slips under such loads is flung away
_FULLY = np.ones(4)
_DOWN = np.array([0.0, 0.0, -GRAVITY])


def _limit_torques(problem: QuadraticProgram, now: Situation, jumper: Jumper, axes: Array) -> None:
    """The last twelve rows keep forces along `axes` to what the motors give at their speeds.

    Without them, a moment that is lacking would be sought by pressing harder, to widen the cones.
    A joint that is at its limit then gives less of that moment, not more.
    """
    state, model = now.state, jumper.model
    angles = state.joint_position + now.latency * state.joint_velocity
    units = np.repeat((axes @ state.rotation)[:, None], 4, axis=1)
    levers = load_joints(model.record, np.tile(angles.reshape(4, 3), (3, 1, 1)), units, units)[0]
    problem.constraints[-12:] = block_diag(*levers.transpose(1, 2, 0))
    for bound, sign in ((problem.upper, 1), (problem.lower, -1)):
        share = np.maximum((1 - sign * state.joint_velocity / model.speed_limit) / FADE, FADED)
        bound[-12:] = sign * USABLE * np.minimum(share * model.torque_limit, jumper.limits.torque)


def stance_plan(
    now: Situation, jumper: Jumper, forces: Array, bearing: Array, wrench: Array
) -> Plan:
    """A plan whose forces stay near `forces` (intervals, 4, 3), within the cones.

    `bearing` is the share of the largest force that each foot may take in each interval, and zero
    for one in the air. The feet give the net force and Ḣ of `wrench` as nearly as they can. The
    plan expects the body to go where they take it.
    """
    state, plan, size = now.state, Plan.blank(), jumper.model.scale.length
    plan.heading = heading_of(state.rotation)
    axes = np.array(ground_axes(vec(state.ground_normal), plan.heading))
    weights = np.r_[FORCE_WEIGHTS, np.full(3, MOMENT_WEIGHT / size**2)]
    problem = blank_program(12, 4 * FACES + 12)
    most = jumper.config.planner.max_force
    for leg in range(4):
        limit_foot_force(problem, FACES * leg, 3 * leg, axes, GRIP * state.ground_friction, most)
    _limit_torques(problem, now, jumper, axes)
    to_odom, moments = np.kron(np.eye(4), axes.T), np.empty((PLAN_INTERVALS, 3))
    for k, time in enumerate(SAMPLE_TIMES + now.latency):
        lever = moment_map(state.foot_position, state.com + time * state.com_velocity)
        effect = np.vstack((np.tile(np.eye(3), 4), lever)) @ to_odom
        problem.hessian[:] = np.eye(12) + effect.T * weights @ effect
        problem.gradient[:] = -forces[k].ravel() @ to_odom - weights * wrench[k] @ effect
        problem.upper[2:12:3] = most * bearing[k]
        x = DaqpSolver().solve(problem)
        plan.forces[k] = forces[k] if x is None else (to_odom @ x).reshape(4, 3)
        moments[k] = lever @ plan.forces[k].ravel()

    spans, start = np.diff(KNOT_TIMES)[:, None], np.zeros((1, 3))
    acceleration = plan.forces.sum(axis=1) / state.mass + _DOWN
    velocity = state.com_velocity + now.latency * acceleration[0]
    velocity = velocity + np.r_[start, (spans * acceleration).cumsum(axis=0)]
    moves = spans * (velocity[1:] + velocity[:-1]) / 2
    plan.time, plan.moving, plan.knot_times = state.time, True, KNOT_TIMES + now.latency
    plan.stance, plan.feet, plan.hdot = np.where(bearing, 1.0, 0.0), state.foot_position, moments[0]
    plan.com = state.com + now.latency * velocity[0] + np.r_[start, moves.cumsum(axis=0)]
    plan.com_velocity, plan.roll_pitch_yaw = velocity, np.array(roll_pitch_yaw(state.rotation))
    plan.angular_momentum = state.angular_momentum + np.r_[start, (spans * moments).cumsum(axis=0)]
    plan.normals, plan.frictions[:] = state.ground_normal, state.ground_friction
    plan.liftoff[:], plan.touchdown[:] = NEVER, 2 * NEVER
    plan.swing_times[:], plan.swing_points = (0.0, 1.0, 2.0), state.foot_position[:, None]
    return plan


def holding_plan(
    now: Situation, jumper: Jumper, acceleration: Array, turning: Array, bearing: Array = _FULLY
) -> Plan:
    """The four feet give the centre of mass `acceleration`, and the trunk `turning`."""
    state = now.state
    wrench = np.r_[state.mass * (acceleration - _DOWN), state.inertia @ turning]
    forces = np.tile(wrench[:3] / 4, (PLAN_INTERVALS, 4, 1))
    bearing, wrench = (np.tile(each, (PLAN_INTERVALS, 1)) for each in (bearing, wrench))
    return stance_plan(now, jumper, forces, bearing, wrench)
