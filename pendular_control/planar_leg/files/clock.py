"""A table's times, from seconds, from numbered frames or from percent of a stride."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import compress

import numpy as np

from pendular_control.core.arguments import positive
from pendular_control.core.errors import InputError
from pendular_control.core.types import Array
from pendular_control.planar_leg.files.columns import Column, Columns
from pendular_control.planar_leg.files.headings import TIME
from pendular_control.planar_leg.files.table import Layout, Table

_STRIDES = (0.01, 60.0)  # s; anything else was typed in other units
_RATES = (1.0, 100_000.0)  # Hz; less is a period, typed by mistake
_SAME_RATE = 0.01  # share by which a given rate may differ from that of a table's own times
_SAME_TIME = 1e-7  # s
_COUNTING = (20, 0.5)  # so many rows, this far apart, are frames, percent or milliseconds


@dataclass(frozen=True, eq=False)
class Clock:
    """The time of each row."""

    time: Array  # s
    stride: float | None = None  # s, if the rows are said to be one whole stride


def has_times(columns: Columns) -> bool:
    """Whether a column gives time or percent of a stride."""
    return bool(columns.find("time") or columns.find("percent"))


def read_clock(
    columns: Columns, stride_time: float | None, rate: float | None, notes: list[str]
) -> Clock:
    """The rows' times. A table may span a stride of `stride_time` s, or have `rate` frames a s."""
    low, high = _STRIDES
    if stride_time is not None and not low <= positive("stride_time", stride_time) <= high:
        raise InputError(f"--stride-time is in seconds, {low:g} to {high:g}, not {stride_time:g}")
    if rate is None:
        return _own_clock(columns, stride_time, notes)
    low, high = _RATES
    if not low <= positive("rate", rate) <= high:
        raise InputError(f"--rate is in Hz, {low:g} to {high:g}, not {rate:g}")
    if (frames := _frames(columns, notes)) is not None:
        notes.append(f"The first row is at 0 s, and there are {rate:g} frames a second.")
        return _timed((frames - frames[0]) / rate, stride_time)
    clock = _own_clock(columns, stride_time, notes)
    own = 1 / np.median(np.diff(clock.time))
    if abs(own - rate) > _SAME_RATE * rate:
        raise InputError(f"has its own times, at {own:.4g} Hz; leave out --rate")
    return clock


def _frames(columns: Columns, notes: list[str]) -> Array | None:
    """Each row's frame, or None if the table has times of its own."""
    table, column = columns.table, columns.find("frame")
    if table.layout is Layout.NEXUS:
        return None
    if has_times(columns) and not (column and column.mapped):
        column = columns.find("time")  # some programs head their frames so
        if not column or column.heading.unit or np.median(np.diff(column.values())) != 1:
            return None
    if column is None:
        notes.append("No column numbers the frames, so none is taken to be missing.")
        return np.arange(len(table.rows), dtype=float)
    frames = column.values()
    _check_rising(table, frames, column.name)
    for row in np.flatnonzero(frames % 1):
        raise InputError(f"line {table.rows[row][0]}: {column.name} must be a whole number")
    return frames


def _own_clock(columns: Columns, stride_time: float | None, notes: list[str]) -> Clock:
    table = columns.table
    if table.layout is Layout.NEXUS:
        return _timed(_frame_times(table), stride_time)
    by_percent = stride_time is not None or columns.is_mapped("percent")
    order = ("percent", "time") if by_percent else ("time", "percent")
    role = next((role for role in order if columns.find(role)), "time")
    column = columns.find(role)
    if column is None:
        raise InputError(f"{columns.missing(['time'])}, or pass the frames' --rate")
    values = table.numbers(column.index, suffix="%")
    if table.layout is Layout.OPENSIM:  # its tools write a row twice where they stop or restart
        fresh = np.abs(np.diff(values, prepend=-np.inf)) > _SAME_TIME
        if fresh.mean() > 0.9:
            table.rows, values = list(compress(table.rows, fresh)), values[fresh]
    _check_rising(table, values, column.name)
    values = _evened(values)
    has_signs = table.cells(column.index)[-1].endswith("%")
    if role == "percent" or column.heading.role == "percent" or has_signs:
        return _by_percent(column, values, stride_time, notes)
    if not column.heading.unit:  # many programs head a normalised stride "time"
        if stride_time is not None and _whole(values) and values[-1] - values[0] != stride_time:
            return _by_percent(column, values, stride_time, notes)
        step = np.median(np.diff(values))
        if len(values) >= _COUNTING[0] and step >= _COUNTING[1]:
            raise InputError(
                f"{column.name!r} rises by {step:g} a row, which hardly looks like seconds; head "
                'it "time (s)" or "time (ms)", or pass --rate if it counts frames, or '
                "--stride-time if it is percent of a stride"
            )
    return _timed(values * column.scale(TIME, "s or ms"), stride_time)


def _frame_times(table: Table) -> Array:
    """Nexus counts frames from one, and a faster device's samples within a frame from zero."""
    frame, part = table.vectors((0, 1)).T
    sample = (frame - 1) * (part.max() + 1) + part
    _check_rising(table, sample + 1, "the frame")
    return sample / table.rate


def _check_rising(table: Table, values: Array, name: str) -> None:
    stalls = np.flatnonzero(values[1:] <= values[:-1])
    if len(stalls):
        line, (before, after) = table.rows[stalls[0] + 1][0], values[stalls[0] : stalls[0] + 2]
        raise InputError(f"line {line}: {name} must rise, but {after:.12g} follows {before:.12g}")


def _evened(values: Array) -> Array:
    """Undo rounding, as of 60 Hz to 0.017, 0.033, 0.050, which would pass for acceleration."""
    even, step = np.linspace(values[0], values[-1], len(values), retstep=True)
    digits = next((n for n in range(9) if np.abs(values.round(n) - values).max() < 1e-11), 9)
    error = np.abs(even - values).max()
    return even if 1e-12 < error <= 10.0**-digits <= step / 4 else values


def _whole(values: Array) -> float | None:
    """100 or 1, if the values span that, with or without the row that closes the cycle."""
    span, step = values[-1] - values[0], values[-1] - values[-2]
    for size in (100.0, 1.0):
        mismatch = min(abs(span - size), abs(span + step - size))
        if abs(values[0]) < 1.01 * step and mismatch < step / 9:
            return size
    return None


def _by_percent(
    column: Column, values: Array, stride_time: float | None, notes: list[str]
) -> Clock:
    if stride_time is None:
        raise InputError(
            f"{column.name!r} is percent of a stride; pass its length as --stride-time"
        )
    size = 1.0 if values[-1] < 1.001 else 100.0
    notes.append(f"The stride of {stride_time:g} s is 0 to {size:g} in {column.name!r}.")
    return Clock(values / size * stride_time, stride_time if _whole(values) else None)


def _timed(time: Array, stride_time: float | None) -> Clock:
    span, step = time[-1] - time[0], time[-1] - time[-2]
    if stride_time is not None and not span - step / 2 <= stride_time <= span + 1.5 * step:
        raise InputError(f"has its own times, which span {span:g} s; leave out --stride-time")
    return Clock(time, stride_time)
