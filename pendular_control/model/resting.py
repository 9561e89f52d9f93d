"""A made-up state for warming kernels up and for tests."""

from __future__ import annotations

import numpy as np

from pendular_control.core.constants import GRAVITY
from pendular_control.core.types import State
from pendular_control.model.description import Description
from pendular_control.model.dynamics import Dynamics
from pendular_control.model.legs import foot_position, leg_angles, leg_geometry


def resting_state(description: Description, friction: float = 0.6) -> State:
    """The robot standing still in its home pose, on level ground at height zero."""
    geometry, home = leg_geometry(description), description.home
    feet = np.array(
        [foot_position(geometry[leg], leg_angles(home, leg), np.empty((3, 3))) for leg in range(4)]
    )
    position = np.array([0.0, 0.0, description.foot_radius - feet[0, 2]])
    mass, com, _, _, inertia = Dynamics(description).centroidal(
        np.r_[position, 0.0, 0.0, 0.0, 1.0, home], np.zeros(18)
    )
    return State(
        valid=True,
        position=position,
        joint_position=home.copy(),
        foot_position=feet + position,
        foot_force=np.tile([0.0, 0.0, mass * GRAVITY / 4], (4, 1)),
        contact=np.ones(4),
        mass=mass,
        com=com,
        inertia=inertia,
        ground_normal=np.array([0.0, 0.0, 1.0]),
        ground_point=np.array([0.0, 0.0, description.foot_radius]),
        ground_friction=friction,
        joint_damping=description.damping.copy(),
    )
