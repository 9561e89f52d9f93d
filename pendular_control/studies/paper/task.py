"""Theorem 7: a task term draws Ḣ away from the pendular set."""

from __future__ import annotations

import numpy as np
from matplotlib.figure import Figure

from pendular_control.centroidal import slack_hdot, task_prefactor
from pendular_control.core.types import Array
from pendular_control.model.robot_model import RobotModel
from pendular_control.studies.paper.common import (
    Stance,
    column,
    contact_columns,
    least_margin,
    nominal_stance,
)
from pendular_control.studies.paper.findings import Claim, Findings, Plate, Row
from pendular_control.studies.plotting import BLACK, BLUE, VERMILION, new_figure

ALPHA = 100.0
TASK = np.array([3.0, 4.0, 0.0])  # N m on a Go1, small enough to keep the cones slack
FORWARD = 1.0  # m/s², so that Ḣ₀ is not zero and γ has something to pull towards
RATIOS = np.logspace(-3, 3, 25)  # λ/α
SMALL_GAMMA = 1e-6


def run(robot: RobotModel) -> Findings:
    """Sweep λ/α on four feet, with γ near zero and at its usual value."""
    stance, task = nominal_stance(robot), robot.scale.torque * TASK
    limit, usual = (
        [_row(stance, task, ratio, gamma) for ratio in RATIOS] for gamma in (SMALL_GAMMA, 1)
    )
    even = limit[len(RATIOS) // 2]
    worst = max(
        np.abs(column(limit, f"hdot_{axis}_Nm") - column(limit, "prefactor") * part).max()
        for axis, part in zip("xyz", task, strict=True)
    )
    margin = least_margin(limit + usual)
    return Findings(
        text=[
            f"On four feet at {FORWARD:g} m/s² forward, with α = {ALPHA:g} and a task of "
            f"({task[0]:.3g}, {task[1]:.3g}, {task[2]:.3g}) N m, the optimum is λ/(α + λ) of the "
            "task as γ → 0. At γ = 1 the forces' own cost pulls it towards the even split's "
            f"moment, by the amount that the full closed form gives. The least friction "
            f"margin is {margin:.1f} N."
        ],
        inputs={**stance.inputs(), "alpha": ALPHA, "task_Nm": task, "forward_m_s2": FORWARD},
        claims=[
            Claim(
                key="task_prefactor",
                text="Share of the task delivered at λ = α (equation 10)",
                paper=0.5,
                closed_form=even["prefactor"],
                measured=even["share"],
                tolerance=1e-4,
            ),
            Claim(
                key="task_error",
                text="Largest departure from equation 10, λ/α from 0.001 to 1000",
                unit="N m",
                paper=0,
                measured=worst,
                tolerance=1e-4,
            ),
        ],
        plates=[
            Plate(
                "fig3_task",
                _plot(limit, usual, task),
                "Figure 3: the task prefactor, and optima that slide from the pendular set to the "
                "task. Points are numerical optima, and lines closed forms.",
            )
        ],
        data={"theorem_7": limit + usual},
    )


def _row(stance: Stance, task: Array, ratio: float, gamma: float) -> Row:
    force, weight = stance.force(FORWARD), ratio * ALPHA
    result = stance.solve(force, ALPHA, gamma=gamma, task_weight=weight, task=task)
    predicted = slack_hdot(stance.feet, stance.com, force, ALPHA, gamma, weight, task)
    return {
        "gamma": gamma,
        "lambda_over_alpha": ratio,
        "prefactor": task_prefactor(ALPHA, weight),
        "share": result.hdot @ task / (task @ task),
        "closed_form_share": predicted @ task / (task @ task),
        **{f"hdot_{axis}_Nm": part for axis, part in zip("xyz", result.hdot, strict=True)},
        **contact_columns(result),
    }


def _plot(limit: list[Row], usual: list[Row], task: Array) -> Figure:
    figure, (share, plane) = new_figure(1, 2, height=3.0)
    for rows, curve, colour, marker, label in (
        (limit, "prefactor", BLUE, "o", r"$\gamma \to 0$: $\lambda / (\alpha + \lambda)$"),
        (usual, "closed_form_share", VERMILION, "x", r"$\gamma = 1$"),
    ):
        share.semilogx(RATIOS, column(rows, curve), color=colour, lw=1)
        share.semilogx(RATIOS, column(rows, "share"), marker, color=colour, label=label)
    share.set(title="(a) Prefactor", xlabel=r"ratio of weights $\lambda / \alpha$")
    share.set(ylabel=r"share of $\dot{H}_\mathrm{task}$ delivered")
    share.legend(loc="upper left")

    plane.plot((0, task[0]), (0, task[1]), color=BLACK, lw=0.8)
    dots = plane.scatter(
        column(limit, "hdot_x_Nm"), column(limit, "hdot_y_Nm"), 22, np.log10(RATIOS), zorder=3
    )
    figure.colorbar(dots, label=r"$\log_{10} (\lambda / \alpha)$")
    for point, text, shift, side in (
        ((0, 0), r"pendular set, $\dot{H} = 0$", 10, "left"),
        (task[:2], r"$\dot{H}_\mathrm{task}$", -10, "right"),
    ):
        plane.plot(*point, "o", color=BLACK, markersize=10, markerfacecolor="none")
        plane.annotate(text, point, (shift, 0), textcoords="offset points", ha=side, va="center")
    plane.set(title=r"(b) Optima as $\gamma \to 0$", xlabel=r"$\dot{H}_x$ (N m)")
    plane.set(ylabel=r"$\dot{H}_y$ (N m)")
    plane.margins(0.08)
    return figure
