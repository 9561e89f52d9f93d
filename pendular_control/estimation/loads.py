"""What the joint torques reveal: foot forces, joint damping, the payload and a steady pull.

The torque that the model cannot explain is friction plus the ground's force on the foot. In swing
there is no such force, so the damping can be fitted. The force on the trunk that the feet do not
explain is the payload's weight and, where it is level, a pull.
"""

from __future__ import annotations

import numpy as np

from pendular_control.core.compiled import Record, kernel, layout
from pendular_control.core.constants import GRAVITY
from pendular_control.core.types import Array
from pendular_control.core.vectors import (
    Vector,
    add,
    clamp,
    cross,
    dot,
    scale,
    store,
    subtract,
    times,
    transposed_solve,
    vector,
)
from pendular_control.model.friction import friction_torque
from pendular_control.model.legs import leg_angles

FORCE_FILTER_TIME = 0.006  # s: tames differentiated joint speeds, yet sees a touchdown promptly
DAMPING_MEMORY = 0.7  # s of swing over which damping is fitted
DAMPING_PRIOR = 1.0  # rad²/s, which keeps a joint that barely moves from fitting its sensor's noise
DAMPING_OUTLIER = 3.0  # N m; a larger miss is more likely a stumble, and counts for less
MAX_DAMPING = 3.0  # N m s/rad
PAYLOAD_TIME = 0.3  # s in which the mass is learnt
MOMENT_TIME = 0.5  # s in which its offset is learnt
# The largest unexplained mass (kg) and moments (kg m) that are believed. On the move, a larger one
# is more likely a knee on a step or a shove.
RESTING_NEWS, MOVING_NEWS = (8.0, 0.4, 0.4), (0.6, 0.05, 0.08)
PAYLOAD_RANGE = (-0.15, 1.0)  # in robot masses
MAX_SHIFT = 0.08  # m by which the payload may move the robot's centre of mass
PAYLOAD_PERIOD = 0.02  # s over which the news is averaged before it is limited
PULL_TIME = 0.5  # s in which a pull is learnt
PULL_NEWS = 0.15  # weights by which a force may differ from the pull so far; more is a shove
MAX_PULL = 0.5  # weights
USUAL_TIME = 3.0  # s
SUPPORT_TIME = 0.06  # s, smoothing of the share of the weight that the feet do not bear

LOADS = layout(
    last_velocity=(18,),
    residual=(18,),  # generalised force that the model does not explain, filtered
    speed=(12,),  # joint speeds through the same filter
    motion=(3,),  # remembered ∫ speed² dt of hips, thighs and calves
    impulse=(3,),  # unexplained on the trunk over `elapsed`: upwards, about x and about y
    sideways=(3,),  # the same in `odom`, of which x and y are used
    elapsed=float,
    usual_reading=float,  # of the four foot sensors together
)


@kernel
def filter_residual(
    loads: Record,
    state: Record,
    robot: Record,
    velocity: Array,
    specific_force: Vector,
    mass_matrix: Array,
    bias: Array,
    dt: float,
) -> None:
    """Low-pass τ − M v̇ − h. The trunk's linear acceleration comes from the accelerometer."""
    acceleration = np.empty(18)
    for i in range(18):
        acceleration[i] = (velocity[i] - loads.last_velocity[i]) / dt
        loads.last_velocity[i] = velocity[i]
    rate, lever = vector(velocity[3:]), vector(robot.imu_position[:])
    at_imu = subtract(specific_force, scale(GRAVITY, vector(state.rotation[2])))
    swinging = add(cross(vector(acceleration[3:]), lever), cross(rate, cross(rate, lever)))
    store(acceleration, subtract(subtract(at_imu, swinging), cross(rate, vector(velocity))))
    blend = dt / (FORCE_FILTER_TIME + dt)
    for i in range(18):
        raw = -bias[i]
        for j in range(18):
            raw -= mass_matrix[i, j] * acceleration[j]
        if i >= 6:
            dry = friction_torque(velocity[i], 0.0, robot.dry_friction[i - 6])
            raw += state.joint_torque[i - 6] - dry
            loads.speed[i - 6] += blend * (velocity[i] - loads.speed[i - 6])
        loads.residual[i] += blend * (raw - loads.residual[i])


