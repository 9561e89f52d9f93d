"""The commands of `sim.random_commands`: a new gait and velocity every few seconds."""

from __future__ import annotations

import numpy as np

from pendular_control.core.scale import Scale
from pendular_control.core.types import Command

HELD = (1.0, 5.0)  # s, the least and the most that a command lasts
# For a Go1: the least and the most vx, then the largest vy and yaw rate.
ENVELOPES = {
    "stand": (0.0, 0.0, 0.0, 0.0),
    "walk": (-0.2, 0.3, 0.15, 0.5),
    "trot": (-1.0, 2.5, 0.5, 1.5),
    "pace": (-0.4, 1.0, 0.2, 0.6),
    "bound": (-0.4, 1.5, 0.2, 0.6),
    "pronk": (-0.3, 0.5, 0.2, 0.6),
    "gallop": (-0.3, 1.5, 0.2, 0.6),
}


class RandomCommands:
    """A trial's script. Call it with times that do not go back."""

    def __init__(self, seed: int, scale: Scale) -> None:
        self._rng = np.random.default_rng(seed)
        self._pace = scale.speed, scale.speed, scale.speed, 1 / scale.time
        self._command, self._until = Command(), 0.0

    def __call__(self, time: float) -> Command:
        if time >= self._until:
            rng = self._rng
            gait = str(rng.choice(list(ENVELOPES)))
            back, ahead, side, turn = np.multiply(ENVELOPES[gait], self._pace)
            vx, vy, yaw_rate = rng.uniform((back, -side, -turn), (ahead, side, turn)).tolist()
            self._command, self._until = Command(vx, vy, yaw_rate, gait), time + rng.uniform(*HELD)
        return self._command
