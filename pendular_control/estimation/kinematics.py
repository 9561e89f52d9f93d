"""Where the feet and the centre of mass are and how they move, given the trunk's estimate."""

from __future__ import annotations

from pendular_control.core.compiled import Record, kernel, layout
from pendular_control.core.rotations import xyzw_from_matrix
from pendular_control.core.types import Array
from pendular_control.core.vectors import (
    add,
    cross,
    dot,
    row,
    scale,
    store,
    subtract,
    times,
    transposed_times,
    vector,
)
from pendular_control.estimation.base_filter import GYRO_BIAS, POSITION, VELOCITY
from pendular_control.model.legs import calf_angular_velocity, foot_position, leg_angles

ROLLING_SHARE = 0.7  # a loaded foot is squashed, and rolls on this share of its radius

LEGS = layout(
    position_body=(4, 3),
    jacobian_body=(4, 3, 3),
    centre_velocity_body=(4, 3),  # relative to the IMU, as is the next
    sole_velocity_body=(4, 3),
    configuration=(19,),  # these two as `Dynamics` takes them
    velocity=(18,),
)


@kernel
def measure(legs: Record, state: Record, robot: Record, gyro: Array, mean: Array) -> None:
    """Fill in the trunk-frame quantities from the joints."""
    rate = subtract(vector(gyro), row(mean, GYRO_BIAS))
    store(state.angular_velocity_body[:], rate)
    up = transposed_times(state.rotation[:], vector(state.ground_normal[:]))
    to_sole, imu = scale(-ROLLING_SHARE * robot.foot_radius, up), vector(robot.imu_position[:])
    for leg in range(4):
        q, dq = leg_angles(state.joint_position[:], leg), leg_angles(state.joint_velocity[:], leg)
        foot = foot_position(robot.geometry[leg], q, legs.jacobian_body[leg])
        centre = add(times(legs.jacobian_body[leg], dq), cross(rate, subtract(foot, imu)))
        # The foot is a ball that rolls, so what rests on the ground is its sole, not its centre.
        rolling = cross(add(rate, calf_angular_velocity(q, dq)), to_sole)
        store(legs.position_body[leg], foot)
        store(legs.centre_velocity_body[leg], centre)
        store(legs.sole_velocity_body[leg], add(centre, rolling))


@kernel
def place(legs: Record, state: Record, robot: Record, mean: Array) -> None:
    """Put the trunk origin and the feet in `odom`, and form the generalised coordinates."""
    rotation, rate = state.rotation[:], vector(state.angular_velocity_body[:])
    lever, imu_velocity = vector(robot.imu_position[:]), row(mean, VELOCITY)
    trunk = subtract(row(mean, POSITION), times(rotation, lever))
    velocity = subtract(imu_velocity, times(rotation, cross(rate, lever)))
    store(state.position[:], trunk)
    store(state.velocity[:], velocity)
    for leg in range(4):
        relative = times(rotation, vector(legs.centre_velocity_body[leg]))
        store(
            state.foot_position[leg], add(trunk, times(rotation, vector(legs.position_body[leg])))
        )
        store(state.foot_velocity[leg], add(imu_velocity, relative))
    quaternion = xyzw_from_matrix(rotation)
    store(legs.configuration[:], trunk)
    store(legs.velocity[:], transposed_times(rotation, velocity))
    store(legs.velocity[3:], rate)
    for i in range(4):
        legs.configuration[3 + i] = quaternion[i]
    for j in range(12):
        legs.configuration[7 + j] = state.joint_position[j]
        legs.velocity[6 + j] = state.joint_velocity[j]


@kernel
def read_centroid(state: Record, mass_matrix: Array, velocity: Array) -> None:
    """Mass, centre of mass, momentum and locked inertia, from the mass matrix's first six rows."""
    rotation, mass = state.rotation[:], mass_matrix[0, 0]
    com = scale(1 / mass, (mass_matrix[5, 1], mass_matrix[3, 2], mass_matrix[4, 0]))
    linear = angular = (0.0, 0.0, 0.0)
    for j in range(18):
        linear = add(linear, scale(velocity[j], vector(mass_matrix[j])))
        angular = add(angular, scale(velocity[j], vector(mass_matrix[j, 3:])))
    state.mass = mass
    store(state.com[:], add(vector(state.position[:]), times(rotation, com)))
    store(state.com_velocity[:], times(rotation, scale(1 / mass, linear)))
    store(state.angular_momentum[:], times(rotation, subtract(angular, cross(com, linear))))
    for i in range(3):
        axis, turning = row(rotation, i), (0.0, 0.0, 0.0)
        for j in range(3):
            turning = add(turning, scale(axis[j], vector(mass_matrix[3 + j, 3:])))
        shift = subtract(scale(dot(com, com), axis), scale(dot(com, axis), com))
        store(state.inertia[i], times(rotation, subtract(turning, scale(mass, shift))))
