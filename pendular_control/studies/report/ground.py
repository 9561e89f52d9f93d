"""The plot of the ground that a run has seen."""

from __future__ import annotations

from matplotlib.figure import Figure

from pendular_control.recording.ground import GroundLog
from pendular_control.studies.plotting import VERMILION, new_figure, plot_style

CAPTION = "Ground that the map held safe, from above, and the planned footholds."


@plot_style()
def ground_figure(ground: GroundLog) -> Figure | None:
    """None for a run without a map."""
    safe = ground.safe
    if not len(safe):
        return None
    figure, axes = new_figure(height=4.5, width=9.6)
    cells = axes.scatter(*safe.T[:2], c=safe[:, 2], s=2, marker="s", linewidths=0)
    axes.plot(*ground.footholds.T[:2], ".", color=VERMILION, markersize=4)
    axes.set(xlabel="x in odom (m)", ylabel="y in odom (m)", aspect="equal")
    figure.colorbar(cells, label="height (m)")
    return figure
