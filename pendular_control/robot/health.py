"""Heat and battery: when a real robot must lie down, and when the guard must stop it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np

from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.robot.guard import Guard

# This near to a limit, a robot lies down. It may get up again when it is twice as far.
TEMPERATURE_RESERVE = 5.0  # °C
CHARGE_RESERVE = 5.0  # %
VOLTAGE_RESERVE = 0.15  # V a cell
STOPPING_TIME = 3.0  # s to end a jump or a trot, before the robot can begin to sink


@dataclass(frozen=True, kw_only=True)
class Health:
    """What a robot reports of its battery and its motors. NaN is a value that it does not know."""

    charge: float = math.nan  # %, from 0 to 100
    cell_voltage: float = math.nan  # V, the mean of the cells
    battery_temperature: float = math.nan  # °C
    motor_temperature: Sequence[float] = (math.nan,) * 12  # °C, in the order of `joint_names`

    def __post_init__(self) -> None:
        for item in fields(self):
            given, shape = getattr(self, item.name), np.shape(item.default)  # type: ignore[arg-type]
            try:
                value = np.array(given, dtype=float).reshape(shape)
            except (TypeError, ValueError):
                wanted = "12 numbers" if shape else "a number"
                raise InputError(f"Health.{item.name} must be {wanted}, not {given!r}") from None
            object.__setattr__(self, item.name, value.tolist())


class Battery(NamedTuple):
    """What a robot tells of its battery. NaN is a value that it does not know."""

    charge: float = math.nan  # %
    voltage: float = math.nan  # V, of the whole pack
    current: float = math.nan  # A, with the robot's own sign
    temperature: float = math.nan  # °C, the highest
    cell_voltages: tuple[float, ...] = ()
    charging: bool | None = None


class _Reading(NamedTuple):
    subject: str
    value: float
    unit: str
    limit: float
    setting: str
    reserve: float  # negative for a lower limit

    def objection(self, reserves: int) -> str:
        if not self._within(reserves):
            return ""
        near = "past" if self._within(0) else f"within {reserves * abs(self.reserve):g} of"
        return (
            f"{self.subject} is at {self.value:.3g}{self.unit}, "
            f"{near} the limit of {self.limit:g}{self.unit} ({self.setting})"
        )

    def _within(self, reserves: int) -> bool:
        bound = self.limit - reserves * self.reserve
        return self.value >= bound if self.reserve > 0 else self.value < bound


def _readings(health: Health, config: Config, joint_names: Sequence[str]) -> Iterator[_Reading]:
    motors = health.motor_temperature
    hottest = max(range(12), key=lambda j: -math.inf if math.isnan(motors[j]) else motors[j])
    motor, battery = f"overheating: the motor of {joint_names[hottest]}", "overheating: the battery"
    for subject, value, unit, setting, reserve in (
        (motor, motors[hottest], " °C", "max_motor_temperature", TEMPERATURE_RESERVE),
        (
            battery,
            health.battery_temperature,
            " °C",
            "max_battery_temperature",
            TEMPERATURE_RESERVE,
        ),
        ("low battery: its charge", health.charge, "%", "min_charge", -CHARGE_RESERVE),
        ("low battery: a cell", health.cell_voltage, " V", "min_cell_voltage", -VOLTAGE_RESERVE),
    ):
        if limit := getattr(config.hardware, setting):  # zero turns a lower limit off
            key = f"{config.hardware_section}.{setting}"
            yield _Reading(subject, value, unit, limit, key, reserve)


def unfit(health: Health, config: Config, joint_names: Sequence[str], reserves: int = 1) -> str:
    """The first reading that is within so many reserves of its limit, in words, if any is."""
    objections = (each.objection(reserves) for each in _readings(health, config, joint_names))
    return next(filter(None, objections), "")


class HealthWatch:
    """Says when the robot should be lying, and trips the guard if it is still up too long after."""

    def __init__(self, guard: Guard, joint_names: Sequence[str]) -> None:
        self.latest = Health()
        self.concern = ""  # why the robot must not be up, or an empty string
        self._guard, self._joint_names = guard, joint_names
        self._needed: dict[str, int] = {}  # reserves, by setting
        self._past_limit_since = math.inf

    def update(self, health: Health, config: Config, now: float) -> None:
        """Judge a new report. `now` is any steady clock in seconds."""
        self.latest, self.concern, past_limit = health, "", ""
        for reading in _readings(health, config, self._joint_names):
            concern = reading.objection(self._needed.get(reading.setting, 1))
            self._needed[reading.setting] = 2 if concern else 1
            self.concern = self.concern or concern
            past_limit = past_limit or reading.objection(0)
        if not self._guard.driving:
            self._past_limit_since = math.inf
        elif past_limit:
            # A fall does more harm than the few seconds that it takes to lie down.
            self._past_limit_since = min(self._past_limit_since, now)
            if now - self._past_limit_since > STOPPING_TIME + config.control.stand_up_time:
                self._guard.trip(f"the robot did not lie down in time; {past_limit}")
