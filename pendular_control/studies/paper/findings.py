"""What one of the paper's tests hands to the report."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from matplotlib.figure import Figure

AGREES, DIFFERS, UNKNOWN = "agrees", "differs", "paper's inputs unknown"
OURS = "our closed form holds"  # the paper prints no value
Row = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Claim:
    """One number, up to three ways. None is a value that does not exist."""

    key: str
    text: str
    unit: str = ""
    paper: float | None = None
    closed_form: float | None = None
    measured: float | None = None
    tolerance: float = 0.0  # in `unit`
    inputs_known: bool = True  # false if the paper's value rests on inputs that we had to choose

    @property
    def verdict(self) -> str:
        """Our two values must agree first. Then they meet the paper's, if that is comparable."""
        values = [self.closed_form, self.measured, self.paper if self.inputs_known else None]
        given = [value for value in values if value is not None]
        if not all(abs(a - b) <= self.tolerance for i, a in enumerate(given) for b in given[:i]):
            return DIFFERS
        if self.paper is None and len(given) > 1:
            return OURS
        return AGREES if self.inputs_known and len(given) > 1 else UNKNOWN


@dataclass(frozen=True)
class Plate:
    """A figure, the stem of its files, and its caption."""

    name: str
    figure: Figure
    caption: str


@dataclass(frozen=True, kw_only=True)
class Findings:
    """One section of the report."""

    text: Sequence[str]
    inputs: Row = field(default_factory=dict)
    claims: Sequence[Claim] = ()
    plates: Sequence[Plate] = ()
    data: Mapping[str, Sequence[Row]] = field(default_factory=dict)  # CSV files, by stem
    table: Sequence[Row] = ()  # shown in the report as it is
    skipped: str = ""  # why there are no results, and what to do about it
