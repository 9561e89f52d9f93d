"""Statistics of a duration, in constant memory."""

from __future__ import annotations

from array import array

import numpy as np

_RESOLUTION = 1e-5  # s
_BINS = 5000  # longer durations count as 50 ms, except in the maximum


class Timing:
    """Percentiles since the start, and the mean and maximum since they were last asked for."""

    def __init__(self) -> None:
        self.count = 0
        self._histogram = array("q", bytes(8 * _BINS))  # counts faster than NumPy's
        self._recent: list[float] = []
        self._longest = 0.0

    def add(self, seconds: float) -> None:
        """Count one duration."""
        self.count += 1
        self._histogram[min(int(seconds / _RESOLUTION), _BINS - 1)] += 1
        self._recent.append(seconds)
        if seconds > self._longest:
            self._longest = seconds

    def take_recent(self) -> tuple[float, float] | None:
        """The mean and maximum of the durations added since the last call, if any."""
        recent, self._recent = self._recent, []
        return (sum(recent) / len(recent), max(recent)) if recent else None

    def report(self, name: str) -> dict[str, object]:
        """Entries for diagnostics, in milliseconds. Percentiles are rounded up to the bin."""
        if not self.count:
            return {}
        bins = np.searchsorted(np.cumsum(self._histogram), (0.5 * self.count, 0.99 * self.count))
        values = (*((bins + 1) * _RESOLUTION), self._longest)
        return {
            f"{name}_{label}_ms": f"{1e3 * value:.2f}"
            for label, value in zip(("p50", "p99", "max"), values, strict=True)
        }
