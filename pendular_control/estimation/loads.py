"""What the joint torques reveal: foot forces, joint damping and the payload.

The torque that the model cannot explain is friction plus the ground's force on the foot. In swing
there is no such force, so the damping can be fitted. The force on the trunk that the feet do not
explain is the payload's weight.
"""

from __future__ import annotations

import numpy as np

from pendular_control.core.compiled import kernel
from pendular_control.core.constants import GRAVITY
from pendular_control.core.types import Array, Sensors
from pendular_control.core.vectors import (
    add,
    clamp,
    cross,
    dot,
    row,
    scale,
    store,
    subtract,
    times,
    transposed_solve,
    vector,
)
from pendular_control.estimation.kinematics import LegKinematics
from pendular_control.model.description import Description
from pendular_control.model.dynamics import Dynamics
from pendular_control.model.friction import friction_torque
from pendular_control.model.legs import leg_angles

FORCE_FILTER_TIME = 0.006  # s: tames differentiated joint speeds, yet sees a touchdown promptly
DAMPING_MEMORY = 0.7  # s of swing over which damping is fitted
DAMPING_PRIOR = 0.02  # rad²/s, how much motion outweighs the description's damping
DAMPING_OUTLIER = 3.0  # N m; a larger miss is more likely a stumble, and counts for less
MAX_DAMPING = 3.0  # N m s/rad
PAYLOAD_TIME = 0.3  # s in which the mass is learnt
MOMENT_TIME = 0.5  # s in which its offset is learnt
# The largest unexplained mass (kg) and moments (kg m) that are believed. On the move, a larger one
# is more likely a knee on a step or a shove.
RESTING_NEWS, MOVING_NEWS = (8.0, 0.4, 0.4), (0.6, 0.05, 0.08)
PAYLOAD_RANGE = (-0.15, 1.0)  # in robot masses
MAX_SHIFT = 0.08  # m by which the payload may move the robot's centre of mass
PAYLOAD_PERIOD = 0.02  # s between updates of the model, which are not free


@kernel
def _differentiate(
    velocity: Array,
    previous: Array,
    specific_force: Array,
    accel_bias: Array,
    imu_position: Array,
    rotation: Array,
    dt: float,
    acceleration: Array,
) -> None:
    """The generalised acceleration, with the trunk's linear part from the accelerometer."""
    for i in range(18):
        acceleration[i] = (velocity[i] - previous[i]) / dt
        previous[i] = velocity[i]
    rate, lever = vector(velocity[3:]), vector(imu_position)
    at_imu = subtract(vector(specific_force), vector(accel_bias))
    at_imu = subtract(at_imu, scale(GRAVITY, row(rotation, 2)))
    swinging = add(cross(vector(acceleration[3:]), lever), cross(rate, cross(rate, lever)))
    store(acceleration, subtract(subtract(at_imu, swinging), cross(rate, vector(velocity))))


@kernel
def _foot_forces(
    needed: Array,
    torque: Array,
    dq: Array,
    dry_friction: Array,
    damping: Array,
    jacobian: Array,
    feet_body: Array,
    rotation: Array,
    dt: float,
    residual: Array,
    speed: Array,
    impulse: Array,
) -> Array:
    """Foot forces in `odom`. Adds the unexplained force and moment on the trunk to `impulse`."""
    blend = dt / (FORCE_FILTER_TIME + dt)
    unexplained = np.empty(12)
    for j in range(12):
        raw = torque[j] - needed[6 + j] - friction_torque(dq[j], 0.0, dry_friction[j])
        residual[j] += blend * (raw - residual[j])
        speed[j] += blend * (dq[j] - speed[j])
        unexplained[j] = damping[j] * speed[j] - residual[j]
    forces = np.empty((4, 3))
    for i in range(6):  # the same filter, or every impact would look like a load
        residual[12 + i] -= blend * (needed[i] + residual[12 + i])
    force, moment = vector(residual[12:]), vector(residual[15:])
    for leg in range(4):
        on_foot = transposed_solve(jacobian[leg], leg_angles(unexplained, leg))
        if not dot(on_foot, on_foot) < 1e8:  # a straight leg bears any force with no torque
            on_foot = (0.0, 0.0, 0.0)
        store(forces[leg], times(rotation, on_foot))
        force, moment = add(force, on_foot), add(moment, cross(row(feet_body, leg), on_foot))
    impulse[0] += dt * dot(force, row(rotation, 2))
    impulse[1] += dt * moment[0]
    impulse[2] += dt * moment[1]
    return forces


