"""A depth camera on the simulated robot. It casts rays, and so needs no OpenGL."""

from __future__ import annotations

import math
from collections import deque

import mujoco
import numpy as np

from pendular_control.core.config import Config
from pendular_control.core.scan import Scan
from pendular_control.core.types import Array
from pendular_control.model.fitting import fitted
from pendular_control.robot.sim.simulator import Simulator
from pendular_control.terrain.mounting import camera_pose

# These figures are assumed. They are of the order of a small stereo camera's.
_COLUMNS, _ROWS = 64, 56
_WIDTH, _HEIGHT = math.radians(87), math.radians(72)
_NEAREST, _FARTHEST = 0.15, 3.0  # m, on a Go1
_NOISE, _HOLES, _STRAYS = 0.01, 0.03, 0.002  # shares of the range and of the rays, at `sim.noise` 1
PERIOD, DELAY = 1 / 15, 0.05  # s


class Camera:
    """It is mounted as the `terrain` settings say, and sees the robot's own body too."""

    def __init__(self, simulator: Simulator, config: Config) -> None:
        pose = camera_pose(fitted(config, simulator.description).terrain)
        left, up = np.meshgrid(
            np.linspace(1, -1, _COLUMNS) * math.tan(_WIDTH / 2),
            np.linspace(1, -1, _ROWS) * math.tan(_HEIGHT / 2),
        )
        rays = np.column_stack([np.ones(left.size), left.ravel(), up.ravel()])
        self._rays = rays / np.linalg.norm(rays, axis=1, keepdims=True) @ pose[:3, :3].T
        self._origin, self._simulator = pose[:3, 3], simulator
        self._rng = np.random.default_rng(simulator.settings.seed)
        self._on_the_way: deque[Scan] = deque()
        self._slot = 0

    def poll(self, time: float) -> Scan | None:
        """The scan that arrives now, if one does. Call it with the stamp of every sample."""
        slot, self._slot = self._slot, int(time // PERIOD)
        if slot != self._slot:
            self._on_the_way.append(Scan(time=time, points=self.points(), origin=self._origin))
        if self._on_the_way and self._on_the_way[0].time + DELAY <= time:
            return self._on_the_way.popleft()
        return None

    def points(self) -> Array:
        """What it sees now, in the trunk's frame. NaN is no return."""
        simulator, rng, count = self._simulator, self._rng, len(self._rays)
        data, trunk, noise = simulator.data, simulator.trunk, simulator.settings.noise
        rotation, ranges = data.xmat[trunk].reshape(3, 3), np.empty(count)
        mujoco.mj_multiRay(
            m=simulator.model,
            d=data,
            pnt=data.xpos[trunk] + rotation @ self._origin,
            vec=(self._rays @ rotation.T).ravel(),
            geomgroup=None,
            flg_static=True,
            bodyexclude=-1,
            geomid=np.empty(count, np.int32),
            dist=ranges,
            normal=None,
            nray=count,
            cutoff=mujoco.mjMAXVAL,
        )
        ranges *= 1 + rng.normal(0, _NOISE * noise, count)
        strays = rng.random(count) < _STRAYS * noise
        ranges[strays] *= rng.uniform(0.3, 1.0, strays.sum())
        size = simulator.description.scale.length
        lost = (ranges < _NEAREST * size) | (ranges > _FARTHEST * size)
        ranges[lost | (rng.random(count) < _HOLES * noise)] = np.nan
        return np.asarray(self._origin + self._rays * ranges[:, None])
