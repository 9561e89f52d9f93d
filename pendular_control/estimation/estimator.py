"""The state estimator: one `State` for each `Sensors` sample."""

from __future__ import annotations

import math

import numpy as np

from pendular_control.core.compiled import kernel
from pendular_control.core.config import Config
from pendular_control.core.constants import GRAVITY
from pendular_control.core.plan import Plan
from pendular_control.core.types import Array, Sensors, State
from pendular_control.estimation.base_filter import ACCEL_BIAS, GYRO_BIAS, POSITION, BaseFilter
from pendular_control.estimation.contact import ContactEstimator
from pendular_control.estimation.ground import GroundEstimator
from pendular_control.estimation.kinematics import LegKinematics
from pendular_control.estimation.loads import LoadObserver
from pendular_control.model.description import go1_description
from pendular_control.model.dynamics import Dynamics

FIRST_STEP = 0.002  # s assumed before the first sample
MAX_STEP = 0.05  # s; an IMU sample says nothing about a longer gap
PLAN_LIFETIME = 0.3  # s after which a plan says nothing about contact
# Beyond these a reading is corrupt, not merely large.
MAX_ANGLE, MAX_RATE, MAX_FORCE = 10.0, 1e3, 1e5
LONGEST_FLIGHT = 0.4  # s
RESTING_TIME = 0.25  # s on all four feet
STANDING_HEIGHT = 0.8  # thigh lengths; any lower and the trunk or knees may bear weight


@kernel
def _within(values: Array, limit: float) -> bool:
    inside = True
    for value in values:
        inside = inside and abs(value) <= limit  # a NaN fails too
    return inside


def _is_usable(sensors: Sensors) -> bool:
    orientation = sensors.orientation_xyzw
    return (
        math.isfinite(sensors.time)
        and _within(sensors.joint_position, MAX_ANGLE)
        and _within(sensors.joint_velocity, MAX_RATE)
        and _within(sensors.angular_velocity, MAX_RATE)
        and _within(sensors.linear_acceleration, MAX_RATE)
        and (sensors.joint_torque is None or _within(sensors.joint_torque, MAX_RATE))
        and (sensors.foot_force is None or _within(sensors.foot_force, MAX_FORCE))
        and (orientation is None or (_within(orientation, 10.0) and not _within(orientation, 0.01)))
    )


