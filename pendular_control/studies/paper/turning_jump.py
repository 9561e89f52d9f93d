"""A turning jump of the full robot, from pendular to task-dominated as λ/α rises."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from matplotlib.figure import Figure

from pendular_control.core.config import Config
from pendular_control.core.errors import RefusedError
from pendular_control.core.types import Command, Mode
from pendular_control.model.profiles import model_of
from pendular_control.studies.paper.common import column, run_all
from pendular_control.studies.paper.findings import Claim, Findings, Plate, Row
from pendular_control.studies.plotting import BLACK, BLUE, GREEN, GREY, VERMILION, new_figure
from pendular_control.studies.trial import Tick, run_trial

RATIOS = (0.01, 0.1, 0.33, 1.0, 3.0, 10.0, 100.0)
TRIALS = len(RATIOS)
WEIGHT = 1e4  # α + λ in 1/m² for a Go1, which outweighs the forces' own cost
TURN, HEIGHT = 90.0, 0.22  # degrees, and m for a Go1
TOLERANCE = 0.1  # of the share of the turn
LONGEST = 8.0  # s
SHOWN = {0.1: GREEN, 1.0: BLUE, 10.0: VERMILION}


def jump(config: Config) -> tuple[Row, list[Row]]:
    """One jump's outcome, and its true angular momentum about the vertical."""
    course: list[Row] = []

    def observe(tick: Tick) -> bool:
        if tick.controller.mode == Mode.JUMPING:
            momentum = float(tick.truth.angular_momentum[2])
            course.append({"time_s": tick.simulator.elapsed, "momentum_N_m_s": momentum})
        return not tick.attempting

    result = run_trial(Command(gait="stand"), LONGEST, config, observers=[observe])
    return {"fell": result.fell, "turned_deg": result.figures["turned_deg"]}, course


def settings(config: Config, ratio: float) -> Config:
    """Those of the jump at this λ/α. Nothing but λ asks for the turn."""
    size = model_of(config).scale.length
    alpha = WEIGHT / size**2 / (1 + ratio)
    goal = {"forward": 0, "sideways": 0, "up": 0, "height": HEIGHT * size, "yaw": np.radians(TURN)}
    skills = goal | {"attempt": "jump", "exact_turn": False}
    weights = {"planner.alpha": alpha, "planner.lambda": ratio * alpha}
    return config.updated({f"skills.{key}": value for key, value in skills.items()} | weights)


def run(config: Config, workers: int, advance: Callable[[], object]) -> Findings:
    """Jump at every ratio. `advance` is called as each trial ends."""
    try:
        outcomes = run_all(jump, [settings(config, x) for x in RATIOS], workers, advance)
    except RefusedError as refusal:
        return Findings(text=[], skipped=f"The jump is refused: {refusal}.")
    done = dict(zip(RATIOS, outcomes, strict=True))
    rows = [
        {"lambda_over_alpha": x, "closed_form_deg": TURN * x / (1 + x), **done[x][0]}
        for x in RATIOS
    ]
    courses = [{"lambda_over_alpha": x, **row} for x in RATIOS for row in done[x][1]]
    return Findings(
        text=[
            f"The robot jumps on the spot, and Ḣ_task is the moment that would turn it by "
            f"{TURN:g}°. The jump is planned with the paper's cost at α + λ = {WEIGHT:g} (for a "
            "Go1), and `skills.exact_turn` is off, so only λ asks for the turn. Theorem 7 then "
            "gives Ḣ = λ/(α + λ) Ḣ_task, and so that share of the turn.",
            "The turn is MuJoCo's, from before the crouch until the robot stands again. The "
            "controller sees only noisy, delayed sensors.",
        ],
        inputs={"turn_deg": TURN, "alpha_plus_lambda": WEIGHT, "settings": config.as_dict()},
        claims=[
            Claim(
                key=f"jump_share_{x:g}",
                text=f"Share of the turn at λ/α = {x:g}",
                closed_form=x / (1 + x),
                measured=done[x][0]["turned_deg"] / TURN,
                tolerance=TOLERANCE,
            )
            for x in SHOWN
        ],
        plates=[
            Plate(
                "turning_jump",
                _plot(rows, courses),
                f"A jump that is asked to turn by {TURN:g}°. With α dominant it stays pendular and "
                "does not turn; with λ dominant it builds the angular momentum for the whole turn.",
            )
        ],
        data={"turning_jump": rows, "turning_jump_momentum": courses},
    )


def _plot(rows: list[Row], courses: list[Row]) -> Figure:
    figure, (turn, momentum) = new_figure(1, 2)
    ratios = np.geomspace(RATIOS[0], RATIOS[-1], 200)
    turn.axhline(TURN, color=GREY, lw=0.8, ls=":")
    turn.semilogx(ratios, TURN * ratios / (1 + ratios), color=BLACK, label="Theorem 7")
    turn.plot(RATIOS, column(rows, "turned_deg"), "o", color=BLUE, label="full robot")
    turn.set(title="(a) The turn", xlabel=r"$\lambda / \alpha$", ylabel="turn (°)")
    turn.legend(loc="lower right")
    for ratio, colour in SHOWN.items():
        course = [row for row in courses if row["lambda_over_alpha"] == ratio]
        times, label = column(course, "time_s"), rf"$\lambda / \alpha$ = {ratio:g}"
        momentum.plot(times - times[0], column(course, "momentum_N_m_s"), color=colour, label=label)
    momentum.set(
        title="(b) Angular momentum", xlabel="time from the request (s)", ylabel="$H_z$ (N m s)"
    )
    momentum.legend(loc="upper left")
    return figure
