"""Measuring the loop's delay: which past command explains the torque that the motors report?"""

from __future__ import annotations

import math

from pendular_control.core.records import Record, Records, array_field
from pendular_control.core.types import Array, State
from pendular_control.model.motors import MotorCommand, asked_torque
from pendular_control.numerics.compiled import inner

RESOLUTION = 0.002  # s
CANDIDATES = 26  # delays from 0 to 50 ms
ASSUMED = 2  # steps, until the torques say otherwise
MEMORY = 1.0  # s
DAMPING_DOUBT = 0.7  # share by which a real motor's damping may differ from the command
CONVINCING = 0.9  # a candidate wins when its error is this share of the present one's
KEPT = 2 * CANDIDATES


class Delay(Record):
    sent: Records[MotorCommand] = array_field(KEPT)
    errors: Array = array_field(CANDIDATES)
    steps: int  # the delay
    start: float  # stamp of the first command
    ticks: int  # since then, counting that one
    asked: Array = array_field(12)  # N m, the least that the motors should give now; 0 if unknown


@inner
def remember(delay: Delay, command: MotorCommand, time: float) -> None:
    """Store the command that answers the sample `time`."""
    if not delay.ticks:
        delay.start, delay.steps = time, ASSUMED
    last, tick = delay.ticks - 1, round((time - delay.start) / RESOLUTION)
    for lost in range(max(last + 1, tick - KEPT), tick):  # the last command stayed in force
        delay.sent[lost % KEPT] = delay.sent[last % KEPT]
    delay.sent[tick % KEPT] = command
    delay.ticks = tick + 1


@inner
def compare(delay: Delay, state: State, obeyed: bool) -> None:
    """Score every candidate against the reported torque, if the motors have `obeyed` lately."""
    q, dq, torque = state.joint_position, state.joint_velocity, state.joint_torque
    if not obeyed or delay.ticks <= CANDIDATES + 1 or torque[0] == torque[2] == 0:
        for j in range(12):
            delay.asked[j] = 0.0
        return
    present = best = delay.steps
    for candidate in range(CANDIDATES):
        sent, miss = delay.sent[(delay.ticks - 2 - candidate) % KEPT], 0.0
        for j in range(12):
            miss += abs(torque[j] - asked_torque(sent, j, q[j], dq[j]))
        delay.errors[candidate] += (miss - delay.errors[candidate]) * RESOLUTION / MEMORY
    for candidate in range(CANDIDATES):
        best = candidate if delay.errors[candidate] < delay.errors[best] else best
    if delay.errors[best] < CONVINCING * delay.errors[present]:
        delay.steps = best
    sent = delay.sent[(delay.ticks - 2 - present) % KEPT]
    for j in range(12):
        total, doubt = (
            asked_torque(sent, j, q[j], dq[j]),
            abs(sent.kd[j] * (sent.velocity[j] - dq[j])),
        )
        delay.asked[j] = math.copysign(max(abs(total) - DAMPING_DOUBT * doubt, 0.0), total)
