"""A made-up state and sample for warming kernels up and for tests."""

from __future__ import annotations

import numpy as np

from pendular_control.core.constants import GRAVITY
from pendular_control.core.types import Sensors, State
from pendular_control.model.dynamics import Dynamics
from pendular_control.model.robot_model import RobotModel


def resting_state(robot: RobotModel, friction: float = 0.6) -> State:
    """The robot standing still in its home pose, on level ground at height zero."""
    home, feet, position = robot.home, robot.home_feet, np.array([0.0, 0.0, robot.height])
    mass, com, _, _, inertia = Dynamics(robot).centroidal(
        np.r_[position, 0.0, 0.0, 0.0, 1.0, home], np.zeros(18)
    )
    return State(
        valid=True,
        position=position,
        joint_position=home,
        foot_position=feet + position,
        foot_force=np.tile([0.0, 0.0, mass * GRAVITY / 4], (4, 1)),
        contact=np.ones(4),
        mass=mass,
        com=com,
        inertia=inertia,
        ground_normal=np.array([0.0, 0.0, 1.0]),
        ground_point=np.array([0.0, 0.0, robot.foot_radius]),
        ground_friction=friction,
        joint_damping=robot.damping,
    )


def resting_sample(robot: RobotModel) -> Sensors:
    """What a robot with only the sensors that it must have senses then."""
    return Sensors(
        time=0.0,
        joint_position=robot.home,
        joint_velocity=np.zeros(12),
        angular_velocity=np.zeros(3),
        linear_acceleration=GRAVITY * robot.imu_rotation[2],
    )
