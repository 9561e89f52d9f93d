"""What the compiled part of locomotion is told: the robot, the settings and the moment.

A planar vector is a complex number.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from pendular_control.core.config import Config, all_settings
from pendular_control.core.records import Record, array_field
from pendular_control.core.types import Array
from pendular_control.model.envelope import Envelope
from pendular_control.model.fitting import settings_for
from pendular_control.model.robot_model import Robot, RobotModel


class GaitPattern(Record):
    offsets: Array = array_field(4)
    stance_time: float
    swing_time: float
    width: float
    top_speed: float
    agility: float
    stances: Array = array_field(4)
    leisurely: bool


class Order(Record):
    """The `Command`, and the rest of the `Situation`."""

    vx: float
    vy: float
    yaw_rate: float
    height: float
    roll: float
    pitch: float
    standing: bool
    dt: float
    latency: float
    may_step: bool
    has_plan: bool


class Guide(NamedTuple):
    """What sight or touch has found out about the ground. The default is nothing."""

    top_speed: float = math.inf  # m/s
    sees: bool = False  # the map shows the ground underfoot, so its roughness is no surprise
    feels: bool = False  # each swing goes on downwards until its foot feels the ground
    has_ground: bool = False  # the next two take the place of the felt plane
    ground: float = 0.0
    slope: complex = 0j
    crouch: float = 0.0  # m of height to give up
    overlap: float = 0.0  # stance over swing among steps and gaps, and zero elsewhere
    longer_swing: float = 0.0  # s that a swing takes more there
    least_swing: float = 0.0  # s
    spread: complex = 0j  # m by which front and rear feet part, + i by which the rear pass outside
    left_behind: int = 0  # a bit for each foot that the body tips away from; none is waited for


class Guidance(Record):
    """A `Guide`, for kernels."""

    top_speed: float
    sees: bool
    feels: bool
    has_ground: bool
    ground: float
    slope: complex
    crouch: float
    overlap: float
    longer_swing: float
    least_swing: float
    spread: complex
    left_behind: int


class Brief(Record):
    robot: Robot
    half_length: float
    half_width: float
    leg_length: float
    drop: float
    pendulum_time: float
    max_forward: float
    max_backward: float
    max_sideways: float
    max_yaw_rate: float
    acceleration: float
    yaw_acceleration: float
    body_height: float
    swing_height: float
    stance_width: float
    period_scale: float
    reflexes: bool
    ease_off: bool
    horizon: float
    top_speed: float  # m/s that the joints allow the trunk
    foot_speed: float  # m/s at which they may lift a foot
    movable: bool  # the planner may move footholds
    economy: bool  # only the MPC can catch a trunk that sways through long steps
    adapts_lift: bool  # `gait.economy` may lower the swings
    adapts_trunk: bool  # and let go of the trunk
    trot: GaitPattern
    wanted: GaitPattern
    wants_trot: bool
    order: Order
    guide: Guidance


def _adapts(config: Config, model: RobotModel, key: str) -> bool:
    """A value that the user has given is kept, whatever `gait.economy` would make of it."""
    default = {**all_settings(), **settings_for(model)}[key].default
    return config.gait.economy and key not in config.given and config.as_dict()[key] == default


def write_settings(brief: Brief, config: Config, model: RobotModel, limits: Envelope) -> None:
    """`config` is fitted to the robot."""
    command, gait, planner = config.command, config.gait, config.planner
    brief.robot, brief.pendulum_time = model.record[0], model.pendulum_time
    brief.half_length, brief.half_width = model.half_length, model.half_width
    brief.leg_length, brief.drop = model.leg_length, model.drop
    brief.max_forward, brief.max_backward = command.max_forward, command.max_backward
    brief.max_sideways, brief.max_yaw_rate = command.max_sideways, command.max_yaw_rate
    brief.acceleration, brief.yaw_acceleration = command.acceleration, command.yaw_acceleration
    brief.body_height, brief.swing_height = gait.body_height, gait.swing_height
    brief.stance_width, brief.period_scale = gait.stance_width, gait.period_scale
    brief.reflexes, brief.ease_off, brief.horizon = gait.reflexes, planner.ease_off, planner.horizon
    brief.top_speed, brief.foot_speed = limits.top_speed, limits.foot_speed
    brief.movable = planner.choose_footholds and planner.kind != "instant"
    brief.economy = gait.economy and planner.kind == "horizon"
    brief.adapts_lift = _adapts(config, model, "gait.swing_height")
    brief.adapts_trunk = _adapts(config, model, "control.trunk_weight")
