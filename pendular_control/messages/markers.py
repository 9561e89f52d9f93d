"""`markers`: the overlay for RViz, as a `visualization_msgs/MarkerArray`."""

from __future__ import annotations

import struct

from pendular_control.core.constants import LEGS
from pendular_control.core.types import Array
from pendular_control.messages.cdr import PREAMBLE, Writer, doubles, pack_stamp
from pendular_control.robot.shapes import Shapes

_ADD, _DELETE = 0, 2
# A marker's type and scale. For an arrow that is the shaft, then the head's width and length.
_KINDS = {"arrows": (0, (1, 2, 2)), "lines": (5, (1, 0, 0)), "spheres": (7, (1, 1, 1))}
_AT_THE_ORIGIN = (0, 0, 0, 0, 0, 0, 1)
# The rest of a marker: no colours, no texture, no coordinates in that, no text and no mesh.
_NO_TEXTURE = Writer().count(0).string("").count(0).count(0).string("").string("").count(0).data
_UNUSED = _NO_TEXTURE + Writer().count(0).string("").string("").string("").count(0).data + b"\0"


def encode_markers(stamp: int, frame: str, groups: list[Shapes]) -> bytes:
    """What is absent now is deleted."""
    markers = []
    for group in groups:
        # An arrow is a marker of its own, and there is at most one per leg.
        arrows = [group.points[index : index + 1] for index in range(len(LEGS))]
        parts = arrows if group.kind == "arrows" else [group.points]
        markers += [(group, number, points) for number, points in enumerate(parts)]
    writer = Writer(len(PREAMBLE)).count(len(markers))
    for marker in markers:
        writer.align(4).data += pack_stamp(stamp)[len(PREAMBLE) :]
        _write(writer.string(frame), *marker)
    return PREAMBLE + writer.data


def _write(writer: Writer, group: Shapes, number: int, points: Array) -> None:
    kind, scale = _KINDS[group.kind]
    writer.string(group.name).count(number).count(kind).count(_ADD if points.size else _DELETE)
    writer.align(8).data += struct.pack(
        "<10d4f12xI",  # the gap is a lifetime of for ever, and a frame that is not locked
        *_AT_THE_ORIGIN,
        *(factor * group.size for factor in scale),
        *group.rgba,
        points.size // 3,
    )
    if points.size:
        writer.align(8).data += doubles(points)
    writer.data += _UNUSED
