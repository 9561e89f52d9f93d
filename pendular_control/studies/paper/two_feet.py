"""Test C: on two feet, Ḣ levels off at a floor."""

from __future__ import annotations

import math

import numpy as np

from pendular_control.centroidal import even_split_hdot, two_foot_floor
from pendular_control.model.robot_model import RobotModel
from pendular_control.studies.paper.common import (
    ALPHA_LABEL,
    ALPHAS,
    HDOT_LABEL,
    STIFF,
    SWAY,
    Stance,
    column,
    contact_columns,
    least_margin,
    nominal_stance,
    on_a_go1,
    simulated_stance,
)
from pendular_control.studies.paper.findings import Claim, Findings, Plate, Row
from pendular_control.studies.plotting import BLACK, BLUE, VERMILION, new_figure

HEADINGS = np.arange(0.0, 360.0, 2.0)  # degrees


def run(robot: RobotModel) -> Findings:
    """Sweep α for the simulated robot, and the direction of acceleration for the nominal one."""
    stance = simulated_stance(robot).diagonal
    force = stance.force(sideways=SWAY)
    floor = stance.per_kg(two_foot_floor(stance.feet, stance.com, force))
    sweep = [stance.sweep_row(force, alpha) for alpha in ALPHAS]
    nominal = nominal_stance(robot).diagonal
    around = [_share(nominal, heading) for heading in HEADINGS]
    predicted, measured = column(around, "closed_form_percent"), column(around, "share_percent")

    figure, (left, right) = new_figure(1, 2)
    left.semilogx(ALPHAS, column(sweep, "closed_form_per_kg"), color=BLUE, label="closed form")
    left.semilogx(ALPHAS, column(sweep, "hdot_per_kg"), "o", color=BLUE, label="force QP")
    left.axhline(floor, color=BLACK, ls=":", lw=1, label=f"floor, {floor:.4f} m²/s²")
    left.set(title="(a) Saturation", xlabel=ALPHA_LABEL, ylabel=HDOT_LABEL)
    left.legend()
    right.plot(HEADINGS, predicted, color=BLUE, label="Theorem 5")
    right.plot(HEADINGS[::5], measured[::5], "o", color=BLUE, markersize=3, label="force QP")
    right.axhline(measured.mean(), color=VERMILION, ls="--", label=f"mean, {measured.mean():.1f}%")
    right.set(title="(b) What no weight can cancel", ylabel=r"share of $\Vert\dot{H}_0\Vert$ (%)")
    right.set(xlabel="direction of acceleration (° left of forward)", xticks=range(0, 361, 90))
    right.set(ylim=(0, 120), yticks=range(0, 101, 20))
    right.legend(loc="upper center", ncols=3, columnspacing=0.8, handlelength=1.4)

    margin = least_margin(sweep)
    return Findings(
        text=[
            "The robot of test B stands on its front right and rear left feet, and accelerates at "
            f"{SWAY:g} m/s² sideways (our choice). No split of the net force changes the moment "
            "about the line between the feet, so ‖Ḣ‖ stops at that moment. At the largest α it "
            f"is {sweep[-1]['hdot_per_kg']:.6f} m²/s², against a floor of {floor:.6f}. The least "
            f"friction margin is {margin:.1f} N.",
            "With the centre of mass above that line, as in the nominal geometry, the share that "
            "remains is |sin| of the angle between the acceleration and the line. Its mean is 2/π.",
        ],
        inputs={**stance.inputs(), "sideways_m_s2": SWAY, "gamma": 1},
        claims=[
            Claim(
                key="C_floor",
                text="Floor of ‖Ḣ‖/m on two feet",
                unit="m²/s²",
                paper=on_a_go1(robot, 0.2835),
                closed_form=floor,
                measured=sweep[-1]["hdot_per_kg"],
                tolerance=5e-5,
                inputs_known=False,
            ),
            Claim(
                key="C_ratio",
                text="‖Ḣ‖ at large α over the floor",
                paper=1,
                closed_form=sweep[-1]["closed_form_per_kg"] / floor,
                measured=sweep[-1]["hdot_per_kg"] / floor,
                tolerance=5e-5,
            ),
            Claim(
                key="uncancellable_share",
                text="Share of Ḣ₀ that two feet cannot cancel, mean over directions",
                unit="%",
                paper=64,
                closed_form=predicted.mean(),
                measured=measured.mean(),
                tolerance=0.5,
            ),
        ],
        plates=[
            Plate(
                "fig6_two_feet",
                figure,
                "Figure 6: test C. (a) The robot in MuJoCo on a diagonal pair. (b) The nominal "
                f"geometry at {SWAY:g} m/s² in each direction.",
            )
        ],
        data={"test_c": sweep, "test_c_direction": around},
    )


def _share(stance: Stance, heading: float) -> Row:
    angle = math.radians(heading)
    force = stance.force(SWAY * math.cos(angle), SWAY * math.sin(angle))
    even = np.linalg.norm(even_split_hdot(stance.feet, stance.com, force))
    result = stance.solve(force, STIFF)
    return {
        "direction_deg": heading,
        "share_percent": 100 * np.linalg.norm(result.hdot) / even,
        "closed_form_percent": 100 * two_foot_floor(stance.feet, stance.com, force) / even,
        **contact_columns(result),
    }
