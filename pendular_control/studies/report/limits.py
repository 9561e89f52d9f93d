"""What the guard watches, worked out from a recording, beside the limits that were in force."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pendular_control.core.config import Config
from pendular_control.core.types import Array
from pendular_control.messages import topics
from pendular_control.recording.run import Run
from pendular_control.recording.series import Series
from pendular_control.robot.guard_limits import LONGEST_STEP, POWER_WINDOW, tilt_of, up_in_body
from pendular_control.robot.health import CHARGE_RESERVE, TEMPERATURE_RESERVE, VOLTAGE_RESERVE

UPPER, LOWER = 1, -1
WARM_UP = 10 * POWER_WINDOW  # s of samples before those shown, in which the mean power settles
_HEALTH = (  # name, unit, topic, its column or all of them, setting in the robot's section
    ("motor temperature", "°C", topics.TEMPERATURES, "", "{}.max_motor_temperature"),
    ("battery temperature", "°C", topics.BATTERY, "temperature", "{}.max_battery_temperature"),
    ("charge", "%", topics.BATTERY, "charge", "{}.min_charge"),
    ("cell voltage", "V", topics.BATTERY, "cell_voltage", "{}.min_cell_voltage"),
    ("link rate", "Hz", topics.LINK, "rate", "{}.min_rate"),
    ("longest link gap", "ms", topics.LINK, "gap_max", "guard.timeout"),
)
_RESERVES = {"°C": TEMPERATURE_RESERVE, "%": CHARGE_RESERVE, "V": VOLTAGE_RESERVE}


class Limit(NamedTuple):
    source: str  # the setting, or else what gives it
    side: int
    value: Array | float  # one, or one for each column; NaN if the recording does not say


@dataclass(frozen=True)
class Gauge:
    """A quantity against time, with a column for each joint or only one, and its limits."""

    name: str
    unit: str
    series: Series
    limits: Sequence[Limit]

    def bounds(self) -> Iterator[tuple[Limit, Array]]:
        """Each limit that is known, with its value for every column."""
        for limit in self.limits:
            if np.isfinite(limit.value).all():
                yield limit, np.broadcast_to(limit.value, len(self.series.labels))

    def nearest(self, start: float, end: float) -> tuple[float, str, float, float, Limit] | None:
        """The time, column, value and bound where it was nearest to a limit, or furthest past."""
        part, found, least = self.series.between(start, end), None, math.inf
        for limit, bound in self.bounds():
            room = np.nan_to_num(limit.side * (bound - part.values), nan=math.inf, posinf=math.inf)
            if room.size and room.min() < least:
                least, (row, k) = room.min(), np.unravel_index(room.argmin(), room.shape)
                found = part.time[row], part.labels[k], part.values[row, k], bound[k], limit
        return found


def mean_power(time: Array, torque: Array, speed: Array) -> Array:
    """The guard's measure: Σ max(torque × speed, 0), filtered over `POWER_WINDOW`."""
    power = np.fmax(torque * speed, 0).sum(axis=1)
    shares = np.minimum(np.diff(time, prepend=time[:1]), LONGEST_STEP) / POWER_WINDOW
    means, mean = np.empty(len(time)), 0.0
    for row, (share, now) in enumerate(zip(shares.tolist(), power.tolist(), strict=True)):
        means[row] = mean = mean + share * (now - mean)
    return means


