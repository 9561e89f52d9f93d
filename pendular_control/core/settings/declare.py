"""How a setting is declared and checked."""

from __future__ import annotations

import itertools
import math
import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from typing import Any

from pendular_control.core import plugins
from pendular_control.core.errors import InputError
from pendular_control.core.scale import LARGEST, SMALLEST, Scale

Value = bool | int | float | str | tuple[float, ...]
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_EXTREMES = [Scale(*ratios) for ratios in itertools.product(*zip(SMALLEST, LARGEST, strict=True))]


@dataclass(frozen=True)
class Setting:
    """One setting's declaration. Its type is the type of its default."""

    default: Value
    description: str
    unit: str = ""
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[str, ...] = ()
    live: bool = True  # may change while the robot runs
    sized: bool = False  # the default and the range are a Go1's, and scale with the robot
    plugin: str = ""  # the kind of plug-in that it may name, besides its choices
    others: str = ""  # what else it may name, in words
    pattern: str = ".*"  # which those others must match

    @property
    def valid(self) -> str:
        """The accepted values, in words."""
        if isinstance(self.default, bool):
            return "true or false"
        if isinstance(self.default, str):
            more = plugins.FORMS if self.plugin else self.others
            listed = f"one of {', '.join(self.choices)}" if self.choices else ""
            return ", or ".join(filter(None, (listed, more))) or "text"
        kind = {int: "a whole number", float: "a number", tuple: "one number or four, each"}
        span = f"from {self.low:.10g} to {self.high:.10g} {self.unit}".rstrip()
        return f"{kind[type(self.default)]} {span}" + " for a Go1" * self.sized

    def for_robot(self, ratio: float) -> Setting:
        """The declaration of a `sized` setting for a robot that needs `ratio` times as much."""
        given: tuple[Any, ...] = self.default, self.low, self.high
        default, low, high = (float(f"{ratio * x:.4g}") for x in given)
        return replace(self, default=default, low=low, high=high, sized=False)

    def check(self, key: str, value: object) -> Value:
        """Return `value` in this setting's type. `30`, `30.0` and `"3e1"` are the same number."""
        result = self._convert(value)
        if result is None:
            raise InputError(f"{key}: {value!r} is refused; it must be {self.valid}")
        return result

    @cached_property
    def _range(self) -> tuple[float, float]:
        """A sized setting is checked again once the robot is known."""
        ratios = [scale.of(self.unit) for scale in _EXTREMES] if self.sized else [1.0]
        return min(self.low * x for x in ratios), max(self.high * x for x in ratios)

    def _convert(self, value: object) -> Value | None:
        if isinstance(self.default, bool):
            if isinstance(value, str):
                return _BOOLEANS.get(value.strip().lower())
            return value if isinstance(value, bool) else None
        if isinstance(self.default, str):
            return str(value) if isinstance(value, str) and self._allows(value) else None
        if isinstance(self.default, tuple):
            items = value.strip("[]() ").split(",") if isinstance(value, str) else value
            given = list(items) if hasattr(items, "__iter__") else [items]
            numbers = [self._number(item) for item in (given * 4 if len(given) == 1 else given)]
            return tuple(numbers) if len(numbers) == 4 and None not in numbers else None  # type: ignore
        number = self._number(value)
        if number is not None and isinstance(self.default, int):
            return int(number) if number.is_integer() else None
        return number

    def _allows(self, text: str) -> bool:
        if self.plugin and text not in self.choices:
            names = [text] if self.choices else split_names(text)
            return all(plugins.is_plugin(self.plugin, name) for name in names)
        is_open = bool(self.others) or not self.choices
        return text in self.choices or (is_open and bool(re.fullmatch(self.pattern, text, re.S)))

    def _number(self, value: object) -> float | None:
        if isinstance(value, bool) or not isinstance(value, (Real, str)):
            return None
        try:
            number = float(value)
        except (ValueError, OverflowError):
            return None
        low, high = self._range
        return number if math.isfinite(number) and low <= number <= high else None


def split_names(text: str) -> list[str]:
    """The names in a list with commas."""
    return [name.strip() for name in text.split(",") if name.strip()]


def number(
    default: float, low: float, high: float, unit: str, description: str, live: bool = True
) -> Any:
    """A dataclass field for a number; an `int` default makes it a whole number."""
    return _field(Setting(default, description, unit, low, high, live=live))


def sized(
    default: float, low: float, high: float, unit: str, description: str, live: bool = True
) -> Any:
    """The same for a number that scales with the robot, as its unit says."""
    return _field(Setting(default, description, unit, low, high, live=live, sized=True))


def choice(
    default: str, choices: tuple[str, ...], description: str, live: bool = True, **more: str
) -> Any:
    """A dataclass field for one of a few words, or for free text if `choices` is empty."""
    return _field(Setting(default, description, choices=choices, live=live, **more))  # type: ignore


def switch(default: bool, description: str, live: bool = True) -> Any:
    """A dataclass field for true or false."""
    return _field(Setting(default, description, live=live))


def _field(setting: Setting) -> Any:
    return field(default=setting.default, metadata={"setting": setting})
