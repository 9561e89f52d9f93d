"""The benchmark's rates of success over generated courses."""

from __future__ import annotations

from pendular_control.core.config import Config
from pendular_control.core.config_file import read_preset
from pendular_control.model.profiles import model_of
from pendular_control.robot.limits import base_settings
from pendular_control.studies.bench.search import Figures
from pendular_control.studies.bench.table import Cell, Changes, Job, Section
from pendular_control.studies.bench.trials import seeded
from pendular_control.studies.courses import BLIND_KINDS, KINDS, MUST_STOP, OUTCOMES, run_course
from pendular_control.studies.courses.walk import PATIENCE

SEEDS = 3  # of each kind, which keeps the section within three minutes on two cores
CAMERA = ("sim.camera", True)


def course(config: Config, kind: str, seed: int, real_limits: bool) -> Figures:
    """One walk. A real robot's limits go underneath the settings that the user gave."""
    if real_limits:
        limits = base_settings(model_of(config))
        config = config.updated({key: limits[key] for key in limits.keys() - config.given})
    seed = seeded(config, seed).sim.seed
    result = run_course(kind, seed, config)
    return {name: result.outcome == name for name in OUTCOMES} | {"seed": seed, "run": str(result)}


def section(quick: bool) -> Section:
    """A row for each robot, blind and by camera. All rows meet the same courses."""
    worn: Changes = tuple(read_preset("worn").items())
    robots = {"as set": ((), False), "worn": (worn, False), "worn, real limits": (worn, True)}
    blind, sighted, seeds = BLIND_KINDS, tuple(KINDS), SEEDS
    if quick:
        robots, blind, sighted, seeds = {"as set": robots["as set"]}, ("kerb",), ("kerb",), 1
    senses = {"blind": (blind, ("sim.camera", False)), "by camera": (sighted, CAMERA)}
    rows = {}
    for sense, (kinds, camera) in senses.items():
        for robot, (changes, real_limits) in robots.items():
            jobs = [
                Job(course, (kind, seed, real_limits), (*changes, camera))
                for kind in kinds
                for seed in range(seeds)
            ]
            rows[f"{robot}, {sense}"] = {name: Cell(jobs, name, mean=True) for name in OUTCOMES}
    stops = [kind for kind in sighted if kind in MUST_STOP]
    return Section(
        "Generated courses",
        f"Shares of the walks: {len(blind) * seeds} blind ({', '.join(blind)}) and "
        f"{len(sighted) * seeds} by camera ({', '.join(sighted)}). A robot has stopped if it is "
        f"upright after {PATIENCE:g} s without headway."
        + f" That is the right end for {' and '.join(stops)}, which are "
        f"{len(stops) / len(sighted):.0%} of the walks by camera." * bool(stops),
        rows,
    )
