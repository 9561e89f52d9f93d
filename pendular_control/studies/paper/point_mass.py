"""Tests A and E: a pendulum emerges from the point-mass optimal control problem."""

from __future__ import annotations

from functools import cache

import numpy as np

from pendular_control import centroidal
from pendular_control.centroidal import Trajectory
from pendular_control.core.types import Array
from pendular_control.model.robot_model import RobotModel
from pendular_control.studies.paper.common import (
    ALPHA_LABEL,
    ALPHAS,
    FIT_FROM,
    HDOT_LABEL,
    MU,
    SLOPE_TOLERANCE,
    column,
    fitted_slope,
    margin_columns,
    nominal_stance,
)
from pendular_control.studies.paper.findings import Claim, Findings, Plate, Row
from pendular_control.studies.plotting import BLACK, BLUE, GREEN, GREY, VERMILION, new_figure

# These three are for a Go1.
MOVE = np.array([0.08, 0.03, 0.0])  # m, centred on the stance; small enough to keep cones slack
DURATION = 1.0  # s
BETA = 1000.0  # kg², some 25 times what γ alone charges for vertical acceleration
_AT = {round(float(alpha), 6): index for index, alpha in enumerate(ALPHAS)}
_ACTIVE = 1e-4  # N of margin


def _chosen(robot: RobotModel) -> tuple[Array, float, float]:
    scale = robot.scale
    return scale.length * MOVE, scale.time * DURATION, scale.mass**2 * BETA


@cache
def _sweep(robot: RobotModel) -> list[Trajectory]:
    stance, (move, duration, beta) = nominal_stance(robot), _chosen(robot)
    ends = stance.com - move / 2, stance.com + move / 2
    return [
        centroidal.optimize_trajectory(
            stance.feet, *ends, mass=stance.mass, duration=duration, alpha=alpha, beta=beta, mu=MU
        )
        for alpha in ALPHAS
    ]


def _inputs(robot: RobotModel) -> Row:
    chosen = dict(zip(("move_m", "duration_s", "beta_kg2"), _chosen(robot), strict=True), gamma=1)
    return {**nominal_stance(robot).inputs(), **chosen, "intervals": len(_sweep(robot)[0].time)}


def _rms(rows: Array) -> float:
    return float(np.sqrt(np.sum(rows**2) / len(rows)))


def _predicted_hdot(feet: Array, path: Trajectory, alpha: float) -> Array:
    """Theorem 1 along a path: given c and F, the optimal forces solve the force QP."""
    samples = zip(path.com, path.forces.sum(axis=1), strict=True)
    return np.array([centroidal.slack_hdot(feet, com, force, alpha) for com, force in samples])


def _slope_claim(key: str, text: str, rows: list[Row], measured: str, predicted: str) -> Claim:
    return Claim(
        key=key,
        text=text,
        paper=-1,
        closed_form=fitted_slope(column(rows, predicted)),
        measured=fitted_slope(column(rows, measured)),
        tolerance=SLOPE_TOLERANCE,
    )


def _fit_label(slope: Claim) -> str:
    return f"optima, slope ${slope.measured:.3f}$"


def _solver_columns(path: Trajectory) -> Row:
    least = path.friction_margin.min(axis=0)
    solver = {"iterations": path.iterations, "converged": path.converged}
    return {**margin_columns(least, least < _ACTIVE), **solver}


def run_residual(robot: RobotModel) -> Findings:
    """Test A: the residual Ḣ of the optimal motion falls as 1/α."""
    stance, paths = nominal_stance(robot), _sweep(robot)
    rows: list[Row] = [
        {
            "alpha": alpha,
            "rms_hdot_per_kg": _rms(path.hdot) / stance.mass,
            "closed_form_per_kg": _rms(_predicted_hdot(stance.feet, path, alpha)) / stance.mass,
            **_solver_columns(path),
        }
        for alpha, path in zip(ALPHAS, paths, strict=True)
    ]
    measured, predicted = column(rows, "rms_hdot_per_kg"), column(rows, "closed_form_per_kg")
    slope = _slope_claim(
        "A_slope", "Log-log slope of the residual", rows, "rms_hdot_per_kg", "closed_form_per_kg"
    )

    figure, (sweep, series) = new_figure(1, 2)
    sweep.axvspan(FIT_FROM, ALPHAS[-1], color=GREY, alpha=0.1, lw=0, label="range of the fit")
    sweep.loglog(ALPHAS, measured[-1] * ALPHAS[-1] / ALPHAS, ":", color=BLACK, label="slope −1")
    sweep.loglog(ALPHAS, predicted, color=BLUE, label="Theorem 1")
    sweep.loglog(ALPHAS, measured, "o", color=BLUE, label=_fit_label(slope))
    sweep.set(title="(a) Residual", xlabel=ALPHA_LABEL, ylabel=f"RMS {HDOT_LABEL}")
    sweep.legend(loc="lower left")
    for alpha in (1, 10, 100, 1000):
        path = paths[_AT[alpha]]
        size = np.linalg.norm(path.hdot, axis=1) / stance.mass
        series.plot(path.time, size, label=rf"$\alpha$ = {alpha}")
    series.set(title="(b) Over the move", xlabel="time (s)", ylabel=HDOT_LABEL)
    series.legend(loc="upper center")

    move, duration, beta = _chosen(robot)
    margin = min(path.friction_margin.min() for path in paths)
    return Findings(
        text=[
            f"A point mass on the robot's four feet moves {100 * move[0]:.3g} cm forward and "
            f"{100 * move[1]:.3g} cm sideways in {duration:g} s, from rest to rest, with β = "
            f"{beta:.4g} kg² and γ = 1. These inputs are ours. Path and forces are optimised "
            "together, and nothing asks for a pendulum.",
            f"{sum(path.converged for path in paths)} of {len(paths)} optimisations converged, in "
            f"at most {max(path.iterations for path in paths)} QPs. The least friction margin of "
            f"any foot at any time is {margin:.1f} N. The slope is fitted from α = {FIT_FROM:g} "
            "up: while α σ² is below γ, the forces' own cost dominates and the curve is flat.",
        ],
        inputs=_inputs(robot),
        claims=[
            slope,
            Claim(
                key="A_reduction",
                text="Fall of the residual over a sweep (ours: α from 1 to 1000)",
                unit="×",
                paper=227,
                closed_form=predicted[0] / predicted[_AT[1000]],
                measured=measured[0] / measured[_AT[1000]],
                tolerance=0.5,
                inputs_known=False,
            ),
        ],
        plates=[
            Plate(
                "fig4_point_mass",
                figure,
                "Figure 4: the point-mass sweep of test A. "
                "The line is Theorem 1, evaluated along each optimal path.",
            )
        ],
        data={"test_a": rows},
    )


