"""Finding the tables in a file: plain ones, OpenSim's, and the sections of a Nexus export."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import accumulate, islice, pairwise, takewhile, zip_longest
from pathlib import Path

from pendular_control.core.errors import InputError
from pendular_control.core.files import read_text
from pendular_control.planar_leg.files.headings import CLOCK_ROLES, understand
from pendular_control.planar_leg.files.table import NUMBER, Layout, Row, Table

MAX_BYTES = 10_000_000
_HEADER_WITHIN = (200, 500_000)  # lines, characters
_HEADER_ROWS = 4  # names, then such rows as axes, "mean" and units
_DELIMITERS = (";", "\t", ",", "|", " ")
_NEXUS_AXES = re.compile(r'[" ]*frame[" ]*([;\t,|])[" ]*sub[ _]?frame', re.IGNORECASE)
_NEXUS_SECTIONS = re.compile(
    "gait cycle parameters|events|devices|joints|model outputs|segments|trajectories", re.IGNORECASE
)
_END_OF_OPENSIM_HEADER = re.compile(r"\W*endheader\W*", re.IGNORECASE)


@contextmanager
def naming(path: str | Path) -> Iterator[None]:
    """Put the file's name before any complaint about it."""
    try:
        yield
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from None


def read_tables(path: str | Path, names: Iterable[str] = ()) -> list[Table]:
    """The file's tables. `names` are headings that the user has said are there."""
    text = read_text(Path(path).expanduser(), MAX_BYTES)
    if text.startswith("PK\x03\x04") or "\0" in text:
        raise InputError("is not a text file; save a spreadsheet or a C3D file as CSV first")
    # Word processors swap in their own spaces and minus signs; DOS programs end with Ctrl-Z.
    text = unicodedata.normalize("NFKC", text.replace("º", "°")).translate(
        {0x2212: "-", 0x2013: "-", 0xFEFF: None, 0x200B: None, 0x1A: None}
    )
    lines = io.StringIO(text, newline=None).readlines()
    axes = next(filter(None, map(_NEXUS_AXES.match, lines)), None)
    if axes and (sections := list(_nexus_sections(lines, axes[1]))):
        return sections
    return [_table(lines, [name.lower().lstrip("-") for name in names])]


def _rows(lines: list[str], delimiter: str, first: int = 1) -> Iterator[Row]:
    if delimiter == " ":
        lines = [line.replace("\t", " ").strip() + "\n" for line in lines]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for raw in reader:
        cells = [cell.strip() for cell in raw]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield first + reader.line_num - 1, cells


def _has_number(cells: list[str]) -> bool:
    return any(NUMBER.fullmatch(cell.rstrip(" %")) for cell in cells)


def _headings(header: list[list[str]]) -> list[str]:
    """Join the rows of a header. A name above X, Y and Z, or mean and SD, stands for them all."""
    headings, group = [], ""
    for name, *below in zip_longest(*header, fillvalue=""):
        parts = [cell for cell in below if cell.strip("-")]
        group = name or (group if parts else "")
        shared = any(not understand(part).unit for part in parts)
        own_clock = any(understand(part).role in CLOCK_ROLES for part in parts)
        headings.append(" ".join([name or (group if shared and not own_clock else ""), *parts]))
    return [heading.strip() for heading in headings]


def _data(rows: list[Row], header: list[list[str]], width: int, delimiter: str) -> list[Row]:
    """The rows that hold samples, none of which may be wider than the header."""
    width, kept = max(width, *map(len, header)), []
    for line, cells in rows:
        # A spreadsheet's #N/A is no comment: there are numbers beside it.
        if cells in header or (cells[0].startswith("#") and not _has_number(cells)):
            continue
        if len(cells) > width:
            hint = "; with decimal commas, separate by semicolons" if delimiter == "," else ""
            raise InputError(f"line {line} has {len(cells)} cells under {width} names{hint}")
        kept.append((line, cells))
    return kept


