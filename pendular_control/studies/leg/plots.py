"""Plots of the planar leg's three studies."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.animation import PillowWriter
from matplotlib.figure import Figure
from scipy import ndimage

from pendular_control.core.types import Array
from pendular_control.planar_leg import DrivenSwing, Motion, PlanarLeg, Stance, Swing, TorqueSplit
from pendular_control.planar_leg.leg import JOINTS
from pendular_control.studies.plotting import (
    BLACK,
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    VERMILION,
    new_figure,
    plot_style,
)

CAUSES = {
    "inertia": "own inertia",
    "inertial_coupling": "inertial coupling",
    "velocity_coupling": "velocity coupling",
    "gravity": "gravity",
}
OUTER_CAUSES = {"hip_motion": "hip's motion", "ground_force": "ground force"}
_FRAME_RATE = 25  # Hz
_LONGEST_ANIMATION = 10.0  # s
_MODE_AMPLITUDE = 0.6  # rad from the vertical of the link that swings furthest


def causes_of(split: TorqueSplit) -> dict[str, str]:
    """The fields that are worth showing, with their labels."""
    return CAUSES | {c: label for c, label in OUTER_CAUSES.items() if getattr(split, c).any()}


@plot_style()
def plot_torques(motion: Motion, split: TorqueSplit, uncertain: np.ndarray | None = None) -> Figure:
    """A column for each joint: its angle, and its torque by cause."""
    figure, (top, bottom) = new_figure(2, 3, height=4.4, sharex=True, height_ratios=(1, 2))
    for joint, name in enumerate(JOINTS):
        top[joint].plot(motion.time, np.degrees(motion.q[:, joint]), color=GREY)
        top[joint].set(title=name.capitalize(), ylabel="angle (°)")
        for cause, label in causes_of(split).items():
            bottom[joint].plot(motion.time, getattr(split, cause)[:, joint], label=label)
        bottom[joint].plot(motion.time, split.total[:, joint], "--", color=BLACK, label="total")
        bottom[joint].set(xlabel="time (s)", ylabel="torque (N m)")
        _shade(bottom[joint], motion.time, uncertain)
    _legend_below(figure, bottom[0])
    return figure


@plot_style()
def plot_swing(leg: PlanarLeg, swing: Swing) -> Figure:
    """Each joint's swing beside that of separate pendulums, and the normal modes."""
    figure, axes = new_figure(3, 2, height=5.0, sharex="col", width_ratios=(3, 1))
    frequencies, shapes = leg.normal_modes()
    reach = leg.lengths.sum()
    for row, (series, mode) in enumerate(axes):
        series.plot(swing.time, np.degrees(swing.q[:, row]), label="coupled leg")
        series.plot(
            swing.time, np.degrees(swing.separate_q[:, row]), "--", label="separate pendulums"
        )
        series.set(ylabel=f"{JOINTS[row]} angle (°)")
        shape = shapes[:, row] / np.abs(shapes[:, row].cumsum()).max()
        for sign, strength in ((-1, 0.25), (1, 1.0)):
            x, z = leg.joint_positions(sign * _MODE_AMPLITUDE * shape).T
            mode.plot(x, z, "o-", color=BLUE, alpha=strength)
        mode.set(title=f"Mode {row + 1}: {frequencies[row]:.2f} Hz", ylabel="z (m)")
        mode.set(xlim=(-0.8 * reach, 0.8 * reach), ylim=(-1.08 * reach, 0.08 * reach))
    axes[0, 0].set(title="Released with no joint torque")
    axes[2, 0].set(xlabel="time (s)")
    axes[2, 1].set(xlabel="x (m)")
    _legend_below(figure, axes[0, 0])
    return figure


@plot_style()
def plot_driven(passive: Swing, driven: DrivenSwing) -> Figure:
    """A column for each joint: its angle with and without the torques, and its torque."""
    figure, (top, bottom) = new_figure(2, 3, height=4.4, sharex=True, height_ratios=(2, 1))
    for joint, name in enumerate(JOINTS):
        top[joint].plot(driven.time, np.degrees(driven.q[:, joint]), color=GREEN, label="driven")
        top[joint].plot(passive.time, np.degrees(passive.q[:, joint]), "--", label="passive")
        top[joint].set(title=name.capitalize(), ylabel="angle (°)")
        bottom[joint].plot(driven.time, driven.torque[:, joint], color=GREEN)
        bottom[joint].set(xlabel="time (s)", ylabel="torque (N m)")
    _legend_below(figure, top[0])
    return figure