@kernel
def _fit_damping(
    residual: Array, speed: Array, airborne: Array, dt: float, motion: Array, damping: Array
) -> Array:
    """Recursive least squares, one coefficient for each of hip, thigh and calf."""
    fitted = damping.copy()
    for leg in range(4):
        if not airborne[leg]:
            continue
        for kind in range(3):
            j = 3 * leg + kind
            miss = clamp(residual[j] - fitted[kind] * speed[j], -DAMPING_OUTLIER, DAMPING_OUTLIER)
            motion[kind] += dt * (speed[j] ** 2 - (motion[kind] - DAMPING_PRIOR) / DAMPING_MEMORY)
            # The floor keeps a joint that barely moves from fitting its sensor's noise.
            step = dt * speed[j] * miss / (motion[kind] + 1.0)
            fitted[kind] = clamp(fitted[kind] + step, 0.0, MAX_DAMPING)
    for j in range(3, 12):
        fitted[j] = fitted[j % 3]
    return fitted


class LoadObserver:
    """Foot forces, joint damping and payload. The arrays that it exposes are replaced, not changed."""

    def __init__(self, description: Description, dynamics: Dynamics, velocity: Array) -> None:
        self.damping = description.damping.copy()
        self.payload = 0.0
        self.payload_moment_body = np.zeros(3)
        self._description, self._dynamics = description, dynamics
        self._previous, self._acceleration = velocity.copy(), np.zeros(18)
        self._residual, self._speed = np.zeros(18), np.zeros(12)
        self._motion = np.full(3, DAMPING_PRIOR)
        self._impulse, self._elapsed = np.zeros(3), 0.0
        dynamics.set_payload(self.payload, self.payload_moment_body)

    def foot_forces(
        self,
        sensors: Sensors,
        torque: Array,
        legs: LegKinematics,
        rotation: Array,
        accel_bias: Array,
        dt: float,
    ) -> Array:
        """The ground's force on each foot, in `odom`."""
        _differentiate(
            legs.velocity,
            self._previous,
            sensors.linear_acceleration,
            accel_bias,
            self._description.imu_position,
            rotation,
            dt,
            self._acceleration,
        )
        self._elapsed += dt
        return _foot_forces(
            self._dynamics.inverse_dynamics(legs.configuration, legs.velocity, self._acceleration),
            torque,
            sensors.joint_velocity,
            self._description.dry_friction,
            self.damping,
            legs.jacobian_body,
            legs.position_body,
            rotation,
            dt,
            self._residual,
            self._speed,
            self._impulse,
        )

    def learn(self, airborne: Array, on_its_feet: bool, at_rest: bool, dt: float) -> None:
        """Refine the damping from `airborne` legs, and the payload if only feet bear the robot."""
        self.damping = _fit_damping(
            self._residual, self._speed, airborne, dt, self._motion, self.damping
        )
        if self._elapsed < PAYLOAD_PERIOD:
            return
        limits = RESTING_NEWS if at_rest else MOVING_NEWS
        weight, about_x, about_y = (
            min(max(value / GRAVITY, -limit * self._elapsed), limit * self._elapsed)
            for value, limit in zip(self._impulse.tolist(), limits, strict=True)
        )
        self._impulse[:], self._elapsed = 0.0, 0.0
        if not on_its_feet:
            return
        mass = self._description.mass
        low, high = PAYLOAD_RANGE
        self.payload = min(max(self.payload + weight / PAYLOAD_TIME, low * mass), high * mass)
        limit = MAX_SHIFT * (mass + self.payload)
        x, y, _ = self.payload_moment_body.tolist()
        self.payload_moment_body = np.array(
            [
                min(max(x - about_y / MOMENT_TIME, -limit), limit),
                min(max(y + about_x / MOMENT_TIME, -limit), limit),
                max(self.payload, 0.0) * self._description.payload_height,
            ]
        )
        self._dynamics.set_payload(self.payload, self.payload_moment_body)
