"""All settings in one immutable object, addressed by dotted keys such as `planner.alpha`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from difflib import get_close_matches
from functools import cache

from pendular_control.core.constants import GAITS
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
from pendular_control.core.settings.guard import GuardSettings
from pendular_control.core.settings.hardware import Go1Settings, Go2Settings, HardwareSettings
from pendular_control.core.settings.robot import GAIT_SETTINGS, RobotSettings
from pendular_control.core.settings.ros import RosSettings
from pendular_control.core.settings.sim import SimSettings
from pendular_control.core.settings.skills import SkillSettings
from pendular_control.core.settings.terrain import TerrainSettings

SIM_TIME = "use_sim_time"  # ROS's own name, so the one key without its section
_GAIT_KEY = re.compile(r"gaits\.([A-Za-z_]\w*)\.(\w+)", re.ASCII)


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
    go2: Go2Settings = field(default_factory=Go2Settings)
    ros: RosSettings = field(default_factory=RosSettings)
    robot: RobotSettings = field(default_factory=RobotSettings)
    terrain: TerrainSettings = field(default_factory=TerrainSettings)
    skills: SkillSettings = field(default_factory=SkillSettings)
    gaits: tuple[tuple[str, Value], ...] = ()  # the keys under `gaits.`, with their values
    given: frozenset[str] = field(default=frozenset(), compare=False, repr=False)  # keys

    def updated(self, changes: Mapping[str, object]) -> Config:
        """A copy with `changes` applied. One bad entry refuses them all."""
        checked = {
            key: find_setting(key, value).check(key, value) for key, value in changes.items()
        }
        config = replace(self.with_values(checked), given=self.given.union(changes))
        if config.planner.gait not in config.gait_names:
            raise InputError(
                f"planner.gait: {config.planner.gait!r} is refused; it must be one of "
                + ", ".join(config.gait_names)
            )
        return config

    def with_values(self, values: Mapping[str, Value]) -> Config:
        """A copy with values that need no check, and that do not count as given."""
        sections: dict[str, dict[str, Value]] = {}
        gaits = dict(self.gaits)
        for key, value in values.items():
            if key in _attributes():
                section, name = _attributes()[key]
                sections.setdefault(section, {})[name] = value
            else:
                gaits[key] = value
        changed = {name: replace(getattr(self, name), **new) for name, new in sections.items()}
        return replace(self, gaits=tuple(sorted(gaits.items())), **changed)

    def as_dict(self) -> dict[str, Value]:
        """Every value by its dotted key."""
        return {
            key: getattr(getattr(self, section), name)
            for key, (section, name) in _attributes().items()
        } | dict(self.gaits)

    def chosen(self) -> dict[str, Value]:
        """The values that the user gave, even where they equal the default."""
        settings = all_settings()
        return {
            key: value
            for key, value in self.as_dict().items()
            if key in self.given or key not in settings or value != settings[key].default
        }

    @property
    def hardware_section(self) -> str:
        """The name of the section that holds this robot's limits on heat, battery and link."""
        return "go2" if self.robot.model == "go2" else "go1"

    @property
    def hardware(self) -> HardwareSettings:
        """That section."""
        section: HardwareSettings = getattr(self, self.hardware_section)
        return section

    @property
    def gait_names(self) -> tuple[str, ...]:
        """The shipped gaits, then the user's."""
        return tuple(dict.fromkeys((*GAITS, *(key.split(".")[1] for key, _ in self.gaits))))


def _key(section: str, name: str) -> str:
    return name if name == SIM_TIME else f"{section}.{name.rstrip('_')}"  # `lambda` is reserved


@cache
def _attributes() -> dict[str, tuple[str, str]]:
    defaults = Config()
    return {
        _key(section.name, item.name): (section.name, item.name)
        for section in fields(defaults)
        if is_dataclass(getattr(defaults, section.name))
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
    if gait := _GAIT_KEY.fullmatch(str(key)):
        if gait[1] in GAITS:
            raise InputError(f"{key}: {gait[1]} is a shipped gait; give yours another name")
        settings = {f"gaits.{gait[1]}.{name}": each for name, each in GAIT_SETTINGS.items()}
    if key in settings:
        return settings[key]
    word = str(key).lower()
    same_name = [known for known in settings if known.split(".")[-1] == word.split(".")[-1]]
    nearest = get_close_matches(word, same_name or settings, n=1, cutoff=0)[0]
    given = "" if value is None else f" (set to {value!r})"
    raise InputError(f"{key}{given} is not a setting; the nearest is {nearest}")
