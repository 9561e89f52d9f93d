"""Notices a motor that does not deliver the torque that it is asked for."""

from __future__ import annotations

import math

import numpy as np

from pendular_control.core.compiled import kernel
from pendular_control.core.constants import JOINT_NAMES
from pendular_control.core.types import Array, State
from pendular_control.model.description import Description

PERSISTENCE = 0.2  # s for which a motor must fall short; longer than a sensor takes to be frozen
LEAST_SHARE = 0.35  # of the torque asked for
NOTICEABLE = 0.05  # share of the rated torque below which friction and noise hide a loss
CERTAIN = 0.1  # share of the rated torque that the guard lets through, however it is set
MAX_STEP = 0.01  # s that one sample may count for
FADING_SPEED = 0.7  # share of the rated speed from which a sound motor weakens too


@kernel
def _worst(
    failing: Array, asked: Array, reported: Array, dq: Array, rated: Array, dt: float
) -> tuple[int, bool]:
    """Time how long each motor has fallen short. Returns the longest, and if any delivers."""
    worst, alive = 0, False
    for j in range(12):
        wanted = abs(asked[j]) / rated[0, j]
        if wanted > NOTICEABLE and abs(dq[j]) < FADING_SPEED * rated[1, j]:
            delivered = math.copysign(1.0, asked[j]) * reported[j] / rated[0, j]
            short = delivered < min(LEAST_SHARE * wanted, 0.9 * CERTAIN)
            failing[j] = max(failing[j] + (dt if short else -dt), 0.0)
            alive = alive or not short
        worst = j if failing[j] > failing[worst] else worst
    return worst, alive


class MotorWatch:
    """It needs the torques that the motors report, and says nothing without them."""

    def __init__(self, robot: Description) -> None:
        self._rated = np.array([robot.torque_limit, robot.speed_limit])
        self._failing = np.zeros(12)  # s

    def reset(self) -> None:
        """Start again, as the motors are no longer driven."""
        self._failing[:] = 0.0

    def fault(self, state: State, asked: Array, dt: float, rising: bool) -> str:
        """Take in a state and the torques that should act in it; say which motor fails, if any."""
        reported, speed = state.joint_torque, state.joint_velocity
        dead, alive = _worst(self._failing, asked, reported, speed, self._rated, min(dt, MAX_STEP))
        if rising and not alive:  # a bridge holds every command back until it is told to stand
            self.reset()
        if self._failing[dead] <= PERSISTENCE:
            return ""
        others = np.count_nonzero(self._failing > PERSISTENCE / 2) - 1
        also = f", nor do {others} others" if others > 1 else ""
        return f"the motor of {JOINT_NAMES[dead]} does not deliver its torque{also}"
