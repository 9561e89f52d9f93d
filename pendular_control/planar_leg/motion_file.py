"""A leg's measured motion, and the ground's force on it, from the files of a gait laboratory."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from pendular_control.core.errors import InputError
from pendular_control.core.types import Array
from pendular_control.planar_leg.files.angles import read_angles
from pendular_control.planar_leg.files.clock import Clock, read_clock
from pendular_control.planar_leg.files.columns import Columns
from pendular_control.planar_leg.files.ground import read_ground
from pendular_control.planar_leg.files.layouts import naming, read_tables
from pendular_control.planar_leg.files.options import MOTION_ROLES, ReadOptions
from pendular_control.planar_leg.files.pelvis import HipPath, Pelvis
from pendular_control.planar_leg.files.table import Layout, Table
from pendular_control.planar_leg.human import human_leg
from pendular_control.planar_leg.leg import JOINTS, PlanarLeg
from pendular_control.planar_leg.motion import Motion

# Titles of OpenSim's other results, whose columns are named as the angles are
_NOT_ANGLES = re.compile(
    r"speeds|accelerations|controls|positionerrors|actuator(forces|speeds|powers)|modelforces|"
    r"static optimization|inverse dynamics.*"
)
_WIDEST_GAP = math.radians(10)  # between the ends of a measured stride


@dataclass(frozen=True, eq=False)
class Trial:
    """What a file says about one leg."""

    motion: Motion
    foot_wrench: Array | None  # (T, 3), as `PlanarLeg.torque_split` takes it
    notes: tuple[str, ...]  # what was taken from the file and what was assumed, as sentences


def read_motion(
    path: str | Path, *, degrees: bool = False, cutoff: float | None = None, **options: Any
) -> Motion:
    """The motion alone. The keywords are the fields of `ReadOptions`."""
    options["plate"] = "none"
    return read_trial(path, degrees=degrees, cutoff=cutoff, **options).motion


def read_trial(path: str | Path, leg: PlanarLeg | None = None, **options: Any) -> Trial:
    """Read a plain table, an OpenSim file or a Nexus export; see docs/leg.md.

    The keywords are the fields of `ReadOptions`. `leg`, by default the human's, says where the
    foot is, and so which force plate it stands on.
    """
    asked = ReadOptions(**options)
    notes: list[str] = []
    with naming(path):
        tables = read_tables(path, asked.columns.values())
        columns = _joint_columns(tables, asked, notes)
        clock = read_clock(columns, asked.stride_time, asked.rate, notes)
        motion, hip = _motion(columns, clock, asked, notes)
    wrench = None
    if asked.plate != "none" and not asked.on_foot:
        with naming(asked.forces or path):
            wrench = read_ground(
                tables, leg or human_leg(), motion, hip, columns.side, asked, notes
            )
    return Trial(motion, wrench, tuple(notes))


def _joint_columns(tables: list[Table], asked: ReadOptions, notes: list[str]) -> Columns:
    table = tables[0]
    if table.layout is Layout.NEXUS:
        outputs = [t for t in tables if t.title.lower() == "model outputs"]
        if len(outputs) != 1:
            raise InputError(f"has {len(outputs)} sections of Model Outputs, and needs one")
        table = outputs[0]
    if _NOT_ANGLES.fullmatch(table.title.lower()):
        raise InputError(f"holds OpenSim's {table.title[:40]!r}; give the file of coordinates")
    columns = Columns(table, asked.side, asked.mapped(MOTION_ROLES), JOINTS)
    joints = {joint: columns.find(joint) for joint in JOINTS}
    if missing := [joint for joint, column in joints.items() if column is None]:
        raise columns.missing(missing)
    if table.layout is not Layout.PLAIN:
        notes.append(f"This is {table.layout.value}.")
    if columns.has_both_sides and asked.side is None:
        notes.append(f"It has both legs, and this is the {columns.side}; see --side.")
    if table.layout is Layout.NEXUS:
        _trim(table, [column.index for column in joints.values() if column], asked, notes)
    if table.settings.get("nrows", str(len(table.rows))) != str(len(table.rows)):
        notes.append(f"It has {len(table.rows)} rows, though its header gives another number.")
    if len(table.rows) < 3:
        raise InputError(f"has {len(table.rows)} rows of numbers, and an acceleration needs 3")
    return columns


def _trim(table: Table, joints: list[int], asked: ReadOptions, notes: list[str]) -> None:
    """Nexus leaves cells empty where it saw too few markers. Keep one unbroken stretch."""
    seen = np.isfinite(table.vectors(joints, gaps=True)).sum(axis=1) > 0
    frames, rows = table.numbers(0), np.arange(len(table.rows))
    time, (first, last) = (frames - 1) / table.rate, asked.span
    wanted = rows[seen & (time >= first - 1e-9) & (time <= last + 1e-9)]
    if not len(wanted):
        raise InputError("has no frame with joint angles" + " in --window" * (first > -math.inf))
    gaps = rows[~seen]
    if len(inside := gaps[(gaps > wanted[0]) & (gaps < wanted[-1])]):
        raise InputError(
            f"line {table.rows[inside[0]][0]}: no angles at "
            f"{time[inside[0]]:g} s; fill the gap in Nexus, or use --window"
        )
    start = gaps[gaps < wanted[0]].max(initial=-1) + 1
    end = gaps[gaps > wanted[-1]].min(initial=len(rows))
    if len(gaps):
        notes.append(f"Frames {frames[start]:g} to {frames[end - 1]:g} have angles and are used.")
    table.rows = table.rows[start:end]


def _motion(
    columns: Columns, clock: Clock, asked: ReadOptions, notes: list[str]
) -> tuple[Motion, HipPath | None]:
    angles = read_angles(columns, asked.convention, asked.degrees, bool(clock.stride), notes)
    q, hip = angles.q.copy(), None
    if not asked.on_foot:
        pelvis = Pelvis(columns, angles, clock.time, asked, notes)
        q[:, 0] += pelvis.tilt()
        hip = pelvis.hip_path()
    motion = Motion.from_samples(
        clock.time,
        q,
        asked.cutoff,
        hip_position=hip.in_plane if hip else None,
        period=_period(clock, q, asked.periodic, notes),
    )
    if motion.period:
        notes.append(f"The motion is taken to repeat every {motion.period:.4g} s.")
    return (motion if asked.window is None else motion.between(*asked.window)), hip


def _period(
    clock: Clock, q: Array, periodic: bool | None, notes: list[str]
) -> float | Literal["auto"] | None:
    span, step = clock.time[-1] - clock.time[0], clock.time[-1] - clock.time[-2]
    if periodic is False or not (periodic or clock.stride):
        return "auto" if periodic is None else None
    # Rows numbered 1 to 100 may still end with a copy of the first.
    period = clock.stride if clock.stride and np.any(q[-1] != q[0]) else span
    gap = np.abs(q[-1] + (q[-1] - q[-2]) * round((period - span) / step) - q[0])
    if gap.max() > _WIDEST_GAP:
        problem = f"the {JOINTS[gap.argmax()]} ends {np.degrees(gap.max()):.0f}° from its start"
        if periodic:
            raise InputError(f"{problem}, so the motion is not periodic")
        notes.append(f"The ends are left open, as {problem}.")
        return None
    return period