def run_pivot(robot: RobotModel) -> Findings:
    """Test E: the ZMP meets the virtual pivot as 1/α."""
    feet, paths = nominal_stance(robot).feet, _sweep(robot)
    rows: list[Row] = []
    points = []
    for alpha, path in zip(ALPHAS, paths, strict=True):
        net = path.forces.sum(axis=1)
        zmp = centroidal.zero_moment_point(feet, path.forces)
        pivot = centroidal.virtual_pivot(path.com, net)
        predicted = _predicted_hdot(feet, path, alpha)[:, :2] / net[:, 2:]
        gaps = {"rms_gap_mm": 1e3 * _rms(zmp - pivot), "closed_form_mm": 1e3 * _rms(predicted)}
        rows.append({"alpha": alpha, **gaps, **_solver_columns(path)})
        points.append((zmp, pivot))
    slope = _slope_claim(
        "E_slope", "Log-log slope of |ZMP − pivot|", rows, "rms_gap_mm", "closed_form_mm"
    )

    figure, (sweep, *examples) = new_figure(1, 3, height=3.1, width_ratios=(1.6, 1, 1))
    sweep.axvspan(FIT_FROM, ALPHAS[-1], color=GREY, alpha=0.1, lw=0, label="range of the fit")
    sweep.loglog(ALPHAS, column(rows, "closed_form_mm"), color=BLUE, label="Lemma 3")
    sweep.loglog(ALPHAS, column(rows, "rms_gap_mm"), "o", color=BLUE, label=_fit_label(slope))
    sweep.set(title="(a) The gap", xlabel=ALPHA_LABEL, ylabel="RMS |ZMP − pivot| (mm)")
    sweep.legend(loc="lower left")
    examples[1].sharey(examples[0])
    for axes, letter, alpha in zip(examples, "bc", (1, 1000), strict=True):
        path, (zmp, pivot) = paths[_AT[alpha]], points[_AT[alpha]]
        dcm = centroidal.divergent_component(path.com, path.com_velocity)
        axes.plot(path.time, 100 * path.com[:, 0], color=GREY, label="centre of mass")
        axes.plot(path.time, 100 * dcm[:, 0], "-.", color=GREEN, label="DCM")
        axes.plot(path.time, 100 * zmp[:, 0], color=BLUE, label="ZMP")
        axes.plot(path.time, 100 * pivot[:, 0], "--", color=VERMILION, label="pivot")
        axes.set(title=rf"({letter}) $\alpha$ = {alpha}", xlabel="time (s)", ylabel="forward (cm)")
    figure.legend(*examples[1].get_legend_handles_labels(), loc="outside lower right", ncols=4)

    return Findings(
        text=[
            "The motions are those of test A. The ZMP comes from the feet's forces, and the "
            "virtual pivot from their sum alone. They differ by n × Ḣ / (n·F), so they meet as Ḣ "
            "vanishes, and the body then obeys the inverted pendulum's equation about the ZMP."
        ],
        inputs=_inputs(robot),
        claims=[
            slope,
            Claim(
                key="E_gap",
                text="|ZMP − pivot| at α = 1000",
                unit="mm",
                paper=5.3,
                closed_form=rows[_AT[1000]]["closed_form_mm"],
                measured=rows[_AT[1000]]["rms_gap_mm"],
                tolerance=0.005,
                inputs_known=False,
            ),
        ],
        plates=[Plate("fig9_zmp_pivot", figure, "Figure 9: the ZMP meets the virtual pivot.")],
        data={"test_e": rows},
    )
