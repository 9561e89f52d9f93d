"""Notices a reading that is stuck, though the stamps go on.

Repeating is not enough: a noiseless simulator comes to rest, and a real encoder holds one count for
as long as its joint is still. So a reading counts as frozen once it has repeated for longer than
any hiccup, and either it was never still before or the other readings say that it must have moved.
"""

from __future__ import annotations

import math

from pendular_control.core.records import Record, Records, array_field
from pendular_control.core.sensor_faults import ALL_FROZEN, ENCODERS_FROZEN, IMU_FROZEN
from pendular_control.core.types import Array
from pendular_control.estimation.sample import Sample
from pendular_control.model.robot_model import Robot
from pendular_control.numerics.compiled import inner

FROZEN_TIME = 0.18  # s of repeats; the controller rides out a hiccup of 0.1 s
STALE_TIME = 0.022  # s of repeats, more than the slowest IMU makes, from which it is not integrated
NOISY = 1e-5  # mean change of a live reading; a simulator that comes to rest makes far smaller ones
CHANGES = 20  # over which that mean is taken
REPEAT_MEMORY = 2.0  # s over which an encoder's repeats are counted
SELDOM = 0.05  # repeats within that time, as they fade, of an encoder that is never still
TRAVEL = 0.15  # rad that no joint turns unseen
TORQUE_SWING = 0.2  # share of the rated torque that would turn any joint by a count


class _Reading(Record):
    """A reading, and what has happened since it last changed."""

    last: Array = array_field(4)
    held: float
    liveliness: float
    evidence: float


class _Joint(Record):
    angle: _Reading
    speed: _Reading
    torque: _Reading
    repeats: float
    torque_when_held: float


class Watch(Record):
    imu: Records[_Reading] = array_field(3)
    joints: Records[_Joint] = array_field(12)


@inner
def _follow(reading: _Reading, values: Array, dt: float, evidence: float) -> None:
    change = 0.0
    for i in range(len(values)):
        change += abs(values[i] - reading.last[i])
        reading.last[i] = values[i]
    if change:
        if dt:
            reading.liveliness += (min(change, 100 * NOISY) - reading.liveliness) / CHANGES
        reading.held = reading.evidence = 0.0
    else:
        reading.held += dt
        reading.evidence += evidence


@inner
def _joint_is_frozen(joint: _Joint, sample: Sample, j: int, rated: float, dt: float) -> bool:
    angle, speed, torque = joint.angle, joint.speed, joint.torque
    dq, hip = sample.dq, j - j % 3
    step = sample.q[j] - angle.last[0]
    if step and dt:
        joint.repeats = joint.repeats * math.exp(-dt / REPEAT_MEMORY) + (angle.held > 0)
        joint.torque_when_held = sample.torque[j]
    _follow(angle, sample.q[j : j + 1], dt, max(abs(dq[j]) - 0.3, 0.0) * dt)
    _follow(speed, dq[j : j + 1], dt, step - dq[j] * dt)
    _follow(torque, sample.torque[j : j + 1], dt, (abs(dq[hip + 1]) + abs(dq[hip + 2])) * dt)
    if angle.held < FROZEN_TIME:
        return speed.held >= FROZEN_TIME and abs(speed.evidence) > TRAVEL
    never_still = angle.liveliness > NOISY and joint.repeats < SELDOM and dq[j] != 0
    strained = abs(torque.last[0] - joint.torque_when_held) > TORQUE_SWING * rated
    silent = torque.held >= FROZEN_TIME and torque.last[0] != 0 and torque.evidence > 4 * TRAVEL
    return never_still or angle.evidence > TRAVEL or strained or silent


@inner
def imu_is_stale(watch: Watch) -> bool:
    return bool(watch.imu[1].held > STALE_TIME and watch.imu[1].liveliness > NOISY)


@inner
def find_frozen(watch: Watch, sample: Sample, contact: Array, robot: Robot, dt: float) -> int:
    """The code of what is frozen, or zero. `dt` is zero for the first sample."""
    frozen = held = first = 0
    supporting = 0.0  # rad turned by the joints of feet on the ground, which must move the trunk
    for j in range(12):
        if _joint_is_frozen(watch.joints[j], sample, j, robot.torque_limit[j], dt):
            frozen, first = frozen + 1, first or j + 1
        held += watch.joints[j].angle.held >= FROZEN_TIME
        if contact[j // 3] > 0.9:
            supporting += max(abs(sample.dq[j]) - 0.3, 0.0) * dt
    _follow(watch.imu[0], sample.gyro[:], dt, supporting)
    _follow(watch.imu[1], sample.accelerometer[:], dt, supporting)
    _follow(watch.imu[2], sample.orientation_xyzw[:], dt, supporting)
    for index in range(3 if sample.has_orientation else 2):
        reading = watch.imu[index]
        suspect = reading.liveliness > NOISY or reading.evidence > 4 * TRAVEL
        if reading.held >= FROZEN_TIME and suspect:
            return ALL_FROZEN if held == 12 else IMU_FROZEN
    return ENCODERS_FROZEN if frozen and held == 12 else first
