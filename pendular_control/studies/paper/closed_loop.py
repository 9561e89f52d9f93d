"""Test D: the robot trots in MuJoCo while α rises."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

import numpy as np

from pendular_control.core.config import Config
from pendular_control.core.types import Command
from pendular_control.studies.paper import closed_loop_plots as plots
from pendular_control.studies.paper import held_trunk
from pendular_control.studies.paper.common import SLOPE_TOLERANCE, column, run_all
from pendular_control.studies.paper.findings import Claim, Findings, Plate, Row
from pendular_control.studies.trial import run_trial

ALPHAS = (1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0)  # the paper's range
WIDE_ALPHAS = (1.0, 1e2, 1e4, 1e5, 1e6)
SPEED, DURATION, SCORED = 0.5, 7.0, 3.0  # m/s, s, s
LAW_ENDS = 30.0  # the α up to which the paper follows 27/α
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
# `gait.economy` would free the trunk, and so mix the causes that this test keeps apart.
_PLAIN = {"planner.kind": "horizon", "gait.economy": False}


@dataclass(frozen=True)
class Loop:
    """A controller, and the settings that take α in it."""

    key: str
    settings: dict[str, Any] = field(default_factory=dict)
    weights: tuple[str, ...] = ("planner.alpha", "control.whole_body_alpha")

    def at(self, config: Config, alpha: float) -> Config:
        weights = {"planner.alpha": 1.0, "control.whole_body_alpha": 1.0} | dict.fromkeys(
            self.weights, alpha
        )
        return config.updated(_PLAIN | self.settings | weights)


_PRINTED = {"planner.kind": "instant", "planner.lambda": 0.0, "control.trunk_weight": 0.0}
_PLACES = {
    "planner only": ("planner.alpha",),
    "whole body only": ("control.whole_body_alpha",),
    "horizon": ("planner.alpha", "control.whole_body_alpha"),
}
CAUSES = {
    name + trunk: Loop(name, settings, weights)
    for trunk, settings in (("", {}), (plots.FREE, {"control.trunk_weight": 0.0}))
    for name, weights in _PLACES.items()
}
PAPERS = {
    "instant": Loop("instant", {"planner.kind": "instant"}),
    "instant, λ = 0": Loop("algorithm_1", _PRINTED),
    "λ = 0, joint PD": Loop(
        "joint_pd", _PRINTED | {"robot.controller": f"{held_trunk.__name__}:joint_pd"}
    ),
    "λ = 0, trunk PD": Loop(
        "trunk_pd", _PRINTED | {"robot.controller": f"{held_trunk.__name__}:trunk_pd"}
    ),
}
TRIALS = len(CAUSES) * len(WIDE_ALPHAS) + len(PAPERS) * len(ALPHAS)


def trot(config: Config) -> Row:
    """One trial's outcome and figures."""
    result = run_trial(Command(vx=SPEED), DURATION, config, scored=SCORED)
    figures = {title: result.figures[name] for name, title in _COLUMNS.items()}
    return {"fell": result.fell, "fault": result.fault, **figures}


