"""One cycle of the estimator, as two kernels with Pinocchio's call between them."""

from __future__ import annotations

import math

import numpy as np

from pendular_control.core.compiled import Record, copy_into, kernel, layout, layout_of
from pendular_control.core.constants import GRAVITY
from pendular_control.core.rotations import matrix_from_xyzw, turn_between
from pendular_control.core.types import Array, State
from pendular_control.core.vectors import (
    add,
    norm,
    row,
    store,
    subtract,
    times,
    transposed_times,
    vector,
)
from pendular_control.estimation import (
    base_filter,
    contact,
    ground,
    kinematics,
    loads,
    sensor_watch,
)
from pendular_control.estimation.base_filter import (
    ACCEL_BIAS,
    GYRO_BIAS,
    LAST_FORCE,
    POSITION,
    VELOCITY,
)
from pendular_control.model.payload import add_payload
from pendular_control.model.record import ROBOT

FIRST_STEP = 0.002  # s assumed before the first sample
MAX_STEP = 0.05  # s; an IMU sample says nothing about a longer gap
LONGEST_FLIGHT = 0.4  # s; with no foot down for longer, the robot is on its belly or hung up
RESTING_TIME = 0.25  # s on all four feet
STANDING_HEIGHT = 0.8  # thigh lengths; any lower and the trunk or knees may bear weight
MOSTLY_CARRIED = 0.6  # share of the weight, which no error of the model explains
MAX_ATTITUDE_MISS = 0.3  # rad; no bias explains a larger gap to the IMU's own orientation
GLITCH_TIME = 0.009  # s for which such an orientation is ignored, before it is believed
# Beyond these a reading is corrupt, not merely large.
MAX_ANGLE, MAX_RATE, MAX_FORCE = 10.0, 1e3, 1e5

STATE = layout_of(State)
SETTINGS = layout(
    accel_noise=float,
    gyro_noise=float,
    leg_noise=float,
    orientation_noise=float,
    level_floor=bool,
    adapt=bool,
    max_friction=float,
)
BELIEF = layout(
    state=STATE,
    mean=(6, 3),
    covariance=(base_filter.SIZE, base_filter.SIZE),
    legs=kinematics.LEGS,
    contacts=contact.CONTACTS,
    loads=loads.LOADS,
    ground=ground.GROUND,
    watch=sensor_watch.WATCH,
    dt=float,
    unsupported=float,  # s with no foot down
    astray=float,  # s for which the IMU's orientation has contradicted the filter
)
MEMORY = layout(robot=ROBOT, settings=SETTINGS, belief=BELIEF)


@kernel
def _within(values: Array, limit: float) -> bool:
    inside = True
    for value in values:
        inside = inside and abs(value) <= limit  # a NaN fails too
    return inside


@kernel
def is_usable(
    q: Array,
    dq: Array,
    torque: Array,
    orientation: Array,
    gyro: Array,
    accelerometer: Array,
    foot_force: Array,
) -> bool:
    """Whether every reading is plausible. One that the robot lacks is an empty array."""
    return (
        _within(q, MAX_ANGLE)
        and _within(dq, MAX_RATE)
        and _within(torque, MAX_RATE)
        and _within(orientation, 10.0)
        and not (len(orientation) and _within(orientation, 0.01))
        and _within(gyro, MAX_RATE)
        and _within(accelerometer, MAX_RATE)
        and _within(foot_force, MAX_FORCE)
    )


@kernel
def _start(belief: Record, robot: Record, gyro: Array, accelerometer: Array, xyzw: Array) -> None:
    """Put the trunk origin above the state's x and y, and the lowest foot on the ground."""
    state, mean = belief.state, belief.mean[:]
    rotation = base_filter.start(mean, belief.covariance[:], gyro, accelerometer, xyzw)
    copy_into(state.rotation[:], rotation)
    copy_into(state.joint_damping[:], robot.damping[:])
    kinematics.measure(belief.legs, state, robot, gyro, mean)
    lowest = math.inf
    for leg in range(4):
        lowest = min(lowest, times(rotation, vector(belief.legs.position_body[leg]))[2])
        belief.contacts.age[leg] = 1.0
    store(
        mean[POSITION],
        add(vector(state.position[:]), times(rotation, vector(robot.imu_position[:]))),
    )
    mean[POSITION, 2] += robot.foot_radius - lowest
    kinematics.place(belief.legs, state, robot, mean)
    copy_into(belief.loads.last_velocity[:], belief.legs.velocity[:])
    ground.forget(belief.ground, state)


