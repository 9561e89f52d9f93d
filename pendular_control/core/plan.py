"""The timed plan that the planner emits and the fast loop samples."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pendular_control.core.compiled import kernel, layout_of
from pendular_control.core.types import Array, array_field
from pendular_control.core.vectors import Vector, add, clamp, row, scale, subtract

# Intervals that a plan carries: enough to outlast `control.plan_timeout`.
PLAN_INTERVALS = 6


@dataclass(slots=True)
class Plan:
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
    ground_axes: Array = array_field(3, 3)  # rows: forward, left, and the axis of the cones
    steadiness: float = 0.0  # from 0 to 1: how far a still trunk outranks a small Ḣ
    friction: float = 0.0  # the coefficient of the cones

    @property
    def footholds(self) -> Array:
        """Where each foot lands next, shape (4, 3)."""
        return self.swing_points[:, 2]

    def interval_at(self, time: float) -> int:
        """Index into `stance` and `forces` for a sensor stamp."""
        return int(np.searchsorted(self.knot_times[1:-1], time - self.time, side="right"))


PLAN = layout_of(Plan)


@kernel
def swing_at(
    times: Array, points: Array, velocities: Array, time: float
) -> tuple[Vector, Vector, Vector]:
    """Position, velocity and acceleration on one leg's swing, which is held at its ends."""
    piece = 0 if time < times[1] else 1
    span = max(times[piece + 1] - times[piece], 1e-6)
    s = clamp(time - times[piece], 0.0, span)
    start, v0, v1 = row(points, piece), row(velocities, piece), row(velocities, piece + 1)
    mean = scale(1 / span, subtract(row(points, piece + 1), start))
    second = scale(1 / span, subtract(scale(3.0, mean), add(scale(2.0, v0), v1)))
    third = scale(1 / span**2, subtract(add(v0, v1), scale(2.0, mean)))
    position = add(start, scale(s, add(v0, scale(s, add(second, scale(s, third))))))
    velocity = add(v0, scale(s, add(scale(2.0, second), scale(3 * s, third))))
    return position, velocity, add(scale(2.0, second), scale(6 * s, third))
