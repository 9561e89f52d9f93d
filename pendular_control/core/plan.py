"""The timed plan that the planner emits and the fast loop samples."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pendular_control.core.records import Packed, array_field, packed
from pendular_control.core.types import Array

# Intervals that a plan carries: enough to outlast `control.plan_timeout`.
PLAN_INTERVALS = 6
JOINT_KNOTS = 4


@packed
@dataclass
class Plan(Packed):
    """Contacts, forces and references for the near future, in `odom`.

    Times other than `time` are seconds after it. Contacts and forces are constant between knots.
    A swing is a cubic Hermite curve through three waypoints, the last being the foothold.
    """

    time: float = 0.0  # stamp of the state that it was made from
    moving: bool = False  # false once all four feet are down to stay
    knot_times: Array = array_field(PLAN_INTERVALS + 1)
    stance: Array = array_field(PLAN_INTERVALS, 4)  # 1 or 0
    feet: Array = array_field(PLAN_INTERVALS, 4, 3)  # where those in stance are
    forces: Array = array_field(PLAN_INTERVALS, 4, 3)
    com: Array = array_field(PLAN_INTERVALS + 1, 3)
    com_velocity: Array = array_field(PLAN_INTERVALS + 1, 3)
    roll_pitch_yaw: Array = array_field(PLAN_INTERVALS + 1, 3)
    angular_momentum: Array = array_field(PLAN_INTERVALS + 1, 3)
    liftoff: Array = array_field(4)  # of each leg's current or next swing
    touchdown: Array = array_field(4)
    swing_times: Array = array_field(4, 3)
    swing_points: Array = array_field(4, 3, 3)
    swing_velocities: Array = array_field(4, 3, 3)
    hdot: Array = array_field(3)  # N m, the rate of angular momentum of the first interval
    twist: Array = array_field(3)  # the ramped vx, vy and yaw rate being tracked
    heading: float = 0.0  # rad; "forward" and "left" on the ground follow it
    steadiness: float = 0.0  # `control.trunk_weight`, which the plan has allowed for
    # Each foot's friction cone. A swinging foot has that of its next foothold.
    normals: Array = array_field(PLAN_INTERVALS, 4, 3)
    frictions: Array = array_field(PLAN_INTERVALS, 4)
    tilt: float = 0.0  # rad that the behaviour needs, where that is more than usual
    jumping: bool = False  # from a jump's crouch to the end of its landing
    drag: Array = array_field(3)  # N m on top of `hdot`, for the feet's friction
    task_limited: bool = False  # the command's `hdot` would have toppled the robot
    # A `direct` plan is a motion of the joints, and has no forces.
    direct: bool = False
    joint_times: Array = array_field(JOINT_KNOTS)
    joint_position: Array = array_field(JOINT_KNOTS, 12)
    joint_velocity: Array = array_field(JOINT_KNOTS, 12)
    joint_kp: Array = array_field(JOINT_KNOTS, 12)
    joint_kd: Array = array_field(JOINT_KNOTS, 12)
    joint_torque: Array = array_field(JOINT_KNOTS, 12)

    @property
    def curves(self) -> tuple[Array, ...]:
        """A direct plan's times, then its five commands at each."""
        gains = self.joint_kp, self.joint_kd
        return self.joint_times, self.joint_position, self.joint_velocity, *gains, self.joint_torque

    @property
    def footholds(self) -> Array:
        """Where each foot lands next, shape (4, 3)."""
        return self.swing_points[:, 2]

    def interval_at(self, time: float) -> int:
        """Index into `stance` and `forces` for a sensor stamp."""
        return int(np.searchsorted(self.knot_times[1:-1], time - self.time, side="right"))
