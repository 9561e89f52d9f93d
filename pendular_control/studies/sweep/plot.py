"""The picture of a sweep."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pendular_control.core.settings.declare import Value
from pendular_control.core.types import Array
from pendular_control.studies.plotting import COLOURS, as_text, new_figure, plot_style, save_figure
from pendular_control.studies.sweep.grid import label_of, points, unit_of
from pendular_control.studies.sweep.statistics import Arms, share_interval, t_interval
from pendular_control.studies.trial_log import FIGURES

DEFAULT_FIGURES = ("hdot_per_kg", "velocity_error", "transport_cost")
_LOG_SPAN = 50  # an axis whose values span this factor is logarithmic
_MARKERS = "osD^v"
_MAX_LINES = len(COLOURS) * len(_MARKERS)  # that can be told apart
_LEGEND_WIDTH, _AXIS_WIDTH = 110, 44  # characters


@plot_style()
def plot_sweep(arms: Arms, names: Sequence[str], folder: Path) -> None:
    """Each figure against the first key that varies, with a line for each mix of the others."""
    grid = {key: _without_folder(values) for key, values in arms.grid.items()}
    varied = {key: values for key, values in grid.items() if len(values) > 1}
    across, axis = next(iter((varied or grid or {"": ["all seeds"]}).items()))
    lines = points({key: values for key, values in varied.items() if key != across})
    labels = [", ".join(f"{key} = {_text(x)}" for key, x in line.items()) for line in lines]
    panels = {FIGURES[n]: t_interval(arms.figures[:, list(FIGURES).index(n)]) for n in names}
    panels["trials that held (%)"] = 100 * share_interval(arms.held)
    shown, panel_rows = labels[:_MAX_LINES], math.ceil(len(panels) / 2)
    columns = min(max(_LEGEND_WIDTH // (8 + max(map(len, shown))), 1), 4)
    height = 0.6 + 2.2 * panel_rows + 0.17 * math.ceil(len(shown) / columns)
    figure, axes = new_figure(panel_rows, 2, height=height, squeeze=False)
    unit = across and unit_of(across)
    for panel, (title, values) in zip(axes.flat, panels.items(), strict=False):
        _draw(panel, axis, values.reshape(len(axis), len(lines), 3), shown)
        panel.set(xlabel=f"{across} ({unit})" if unit else across, ylabel=title)
    axes.flat[len(panels) - 1].set_ylim(-5, 105)
    for spare in axes.flat[len(panels) :]:
        spare.remove()
    if len(lines) > 1:
        entries = axes[0, 0].get_legend_handles_labels()
        figure.legend(*entries, loc="outside lower center", ncols=columns)
    figure.suptitle(_caption(arms, len(lines)), fontsize="medium")
    save_figure(figure, folder, "results")


def _caption(arms: Arms, lines: int) -> str:
    seeds = arms.held.shape[1]
    how = f"Means of the trials that held, with 95% intervals, from {seeds} seeds."
    text = how if seeds > 1 else "One seed for each arm."
    text += f" {arms.held.sum()} of {arms.held.size} trials held."
    return text + f"\nOnly the first {_MAX_LINES} of {lines} lines are drawn." * (
        lines > _MAX_LINES
    )


def _without_folder(values: list[Value]) -> list[Value]:
    """Paths keep only the folders that tell them apart, or they would crowd the plot."""
    for kept in (1, 2, 3):
        short = ["/".join(x.split("/")[-kept:]) if isinstance(x, str) else x for x in values]
        if len(set(short)) == len(values):
            return short
    return values


def _text(value: Value) -> str:
    return f"{value:g}" if isinstance(value, float) else as_text(label_of(value))


def _draw(panel: Any, axis: Sequence[Any], intervals: Array, labels: list[str]) -> None:
    numeric = not isinstance(axis[0], (str, bool, tuple))
    x = np.array(axis if numeric else range(len(axis)), dtype=float)
    order = np.argsort(x)
    for line, label in enumerate(labels):
        mean, low, high = intervals[order, line].T
        spread = np.abs((mean - low, high - mean))
        shift = 0 if numeric else 0.4 * ((line + 0.5) / len(labels) - 0.5)
        style = _MARKERS[line // len(COLOURS)] + "-" * numeric
        panel.errorbar(x[order] + shift, mean, spread, fmt=style, capsize=2, label=label)
    if not numeric:
        ticks = [_text(value) for value in axis]
        if len(ticks) * max(map(len, ticks)) > _AXIS_WIDTH:
            panel.set_xticks(x, ticks, rotation=20, ha="right")
        else:
            panel.set_xticks(x, ticks)
        panel.set_xlim(-0.5, len(axis) - 0.5)
    elif x.min() > 0 and x.max() >= _LOG_SPAN * x.min():
        panel.set_xscale("log")
