"""Where the feet and the centre of mass are and how they move, given the trunk's estimate."""

from __future__ import annotations

from pendular_control.core.records import Record, array_field
from pendular_control.core.types import Array, State
from pendular_control.estimation.base_filter import Filter
from pendular_control.estimation.speed_lag import SpeedLag
from pendular_control.model.legs import (
    calf_angular_velocity,
    foot_position,
    pose_leg,
    write_jacobian,
)
from pendular_control.model.robot_model import Robot
from pendular_control.numerics.compiled import copy_into, inner
from pendular_control.numerics.vectors import ZERO, Vec3, cross, row, store, vec

ROLLING_SHARE = 0.7  # a loaded foot is squashed, and rolls on this share of its radius


class LegMotion(Record):
    position_body: Array = array_field(4, 3)
    jacobian_body: Array = array_field(4, 3, 3)
    centre_velocity_body: Array = array_field(4, 3)  # relative to the IMU, as is the next
    sole_velocity_body: Array = array_field(4, 3)
    velocity: Array = array_field(18)  # as `Dynamics` takes it
    lag: SpeedLag


@inner
def measure(legs: LegMotion, state: State, robot: Robot, trunk: Filter) -> None:
    """Fill in the trunk-frame quantities from the joints."""
    rate = vec(trunk.rate) - trunk.gyro_bias
    store(state.angular_velocity_body, rate)
    to_sole = -ROLLING_SHARE * robot.foot_radius * vec(state.ground_normal) @ trunk.rotation
    for index in range(4):
        leg, dq = robot.legs[index], vec(state.joint_velocity, 3 * index)
        q = vec(state.joint_position, 3 * index)
        links = pose_leg(leg, q - legs.lag.seconds * dq)  # as it was when it had these speeds
        write_jacobian(leg, links, legs.jacobian_body[index])
        lever = foot_position(leg, links) - robot.imu_position
        centre = legs.jacobian_body[index] @ dq + cross(rate, lever)
        # The foot is a ball that rolls, so what rests on the ground is its sole, not its centre.
        rolling = cross(rate + calf_angular_velocity(leg, links, dq), to_sole)
        store(legs.centre_velocity_body[index], centre)
        store(legs.sole_velocity_body[index], centre + rolling)
        links = pose_leg(leg, q)
        write_jacobian(leg, links, legs.jacobian_body[index])
        store(legs.position_body[index], foot_position(leg, links))


@inner
def place(legs: LegMotion, state: State, robot: Robot, trunk: Filter) -> None:
    """Put the trunk origin and the feet in `odom`, and form the generalised velocity."""
    rotation, rate, lever = (
        trunk.rotation,
        vec(state.angular_velocity_body),
        vec(robot.imu_position),
    )
    origin = trunk.position - rotation @ lever
    velocity = trunk.velocity - rotation @ cross(rate, lever)
    store(state.position, origin)
    store(state.velocity, velocity)
    copy_into(state.rotation, rotation)
    for leg in range(4):
        store(state.foot_position[leg], origin + rotation @ row(legs.position_body, leg))
        store(
            state.foot_velocity[leg],
            trunk.velocity + rotation @ row(legs.centre_velocity_body, leg),
        )
    velocity_body = velocity @ rotation
    for i in range(3):
        legs.velocity[i], legs.velocity[3 + i] = velocity_body[i], rate[i]
    for j in range(12):
        legs.velocity[6 + j] = state.joint_velocity[j]


@inner
def read_centroid(state: State, mass_matrix: Array, velocity: Array) -> None:
    """Mass, centre of mass, momentum and locked inertia, from the mass matrix's first six rows."""
    rotation, mass = state.rotation, mass_matrix[0, 0]
    com = Vec3(mass_matrix[5, 1], mass_matrix[3, 2], mass_matrix[4, 0]) / mass
    linear = angular = ZERO
    for j in range(18):
        linear += velocity[j] * vec(mass_matrix[j], 0)
        angular += velocity[j] * vec(mass_matrix[j], 3)
    state.mass = mass
    store(state.com, state.position + rotation @ com)
    store(state.com_velocity, rotation @ linear / mass)
    store(state.angular_momentum, rotation @ (angular - cross(com, linear)))
    for i in range(3):
        axis, turning = row(rotation, i), ZERO
        for j in range(3):
            turning += axis[j] * vec(mass_matrix[3 + j], 3)
        store(state.inertia[i], rotation @ (turning - mass * cross(com, cross(axis, com))))
