"""Figure 1: why a robot on two feet cannot be a pendulum."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from matplotlib.patches import Arc, Wedge
from scipy.optimize import brentq

from pendular_control.centroidal import distribute_forces, two_foot_floor
from pendular_control.core.constants import GRAVITY
from pendular_control.model.robot_model import RobotModel
from pendular_control.studies.paper.common import (
    ALPHA_LABEL,
    ALPHAS,
    DIAGONAL,
    HDOT_LABEL,
    MU,
    STIFF,
    SWAY,
    Stance,
    column,
    friction_limit,
    nominal_stance,
    on_a_go1,
)
from pendular_control.studies.paper.findings import Claim, Findings, Plate
from pendular_control.studies.plotting import BLACK, BLUE, GREY, VERMILION, new_figure


def run(robot: RobotModel) -> Findings:
    """Compare the pendular direction with the cone, and four feet with two."""
    four = nominal_stance(robot)
    two, force = four.diagonal, four.force(sideways=SWAY)
    reach, height = math.hypot(*four.feet[0, :2]), four.com[2]
    tilt, cone = math.degrees(math.atan2(reach, height)), math.degrees(math.atan(MU))
    floor = two.per_kg(two_foot_floor(two.feet, two.com, force))

    from_side, from_front = np.degrees(np.arctan2(np.abs(four.feet[0, :2]), height))
    forces = four.solve(force, STIFF).forces
    lean = np.degrees(np.arctan2(np.hypot(*forces.T[:2]), forces[:, 2])).max()

    figure, (side, sweep) = new_figure(1, 2, height=3.0)
    _draw_side_view(side, 100 * reach, 100 * height, tilt, cone)
    data = {}
    for name, stance, colour in (("four", four, BLUE), ("two", two, VERMILION)):
        rows = data[f"geometry_{name}_feet"] = [stance.sweep_row(force, alpha) for alpha in ALPHAS]
        sweep.loglog(ALPHAS, column(rows, "closed_form_per_kg"), color=colour)
        sweep.loglog(ALPHAS, column(rows, "hdot_per_kg"), "o", color=colour, label=f"{name} feet")
    sweep.axhline(floor, color=BLACK, ls=":", lw=1, label=f"floor, {floor:.3f} m²/s²")
    sweep.set(title="(b) Four feet against two", xlabel=ALPHA_LABEL, ylabel=HDOT_LABEL)
    sweep.set_ylim(top=2)
    sweep.legend(loc="lower left")

    return Findings(
        text=[
            f"In the home pose the feet are {reach:.4f} m from the vertical through the hips' "
            f"centre, which is {height:.4f} m above them. A force from a foot through that point "
            f"leans {tilt:.1f}°, and a cone of μ = {MU} allows {cone:.1f}°. So no foot alone can "
            "push as a pendulum's rod would: the feet must cancel each other's moments. Four can "
            "do so about every axis; two cannot about the line that joins them.",
            "The paper's Figure 1 gives about 18° on four feet. The feet and the mass are where "
            f"they were on two, so that line still leans {tilt:.1f}°. Seen from the side it leans "
            f"{from_side:.1f}°, and from the front {from_front:.1f}°. The QP's own forces at "
            f"{SWAY:g} m/s² sideways lean {lean:.1f}° at most. For 18°, the feet would have to be "
            f"{100 * height * math.tan(math.radians(18)):.1f} cm from that vertical.",
        ],
        inputs={**four.inputs(), "sideways_m_s2": SWAY, "gamma": 1},
        claims=[
            Claim(
                key="cone_half_angle",
                text="Half-angle of the friction cone",
                unit="°",
                paper=31,
                closed_form=cone,
                measured=math.degrees(math.atan2(friction_limit(four), GRAVITY)),
                tolerance=0.5,
            ),
            Claim(
                key="pendular_tilt",
                text="Tilt of the line from a foot to the centre of mass",
                unit="°",
                paper=on_a_go1(robot, 40.6),
                closed_form=tilt,
                measured=_tilt_without_moment(four),
                tolerance=0.05,
            ),
            Claim(
                key="four_feet_tilt",
                text="The same tilt on four feet",
                unit="°",
                paper=on_a_go1(robot, 18),
                closed_form=tilt,
                measured=_tilt_without_moment(four),
                tolerance=2,
            ),
            Claim(
                key="nominal_floor",
                text="Two-foot floor of Figure 1b",
                unit="m²/s²",
                paper=on_a_go1(robot, 0.44),
                closed_form=floor,
                measured=data["geometry_two_feet"][-1]["hdot_per_kg"],
                tolerance=0.005,
                inputs_known=False,
            ),
        ],
        plates=[
            Plate(
                "fig1_geometry",
                figure,
                "Figure 1: the pendular direction lies outside the cone. (a) The vertical plane "
                f"through two diagonal feet. (b) The force QP at {SWAY:g} m/s² sideways; points "
                "are numerical optima and lines the closed form.",
            )
        ],
        data=data,
    )


def _tilt_without_moment(stance: Stance) -> float:
    """Lean one foot's force inwards, on ground of ample friction, until Ḣ changes sign."""
    foot = stance.feet[0]
    inwards = -foot / np.linalg.norm(foot)
    axis = np.cross(inwards, (0, 0, 1))

    def moment(tilt: float) -> float:
        force = math.sin(tilt) * inwards + (0, 0, math.cos(tilt))
        return float(distribute_forces([foot], stance.com, force, mu=100).hdot @ axis)

    return math.degrees(brentq(moment, 0, 1.5))


def _draw_side_view(axes: Any, reach: float, height: float, tilt: float, cone: float) -> None:
    axes.axhline(0, color=GREY, lw=1)
    arc = 1.5 * height
    for x, leg in zip((reach, -reach), DIAGONAL, strict=True):
        wedge = Wedge((x, 0), 0.64 * height, 90 - cone, 90 + cone, color=BLUE, alpha=0.2, lw=0)
        axes.add_patch(wedge)
        (line,) = axes.plot((x, 0), (0, height), color=VERMILION)
        axes.plot((x, x), (0, 0.87 * height), ":", color=GREY, lw=1)
        axes.plot(x, 0, "o", color=BLACK)
        axes.text(x, -0.06 * height, leg, ha="center", va="top")
    for x, angle, start, colour in ((reach, tilt, 90, VERMILION), (-reach, cone, 90 - cone, BLUE)):
        axes.add_patch(Arc((x, 0), arc, arc, theta1=start, theta2=start + angle, color=colour))
        axes.text(0.72 * x, 0.51 * arc, f"{angle:.1f}°", color=colour, ha="center", va="bottom")
    (mass,) = axes.plot(0, height, "o", color=BLACK, markersize=9)
    labels = ("friction cone", "pendular direction", "centre of mass")
    axes.legend((wedge, line, mass), labels, loc="upper left")
    half = reach + 0.4 * height
    axes.set(xlim=(-half, half), ylim=(-0.23 * height, 1.66 * height))
    axes.set(aspect="equal", title="(a) Cones of a diagonal pair")
    axes.set(xlabel="along the diagonal (cm)", ylabel="height (cm)")
    axes.grid(False)
