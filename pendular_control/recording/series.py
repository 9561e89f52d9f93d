"""Numbers against time."""

from __future__ import annotations

from array import array
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from pendular_control.core.types import Array

MOTION_LABELS = ("x", "y", "z", "roll", "pitch", "yaw", "vx", "vy", "yaw_rate")
TWIST_LABELS = MOTION_LABELS[-3:]  # in the heading frame, as commands are


@dataclass(frozen=True)
class Series:
    """A row of `values` for each time, which counts seconds from the start of the run."""

    labels: tuple[str, ...]
    time: Array
    values: Array

    def __getitem__(self, label: str) -> Array:
        return self.values[:, self.labels.index(label)]

    def between(self, start: float, end: float) -> Series:
        """The rows from one time to another, both included."""
        rows = slice(self.time.searchsorted(start), self.time.searchsorted(end, side="right"))
        return Series(self.labels, self.time[rows], self.values[rows])

    def held_at(self, times: Array) -> Array:
        """The newest row at each of `times`, or the first where there is none yet."""
        return self.values[np.maximum(np.searchsorted(self.time, times, side="right") - 1, 0)]


class SeriesBuilder:
    """Collects rows at eight bytes a number."""

    def __init__(self, labels: tuple[str, ...]) -> None:
        self._labels = labels
        self._stamps, self._values = array("q"), array("d")

    def add(self, stamp: int, values: object) -> None:
        """Add a row, with its stamp in nanoseconds."""
        self._values.frombytes(np.asarray(values, dtype=float).tobytes())
        self._stamps.append(stamp)

    def finish(self, start: int) -> Series:
        """The rows in order of time since the stamp `start`."""
        stamps = np.asarray(self._stamps)
        order = np.argsort(stamps, kind="stable")
        values = np.asarray(self._values).reshape(len(stamps), -1)[order]
        values[~np.isfinite(values)] = np.nan
        return Series(self._labels, (stamps[order] - start) / 1e9, values)


def motion_series(odometry: Series) -> Series:
    """`MOTION_LABELS` from rows of position, xyzw quaternion, and both velocities in the body."""
    usable = np.linalg.norm(odometry.values[:, 3:7], axis=1) > 0
    values = np.full((len(usable), len(MOTION_LABELS)), np.nan)
    if usable.any():
        position, quaternion, linear, angular = np.split(
            odometry.values[usable], (3, 7, 10), axis=1
        )
        attitude = Rotation.from_quat(quaternion)
        angles = attitude.as_euler("xyz")
        velocity = Rotation.from_rotvec(angles * (0, 0, -1)).apply(attitude.apply(linear))
        yaw_rate = attitude.apply(angular)[:, 2]
        values[usable] = np.column_stack((position, angles, velocity[:, :2], yaw_rate))
    return Series(MOTION_LABELS, odometry.time, values)
