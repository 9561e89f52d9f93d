"""Measuring the loop's delay: which past command explains the torque that the motors report?"""

from __future__ import annotations

import numpy as np

from pendular_control.core.compiled import kernel
from pendular_control.core.types import Array, JointCommand, State

RESOLUTION = 0.002  # s
CANDIDATES = 26  # delays from 0 to 50 ms
ASSUMED = 2  # steps, until the torques say otherwise
MEMORY = 1.0  # s
CONVINCING = 0.9  # a candidate wins when its error is this share of the present one's


@kernel
def _score(history: Array, tick: int, q: Array, dq: Array, torque: Array, errors: Array) -> int:
    best = 0
    for delay in range(CANDIDATES):
        sent, miss = history[(tick - 1 - delay) % len(history)], 0.0
        for j in range(12):
            pd = sent[2, j] * (sent[0, j] - q[j]) + sent[3, j] * (sent[1, j] - dq[j])
            miss += abs(torque[j] - sent[4, j] - pd)
        errors[delay] += (miss - errors[delay]) * RESOLUTION / MEMORY
        best = delay if errors[delay] < errors[best] else best
    return best


@kernel
def _record(
    history: Array, last: int, tick: int, rows: tuple[Array, Array, Array, Array, Array]
) -> None:
    """Store a command. Over lost samples, the one before it stayed in force."""
    size = len(history)
    for slot in range(max(last + 1, tick - size), tick + 1):
        for i in range(5):
            for j in range(12):
                held = history[last % size, i, j]
                history[slot % size, i, j] = rows[i][j] if slot == tick else held


class LatencyEstimator:
    """Without torque readings it keeps its assumption."""

    def __init__(self) -> None:
        self._delay = ASSUMED
        self._history = np.zeros((2 * CANDIDATES, 5, 12))
        self._errors = np.zeros(CANDIDATES)
        self._start: float | None = None
        self._tick = -1

    @property
    def latency(self) -> float:
        return self._delay * RESOLUTION

    def update(self, state: State, command: JointCommand) -> None:
        """Take in a state and the command that answers it."""
        if self._start is None:
            self._start = state.time
        tick = max(round((state.time - self._start) / RESOLUTION), self._tick)
        rows = (command.position, command.velocity, command.kp, command.kd, command.torque)
        _record(self._history, min(self._tick, tick - 1), tick, rows)
        self._tick = tick
        if tick <= CANDIDATES or state.joint_torque[0] == state.joint_torque[2] == 0:
            return
        q, dq, errors = state.joint_position, state.joint_velocity, self._errors
        best = _score(self._history, tick, q, dq, state.joint_torque, errors)
        if best != self._delay and errors[best] < CONVINCING * errors[self._delay]:
            self._delay = best
