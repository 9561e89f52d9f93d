"""All that is shown of one instant, whether it comes from a trial, a graph or a recording."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from pendular_control.core.errors import InputError
from pendular_control.core.plan import Plan
from pendular_control.core.types import Array, Mode, State
from pendular_control.model.robot_model import RobotModel
from pendular_control.robot.shapes import Shapes
from pendular_control.telemetry.overlay import ground_shapes, overlay, push_arrow
from pendular_control.terrain.height_map import HeightMap


class Notice(NamedTuple):
    """Something amiss. `level` is that of a DiagnosticStatus."""

    level: int
    source: str
    text: str


@dataclass(frozen=True)
class Moment:
    """`forces` are the commanded ones, and `truth` a simulated trunk's xyz and xyzw."""

    time: float
    state: State
    plan: Plan | None
    forces: Array
    mode: Mode | None = None
    truth: Array | None = None
    ground: HeightMap | None = None
    notices: tuple[Notice, ...] = ()
    push: Array | None = None  # N

    @property
    def heading(self) -> float:
        """The estimated yaw."""
        return math.atan2(self.state.rotation[1, 0], self.state.rotation[0, 0])

    def qpos(self, robot: RobotModel) -> Array:
        """The pose in which to draw the robot, as `Stage.pose` takes it."""
        state, truth = self.state, self.truth
        xyzw = Rotation.from_matrix(state.rotation).as_quat() if truth is None else truth[3:]
        return np.concatenate((self._anchor(robot), np.roll(xyzw, 1), state.joint_position))

    def shapes(self, robot: RobotModel) -> list[Shapes]:
        """All that is drawn over the robot in that pose."""
        state, anchor, groups = self.state, self._anchor(robot), []
        with suppress(InputError):  # a fallen robot's forces may have no pivot
            groups += overlay(robot, state, self.plan, self.forces, anchor)
        if self.ground:
            groups += ground_shapes(self.ground, state.position, anchor=anchor)
        if self.push is not None and self.push.any():
            groups.append(push_arrow(anchor, self.push))
        return [
            g if np.isfinite(g.points).all() else replace(g, points=g.points[:0]) for g in groups
        ]

    def _anchor(self, robot: RobotModel) -> Array:
        """A real robot's ground is not known, so the floor is put under its lowest foot."""
        if self.truth is not None:
            return self.truth[:3]
        state = self.state
        floor = min(state.ground_point[2], state.foot_position[:, 2].min()) - robot.foot_radius
        return state.position - (0, 0, floor)
