"""Means, intervals and paired differences. An arm is a point of the grid, with all its seeds."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from pendular_control.core.types import Array
from pendular_control.studies.csv_file import write_csv
from pendular_control.studies.sweep.grid import SEED, Grid, label_of, points
from pendular_control.studies.sweep.journal import ERROR, FELL, HELD, Row
from pendular_control.studies.trial_log import FIGURES

TAIL = 0.025  # on each side of a 95% interval
_ENDS = ("mean", "low", "high")


def t_interval(samples: Array) -> Array:
    """The mean over the last axis and the ends of its interval, on a new last axis. NaN is none."""
    count = np.isfinite(samples).sum(axis=-1)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = np.nansum(samples, axis=-1) / count
        variance = np.nansum((samples - mean[..., None]) ** 2, axis=-1) / (count - 1)
        half = stats.t.isf(TAIL, count - 1) * np.sqrt(variance / count)
    return np.stack((mean, mean - half, mean + half), axis=-1)


def share_interval(held: NDArray[np.bool_]) -> Array:
    """The same for the share that is true, with Clopper and Pearson's exact interval."""
    yes, no = held.sum(axis=-1), (~held).sum(axis=-1)
    low = np.where(yes, stats.beta.ppf(TAIL, yes, no + 1), 0.0)
    high = np.where(no, stats.beta.isf(TAIL, yes + 1, no), 1.0)
    return np.stack((yes / (yes + no), low, high), axis=-1)


class Arms:
    """A finished sweep. Arrays have the arms first, as in `points`, and the seeds last."""

    def __init__(self, grid: Grid, rows: Sequence[Row]) -> None:
        self.grid = {key: values for key, values in grid.items() if key != SEED}
        self.points = points(self.grid)
        trials = np.arange(len(rows)).reshape([len(values) for values in grid.values()])
        if SEED in grid:
            trials = np.moveaxis(trials, list(grid).index(SEED), -1)
        trials = trials.reshape(len(self.points), -1)
        self.outcomes = np.array([row["outcome"] for row in rows])[trials]
        self.held = self.outcomes == HELD
        figures = np.array([[row.get(name, math.nan) for name in FIGURES] for row in rows], float)
        # A fall's figures describe the fall, and would pass for those of a walk.
        self.figures = np.where(self.held[:, None], figures[trials].swapaxes(1, 2), math.nan)

    def write(self, folder: Path) -> None:
        """Write `summary.csv` and `differences.csv`."""
        figures = [f"{name}_{end}" for name in FIGURES for end in _ENDS]
        shares = ["held_share", "held_share_low", "held_share_high"]
        header = [*self.grid, "trials", HELD, FELL, ERROR, *shares, *figures]
        write_csv(folder / "summary.csv", header, self._summaries())
        counts = ["pairs", "both_held", "only_arm_held", "only_baseline_held", "held_p"]
        header = [*self.grid, "differs_in", "baseline", *counts, *figures]
        write_csv(folder / "differences.csv", header, self._differences())

    def _summaries(self) -> Iterator[list[Any]]:
        shares, figures = share_interval(self.held), t_interval(self.figures)
        for arm, outcomes in enumerate(self.outcomes.tolist()):
            counts = [len(outcomes), *map(outcomes.count, (HELD, FELL, ERROR))]
            yield [*self._names(arm), *counts, *_cells(shares[arm]), *_cells(figures[arm])]

    def _differences(self) -> Iterator[list[Any]]:
        """Each arm less the one that has a key's first value, and is otherwise the same."""
        index = np.arange(len(self.points)).reshape([len(values) for values in self.grid.values()])
        for axis, (key, values) in enumerate(self.grid.items()):
            arms = np.delete(index, 0, axis)
            bases = np.broadcast_to(index.take([0], axis), arms.shape).ravel()
            arms = arms.ravel()
            ours, theirs = self.held[arms], self.held[bases]
            both, won, lost = np.sum((ours & theirs, ours & ~theirs, theirs & ~ours), axis=2)
            mcnemar = np.minimum(2 * stats.binom.cdf(np.minimum(won, lost), won + lost, 0.5), 1)
            figures = t_interval(self.figures[arms] - self.figures[bases])
            for k, arm in enumerate(arms.tolist()):
                counts = [ours.shape[1], both[k], won[k], lost[k], mcnemar[k]]
                yield [*self._names(arm), key, label_of(values[0]), *counts, *_cells(figures[k])]

    def _names(self, arm: int) -> list[object]:
        return [label_of(value) for value in self.points[arm].values()]


def _cells(values: Array) -> list[float | None]:
    return [None if math.isnan(value) else value for value in values.ravel().tolist()]
