"""The pelvis's tilt and the hip's path, in the plane of walking."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from pendular_control.core.errors import InputError
from pendular_control.core.types import Array
from pendular_control.planar_leg.files.angles import Angles, radians
from pendular_control.planar_leg.files.columns import Column, Columns
from pendular_control.planar_leg.files.headings import LENGTH, understand
from pendular_control.planar_leg.files.options import ReadOptions

# m from the origin of the pelvis to the hip, forward and up, in OpenSim's unscaled models
_GAIT2392_HIP, _RAJAGOPAL_HIP = (-0.071, -0.066), (-0.056, -0.078)
_HALF_WIDTH = 0.08  # m from the middle of an adult's pelvis to each hip
_MOST_TILT = np.radians(60)  # on average; more is a segment's angle from the horizontal
_ALONG_AXIS = math.radians(15)  # a pelvis this near a laboratory's axis walks along it
_TURNING = math.radians(45)
_FASTEST_HIP = 15.0  # m/s; a hip that is faster was not measured in metres
_X, _Y, _Z = np.eye(3)


@dataclass(frozen=True, eq=False)
class HipPath:
    """Where the hip goes, in the file's own three axes."""

    position: Array  # (T, 3) m
    axes: Array  # rows: forward, up and to the right
    is_placed: bool = True  # false if the file gives only one of forward and up

    @property
    def in_plane(self) -> Array:
        """(T, 2) m, forward and up."""
        return self.position @ self.axes[:2].T


