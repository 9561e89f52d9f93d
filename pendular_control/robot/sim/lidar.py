"""A planar lidar on the simulated robot's back."""

from __future__ import annotations

import mujoco
import numpy as np

from pendular_control.core.types import Array
from pendular_control.robot.sim.simulator import Simulator

_BEAMS = 360
_CLEARANCE = 0.05  # m above a payload's centre, on a Go1, which is above the payload
_NOISE = 0.01  # m at `sim.noise` = 1; assumed


class Lidar:
    """It has the trunk's axes, so it sees the floor when the trunk leans."""

    period = 0.1  # s
    nearest, farthest = 0.1, 12.0  # m

    def __init__(self, simulator: Simulator) -> None:
        robot = simulator.description
        self.mount = np.array([0, 0, robot.payload_height + _CLEARANCE * robot.scale.length])
        self.angles = np.linspace(-np.pi, np.pi, _BEAMS, endpoint=False)
        self._beams = np.c_[np.cos(self.angles), np.sin(self.angles), np.zeros(_BEAMS)]
        self._simulator, self._rng = simulator, np.random.default_rng(simulator.settings.seed)

    def scan(self) -> Array:
        """Each beam's range. As REP 117 has it, −∞ is too near and +∞ is nothing in reach."""
        simulator, hit = self._simulator, np.zeros(1, np.int32)
        model, data, trunk = simulator.model, simulator.data, simulator.trunk
        rotation = data.xmat[trunk].reshape(3, 3)
        origin = data.xpos[trunk] + rotation @ self.mount
        beams = self._beams @ rotation.T
        ranges = np.array(
            [mujoco.mj_ray(model, data, origin, x, None, 1, trunk, hit) for x in beams]
        )
        ranges[ranges < 0] = np.inf
        ranges += self._rng.normal(0, _NOISE * simulator.settings.noise, _BEAMS)
        ranges[ranges > self.farthest] = np.inf
        ranges[ranges < self.nearest] = -np.inf
        return ranges
