"""The grid of a sweep: which values vary, and the trial that each point stands for."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from pendular_control.core.config import Config, find_setting
from pendular_control.core.config_file import read_settings
from pendular_control.core.errors import InputError
from pendular_control.core.settings.declare import Setting, Value
from pendular_control.core.types import Command

MAX_TRIALS = 100_000
SEED, CONFIG = "sim.seed", "config"
DEFAULT = "default"  # stands for an empty value, such as no policy
DURATION = Setting(7.0, "Length of a trial.", "s", 0.002, 86_400)
_SHORT_NAMES = {
    "scene": "sim.scene",
    "seed": SEED,
    "policy": "robot.policy",
    "yaw-rate": "yaw_rate",
}
_TRIAL_KEYS = {
    **{
        item.name: Setting(0.0, "Part of the command.", "", -1e3, 1e3)
        for item in fields(Command)
        if item.name != "hdot"
    },
    "gait": Setting(Command().gait, "The gait."),
    "duration": DURATION,
    CONFIG: Setting("", "A settings file or a preset."),
}
_UNITS = {
    "vx": "m/s",
    "vy": "m/s",
    "yaw_rate": "rad/s",
    "height": "m",
    "roll": "rad",
    "pitch": "rad",
}
_UNUSED_SECTIONS = ("ros.", "go1.", "go2.")

Grid = dict[str, list[Value]]


@dataclass(frozen=True)
class TrialSpec:
    """All that a worker needs to run one trial."""

    command: Command
    duration: float
    config: Config
    namespace: str | None = None  # whose sections of a grid's settings files apply

    def at(self, point: Mapping[str, Value]) -> TrialSpec:
        """This trial with a grid point's values in place of its own, its settings file first."""
        own: dict[str, Any] = {key: value for key, value in point.items() if key in _TRIAL_KEYS}
        settings = {key: value for key, value in point.items() if key not in own}
        from_file = self.settings_in(own.pop(CONFIG, ""))
        config = self.config.updated(from_file | settings)
        if "planner.gait" in from_file:
            own.setdefault("gait", config.planner.gait)
        duration = float(own.pop("duration", self.duration))
        return TrialSpec(replace(self.command, **own), duration, config, self.namespace)

    def settings_in(self, name: Value) -> dict[str, Value]:
        """What a value of the key `config` sets."""
        return read_settings(str(name), self.namespace) if name else {}


def label_of(value: Value) -> Value:
    """A grid's value as tables and plots name it."""
    return DEFAULT if value == "" else value


def unit_of(key: str) -> str:
    """The unit of one of a grid's keys."""
    return _UNITS.get(key) or (_TRIAL_KEYS.get(key) or find_setting(key)).unit


def parse_grid(axes: Sequence[str]) -> Grid:
    """Check `KEY=A,B,C`, `KEY=FROM:TO:COUNT` and `KEY=FROM:TO:COUNT:log` axes."""
    grid: Grid = {}
    size = 1
    for axis in axes:
        key, equals, text = (part.strip() for part in axis.partition("="))
        if not equals or not text:
            raise InputError(f"--grid {axis}: write KEY=A,B,C or KEY=FROM:TO:COUNT")
        key = _SHORT_NAMES.get(key, key)
        key = "gait" if key == "planner.gait" else key  # only the nodes read the setting
        if key in grid:
            raise InputError(f"{key} is in the grid twice")
        if key.startswith(_UNUSED_SECTIONS):
            raise InputError(f"{key} has no effect on a simulated trial")
        setting = _TRIAL_KEYS.get(key) or find_setting(key)
        ranged = ":" in text and not isinstance(setting.default, str)  # code is module:Class
        values: Sequence[object]
        values = _range(key, text) if ranged else [word.strip() for word in text.split(",")]
        if setting.default == "":
            values = ["" if value == DEFAULT else value for value in values]
        size *= len(values)
        if size > MAX_TRIALS:
            raise InputError(f"the grid has {size} trials or more, and the limit is {MAX_TRIALS}")
        grid[key] = [setting.check(key, value) for value in values]
        if len(set(grid[key])) < len(values):
            raise InputError(f"--grid {axis}: a value is given twice")
    return grid


def _range(key: str, text: str) -> list[float]:
    words = text.removesuffix(":log").split(":")
    try:
        start, stop, count = float(words[0]), float(words[1]), int(words[2])
    except (ValueError, IndexError):
        count = 0
    if count < 1 or len(words) != 3 or not math.isfinite(start + stop):
        raise InputError(f"{key}={text}: a range is FROM:TO:COUNT or FROM:TO:COUNT:log")
    if count > MAX_TRIALS:
        raise InputError(f"the grid has {count} trials or more, and the limit is {MAX_TRIALS}")
    logarithmic = text.endswith(":log")
    if logarithmic and min(start, stop) <= 0:
        raise InputError(f"{key}={text}: both ends of a log range must be positive")
    values = (np.geomspace if logarithmic else np.linspace)(start, stop, count)
    return [float(f"{value:.12g}") for value in values]  # 0.3, not 0.30000000000000004


def points(grid: Grid) -> list[dict[str, Value]]:
    """Every combination, with the last key changing fastest."""
    return [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]
