"""How a setting is declared and checked."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

from pendular_control.core.errors import InputError

Value = bool | int | float | str
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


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

    @property
    def valid(self) -> str:
        """The accepted values, in words."""
        if isinstance(self.default, bool):
            return "true or false"
        if isinstance(self.default, str):
            return f"one of {', '.join(self.choices)}" if self.choices else "text"
        kind = "a whole number" if isinstance(self.default, int) else "a number"
        return f"{kind} from {self.low:.10g} to {self.high:.10g} {self.unit}".rstrip()

    def check(self, key: str, value: object) -> Value:
        """Return `value` in this setting's type. `30`, `30.0` and `"3e1"` are the same number."""
        result = self._convert(value)
        if result is None:
            raise InputError(f"{key}: {value!r} is refused; it must be {self.valid}")
        return result

    def _convert(self, value: object) -> Value | None:
        if isinstance(self.default, bool):
            if isinstance(value, str):
                return _BOOLEANS.get(value.strip().lower())
            return value if isinstance(value, bool) else None
        if isinstance(self.default, str):
            fits = isinstance(value, str) and (not self.choices or value in self.choices)
            return str(value) if fits else None
        if isinstance(value, bool) or not isinstance(value, (Real, str)):
            return None
        try:
            number = float(value)
        except (ValueError, OverflowError):
            return None
        if not (math.isfinite(number) and self.low <= number <= self.high):
            return None
        if isinstance(self.default, int):
            return int(number) if number.is_integer() else None
        return number


def number(
    default: float, low: float, high: float, unit: str, description: str, live: bool = True
) -> Any:
    """A dataclass field for a number; an `int` default makes it a whole number."""
    return _field(Setting(default, description, unit, low, high, live=live))


def choice(default: str, choices: tuple[str, ...], description: str, live: bool = True) -> Any:
    """A dataclass field for one of a few words, or for free text if `choices` is empty."""
    return _field(Setting(default, description, choices=choices, live=live))


def switch(default: bool, description: str, live: bool = True) -> Any:
    """A dataclass field for true or false."""
    return _field(Setting(default, description, live=live))


def _field(setting: Setting) -> Any:
    return field(default=setting.default, metadata={"setting": setting})
