"""What the controller may ask of the joints, so that the guard never has to step in."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from pendular_control.core.constants import GRAVITY
from pendular_control.core.records import Packed, array_field, packed
from pendular_control.core.settings.guard import GuardSettings
from pendular_control.core.types import Array
from pendular_control.model.robot_model import RobotModel

# Shares of the guard's limits. The rest is left for delay, noise and the ground's blows.
SPEED_SHARE = 0.85
PLANNED_SPEED_SHARE = 0.7
POWER_SHARE = 0.67
STOP_ROOM = 0.05  # rad kept free of the guard's margin
BEYOND_REACH = -0.1  # rad; the stop itself keeps a joint from a margin this far behind it
PEAK_TRANSPORT_COST = 1.45  # the most Σ |torque × speed| in a stride, over weight times speed
USABLE_SPEED = 0.9  # share of its rated speed at which a motor can still lift a leg
RUNNING_SHARE = 0.7  # of its thighs' rated speed times its height, at which a robot can run


@packed
@dataclass
class Envelope(Packed):
    """Arrays are per joint."""

    power: float = 0.0  # W of Σ |torque × speed|
    foot_speed: float = 0.0  # m/s at which a foot can be lifted
    top_speed: float = 0.0  # m/s of the trunk
    torque: Array = array_field(12)  # N m
    speed: Array = array_field(12)  # rad/s that no command may drive a joint past
    planned_speed: Array = array_field(12)  # rad/s that a target may have
    lower: Array = array_field(12)  # rad past which no command may push a joint
    upper: Array = array_field(12)
    planned_lower: Array = array_field(12)  # rad that a target may have
    planned_upper: Array = array_field(12)


def envelope(robot: RobotModel, guard: GuardSettings) -> Envelope:
    """The limits that follow from the guard's. Where those are off, the motors' own remain."""
    allowed = guard.speed_fraction * robot.speed_limit
    planned = PLANNED_SPEED_SHARE * allowed
    room = guard.joint_margin + STOP_ROOM if guard.joint_margin > BEYOND_REACH else -math.inf
    power, weight = POWER_SHARE * guard.max_power, robot.mass * GRAVITY
    # A knee lifts its foot by its lever. In swing, a thigh sweeps its foot at twice the trunk's
    # speed, by a lever of the robot's height.
    knee_speed = np.minimum(planned, USABLE_SPEED * robot.speed_limit)[2::3].min()
    thigh_speed = np.minimum(planned / 2, RUNNING_SHARE * robot.speed_limit)[1::3].min()
    return Envelope(
        power=power,
        foot_speed=knee_speed * robot.knee_lever,
        top_speed=min(thigh_speed * robot.drop, power / (PEAK_TRANSPORT_COST * weight)),
        torque=guard.torque_fraction * robot.torque_limit,
        speed=SPEED_SHARE * allowed,
        planned_speed=np.minimum(planned, robot.speed_limit),
        lower=robot.lower + room,
        upper=robot.upper - room,
        planned_lower=np.maximum(robot.command_lower, robot.lower + room),
        planned_upper=np.minimum(robot.command_upper, robot.upper - room),
    )
