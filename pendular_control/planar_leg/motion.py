"""Joint angles over time, with their derivatives."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import make_interp_spline

from pendular_control.core.arguments import finite_array, points, positive
from pendular_control.core.errors import InputError
from pendular_control.core.types import Array

_SPLINE_DEGREE = 5  # so that the acceleration is itself a smooth cubic
_MAX_GRID = 2_000_000  # points of the even grid on which a motion is filtered


@dataclass(frozen=True, eq=False)
class Motion:
    """Samples of (hip, knee, ankle)."""

    time: Array  # (T,) s
    q: Array  # (T, 3) rad
    dq: Array
    ddq: Array

    @classmethod
    def from_samples(cls, time: ArrayLike, q: ArrayLike, cutoff: float | None = None) -> Motion:
        """Differentiate angles that are known at rising, not necessarily even, times.

        Differentiating twice magnifies noise. `cutoff`, in Hz, first removes what is faster, with
        a second-order Butterworth filter run forwards and backwards.
        """
        time, q = finite_array("time", time), points("q", q)
        if time.shape != (len(q),):
            raise InputError(f"time must have shape ({len(q)},) to match q, not {time.shape}")
        if len(time) < 3:
            raise InputError(f"time has {len(time)} samples, and an acceleration needs 3")
        if np.any(np.diff(time) <= 0):
            raise InputError("time must rise from each sample to the next")
        elapsed = time - time[0]
        knots, angles = (elapsed, q) if cutoff is None else _low_pass(elapsed, q, cutoff)
        curve = make_interp_spline(knots, angles, k=min(_SPLINE_DEGREE, len(knots) - 1))
        return cls(time, curve(elapsed), curve(elapsed, 1), curve(elapsed, 2))

    @property
    def looks_noisy(self) -> bool:
        """Whether the acceleration changes by more than its own size from sample to sample."""
        jitter, size = np.diff(self.ddq, axis=0).std(), self.ddq.std()
        return bool(jitter > size > 1e-3)


def _low_pass(elapsed: Array, q: Array, cutoff: float) -> tuple[Array, Array]:
    from scipy.signal import butter, sosfiltfilt  # slow to load, and only needed here

    count = min(round(elapsed[-1] / np.median(np.diff(elapsed))) + 1, _MAX_GRID)
    grid, step = np.linspace(0, elapsed[-1], max(count, len(elapsed)), retstep=True)
    if positive("cutoff", cutoff) >= 0.5 / step:
        raise InputError(f"cutoff must be below half the sampling rate, {0.5 / step:.4g} Hz")
    if cutoff * elapsed[-1] < 0.5:
        raise InputError(f"cutoff below {0.5 / elapsed[-1]:.3g} Hz would remove the whole motion")
    even = make_interp_spline(elapsed, q, k=1)(grid)
    sections = butter(2, cutoff, fs=1 / step, output="sos")
    settling = min(math.ceil(3 / (cutoff * step)), len(grid) - 1)
    return grid, sosfiltfilt(sections, even, axis=0, padlen=settling)


def stride_motion(period: float = 1.1) -> Motion:
    """One cycle of a leg that moves in the air much as it does in walking. It is not measured."""
    time = np.linspace(0, positive("period", period), 221)
    phase = 2 * np.pi * time / period
    hip = 10 + 20 * np.cos(phase + 0.3) - 3 * np.cos(2 * phase)
    knee = -24 - 20 * np.cos(phase + 1.5) - 15 * np.cos(2 * phase - 2.5)
    ankle = 88 + 7 * np.cos(phase - 1.6) + 7 * np.cos(2 * phase + 1.4)
    return Motion.from_samples(time, np.radians(np.column_stack([hip, knee, ankle])))
