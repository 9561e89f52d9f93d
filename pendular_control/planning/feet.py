"""Each foot's story: where it stands, where it is going, and what to do when the ground differs."""

from __future__ import annotations

import numpy as np

from pendular_control.core.types import Array, State
from pendular_control.planning.gait import SPELLS, GaitSchedule
from pendular_control.planning.swing import redraw_swings

CARRY = 0.0  # share of the body's velocity that a foot keeps as it lifts and lands
EARLY_FROM = 0.6  # share of the swing after which contact ends it
SURE_CONTACT = 0.8


class Feet:
    """Places of contact and swing curves. Times are seconds from the moment a plan takes effect."""

    def __init__(self, state: State) -> None:
        self.places = np.repeat(state.foot_position[:, None], SPELLS, axis=1)
        self.extra_lift = 0.0
        self.times = np.tile([1.0, 2.0, 3.0], (4, 1))
        self.points = np.repeat(state.foot_position[:, None], 3, axis=1)
        self.velocities = np.zeros((4, 3, 3))
        self._apex, self._rise_share = np.zeros(4), np.full(4, 0.5)
        self._since_landing = [1.0] * 4

    def follow(
        self, state: State, schedule: GaitSchedule, latency: float, reflexes: bool, dt: float
    ) -> None:
        """Advance the schedule, and bring it and the standing places in line with what is felt."""
        was_swinging = list(schedule.swinging)
        schedule.advance(dt)
        for leg in range(4):
            if schedule.swinging[leg] and reflexes:
                early = schedule.progress(leg, -latency) > EARLY_FROM
                if early and state.contact[leg] > SURE_CONTACT:
                    schedule.land(leg)
                    self._since_landing[leg], was_swinging[leg] = latency, False
            if schedule.swinging[leg]:
                continue
            self._since_landing[leg] = 0.0 if was_swinging[leg] else self._since_landing[leg] + dt
            # Until the delay has passed, the foot that is measured is still on its way.
            arrived = self._since_landing[leg] + 0.005 >= latency
            self.places[leg, 0] = state.foot_position[leg] if arrived else self.points[leg, 2]

    def redraw(
        self, liftoff: Array, touchdown: Array, lift: float, velocity: Array, dt: float
    ) -> None:
        """Aim every swing at its place in `places`."""
        carry = (CARRY * float(velocity[0]), CARRY * float(velocity[1]), 0.0)
        self.times, self.points, self.velocities = redraw_swings(
            self.times,
            self.points,
            self.velocities,
            dt,
            liftoff,
            touchdown,
            self.places,
            lift + self.extra_lift,
            carry,
            self._apex,
            self._rise_share,
        )
