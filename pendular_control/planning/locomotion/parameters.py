"""What the compiled pass is told: the robot, the settings and the command of the moment."""

from __future__ import annotations

import math

from pendular_control.core.config import Config, all_settings
from pendular_control.core.records import Record, array_field
from pendular_control.core.types import Array
from pendular_control.model.envelope import Envelope
from pendular_control.model.fitting import settings_for
from pendular_control.model.robot_model import Robot, RobotModel
from pendular_control.planning.locomotion.tuning import Tuning
from pendular_control.terrain.tuned import write_tunings


class GaitPattern(Record):
    offsets: Array = array_field(4)
    stance_time: float
    swing_time: float
    width: float
    top_speed: float
    agility: float
    stances: Array = array_field(4)
    leisurely: bool


class Request(Record):
    """The `Command`, and the rest of the `Situation`."""

    velocity: complex  # forward + i left
    yaw_rate: float
    height: float
    roll: float
    pitch: float
    standing: bool
    dt: float
    latency: float
    may_step: bool
    has_plan: bool
    stale_map: bool  # there should be a fresh one, and is none


class Parameters(Record):
    robot: Robot
    tuning: Tuning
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
    max_gap: float
    blind_speed: float
    max_tilt: float  # rad that the trunk may be asked to lean
    top_speed: float  # m/s that the joints allow the trunk
    foot_speed: float  # m/s at which they may lift a foot
    movable: bool  # the planner may move footholds
    economy: bool  # only the MPC can catch a trunk that sways through long steps
    adapts_lift: bool  # `gait.economy` may lower the swings
    adapts_height: bool  # raise the trunk
    adapts_trunk: bool  # and let go of the trunk
    trot: GaitPattern
    wanted: GaitPattern
    may_trot: bool  # the wanted gait is one of ours, which gives way to a trot among steps
    wants_trot: bool
    request: Request


def _adapts(config: Config, model: RobotModel, key: str) -> bool:
    """A value that the user has given is kept, whatever `gait.economy` would make of it."""
    default = {**all_settings(), **settings_for(model)}[key].default
    return config.gait.economy and key not in config.given and config.as_dict()[key] == default


def write_settings(p: Parameters, config: Config, model: RobotModel, limits: Envelope) -> None:
    """`config` is fitted to the robot."""
    command, gait, planner = config.command, config.gait, config.planner
    write_tunings(p.tuning, Tuning, model.scale)
    p.robot, p.pendulum_time = model.record[0], model.pendulum_time
    p.half_length, p.half_width = model.half_length, model.half_width
    p.leg_length, p.drop = model.leg_length, model.drop
    p.max_forward, p.max_backward = command.max_forward, command.max_backward
    p.max_sideways, p.max_yaw_rate = command.max_sideways, command.max_yaw_rate
    p.acceleration, p.yaw_acceleration = command.acceleration, command.yaw_acceleration
    p.body_height, p.swing_height = gait.body_height, gait.swing_height
    p.stance_width, p.period_scale = gait.stance_width, gait.period_scale
    p.reflexes, p.ease_off, p.horizon = gait.reflexes, planner.ease_off, planner.horizon
    p.max_gap, p.blind_speed = config.terrain.max_gap, config.terrain.blind_speed
    allowed = min(config.guard.max_tilt, config.control.fall_angle)
    p.max_tilt = min(max(allowed - p.tuning.tilt_margin, allowed / 2), p.tuning.max_tilt)
    p.top_speed, p.foot_speed = limits.top_speed, limits.foot_speed
    p.movable = planner.choose_footholds and planner.kind != "instant"
    p.economy = gait.economy and planner.kind == "horizon"
    p.adapts_lift = _adapts(config, model, "gait.swing_height")
    p.adapts_height = _adapts(config, model, "gait.body_height")
    p.adapts_trunk = _adapts(config, model, "control.trunk_weight")


def tallest_step(p: Parameters, config: Config) -> float:
    """The front feet clear a riser only if the trunk may pitch with the stairs."""
    return min(
        config.terrain.max_step, 1.5 * p.half_length * math.tan(p.max_tilt + p.tuning.tilt_margin)
    )
