"""Closed-loop trials over a grid, into one tidy table."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import asdict
from pathlib import Path

from tqdm import tqdm

from pendular_control import __version__
from pendular_control.core.errors import InputError
from pendular_control.learning.network import check_policy
from pendular_control.model.fitting import fitted
from pendular_control.model.profiles import model_of
from pendular_control.studies.csv_file import write_csv
from pendular_control.studies.sweep.grid import CONFIG, Grid, TrialSpec, label_of, points
from pendular_control.studies.sweep.inputs import files_read, package_digest
from pendular_control.studies.sweep.journal import ERROR, FELL, HELD, READ, Journal, Row
from pendular_control.studies.sweep.plot import DEFAULT_FIGURES, plot_sweep
from pendular_control.studies.sweep.statistics import Arms
from pendular_control.studies.trial import compile_kernels, run_trial
from pendular_control.studies.trial_log import FIGURES
from pendular_control.studies.workers import run_locally, run_on_dask

# A command and a figure may share a name, such as `height`; the figure's column then says so.
_MEASURED = "measured_"
_CHECKED = 100  # values of an axis


def run_point(spec: TrialSpec) -> Row:
    """One trial's columns. The computer's timing is left out, so that rows repeat exactly."""
    with files_read(spec.config) as read:
        result = run_trial(spec.command, spec.duration, spec.config)
    figures = {name: result.figures[name] for name in FIGURES}
    defined = {name: value for name, value in figures.items() if not math.isnan(value)}
    return {"outcome": FELL if result.fell else HELD, "reason": result.fault, **defined, READ: read}


def run_sweep(
    base: TrialSpec,
    grid: Grid,
    folder: Path,
    *,
    workers: int = 1,
    scheduler: str | None = None,
    plotted: Sequence[str] = DEFAULT_FIGURES,
    overwrite: bool = False,
) -> list[Row]:
    """Run the trials that `folder` lacks, and write the tables and the plot there.

    Trials that ended in an error are tried again. An interruption still writes `results.csv`.
    """
    for name in plotted:
        if name not in FIGURES:
            raise InputError(f"{name!r} cannot be plotted; choose from {', '.join(FIGURES)}")
    grid_points = points(grid)
    _check(base, grid)
    description = {
        "package_version": __version__,
        "package_code": package_digest(),
        "grid": [[key, values] for key, values in grid.items()],
        **{f"{CONFIG} {name}": base.settings_in(name) for name in grid.get(CONFIG, ())},
        "duration": base.duration,
        **asdict(base.command),
        **base.config.as_dict(),
    }
    with closing(Journal(folder.expanduser(), description, overwrite)) as journal:
        done = {trial for trial, row in journal.rows.items() if row.get("outcome") in (HELD, FELL)}
        todo = [trial for trial in range(len(grid_points)) if trial not in done]
        specs = [base.at(grid_points[trial]) for trial in todo]
        if specs:
            compile_kernels()
        if scheduler and specs:
            outcomes = run_on_dask(run_point, specs, scheduler)
        else:
            outcomes = run_locally(run_point, specs, workers)
        bar = tqdm(total=len(grid_points), initial=len(done), unit="trial", disable=None)
        try:
            with closing(outcomes), bar:
                for index, row in outcomes:
                    if isinstance(row, BaseException):
                        row = {"outcome": ERROR, "reason": f"{type(row).__name__}: {row}"}
                    journal.add({"trial": todo[index], **row})
                    bar.update()
        except BaseException:
            with suppress(InputError):  # on a full disk, the journal's message says more
                _write_table(journal, grid)
            raise
        rows = _write_table(journal, grid)
        arms = Arms(grid, rows)
        arms.write(journal.folder)
        plot_sweep(arms, plotted, journal.folder)
    return rows


def _check(base: TrialSpec, grid: Grid) -> None:
    """Refuse a bad gait, robot, policy or value before any trial."""
    first, policies = {key: values[0] for key, values in grid.items()}, {}
    for key, values in grid.items():
        for value in values[:_CHECKED]:
            config = base.at(first | {key: value}).config
            fitted(config, model := model_of(config))
            if config.robot.policy:
                policies[config.robot.policy, config.robot.model] = model
    for (policy, _), model in policies.items():
        check_policy(policy, model)


def _write_table(journal: Journal, grid: Grid) -> list[Row]:
    rows = [row for _, row in sorted(journal.rows.items())]
    grid_points, results = points(grid), ["outcome", "reason", *FIGURES]
    header = ["trial", *grid, *(_MEASURED * (name in grid) + name for name in results)]
    lines = (
        [row["trial"], *map(label_of, grid_points[row["trial"]].values()), *map(row.get, results)]
        for row in rows
    )
    if rows:
        write_csv(journal.folder / "results.csv", header, lines)
    return rows
