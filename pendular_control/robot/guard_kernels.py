"""The guard's arithmetic. It runs between every command and the motors, so it is compiled."""

from __future__ import annotations

import math

from pendular_control.core.records import Cell, layout
from pendular_control.core.types import Array
from pendular_control.model.motors import asked_torque
from pendular_control.numerics.compiled import kernel

PASSIVE, DRIVING = -2, -1
IMPOSSIBLE_ANGLE = 0.35  # rad past a stop: the encoder or its calibration is wrong

JOINTS = layout(
    position=(12,),  # these three are measured; a torque may be NaN
    velocity=(12,),
    torque=(12,),
    effort=(12,),  # the torque that the guard's output asks for
)
BOUNDS = layout(
    lower=(12,),
    upper=(12,),
    speed=(12,),
    torque=(12,),
    margin=float,  # rad before a stop
    pushing=float,  # N m towards it; a leg that only hangs or lies against one is no fault
)


@kernel
def clamp(numbers: Array, low: Array, high: Array, drives: Array) -> int:
    """Clamp in place. Returns the index of a non-finite value, else PASSIVE or DRIVING."""
    result = PASSIVE
    for i, value in enumerate(numbers):
        if not math.isfinite(value):
            return i
        if value != 0 and drives[i]:
            result = DRIVING
        numbers[i] = min(max(value, low[i]), high[i])
    return result


@kernel
def moderate(cell: Cell, out: Cell, joints: Cell, share: float, damping: float, cap: Array) -> None:
    """Blend `share` of a command with damping, then scale each joint down to `cap`."""
    given, sent, now = cell[0], out[0], joints[0]
    for j in range(12):
        sent.position[j], sent.velocity[j] = given.position[j], share * given.velocity[j]
        sent.kp[j], sent.torque[j] = share * given.kp[j], share * given.torque[j]
        sent.kd[j] = share * given.kd[j] + (1 - share) * damping
        total = asked_torque(sent, j, now.position[j], now.velocity[j])
        scale = cap[j] / abs(total) if abs(total) > cap[j] else 1.0
        sent.kp[j] *= scale
        sent.kd[j] *= scale
        sent.torque[j] *= scale
        now.effort[j] = scale * total


@kernel
def offenders(joints: Cell, bounds: Cell) -> tuple[int, int, float]:
    """A joint at its stop and one that is too fast (−1 for none), and Σ |torque × speed|."""
    now, most = joints[0], bounds[0]
    at_stop, too_fast, power = -1, -1, 0.0
    for j in range(12):
        speed, torque = abs(now.velocity[j]), abs(now.torque[j])
        below, above = most.lower[j] - now.position[j], now.position[j] - most.upper[j]
        past, pushing = (above, now.effort[j]) if above > below else (below, -now.effort[j])
        if past > -most.margin and (pushing > most.pushing or past > IMPOSSIBLE_ANGLE):
            at_stop = j if at_stop < 0 else at_stop
        if speed > most.speed[j] and too_fast < 0:
            too_fast = j
        if not math.isfinite(torque):
            torque = min(abs(now.effort[j]), most.torque[j])
        power += torque * speed
    return at_stop, too_fast, power
