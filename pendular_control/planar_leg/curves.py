"""Derivatives of sampled curves, with care for their two ends."""

from __future__ import annotations

import math

import numpy as np
from scipy.interpolate import make_interp_spline

from pendular_control.core.arguments import positive
from pendular_control.core.errors import InputError
from pendular_control.core.types import Array

_SPLINE_DEGREE = 5  # so that the acceleration is itself a smooth cubic
_ONE_SIDED = 3  # samples at each open end, whose piece of the spline has no data beyond it
_MAX_GRID = 500_000  # points of the even grid on which uneven samples are filtered
FEWEST_IN_CYCLE = 8  # samples, for a periodic spline
_FEWEST_TO_TELL = 12  # samples; fewer cannot show that a curve repeats
_SEAM_MARGIN = 1.25  # how much rougher than the roughest other place a cycle's seam may be
_NEGLIGIBLE = 0.01  # rad/s² or m/s² of error at the seam
# These three are in periods of the cutoff frequency.
_MEMORY = 1.0  # the filter's output depends on the samples this far to either side
_PADDING = 3.0  # by here the filter's own start has died away
_FITTED = 6.0  # the stretch from which a curve's continuation is learnt
_MAX_TAPS = 24  # earlier samples that each prediction uses
_ADVANCING = 0.2  # a curve that keeps within this share of its range from a line is one


def differentiate(
    time: Array, values: Array, cutoff: float | None, period: float | None
) -> tuple[Array, Array, Array]:
    """Columns of `values`, low-pass filtered if asked, and their first two derivatives.

    With a `period`, each column is a steady drift plus a part that repeats. The drift is the
    hip's advance, or the small gap that a measured stride leaves between its ends.
    """
    elapsed = time - time[0]
    knots, drift = elapsed, np.zeros(values.shape[1])
    if period is not None:
        step = (elapsed[1] + elapsed[-1] - elapsed[-2]) / 2
        if period > elapsed[-1] + step / 2:  # the sample that closes the cycle was left out
            knots = np.append(elapsed, elapsed[-1] + step)
            values = np.vstack([values, _closing(values)])
        drift = (values[-1] - values[0]) / knots[-1]
        values = values - knots[:, None] * drift
    if cutoff is not None:
        knots, values = _low_pass(knots, values, cutoff, periodic=period is not None)
    if period is None:
        curve = make_interp_spline(knots, values, k=min(_SPLINE_DEGREE, len(knots) - 1))
    else:
        closed = np.vstack([values[:-1], values[0]])
        curve = make_interp_spline(knots, closed, k=_SPLINE_DEGREE, bc_type="periodic")
    return curve(elapsed) + elapsed[:, None] * drift, curve(elapsed, 1) + drift, curve(elapsed, 2)


def near_ends(time: Array, cutoff: float | None) -> np.ndarray:
    """Which samples of an open curve have derivatives that depend on what was not recorded."""
    near = np.minimum(time - time[0], time[-1] - time) < (_MEMORY / cutoff if cutoff else 0)
    near[:_ONE_SIDED] = near[-_ONE_SIDED:] = True
    return near


def find_period(time: Array, values: Array, cutoff: float | None) -> float | None:
    """The length of the record, if its end leads into its start as smoothly as it runs elsewhere.

    The last sample may repeat the first, or be the one before that. The first three columns are
    angles, and any others are positions, which may advance from one cycle to the next.
    """
    step = (time[-1] - time[0]) / (len(time) - 1)
    # Noise would hide a kink between neighbours, so compare at the scale that the filter passes.
    lag = max(round(min(0.25 / cutoff / step, len(time))), 1) if cutoff else 1
    if len(time) < _FEWEST_TO_TELL * lag or np.ptp(values[:, :3], axis=0).max() == 0:
        return None
    even = make_interp_spline(time, values, k=3)(np.linspace(time[0], time[-1], len(time)))
    last, following = (np.abs(row - even[0])[:3].sum() for row in (even[-1], _closing(even)))
    closed = even if last <= following else np.vstack([even, _closing(even)])
    closed[:, 3:] -= np.linspace(closed[0, 3:], closed[-1, 3:], len(closed))
    if _seam(closed[:-1], lag, _NEGLIGIBLE * (lag * step) ** 2) > _SEAM_MARGIN:
        return None
    return float(step * (len(closed) - 1))


