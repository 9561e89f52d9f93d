"""Theorem 6: the acceleration at which friction lifts Ḣ off the two-foot floor."""

from __future__ import annotations

from dataclasses import astuple

import numpy as np
from matplotlib.figure import Figure

from pendular_control.centroidal import (
    CriticalAccelerations,
    critical_accelerations,
    two_foot_floor,
)
from pendular_control.core.types import Array
from pendular_control.model.robot_model import RobotModel
from pendular_control.studies.paper.common import (
    HDOT_LABEL,
    MU,
    STIFF,
    Stance,
    column,
    contact_columns,
    friction_limit,
    nominal_stance,
    on_a_go1,
    threshold,
)
from pendular_control.studies.paper.findings import Claim, Findings, Plate, Row
from pendular_control.studies.plotting import BLACK, BLUE, GREY, VERMILION, new_figure

PAPER_KINK = 3.72  # m/s²
_OFF_FLOOR = 1e-5  # m²/s² of Ḣ/m across the feet's line, far above what α = STIFF leaves


def run(robot: RobotModel) -> Findings:
    """Sweep the forward acceleration with the squeeze pinned at zero, and with it free."""
    stance = nominal_stance(robot).diagonal
    limits = critical_accelerations(stance.feet, stance.com, MU)
    accelerations = np.union1d(np.linspace(0, limits.infeasible, 241), astuple(limits))
    pinned, free = ([_row(stance, a, squeeze) for a in accelerations] for squeeze in (False, True))

    def kink(squeeze: bool) -> float:
        return threshold(
            lambda a: _row(stance, a, squeeze)["across_per_kg"] > _OFF_FLOOR, 0, limits.infeasible
        )

    claims = [
        Claim(
            key=key,
            text=f"Forward acceleration at which {event}",
            unit="m/s²",
            paper=paper,
            closed_form=getattr(limits, key),
            measured=measured,
            tolerance=0.005,
        )
        for key, event, paper, measured in (
            ("cone_binds", "a cone first binds", on_a_go1(robot, PAPER_KINK), kink(False)),
            ("floor_lost", "the QP leaves the floor", on_a_go1(robot, PAPER_KINK), kink(True)),
            ("infeasible", "no forces exist", None, friction_limit(stance)),
        )
    ]
    return Findings(
        text=[
            f"At {limits.cone_binds:.2f} m/s² the smallest forces that reach the floor touch the "
            "cone of the lightly loaded front foot. The paper's Figure 2 rises above the floor "
            "from there, and so does ours if the feet may not squeeze.",
            "The force QP does let them. Equal and opposite forces along the line between the "
            "feet change neither the net force nor Ḣ, but they move tangential load to the rear "
            "foot, which has friction to spare. That holds Ḣ on the floor until both cones bind, "
            f"at {limits.floor_lost:.2f} m/s². Beyond μ g = {limits.infeasible:.2f} m/s² no "
            "forces exist. We had the paper's captions and not its text, so it may rule the "
            "squeeze out.",
        ],
        inputs={**stance.inputs(), "alpha": STIFF, "gamma": 1},
        claims=claims,
        plates=[
            Plate(
                "fig2_kink",
                _plot(accelerations, pinned, free, limits),
                f"Figure 2: the kink is at {limits.cone_binds:.2f} m/s² with the squeeze pinned "
                f"at zero, and at {limits.floor_lost:.2f} m/s² with it free. Between the two, the "
                "squeeze (c) spends the rear foot's friction margin (d) to keep the floor.",
            )
        ],
        data={"theorem_6_pinned": pinned, "theorem_6_free": free},
    )


def _row(stance: Stance, forward: float, squeeze: bool) -> Row:
    force, line = stance.force(forward), stance.feet[0] - stance.feet[1]
    result, axis = stance.solve(force, STIFF, allow_squeeze=squeeze), line / np.linalg.norm(line)
    return {
        "forward_m_s2": forward,
        "hdot_per_kg": stance.per_kg(result.hdot),
        "floor_per_kg": stance.per_kg(two_foot_floor(stance.feet, stance.com, force)),
        "across_per_kg": stance.per_kg(np.cross(axis, result.hdot)),
        "squeeze_N": (result.forces[1] - result.forces[0]) @ axis / 2,
        **contact_columns(result),
    }


def _plot(x: Array, pinned: list[Row], free: list[Row], limits: CriticalAccelerations) -> Figure:
    figure, grid = new_figure(2, 2, height=5.2, sharex=True)
    (least, excess), (squeeze, margin) = grid
    floor = column(free, "floor_per_kg")
    for rows, colour, name in ((pinned, VERMILION, "pinned at zero"), (free, BLUE, "free")):
        style = {"color": colour, "label": f"squeeze {name}"}
        least.plot(x, column(rows, "hdot_per_kg"), **style)
        excess.plot(x, column(rows, "hdot_per_kg") - floor, **style)
        squeeze.plot(x, column(rows, "squeeze_N"), **style)
        margin.plot(x, column(rows, "margin_FR_N"), color=colour)
        margin.plot(x, column(rows, "margin_RL_N"), "--", color=colour)
    least.plot(x, floor, ":", color=BLACK, label="floor (Theorem 5)")
    least.legend(loc="upper left")
    margin.plot([], [], color=GREY, label="front foot")
    margin.plot([], [], "--", color=GREY, label="rear foot")
    margin.legend(loc="lower left")
    least.set(title="(a) Least moment", ylabel=HDOT_LABEL)
    excess.set(title="(b) Excess over the floor", ylabel="excess (m²/s²)")
    squeeze.set(title="(c) Squeeze between the feet", ylabel="force along their line (N)")
    margin.set(title="(d) Friction left", ylabel="friction margin (N)")
    for axes in grid[1]:
        axes.set(xlabel="forward acceleration (m/s²)", xlim=(0, 6.2))
    for limit, event in zip(
        astuple(limits), ("cone binds", "floor lost", "no forces"), strict=True
    ):
        for axes in grid.flat:
            axes.axvline(limit, color=GREY, lw=0.7, zorder=1)
        excess.annotate(
            f"{event}, {limit:.2f}",
            (limit, 0.98),
            xycoords=("data", "axes fraction"),
            xytext=(2, 0) if limit == limits.infeasible else (-10, 0),
            textcoords="offset points",
            rotation=90,
            va="top",
            fontsize=7.5,
        )
    return figure
