"""What the plan asks of the feet, the joints and the momentum when a command takes effect."""

from __future__ import annotations

import math

from pendular_control.core.constants import GRAVITY
from pendular_control.core.plan import Plan
from pendular_control.core.records import Record, Records, array_field
from pendular_control.core.types import Array, State
from pendular_control.model.envelope import Envelope
from pendular_control.model.friction import friction_torque
from pendular_control.model.legs import (
    foot_bias_acceleration,
    foot_position,
    joint_angles,
    pose_leg,
    write_jacobian,
)
from pendular_control.model.robot_model import Robot
from pendular_control.numerics.compiled import copy_into, inner
from pendular_control.numerics.rotations import (
    ground_axes,
    roll_pitch_yaw,
    turned,
    yawed,
)
from pendular_control.numerics.splines import curve_at, interval_at
from pendular_control.numerics.vectors import (
    UP,
    ZERO,
    Vec3,
    clamp,
    cross,
    norm,
    row,
    solve,
    store,
    vec,
)

# Feedback about the plan's own prediction. It matters little between fresh plans, and holds the
# robot on course when one is late.
POSITION_GAIN, VELOCITY_GAIN = 50.0, 5.0  # 1/s², 1/s
ATTITUDE_GAIN, SPIN_GAIN = 100.0, 20.0
SKID = (0.4, 0.9)  # m/s of a planted foot over which its cone closes
NEARLY_DOWN = 0.012  # s; with more delay, a foot that has landed on time would still seem to fall
EARLY = 0.005  # s before its first knot at which a plan is still near enough


class Foot(Record):
    planted: bool
    lifted_at: float  # the last stamp for which it was not
    dropping: bool  # it should be planted, and has found no ground yet
    drop_height: float  # where it is then
    drop_speed: float
    force: Array = array_field(3)
    axes: Array = array_field(3, 3)  # rows: forward, left, and the axis of its cone
    friction: float
    position_body: Array = array_field(3)
    jacobian: Array = array_field(3, 3)
    task_body: Array = array_field(3)  # wanted acceleration, less what velocities alone give


class Targets(Record):
    net_force: Array = array_field(3)
    hdot: Array = array_field(3)
    com: Array = array_field(3)
    trunk_acceleration: Array = array_field(3)  # angular, in odom
    steadiness: float
    attitude: Array = array_field(3, 3)
    position: Array = array_field(3)  # of the trunk
    joint_position: Array = array_field(12)
    velocity: Array = array_field(18)  # as `Dynamics` takes it
    feet: Records[Foot] = array_field(4)
    friction_torque: Array = array_field(12)


@inner
def _sampled(values: Array, knots: Array, time: float) -> Vec3:
    k = interval_at(knots, time)
    share = max(time - knots[k], 0.0) / (knots[k + 1] - knots[k])
    return (1 - share) * row(values, k) + share * row(values, k + 1)


@inner
def aim_body(targets: Targets, plan: Plan, state: State, latency: float, pace: float) -> None:
    """The net force and moment, and the trunk's pose and motion. `pace` is its scale of time."""
    knots, age, rotation = plan.knot_times, state.time - plan.time, state.rotation
    then, rate = interval_at(knots, age + latency), vec(state.angular_velocity_body)
    force = ZERO
    for leg in range(4):
        force += row(plan.forces[then], leg)
    momentum = plan.angular_momentum
    hdot = (row(momentum, then + 1) - row(momentum, then)) / (knots[then + 1] - knots[then])
    turning = solve(state.inertia, hdot)
    # The plan says where the robot should be only from its first knot, one delay after its stamp.
    if age >= knots[0] - EARLY:
        lag = _sampled(plan.com, knots, age) - state.com
        slow = _sampled(plan.com_velocity, knots, age) - state.com_velocity
        force += state.mass * (POSITION_GAIN / pace**2 * lag + VELOCITY_GAIN / pace * slow)
        angles = roll_pitch_yaw(rotation)
        roll, pitch, yaw = _sampled(plan.roll_pitch_yaw, knots, age) - angles
        tilt = yawed(Vec3(roll, pitch, math.sin(yaw)), angles.z)
        short = solve(state.inertia, _sampled(momentum, knots, age)) - rotation @ rate
        turning += ATTITUDE_GAIN / pace**2 * tilt + SPIN_GAIN / pace * short
    store(targets.net_force, force)
    store(targets.hdot, hdot + plan.drag)
    store(targets.com, state.com + latency * vec(state.com_velocity))
    store(targets.trunk_acceleration, turning)
    targets.steadiness = plan.steadiness

    # The trunk is taken to turn at nearly the planned rate, not the measured one, so the motors'
    # own damping steadies it.
    planned = solve(state.inertia, _sampled(momentum, knots, age + latency)) @ rotation
    rate += plan.steadiness * (planned - rate)
    velocity = vec(state.velocity)
    if plan.jumping:  # it gains so much speed during the delay that the motors' damping would drag
        velocity += latency * (force / state.mass - GRAVITY * UP)
        rate += latency * (turning @ rotation)
    copy_into(targets.attitude, turned(rotation, latency * rate))
    store(targets.position, state.position + latency * vec(state.velocity))
    store(targets.velocity, velocity @ targets.attitude)
    for i in range(3):
        targets.velocity[3 + i] = rate[i]


