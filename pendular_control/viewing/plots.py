"""The page's plots of the last few seconds."""

from __future__ import annotations

import math
from collections import deque
from typing import Any

import numpy as np

from pendular_control.core.constants import LEGS
from pendular_control.core.types import Array
from pendular_control.model.robot_model import RobotModel
from pendular_control.telemetry.moment import Moment
from pendular_control.telemetry.monitor import QUANTITIES, Monitor

WINDOW = 3.0  # s
_DISORDER = 0.1  # s by which a live moment may come late, and is then left out
_HDOT = "monitor/hdot_per_kg"
_PLOTS = {
    "Forward speed (m/s)": ("planned", "estimated"),
    "‖Ḣ‖/m (m²/s²)": QUANTITIES[_HDOT].labels,
    "Commanded vertical force (N)": LEGS,
}
_COLOURS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7")


class Plots:
    """Call `add` with each moment, and `draw` now and then."""

    def __init__(self, gui: Any) -> None:
        self._rows: deque[Array] = deque()
        self._monitor: Monitor | None = None
        self._plots = [
            gui.add_uplot(
                (np.zeros(1),) * (1 + len(labels)),
                (
                    {"label": "s"},
                    *(
                        {"label": label, "stroke": colour, "width": 1.5, "points": {"show": False}}
                        for label, colour in zip(labels, _COLOURS, strict=False)
                    ),
                ),
                title=title,
                # Time counts back from now: viser loses a moving range if a plot starts empty.
                scales={"x": {"time": False, "range": (-WINDOW, 0)}},
                axes=({"size": 34}, {"size": 52}),
                padding=(8, 16, 0, 0),
                legend={"live": False},
                height=115,
            )
            for title, labels in _PLOTS.items()
        ]

    def begin(self, robot: RobotModel) -> None:
        """Start afresh, with this robot."""
        self._monitor = Monitor(robot)
        self._rows.clear()

    def add(self, moment: Moment) -> None:
        """A moment from well before the last one starts the plots again."""
        rows, state, plan = self._rows, moment.state, moment.plan
        if not (self._monitor and state.valid) or (
            rows and 0 <= rows[-1][0] - moment.time < _DISORDER
        ):
            return
        while rows and not moment.time - WINDOW <= rows[0][0] <= rows[-1][0] < moment.time:
            rows.popleft()
        speed = state.velocity[:2] @ (math.cos(moment.heading), math.sin(moment.heading))
        hdot = self._monitor.measure(state, plan, moment.forces, [_HDOT]).get(_HDOT, [math.nan] * 3)
        planned = plan.twist[0] if plan else math.nan
        rows.append(np.array([moment.time, planned, speed, *hdot, *moment.forces[:, 2]]))

    def draw(self) -> None:
        """Send them to the page."""
        if self._rows:
            time, *columns = np.nan_to_num(np.array(self._rows).T, posinf=0, neginf=0)
            time = time - time[-1]
            for plot, labels in zip(self._plots, _PLOTS.values(), strict=True):
                plot.data, columns = (time, *columns[: len(labels)]), columns[len(labels) :]
