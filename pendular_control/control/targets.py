"""What the plan asks of the feet, the joints and the momentum when a command takes effect."""

from __future__ import annotations

import math

from pendular_control.core.compiled import Record, copy_into, kernel, layout
from pendular_control.core.plan import swing_at
from pendular_control.core.rotations import roll_pitch_yaw, turned, xyzw_from_matrix
from pendular_control.core.types import Array
from pendular_control.core.vectors import (
    Vector,
    add,
    clamp,
    cross,
    row,
    scale,
    solve,
    store,
    subtract,
    times,
    transposed_times,
    vector,
)
from pendular_control.model.friction import friction_torque
from pendular_control.model.legs import (
    foot_bias_acceleration,
    foot_position,
    joint_angles,
    leg_angles,
)

# Feedback about the plan's own prediction. It matters little between fresh plans, and holds the
# robot on course when one is late.
POSITION_GAIN, VELOCITY_GAIN = 50.0, 5.0  # 1/s², 1/s
ATTITUDE_GAIN, SPIN_GAIN = 100.0, 20.0
EARLY = 0.005  # s before its first knot at which a plan is still near enough

TARGETS = layout(
    net_force=(3,),
    hdot=(3,),
    com=(3,),
    trunk_acceleration=(3,),  # angular, in odom
    rate_body=(3,),  # the trunk's planned angular velocity
    attitude=(3, 3),
    configuration=(19,),  # these two as `Dynamics` takes them
    velocity=(18,),
    stance=(4,),
    forces=(4, 3),
    feet_body=(4, 3),
    jacobians=(4, 3, 3),
    foot_task_body=(4, 3),  # wanted acceleration, less the part that velocities alone give
    friction_torque=(12,),
)


@kernel
def _interval(knot_times: Array, time: float) -> int:
    index = 0
    while index < len(knot_times) - 2 and knot_times[index + 1] <= time:
        index += 1
    return index


@kernel
def _between(values: Array, index: int, share: float) -> Vector:
    return add(scale(1 - share, row(values, index)), scale(share, row(values, index + 1)))


@kernel
def _slope(values: Array, knot_times: Array, index: int) -> Vector:
    span = knot_times[index + 1] - knot_times[index]
    return scale(1 / span, subtract(row(values, index + 1), row(values, index)))


@kernel
def aim_body(
    targets: Record,
    plan: Record,
    age: float,
    latency: float,
    mass: float,
    inertia: Array,
    com: Array,
    com_velocity: Array,
    rotation: Array,
    rate_body: Array,
) -> None:
    """The net force and moment, and the trunk's turning, for a plan that is `age` seconds old."""
    knots = plan.knot_times[:]
    now, then = _interval(knots, age), _interval(knots, age + latency)
    share = max(age - knots[now], 0.0) / (knots[now + 1] - knots[now])
    force = (0.0, 0.0, 0.0)  # per kilogram
    for leg in range(4):
        force = add(force, scale(1 / mass, row(plan.forces[then], leg)))
    hdot = _slope(plan.angular_momentum[:], knots, then)
    spin = solve(inertia, _between(plan.angular_momentum[:], now, share))
    turning = solve(inertia, hdot)
    # The plan says where the robot should be only from its first knot, one delay after its stamp.
    if age >= knots[0] - EARLY:
        short = subtract(spin, times(rotation, vector(rate_body)))
        turning = add(turning, scale(SPIN_GAIN, short))
        lag = subtract(_between(plan.com[:], now, share), vector(com))
        slow = subtract(_between(plan.com_velocity[:], now, share), vector(com_velocity))
        force = add(force, add(scale(POSITION_GAIN, lag), scale(VELOCITY_GAIN, slow)))
        angles = roll_pitch_yaw(rotation)
        roll, pitch, yaw = subtract(_between(plan.roll_pitch_yaw[:], now, share), vector(angles))
        sin, cos = math.sin(angles[2]), math.cos(angles[2])
        tilt = (cos * roll - sin * pitch, sin * roll + cos * pitch, math.sin(yaw))
        turning = add(turning, scale(ATTITUDE_GAIN, tilt))
    store(targets.net_force[:], scale(mass, force))
    store(targets.hdot[:], hdot)
    store(targets.com[:], add(vector(com), scale(latency, vector(com_velocity))))
    store(targets.trunk_acceleration[:], turning)
    share = (age + latency - knots[then]) / (knots[then + 1] - knots[then])
    spin = solve(inertia, _between(plan.angular_momentum[:], then, share))
    short = subtract(transposed_times(rotation, spin), vector(rate_body))
    store(targets.rate_body[:], add(vector(rate_body), scale(plan.steadiness, short)))


@kernel
def aim_legs(
    targets: Record,
    plan: Record,
    robot: Record,
    age: float,
    latency: float,
    position: Array,
    velocity: Array,
    rotation: Array,
    damping: Array,
) -> None:
    """Pose the robot as it should be after `latency`, with each foot where the plan has it.

    The trunk is taken to turn at nearly the planned rate, not the measured one, so the motors' own
    damping steadies it.
    """
    time, rate = age + latency, vector(targets.rate_body[:])
    interval = _interval(plan.knot_times[:], time)
    attitude = turned(rotation, scale(latency, rate))
    origin = add(vector(position), scale(latency, vector(velocity)))
    velocity_body = transposed_times(attitude, vector(velocity))
    copy_into(targets.attitude[:], attitude)
    copy_into(targets.stance[:], plan.stance[interval])
    copy_into(targets.forces[:], plan.forces[interval])
    store(targets.configuration[:], origin)
    copy_into(targets.configuration[3:7], xyzw_from_matrix(attitude))
    store(targets.velocity[:], velocity_body)
    store(targets.velocity[3:], rate)
    for leg in range(4):
        geometry, jacobian = robot.geometry[leg], targets.jacobians[leg]
        place, motion, acceleration = (
            row(plan.feet[interval], leg),
            (0.0, 0.0, 0.0),
            (0.0, 0.0, 0.0),
        )
        if not targets.stance[leg]:
            place, motion, acceleration = swing_at(
                plan.swing_times[leg], plan.swing_points[leg], plan.swing_velocities[leg], time
            )
        lower, upper = (
            leg_angles(robot.command_lower[:], leg),
            leg_angles(robot.command_upper[:], leg),
        )
        q = joint_angles(
            geometry, transposed_times(attitude, subtract(place, origin)), lower, upper
        )
        foot = foot_position(geometry, q, jacobian)
        carried = add(velocity_body, cross(rate, foot))
        dq = solve(jacobian, subtract(transposed_times(attitude, motion), carried))
        for i in range(3):
            j = 3 * leg + i
            # A joint at its limit may move only away from it.
            slowest = 0.0 if q[i] <= lower[i] else -robot.speed_limit[j]
            fastest = 0.0 if q[i] >= upper[i] else robot.speed_limit[j]
            speed = clamp(dq[i], slowest, fastest)
            targets.configuration[7 + j], targets.velocity[6 + j] = q[i], speed
            targets.friction_torque[j] = friction_torque(speed, damping[j], robot.dry_friction[j])
        dq = leg_angles(targets.velocity[6:], leg)
        bias = cross(rate, add(carried, scale(2.0, times(jacobian, dq))))
        bias = add(bias, foot_bias_acceleration(geometry, q, dq))
        store(targets.feet_body[leg], foot)
        store(targets.foot_task_body[leg], subtract(transposed_times(attitude, acceleration), bias))
