"""Joint angles over time, with their derivatives."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from pendular_control.core.arguments import finite_array, points, positive
from pendular_control.core.errors import InputError
from pendular_control.core.types import Array
from pendular_control.planar_leg.curves import (
    FEWEST_IN_CYCLE,
    differentiate,
    find_period,
    near_ends,
)

_NOISY = 0.05  # the share of the accelerations that may be noise before it is worth a warning


@dataclass(frozen=True, eq=False)
class Motion:
    """Samples of (hip, knee, ankle), and of the hip's path where that is known."""

    time: Array  # (T,) s
    q: Array  # (T, 3) rad
    dq: Array
    ddq: Array
    hip_position: Array | None = None  # (T, 2) m, forward and up
    hip_acceleration: Array | None = None  # (T, 2) m/s²
    uncertain: np.ndarray | None = None  # (T,) true where an open end affects the derivatives
    period: float | None = None  # s, if the motion was taken to repeat

    @classmethod
    def from_samples(
        cls,
        time: ArrayLike,
        q: ArrayLike,
        cutoff: float | None = None,
        *,
        hip_position: ArrayLike | None = None,
        period: float | Literal["auto"] | None = "auto",
    ) -> Motion:
        """Differentiate angles that are known at rising, not necessarily even, times.

        Differentiating twice magnifies noise. `cutoff`, in Hz, first removes what is faster, with
        a second-order Butterworth filter run forwards and backwards.

        `period` says that the samples are one cycle of that length, with or without the sample
        that closes it. None leaves the ends open, and "auto" sees whether they meet.
        """
        time, q = finite_array("time", time), points("q", q)
        if time.shape != (len(q),):
            raise InputError(f"time must have shape ({len(q)},) to match q, not {time.shape}")
        if len(time) < 3:
            raise InputError(f"time has {len(time)} samples, and an acceleration needs 3")
        if np.any(np.diff(time) <= 0):
            raise InputError("time must rise from each sample to the next")
        cutoff = None if cutoff is None else positive("cutoff", cutoff)
        hip = None if hip_position is None else finite_array("hip_position", hip_position)
        if hip is not None and hip.shape != (len(q), 2):
            raise InputError(f"hip_position must have shape ({len(q)}, 2), not {hip.shape}")
        series = q if hip is None else np.hstack([q, hip])
        cycle = find_period(time, series, cutoff) if period == "auto" else _checked(period, time)
        value, rate, acceleration = differentiate(time, series, cutoff, cycle)
        return cls(
            time,
            value[:, :3],
            rate[:, :3],
            acceleration[:, :3],
            hip_position=None if hip is None else value[:, 3:],
            hip_acceleration=None if hip is None else acceleration[:, 3:],
            uncertain=near_ends(time, cutoff) & (cycle is None),
            period=cycle,
        )

    def between(self, start: float, end: float) -> Motion:
        """The samples from `start` to `end`, with the derivatives that they have here."""
        kept = (self.time >= start - 1e-9) & (self.time <= end + 1e-9)
        if kept.sum() < 2:
            raise InputError(
                f"the window from {start:g} to {end:g} s holds under 2 samples; the motion runs "
                f"from {self.time[0]:g} to {self.time[-1]:g} s"
            )
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return replace(self, **{name: v[kept] for name, v in values.items() if np.ndim(v)})

    @property
    def looks_noisy(self) -> bool:
        """Whether noise from sample to sample is a notable part of the accelerations."""
        if len(self.time) < 8:
            return False
        # A fourth difference all but removes a smooth curve, and this noise grows about 12-fold.
        noise, size = np.diff(self.ddq, 4, axis=0).std() / 12, self.ddq.std()
        return bool(noise > _NOISY * size and size > 1e-3)


def _checked(period: float | None, time: Array) -> float | None:
    if period is None:
        return None
    if len(time) < FEWEST_IN_CYCLE:
        raise InputError(f"a whole cycle needs {FEWEST_IN_CYCLE} samples, not {len(time)}")
    span, step = time[-1] - time[0], np.diff(time).max()
    if not span - step / 2 <= positive("period", period) <= span + 1.5 * step:
        raise InputError(f"period must be the samples' {span:g} s or a step more, not {period:g}")
    return float(period)


def stride_motion(period: float = 1.1) -> Motion:
    """One cycle of a leg that moves in the air much as it does in walking. It is not measured."""
    time = np.linspace(0, positive("period", period), 221)
    phase = 2 * np.pi * time / period
    hip = 10 + 20 * np.cos(phase + 0.3) - 3 * np.cos(2 * phase)
    knee = -24 - 20 * np.cos(phase + 1.5) - 15 * np.cos(2 * phase - 2.5)
    ankle = 88 + 7 * np.cos(phase - 1.6) + 7 * np.cos(2 * phase + 1.4)
    return Motion.from_samples(time, np.radians(np.column_stack([hip, knee, ankle])), period=period)
