"""Why it fell: the seconds before a fault, with the limits drawn in."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from pendular_control.core.constants import LEGS
from pendular_control.recording import types
from pendular_control.recording.catalogue import BLACK_BOX
from pendular_control.recording.collector import MODE, Event
from pendular_control.recording.run import Run
from pendular_control.robot.guard_limits import POWER_WINDOW
from pendular_control.studies.plotting import (
    BLACK,
    BLUE,
    GREEN,
    ORANGE,
    PURPLE,
    VERMILION,
    new_figure,
    plot_style,
)
from pendular_control.studies.report.limits import UPPER, Gauge, Gauges
from pendular_control.studies.report.plots import WIDTH, Window

BEFORE, AFTER = 3.0, 1.0  # s that are shown
_LAG = 2.0  # s by which a node's word may follow the change of mode
_LEG_COLOURS = BLUE, ORANGE, GREEN, PURPLE
_JOINTS = "hip", "thigh", "calf"
_LABEL_PLACES = (0.02, "left"), (0.98, "right")  # of a panel's two limits, which may be close
_KEY = "Dashed lines are limits, and the upright line is the fault."


def the_fault(run: Run) -> Event | None:
    """What a black box was written for, or else the first fault."""
    faults = [event for event in run.events if event.level == types.ERROR]
    if not faults:
        return None
    first = next((fault for fault in faults if fault.source == BLACK_BOX), faults[0])
    # A change of mode comes at once but gives no reason, and a node's word has one but is late.
    near = [fault for fault in faults if 0 <= fault.time - first.time < _LAG]
    return min(near, key=lambda fault: fault.source == MODE)._replace(time=first.time)


class FaultView:
    """The plots of a window of time, and a table of its part before the fault."""

    def __init__(self, run: Run, window: Window, fault: Event | None) -> None:
        self._window, self._duration = window, run.duration
        self._mark = fault.time if fault else None
        inside = fault and window[0] <= fault.time <= window[1]
        self._until = fault.time if fault and inside else window[1]
        gauges = Gauges(run, self._until)
        self._joints, self._body = gauges.joints(*window), list(gauges.body(*window))
        self._health = list(gauges.health())

    def rows(self) -> Iterator[tuple[str, str, str, str, str, bool]]:
        """Each gauge's name, worst value, limit, its source, the time, and if it was reached."""
        for gauge in (*self._joints, *self._body, *self._health):
            late = any(gauge is each for each in self._health)  # it is reported only twice a second
            if found := gauge.nearest(self._window[0], self._window[1] if late else self._until):
                time, column, value, bound, limit = found
                name = gauge.name.capitalize() + f" of {column}" * bool(column)
                worst, most = (f"{number:.4g} {gauge.unit}" for number in (value, bound))
                yield (
                    name,
                    worst,
                    most,
                    limit.source,
                    f"{time:.3f}",
                    bool(limit.side * (value - bound) >= 0),
                )

    def figures(self) -> Iterator[tuple[str, Figure, str]]:
        """Each figure, between the stem of its file and its caption."""
        if self._joints:
            yield "fault_joints", self._joint_figure(), f"The joints, at the full rate. {_KEY}"
        if self._body:
            caption = (
                f"The whole robot, at the full rate. Power is the mean over {POWER_WINDOW:g} s of "
                "what the motors give, as the guard counts it: braking is left out."
            )
            yield "fault_body", self._grid(self._body, self._window), caption
        if self._health:
            caption = "Temperatures, battery and link, through the whole run."
            yield "fault_health", self._grid(self._health, (0, self._duration)), caption

    @plot_style()
    def _joint_figure(self) -> Figure:
        figure, axes = new_figure(3, 3, height=5.6, width=WIDTH, sharex=True)
        for row, gauge in zip(axes, self._joints, strict=True):
            for joint, panel in enumerate(row):
                self._draw(panel, gauge, range(joint, 12, 3), self._window)
            row[0].set_ylabel(f"{gauge.name} ({gauge.unit})")
        for top, bottom, name in zip(axes[0], axes[-1], _JOINTS, strict=True):
            top.set_title(name.capitalize())
            bottom.set_xlabel("time (s)")
        figure.legend(axes[0, 0].lines[: len(LEGS)], LEGS, loc="outside upper right", ncols=4)
        return figure

    @plot_style()
    def _grid(self, gauges: Sequence[Gauge], span: Window) -> Figure:
        rows = -(-len(gauges) // 3)
        figure, axes = new_figure(rows, 3, height=2.0 * rows, width=WIDTH)
        for panel, gauge in zip(axes.flat, gauges, strict=False):
            self._draw(panel, gauge, range(len(gauge.series.labels)), span)
            panel.set(title=f"{gauge.name.capitalize()} ({gauge.unit})", xlabel="time (s)")
            for (limit, bound), (x, end) in zip(gauge.bounds(), _LABEL_PLACES, strict=False):
                panel.annotate(
                    limit.source,
                    (x, bound[0]),
                    (0, -2 * limit.side),
                    panel.get_yaxis_transform(),
                    "offset points",
                    color=VERMILION,
                    fontsize=7,
                    ha=end,
                    va="top" if limit.side == UPPER else "bottom",
                )
        for panel in axes.flat[len(gauges) :]:
            panel.remove()
        return figure

    def _draw(self, panel: Any, gauge: Gauge, columns: range, span: Window) -> None:
        series = gauge.series
        for k in columns:
            panel.plot(
                series.time, series.values[:, k], color=_LEG_COLOURS[k // 3 % 4], linewidth=0.8
            )
        for _, bound in gauge.bounds():
            for value in np.unique(bound[columns]):
                panel.axhline(value, color=VERMILION, linestyle="--", linewidth=1)
        if self._mark is not None:
            panel.axvline(self._mark, color=BLACK, linewidth=0.8)
        panel.set_xlim(span[0], max(span[1], span[0] + 1e-3))