@inner
def aim_contacts(targets: Targets, plan: Plan, state: State, time: float, unit: float) -> None:
    """Which feet are planted `time` seconds into the plan, with what force, and in what cone.

    A foot that skids, as off the edge of a step, would be flung further by any force along the
    ground. So its cone closes, as does that of one which is still dropping towards the ground.
    `unit` is the robot's scale of speed.
    """
    k = interval_at(plan.knot_times, time)
    for leg in range(4):
        foot, normal = targets.feet[leg], row(plan.normals[k], leg)
        foot.planted, foot.friction = plan.stance[k, leg] != 0, plan.frictions[k, leg]
        motion = row(state.foot_velocity, leg)
        skid = norm(motion - (motion @ normal) * normal) / unit
        latency = time - state.time + plan.time
        foot.lifted_at = foot.lifted_at if foot.planted else state.time
        overdue = abs(state.time - foot.lifted_at) > 2 * (latency - NEARLY_DOWN)
        falling = overdue and state.contact[leg] < 0.5 and motion.z < -0.75 * SKID[0] * unit
        foot.dropping = foot.planted and falling and not (plan.jumping or plan.twist[0] > 2 * unit)
        foot.drop_height = state.foot_position[leg, 2] + latency * motion.z
        foot.drop_speed = motion.z
        if not plan.jumping:  # joints that fast make every foot seem to skid
            foot.friction *= clamp((SKID[1] - skid) / (SKID[1] - SKID[0]), 0.05, 1.0)
        if foot.dropping:
            foot.friction *= 0.05
        store(foot.force, row(plan.forces[k], leg))
        for index, axis in enumerate(ground_axes(normal, plan.heading)):
            store(foot.axes[index], axis)


@inner
def aim_leg(
    targets: Targets, index: int, plan: Plan, time: float, robot: Robot, limits: Envelope
) -> None:
    """Pose a leg so that its foot is where the plan has it."""
    leg, foot, attitude, hip = robot.legs[index], targets.feet[index], targets.attitude, 3 * index
    place, motion, acceleration = (
        row(plan.feet[interval_at(plan.knot_times, time)], index),
        ZERO,
        ZERO,
    )
    if not foot.planted:
        swing = plan.swing_times[index], plan.swing_points[index], plan.swing_velocities[index]
        place, motion, acceleration = curve_at(swing[0], swing[1], swing[2], time)
    elif foot.dropping:  # the force alone would drive it down at a slant
        place = Vec3(place.x, place.y, foot.drop_height)
        motion = Vec3(0.0, 0.0, 0.7 * foot.drop_speed)
    lower, upper = vec(limits.planned_lower, hip), vec(limits.planned_upper, hip)
    q = joint_angles(leg, (place - targets.position) @ attitude, lower, upper)
    links, rate = pose_leg(leg, q), vec(targets.velocity, 3)
    write_jacobian(leg, links, foot.jacobian)
    store(foot.position_body, foot_position(leg, links))
    carried = vec(targets.velocity, 0) + cross(rate, vec(foot.position_body))
    wanted = solve(foot.jacobian, motion @ attitude - carried)
    for i in range(3):
        most = limits.planned_speed[hip + i]
        # A joint at its limit may move only away from it.
        speed = clamp(wanted[i], -most * (q[i] > lower[i]), most * (q[i] < upper[i]))
        targets.joint_position[hip + i], targets.velocity[6 + hip + i] = q[i], speed
    dq = vec(targets.velocity, 6 + hip)
    bias = cross(rate, carried + 2.0 * (foot.jacobian @ dq)) + foot_bias_acceleration(
        leg, links, dq
    )
    store(foot.task_body, acceleration @ attitude - bias)


@inner
def aim_friction(targets: Targets, damping: Array, dry: Array) -> None:
    """The torque that each joint will lose at its target speed."""
    for j in range(12):
        targets.friction_torque[j] = friction_torque(targets.velocity[6 + j], damping[j], dry[j])