@plot_style()
def animate_swing(
    leg: PlanarLeg, swing: Swing, path: Path, driven: DrivenSwing | None = None
) -> None:
    """Write the first ten seconds as a GIF in real time, beside the pendulums or `driven`."""
    figure, axes = new_figure(height=4.0, width=4.4)
    poses = leg.joint_positions([swing.q, driven.q if driven else swing.separate_q])
    names = ("passive", "driven") if driven else ("coupled leg", "separate pendulums")
    lines = [
        axes.plot([], [], "o-", linewidth=3, markersize=7, label=names[0])[0],
        axes.plot([], [], "o--", color=GREEN if driven else VERMILION, label=names[1])[0],
    ]
    margin = 0.08 * leg.lengths.sum()
    side = max(np.abs(poses[..., 0]).max() + margin, 6 * margin)
    axes.set(xlim=(-side, side), ylim=(poses[..., 1].min() - margin, poses[..., 1].max() + margin))
    axes.set(xlabel="x (m)", ylabel="z (m)", aspect="equal", title="t")
    _legend_below(figure, axes)
    figure.draw_without_rendering()
    figure.set_layout_engine("none")  # or the axes would shift as the title changes
    writer = PillowWriter(fps=_FRAME_RATE)
    times = np.arange(0, min(swing.time[-1], _LONGEST_ANIMATION), 1 / _FRAME_RATE)
    with writer.saving(figure, path, dpi=100):
        for sample in np.searchsorted(swing.time, times - 1e-9):
            for line, pose in zip(lines, poses[:, sample], strict=True):
                line.set_data(*pose.T)
            axes.set_title(f"t = {swing.time[sample]:.2f} s")
            writer.grab_frame()


@plot_style()
def plot_stance(stance: Stance, uncertain: np.ndarray | None = None) -> Figure:
    """The body over its foot, the centre of pressure, two views of the gap, and the torques."""
    figure, grid = new_figure(4, 2, height=6.4, width_ratios=(2, 3))
    body = figure.add_subplot(grid[0, 0].get_gridspec()[:, 0])
    for unused in grid[:, 0]:
        unused.remove()
    path, acceleration, gap, torque = grid[:, 1]
    time, pressure = stance.time, stance.centre_of_pressure

    for sample in np.linspace(0, len(time) - 1, 5).astype(int):
        strength = 0.25 + 0.75 * sample / (len(time) - 1)
        body.plot(*stance.skeleton[sample].T, "o-", color=GREY, alpha=strength, markersize=3)
        body.plot(pressure[sample], 0, "^", color=BLUE, markersize=6, zorder=3)
        x, z = stance.com[sample]
        body.plot((pressure[sample], x), (0, z), ":", color=BLUE, linewidth=0.9)
    body.plot(*stance.com.T, color=GREEN, linewidth=2.2, label="centre of mass")
    body.plot([], [], "^:", color=BLUE, linewidth=0.9, label="centre of pressure")
    body.set(title="(a) Five poses, the latest darkest", xlabel="x (m)", ylabel="z (m)")
    half = max(0.3 * stance.skeleton[..., 1].max(), 0.6 * np.ptp(stance.skeleton[..., 0]))
    middle = (stance.skeleton[..., 0].min() + stance.skeleton[..., 0].max()) / 2
    body.set(xlim=(middle - half, middle + half), aspect="equal")
    body.set_ylim(top=1.14 * stance.skeleton[..., 1].max())
    body.legend(loc="upper left")

    path.axhspan(0, 100 * stance.skeleton[0, 0, 0], color=GREY, alpha=0.12, lw=0, label="sole")
    path.plot(time, 100 * pressure, label="centre of pressure")
    path.plot(time, 100 * stance.pivot, "--", label="virtual pivot")
    path.set(title="(b) Along the floor", ylabel="x (cm)")
    acceleration.plot(time, stance.ground_force[:, 0] / stance.mass, color=GREEN, label="body")
    acceleration.plot(
        time, stance.pendulum_acceleration, "--", color=VERMILION, label="inverted pendulum"
    )
    acceleration.set(title="(c) Forward motion over that path", ylabel="acceleration (m/s²)")
    gap.plot(time, 1000 * stance.gap, color=BLUE, label="centre of pressure − pivot")
    moment = stance.hdot / stance.ground_force[:, 1]
    gap.plot(time, 1000 * moment, ":", color=BLACK, linewidth=2, label=r"$\dot H / F_z$")
    gap.set(title="(d) The gap", ylabel="distance (mm)")
    torque.plot(time, stance.joint_torque, label=JOINTS)
    torque.set(title="(e) Joint torques", ylabel="torque (N m)", xlabel="time (s)")
    _shade(torque, time, uncertain)
    for axes in (path, acceleration, gap):
        _shade(axes, time, uncertain, label=None)
    for axes in (path, acceleration, gap, torque):
        low, high = axes.get_ylim()
        axes.set_ylim(low, high + 0.3 * (high - low))
        axes.legend(loc="upper left", ncols=4, columnspacing=1)
    return figure


def _shade(
    axes: Any, time: Array, uncertain: np.ndarray | None, label: str | None = "uncertain"
) -> None:
    for (run,) in [] if uncertain is None else ndimage.find_objects(ndimage.label(uncertain)[0]):
        axes.axvspan(*time[run][[0, -1]], color=ORANGE, alpha=0.15, lw=0, label=label)
        label = None


def _legend_below(figure: Figure, axes: Any) -> None:
    handles, labels = axes.get_legend_handles_labels()
    figure.legend(
        handles, labels, loc="outside lower center", ncols=len(labels) if len(labels) < 7 else 4
    )
