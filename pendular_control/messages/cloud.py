"""`points`: a depth camera's `sensor_msgs/PointCloud2`."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pendular_control.core.errors import InputError
from pendular_control.core.scan import MAX_POINTS, thinning
from pendular_control.core.types import Array
from pendular_control.messages.cdr import Reader, Writer, pack_stamp, read_stamp

_FLOAT32 = 7
_TYPES = {_FLOAT32: "f4", 8: "f8"}


class Cloud(NamedTuple):
    stamp: int
    frame: str
    points: Array  # (N, 3) in that frame


def encode_cloud(cloud: Cloud) -> bytes:
    """One row of x, y and z."""
    count = len(cloud.points)
    writer = Writer().string(cloud.frame).count(1).count(count).count(3)
    for index, name in enumerate("xyz"):
        writer.string(name).count(4 * index).data += bytes([_FLOAT32])
        writer.count(1)
    writer.data += b"\0"  # little-endian
    writer.count(12).count(12 * count).count(12 * count)
    return pack_stamp(cloud.stamp) + writer.data + cloud.points.astype("<f4").tobytes() + b"\0"


def _byte(reader: Reader, data: bytes) -> int:
    """Past the end it is zero, and the reader's next count raises."""
    reader.offset += 1
    return int.from_bytes(data[reader.offset - 1 : reader.offset], "little")


def decode_cloud(data: bytes) -> Cloud:
    """Any layout that has x, y and z as floats. A large cloud is thinned before it is read."""
    stamp, reader = read_stamp(data), Reader(data)
    frame, rows, columns = reader.string(), reader.count(), reader.count()
    if rows * columns > MAX_POINTS:
        raise InputError(f"a cloud of {columns} × {rows} points; the most is {MAX_POINTS}")
    fields = {}
    for _ in range(reader.count()):
        name, offset, kind = reader.string(), reader.count(), _byte(reader, data)
        fields[name] = offset, _TYPES.get(kind)
        reader.count()
    order = ">" if _byte(reader, data) else "<"
    point_step, row_step, size = reader.count(), reader.count(), reader.count()
    body = memoryview(data)[reader.offset : reader.offset + size]
    if not rows * columns:
        return Cloud(stamp, frame, np.empty((0, 3)))
    chosen, axes = np.divmod(thinning(rows * columns), columns), []
    for name in "xyz":
        offset, code = fields.get(name, (0, None))
        if code is None:
            raise InputError(f"the cloud has no field {name} of type FLOAT32 or FLOAT64")
        try:
            image = np.ndarray((rows, columns), order + code, body, offset, (row_step, point_step))
        except (TypeError, ValueError):
            raise InputError(f"the cloud has too few bytes for {columns} × {rows} points") from None
        axes.append(image[chosen])
    with np.errstate(invalid="ignore"):  # a signalling NaN is a hole like any other
        return Cloud(stamp, frame, np.column_stack(axes).astype(float))
