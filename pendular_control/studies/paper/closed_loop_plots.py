"""The two figures of test D."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from pendular_control.studies.paper.common import ALPHA_LABEL, HDOT_LABEL, column
from pendular_control.studies.paper.findings import Row
from pendular_control.studies.plotting import BLACK, COLOURS, GREY, new_figure

PAPER_LEVEL, PAPER_CONSTANT, PAPER_UNSTABLE = 1.71, 27.0, 300.0
FREE = ", trunk free"  # ends the name of a loop with no trunk task
Loops = dict[str, list[Row]]
_TRUE, _TILT = "true_hdot_per_kg", "RMS tilt of the trunk (°)"
_MARKERS = (("o", 6.5), ("s", 4.5), ("^", 4), ("D", 3))  # they often land on the same point


def _draw(axes: Any, loops: Loops, name: str) -> None:
    for (loop, rows), colour, (marker, size) in zip(loops.items(), COLOURS, _MARKERS, strict=False):
        alphas, values, fell = column(rows, "alpha"), column(rows, name), column(rows, "fell") > 0
        style = {"color": colour, "marker": marker, "markersize": size, "markerfacecolor": "white"}
        axes.semilogx(alphas, np.where(fell, np.nan, values), label=loop, clip_on=False, **style)
        axes.plot(alphas[fell], values[fell], "x", color=colour, markersize=5.5)
        if name == _TRUE:
            commanded = np.where(fell, np.nan, column(rows, "commanded_hdot_per_kg"))
            axes.plot(alphas, commanded, "--", color=colour, lw=1)


def _finish(figure: Figure, source: Any, from_zero: tuple[Any, ...]) -> Figure:
    source.plot([], [], "--", color=GREY, lw=1, label="commanded")
    source.plot([], [], "x", color=GREY, label="fell")
    for axes in from_zero:
        axes.set_ylim(0, 1.05 * axes.get_ylim()[1])
    figure.legend(*source.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def against_the_paper(loops: Loops) -> Figure:
    figure, ((linear, logarithmic), (tilt, lasted)) = new_figure(2, 2, height=5.4, sharex=True)
    for axes, name in ((linear, _TRUE), (logarithmic, _TRUE), (tilt, "tilt_deg")):
        _draw(axes, loops, name)
    _draw(lasted, loops, "ended_s")
    paper = np.geomspace(1, PAPER_UNSTABLE, 200)
    level = np.maximum(PAPER_CONSTANT / paper, PAPER_LEVEL)
    logarithmic.loglog(paper, level, ":", color=BLACK, label="paper's fit and level")
    linear.set(title="(a) Linear in the moment", ylabel=f"mean {HDOT_LABEL}")
    logarithmic.set(title="(b) Log-log", ylabel=f"mean {HDOT_LABEL}")
    tilt.set(title="(c) Attitude", xlabel=ALPHA_LABEL, ylabel=_TILT)
    lasted.set(title="(d) Falls", xlabel=ALPHA_LABEL, ylabel="end of the trial (s)")
    return _finish(figure, logarithmic, (linear, tilt, lasted))


def by_cause(loops: Loops) -> Figure:
    figure, (moments, tilts) = new_figure(2, 2, height=5.0, sharex=True, sharey="row")
    titles = "(a) The trunk held as usual", "(b) The trunk free"
    for moment, tilt, title, free in zip(moments, tilts, titles, (False, True), strict=True):
        own = {name: rows for name, rows in loops.items() if name.endswith(FREE) == free}
        _draw(moment, own, _TRUE)
        _draw(tilt, own, "tilt_deg")
        moment.set_title(title)
        tilt.set(xlabel=ALPHA_LABEL, yscale="log")
    moments[0].set_ylabel(f"mean {HDOT_LABEL}")
    tilts[0].set_ylabel(_TILT)
    return _finish(figure, moments[0], (moments[0],))
