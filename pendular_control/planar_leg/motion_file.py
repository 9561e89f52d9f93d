"""Reading joint angles from a CSV file as people and spreadsheets save it."""

from __future__ import annotations

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from pendular_control.core.errors import InputError
from pendular_control.core.files import read_text
from pendular_control.core.types import Array
from pendular_control.planar_leg.leg import JOINTS
from pendular_control.planar_leg.motion import Motion

MAX_BYTES = 10_000_000
COLUMNS = ("time", *JOINTS)
_HEADER_WITHIN = 200  # lines
_DELIMITERS = (";", "\t", ",", "|", " ")
_SECONDS = {"s": 1.0, "sec": 1.0, "second": 1.0, "seconds": 1.0, "ms": 1e-3, "msec": 1e-3}
_RADIANS, _DEGREES = {"rad", "radian", "radians"}, {"°", "deg", "degree", "degrees"}
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e-\d+|e\+?0*\d\d?)?", re.IGNORECASE)

Row = tuple[int, list[str]]  # a line's number and its cells


def read_motion(path: str | Path, *, degrees: bool = False, cutoff: float | None = None) -> Motion:
    """Read the columns time, hip, knee and ankle, found by name. Others are ignored.

    Time is in seconds unless its heading says ms. For `cutoff`, see `Motion.from_samples`.
    """
    try:
        units, lines, table = _parse(_read_text(Path(path).expanduser()))
        time = _seconds(table[:, 0], units[0], lines)
        return Motion.from_samples(time, _radians(table[:, 1:], units[1:], degrees), cutoff)
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from None


def _read_text(path: Path) -> str:
    text = read_text(path, MAX_BYTES)
    if text.startswith("PK\x03\x04") or "\0" in text:
        raise InputError("is not a text file; save a spreadsheet as CSV first")
    # Word processors swap in their own spaces and minus signs; DOS programs end with Ctrl-Z.
    return unicodedata.normalize("NFKC", text).translate(
        {0x2212: "-", 0x2013: "-", 0xFEFF: None, 0x200B: None, 0x1A: None}
    )


def _heading(cell: str) -> tuple[str, str]:
    """The column that a heading such as "Hip angle (rad)" names, and its unit; or empty ones."""
    words = [word for word in re.findall(r"[^\W_]+|°", cell.lower()) if word not in ("angle", "in")]
    name = "time" if words[:1] in (["t"], ["timestamp"]) else "".join(words[:1])
    unit = "".join(words[1:])
    known = _SECONDS if name == "time" else _RADIANS | _DEGREES
    return (name, unit) if name in COLUMNS and (not unit or unit in known) else ("", "")


def _rows(lines: list[str], delimiter: str, first: int) -> Iterator[Row]:
    if delimiter == " ":
        lines = [line.strip() + "\n" for line in lines]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        if any(cell.strip() for cell in cells):
            yield first + reader.line_num - 1, [cell.strip() for cell in cells]


def _find_header(lines: list[str]) -> tuple[int, str]:
    """The index of the line that names all four columns, and the delimiter under which it does."""
    nearest: set[str] = set()
    for index, line in enumerate(lines[:_HEADER_WITHIN]):
        for delimiter in _DELIMITERS:
            for _, cells in _rows([line], delimiter, 0):
                names = {_heading(cell)[0] for cell in cells} - {""}
                # A title may name the columns too, but in a sentence and not above numbers.
                below = next(_rows(lines[index + 1 : index + 20], delimiter, 0), (0, cells))[1]
                if len(names) == len(COLUMNS) and len(below) > 1 and not _is_title(cells, below):
                    return index, delimiter
                nearest = max(nearest, names, key=len)
    missing = ", ".join(name for name in COLUMNS if name not in nearest)
    if not missing:
        raise InputError("has no rows of numbers under its header, with the same delimiter")
    raise InputError(f"needs a header row of {', '.join(COLUMNS)}; found no column for {missing}")


def _is_title(cells: list[str], below: list[str]) -> bool:
    return below != cells and {_heading(cell)[0] for cell in below} >= set(COLUMNS)


def _parse(text: str) -> tuple[list[str], list[int], Array]:
    """The four columns' units, each sample's line number, and the samples."""
    lines = io.StringIO(text, newline=None).readlines()
    start, delimiter = _find_header(lines)
    rows = _rows(lines[start:], delimiter, start + 1)
    header = next(rows)[1]
    names, all_units = zip(*map(_heading, header), strict=True)
    for name in COLUMNS:
        if names.count(name) > 1:
            raise InputError(f"line {start + 1} has {names.count(name)} columns for {name}")
    places = [names.index(name) for name in COLUMNS]
    units = [all_units[place] for place in places]

    numbers: list[int] = []
    samples: list[list[float]] = []
    marks: dict[str, str] = {}  # each decimal mark in use, and where it was first seen
    for line, cells in rows:
        # A spreadsheet's #N/A is no comment: there are numbers beside it.
        comment = cells[0].startswith("#") and not any(map(_NUMBER.fullmatch, cells))
        if comment or cells == header:
            continue
        if any(cells[len(header) :]):
            hint = "; with decimal commas, separate by semicolons" if delimiter == "," else ""
            raise InputError(f"line {line} has {len(cells)} cells under {len(header)} names{hint}")
        wanted = [cells[place] if place < len(cells) else "" for place in places]
        if not samples and not any(units):  # a row of units may follow the names
            headings = [_heading(f"{n} {cell}") for n, cell in zip(COLUMNS, wanted, strict=True)]
            if all(name for name, _ in headings):
                units = [unit for _, unit in headings]
                continue
        for name, cell in zip(COLUMNS, wanted, strict=True):
            if not _NUMBER.fullmatch(cell):
                found = f"{cell[:30]!r}, which is not a plain number" if cell else "no value"
                raise InputError(f"line {line}: {name} has {found}")
            for mark in ".,":
                if mark in cell and mark not in marks:
                    marks[mark] = f"{cell} on line {line}"
        numbers.append(line)
        samples.append([float(cell.replace(",", ".")) for cell in wanted])
    if len(marks) > 1:
        raise InputError(
            f"mixes decimal points and commas ({marks['.']}, {marks[',']}); "
            "use one, and no thousands separator"
        )
    if len(samples) < 3:
        raise InputError(f"has {len(samples)} rows of numbers, and an acceleration needs 3")
    return units, numbers, np.array(samples)


def _seconds(time: Array, unit: str, lines: list[int]) -> Array:
    stalls = np.flatnonzero(time[1:] <= time[:-1])
    if len(stalls):
        before, after = time[stalls[0] : stalls[0] + 2]
        raise InputError(
            f"line {lines[stalls[0] + 1]}: time must rise, but {after:.12g} follows {before:.12g}"
        )
    return time * _SECONDS.get(unit, 1.0)


def _radians(angles: Array, units: list[str], degrees: bool) -> Array:
    for joint, column, unit in zip(JOINTS, angles.T, units, strict=True):
        if degrees and unit in _RADIANS:
            raise InputError(f"the heading of {joint} says radians; leave out --degrees")
        if not degrees and unit in _DEGREES:
            raise InputError(f"the heading of {joint} says degrees; pass --degrees")
        if not degrees and not unit and np.abs(column).max() > math.tau:
            raise InputError(
                f"{joint} reaches {column[np.abs(column).argmax()]:g}, which looks like degrees; "
                f'pass --degrees, or head the column "{joint} (rad)"'
            )
    # An angle that was stored within one turn jumps where it wraps.
    return np.unwrap(np.radians(angles) if degrees else angles, axis=0)
