"""The benchmark's random jumps and falls. Lengths are for a Go1, and scale with the robot."""

from __future__ import annotations

import math

import numpy as np

from pendular_control.core.config import Config
from pendular_control.core.errors import RefusedError
from pendular_control.core.types import Command
from pendular_control.model.profiles import model_of
from pendular_control.studies.bench.search import Figures
from pendular_control.studies.bench.table import Cell, Job, Section
from pendular_control.studies.bench.trials import rerun
from pendular_control.studies.trial import Tick, TrialResult, run_trial

# The least and the most of each part of a goal, and the share of the goals that have that part.
GOALS = {
    "forward": (-0.7, 1.1, 0.8),
    "sideways": (-0.5, 0.5, 0.5),
    "height": (0.15, 0.42, 0.4),
    "yaw": (-2.6, 2.6, 0.5),
}
DRAWS = 50  # goals that one trial may draw before one is accepted
NEAR, STRAIGHT, PROMPT = 0.1, 10.0, 6.0  # m, degrees and s
STANDING = 0.5  # s for which the robot must then stay up
LONGEST = 9.0  # s


def _attempt(config: Config, changes: dict[str, object]) -> tuple[TrialResult, str]:
    """The trial, which ends a moment after the skill, and the arguments that repeat it."""
    down_at = 0.0

    def has_stood(tick: Tick) -> bool:
        nonlocal down_at
        down_at = tick.simulator.elapsed if tick.attempting else down_at
        return bool(tick.simulator.elapsed > down_at + STANDING)

    stand, config = Command(gait="stand"), config.updated(changes)
    return run_trial(stand, LONGEST, config, observers=[has_stood]), rerun(config, stand, LONGEST)


def random_jump(config: Config, seed: int) -> Figures:
    """A jump to the first of some random goals that is accepted."""
    rng, size = np.random.default_rng((config.sim.seed, seed)), model_of(config).scale.length
    for refused in range(DRAWS):
        changes: dict[str, object] = {"sim.seed": seed, "skills.attempt": "jump", "skills.up": 0.0}
        for name, (low, high, share) in GOALS.items():
            value = rng.uniform(low, high) * (1.0 if name == "yaw" else size)
            changes[f"skills.{name}"] = round(value, 2) if rng.random() < share else 0.0
        try:
            result, arguments = _attempt(config, changes)
        except RefusedError:
            continue
        miss, askew = result.figures["landing_error"], result.figures["landing_yaw_error_deg"]
        return {
            "held": not result.fell and miss <= NEAR * size and askew <= STRAIGHT,
            "fell": result.fell,
            "refused": refused,
            "landing_error": miss,
            "landing_yaw_error_deg": askew,
            "arguments": arguments,
        }
    return {"held": False, "fell": False, "refused": DRAWS}


def random_fall(config: Config, seed: int) -> Figures:
    """One fall, and `recover`."""
    result, arguments = _attempt(config, {"sim.seed": seed, "skills.attempt": "recover"})
    time = result.figures["skill_time"]
    return {
        "held": not result.fell and time <= PROMPT,
        "fell": result.fell or math.isnan(time),
        "skill_time": time,
        "arguments": arguments,
    }


def section(quick: bool) -> Section:
    """The table of both."""
    seeds = range(4 if quick else 100)
    jumps, falls = ([Job(kind, (seed,)) for seed in seeds] for kind in (random_jump, random_fall))
    return Section(
        "Jumps and self-righting",
        f"A jump to a random goal on level ground succeeds if it ends standing within {NEAR} m and "
        f"{STRAIGHT:g}°; a goal that is refused is drawn again. A fall drops the robot side or "
        f"back down with its legs in a random pose, and succeeds if it stands within {PROMPT:g} s "
        "of `recover`. The JSON has the arguments of `pendular sim` that repeat each.",
        {
            f"{len(seeds)} accepted goals": {
                "succeeded": Cell(jumps, "held"),
                "ended down": Cell(jumps, "fell"),
                "goals refused": Cell(jumps, "refused"),
            },
            f"{len(seeds)} falls": {
                "succeeded": Cell(falls, "held"),
                "ended down": Cell(falls, "fell"),
            },
        },
    )
