"""From a file's joint angles to the model's: their units, signs and zeros."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from pendular_control.core.errors import InputError
from pendular_control.core.types import Array
from pendular_control.planar_leg.files.columns import Column, Columns
from pendular_control.planar_leg.files.headings import ANGLE
from pendular_control.planar_leg.leg import JOINTS

_UNIT_NAMES = {"deg": "degrees", "rad": "radians"}
_BENT = math.radians(12)  # a knee that goes further than this is bending, not overstretching
_FURTHEST = np.radians([160, 172, 90])  # beyond any person's hip, knee and ankle
_POINTED = math.radians(45)  # halfway between the two conventions' zeros of the ankle


@dataclass(frozen=True, eq=False)
class Angles:
    """Joint angles in the model's convention, with the hip's still from the pelvis."""

    q: Array  # (T, 3) rad
    clinical: bool  # whether the file's were
    unit: str  # of the file's angles whose headings give none


def read_angles(
    columns: Columns, convention: str | None, degrees: bool, is_stride: bool, notes: list[str]
) -> Angles:
    """Convert the three joints' columns, in the `convention` given or the one that they show."""
    joints = [column for joint in JOINTS if (column := columns.find(joint))]
    values = np.column_stack([column.values() for column in joints])
    large = np.abs(values).max(axis=0) > math.tau  # for any leg's angle in radians
    unit = _stated_unit(joints, degrees, large)
    likely = unit or ("deg" if large.any() else "rad")
    q = values * [ANGLE.get(column.heading.unit, ANGLE[likely]) for column in joints]
    q = np.unwrap(q, axis=0)  # an angle that was stored within one turn jumps where it wraps

    named = columns.is_opensim or any(c.heading.sense != 0 or c.heading.is_vicon for c in joints)
    backwards, pointed = _bend(q[:, 1]) > 0, abs(q[:, 2].mean()) < _POINTED
    shown = named or (is_stride and backwards and pointed)
    clinical = convention == "clinical" or (convention is None and shown)
    if convention is None and backwards and not clinical:
        raise InputError(
            f"the knee bends backwards, to {np.degrees(q[:, 1].max()):.0f}°; if flexion is "
            "positive pass --convention clinical, and if that is meant, --convention model"
        )
    if convention == "model" and named and pointed:
        raise InputError("has clinical angles by its headings; leave out --convention model")
    for joint, column, series, is_large in zip(JOINTS, joints, values.T, large, strict=True):
        if is_large and not column.heading.unit and (unit == "rad" or not (unit or clinical)):
            raise InputError(
                f"{joint} reaches {series[np.abs(series).argmax()]:g}, which looks like degrees; "
                f'pass --degrees, or head the column "{joint} (rad)"'
            )
    units = {_UNIT_NAMES.get(column.heading.unit, _UNIT_NAMES[likely]) for column in joints}
    notes.append(
        f"The angles are {', '.join(repr(column.name) for column in joints)}, "
        f"{'in' if unit else 'taken to be in'} {' and '.join(sorted(units))}."
    )
    if clinical:
        return Angles(_from_clinical(q, joints, columns, convention, notes), True, likely)
    if convention is None and pointed:
        notes.append(
            "The angles are taken to be the model's, so an ankle near zero points the foot along "
            "the shank. If it is dorsiflexion, pass --convention clinical."
        )
    return Angles(q, False, likely)


def radians(column: Column, angles: Angles) -> Array:
    """Another angle of the same file."""
    return np.unwrap(column.values() * ANGLE.get(column.heading.unit, ANGLE[angles.unit]))


def _stated_unit(joints: list[Column], degrees: bool, large: np.ndarray) -> str:
    """The unit that the user or the file gives; empty if neither does."""
    for joint, column in zip(JOINTS, joints, strict=True):
        column.scale(ANGLE, "degrees or radians")
        if degrees and column.heading.unit == "rad":
            raise InputError(f"the heading of {joint} says radians; leave out --degrees")
    said = {"yes": "deg", "no": "rad"}.get(joints[0].table.settings.get("indegrees", ""), "")
    if degrees and said == "rad" and not large.any():  # some converted files say so wrongly
        raise InputError("says inDegrees=no; correct that, or leave out --degrees")
    if degrees or said:
        return "deg" if degrees else said
    units = [column.heading.unit for column in joints]
    if "deg" in units and "" in units and ("rad" in units or not large.any()):
        raise InputError(
            f"the heading of {JOINTS[units.index('deg')]} says degrees; pass --degrees if all "
            "three are, or give each its unit"
        )
    return min(filter(None, units), default="")


def _bend(knee: Array) -> int:
    """The sign of the way in which a knee bends, or zero if the motion does not show it."""
    low, high = -knee.min(), knee.max()
    return int(high > max(_BENT, 2 * low)) - int(low > max(_BENT, 2 * high))


def _from_clinical(
    q: Array, joints: list[Column], columns: Columns, convention: str | None, notes: list[str]
) -> Array:
    flexion = (q - math.tau * np.round(q.mean(axis=0) / math.tau)) * [c.sense for c in joints]
    knee = flexion[:, 1]
    notes.append("They are clinical: zero is standing, and flexion and dorsiflexion are positive.")
    for joint, column in zip(JOINTS, joints, strict=True):
        if column.sense < 0:
            notes.append(f"The {joint} is negated, as its heading names the other direction.")
    # OpenSim's gait2392 counts the knee's flexion as negative, and Rajagopal's as positive.
    sign = _bend(knee)
    if not sign and columns.is_opensim and convention is None:
        sign = -1 if knee.mean() < 0 and not columns.is_rajagopal else 1
        notes.append(
            "The knee bends too little to show its sign. To fix it, pass --convention clinical, "
            "and also --column knee=-HEADING if flexion is negative."
        )
    if sign < 0:
        knee *= -1
        notes.append("The knee's flexion is negative in this file.")
    for joint, series, furthest in zip(JOINTS, flexion.T, _FURTHEST, strict=True):
        # The model's own ankle is about 90°, and an angle between the links about 180°.
        if np.abs(series).max() > furthest or (joint == "ankle" and series.mean() > _POINTED):
            raise InputError(
                f"the {joint} reaches {np.degrees(np.abs(series).max()):.0f}°, which is no "
                "clinical angle: those are zero in standing; see --convention"
            )
    return flexion * (1, -1, 1) + (0, 0, math.pi / 2)
