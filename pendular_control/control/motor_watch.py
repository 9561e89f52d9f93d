"""Notices a motor that does not deliver the torque that it is asked for.

It needs the torques that the motors report, and says nothing without them.
"""

from __future__ import annotations

import math

from pendular_control.core.types import Array, State
from pendular_control.model.robot_model import Robot
from pendular_control.numerics.compiled import inner

PERSISTENCE = 0.2  # s for which a motor must fall short; longer than a sensor takes to be frozen
LEAST_SHARE = 0.35  # of the torque asked for
NOTICEABLE = 0.05  # share of the rated torque below which friction and noise hide a loss
CERTAIN = 0.1  # share of the rated torque that the guard lets through, however it is set
MAX_STEP = 0.01  # s that one sample may count for
FADING_SPEED = 0.7  # share of the rated speed from which a sound motor weakens too


@inner
def time_shortfalls(failing: Array, asked: Array, state: State, robot: Robot, dt: float) -> bool:
    """Add to the time for which each motor has fallen short, and say whether any delivers."""
    alive, step = False, min(dt, MAX_STEP)
    for j in range(12):
        wanted = abs(asked[j]) / robot.torque_limit[j]
        if (
            wanted > NOTICEABLE
            and abs(state.joint_velocity[j]) < FADING_SPEED * robot.speed_limit[j]
        ):
            delivered = math.copysign(1.0, asked[j]) * state.joint_torque[j] / robot.torque_limit[j]
            short = delivered < min(LEAST_SHARE * wanted, 0.9 * CERTAIN)
            failing[j] = max(failing[j] + (step if short else -step), 0.0)
            alive = alive or not short
    return alive


def describe_dead(failing: Array, joint_names: tuple[str, ...]) -> str:
    """The fault, once a motor has fallen short for longer than `PERSISTENCE`."""
    others = int((failing > PERSISTENCE / 2).sum()) - 1
    also = f", nor do {others} others" if others > 1 else ""
    return f"the motor of {joint_names[failing.argmax()]} does not deliver its torque{also}"
