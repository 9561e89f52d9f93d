"""Run the paper's tests, and write their figures, data and report."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from pendular_control import __version__
from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.model.profiles import model_of
from pendular_control.model.robot_model import RobotModel
from pendular_control.studies.csv_file import write_csv
from pendular_control.studies.paper import (
    closed_loop,
    four_feet,
    geometry,
    kink,
    picture,
    point_mass,
    report,
    task,
    task_loop,
    turning_jump,
    two_feet,
)
from pendular_control.studies.paper.findings import Findings
from pendular_control.studies.plotting import plot_style, save_figure

PARTS = {
    "fig1": "Geometry: the pendular direction and the friction cone",
    "A": "Test A: a pendulum emerges from optimal control",
    "B": "Test B: on four feet, Ḣ falls as 1/α",
    "C": "Test C: on two feet, Ḣ has a floor",
    "D": "Test D: the closed loop",
    "E": "Test E: the ZMP meets the virtual pivot",
    "T6": "Theorem 6: the kink",
    "T7": "Theorem 7: a task term",
    "T7loop": "Theorem 7 in closed loop",
    "jump": "From α to λ: a turning jump",
    "fig7": "The robot and its forces",
}
_TRIALS = {"D": closed_loop.TRIALS, "T7loop": task_loop.TRIALS, "jump": turning_jump.TRIALS}


def choose_parts(words: Sequence[str]) -> list[str]:
    """The parts that `words` name, in the report's order. Case and commas do not matter."""
    by_name = {name.lower(): name for name in PARTS}
    chosen = set()
    for word in " ".join(words).replace(",", " ").split() or [""]:
        name = re.sub(r"^(theorem|thm)?(?=[67]$)", "t", word.lower())
        if name not in by_name:
            raise InputError(f"--only {word!r} is not one of {', '.join(PARTS)}")
        chosen.add(by_name[name])
    return [name for name in PARTS if name in chosen]


def reproduce(
    parts: Sequence[str], folder: Path, config: Config, workers: int
) -> dict[str, Findings]:
    """Run `parts` into `folder`. The report is kept up to date, so an interruption loses little."""
    bar = tqdm(total=sum(1 + _TRIALS.get(part, 0) for part in parts), unit="step")
    robot = model_of(config)
    runners: dict[str, Callable[[RobotModel], Findings]] = {
        "fig1": geometry.run,
        "A": point_mass.run_residual,
        "B": four_feet.run,
        "C": two_feet.run,
        "D": lambda _: closed_loop.run(config, workers, bar.update),
        "E": point_mass.run_pivot,
        "T6": kink.run,
        "T7": task.run,
        "T7loop": lambda _: task_loop.run(config, workers, bar.update),
        "jump": lambda _: turning_jump.run(config, workers, bar.update),
        "fig7": lambda _: picture.run(config),
    }
    results: dict[str, Findings] = {}
    with bar, plot_style():
        for part in sorted(parts, key=lambda name: _TRIALS.get(name, 0)):  # the slow ones go last
            bar.set_description(part)
            results[part] = found = runners[part](robot)
            for plate in found.plates:
                save_figure(plate.figure, folder, plate.name)
            for name, rows in found.data.items():
                write_csv(folder / f"{name}.csv", list(rows[0]), (row.values() for row in rows))
            results = {name: results[name] for name in parts if name in results}
            _write_summaries(results, folder)
            bar.update()
    return results


def _write_summaries(results: dict[str, Findings], folder: Path) -> None:
    summary = {
        "package_version": __version__,
        "claims": {
            claim.key: {"part": part, **asdict(claim), "verdict": claim.verdict}
            for part, found in results.items()
            for claim in found.claims
        },
        "parts": {
            part: {
                "inputs": found.inputs,
                "figures": [f"{plate.name}.png" for plate in found.plates],
                "data": [f"{name}.csv" for name in found.data],
                "skipped": found.skipped or None,
            }
            for part, found in results.items()
        },
    }
    text = json.dumps(_plain(summary), indent=2, ensure_ascii=False, allow_nan=False)
    (folder / "results.json").write_text(text + "\n", encoding="utf-8")
    (folder / "report.html").write_text(report.render(results, PARTS, folder), encoding="utf-8")


def _plain(value: Any) -> Any:
    """`value` in JSON's types, with null for what is not a number."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
