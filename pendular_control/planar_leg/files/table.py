"""Cells under headings, and the numbers in them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum

import numpy as np

from pendular_control.core.errors import InputError
from pendular_control.core.types import Array

NUMBER = re.compile(r"[+-]?(\d{1,30}([.,]\d*)?|[.,]\d+)(e-\d+|e\+?0*\d\d?)?", re.IGNORECASE)
_GAP = re.compile(r"|[+-]?nan(\(ind\))?", re.IGNORECASE)

Row = tuple[int, list[str]]  # a line's number and its cells


class Layout(Enum):
    """The kinds of file, by the names that messages give them."""

    PLAIN = "a table"
    OPENSIM = "an OpenSim file"
    NEXUS = "a Vicon Nexus export"


@dataclass(eq=False)
class Table:
    """A file's table, or one section of a Nexus export. Only the cells asked for are converted."""

    layout: Layout
    headings: list[str]  # a column's cells in all the rows of the header, joined
    rows: list[Row]
    title: str = ""
    settings: dict[str, str] = field(default_factory=dict)  # OpenSim's key=value lines
    rate: float = 0.0  # Hz, of a Nexus section
    _marks: dict[str, str] = field(default_factory=dict)  # each decimal mark, and its first use

    def cells(self, column: int) -> list[str]:
        """A column's text. A short row ends in empty cells."""
        return [cells[column] if column < len(cells) else "" for _, cells in self.rows]

    def numbers(self, column: int, *, gaps: bool = False, suffix: str = "") -> Array:
        """A column's values, each of which may end in `suffix`. With `gaps`, NaN if missing."""
        values = []
        for (line, _), text in zip(self.rows, self.cells(column), strict=True):
            cell = text.removesuffix(suffix).rstrip()
            if not NUMBER.fullmatch(cell):
                if not (gaps and _GAP.fullmatch(cell)):
                    found = f"{text[:30]!r}, which is not a plain number" if text else "no value"
                    raise InputError(f"line {line}: {self.name(column)} has {found}")
                cell = "nan"
            for mark in ".,":
                if mark in cell and mark not in self._marks:
                    self._marks[mark] = f"{cell[:30]} on line {line}"
            values.append(float(cell.replace(",", ".")))
        if len(self._marks) > 1:
            raise InputError(
                f"mixes decimal points and commas ({self._marks['.']}, {self._marks[',']}); "
                "use one, and no thousands separator"
            )
        return np.array(values)

    def vectors(self, columns: Sequence[int], *, gaps: bool = False) -> Array:
        """Several columns' values, side by side."""
        return np.column_stack([self.numbers(column, gaps=gaps) for column in columns])

    def name(self, column: int) -> str:
        """A column's heading, fit to be printed in one line."""
        printable = "".join(c if c.isprintable() else " " for c in self.headings[column][:60])
        return printable or f"column {column + 1}"
