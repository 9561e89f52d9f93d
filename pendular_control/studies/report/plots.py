"""The plots of a run. Each row shows the whole run, and beside it a few strides."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy.ndimage import uniform_filter1d

from pendular_control.core.constants import LEGS
from pendular_control.core.types import Array
from pendular_control.messages import topics
from pendular_control.recording.catalogue import TIMINGS, VELOCITY_COMMANDS
from pendular_control.recording.collector import REPLAY, is_shove
from pendular_control.recording.run import Run
from pendular_control.studies.plotting import (
    BLACK,
    BLUE,
    COLOURS,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    VERMILION,
    new_figure,
    plot_style,
)
from pendular_control.telemetry.monitor import QUANTITIES

Window = tuple[float, float]
_MAX_POINTS = 1500  # more than this in a panel are drawn as a mean and a range
_BINS = 400
_GAP = 0.25  # s without data, across which no line is drawn
WIDTH = 9.6  # inches


@dataclass(frozen=True)
class Line:
    """One column of one series."""

    topic: str
    column: str
    label: str
    colour: str
    scale: float = 1.0


Panels = dict[str, Sequence[Line]]  # by the label of the vertical axis


def _motion(column: str, with_commands: bool = False, scale: float = 1.0) -> list[Line]:
    asked = zip(VELOCITY_COMMANDS, ("cmd_vel", "operator"), (GREY, PURPLE), strict=True)
    sources = [*asked, (topics.PLAN, "ramped", BLACK)] * with_commands
    sources += [(topics.GROUND_TRUTH, "true", GREEN), (topics.ODOM, "estimated", BLUE)]
    sources += [(REPLAY, "replayed", VERMILION)]
    return [Line(topic, column, label, colour, scale) for topic, label, colour in sources]


def _columns(topic: str) -> list[Line]:
    names = zip(QUANTITIES[topic].labels, COLOURS, strict=False)
    return [Line(topic, name, name.replace("_", " "), colour) for name, colour in names]


TRACKING: Panels = {
    "vx (m/s)": _motion("vx", True),
    "vy (m/s)": _motion("vy", True),
    "yaw rate (rad/s)": _motion("yaw_rate", True),
    "height (m)": _motion("z"),
    "roll (°)": _motion("roll", scale=180 / np.pi),
    "pitch (°)": _motion("pitch", scale=180 / np.pi),
}
FORCES: Panels = {
    **{
        f"{leg} vertical (N)": [
            Line(f"monitor/force/{kind}", f"{leg}_z", kind, colour)
            for kind, colour in (("planned", ORANGE), ("commanded", BLUE), ("measured", GREEN))
        ]
        for leg in LEGS
    },
    "friction margin (N)": _columns("monitor/friction_margin"),
    "to critical a (m/s²)": _columns("monitor/acceleration_margin"),
}
HDOT: Panels = {"‖Ḣ‖/m (m²/s²)": _columns("monitor/hdot_per_kg")}
TIMING: Panels = {
    f"{column} time (ms)": [
        Line(topic, column, topic.removeprefix(topics.TIMING).replace("_", " "), colour, 1e3)
        for topic, colour in zip(TIMINGS, COLOURS, strict=False)
    ]
    for column in ("mean", "max")
}


def _figure(
    run: Run, window: Window, rows: int, draw: Callable[[Any, int, Window], None]
) -> Figure:
    height = 0.5 + (1.35 * rows if rows > 1 else 2.1)
    figure, axes = new_figure(
        rows, 2, height=height, width=WIDTH, squeeze=False, sharex="col", width_ratios=(3, 2)
    )
    shoves = [event.time for event in run.events if is_shove(event.source)]
    for row, (whole, close) in enumerate(axes):
        draw(whole, row, (0.0, run.duration))
        draw(close, row, window)
        whole.axvspan(*window, color=ORANGE, alpha=0.12, linewidth=0)
        for panel in (whole, close):
            across = panel.get_xaxis_transform()
            panel.vlines(shoves, 0, 1, VERMILION, ":", linewidth=1, transform=across)
        close.set_ylabel("")
        close.locator_params(axis="x", nbins=4)
    for column, (title, span) in enumerate(
        (
            ("Whole run" + "; dotted lines are shoves" * bool(shoves), (0, run.duration)),
            ("Close-up", window),
        )
    ):
        axes[0, column].set_title(title)
        axes[-1, column].set(xlabel="time (s)", xlim=(span[0], max(span[1], span[0] + 1e-3)))
    return figure


@plot_style()
def line_figure(run: Run, panels: Panels, window: Window) -> Figure | None:
    """The lines that the run has, or None if it has none of them."""
    present = [
        (label, lines)
        for label, wanted in panels.items()
        if (lines := [line for line in wanted if line.topic in run.series])
    ]

    def draw(axes: Any, row: int, span: Window) -> None:
        label, lines = present[row]
        for line in lines:
            series = run.series[line.topic]
            first, last = np.searchsorted(series.time, span)
            inside = slice(max(first - 1, 0), last + 1)
            _draw_line(axes, series.time[inside], line.scale * series[line.column][inside], line)
        axes.set_ylabel(label)

    if not present:
        return None
    figure = _figure(run, window, len(present), draw)
    shown: list[str] = []
    for axes, (_, lines) in zip(figure.axes[1::2], present, strict=True):
        labels = [line.label for line in lines]
        if not set(labels) <= set(shown):
            axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
            shown = labels
    return figure


def _draw_line(axes: Any, time: Array, values: Array, line: Line) -> None:
    style = {"color": line.colour, "label": line.label, "linewidth": 1.0}
    if line.topic in VELOCITY_COMMANDS:  # it may be sent rarely, and holds until the next
        axes.step(time, values, where="post", linestyle="--", **style)
    elif len(time) <= _MAX_POINTS:
        gaps = np.flatnonzero(np.diff(time) > _GAP) + 1
        axes.plot(np.insert(time, gaps, np.nan), np.insert(values, gaps, np.nan), **style)
    else:
        starts = np.linspace(0, len(time), _BINS, endpoint=False).astype(int)
        low, high = np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)
        axes.fill_between(time[starts], low, high, color=line.colour, alpha=0.25, linewidth=0)
        # Over a second at least, or the mean would beat against the stride.
        size = max(len(time) // _BINS, round(len(time) / max(time[-1] - time[0], 1.0)))
        known = np.isfinite(values)
        total = uniform_filter1d(np.where(known, values, 0.0), size)[starts]
        share = uniform_filter1d(known.astype(float), size)[starts]
        axes.plot(time[starts], total / np.where(share > 0.5 / size, share, np.nan), **style)


@plot_style()
def gait_figure(run: Run, window: Window) -> Figure | None:
    """A band for each leg: planned stance above, and the probability of contact below."""
    sources = [(topics.PLAN, "Greys", -0.4, -0.2), ("monitor/contact", "Blues", -0.18, 0.4)]
    sources = [source for source in sources if source[0] in run.series]

    def draw(axes: Any, _: int, span: Window) -> None:
        pixels, repeats = 1200, 16  # each pixel is a mean, so a long run shows its duty factor
        times = np.linspace(*span, pixels * repeats)
        for topic, colours, top, bottom in sources:
            series = run.series[topic]
            values = series.held_at(times)[:, -len(LEGS) :]
            values[(times < series.time[0]) | (times > series.time[-1] + _GAP)] = np.nan
            for leg, band in enumerate(values.reshape(pixels, repeats, -1).mean(axis=1).T):
                extent = (span[0], max(span[1], span[0] + 1e-3), leg + bottom, leg + top)
                axes.imshow([band], colours, vmin=0, vmax=1.3, extent=extent, aspect="auto")
        axes.set(ylim=(len(LEGS) - 0.5, -0.5), yticks=range(len(LEGS)), yticklabels=LEGS)
        axes.grid(False)

    return _figure(run, window, 1, draw) if sources else None
