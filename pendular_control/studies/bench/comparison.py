"""A policy's rows and columns, beside those of our controller."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from pendular_control.core.types import Command
from pendular_control.studies.bench import courses, limits
from pendular_control.studies.bench.sections import VARIANTS
from pendular_control.studies.bench.table import Cell, Job, Section

OURS_ALONE = ("switches", "horizon", "skills")  # sections on what a policy takes no part in
_AS_SET = next(iter(VARIANTS))


def beside(section: Section, policy: str) -> Section:
    """`section`, with each measurement that suits a policy made again under its name."""
    path = Path(policy)
    name = path.stem if path.stem not in VARIANTS else path.name

    def again(cell: Cell) -> Cell:
        change = ("robot.policy", policy)
        return replace(cell, jobs=[replace(j, changes=(*j.changes, change)) for j in cell.jobs])

    rows: dict[str, Mapping[str, Cell]] = {}
    for label, row in section.rows.items():
        rows[label] = row
        if _AS_SET in row:
            rows[label] = {**row, name: again(row[_AS_SET])} if _suits(row[_AS_SET]) else row
        elif all(map(_suits, row.values())):
            theirs = name if label == _AS_SET else f"{label}, {name}"
            rows[theirs] = {column: again(cell) for column, cell in row.items()}
    return replace(section, rows=rows)


def _suits(cell: Cell) -> bool:
    """A policy is blind, has one gait, and uses neither our planners nor our solvers."""
    job: Job = cell.jobs[0]
    gaits = {each.gait for each in job.arguments if isinstance(each, Command)}
    is_variant = bool(job.changes) and job.changes in VARIANTS.values()
    is_sighted = job.function is limits.sighted_limit or courses.CAMERA in job.changes
    return not is_sighted and gaits <= {"trot"} and not is_variant
