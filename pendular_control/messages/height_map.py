"""`height_map`: a `HeightMap` as one `std_msgs/UInt8MultiArray`.

The data is a record of `terrain.height_map.MAP`, deflated. The label of its one dimension is the
map's `problem`.
"""

from __future__ import annotations

import math
import zlib

import numpy as np

from pendular_control.core.errors import InputError
from pendular_control.messages.cdr import PREAMBLE, Reader, Writer
from pendular_control.terrain.height_map import MAP, SAFE, HeightMap

_LEAST_SIDE = 1e-3  # m


def encode_map(ground: HeightMap) -> bytes:
    packed = zlib.compress(ground.cell.tobytes(), 1)
    writer = Writer(len(PREAMBLE)).count(1).string(ground.problem)
    writer.count(len(packed)).count(len(packed)).count(0).count(len(packed))
    return PREAMBLE + writer.data + packed


def decode_map(data: bytes) -> HeightMap:
    reader = Reader(data, len(PREAMBLE))
    dimensions, problem = reader.count(), reader.string()
    *_, size = (reader.count() for _ in range(4))
    try:
        packed = data[reader.offset : reader.offset + size]
        record = zlib.decompressobj().decompress(packed, MAP.itemsize + 1)
    except zlib.error:
        record = b""
    if dimensions != 1 or len(record) != MAP.itemsize:
        raise InputError("it is not a height map of this version")
    ground = HeightMap(np.frombuffer(bytearray(record), MAP), problem)
    placed = np.isfinite(ground.cell["corner"]).all() and _LEAST_SIDE < ground.side < math.inf
    if not placed or math.isnan(ground.time) or ground.footing.max() > SAFE:
        raise InputError("the height map holds impossible numbers")
    return ground