def run(config: Config, workers: int, advance: Callable[[], object]) -> Findings:
    """Run every loop at every α. `advance` is called as each trial ends."""
    points = [(name, alpha) for name in CAUSES for alpha in WIDE_ALPHAS]
    points += [(name, alpha) for name in PAPERS for alpha in ALPHAS]
    configs = [(CAUSES | PAPERS)[name].at(config, alpha) for name, alpha in points]
    outcomes = zip(points, run_all(trot, configs, workers, advance), strict=True)
    rows = [{"loop": name, "alpha": alpha, **row} for (name, alpha), row in outcomes]
    causes, papers = (
        {name: [row for row in rows if row["loop"] == name] for name in family}
        for family in (CAUSES, PAPERS)
    )
    claims = _claims("horizon", causes["horizon"])
    claims += [claim for name in PAPERS for claim in _claims(name, papers[name])]
    return Findings(
        text=[
            f"Each trial stands for 1 s, then trots at {SPEED:g} m/s until {DURATION:g} s; the "
            f"last {SCORED:g} s, or what there is before a fall, are scored. All share one "
            "simulated robot, seed, estimator and gait, and see only noisy, delayed sensors. True "
            "Ḣ is the change of MuJoCo's centroidal angular momentum per 2 ms tick; commanded Ḣ is "
            "the moment of the forces that the whole-body QP asks for.",
            f"“instant” is the paper's force QP with attitude feedback in its task term, at λ = "
            f"{config.planner.lambda_:g}. A rising α drowns that term. With λ = 0 it is Algorithm "
            "1 as printed, in which nothing holds the trunk's attitude. The paper's robot does "
            "trot, so two more loops hold it outside the QP: by springs in the planted legs' "
            "joints, and by a spring and damper on the trunk.",
            "“horizon” also chooses the net force and the footholds, so the two-foot floor does "
            "not bind it. It has α in the planner and in the whole-body QP. In “planner only” and "
            "“whole body only”, the other keeps α = 1. “Trunk free” has control.trunk_weight = 0.",
            " ".join(_outcome(name, loop) for name, loop in (papers | causes).items()),
        ],
        inputs={"speed_m_s": SPEED, "duration_s": DURATION, "settings": config.as_dict()},
        claims=claims,
        plates=[
            Plate(
                "fig8_closed_loop",
                plots.against_the_paper(papers),
                f"Figure 8: the paper's loop, trotting at {SPEED:g} m/s. Solid lines are the "
                "simulator's truth and dashed lines the command. Crosses are trials that fell, "
                "scored up to the fall.",
            ),
            Plate(
                "fig8_causes",
                plots.by_cause(causes),
                "Figure 8, continued: what lowers Ḣ under the MPC, one cause at a time. “horizon” "
                "has α in both places.",
            ),
        ],
        data={"test_d": rows},
        table=[
            {"α": f"{alpha:g}"} | {name: _cell(loop[i]) for name, loop in causes.items()}
            for i, alpha in enumerate(WIDE_ALPHAS)
        ],
    )


def _held(rows: list[Row]) -> list[Row]:
    return list(takewhile(lambda row: not row["fell"], rows))


def _claims(name: str, rows: list[Row]) -> list[Claim]:
    """A level and a limit rest on the paper's gait and gains. A slope, and trotting, do not."""
    key, held = f"D_{(CAUSES | PAPERS)[name].key}", _held(rows)
    limit: dict[str, Any] = {"unit": "1/m²", "paper": plots.PAPER_UNSTABLE}
    if not held:
        text = f"{name}: first α at which it falls"
        return [Claim(key=f"{key}_falls", text=text, measured=rows[0]["alpha"], **limit)]
    claims = [
        Claim(
            key=f"{key}_stable",
            text=f"{name}: last α before any fall (the paper: first unstable α)",
            measured=held[-1]["alpha"],
            inputs_known=False,
            **limit,
        ),
        Claim(
            key=f"{key}_hdot",
            text=f"{name}: true ‖Ḣ‖/m at that α (the paper: its level)",
            unit="m²/s²",
            paper=plots.PAPER_LEVEL,
            measured=held[-1]["true_hdot_per_kg"],
            inputs_known=False,
        ),
    ]
    if len(early := [row for row in held if row["alpha"] <= LAW_ENDS]) > 1:
        x, y = np.log([column(early, "alpha"), column(early, "true_hdot_per_kg")])
        claims.append(
            Claim(
                key=f"{key}_slope",
                text=f"{name}: log-log slope up to α = {LAW_ENDS:g} (the paper follows 27/α)",
                paper=-1,
                measured=np.polyfit(x, y, 1)[0],
                tolerance=4 * SLOPE_TOLERANCE,
            )
        )
    return claims


def _outcome(name: str, rows: list[Row]) -> str:
    held = _held(rows)
    if not held:
        return f"“{name}” falls already at α = {rows[0]['alpha']:g}."
    true, falls = column(held, "true_hdot_per_kg"), "never falls;"
    if len(held) < len(rows):
        falls = f"first falls at α = {rows[len(held)]['alpha']:g}; below that,"
    return (
        f"“{name}” {falls} its true ‖Ḣ‖/m is {true.min():.3f} to {true.max():.3f} m²/s² and its "
        f"tilt at most {column(held, 'tilt_deg').max():.1f}°."
    )


def _cell(row: Row) -> str:
    if row["fell"]:
        return f"fell at {row['ended_s']:.1f} s"
    return f"{row['true_hdot_per_kg']:.3f} m²/s², tilt {row['tilt_deg']:.1f}°"