@kernel
def predict(
    memory: np.ndarray,
    time: float,
    q: Array,
    dq: Array,
    torque: Array,
    orientation: Array,
    gyro: Array,
    accelerometer: Array,
) -> None:
    """Advance the filter by the IMU, and pose the legs. A zeroed belief starts afresh."""
    belief, robot, settings = memory[0].belief, memory[0].robot, memory[0].settings
    state, mean = belief.state, belief.mean[:]
    for j in range(12):
        state.joint_position[j], state.joint_velocity[j] = q[j], dq[j]
        state.joint_torque[j] = torque[j] if len(torque) else 0.0
    belief.dt = min(time - state.time, MAX_STEP) if state.valid else FIRST_STEP
    if state.valid:
        rotation = base_filter.predict(
            mean,
            state.rotation[:],
            belief.covariance[:],
            gyro,
            accelerometer,
            belief.dt,
            settings.accel_noise,
            settings.gyro_noise,
        )
        copy_into(state.rotation[:], rotation)
    else:
        _start(belief, robot, gyro, accelerometer, orientation)
    imu, since = (orientation, gyro, accelerometer), belief.dt * state.valid
    rated = robot.torque_limit[:]
    state.sensor_fault = sensor_watch.find_frozen(belief.watch, state, imu, rated, since)
    state.time, state.valid = time, True
    kinematics.measure(belief.legs, state, robot, gyro, mean)
    kinematics.place(belief.legs, state, robot, mean)


@kernel
def _follow_jump(belief: Record, xyzw: Array) -> bool:
    """Take over an orientation that has jumped and stayed, as after a gap; say if it did."""
    rotation, reported = belief.state.rotation[:], matrix_from_xyzw(xyzw)
    contradicted = norm(turn_between(rotation, reported)) > MAX_ATTITUDE_MISS
    belief.astray = belief.astray + belief.dt if contradicted else 0.0
    if belief.astray <= GLITCH_TIME:
        return False
    velocity_body = transposed_times(rotation, row(belief.mean[:], VELOCITY))
    store(belief.mean[VELOCITY], times(reported, velocity_body))
    copy_into(rotation, reported)
    belief.astray = 0.0
    return True


@kernel
def correct(
    memory: np.ndarray,
    mass_matrix: Array,
    bias: Array,
    has_torque: bool,
    orientation: Array,
    foot_force: Array,
    liftoff: Array,
    touchdown: Array,
    plan_age: float,
) -> None:
    """Find the contacts, correct the filter by them, and learn the ground and the load."""
    belief, robot, settings = memory[0].belief, memory[0].robot, memory[0].settings
    state, legs, contacts, mean = belief.state, belief.legs, belief.contacts, belief.mean[:]
    dt, weight, age = belief.dt, robot.mass * GRAVITY, contacts.age[:]
    moment, velocity = state.payload_moment_body[:], legs.velocity[:]
    add_payload(mass_matrix, bias, state.payload, moment, state.rotation[:], velocity)
    force = subtract(row(mean, LAST_FORCE), row(mean, ACCEL_BIAS))
    if has_torque:
        loads.filter_residual(belief.loads, state, robot, velocity, force, mass_matrix, bias, dt)
        loads.read_foot_forces(belief.loads, state, legs, dt)
    contact.read_schedule(contacts, liftoff, touchdown, plan_age)
    contact.read_sensors(contacts, foot_force, weight, dt)
    contact.fuse(contacts, state, has_torque, weight, dt)
    supported = max(age[0], age[1], age[2], age[3]) > 0
    belief.unsupported = 0.0 if supported else belief.unsupported + dt
    held = belief.unsupported > LONGEST_FLIGHT
    if has_torque or len(foot_force):
        loads.weigh_support(belief.loads, state, force, foot_force, has_torque, dt)

    jumped = len(orientation) > 0 and _follow_jump(belief, orientation)
    rotation = base_filter.correct(
        mean,
        state.rotation[:],
        belief.covariance[:],
        legs.sole_velocity_body[:],
        state.contact[:],
        age,
        held,
        orientation[:0] if belief.astray else orientation,
        settings.leg_noise,
        settings.orientation_noise,
    )
    copy_into(state.rotation[:], rotation)
    store(state.gyro_bias[:], row(mean, GYRO_BIAS))
    store(state.accel_bias[:], row(mean, ACCEL_BIAS))
    kinematics.place(legs, state, robot, mean)
    kinematics.read_centroid(state, mass_matrix, velocity)

    if held or jumped:
        ground.forget(belief.ground, state)
    ground.fit_plane(belief.ground, state, age, dt)
    if settings.level_floor:
        mean[POSITION, 2] += ground.level(belief.ground, state, dt)
    raised = state.position[2] - state.ground_point[2] > STANDING_HEIGHT * robot.thigh_length
    if not raised:  # the height drifts while it lies, and the footprints would show that as steps
        state.ground_roughness = 0.0
        belief.loads.usual_reading = 0.0
    at_rest = min(age[0], age[1], age[2], age[3]) > RESTING_TIME
    learning = has_torque and settings.adapt
    on_its_feet = raised and supported and state.carried < MOSTLY_CARRIED
    loads.learn_loads(belief.loads, state, robot, learning and on_its_feet, at_rest)
    if learning:
        loads.learn_damping(belief.loads, state.joint_damping[:], contacts.airborne[:], dt)
        ground.learn_friction(state, legs, mean, age, dt)
    state.ground_friction = min(
        state.ground_friction if learning else math.inf, settings.max_friction
    )
