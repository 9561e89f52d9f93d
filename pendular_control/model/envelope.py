"""What the controller may ask of the joints, so that the guard never has to step in."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from pendular_control.core.constants import GRAVITY
from pendular_control.core.settings.guard import GuardSettings
from pendular_control.core.types import Array
from pendular_control.model.description import Description

# Shares of the guard's limits. The rest is left for delay, noise and the ground's blows.
SPEED_SHARE = 0.85
PLANNED_SPEED_SHARE = 0.7
POWER_SHARE = 0.67
STOP_ROOM = 0.05  # rad kept free of the guard's margin
BEYOND_REACH = -0.1  # rad; the stop itself keeps a joint from a margin this far behind it
PEAK_TRANSPORT_COST = 1.45  # the most Σ |torque × speed| in a stride, over weight times speed


class Envelope(NamedTuple):
    """Arrays are per joint."""

    torque: Array  # N m
    speed: Array  # rad/s that no command may drive a joint past
    planned_speed: Array  # rad/s that a target may have
    lower: Array  # rad past which no command may push a joint
    upper: Array
    power: float  # W of Σ |torque × speed|
    foot_speed: float  # m/s at which a foot can be lifted
    top_speed: float  # m/s of the trunk


def envelope(robot: Description, guard: GuardSettings) -> Envelope:
    """The limits that follow from the guard's. Where those are off, the motors' own remain."""
    allowed = guard.speed_fraction * robot.speed_limit
    planned = np.minimum(PLANNED_SPEED_SHARE * allowed, robot.speed_limit)
    room = guard.joint_margin + STOP_ROOM if guard.joint_margin > BEYOND_REACH else -math.inf
    power = POWER_SHARE * guard.max_power
    # A knee lifts its foot by a lever of nearly a thigh. In swing, a thigh sweeps its foot at twice
    # the trunk's speed, by a lever of the leg's length.
    foot_speed = PLANNED_SPEED_SHARE * allowed[2::3].min() * 0.85 * robot.thigh_length
    by_speed = PLANNED_SPEED_SHARE * allowed[1::3].min() * 1.25 * robot.thigh_length / 2
    return Envelope(
        torque=guard.torque_fraction * robot.torque_limit,
        speed=SPEED_SHARE * allowed,
        planned_speed=planned,
        lower=robot.lower + room,
        upper=robot.upper - room,
        power=power,
        foot_speed=float(foot_speed),
        top_speed=float(min(by_speed, power / (PEAK_TRANSPORT_COST * robot.mass * GRAVITY))),
    )
