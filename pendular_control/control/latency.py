"""Measuring the loop's delay: which past command explains the torque that the motors report?"""

from __future__ import annotations

import math

import numpy as np

from pendular_control.core.compiled import kernel
from pendular_control.core.types import Array, JointCommand, State

RESOLUTION = 0.002  # s
CANDIDATES = 26  # delays from 0 to 50 ms
ASSUMED = 2  # steps, until the torques say otherwise
MEMORY = 1.0  # s
DAMPING_DOUBT = 0.7  # share by which a real motor's damping may differ from the command
CONVINCING = 0.9  # a candidate wins when its error is this share of the present one's


@kernel
def _update(
    history: Array,
    errors: Array,
    asked: Array,
    delay: int,
    last: int,
    tick: int,
    q: Array,
    dq: Array,
    torque: Array,
    sent: tuple[Array, Array, Array, Array, Array],
    obeyed: bool,
) -> int:
    """Store a command, score every candidate against the reported torque, and return the delay.

    `asked` gets the least torques that the present delay predicts, or zeros if none are reported.
    """
    size = len(history)
    for slot in range(max(min(last + 1, tick), tick - size), tick + 1):
        for i in range(5):
            for j in range(12):  # over lost samples, the last command stayed in force
                history[slot % size, i, j] = (
                    sent[i][j] if slot == tick else history[last % size, i, j]
                )
    if not obeyed or tick <= CANDIDATES or torque[0] == torque[2] == 0:
        asked[:] = 0.0
        return delay
    best = delay
    for candidate in range(CANDIDATES):
        old, miss = history[(tick - 1 - candidate) % size], 0.0
        for j in range(12):
            damping = old[3, j] * (old[1, j] - dq[j])
            total = old[4, j] + old[2, j] * (old[0, j] - q[j]) + damping
            miss += abs(torque[j] - total)
            if candidate == delay:
                asked[j] = math.copysign(max(abs(total) - DAMPING_DOUBT * abs(damping), 0.0), total)
        errors[candidate] += (miss - errors[candidate]) * RESOLUTION / MEMORY
    for candidate in range(CANDIDATES):
        best = candidate if errors[candidate] < errors[best] else best
    return best if errors[best] < CONVINCING * errors[delay] else delay


class LatencyEstimator:
    """Without torque readings it keeps its assumption."""

    def __init__(self) -> None:
        self.asked = np.zeros(12)  # N m, the least that the motors should give at the last state
        self._delay = ASSUMED
        self._history = np.zeros((2 * CANDIDATES, 5, 12))
        self._errors = np.zeros(CANDIDATES)
        self._start: float | None = None
        self._tick = -1

    def update(self, state: State, command: JointCommand, obeyed: bool = True) -> float:
        """Take in a state and the command that answers it; return the delay in seconds.

        Nothing is learnt unless the motors have `obeyed` the recent commands as they were sent.
        """
        if self._start is None:
            self._start = state.time
        last, self._tick = self._tick, round((state.time - self._start) / RESOLUTION)
        self._delay = _update(
            self._history,
            self._errors,
            self.asked,
            self._delay,
            last,
            self._tick,
            state.joint_position,
            state.joint_velocity,
            state.joint_torque,
            (command.position, command.velocity, command.kp, command.kd, command.torque),
            obeyed,
        )
        return self._delay * RESOLUTION
