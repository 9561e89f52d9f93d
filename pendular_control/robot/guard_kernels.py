"""The guard's arithmetic. It runs between every command and the motors, so it is compiled."""

from __future__ import annotations

import math

from pendular_control.core.records import Record, Records, array_field
from pendular_control.core.types import Array
from pendular_control.model.motors import MotorCommand, asked_torque
from pendular_control.numerics.compiled import inner, kernel

PASSIVE, DRIVING = -2, -1
IMPOSSIBLE_ANGLE = 0.35  # rad past a stop: the encoder or its calibration is wrong


class Joints(Record):
    position: Array = array_field(12)  # these three are measured; a torque may be NaN
    velocity: Array = array_field(12)
    torque: Array = array_field(12)
    effort: Array = array_field(12)  # the torque that the guard's output asks for


class Bounds(Record):
    lower: Array = array_field(12)
    upper: Array = array_field(12)
    speed: Array = array_field(12)
    torque: Array = array_field(12)
    margin: float  # rad before a stop
    pushing: float  # N m towards it; a leg that only hangs or lies against one is no fault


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


@inner
def _weaken(sent: MotorCommand, now: Joints, j: int, share: float) -> None:
    sent.kp[j] *= share
    sent.kd[j] *= share
    sent.torque[j] *= share
    now.effort[j] *= share


@kernel
def moderate(
    commands: Records[MotorCommand],
    out: Records[MotorCommand],
    joints: Records[Joints],
    share: float,
    damping: float,
    cap: Array,
) -> None:
    """Blend `share` of a command with damping, then scale each joint down to `cap`."""
    given, sent, now = commands[0], out[0], joints[0]
    for j in range(12):
        sent.position[j], sent.velocity[j] = given.position[j], share * given.velocity[j]
        sent.kp[j], sent.torque[j] = share * given.kp[j], share * given.torque[j]
        sent.kd[j] = share * given.kd[j] + (1 - share) * damping
        now.effort[j] = asked_torque(sent, j, now.position[j], now.velocity[j])
        if abs(now.effort[j]) > cap[j]:
            _weaken(sent, now, j, cap[j] / abs(now.effort[j]))


@kernel
def relieve(
    out: Records[MotorCommand],
    joints: Records[Joints],
    bounds: Records[Bounds],
    allowed_power: float,
) -> tuple[int, int, int, float]:
    """Cut the effort that would break a limit, in place. Braking is left as it is.

    Returns a joint that is far past its stop, one that is driven into it and one that is too fast
    (−1 for none), and the motoring power, Σ max(torque × speed, 0).
    """
    sent, now, most = out[0], joints[0], bounds[0]
    past_stop, at_stop, too_fast, asked_power = -1, -1, -1, 0.0
    for j in range(11, -1, -1):  # so that the first of several is named
        below, above = most.lower[j] - now.position[j], now.position[j] - most.upper[j]
        past, pushing = (above, now.effort[j]) if above > below else (below, -now.effort[j])
        if past > IMPOSSIBLE_ANGLE:
            past_stop = j
        if past > -most.margin and pushing > most.pushing:
            at_stop = j
            _weaken(sent, now, j, most.pushing / pushing)
        if abs(now.velocity[j]) > most.speed[j]:
            too_fast = j
            if now.effort[j] * now.velocity[j] > 0:
                _weaken(sent, now, j, 0.0)
        asked_power += max(now.effort[j] * now.velocity[j], 0.0)
    power = 0.0
    for j in range(12):
        if asked_power > allowed_power and now.effort[j] * now.velocity[j] > 0:
            _weaken(sent, now, j, allowed_power / asked_power)
        torque = now.torque[j]
        if not math.isfinite(torque):
            torque = min(max(now.effort[j], -most.torque[j]), most.torque[j])
        power += max(torque * now.velocity[j], 0.0)
    return past_stop, at_stop, too_fast, power
