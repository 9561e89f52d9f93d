"""Theorem 7 in closed loop: a standing robot is given a task that swings about the vertical."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from pendular_control.centroidal import task_prefactor
from pendular_control.core.config import Config
from pendular_control.core.types import Command
from pendular_control.model.profiles import model_of
from pendular_control.robot.simulation import CONTROL_PERIOD
from pendular_control.studies.paper.common import column, run_all
from pendular_control.studies.paper.findings import Claim, Findings, Plate, Row
from pendular_control.studies.plotting import BLACK, COLOURS, new_figure
from pendular_control.studies.trial import UPRIGHT_LEAD, run_trial

ALPHA, RATIOS = 400.0, (0.1, 0.3, 1.0, 3.0, 10.0, 30.0)  # λ/α
AMPLITUDE, FREQUENCY, CYCLES = 8.0, 4.0, 8  # N m and Hz on a Go1; the later half is scored
LOOPS: dict[str, dict[str, Any]] = {
    "horizon": {"planner.kind": "horizon"},
    "instant": {"planner.kind": "instant"},
    "instant, no feedback": {
        "planner.kind": "instant",
        "planner.attitude_gain": 0.0,
        "planner.spin_gain": 0.0,
    },
}
TRIALS = len(LOOPS) * len(RATIOS)
TOLERANCE = 0.15


def swing(config: Config) -> Row:
    """The share of the task in the true Ḣ, at the task's frequency."""
    scale = model_of(config).scale
    amplitude, period = AMPLITUDE * scale.torque, scale.time / FREQUENCY

    def command(time: float) -> Command:
        phase = 2 * math.pi * (time - UPRIGHT_LEAD) / period
        return Command(gait="stand", hdot=(0.0, 0.0, amplitude * math.cos(phase)))

    result = run_trial(command, UPRIGHT_LEAD + CYCLES * period, config, series=True)
    scored = slice(-round(CYCLES / 2 * period / CONTROL_PERIOD), None)
    wave = np.exp(2j * math.pi * result.series["time"][scored] / period)
    return {
        "fell": result.fell,
        "share": 2 * abs(np.mean(result.series["hdot"][scored, 2] * wave)) / amplitude,
        "task_limited_share": result.figures["task_limited_share"],
    }


def run(config: Config, workers: int, advance: Callable[[], object]) -> Findings:
    """Sweep λ/α under both planners. `advance` is called as each trial ends."""
    alpha = ALPHA / model_of(config).scale.length ** 2
    points = [(loop, ratio) for loop in LOOPS for ratio in RATIOS]
    configs = [
        config.updated(LOOPS[loop] | {"planner.alpha": alpha, "planner.lambda": ratio * alpha})
        for loop, ratio in points
    ]
    rows = [
        {"loop": loop, "lambda_over_alpha": ratio, "prefactor": task_prefactor(1, ratio), **row}
        for (loop, ratio), row in zip(
            points, run_all(swing, configs, workers, advance), strict=True
        )
    ]
    figure, axes = new_figure(height=3.0, width=4.4)
    fine = np.geomspace(RATIOS[0] / 2, 2 * RATIOS[-1])
    axes.semilogx(fine, fine / (1 + fine), color=BLACK, lw=1, label="equation 10")
    claims = []
    for loop, colour, marker in zip(LOOPS, COLOURS, "osx", strict=False):
        own = [row for row in rows if row["loop"] == loop]
        axes.plot(RATIOS, column(own, "share"), marker, color=colour, label=loop)
        claims.append(
            Claim(
                key=f"task_loop_{loop.replace(',', '').replace(' ', '_')}",
                text=f"{loop}: largest departure of the share from equation 10",
                paper=0,
                measured=np.abs(column(own, "share") - column(own, "prefactor")).max(),
                tolerance=TOLERANCE,
            )
        )
    axes.set(xlabel=r"ratio of weights $\lambda / \alpha$", ylim=(0, 1.1))
    axes.set_ylabel(r"share of $\dot{H}_\mathrm{task}$ in the true $\dot{H}$")
    axes.legend(loc="upper left")
    return Findings(
        text=[
            f"The robot stands in MuJoCo, with α = {alpha:.3g}. Its task is a moment about the "
            f"vertical, for a Go1 {AMPLITUDE:g} N m at {FREQUENCY:g} Hz. The attitude's target "
            "turns as the theorem's share would turn the trunk, so its feedback pulls towards the "
            "theorem. The third loop has no such feedback: there the QP alone decides the share. "
            "In all three, the whole-body QP makes up for the friction that it has measured."
        ],
        inputs={"alpha": alpha, "amplitude_Nm": AMPLITUDE, "frequency_Hz": FREQUENCY},
        claims=claims,
        plates=[Plate("fig3_task_loop", figure, "Figure 3, continued: on the whole robot.")],
        data={"theorem_7_loop": rows},
    )
