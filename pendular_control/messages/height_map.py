"""`height_map`: a `HeightMap` as one `std_msgs/UInt8MultiArray`.

The data is a `terrain.height_map.Grid`, deflated. The label of its one dimension is the
map's `problem`.
"""

from __future__ import annotations

import math
import zlib

import numpy as np

from pendular_control.core.errors import InputError
from pendular_control.messages.cdr import PREAMBLE, Reader, Writer
from pendular_control.terrain.height_map import SAFE, Grid, HeightMap

_LEAST_SIDE = 1e-3  # m


def encode_map(ground: HeightMap) -> bytes:
    packed = zlib.compress(np.asarray(ground.record).tobytes(), 1)
    writer = Writer(len(PREAMBLE)).count(1).string(ground.problem)
    writer.count(len(packed)).count(len(packed)).count(0).count(len(packed))
    return PREAMBLE + writer.data + packed


def decode_map(data: bytes) -> HeightMap:
    reader = Reader(data, len(PREAMBLE))
    dimensions, problem = reader.count(), reader.string()
    *_, size = (reader.count() for _ in range(4))
    try:
        packed = data[reader.offset : reader.offset + size]
        record = zlib.decompressobj().decompress(packed, Grid.LAYOUT.itemsize + 1)
    except zlib.error:
        record = b""
    if dimensions != 1 or len(record) != Grid.LAYOUT.itemsize:
        raise InputError("it is not a height map of this version")
    ground = HeightMap(Grid.over(bytearray(record)), problem)
    placed = np.isfinite(ground.record[0].corner).all() and _LEAST_SIDE < ground.side < math.inf
    if not placed or math.isnan(ground.time) or ground.footing.max() > SAFE:
        raise InputError("the height map holds impossible numbers")
    return ground