@dataclass(frozen=True, eq=False)
class Pelvis:
    """Reads what a table says of the pelvis."""

    columns: Columns
    angles: Angles
    time: Array  # s, of each row
    asked: ReadOptions
    notes: list[str]

    def tilt(self) -> Array:
        """The angle from upright, anticlockwise, which is backwards."""
        columns, column = self.columns, self.columns.find("pelvis_tilt")
        if column is None:
            # Programs that track a video give the direction of the line between the hips.
            if not columns.is_mapped("pelvis_tilt") and (other := columns.find("pelvis")):
                raise InputError(
                    f"{other.name!r} may be the pelvis's tilt, or the angle of the line between "
                    f"the hips; pass --column pelvis_tilt={other.index + 1} if it is the tilt, and "
                    "--column pelvis_tilt=none if not"
                )
            if self.angles.clinical:
                self.notes.append("The pelvis is taken to be upright, as no column gives its tilt.")
            return np.zeros(len(self.time))
        tilt = radians(column, self.angles)
        is_vouched = columns.is_mapped("pelvis_tilt") or columns.find("pelvis_rotation")
        if not is_vouched and np.cos(tilt).mean() < np.cos(_MOST_TILT):
            raise InputError(
                f"{column.name!r} is about {np.degrees(np.median(tilt)):.0f}°, so it is hardly a "
                f"tilt from upright; pass --column pelvis_tilt={column.index + 1} if it is, and "
                "--column pelvis_tilt=none if not"
            )
        if columns.is_opensim:
            # OpenSim tilts about the laboratory's z and lists about its x, whichever way one faces.
            turns = self._opensim_turns()
            forward = self._axes(Rotation.from_euler("ZXY", turns), _Y)[0]
            tilt = tilt * forward[0] - turns[:, 1] * forward[2]
        anterior = not columns.is_opensim and (self.angles.clinical or column.heading.sense != 0)
        sign = -column.sense if anterior else 1
        way = "backwards" if sign == column.sign else "forwards"
        self.notes.append(f"The thigh's angle includes {column.name!r}, which is positive {way}.")
        return sign * tilt

    def hip_path(self) -> HipPath | None:
        """The hip's positions, if the table has them."""
        is_mapped = self.columns.is_mapped("hip_x") or self.columns.is_mapped("hip_z")
        path = None if is_mapped else self._nexus_path() or self._opensim_path()
        try:
            path = path or self._plain_path()
        except InputError as error:
            if is_mapped:
                raise
            self.notes.append(f"The hip is taken to be fixed, as {error}.")
            return None
        if path is None and self.angles.clinical:
            self.notes.append("The hip is taken to be fixed, as no column gives its position.")
        return path

    def _plain_path(self) -> HipPath | None:
        parts = [self.columns.find("hip_x"), upward(self.columns, "hip")]
        if not any(parts):
            return None
        position = self._position([parts[0], None, parts[1]])
        ways = [f"{c.name!r} {way}" for c, way in zip(parts, ("forwards", "up"), strict=True) if c]
        self.notes.append(f"The hip moves by {' and '.join(ways)}.")
        return HipPath(position, np.array([_X, _Z, -_Y]), all(parts))

    def _opensim_path(self) -> HipPath | None:
        parts = [self.columns.find(f"pelvis_t{axis}") for axis in "xyz"]
        if not any(parts):
            return None
        usual = _RAJAGOPAL_HIP if self.columns.is_rajagopal else _GAIT2392_HIP
        forward, up = usual if self.asked.hip_offset is None else self.asked.hip_offset
        self.notes.append(
            f"The hip moves with {', '.join(repr(c.name) for c in parts if c)}, from which it is "
            f"taken to lie {forward:g} m forward and {up:g} m up; see --hip-offset."
        )
        pelvis = Rotation.from_euler("ZXY", self._opensim_turns())
        position = self._position(parts) + pelvis.apply([forward, up, self._to_the_right])
        return HipPath(position, self._axes(pelvis, _Y), all(parts[:2]))

    def _nexus_path(self) -> HipPath | None:
        """Plug-in Gait's bone PEL lies between the hips, with a rotation vector and a position."""
        table, hip = self.columns.table, self.columns.find("hip")
        subject = table.headings[hip.index].rpartition(":")[0] if hip else ""
        pattern = re.compile(rf"(?:{re.escape(subject)}:)?pel ([rt][xyz])\b", re.IGNORECASE)
        found = {m[1].lower(): i for i, h in enumerate(table.headings) if (m := pattern.match(h))}
        if len(found) < 6:
            return None
        turn, shift = (table.vectors([found[kind + axis] for axis in "xyz"]) for kind in "rt")
        angle, length = (understand(table.headings[found[key]]).words[-1] for key in ("rx", "tx"))
        pelvis = Rotation.from_rotvec(turn, degrees=angle != "rad")
        self.notes.append("The hip moves with the bone 'PEL'.")
        origin = shift * LENGTH.get(length, LENGTH["mm"])
        return HipPath(origin + pelvis.apply([0, -self._to_the_right, 0]), self._axes(pelvis, _Z))

    @property
    def _to_the_right(self) -> float:
        return _HALF_WIDTH if self.columns.side == "right" else -_HALF_WIDTH

    def _opensim_turns(self) -> Array:
        turns = [self.columns.find(f"pelvis_{name}") for name in ("tilt", "list", "rotation")]
        return np.transpose([radians(c, self.angles) if c else 0 * self.time for c in turns])

    def _position(self, parts: list[Column | None]) -> Array:
        position = np.transpose(
            [c.values() * c.scale(LENGTH, "m, cm or mm") if c else 0 * self.time for c in parts]
        )
        speed = np.median(np.linalg.norm(np.diff(position, axis=0), axis=1) / np.diff(self.time))
        if speed > _FASTEST_HIP:
            raise InputError(
                f"the hip would move at {speed:.0f} m/s; head its position with a unit"
            )
        return position

    def _axes(self, pelvis: Rotation, up: Array) -> Array:
        """Forward, up and right, for the way that the pelvis's x faces on average."""
        facing, second = pelvis.apply(_X), np.cross(up, _X)
        first, last = np.searchsorted(self.time[:-1], self.asked.span)
        heading = np.unwrap(np.arctan2(facing @ second, facing @ _X))[first : last + 1]
        mean = heading.mean()
        if np.abs(heading - mean).max() > _TURNING:
            raise InputError(
                f"the pelvis turns through {np.degrees(np.ptp(heading)):.0f}°, and the model is "
                "planar; choose a straight stretch with --window"
            )
        nearest = round(mean / (math.pi / 2)) * math.pi / 2
        angle = nearest if abs(mean - nearest) < _ALONG_AXIS else mean
        forward = math.cos(angle) * _X + math.sin(angle) * second
        return np.array([forward, up, np.cross(forward, up)])


def upward(columns: Columns, quantity: str) -> Column | None:
    """The vertical column of a plain table's hip, force or cop: z, or y if there is no z."""
    z = columns.find(f"{quantity}_z")
    if columns.is_mapped(f"{quantity}_z"):
        return z
    y = columns.find(f"{quantity}_y")
    if y and z:
        raise InputError(
            f"either {y.name!r} or {z.name!r} may be upwards; say which with --column "
            f"{quantity}_z=HEADING, or with {quantity}_z=none"
        )
    return z or y
