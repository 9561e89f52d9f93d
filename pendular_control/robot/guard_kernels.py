"""The guard's arithmetic. It runs between every command and the motors, so it is compiled.

A command's rows are position, velocity, kp, kd and torque. The rows of `joints` are the measured
position, velocity and torque.
"""

from __future__ import annotations

import math

from pendular_control.core.compiled import kernel
from pendular_control.core.types import Array

PASSIVE, DRIVING = -2, -1
PUSHING = 2.0  # N m towards a stop; a leg that only hangs or lies against one is no fault
IMPOSSIBLE_ANGLE = 0.35  # rad past a stop: the encoder or its calibration is wrong


@kernel
def clamp(command: Array, low: Array, high: Array) -> int:
    """Clamp in place. Returns the flat index of a non-finite value, else PASSIVE or DRIVING."""
    result = PASSIVE
    for row in range(5):
        for joint in range(12):
            value = command[row, joint]
            if not math.isfinite(value):
                return 12 * row + joint
            if value != 0 and row != 0 and row != 3:  # a target and a damping alone move nothing
                result = DRIVING
            command[row, joint] = min(max(value, low[row, joint]), high[row, joint])
    return result


@kernel
def moderate(
    command: Array, joints: Array, share: float, damping: float, cap: Array, effort: Array
) -> None:
    """Blend `share` of the command with damping, then scale each joint down to `cap`, in place.

    `effort` gets the torque that the result asks of each motor.
    """
    for joint in range(12):
        position, velocity = command[0, joint], share * command[1, joint]
        kp, torque = share * command[2, joint], share * command[4, joint]
        kd = share * command[3, joint] + (1 - share) * damping
        total = torque + kp * (position - joints[0, joint]) + kd * (velocity - joints[1, joint])
        scale = cap[joint] / abs(total) if abs(total) > cap[joint] else 1.0
        command[1, joint], command[2, joint] = velocity, scale * kp
        command[3, joint], command[4, joint] = scale * kd, scale * torque
        effort[joint] = scale * total


@kernel
def offenders(joints: Array, effort: Array, limits: Array, margin: float) -> tuple[int, int, float]:
    """A joint at its stop and one that is too fast (−1 for none), and Σ |torque × speed|.

    Rows of `limits`: lower stop, upper stop, speed and torque. Where the measured torque is not
    finite, `effort` stands in.
    """
    at_stop, too_fast, power = -1, -1, 0.0
    for joint in range(12):
        angle, speed, torque = joints[0, joint], abs(joints[1, joint]), abs(joints[2, joint])
        below, above = limits[0, joint] - angle, angle - limits[1, joint]
        past, pushing = (above, effort[joint]) if above > below else (below, -effort[joint])
        if past > -margin and (pushing > PUSHING or past > IMPOSSIBLE_ANGLE) and at_stop < 0:
            at_stop = joint
        if speed > limits[2, joint] and too_fast < 0:
            too_fast = joint
        if not math.isfinite(torque):
            torque = min(abs(effort[joint]), limits[3, joint])
        power += torque * speed
    return at_stop, too_fast, power