class Gauges:
    """Those that a run's topics allow, with the limits as they were at `moment`."""

    def __init__(self, run: Run, moment: float) -> None:
        self._run, self._settings = run, run.settings_at(moment)

    def joints(self, start: float, end: float) -> list[Gauge]:
        """Angles, speeds and torques."""
        robot, measured = self._run.robot, self._measured(start, end)
        if measured is None:
            return []
        time, *columns = measured
        angle, speed, torque = (Series(robot.joint_names, time, each) for each in columns)
        margin = self._number("guard.joint_margin")
        stop, margin = ("guard.joint_margin", margin) if margin > 0 else ("the joint's stop", 0.0)
        stops = Limit(stop, UPPER, robot.upper - margin), Limit(stop, LOWER, robot.lower + margin)
        return [
            Gauge("angle", "rad", angle, stops),
            Gauge("speed", "rad/s", speed, self._rated("guard.speed_fraction", robot.speed_limit)),
            Gauge(
                "torque", "N m", torque, self._rated("guard.torque_fraction", robot.torque_limit)
            ),
        ]

    def body(self, start: float, end: float) -> Iterator[Gauge]:
        """Power, tilt and the gaps between samples."""
        if measured := self._measured(start - WARM_UP, end):
            time, _, speed, torque = measured
            if np.isfinite(torque).any():
                power = Series(("",), time, mean_power(time, torque, speed)[:, None])
                limit = self._limit("guard.max_power", UPPER)
                yield Gauge("motoring power", "W", power.between(start, end), [limit])
            gaps = Series(("",), time[1:], 1e3 * np.diff(time)[:, None]).between(start, end)
            yield Gauge("sample gap", "ms", gaps, [self._limit("guard.timeout", UPPER, 1e3)])
        if imu := self._run.samples.get(topics.IMU):
            imu, level = imu.between(start, end), self._run.robot.imu_rotation[2].tolist()
            tilts = np.degrees([tilt_of(up_in_body(row[:4]), level) for row in imu.values])
            keys = "guard.max_tilt", "control.fall_angle"
            limits = [self._limit(key, UPPER, math.degrees(1)) for key in keys]
            if np.isfinite(imu.values[:, :4]).any():
                yield Gauge("tilt", "°", Series(("",), imu.time, tilts[:, None]), limits)

    def health(self) -> Iterator[Gauge]:
        """The temperatures, the battery and the link, through the whole run."""
        model = str(self._settings.get("robot.model"))
        section = Config().with_values({"robot.model": model}).hardware_section
        for name, unit, topic, column, key in _HEALTH:
            side, scale = LOWER if ".min_" in key else UPPER, 1e3 if unit == "ms" else 1.0
            series = self._run.series.get(topic)
            if series and column in ("", *series.labels):
                if column:
                    series = Series(("",), series.time, scale * series[column][:, None])
                if np.isfinite(series.values).any():
                    limits = [self._limit(key.format(section), side, scale)]
                    if unit in _RESERVES:
                        limits += [
                            Limit("lying down", side, limits[0].value - side * _RESERVES[unit])
                        ]
                    yield Gauge(name, unit, series, limits)

    def _measured(self, start: float, end: float) -> tuple[Array, Array, Array, Array] | None:
        """Times, angles, speeds and torques. Like the guard, it takes a missing torque as asked."""
        states = self._run.samples.get(topics.JOINT_STATES)
        if not states or not len((states := states.between(start, end)).time):
            return None
        angle, speed, torque = np.split(states.values, 3, axis=1)
        if commands := self._run.samples.get(topics.JOINT_COMMANDS):
            target, pace, feedforward, kp, kd = np.split(commands.held_at(states.time), 5, axis=1)
            asked = feedforward + kp * (target - angle) + kd * (pace - speed)
            most = self._run.robot.torque_limit
            torque = np.where(np.isnan(torque), np.clip(asked, -most, most), torque)
        return states.time, angle, speed, torque

    def _number(self, key: str) -> float:
        value = self._settings.get(key)
        return float(value) if isinstance(value, int | float) else math.nan

    def _limit(self, key: str, side: int, scale: float = 1.0) -> Limit:
        return Limit(key, side, scale * self._number(key))

    def _rated(self, key: str, rating: Array) -> list[Limit]:
        source, share = (key, self._number(key)) if key in self._settings else ("its rating", 1.0)
        return [Limit(source, side, side * share * rating) for side in (UPPER, LOWER)]
