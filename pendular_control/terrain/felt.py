"""The ground as the feet have felt it: one plane, of which nothing has been seen."""

from __future__ import annotations

import numpy as np

from pendular_control.core.config import Config
from pendular_control.core.records import Records
from pendular_control.core.seams import Patches
from pendular_control.core.types import Array, State
from pendular_control.model.robot_model import RobotModel
from pendular_control.numerics.compiled import kernel
from pendular_control.numerics.vectors import UP, row, store, vec

ANYWHERE = 1e3  # m


@kernel
def _on_plane(
    state: Records[State], points: Array, foot_radius: float
) -> tuple[Array, Array, Array, Array]:
    count, normal = len(points), vec(state[0].ground_normal)
    centres, normals, room = np.empty((count, 3)), np.empty((count, 3)), np.empty((count, 2, 2))
    for k in range(count):
        above = ((row(points, k) - state[0].ground_point) @ normal + foot_radius) / normal.z
        store(centres[k], row(points, k) - above * UP)
        store(normals[k], normal)
        room[k, 0, 0] = room[k, 1, 0] = -ANYWHERE
        room[k, 0, 1] = room[k, 1, 1] = ANYWHERE
    return centres, normals, room, np.zeros(count)


class FeltPlane:
    """The `Terrain` of a blind robot. The estimator fits the plane to the last footprints."""

    def __init__(self, config: Config, model: RobotModel) -> None:
        self._foot_radius = model.foot_radius

    def height(self, state: State, points: Array) -> Array:
        return self.patches(state, points, 0.0).centre[:, 2]

    def patches(self, state: State, points: Array, heading: float) -> Patches:
        return Patches(
            *_on_plane(state.record, np.ascontiguousarray(points, float), self._foot_radius)
        )
