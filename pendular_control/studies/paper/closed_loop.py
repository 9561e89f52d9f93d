"""Test D: the Go1 trots in MuJoCo while α rises."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from itertools import takewhile
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from pendular_control.core.config import Config
from pendular_control.core.types import Command
from pendular_control.studies.paper.common import ALPHA_LABEL, HDOT_LABEL, column
from pendular_control.studies.paper.findings import Claim, Findings, Plate, Row
from pendular_control.studies.plotting import BLACK, BLUE, GREEN, GREY, VERMILION, new_figure
from pendular_control.studies.trial import run_trial
from pendular_control.studies.workers import run_locally

ALPHAS = (1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0, 3000.0, 10000.0)
SPEED, DURATION, SCORED = 0.5, 7.0, 3.0  # m/s, s, s
LOOPS: dict[str, dict[str, Any]] = {
    "horizon": {"planner.kind": "horizon"},
    "instant": {"planner.kind": "instant"},
    "instant, λ = 0": {"planner.kind": "instant", "planner.lambda": 0.0},
}
TRIALS = len(LOOPS) * len(ALPHAS)
PAPER_LEVEL, PAPER_CONSTANT, PAPER_UNSTABLE = 1.71, 27.0, 300.0
_COLUMNS = {
    "time": "ended_s",
    "hdot_per_kg": "true_hdot_per_kg",
    "commanded_hdot_per_kg": "commanded_hdot_per_kg",
    "speed": "speed_m_s",
    "tilt_deg": "tilt_deg",
    "height": "height_m",
    "height_ripple": "height_ripple_m",
    "failed_solves": "failed_solves",
}


def trot(config: Config) -> Row:
    """One trial's outcome and figures."""
    result = run_trial(Command(vx=SPEED), DURATION, config, scored=SCORED)
    figures = {title: result.figures[name] for name, title in _COLUMNS.items()}
    return {"fell": result.fell, "fault": result.fault, **figures}


def run(config: Config, workers: int, advance: Callable[[], object]) -> Findings:
    """Run every loop at every α. `advance` is called as each trial ends."""
    points = [(loop, alpha) for loop in LOOPS for alpha in ALPHAS]
    configs = [config.updated({**LOOPS[loop], "planner.alpha": alpha}) for loop, alpha in points]
    done = {}
    with closing(run_locally(trot, configs, workers)) as outcomes:
        for index, outcome in outcomes:
            if isinstance(outcome, BaseException):
                raise outcome
            done[index] = outcome
            advance()
    rows = [{"loop": loop, "alpha": alpha, **done[i]} for i, (loop, alpha) in enumerate(points)]
    return _summarise(rows, config)


def _summarise(rows: list[Row], config: Config) -> Findings:
    """The claims, the table and the figure of a finished sweep."""
    loops = {loop: [row for row in rows if row["loop"] == loop] for loop in LOOPS}
    claims, outcomes = [], []
    for key, loop in zip(("horizon", "instant", "algorithm_1"), LOOPS, strict=True):
        held = list(takewhile(lambda row: not row["fell"], loops[loop]))
        first_fall = next((row["alpha"] for row in loops[loop] if row["fell"]), None)
        if not held:
            text = f"{loop}: first α at which it falls"
            claims.append(_claim(f"{key}_falls", text, "1/m²", PAPER_UNSTABLE, first_fall))
            outcomes.append(f"“{loop}” falls already at α = {first_fall:g}.")
            continue
        last, text = held[-1], f"{loop}: last α before any fall (the paper: first unstable α)"
        claims.append(_claim(f"{key}_stable", text, "1/m²", PAPER_UNSTABLE, last["alpha"]))
        text = f"{loop}: true ‖Ḣ‖/m at that α (the paper: its level)"
        claims.append(_claim(f"{key}_hdot", text, "m²/s²", PAPER_LEVEL, last["true_hdot_per_kg"]))
        true = column(held, "true_hdot_per_kg")
        falls = f"first falls at α = {first_fall:g}; below that," if first_fall else "never falls;"
        outcomes.append(
            f"“{loop}” {falls} its true ‖Ḣ‖/m is {true.min():.3f} to "
            f"{true.max():.3f} m²/s² and its tilt at most {column(held, 'tilt_deg').max():.1f}°."
        )
    early = [row for row in loops["instant"] if row["alpha"] <= 30 and not row["fell"]]
    if len(early) > 1:
        x, y = np.log([column(early, "alpha"), column(early, "true_hdot_per_kg")])
        text = "instant: log-log slope up to α = 30 (the paper follows 27/α)"
        claims.append(_claim("instant_slope", text, "", -1, np.polyfit(x, y, 1)[0]))
    return Findings(
        text=[
            f"Each trial stands for 1 s, then trots at {SPEED:g} m/s until {DURATION:g} s; the "
            f"last {SCORED:g} s, or what there is before a fall, are scored. All share one "
            "simulated robot, seed, estimator, gait and whole-body controller, and see only noisy, "
            "delayed sensors. True Ḣ is the change of MuJoCo's centroidal angular momentum per "
            "2 ms tick; commanded Ḣ is the moment of the forces that the controller asks for. The "
            "paper's gait and gains are unknown to us.",
            f"“instant” is the paper's force QP with attitude feedback in its task term, at λ = "
            f"{config.planner.lambda_:g}. A rising α drowns that term. With λ = 0 it is Algorithm "
            "1 as printed, in which nothing holds the trunk's attitude. “horizon” also chooses "
            "the net force and the footholds, so the two-foot floor does not bind it.",
            " ".join(outcomes),
        ],
        inputs={"speed_m_s": SPEED, "duration_s": DURATION, "settings": config.as_dict()},
        claims=claims,
        plates=[
            Plate(
                "fig8_closed_loop",
                _plot(loops),
                f"Figure 8: test D, trotting at {SPEED:g} m/s. Solid lines are the simulator's "
                "truth and dashed lines the command. Crosses are trials that fell, scored up to "
                "the fall.",
            )
        ],
        data={"test_d": rows},
        table=[
            {"α": f"{alpha:g}"}
            | {f"{loop}: true / commanded (m²/s²)": _cell(loops[loop][i]) for loop in LOOPS}
            for i, alpha in enumerate(ALPHAS)
        ],
    )


