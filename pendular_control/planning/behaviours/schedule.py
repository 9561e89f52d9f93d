"""When each foot lifts and lands.

One phase, in strides, drives all legs, so a change of period re-times everything at once. Each
leg lengthens or shortens its next stride a little to reach its place in the gait. That is why
any gait can follow any other at any moment.
"""

from __future__ import annotations

import math

import numpy as np

from pendular_control.core.reference import NEVER
from pendular_control.core.types import Array
from pendular_control.planning.gait import Gait

MAX_CORRECTION = 0.17  # share by which one stride may stretch or shrink to change gait
RETIMING = 0.05  # s, smoothing of stance and swing times
FIRST_LIFTOFF = 0.03  # s after the request, so that the planner can unload the foot
MAX_DUTY = 0.95


class GaitSchedule:
    """The legs' timetable."""

    def __init__(self, gait: Gait) -> None:
        self.stepping = False
        self.swinging = [False] * 4
        self._gait = gait
        self._offsets = list(self._gait.offsets)
        self.stance_time, self.swing_time = self._gait.stance_time, self._gait.swing_time
        self._phase = 0.0
        self._landed = [0.0] * 4  # phases of the last touchdown, and of the current or next swing
        self._lift = [math.inf] * 4
        self._land = [math.inf] * 4
        self._due = [math.inf] * 4  # the touchdown in the rhythm, which a wait parts from `_land`

    @property
    def moving(self) -> bool:
        return self.stepping or any(self.swinging)

    @property
    def period(self) -> float:
        return self.stance_time + self.swing_time

    def start(self, gait: Gait, stance_time: float, swing_time: float) -> None:
        """Begin stepping from all four feet down."""
        self.stepping, self._gait, self._offsets = True, gait, list(gait.offsets)
        self.stance_time, self.swing_time = stance_time, swing_time
        first = min(gait.offsets)
        self._phase = first + (stance_time - FIRST_LIFTOFF) / self.period
        self._landed = [first + (offset - first) % 1 for offset in gait.offsets]
        for leg in range(4):
            self._book(leg)

    def halt(self) -> None:
        """Let swinging feet land, and lift no more."""
        self.stepping = False
        for leg in range(4):
            if not self.swinging[leg]:
                self._book(leg)

    def advance(self, dt: float) -> None:
        """Let time pass."""
        self._phase += dt / self.period
        for leg in range(4):
            if self._phase >= self._land[leg]:
                self.land(leg)
            self.swinging[leg] = self._phase >= self._lift[leg]

    def retime(self, gait: Gait, stance_time: float, swing_time: float, dt: float) -> None:
        """Head for this pattern and timing."""
        if gait != self._gait:
            self._gait, self._offsets = gait, self._nearest_alignment(gait)
        blend = dt / (RETIMING + dt)
        self.stance_time += blend * (stance_time - self.stance_time)
        self.swing_time += blend * (swing_time - self.swing_time)
        for leg in range(4):
            if not self.swinging[leg]:
                self._book(leg)
            elif self._land[leg] == math.inf and gait.stances[leg]:  # it was held up
                self._lift[leg] = self._phase - 1e-6
                self._land[leg] = self._due[leg] = self._phase + self.swing_time / self.period

    def progress(self, leg: int, ahead: float = 0.0) -> float:
        """Share of its swing that a leg has done, `ahead` seconds from now."""
        phase = self._phase + ahead / self.period
        return (phase - self._lift[leg]) / (self._land[leg] - self._lift[leg])

    def land(self, leg: int) -> None:
        """End a swing now. Its stance ends when it would have, so the rhythm is kept."""
        self.swinging[leg], self._landed[leg] = False, self._due[leg]
        self._book(leg)

    def time_to_land(self, leg: int) -> float:
        return (self._land[leg] - self._phase) * self.period

    def wait_for(self, late_leg: int, seconds: float) -> None:
        """Hold the rhythm back for one leg. Other swinging feet still land on time."""
        delay = seconds / self.period
        self._phase -= delay
        for leg in range(4):
            if self.swinging[leg]:
                self._lift[leg] -= delay
                self._land[leg] -= 0.0 if leg == late_leg else delay

    def spells(self) -> tuple[Array, Array]:
        """Start and end of each leg's spells of contact, in seconds from now.

        Spell 0 is the present one, which for a swinging leg ended in the past.
        """
        phases: list[float] = []
        for leg in range(4):
            lift, land = self._next_swing(leg, self._due[leg])
            last_lift, _ = self._next_swing(leg, land)
            phases += -math.inf, self._land[leg], land, self._lift[leg], lift, last_lift
        times = np.minimum((np.array(phases) - self._phase) * self.period, NEVER).reshape(4, 2, 3)
        return times[:, 0], times[:, 1]

    def _book(self, leg: int) -> None:
        lift, land = self._next_swing(leg, self._landed[leg])
        # A liftoff that re-timing has moved into the past happens now, with its swing whole.
        late = max(self._phase - lift, 0.0)
        self._lift[leg], self._land[leg] = lift + late, land + late
        self._due[leg] = land + late

    def _next_swing(self, leg: int, landed: float) -> tuple[float, float]:
        if not self.stepping or landed == math.inf:
            return math.inf, math.inf
        share, usual = (
            self._gait.stances[leg],
            self.stance_time / (self.stance_time + self.swing_time),
        )
        if not share:  # it is held up, from the end of a usual stance
            return landed + usual, math.inf
        error = math.remainder(self._offsets[leg] - landed, 1.0)
        stride = 1 + (
            error if abs(error) < MAX_CORRECTION else math.copysign(MAX_CORRECTION, error)
        )
        return landed + stride * min(share * usual, MAX_DUTY), landed + stride

    def _nearest_alignment(self, gait: Gait) -> list[float]:
        """The gait's offsets, shifted so that the legs have least to correct."""
        gaps = [old - new for old, new in zip(self._offsets, gait.offsets, strict=True)]
        shift = min(
            (step / 16 + gaps[0] for step in range(16)),
            key=lambda trial: sum(math.remainder(gap - trial, 1.0) ** 2 for gap in gaps),
        )
        return [offset + shift for offset in gait.offsets]
