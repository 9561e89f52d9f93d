"""What may be asked of the three skills."""

from __future__ import annotations

import math
from dataclasses import dataclass, fields
from numbers import Real

from pendular_control.core.errors import InputError, RefusedError
from pendular_control.core.settings.guard import GuardSettings
from pendular_control.core.settings.skills import SkillSettings
from pendular_control.core.types import Mode

JUMPS = ("jump", "flip")
SKILLS = (*JUMPS, "recover")
FLIP_TILT = RIGHTING_TILT = 3.2  # rad: any attitude at all


@dataclass(frozen=True, slots=True)
class Goal:
    """Where a jump lands, in metres and radians from where it starts, in the heading frame."""

    forward: float = 0.0
    sideways: float = 0.0  # to the left
    up: float = 0.0
    height: float | None = None  # the trunk's rise at the apex; None is as little as serves
    yaw: float = 0.0

    def __post_init__(self) -> None:
        for item in fields(self):
            value = getattr(self, item.name)
            if value is None and item.name == "height":
                continue
            if (
                isinstance(value, bool)
                or not isinstance(value, Real)
                or not math.fabs(value) < 1e30
            ):
                raise InputError(f"a jump's {item.name} must be a finite number, not {value!r}")
            object.__setattr__(self, item.name, float(value))
        if self.height is not None and self.height <= 0:
            raise InputError(f"a jump's height must be positive, not {self.height:g}")

    @classmethod
    def of(cls, settings: SkillSettings) -> Goal:
        """The goal that the settings hold."""
        height = settings.height or None
        return cls(settings.forward, settings.sideways, settings.up, height, settings.yaw)

    def __str__(self) -> str:
        given = ((item.name, getattr(self, item.name)) for item in fields(self))
        return ", ".join(f"{name}={value:g}" for name, value in given if value) or "forward=0"


class OutOfReachError(RefusedError):
    """No jump reaches the goal. `nearest` is a goal that one does reach."""

    def __init__(self, message: str, nearest: Goal | None = None) -> None:
        super().__init__(message)
        self.nearest = nearest


def require_standing(skill: str, mode: Mode) -> None:
    """Raise `RefusedError` unless a jump or a flip may start in this mode."""
    if mode != Mode.STANDING:
        doing = "in fault" if mode == Mode.FAULT else mode.name.lower().replace("_", " ")
        raise RefusedError(f"a {skill} needs the robot standing still, but it is {doing}")


def require_allowed(skill: str, guard: GuardSettings, tilt: float = 0.0) -> None:
    """Raise `RefusedError` if the owner's limits forbid a skill, or the `tilt` that it needs."""
    if skill in JUMPS and not guard.allow_jumps:
        raise RefusedError("jumps and flips are switched off (guard.allow_jumps)")
    needed = math.pi if skill == "flip" else tilt
    if needed > max(guard.skill_tilt, guard.max_tilt):
        raise RefusedError(
            f"{skill} needs a tilt of {needed:.2f} rad, over {guard.skill_tilt:g} "
            "(guard.skill_tilt)"
        )