def _seam(cycle: Array, lag: int, floor: float) -> float:
    """The largest difference, of order one to four, across the seam over the largest elsewhere."""
    worst = 0.0
    for order in range(1, 5):
        cycle = np.roll(cycle, -lag, axis=0) - cycle
        inside, across = (np.abs(part).max(axis=0) for part in np.split(cycle, [-order * lag]))
        worst = max(worst, float(np.max(across / (inside + floor))))
    return worst


def _closing(values: Array) -> Array:
    """The sample after the last, by the cubic through the two steps on each side of the seam."""
    steps = np.diff(values, axis=0)
    return values[-1] + (4 * (steps[-1] + steps[0]) - steps[-2] - steps[1]) / 6


def _low_pass(time: Array, values: Array, cutoff: float, periodic: bool) -> tuple[Array, Array]:
    """A second-order Butterworth filter, run forwards and backwards on an even grid."""
    from scipy.signal import butter, sosfiltfilt, sosfreqz  # slow to load, and only needed here

    count = min(round(time[-1] / np.median(np.diff(time))) + 1, _MAX_GRID)
    grid, step = np.linspace(0, time[-1], max(count, len(time)), retstep=True)
    if positive("cutoff", cutoff) >= 0.5 / step:
        raise InputError(f"cutoff must be below half the sampling rate, {0.5 / step:.4g} Hz")
    if cutoff * time[-1] < 0.5:
        raise InputError(f"cutoff below {0.5 / time[-1]:.3g} Hz would remove the whole motion")
    even = make_interp_spline(time, values, k=1)(grid)
    sections = butter(2, cutoff, fs=1 / step, output="sos")
    if periodic:
        _, response = sosfreqz(sections, np.fft.rfftfreq(len(grid) - 1, step), fs=1 / step)
        spectrum = np.fft.rfft(even[:-1], axis=0) * np.abs(response[:, None]) ** 2
        cycle = np.fft.irfft(spectrum, len(grid) - 1, axis=0)
        return grid, np.vstack([cycle, cycle[0]])
    before, after = (
        np.column_stack([_continuation(column, 1 / (cutoff * step)) for column in way.T])
        for way in (even[::-1], even)
    )
    padded = sosfiltfilt(sections, np.vstack([before[::-1], even, after]), axis=0)
    margin = min(_SPLINE_DEGREE, len(before))  # keeps the spline's own ends outside the record
    kept = slice(len(before) - margin, len(before) + len(grid) + margin)
    return step * np.arange(-margin, len(grid) + margin), padded[kept]


def _continuation(series: Array, per_period: float) -> Array:
    """What follows `series`, by linear prediction. `per_period` samples span a cutoff's period.

    Padding by reflection would force the acceleration at the end to zero.
    """
    recent = series[-math.ceil(_FITTED * per_period) :]
    index = np.arange(len(recent) + math.ceil(_PADDING * per_period))
    trend = np.polyval(np.polyfit(index[: len(recent)], recent, 1), index)
    # A line suits the hip's advance. Through part of an oscillation it would double the error.
    if np.ptp(recent - trend[: len(recent)]) > _ADVANCING * np.ptp(recent):
        trend = np.full(len(index), recent.mean())
    known = recent - trend[: len(recent)]
    reach = min(max(round(per_period), 6), len(known) // 2)
    spacing = math.ceil(reach / _MAX_TAPS)
    windows = np.lib.stride_tricks.sliding_window_view(known, reach // spacing * spacing + 1)
    # Fitting both directions of time at once keeps the prediction from growing or dying away.
    rows = np.vstack([windows[:, ::spacing], windows[:, ::-spacing]])
    weights = np.linalg.lstsq(rows[:, :-1], rows[:, -1], rcond=1e-7)[0]
    # A short record can still give weights that run away; nothing real curves this far.
    limit = np.abs(known).max() * (2 * len(index) / len(known)) ** 2
    longer = np.append(known, np.zeros(len(index) - len(known) + spacing))
    for start in range(len(known), len(index), spacing):
        past = longer[start - len(weights) * spacing : start].reshape(-1, spacing)
        longer[start : start + spacing] = np.clip(weights @ past, -limit, limit)
    return (longer[: len(index)] + trend)[len(known) :]
