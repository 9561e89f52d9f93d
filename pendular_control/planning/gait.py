"""Gaits as data: the shipped ones, and those that the settings define."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.core.scale import Scale
from pendular_control.core.settings.robot import GAIT_SETTINGS


@dataclass(frozen=True)
class Gait:
    """A footfall pattern, and its timing at low speed."""

    offsets: tuple[float, float, float, float]  # touchdown phases of FR, FL, RR, RL
    stance_time: float  # s
    swing_time: float  # s
    width: float  # stance width, as a share of the setting
    top_speed: float  # m/s
    agility: float  # share of a trot's sideways speed and turning that it can manage
    # Each leg's time on the ground, over `stance_time`. Zero holds the leg up.
    stances: tuple[float, float, float, float] = (1.0, 1.0, 1.0, 1.0)
    leisurely: bool = False  # `gait.economy` may stretch and lower its steps


GAIT_TABLE = {  # for a Go1
    "walk": Gait((0.75, 0.25, 0.5, 0.0), 0.45, 0.15, 1.0, 0.7, 0.35),
    "trot": Gait((0.0, 0.5, 0.5, 0.0), 0.16, 0.16, 1.0, math.inf, 1.0, leisurely=True),
    "pace": Gait((0.0, 0.5, 0.0, 0.5), 0.14, 0.14, 0.7, 1.8, 0.35),
    "bound": Gait((0.0, 0.0, 0.5, 0.5), 0.11, 0.15, 1.0, 2.2, 0.4),
    "pronk": Gait((0.0, 0.0, 0.0, 0.0), 0.16, 0.15, 1.0, 1.2, 0.4),
    "gallop": Gait((0.5, 0.62, 0.12, 0.0), 0.11, 0.16, 1.0, 2.5, 0.4),
}


def gaits_for(config: Config, scale: Scale) -> dict[str, Gait]:
    """The shipped gaits at this robot's size, and the user's as they were given."""
    table = {
        name: replace(
            gait,
            stance_time=gait.stance_time * scale.time,
            swing_time=gait.swing_time * scale.time,
            top_speed=gait.top_speed * scale.speed,
        )
        for name, gait in GAIT_TABLE.items()
    }
    given = dict(config.gaits)
    for name in {key.split(".")[1] for key in given}:
        values = {field: given.get(f"gaits.{name}.{field}") for field in GAIT_SETTINGS}
        table[name] = _defined(name, values, scale)
    return table


def _defined(name: str, values: dict[str, Any], scale: Scale) -> Gait:
    for field in ("phase", "duty"):
        if values[field] is None:
            raise InputError(
                f"gaits.{name}.{field} is missing; give a number for FR, FL, RR and RL"
            )
    for field, setting in GAIT_SETTINGS.items():
        if values[field] is None:
            values[field] = setting.default * scale.of(setting.unit)  # type: ignore[operator]
    used = [duty for duty in values["duty"] if duty]
    if len(used) < 2:
        raise InputError(
            f"gaits.{name}.duty holds {4 - len(used)} legs up; two must reach the ground"
        )
    duty, period = sum(used) / len(used), values["period"]
    return Gait(
        offsets=values["phase"],
        stance_time=duty * period,
        swing_time=(1 - duty) * period,
        width=values["width"],
        top_speed=values["top_speed"],
        agility=values["agility"],
        stances=tuple(each / duty for each in values["duty"]),  # type: ignore[arg-type]
    )
