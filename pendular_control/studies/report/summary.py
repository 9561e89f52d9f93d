"""The figures at the top of a report."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from pendular_control.core.types import Array, Mode
from pendular_control.messages import topics
from pendular_control.recording.collector import REPLAY, TIMINGS
from pendular_control.recording.run import Run
from pendular_control.recording.series import Series
from pendular_control.studies.trial_log import AVERAGING
from pendular_control.telemetry.monitor import PERIOD

_STRIDE = round(AVERAGING / PERIOD)  # rows
Row = tuple[str, float, str]  # name, value, unit


def moving(run: Run, times: Array) -> NDArray[np.bool_]:
    """Which of `times` the robot was stepping at; all of them if that is unknown or never so."""
    status = run.series.get(topics.CONTROL_STATUS)
    stepping = status.held_at(times)[:, 0] == Mode.MOVING if status else np.zeros(0, dtype=bool)
    return stepping if stepping.any() else np.ones(len(times), dtype=bool)


def summary(run: Run) -> list[tuple[str, str]]:
    """Each figure that the run's topics allow, as its name and its value with the unit."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # a column that is all NaN is left out
        rows = [("Duration", run.duration, "s"), *_motion(run), *_momentum(run), *_timing(run)]
    return [(name, f"{value:.4g} {unit}") for name, value, unit in rows if np.isfinite(value)]


def _rms(rows: Array) -> float:
    return float(np.sqrt(np.nanmean(np.square(rows).sum(axis=1))))


def _velocity(series: Series, times: Array) -> Array:
    return np.column_stack([np.interp(times, series.time, series[name]) for name in ("vx", "vy")])


def _averaged(rows: Array) -> Array:
    return uniform_filter1d(np.nan_to_num(rows), _STRIDE, axis=0, mode="nearest")


def _motion(run: Run) -> Iterator[Row]:
    kinds = {topics.GROUND_TRUTH: "true", topics.ODOM: "estimated", REPLAY: "replayed"}
    sources = [(run.series[topic], kind) for topic, kind in kinds.items() if topic in run.series]
    if not sources:
        return
    (best, kind), *others = sources
    velocity, stepping = _velocity(best, best.time), moving(run, best.time)
    speed = np.linalg.norm(_averaged(velocity), axis=1)
    corners = np.vstack((best.values[::_STRIDE, :2], best.values[-1, :2]))
    yield f"Path length ({kind})", np.nansum(np.linalg.norm(np.diff(corners, axis=0), axis=1)), "m"
    yield f"Mean speed while moving ({kind})", speed[stepping].mean(), "m/s"
    yield f"Top speed over {AVERAGING} s ({kind})", speed.max(), "m/s"
    if plan := run.series.get(topics.PLAN):
        miss = _averaged(velocity - _velocity(plan, best.time))
        yield "Velocity error against the ramped command, rms", _rms(miss[stepping]), "m/s"
    for other, other_kind in others:
        gap = _velocity(other, best.time) - velocity
        yield f"Velocity, {other_kind} against {kind}, rms", _rms(gap), "m/s"
        offset = other.held_at(best.time[[0, -1]])[:, :2] - best.values[[0, -1], :2]
        yield f"Drift, {other_kind} against {kind}", math.dist(*offset), "m"


def _momentum(run: Run) -> Iterator[Row]:
    if hdot := run.series.get("monitor/hdot_per_kg"):
        means = np.nanmean(hdot.values[moving(run, hdot.time)], axis=0)
        for label, mean in zip(hdot.labels, means, strict=True):
            yield f"Mean ‖Ḣ‖/m while moving, {label}", mean, "m²/s²"
    if margin := run.series.get("monitor/acceleration_margin"):
        past = margin["cone_binds"][moving(run, margin.time)] < 0
        yield "Time past the first critical acceleration", 100 * past.mean(), "%"


def _timing(run: Run) -> Iterator[Row]:
    if len(run.sample_intervals):
        yield "Sensor rate", 1 / run.sample_intervals.mean(), "Hz"
        yield "Longest gap between samples", 1e3 * run.sample_intervals.max(), "ms"
    for topic in TIMINGS:
        if times := run.series.get(topic):
            name = topic.removeprefix(topics.TIMING).replace("_", " ").capitalize()
            yield f"{name}, mean", 1e3 * np.nanmean(times["mean"]), "ms"
