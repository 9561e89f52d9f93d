"""`sensor_msgs/JointState`, with entries matched by name."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pendular_control.core.errors import InputError
from pendular_control.core.types import Array
from pendular_control.messages.cdr import (
    PREAMBLE,
    STAMP_END,
    Reader,
    Writer,
    doubles,
    pack_stamp,
    read_stamp,
)

_COLUMNS = ("position", "velocity", "effort")


class JointStateCodec:
    """Writes `names` in order. Reads them in any order, and ignores other names."""

    def __init__(self, names: Sequence[str], frame: str = "") -> None:
        self.names = tuple(names)
        writer = Writer().string(frame).count(len(names))
        for name in names:
            writer.string(name)
        self._head = writer.align(4).data
        self._empty = Writer().count(0).data
        self._count = Writer().count(len(names)).data
        # The sender's frame and names as last seen, how many they are, and where ours lie in them.
        self._seen = (self._head, len(names), np.arange(len(names)))

    def encode(
        self, stamp: int, position: object = None, velocity: object = None, effort: object = None
    ) -> bytes:
        """One message. A column that is None is left empty."""
        data = pack_stamp(stamp) + self._head
        for column in (position, velocity, effort):
            if column is None:
                data += self._empty
                continue
            values = doubles(column)
            if len(values) != 8 * len(self.names):
                raise InputError(f"{len(values) // 8} values for {len(self.names)} names")
            data += self._count
            data += bytes((len(PREAMBLE) - len(data)) % 8) + values
        return data

    def decode(self, data: bytes) -> tuple[int, Array | None, Array | None, Array | None]:
        """The stamp, position, velocity and effort. An empty column is None."""
        stamp = read_stamp(data)
        head, size, order = self._seen
        if not data.startswith(head, STAMP_END):
            head, size, order = self._seen = self._match_names(data)
        reader = Reader(data, STAMP_END + len(head))
        columns = []
        for column in _COLUMNS:
            count = reader.count()
            if count not in (0, size):
                raise InputError(f"{column} has {count} values for {size} names")
            columns.append(reader.doubles(count)[order] if count else None)
        return stamp, columns[0], columns[1], columns[2]

    def _match_names(self, data: bytes) -> tuple[bytes, int, np.ndarray]:
        reader = Reader(data)
        reader.string()
        given = [reader.string() for _ in range(reader.count())]
        for name in self.names:
            if given.count(name) != 1:
                raise InputError(f"{name} is {'named twice' if name in given else 'missing'}")
        order = np.array([given.index(name) for name in self.names])
        return data[STAMP_END : reader.offset], len(given), order
