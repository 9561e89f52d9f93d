"""The ground force that goes with a motion, from the same file or from another."""

from __future__ import annotations

from dataclasses import replace

from pendular_control.core.errors import InputError
from pendular_control.core.types import Array
from pendular_control.planar_leg.files.clock import has_times, read_clock
from pendular_control.planar_leg.files.columns import Columns
from pendular_control.planar_leg.files.contacts import foot_wrench
from pendular_control.planar_leg.files.headings import CLOCK_ROLES
from pendular_control.planar_leg.files.layouts import read_tables
from pendular_control.planar_leg.files.options import FORCE_ROLES, ReadOptions
from pendular_control.planar_leg.files.pelvis import HipPath
from pendular_control.planar_leg.files.plates import Plate, has_force, read_plates
from pendular_control.planar_leg.files.table import Layout, Table
from pendular_control.planar_leg.leg import PlanarLeg
from pendular_control.planar_leg.motion import Motion


def read_ground(
    tables: list[Table],
    leg: PlanarLeg,
    motion: Motion,
    hip: HipPath | None,
    side: str,
    asked: ReadOptions,
    notes: list[str],
) -> Array | None:
    """The wrench on the foot. A force that cannot be placed is an error if the user named it."""
    mapping = asked.mapped(FORCE_ROLES)
    named = bool(asked.forces or asked.plate or mapping)
    if asked.forces:
        tables = read_tables(asked.forces, mapping.values())
    else:
        mapping |= asked.mapped(CLOCK_ROLES)
    table = next(filter(has_force, tables), tables[0])  # in a Nexus export, Devices come first
    if not named and not has_force(table):
        return None
    if table.layout is Layout.NEXUS:
        mapping = {}
    columns = Columns(table, side, mapping, ())
    lack = "the motion does not give the hip's position, forward and up"
    if hip is not None and hip.is_placed:
        if len(table.rows) < 2:
            raise InputError(f"has {len(table.rows)} rows of forces, and needs 2")
        same_clock = table.layout is not Layout.NEXUS and not asked.forces
        stride_time = asked.stride_time if same_clock or columns.find("percent") else None
        if asked.forces and table.layout is not Layout.NEXUS and not has_times(columns):
            raise InputError("needs a column of times, since --rate is the motion's alone")
        time = read_clock(columns, stride_time, asked.rate if same_clock else None, []).time
        if plates := read_plates(columns, hip):
            plates = _named(plates, asked.plate, side) if asked.plate else plates
            return foot_wrench(
                plates, time, leg=leg, motion=motion, hip=hip, side=side, notes=notes
            )
        lack = "no columns give both a force and its centre of pressure"
    if named:
        raise InputError(f"the ground force cannot be placed, as {lack}")
    notes.append(f"The ground force is left out, as {lack}. The foot is taken to be in the air.")
    return None


def _named(plates: list[Plate], name: str, side: str) -> list[Plate]:
    found = [plate for plate in plates if plate.name.lower() == name.lower()]
    found = found or [plate for plate in plates if name.lower() in plate.name.lower()]
    if len(found) != 1:
        names = ", ".join(repr(plate.name) for plate in plates[:8])
        raise InputError(f"--plate {name!r} must name one of {names}")
    return [replace(found[0], side=side)]
