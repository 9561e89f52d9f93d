"""Where the feet are and how they move, from the joints and the trunk's estimate."""

from __future__ import annotations

import numpy as np

from pendular_control.core.compiled import kernel
from pendular_control.core.rotations import xyzw_from_matrix
from pendular_control.core.types import Array
from pendular_control.core.vectors import (
    add,
    cross,
    row,
    scale,
    store,
    subtract,
    times,
    transposed_times,
    vector,
)
from pendular_control.estimation.base_filter import GYRO_BIAS, POSITION, VELOCITY
from pendular_control.model.description import Description
from pendular_control.model.legs import (
    calf_angular_velocity,
    foot_position,
    leg_angles,
    leg_geometry,
)

ROLLING_SHARE = 0.7  # a loaded foot is squashed, and rolls on this share of its radius


@kernel
def _measure(
    geometry: Array,
    imu_position: Array,
    foot_radius: float,
    q: Array,
    dq: Array,
    gyro: Array,
    mean: Array,
    rotation: Array,
    normal: Array,
    position: Array,
    jacobian: Array,
    centre_velocity: Array,
    sole_velocity: Array,
) -> Array:
    rate = subtract(vector(gyro), row(mean, GYRO_BIAS))
    to_sole = scale(-foot_radius, transposed_times(rotation, vector(normal)))
    for leg in range(4):
        angles, speeds = leg_angles(q, leg), leg_angles(dq, leg)
        foot = foot_position(geometry[leg], angles, jacobian[leg])
        centre = add(
            times(jacobian[leg], speeds), cross(rate, subtract(foot, vector(imu_position)))
        )
        # The foot is a ball that rolls, so what rests on the ground is its sole, not its centre.
        rolling = cross(add(rate, calf_angular_velocity(angles, speeds)), to_sole)
        store(position[leg], foot)
        store(centre_velocity[leg], centre)
        store(sole_velocity[leg], add(centre, rolling))
    result = np.empty(3)
    store(result, rate)
    return result


@kernel
def _place(
    mean: Array,
    rotation: Array,
    rate: Array,
    imu_position: Array,
    q: Array,
    dq: Array,
    position_body: Array,
    centre_velocity_body: Array,
    configuration: Array,
    velocity: Array,
) -> tuple[Array, Array, Array, Array]:
    trunk, trunk_velocity = np.empty(3), np.empty(3)
    feet, feet_velocity = np.empty((4, 3)), np.empty((4, 3))
    lever = vector(imu_position)
    store(trunk, subtract(row(mean, POSITION), times(rotation, lever)))
    store(
        trunk_velocity, subtract(row(mean, VELOCITY), times(rotation, cross(vector(rate), lever)))
    )
    for leg in range(4):
        store(feet[leg], add(vector(trunk), times(rotation, row(position_body, leg))))
        relative = times(rotation, row(centre_velocity_body, leg))
        store(feet_velocity[leg], add(row(mean, VELOCITY), relative))
    quaternion = xyzw_from_matrix(rotation)
    store(configuration, vector(trunk))
    store(velocity, transposed_times(rotation, vector(trunk_velocity)))
    store(velocity[3:], vector(rate))
    for i in range(4):
        configuration[3 + i] = quaternion[i]
    for joint in range(12):
        configuration[7 + joint], velocity[6 + joint] = q[joint], dq[joint]
    return trunk, trunk_velocity, feet, feet_velocity


class LegKinematics:
    """A workspace that each sample overwrites. Velocities are relative to the IMU's."""

    def __init__(self, description: Description) -> None:
        self._geometry = leg_geometry(description)
        self._imu_position = description.imu_position
        self._foot_radius = ROLLING_SHARE * description.foot_radius
        self.position_body = np.zeros((4, 3))
        self.jacobian_body = np.zeros((4, 3, 3))
        self.centre_velocity_body = np.zeros((4, 3))
        self.sole_velocity_body = np.zeros((4, 3))
        self.angular_velocity_body = np.zeros(3)  # a new array each sample
        self.configuration = np.zeros(19)  # as `Dynamics` takes them
        self.velocity = np.zeros(18)

    def measure(
        self, q: Array, dq: Array, gyro: Array, mean: Array, rotation: Array, normal: Array
    ) -> None:
        """Fill in the trunk-frame quantities."""
        self.angular_velocity_body = _measure(
            self._geometry,
            self._imu_position,
            self._foot_radius,
            q,
            dq,
            gyro,
            mean,
            rotation,
            normal,
            self.position_body,
            self.jacobian_body,
            self.centre_velocity_body,
            self.sole_velocity_body,
        )

    def place(
        self, q: Array, dq: Array, mean: Array, rotation: Array
    ) -> tuple[Array, Array, Array, Array]:
        """Position and velocity of the trunk origin, then of the feet, in `odom`."""
        return _place(
            mean,
            rotation,
            self.angular_velocity_body,
            self._imu_position,
            q,
            dq,
            self.position_body,
            self.centre_velocity_body,
            self.configuration,
            self.velocity,
        )
