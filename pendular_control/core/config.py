"""All settings in one immutable object, addressed by dotted keys such as `planner.alpha`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from functools import cache

from pendular_control.core.errors import InputError
from pendular_control.core.settings.control import (
    CommandSettings,
    ControlSettings,
    EstimatorSettings,
    GaitSettings,
    PlannerSettings,
    QpSettings,
)
from pendular_control.core.settings.declare import Setting, Value
from pendular_control.core.settings.go1 import Go1Settings
from pendular_control.core.settings.guard import GuardSettings
from pendular_control.core.settings.ros import RosSettings
from pendular_control.core.settings.sim import SimSettings


@dataclass(frozen=True)
class Config:
    """The defaults. Derive others with `updated` or `load_config`, which check every value."""

    command: CommandSettings = field(default_factory=CommandSettings)
    estimator: EstimatorSettings = field(default_factory=EstimatorSettings)
    gait: GaitSettings = field(default_factory=GaitSettings)
    planner: PlannerSettings = field(default_factory=PlannerSettings)
    control: ControlSettings = field(default_factory=ControlSettings)
    qp: QpSettings = field(default_factory=QpSettings)
    guard: GuardSettings = field(default_factory=GuardSettings)
    sim: SimSettings = field(default_factory=SimSettings)
    go1: Go1Settings = field(default_factory=Go1Settings)
    ros: RosSettings = field(default_factory=RosSettings)

    def updated(self, changes: Mapping[str, object]) -> Config:
        """A copy with `changes` applied. One bad entry refuses them all."""
        config = self
        for key, value in changes.items():
            checked = find_setting(key, value).check(key, value)
            section, name = _attributes()[key]
            changed = replace(getattr(config, section), **{name: checked})
            config = replace(config, **{section: changed})
        return config

    def as_dict(self) -> dict[str, Value]:
        """Every value by its dotted key."""
        return {
            key: getattr(getattr(self, section), name)
            for key, (section, name) in _attributes().items()
        }


@cache
def _attributes() -> dict[str, tuple[str, str]]:
    defaults = Config()
    return {
        f"{section.name}.{item.name.rstrip('_')}": (section.name, item.name)  # `lambda` is reserved
        for section in fields(defaults)
        for item in fields(getattr(defaults, section.name))
    }


@cache
def all_settings() -> Mapping[str, Setting]:
    """Every declaration by its dotted key."""
    defaults = Config()
    return {
        key: getattr(defaults, section).__dataclass_fields__[name].metadata["setting"]
        for key, (section, name) in _attributes().items()
    }


def find_setting(key: str, value: object = None) -> Setting:
    """The declaration of `key`, or an error that names the nearest key."""
    settings = all_settings()
    if key in settings:
        return settings[key]
    word = str(key).lower()
    same_name = [known for known in settings if known.split(".")[1] == word.split(".")[-1]]
    nearest = get_close_matches(word, same_name or settings, n=1, cutoff=0)[0]
    given = "" if value is None else f" (set to {value!r})"
    raise InputError(f"{key}{given} is not a setting; the nearest is {nearest}")