def _claim(key: str, text: str, unit: str, paper: float, measured: float | None) -> Claim:
    return Claim(
        key=f"D_{key}", text=text, unit=unit, paper=paper, measured=measured, inputs_known=False
    )


def _cell(row: Row) -> str:
    pair = f"{row['true_hdot_per_kg']:.3f} / {row['commanded_hdot_per_kg']:.3f}"
    return (
        f"{pair}, fell at {row['ended_s']:.1f} s"
        if row["fell"]
        else f"{pair}, tilt {row['tilt_deg']:.1f}°"
    )


def _plot(loops: dict[str, list[Row]]) -> Figure:
    figure, grid = new_figure(2, 2, height=5.4, sharex=True)
    (linear, logarithmic), (tilt, lasted) = grid
    alphas = np.array(ALPHAS)
    # Hollow markers of falling size, since the loops often land on the same point.
    looks = ((BLUE, "o", 6.5, "x"), (VERMILION, "s", 3.5, "x"), (GREEN, "^", 3, "+"))
    for (loop, rows), (colour, marker, size, cross) in zip(loops.items(), looks, strict=True):
        style = {"color": colour, "marker": marker, "markersize": size, "markerfacecolor": "white"}
        fell = column(rows, "fell") > 0
        for axes, name in (
            (linear, "true_hdot_per_kg"),
            (logarithmic, "true_hdot_per_kg"),
            (tilt, "tilt_deg"),
            (lasted, "ended_s"),
        ):
            values = column(rows, name)
            axes.semilogx(
                alphas, np.where(fell, np.nan, values), label=loop, clip_on=False, **style
            )
            axes.plot(alphas[fell], values[fell], cross, color=colour, markersize=5.5)
        commanded = np.where(fell, np.nan, column(rows, "commanded_hdot_per_kg"))
        for axes in (linear, logarithmic):
            axes.plot(alphas, commanded, "--", color=colour, lw=1)
    paper = np.geomspace(1, PAPER_UNSTABLE, 200)
    logarithmic.plot([], [], "--", color=GREY, lw=1, label="commanded")
    logarithmic.plot([], [], "x", color=GREY, label="fell")
    level = np.maximum(PAPER_CONSTANT / paper, PAPER_LEVEL)
    logarithmic.loglog(paper, level, ":", color=BLACK, label="paper's fit and level")
    linear.set(title="(a) Linear in the moment", ylabel=f"mean {HDOT_LABEL}")
    logarithmic.set(title="(b) Log-log", ylabel=f"mean {HDOT_LABEL}")
    tilt.set(title="(c) Attitude", xlabel=ALPHA_LABEL, ylabel="RMS tilt of the trunk (°)")
    lasted.set(title="(d) Falls", xlabel=ALPHA_LABEL, ylabel="end of the trial (s)")
    for axes in (linear, tilt, lasted):
        axes.set_ylim(0, 1.05 * axes.get_ylim()[1])
    handles, labels = logarithmic.get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=len(labels))
    return figure