def _nexus_sections(lines: list[str], delimiter: str) -> Iterator[Table]:
    """Each section is a title, a rate, names, "Frame, Sub Frame" with axes, units and samples."""
    rows = list(_rows(lines, delimiter))
    starts = [i for i, (_, cells) in enumerate(rows) if _NEXUS_SECTIONS.fullmatch(" ".join(cells))]
    for start, end in pairwise([*starts, len(rows)]):
        section = [cells for _, cells in rows[start:end]]
        axes = next((i for i, c in enumerate(section) if _NEXUS_AXES.match(",".join(c[:2]))), 0)
        if not axes:  # events and parameters have no frames
            continue
        title, rate = section[0][0], section[1][0]
        if not NUMBER.fullmatch(rate) or not (hertz := float(rate.replace(",", "."))) > 0:
            raise InputError(
                f"line {rows[start + 1][0]} should be the rate in Hz, not {rate[:30]!r}"
            )
        names = max(section[1:axes], key=lambda cells: (not cells[0], len(cells)))
        below = takewhile(lambda cells: not _has_number(cells), section[axes : axes + 2])
        header = [names, *below]
        samples = _data(rows[start + axes : end], header, 0, delimiter)
        yield Table(Layout.NEXUS, _headings(header), samples, title, rate=hertz)


def _known(cell: str, names: list[str]) -> bool:
    return bool(understand(cell).role) or cell.lower() in names


def _find_header(lines: list[str], first: int, names: list[str]) -> tuple[int, str]:
    """The index of the line that names the most columns, and the delimiter under which it does."""
    found: dict[tuple[int, str], tuple[bool, int, int]] = {}
    most_lines, most_text = _HEADER_WITHIN
    sizes = accumulate(map(len, lines[first : first + most_lines]))
    for index in range(first, first + sum(size <= most_text for size in sizes)):
        for delimiter in _DELIMITERS:
            _, cells = next(_rows(lines[index : index + 1], delimiter), (0, []))
            if len(cells) < 2 or _has_number(cells[:1]):
                continue
            known = {understand(cell).role or cell.lower() for cell in cells if _known(cell, names)}
            below = (c for _, c in islice(_rows(lines[index + 1 : index + 20], delimiter), 9))
            samples = next((c for c in below if len(c) > 1 and _has_number(c)), [])
            # Spaces also split a heading such as "hip moment", and then there are too many.
            fits = len(samples) == len(cells) if delimiter == " " else bool(samples)
            # A title may name the columns too, but the header is nearer to the numbers.
            found[index, delimiter] = (fits, len(known), index)
    if not found:
        raise InputError("needs a header row that names its columns")
    best = max(found, key=lambda place: (found[place][1] > 0, *found[place]))
    if not found[best][1]:  # no name is known, but the user may give columns by number
        return max(found, key=lambda place: (found[place][0], -place[0]))
    if not found[best][0] and any(re.search(r"\d", line) for line in lines[best[0] + 1 :]):
        raise InputError(
            f"has no rows of numbers under its header on line {best[0] + 1}, with the same "
            "delimiter; headings that hold spaces need tabs, commas or semicolons between them"
        )
    return best


def _table(lines: list[str], names: list[str]) -> Table:
    top = list(takewhile(lambda s: not _END_OF_OPENSIM_HEADER.fullmatch(s), lines))
    is_opensim = len(top) < len(lines)
    start, delimiter = _find_header(lines, len(top) + 1 if is_opensim else 0, names)
    rows = list(_rows(lines[start:], delimiter, start + 1))
    header = [rows[0][1]]
    for _, cells in takewhile(lambda row: not _has_number(row[1]), rows[1:_HEADER_ROWS]):
        if cells != header[0] and not cells[0].startswith("#"):
            header.append(cells)
    # A spreadsheet's column of remarks may have an empty heading.
    width = 0 if delimiter == " " else len(next(csv.reader([lines[start]], delimiter=delimiter)))
    samples = _data(rows, header, width, delimiter)
    if is_opensim or delimiter == " ":  # a lost value would shift the rest into other columns
        for line, cells in samples:
            if len(cells) < len(header[0]):
                raise InputError(f"line {line} has {len(cells)} cells under {len(header[0])} names")
    if not is_opensim:
        return Table(Layout.PLAIN, _headings(header), samples)
    settings = dict(re.findall(r"(\w+) *= *(\w+)", "".join(top).lower()))
    title = re.sub(r"^name |\W+$|^\W+", "", "".join(top[:1]))
    return Table(Layout.OPENSIM, _headings(header), samples, title, settings)
