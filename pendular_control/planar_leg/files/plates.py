"""Measured ground forces, as OpenSim, Nexus and plain tables hold them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pendular_control.core.errors import InputError
from pendular_control.core.types import Array
from pendular_control.planar_leg.files.columns import Columns
from pendular_control.planar_leg.files.headings import FORCE, LENGTH, understand
from pendular_control.planar_leg.files.pelvis import HipPath, upward
from pendular_control.planar_leg.files.table import Layout, Table

_UNLOADED = 50.0  # N; below this a plate may have no centre of pressure
_SIDES = {"r": "right", "right": "right", "l": "left", "left": "left"}


@dataclass(frozen=True, eq=False)
class Plate:
    """What the ground does to a foot, in the file's axes."""

    name: str
    side: str  # empty if the name does not say whose foot it is
    force: Array  # (T, 3) N
    moment: Array  # (T, 3) N m about the origin, which, unlike a point, can be interpolated


def has_force(table: Table) -> bool:
    """Whether a heading looks like a ground force, usable or not."""
    pattern = re.compile(r"ground_?(force|reaction)|force.*_vy|force fz|grf", re.IGNORECASE)
    return any(pattern.search(text) or "force_" in understand(text).role for text in table.headings)


def read_plates(columns: Columns, hip: HipPath) -> list[Plate]:
    """Every force in a table that has a centre of pressure."""
    if columns.table.layout is Layout.NEXUS:
        return list(_nexus_plates(columns.table))
    if columns.is_mapped("force_z"):
        return list(_plain_plates(columns, hip))
    return list(_opensim_plates(columns.table)) or list(_plain_plates(columns, hip))


def _plate(table: Table, name: str, side: str, force: Array, point: Array, torque: Array) -> Plate:
    moment = np.cross(point, force) + torque
    gaps = np.isnan(moment).any(axis=1)
    lost = gaps & ~(np.linalg.norm(force, axis=1) < _UNLOADED)
    if lost.any():
        raise InputError(f"line {table.rows[lost.argmax()][0]}: {name!r} lacks a value")
    force[gaps] = moment[gaps] = 0
    return Plate(name, side, force, moment)


def _triple(keys: Sequence[str], *stems: str, nth: int = 0) -> list[int] | None:
    """The `nth` columns named by the first of `stems` that is there with x, y and z after it."""
    for stem in stems:
        places = [[i for i, key in enumerate(keys) if key == stem + axis] for axis in "xyz"]
        if min(map(len, places)) > nth:
            return [place[nth] for place in places]
    return None


def _opensim_plates(table: Table) -> Iterator[Plate]:
    """Columns such as ground_force_vx, ground_force_px and ground_torque_x."""
    keys = [text.lower() for text in table.headings]
    for index, key in enumerate(keys):
        if not key.endswith("vx"):
            continue
        stem, nth = key[:-2], keys[:index].count(key)  # old files give both feet the same names
        force, point = (_triple(keys, stem + letter, nth=nth) for letter in "vp")
        names = [stem.replace("force", word) for word in ("torque", "moment")]
        torque = _triple(keys, *(name + letter for name in names for letter in ("", "m")), nth=nth)
        if force and point:
            sides = [_SIDES[word] for word in re.findall("[a-z]+", stem) if word in _SIDES]
            yield _plate(
                table,
                table.name(index)[: len(stem)].rstrip("_") + f" {nth + 1}" * (nth > 0),
                "".join(sides[:1]),
                table.vectors(force, gaps=True),
                table.vectors(point, gaps=True),
                table.vectors(torque, gaps=True) if torque else np.zeros(3),
            )


def _nexus_plates(table: Table) -> Iterator[Plate]:
    """Devices such as "Plate 1 - Force" and "Plate 1 - CoP"."""
    keys = [re.sub(r" (n|[cm]?m)$", "", text.lower()) for text in table.headings]
    for index, key in enumerate(keys):
        stem = key.removesuffix("force fx")
        parts, centre = _triple(keys, stem + "force f"), _triple(keys, stem + "cop c")
        if stem != key and parts and centre and "combined" not in stem:
            force = table.vectors(parts, gaps=True)
            # Nexus exports what the foot does to the plate, and the ground can only push up.
            force *= -1 if np.nansum(force[:, 2]) < 0 else 1
            scale = LENGTH.get(table.headings[centre[0]].lower().split()[-1], LENGTH["mm"])
            point = table.vectors(centre, gaps=True) * scale
            name = table.name(index)[: len(stem)].rstrip(" -")
            yield _plate(table, name, "", force, point, np.zeros(3))


def _plain_plates(columns: Columns, hip: HipPath) -> Iterator[Plate]:
    along, centre = columns.find("force_x"), columns.find("cop_x")
    if not (along and centre and (up := upward(columns, "force"))):
        return
    push = [c.values(gaps=True) * c.scale(FORCE, "N") for c in (along, up)]
    place = [
        c.values(gaps=True) * c.scale(LENGTH, "m, cm or mm") if c else np.zeros_like(push[0])
        for c in (centre, upward(columns, "cop"))
    ]
    force, point = (np.transpose(pair) @ hip.axes[:2] for pair in (push, place))
    yield _plate(columns.table, up.name, columns.side, force, point, np.zeros(3))
