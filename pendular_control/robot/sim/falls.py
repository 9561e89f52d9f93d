"""Random falls, from which to try `recover`."""

from __future__ import annotations

import math

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from pendular_control.robot.sim.body import wxyz_of
from pendular_control.robot.sim.simulator import Simulator

LEAST_ROLL, MOST_PITCH = 1.6, 0.5  # rad
HEIGHT = (0.7, 1.0)  # leg lengths
TRIES = 1000


def drop(simulator: Simulator, rng: np.random.Generator) -> None:
    """Let go of the robot in the air, side or back down, with every joint at a random angle."""
    robot, data = simulator.description, simulator.data
    data.qvel[:] = 0.0
    for _ in range(TRIES):
        roll = rng.uniform(LEAST_ROLL, math.tau - LEAST_ROLL)
        angles = roll, rng.uniform(-MOST_PITCH, MOST_PITCH), rng.uniform(-math.pi, math.pi)
        data.qpos[2] = robot.leg_length * rng.uniform(*HEIGHT)
        data.qpos[3:7] = wxyz_of(Rotation.from_euler("xyz", angles).as_matrix())
        data.qpos[7:] = rng.uniform(robot.command_lower, robot.command_upper)
        mujoco.mj_forward(simulator.model, data)
        if not data.ncon:  # no leg lies inside another, or in the ground
            return
