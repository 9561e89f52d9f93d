"""What the plan asks of the feet, the joints and the momentum when a command takes effect."""

from __future__ import annotations

import math

import numpy as np

from pendular_control.core.compiled import kernel
from pendular_control.core.constants import GRAVITY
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
from pendular_control.model.legs import (
    foot_bias_acceleration,
    foot_position,
    joint_angles,
    leg_angles,
)

# Feedback about the plan's own prediction. It matters little between fresh plans, and holds the
# robot on course when one is late.
POSITION_GAIN, VELOCITY_GAIN = 50.0, 5.0  # 1/s², 1/s


@kernel
def interval_at(knot_times: Array, time: float) -> int:
    index = 0
    while index < len(knot_times) - 2 and knot_times[index + 1] <= time:
        index += 1
    return index


@kernel
def leg_targets(
    geometry: Array,
    lower: Array,
    upper: Array,
    speed_limit: Array,
    position: Array,
    velocity: Array,
    rotation: Array,
    rate_body: Array,
    latency: float,
    time: float,
    stance: Array,
    planted: Array,
    swing_times: Array,
    swing_points: Array,
    swing_velocities: Array,
    configuration: Array,
    generalised_velocity: Array,
    feet_body: Array,
    jacobians: Array,
    foot_task_body: Array,
) -> Array:
    """Pose the robot as it should be after `latency`, with each foot where the plan has it.

    Fills the last five arrays and returns the trunk's attitude. `foot_task_body` is each foot's
    wanted acceleration less the part that velocities alone give it.
    """
    rate = vector(rate_body)
    attitude = turned(rotation, scale(latency, rate))
    origin = add(vector(position), scale(latency, vector(velocity)))
    velocity_body = transposed_times(attitude, vector(velocity))
    quaternion = xyzw_from_matrix(attitude)
    store(configuration, origin)
    for i in range(4):
        configuration[3 + i] = quaternion[i]
    store(generalised_velocity, velocity_body)
    store(generalised_velocity[3:], rate)
    for leg in range(4):
        place, motion, acceleration = row(planted, leg), (0.0, 0.0, 0.0), (0.0, 0.0, 0.0)
        if not stance[leg]:
            place, motion, acceleration = swing_at(
                swing_times[leg], swing_points[leg], swing_velocities[leg], time
            )
        wanted = transposed_times(attitude, subtract(place, origin))
        q = joint_angles(geometry[leg], wanted, leg_angles(lower, leg), leg_angles(upper, leg))
        foot = foot_position(geometry[leg], q, jacobians[leg])
        carried = add(velocity_body, cross(rate, foot))
        dq = solve(jacobians[leg], subtract(transposed_times(attitude, motion), carried))
        for i in range(3):
            j = 3 * leg + i
            # A joint at its limit may move only away from it.
            slowest = 0.0 if q[i] <= lower[j] else -speed_limit[j]
            fastest = 0.0 if q[i] >= upper[j] else speed_limit[j]
            configuration[7 + j] = q[i]
            generalised_velocity[6 + j] = clamp(dq[i], slowest, fastest)
        dq = leg_angles(generalised_velocity[6:], leg)
        bias = cross(rate, add(carried, scale(2.0, times(jacobians[leg], dq))))
        bias = add(bias, foot_bias_acceleration(geometry[leg], q, dq))
        store(feet_body[leg], foot)
        store(foot_task_body[leg], subtract(transposed_times(attitude, acceleration), bias))
    return attitude


@kernel
def _between(values: Array, index: int, share: float) -> Vector:
    return add(scale(1 - share, row(values, index)), scale(share, row(values, index + 1)))


@kernel
def _slope(values: Array, knot_times: Array, index: int) -> Vector:
    span = knot_times[index + 1] - knot_times[index]
    return scale(1 / span, subtract(row(values, index + 1), row(values, index)))


@kernel
def wrench_target(
    mass: float,
    inertia: Array,
    com: Array,
    com_velocity: Array,
    rotation: Array,
    rate_body: Array,
    gains: tuple[float, float, float],
    age: float,
    latency: float,
    knot_times: Array,
    plan_com: Array,
    plan_velocity: Array,
    plan_angles: Array,
    plan_momentum: Array,
) -> Array:
    """Rows: the net force, Ḣ, the centre of mass where they act, and the trunk's ω̇."""
    now, then = interval_at(knot_times, age), interval_at(knot_times, age + latency)
    force = add(_slope(plan_velocity, knot_times, then), (0.0, 0.0, GRAVITY))
    hdot = _slope(plan_momentum, knot_times, then)
    share = max(age - knot_times[now], 0.0) / (knot_times[now + 1] - knot_times[now])
    spin = solve(inertia, _between(plan_momentum, now, share))
    turning = add(
        solve(inertia, hdot), scale(gains[1], subtract(spin, times(rotation, vector(rate_body))))
    )
    if age >= knot_times[0]:  # before that, the plan does not say where the robot should be
        lag = subtract(_between(plan_com, now, share), vector(com))
        slow = subtract(_between(plan_velocity, now, share), vector(com_velocity))
        force = add(force, add(scale(POSITION_GAIN, lag), scale(VELOCITY_GAIN, slow)))
        angles = roll_pitch_yaw(rotation)
        roll, pitch, yaw = subtract(_between(plan_angles, now, share), vector(angles))
        sin, cos = math.sin(angles[2]), math.cos(angles[2])
        tilt = (cos * roll - sin * pitch, sin * roll + cos * pitch, math.sin(yaw))
        turning = add(turning, scale(gains[0], tilt))
    target = np.empty((5, 3))
    store(
        target[4],
        add(
            scale(1 - gains[2], vector(rate_body)),
            scale(gains[2], transposed_times(rotation, spin)),
        ),
    )
    store(target[3], turning)
    store(target[0], scale(mass, force))
    store(target[1], hdot)
    store(target[2], add(vector(com), scale(latency, vector(com_velocity))))
    return target
