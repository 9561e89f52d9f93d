"""What a depth camera senses."""

from __future__ import annotations

import math
import reprlib
from dataclasses import dataclass
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from pendular_control.core.arguments import vector
from pendular_control.core.errors import InputError
from pendular_control.core.types import Array

MAX_POINTS = 1920 * 1080
USED_POINTS = 8000  # a larger cloud is thinned to this
# Steps of the golden ratio are even, but keep time with no image's rows.
_SPREAD = np.sort(np.arange(USED_POINTS) * (math.sqrt(5) - 1) / 2 % 1)


def thinning(count: int) -> NDArray[np.intp]:
    """Which of so many points to use."""
    return np.arange(count) if count <= USED_POINTS else (_SPREAD * count).astype(np.intp)


@dataclass(frozen=True, slots=True, kw_only=True)
class Scan:
    """One cloud, in the trunk's frame as it was at `time`. It may come late.

    A wrong shape raises. NaNs, strays and the robot's own legs are the mapper's to drop.
    """

    time: float  # s, on the clock of `Sensors`
    points: Array  # (N, 3); they are not copied
    origin: Array  # (3,) of the sensor

    def __post_init__(self) -> None:
        if not isinstance(self.time, Real) or not math.isfinite(self.time):
            raise InputError(f"Scan.time must be a finite number, not {self.time!r}")
        try:
            points = np.asarray(self.points)
            if points.dtype.kind not in "iuf":
                raise ValueError
        except ValueError:
            given = reprlib.repr(self.points)
            raise InputError(f"Scan.points must be real numbers, not {given}") from None
        if points.shape[1:] != (3,) and points.shape != (0,):
            raise InputError(f"Scan.points must have shape (N, 3), not {points.shape}")
        if len(points) > MAX_POINTS:
            raise InputError(f"Scan.points holds {len(points)} points; the most is {MAX_POINTS}")
        object.__setattr__(self, "time", float(self.time))
        object.__setattr__(self, "points", points.reshape(-1, 3))
        object.__setattr__(self, "origin", vector("Scan.origin", self.origin))
