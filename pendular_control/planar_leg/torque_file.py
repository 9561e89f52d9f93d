"""Joint torques over time from a file, to drive a swing."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from pendular_control.core.errors import InputError
from pendular_control.planar_leg.files.clock import read_clock
from pendular_control.planar_leg.files.columns import CONVENTIONS, Column, Columns, choice
from pendular_control.planar_leg.files.headings import CLOCK_ROLES, TORQUE, understand
from pendular_control.planar_leg.files.layouts import naming, read_tables
from pendular_control.planar_leg.files.options import JOINT_ROLES
from pendular_control.planar_leg.files.table import Layout
from pendular_control.planar_leg.leg import JOINTS
from pendular_control.planar_leg.swing import SampledTorque

_TORQUES = tuple(f"{joint}_torque" for joint in JOINTS)
# What a positive and a negative torque of the model do at each joint
_ACTIONS = (("flexes", "extends"), ("extends", "flexes"), ("dorsiflexes", "plantarflexes"))


def read_torques(
    path: str | Path,
    *,
    side: str | None = None,
    convention: str | None = None,
    stride_time: float | None = None,
    columns: Mapping[str, str] | None = None,
    rate: float | None = None,
) -> tuple[SampledTorque, tuple[str, ...]]:
    """τ(t), with the first row at t = 0, and notes on what was assumed.

    The keywords are as in `ReadOptions`. A joint without a column is free.
    """
    choice("convention", convention, CONVENTIONS)
    mapping = dict(columns or {})
    for role in mapping:
        choice("a column's role", role, JOINT_ROLES)
    notes: list[str] = []
    with naming(path):
        table = read_tables(path, mapping.values())[0]
        if table.layout is Layout.NEXUS:
            raise InputError("is a Nexus export, whose moments are external and per kilogram")
        found = Columns(table, side, mapping, _TORQUES + JOINTS)
        joints = _joints(found)
        if len(table.rows) < 2:
            raise InputError(f"has {len(table.rows)} rows of numbers, and needs 2")
        time = read_clock(found, stride_time, rate, notes).time
        torque = np.zeros((len(time), 3))
        for index, (joint, column) in enumerate(zip(JOINTS, joints, strict=True)):
            if column is None:
                notes.append(f"The {joint} has no column, so its torque is zero.")
                continue
            sign = column.sense if joint != "knee" else _knee_sign(column, found, convention)
            torque[:, index] = sign * column.values() * column.scale(TORQUE, "N m")
            does = _ACTIONS[index][sign != column.sign]
            notes.append(f"A positive {column.name!r} {does} the {joint}.")
        return SampledTorque(time - time[0], torque), tuple(notes)


def _joints(columns: Columns) -> list[Column | None]:
    """Headings that say torque or N m come first. Failing any, a bare "hip" is a torque."""
    headings = [understand(text) for text in columns.table.headings]
    says_torque = any(heading.role in _TORQUES for heading in headings)
    joints = [
        columns.find(torque if says_torque and not columns.is_mapped(joint) else joint)
        for joint, torque in zip(JOINTS, _TORQUES, strict=True)
    ]
    for column in filter(None, joints):
        heading = column.heading
        is_angle = heading.unit or heading.sense != 0 or {"angle", "angles"} & set(heading.words)
        if heading.role in JOINTS and is_angle and not column.mapped:
            raise InputError(f"{column.name!r} is an angle, not a torque")
    missing = [j for j, c in zip(JOINTS, joints, strict=True) if not (c or columns.is_mapped(j))]
    # A column that was not understood may be the missing joint's, misspelt.
    used = {c.index for c in (*joints, *map(columns.find, CLOCK_ROLES)) if c}
    spare = any(h.words and not h.role and i not in used for i, h in enumerate(headings))
    if missing and (spare or not any(joints)):
        raise InputError(f"{columns.missing(missing)}, or {missing[0]}=none")
    return joints


def _knee_sign(column: Column, columns: Columns, convention: str | None) -> int:
    """The model's knee torque extends, where the hip's and the ankle's flex."""
    if column.heading.sense != 0:
        return -column.sense
    if convention is None and columns.is_opensim and not columns.is_rajagopal:
        raise InputError(
            "OpenSim's models differ in the knee's sign; pass --convention model if extension is "
            "positive, as in gait2392, or --convention clinical if flexion is"
        )
    return -1 if convention == "clinical" or (convention is None and columns.is_opensim) else 1
