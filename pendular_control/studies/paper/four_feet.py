"""Test B: the 1/α law on four feet, its constant, and where friction ends it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from matplotlib.figure import Figure

from pendular_control.centroidal import moment_jacobian, scaling_constant
from pendular_control.centroidal.cones import line_in_cone
from pendular_control.centroidal.cost import moment_map
from pendular_control.centroidal.force_qp import build_force_qp
from pendular_control.core.constants import GRAVITY, LEGS
from pendular_control.model.robot_model import RobotModel
from pendular_control.numerics.qp import make_solver
from pendular_control.studies.paper.common import (
    ALPHA_LABEL,
    ALPHAS,
    FIT_FROM,
    HDOT_LABEL,
    MU,
    SLOPE_TOLERANCE,
    STIFF,
    SWAY,
    Stance,
    column,
    fitted_slope,
    least_margin,
    on_a_go1,
    simulated_stance,
    threshold,
)
from pendular_control.studies.paper.findings import Claim, Findings, Plate, Row
from pendular_control.studies.plotting import BLACK, BLUE, COLOURS, GREY, new_figure

SPANS = np.linspace(0.75, 2.0, 11)  # scales of the feet's spread; narrower would bind the cones
HARD_SWAYS = (SWAY, 4.0, 5.0, 5.5)  # m/s²
K_TOLERANCE = 0.01  # relative


def run(robot: RobotModel) -> Findings:
    """Sweep α, the foot span and the acceleration."""
    stance, last = simulated_stance(robot), ALPHAS[-1]
    sweep = [_row(stance, SWAY, alpha) for alpha in ALPHAS]
    wide = [replace(stance, feet=stance.feet * (scale, scale, 1)) for scale in SPANS]
    spans = [{"width_m": np.ptp(each.feet[:, 1]), **_row(each, SWAY, last)} for each in wide]
    hard = [_row(stance, sway, alpha) for sway in HARD_SWAYS for alpha in ALPHAS]
    analytic, measured = sweep[-1]["analytic_K"], sweep[-1]["measured_K"]
    binds, tips = _limits(stance)

    def solved(sway: float, alpha: float) -> float:
        return _row(stance, sway, alpha)["hdot_per_kg"]

    widths = np.log(column(spans, "width_m"))
    claims = [
        Claim(
            key="B_slope",
            text="Log-log slope of ‖Ḣ‖/m",
            paper=-1,
            closed_form=fitted_slope(column(sweep, "closed_form_per_kg")),
            measured=fitted_slope(column(sweep, "hdot_per_kg")),
            tolerance=SLOPE_TOLERANCE,
        ),
        Claim(
            key="B_constant",
            text="Constant K (the paper measures 8.4 against an analytic 9.8)",
            unit="1/s²",
            paper=on_a_go1(robot, 8.4),
            closed_form=analytic,
            measured=measured,
            tolerance=K_TOLERANCE * analytic,
            inputs_known=False,
        ),
        Claim(
            key="B_constant_planner",
            text="K from the QP that the instant planner solves",
            unit="1/s²",
            closed_form=analytic,
            measured=_planner_constant(stance, last),
            tolerance=K_TOLERANCE * analytic,
        ),
        Claim(
            key="B_span_exponent",
            text="Exponent of K in the foot span",
            closed_form=np.polyfit(widths, np.log(column(spans, "analytic_K")), 1)[0],
            measured=np.polyfit(widths, np.log(column(spans, "measured_K")), 1)[0],
            tolerance=SLOPE_TOLERANCE,
        ),
        Claim(
            key="B_cone_binds",
            text="Sideways acceleration at which a cone binds and K starts to grow",
            unit="m/s²",
            closed_form=binds,
            measured=threshold(
                lambda sway: _row(stance, sway, STIFF)["active_cones"], 0, MU * GRAVITY
            ),
            tolerance=0.005,
        ),
        Claim(
            key="B_law_ends",
            text="Sideways acceleration at which the 1/α law ends",
            unit="m/s²",
            closed_form=tips,
            measured=threshold(
                lambda sway: solved(sway, STIFF) > solved(sway, STIFF / 10) / 2, 0, MU * GRAVITY
            ),
            tolerance=0.005,
        ),
    ]
    values = ", ".join(f"{value:.3f}" for value in moment_jacobian(stance.feet).singular_values)
    margin = least_margin(sweep)
    return Findings(
        text=[
            f"The feet and the centre of mass, {stance.com[2]:.4f} m high, are those of the robot "
            f"standing in MuJoCo. It accelerates at {SWAY:g} m/s² sideways (our choice), with γ = "
            f"1. The moment Jacobian's singular values are {values} m. The slope is fitted from α "
            f"= {FIT_FROM:g} up, and K is α ‖Ḣ‖/m at the largest α. It is "
            f"{abs(measured / analytic - 1):.3%} from the analytic K; the paper's two are 16% "
            f"apart. The least friction margin in this sweep is {margin:.1f} N.",
            f"The closed form needs slack cones. From {binds:.2f} m/s² the lightly loaded feet "
            "reach theirs and pass tangential load to the others: Ḣ still falls as 1/α, with a "
            f"larger constant. At {tips:.2f} m/s² the virtual pivot leaves the support polygon. "
            "No forces can then cancel Ḣ, and it levels off.",
        ],
        inputs={**stance.inputs(), "sideways_m_s2": SWAY, "gamma": 1},
        claims=claims,
        plates=[
            Plate(
                "fig5_four_feet",
                _plot(sweep, spans, hard),
                "Figure 5: test B. Points are numerical optima and lines the slack-cone closed "
                "form. In (d), hollow points have a binding cone.",
            )
        ],
        data={"test_b": sweep, "test_b_span": spans, "test_b_binding": hard},
    )


def _row(stance: Stance, sway: float, alpha: float) -> Row:
    force = stance.force(sideways=sway)
    row = stance.sweep_row(force, alpha)
    return {
        "sideways_m_s2": sway,
        **row,
        "measured_K": alpha * row["hdot_per_kg"],
        "analytic_K": stance.per_kg(scaling_constant(stance.feet, stance.com, force)),
    }


def _planner_constant(stance: Stance, alpha: float) -> float:
    force = stance.force(sideways=SWAY)
    problem = build_force_qp(stance.feet, stance.com, force, alpha=alpha, gamma=1.0, mu=MU)
    forces = make_solver("daqp").solve(problem)
    if forces is None:
        return np.nan
    return alpha * stance.per_kg(moment_map(stance.feet, stance.com) @ forces)


def _limits(stance: Stance) -> tuple[float, float]:
    """The leftward accelerations at which a cone binds, and the pivot crosses the right feet."""
    wrench = np.vstack([np.tile(np.eye(3), len(LEGS)), moment_map(stance.feet, stance.com)])
    least_norm = np.linalg.pinv(wrench)[:, :3].reshape(-1, 3, 3)  # F to the forces with Ḣ = 0
    binds = min(line_in_cone(GRAVITY * foot[:, 2], foot[:, 1], MU)[1] for foot in least_norm)
    rear, front = stance.feet[[LEGS.index("RR"), LEGS.index("FR")]]
    edge = rear + (front - rear) * (stance.com[0] - rear[0]) / (front[0] - rear[0])
    _, inside, height = stance.com - edge
    return binds, GRAVITY * inside / height


def _plot(sweep: list[Row], spans: list[Row], hard: list[Row]) -> Figure:
    figure, ((law, slack), (span, binding)) = new_figure(2, 2, height=5.4)
    constant = sweep[-1]["analytic_K"]
    law.axvspan(FIT_FROM, ALPHAS[-1], color=GREY, alpha=0.1, lw=0, label="range of the fit")
    law.loglog(
        ALPHAS, constant / ALPHAS, ":", color=BLACK, label=rf"$K/\alpha$, K = {constant:.2f}"
    )
    law.loglog(ALPHAS, column(sweep, "closed_form_per_kg"), color=BLUE, label="Theorem 1")
    law.loglog(ALPHAS, column(sweep, "hdot_per_kg"), "o", color=BLUE, label="force QP")
    law.set(title="(a) The law", xlabel=ALPHA_LABEL, ylabel=HDOT_LABEL)
    law.legend(loc="lower left")

    for leg in LEGS:
        slack.semilogx(ALPHAS, column(sweep, f"margin_{leg}_N"), "o-", markersize=3, label=leg)
    slack.set(title="(b) The cones stay slack", xlabel=ALPHA_LABEL, ylabel="friction margin (N)")
    slack.set_ylim(bottom=0)
    slack.legend(ncols=2, loc="center right")

    width = column(spans, "width_m")
    span.plot(width, column(spans, "analytic_K"), color=BLUE, label="Proposition 2")
    span.plot(width, column(spans, "measured_K"), "o", color=BLUE, label="force QP")
    span.axvline(np.interp(1.0, SPANS, width), color=BLACK, ls=":", lw=1, label="as it stands")
    span.set(title="(c) The foot span sets K", xlabel="stance width (m)", ylabel="K (1/s²)")
    span.set_ylim(bottom=0)
    span.legend()

    for sway, colour in zip(HARD_SWAYS, COLOURS, strict=False):
        rows = [row for row in hard if row["sideways_m_s2"] == sway]
        faces = ["white" if row["active_cones"] else colour for row in rows]
        label = f"{sway:g} m/s²"
        binding.loglog(ALPHAS, column(rows, "closed_form_per_kg"), color=colour, lw=1, label=label)
        binding.scatter(ALPHAS, column(rows, "hdot_per_kg"), 16, faces, edgecolors=colour, zorder=3)
    binding.set(title="(d) Where the law ends", xlabel=ALPHA_LABEL, ylabel=HDOT_LABEL)
    binding.legend(loc="lower left", title="sideways")
    return figure
