"""What the compiled part of locomotion is told: the robot, the settings and the moment.

A switch is 1 or 0, and a planar vector is a complex number.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from pendular_control.core.config import Config, all_settings
from pendular_control.core.records import Cell, fill, layout
from pendular_control.model.envelope import Envelope
from pendular_control.model.fitting import settings_for
from pendular_control.model.robot_model import ROBOT, RobotModel
from pendular_control.planning.gait import Gait

GAIT = layout(
    offsets=(4,),
    stance_time=float,
    swing_time=float,
    width=float,
    top_speed=float,
    agility=float,
    stances=(4,),
    leisurely=float,
)
_BUILD = ("half_length", "half_width", "leg_length", "drop", "pendulum_time")
_SETTINGS = {
    "command": (
        "max_forward",
        "max_backward",
        "max_sideways",
        "max_yaw_rate",
        "acceleration",
        "yaw_acceleration",
    ),
    "gait": ("body_height", "swing_height", "stance_width", "period_scale", "reflexes"),
    "planner": ("ease_off", "horizon"),
}
# The `Command`, and the rest of the `Situation`.
ORDER = layout(
    vx=float,
    vy=float,
    yaw_rate=float,
    height=float,
    roll=float,
    pitch=float,
    standing=float,
    dt=float,
    latency=float,
    may_step=float,
    has_plan=float,
)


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


GUIDE = layout(
    **{
        name: complex if isinstance(default, complex) else float
        for name, default in Guide._field_defaults.items()
    }
)
BRIEF = layout(
    robot=ROBOT,
    **dict.fromkeys(_BUILD, float),
    **{name: float for names in _SETTINGS.values() for name in names},
    top_speed=float,  # m/s that the joints allow the trunk
    foot_speed=float,  # m/s at which they may lift a foot
    movable=float,  # the planner may move footholds
    economy=float,  # only the MPC can catch a trunk that sways through long steps
    adapts_lift=float,  # `gait.economy` may lower the swings
    adapts_trunk=float,  # and let go of the trunk
    trot=GAIT,
    wanted=GAIT,
    wants_trot=float,
    order=ORDER,
    guide=GUIDE,
)


def write_gait(cell: Cell, gait: Gait) -> None:
    cell[0] = tuple(getattr(gait, name) for name in GAIT.names or ())


def _adapts(config: Config, model: RobotModel, key: str) -> bool:
    """A value that the user has given is kept, whatever `gait.economy` would make of it."""
    default = {**all_settings(), **settings_for(model)}[key].default
    return config.gait.economy and key not in config.given and config.as_dict()[key] == default


def write_settings(brief: Cell, config: Config, model: RobotModel, limits: Envelope) -> None:
    """`config` is fitted to the robot."""
    fill(brief, **{name: getattr(model, name) for name in _BUILD})
    for section, names in _SETTINGS.items():
        fill(brief, **{name: getattr(getattr(config, section), name) for name in names})
    fill(
        brief,
        robot=model.cell,
        top_speed=limits.top_speed,
        foot_speed=limits.foot_speed,
        movable=config.planner.choose_footholds and config.planner.kind != "instant",
        economy=config.gait.economy and config.planner.kind == "horizon",
        adapts_lift=_adapts(config, model, "gait.swing_height"),
        adapts_trunk=_adapts(config, model, "control.trunk_weight"),
    )
