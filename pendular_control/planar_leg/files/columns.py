"""Choosing a table's columns for one leg, by their headings or as the user says."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pendular_control.core.errors import InputError
from pendular_control.core.types import Array
from pendular_control.planar_leg.files.headings import Heading, understand
from pendular_control.planar_leg.files.table import Layout, Table

SIDES = ("right", "left")
CONVENTIONS = ("model", "clinical")


def choice(name: str, value: str | None, allowed: Sequence[str]) -> str | None:
    """Check an option that is one of a few words, or None."""
    if value is not None and value not in allowed:
        raise InputError(f"{name} must be one of {', '.join(allowed)}, not {value!r}")
    return value


@dataclass(frozen=True)
class Column:
    """A column that has been given a role."""

    table: Table
    index: int
    mapped: bool = False  # by the user
    sign: int = 1

    @property
    def name(self) -> str:
        """The heading, for messages."""
        return self.table.name(self.index)

    @property
    def heading(self) -> Heading:
        """The heading's meaning."""
        return understand(self.table.headings[self.index])

    @property
    def sense(self) -> int:
        """−1 if the heading says that extension or the like is positive, and otherwise +1."""
        if self.heading.sense is None and not self.mapped:
            raise InputError(
                f"the heading {self.name!r} leaves the sign open; name only the positive "
                "direction there, or map it with --column, which takes flexion as positive"
            )
        return -1 if self.heading.sense == -1 and self.sign == 1 else 1

    def scale(self, units: Mapping[str, float], wanted: str) -> float:
        """The size of the heading's unit, which must be among `units`; one if it has none."""
        if self.heading.unit and self.heading.unit not in units:
            raise InputError(f"{self.name!r} must be in {wanted}")
        return units.get(self.heading.unit, 1.0)

    def values(self, *, gaps: bool = False) -> Array:
        """The numbers, negated if the user asked for that."""
        return self.sign * self.table.numbers(self.index, gaps=gaps)


class Columns:
    """The columns of one side. `mapping` gives roles a heading, a number from 1, or "none"."""

    def __init__(
        self, table: Table, side: str | None, mapping: Mapping[str, str], main: Sequence[str]
    ) -> None:
        """The side, if not given, is that of the columns whose roles are `main`."""
        self.table, self._asked = table, choice("side", side, SIDES)
        self._headings = [understand(text) for text in table.headings]
        self._mapped = {role: self._named(role, str(name)) for role, name in mapping.items()}
        chosen = {c.heading.side for role in main if (c := self._mapped.get(role))} - {""}
        if len(chosen | {side} - {None}) > 1:
            raise InputError("--side and --column name both the right and the left")
        offered = [h.side for h in self._headings if h.role in main]
        self.has_both_sides = all(name in offered for name in SIDES)
        self.side = side or min(chosen, default="") or max(SIDES, key=offered.count)

    @property
    def is_opensim(self) -> bool:
        """Whether the coordinates are OpenSim's, even if the file has lost its header."""
        names = {
            heading.words[:2]
            for heading, text in zip(self._headings, self.table.headings, strict=True)
            if heading.side or "_" in text
        }
        named = names >= {("hip", "flexion"), ("knee", "angle"), ("ankle", "angle")}
        return named or self.table.layout is Layout.OPENSIM

    @property
    def is_rajagopal(self) -> bool:
        """Whether the OpenSim model is of Rajagopal's family, which has a patella's coordinate."""
        return any(re.search(r"knee_angle_._beta", text.lower()) for text in self.table.headings)

    def is_mapped(self, role: str) -> bool:
        """Whether the user has chosen this role's column, or said that there is none."""
        return role in self._mapped

    def find(self, *roles: str) -> Column | None:
        """The column for the first of `roles` that has one."""
        for role in roles:
            if role in self._mapped:
                return self._mapped[role]
        taken = {column.index for column in self._mapped.values() if column}
        for role in roles:
            found = {
                index: heading
                for index, heading in enumerate(self._headings)
                if heading.role == role and heading.side in ("", self.side) and index not in taken
            }
            if found:
                return Column(self.table, self._single(role, found))
        return None

    def missing(self, roles: Sequence[str]) -> InputError:
        """The error for roles that have no column, with what the user can do about it."""
        other = {h.side for h in self._headings if h.role in roles} - {"", self.side}
        if other:
            return InputError(f"has {', '.join(roles)} only for the {min(other)} side; see --side")
        like = [i for i, text in enumerate(self.table.headings) if roles[0] in text.lower()]
        shown = like or [i for i, text in enumerate(self.table.headings) if text]
        return InputError(
            f"found no column for {', '.join(roles)} among {self._listed(shown)}; "
            f"name one with --column {roles[0]}=HEADING"
        )

    def _single(self, role: str, found: dict[int, Heading]) -> int:
        bare = [i for i, heading in found.items() if not heading.side and heading.sense == 0]
        sided = [i for i, heading in found.items() if heading.side]
        best = (sided if self._asked else bare) or list(found)
        if len(best) > 1:
            raise InputError(
                f"has {len(best)} columns for {role}: {self._listed(best)}; "
                f"choose one with --column {role}={best[0] + 1}, or another's number"
            )
        return best[0]

    def _named(self, role: str, name: str) -> Column | None:
        sign, name = (-1, name[1:]) if name.startswith("-") else (1, name)
        if name.lower() == "none":
            return None
        keys, key = [_key(text) for text in self.table.headings], _key(name)
        if re.fullmatch(r"[0-9]{1,9}", name):
            found = [int(name) - 1] if 1 <= int(name) <= len(keys) else []
        else:  # the heading may have more to it, such as a unit
            found = [i for i, k in enumerate(keys) if key and k == key]
            found = found or [i for i, k in enumerate(keys) if key and key in k]
            found = [i for i in found if self._headings[i].role == role] or found
        if len(found) != 1:
            listed = self._listed(found or range(len(keys)))
            raise InputError(f"--column {role}={name!r} matches {len(found)} columns of {listed}")
        return Column(self.table, found[0], mapped=True, sign=sign)

    def _listed(self, columns: Sequence[int]) -> str:
        names = [repr(self.table.name(column)) for column in columns[:8]]
        return ", ".join(names) + (f" and {len(columns) - 8} more" if len(columns) > 8 else "")


def _key(text: str) -> str:
    return re.sub(r"[^\w%']|_", "", text.lower())