class StateEstimator:
    """Fuses the IMU, the legs and whatever else the robot reports.

    `odom` starts on the ground below the trunk. A sample that is corrupt or repeats its stamp is
    counted in `skipped`, and an earlier stamp than the last starts the estimate afresh.
    """

    def __init__(self, config: Config | None = None) -> None:
        self._description = go1_description()
        self._dynamics = Dynamics(self._description)
        self._legs = LegKinematics(self._description)
        self.configure(config or Config())
        self.reset()
        self._warm_up()

    def configure(self, config: Config) -> None:
        """Use new settings from the next sample on."""
        self._settings = config.estimator
        self._max_friction = config.planner.friction

    def reset(self) -> None:
        """Forget everything."""
        self.state = State()
        self.skipped = 0

    def update(self, sensors: Sensors, plan: Plan | None = None) -> State:
        """The state at `sensors`, or the previous one if the sample is skipped."""
        previous = self.state
        if not _is_usable(sensors) or (previous.valid and sensors.time == previous.time):
            self.skipped += 1
            return previous
        if previous.valid and sensors.time > previous.time:
            dt = min(sensors.time - previous.time, MAX_STEP)
            self._filter.predict(sensors, dt, self._settings)
        else:
            dt = FIRST_STEP
            self._start(sensors)
        if plan is not None and not 0 <= sensors.time - plan.time <= PLAN_LIFETIME:
            plan = None
        self.state = self._correct(sensors, plan, dt)
        return self.state

    def _start(self, sensors: Sensors) -> None:
        description, legs = self._description, self._legs
        self._filter = base = BaseFilter(sensors, description.imu_position)
        self._ground, self._unsupported = GroundEstimator(), 0.0
        self._contact = ContactEstimator(description.mass * GRAVITY)
        q, dq = sensors.joint_position, sensors.joint_velocity
        legs.measure(q, dq, sensors.angular_velocity, base.mean, base.rotation, self._ground.normal)
        feet = legs.place(q, dq, base.mean, base.rotation)[2]
        base.mean[POSITION, 2] += description.foot_radius - feet[:, 2].min()
        self._loads = LoadObserver(description, self._dynamics, legs.velocity)

    def _correct(self, sensors: Sensors, plan: Plan | None, dt: float) -> State:
        base, legs, ground, loads = self._filter, self._legs, self._ground, self._loads
        contacts, settings = self._contact, self._settings
        q, dq, torque = sensors.joint_position, sensors.joint_velocity, sensors.joint_torque

        legs.measure(q, dq, sensors.angular_velocity, base.mean, base.rotation, ground.normal)
        contacts.read(sensors.time, plan, sensors.foot_force, dt)
        if torque is None:
            force = np.outer(contacts.sensed_load, ground.normal)
        else:
            legs.place(q, dq, base.mean, base.rotation)
            force = loads.foot_forces(
                sensors, torque, legs, base.rotation, base.mean[ACCEL_BIAS], dt
            )
        contact = contacts.fuse(
            force, torque is not None, legs.position_body, base.rotation, ground.normal, dt
        )
        youngest, oldest = min(ages := contacts.age.tolist()), max(ages)
        self._unsupported = 0.0 if oldest > 0 else self._unsupported + dt
        held = self._unsupported > LONGEST_FLIGHT  # so it lies on its belly, or is hung up
        base.correct(sensors, legs.sole_velocity_body, contact, contacts.age, held, settings)
        position, velocity, feet, feet_velocity = legs.place(q, dq, base.mean, base.rotation)
        if held:
            ground.forget()
        ground.update_plane(feet, feet_velocity, contacts.age, dt)
        if settings.level_floor:
            base.mean[POSITION, 2] += ground.level(dt)
        friction = self._max_friction
        if torque is not None and settings.adapt:
            raised = (
                position[2] - ground.point[2] > STANDING_HEIGHT * self._description.thigh_length
            )
            loads.learn(contacts.airborne, raised and oldest > 0, youngest > RESTING_TIME, dt)
            ground.update_friction(
                base.mean, base.rotation, legs.sole_velocity_body, force, contacts.age, dt, friction
            )
            friction = ground.friction
        mass, com, com_velocity, momentum, inertia = self._dynamics.centroidal(
            legs.configuration, legs.velocity
        )
        return State(
            time=sensors.time,
            valid=True,
            position=position,
            velocity=velocity,
            rotation=base.rotation,
            angular_velocity_body=legs.angular_velocity_body,
            joint_position=q.copy(),
            joint_velocity=dq.copy(),
            joint_torque=np.zeros(12) if torque is None else torque.copy(),
            foot_position=feet,
            foot_velocity=feet_velocity,
            foot_force=force,
            contact=contact,
            mass=mass,
            com=com,
            com_velocity=com_velocity,
            angular_momentum=momentum,
            inertia=inertia,
            ground_normal=ground.normal,
            ground_point=ground.point,
            ground_roughness=ground.roughness,
            ground_friction=friction,
            payload=loads.payload,
            payload_moment_body=loads.payload_moment_body,
            joint_damping=loads.damping,
            gyro_bias=base.mean[GYRO_BIAS].copy(),
            accel_bias=base.mean[ACCEL_BIAS].copy(),
        )

    def _warm_up(self) -> None:
        """Compile every kernel now, not while the robot moves."""
        settings, self._settings = self._settings, Config().estimator
        for orientation in (None, np.array([0.0, 0.0, 0.0, 1.0])):
            for time in (0.0, FIRST_STEP):
                sensors = Sensors(
                    time=time,
                    joint_position=self._description.home,
                    joint_velocity=np.zeros(12),
                    joint_torque=np.zeros(12),
                    orientation_xyzw=orientation,
                    angular_velocity=np.zeros(3),
                    linear_acceleration=np.array([0.0, 0.0, GRAVITY]),
                    foot_force=np.zeros(4),
                )
                self.update(sensors, Plan())
        self._settings = settings
        self.reset()
