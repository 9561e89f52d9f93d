"""The picture of a sweep."""

from __future__ import annotations

import math
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pendular_control.core.types import Array
from pendular_control.studies.plotting import COLOURS, as_text, new_figure, plot_style, save_figure
from pendular_control.studies.sweep.grid import SEED, Grid, unit_of
from pendular_control.studies.sweep.journal import Row
from pendular_control.studies.trial_log import FIGURES

DEFAULT_FIGURES = ("hdot_per_kg", "velocity_error", "transport_cost")
_LOG_SPAN = 50  # an axis whose values span this factor is logarithmic


@plot_style()
def plot_sweep(
    grid: Grid, rows: list[Row], held: list[bool], names: Sequence[str], folder: Path
) -> None:
    """Each figure against the first key, with a line for each value of the second.

    A point is the mean over the other keys of the trials that held, and its bar is their range.
    """
    keys = sorted(grid, key=lambda key: (len(grid[key]) == 1, key == SEED))
    across = keys[0]
    by = keys[1] if len(keys) > 1 and keys[1] != SEED and len(grid[keys[1]]) > 1 else None

    def arranged(values: Sequence[float]) -> Array:
        """Shape (lines, points, repeats)."""
        cube = np.reshape(values, [len(axis) for axis in grid.values()])
        cube = cube.transpose([list(grid).index(key) for key in keys])
        return cube.reshape(len(grid[across]), len(grid[by]) if by else 1, -1).swapaxes(0, 1)

    panels = {
        FIGURES[name]: arranged(
            [
                row.get(name, math.nan) if ok else math.nan
                for row, ok in zip(rows, held, strict=True)
            ]
        )
        for name in names
    }
    panels["trials that held (%)"] = 100 * arranged(held).mean(axis=2, keepdims=True)
    panel_rows = math.ceil(len(panels) / 2)
    figure, axes = new_figure(panel_rows, 2, height=0.4 + 2.2 * panel_rows, squeeze=False)
    labels = [f"{by} = {_text(value)}" for value in grid[by]] if by else [""]
    for panel, (title, values) in zip(axes.flat, panels.items(), strict=False):
        _draw(panel, grid[across], values, labels)
        unit = unit_of(across)
        panel.set(xlabel=f"{across} ({unit})" if unit else across, ylabel=title)
    axes.flat[len(panels) - 1].set_ylim(-5, 105)
    for spare in axes.flat[len(panels) :]:
        spare.remove()
    if by:
        figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    save_figure(figure, folder, "results")


def _text(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else as_text(value)


def _draw(panel: Any, axis: Sequence[Any], values: Array, labels: list[str]) -> None:
    numeric = not isinstance(axis[0], (str, bool))
    x = np.array(axis if numeric else range(len(axis)), dtype=float)
    order = np.argsort(x)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # no trial held at some points
        mean, low, high = (f(values[:, order], axis=2) for f in (np.nanmean, np.nanmin, np.nanmax))
    for line, label in enumerate(labels):
        spread = np.abs((mean[line] - low[line], high[line] - mean[line]))
        marker = "osD^v"[line // len(COLOURS) % 5]
        shift = 0 if numeric else 0.4 * ((line + 0.5) / len(labels) - 0.5)
        style = marker + "-" * numeric
        panel.errorbar(x[order] + shift, mean[line], spread, fmt=style, capsize=2, label=label)
    if not numeric:
        panel.set_xticks(x, [_text(value) for value in axis], rotation=30 * (len(axis) > 4))
        panel.set_xlim(-0.5, len(axis) - 0.5)
    elif x.min() > 0 and x.max() >= _LOG_SPAN * x.min():
        panel.set_xscale("log")
