"""How a section of the benchmark is declared, filled in and printed."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pendular_control.core.config import Config
from pendular_control.core.settings.declare import Value
from pendular_control.model.fitting import fitted
from pendular_control.model.profiles import model_of
from pendular_control.studies.bench.search import Figures
from pendular_control.studies.bench.trials import for_robot

Changes = tuple[tuple[str, Value], ...]


@dataclass(frozen=True)
class Job:
    """One measurement, with changes to the settings. Equal jobs run once."""

    function: Callable[..., Figures]
    arguments: tuple[Any, ...]
    changes: Changes = ()

    def run(self, config: Config) -> Figures:
        """Measure."""
        model = model_of(config)
        changes = {key: for_robot(config, key, value) for key, value in self.changes}
        return self.function(fitted(config.updated(changes), model), *self.arguments)

    def cells(self, figures: Mapping[str, str]) -> dict[str, Cell]:
        """A row of its figures, which are named by column."""
        return {column: Cell([self], figure) for column, figure in figures.items()}


@dataclass(frozen=True)
class Cell:
    """One figure of one job, or its sum or mean over several."""

    jobs: Sequence[Job]
    figure: str
    mean: bool = False

    def value(self, results: Mapping[Job, Figures]) -> Any:
        """None where the figure is undefined."""
        values: list[Any] = [results[job].get(self.figure) for job in self.jobs]
        value = values[0] if len(values) == 1 else None if None in values else sum(values)
        if self.mean and value is not None:
            value /= len(values)
        return None if isinstance(value, float) and math.isnan(value) else value

    def text(self, results: Mapping[Job, Figures]) -> str:
        """The value as the table shows it."""
        value, figures = self.value(results), results[self.jobs[0]]
        if any("error" in results[job] for job in self.jobs):
            return "error"
        if isinstance(value, bool):
            return "yes" if value else "no"
        if value is None:
            return "fell" if figures.get("held") is False else "none" if "limit" in figures else "–"
        capped = "*" if self.figure == "limit" and figures["capped"] else ""
        return (f"{value:.3g}" if abs(value) < 100 else f"{value:.0f}") + capped


@dataclass(frozen=True)
class Section:
    """A table: cells by row, then by column."""

    title: str
    method: str
    rows: Mapping[str, Mapping[str, Cell]]
    alone: bool = False  # measured with no other job running

    @property
    def jobs(self) -> list[Job]:
        """Each job once."""
        cells = (cell for row in self.rows.values() for cell in row.values())
        return list(dict.fromkeys(job for cell in cells for job in cell.jobs))

    def with_rows(self, texts: Sequence[str]) -> Section:
        """Only the rows whose label holds one of `texts`."""
        wanted = [label for label in self.rows if any(text in label for text in texts)]
        return replace(self, rows={label: self.rows[label] for label in wanted})

    def as_markdown(self, results: Mapping[Job, Figures]) -> str:
        """The title, the method and the table, aligned for a terminal."""
        columns = list(dict.fromkeys(column for row in self.rows.values() for column in row))
        lines = [["", *columns]] + [
            [label, *(row[name].text(results) if name in row else "" for name in columns)]
            for label, row in self.rows.items()
        ]
        widths = [max(3, *map(len, cells)) for cells in zip(*lines, strict=True)]
        lines.insert(1, ["-" * width for width in widths])
        table = [f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines]
        capped = any("* " in line for line in table)
        notes = ["", "\\* It holds to the end of the setting's range."] * capped
        failed = [run for run in map(results.__getitem__, self.jobs) if run.get("held") is False]
        if reruns := [f"pendular sim {run['arguments']}" for run in failed if "arguments" in run]:
            notes += ["", "These failed:", "", "```sh", *reruns, "```"]
        return "\n".join([f"## {self.title}", "", self.method, "", *table, *notes, ""])

    def as_json(self, results: Mapping[Job, Figures]) -> dict[str, Any]:
        """The table's values, and everything that its jobs measured."""
        return {
            "title": self.title,
            "method": self.method,
            "table": {
                label: {name: cell.value(results) for name, cell in row.items()}
                for label, row in self.rows.items()
            },
            "measurements": [
                {
                    "kind": job.function.__name__,
                    "with": [str(argument) for argument in job.arguments],
                    "settings": dict(job.changes),
                    "figures": {name: Cell([job], name).value(results) for name in results[job]},
                }
                for job in self.jobs
            ],
        }
