"""One moment of the controller, with what both the monitor and the overlay derive from it."""

from __future__ import annotations

import numpy as np

from pendular_control.centroidal import virtual_pivot, zero_moment_point
from pendular_control.core.plan import Plan
from pendular_control.core.types import Array, State
from pendular_control.model.robot_model import RobotModel

MIN_LOAD = 1.0  # N on the ground, below which the robot is in flight


class Snapshot:
    """`forces` are the commanded ones, shape (4, 3). A plan that has run out counts as none."""

    def __init__(self, robot: RobotModel, state: State, plan: Plan | None, forces: Array) -> None:
        self.state, self.forces = state, forces
        self.plan = plan if plan and state.time - plan.time <= plan.knot_times[-1] else None
        self.normal = state.ground_normal
        self.sole = robot.foot_radius * self.normal
        self.contacts = state.foot_position - self.sole
        self.ground = state.ground_point - self.sole
        self.net_force = forces.sum(axis=0)
        self.loaded = bool(self.net_force @ self.normal > MIN_LOAD)
        self.stance = np.asarray(forces.any(axis=1))
        self.planned_forces = np.zeros((4, 3))
        self.cone_axes = np.tile(self.normal, (4, 1))
        self.frictions = np.full(4, state.ground_friction)
        if self.plan and not self.plan.direct:
            k = self.plan.interval_at(state.time)
            self.planned_forces = self.plan.forces[k]
            self.cone_axes, self.frictions = self.plan.normals[k], self.plan.frictions[k]

    def virtual_pivot(self) -> Array:
        """Of the commanded forces. In flight, the point of the ground under the centre of mass."""
        force = self.net_force if self.loaded else self.normal
        return virtual_pivot(self.state.com, force, normal=self.normal, ground=self.ground)

    def zmp(self) -> Array:
        """Of the commanded forces. In flight, the same point as `virtual_pivot`."""
        if not self.loaded:
            return self.virtual_pivot()
        return zero_moment_point(self.contacts, self.forces, normal=self.normal, ground=self.ground)