@kernel
def read_foot_forces(loads: Record, state: Record, legs: Record, dt: float) -> None:
    """Set the foot forces, and add what they leave unexplained on the trunk to the impulse."""
    force, moment = vector(loads.residual[:]), vector(loads.residual[3:])
    for leg in range(4):
        b, speed = leg_angles(state.joint_damping[:], leg), leg_angles(loads.speed[:], leg)
        viscous = (b[0] * speed[0], b[1] * speed[1], b[2] * speed[2])
        from_ground = subtract(viscous, leg_angles(loads.residual[6:], leg))
        on_foot = transposed_solve(legs.jacobian_body[leg], from_ground)
        if not dot(on_foot, on_foot) < 1e8:  # a straight leg bears any force with no torque
            on_foot = (0.0, 0.0, 0.0)
        store(state.foot_force[leg], times(state.rotation[:], on_foot))
        force = add(force, on_foot)
        moment = add(moment, cross(vector(legs.position_body[leg]), on_foot))
    news = (dot(force, vector(state.rotation[2])), moment[0], moment[1])
    store(loads.impulse[:], add(vector(loads.impulse[:]), scale(dt, news)))
    store(
        loads.sideways[:],
        add(vector(loads.sideways[:]), scale(dt, times(state.rotation[:], force))),
    )
    loads.elapsed += dt


@kernel
def weigh_support(
    loads: Record, state: Record, specific_force: Vector, sensed: Array, has_torque: bool, dt: float
) -> None:
    """The accelerometer feels all that holds the robot up, and the feet only their own part.

    Foot sensors have no true zero, so without torques they are compared with their usual sum.
    """
    weight, borne = max(state.mass, 1.0) * GRAVITY, 0.0
    for leg in range(4):
        borne += max(state.foot_force[leg, 2], 0.0) if has_torque else sensed[leg]
    if not has_torque:
        usual = loads.usual_reading or borne
        loads.usual_reading = usual + (borne - usual) * dt / USUAL_TIME * (state.carried < 0.5)
        borne += weight - usual
    share = dot(specific_force, vector(state.rotation[2])) / GRAVITY - borne / weight
    state.carried += (clamp(share, -1.0, 2.0) - state.carried) * dt / (SUPPORT_TIME + dt)


@kernel
def learn_damping(loads: Record, damping: Array, airborne: Array, dt: float) -> None:
    """Recursive least squares, one coefficient for each of hip, thigh and calf."""
    for j in range(12):
        if airborne[j // 3]:
            kind, speed = j % 3, loads.speed[j]
            miss = loads.residual[6 + j] - damping[kind] * speed
            loads.motion[kind] += dt * (speed**2 - loads.motion[kind] / DAMPING_MEMORY)
            gain = dt * speed / (loads.motion[kind] + DAMPING_PRIOR)
            step = gain * clamp(miss, -DAMPING_OUTLIER, DAMPING_OUTLIER)
            damping[kind] = clamp(damping[kind] + step, 0.0, MAX_DAMPING)
    for j in range(3, 12):
        damping[j] = damping[j % 3]


@kernel
def learn_loads(
    loads: Record, state: Record, robot: Record, on_its_feet: bool, at_rest: bool
) -> None:
    """Integrate the unexplained impulse into payload and pull, if only the feet bear the robot."""
    if loads.elapsed < PAYLOAD_PERIOD:
        return
    most = scale(loads.elapsed, RESTING_NEWS if at_rest else MOVING_NEWS)
    weight, about_x, about_y = scale(1 / GRAVITY, vector(loads.impulse[:]))
    store(loads.impulse[:], (0.0, 0.0, 0.0))
    for axis in range(2):
        pull, own = state.pull[axis], robot.mass * GRAVITY
        news = (-loads.sideways[axis] / loads.elapsed if on_its_feet else 0.0) - pull
        pull += clamp(news, -PULL_NEWS * own, PULL_NEWS * own) * loads.elapsed / PULL_TIME
        state.pull[axis], loads.sideways[axis] = clamp(pull, -MAX_PULL * own, MAX_PULL * own), 0.0
    loads.elapsed = 0.0
    if not on_its_feet:
        return
    payload = state.payload + clamp(weight, -most[0], most[0]) / PAYLOAD_TIME
    state.payload = clamp(payload, PAYLOAD_RANGE[0] * robot.mass, PAYLOAD_RANGE[1] * robot.mass)
    moment, limit = state.payload_moment_body[:], MAX_SHIFT * (robot.mass + state.payload)
    moment[0] = clamp(moment[0] - clamp(about_y, -most[2], most[2]) / MOMENT_TIME, -limit, limit)
    moment[1] = clamp(moment[1] + clamp(about_x, -most[1], most[1]) / MOMENT_TIME, -limit, limit)
    moment[2] = max(state.payload, 0.0) * robot.payload_height
