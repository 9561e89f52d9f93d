"""`sensor_msgs/JointState`, with entries matched by name."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pendular_control.core.errors import InputError
from pendular_control.core.types import Array
from pendular_control.messages.cdr import (
    DOUBLE,
    PREAMBLE,
    STAMP_END,
    Reader,
    Writer,
    doubles,
    pack_stamp,
    read_stamp,
)

_COLUMNS = ("position", "velocity", "effort")


@dataclass(frozen=True, slots=True)
class _Layout:
    """A sender's message but for its numbers, so that the next like it needs no parsing."""

    head: bytes  # frame and names
    length: int
    counts_at: struct.Struct  # picks the three columns' lengths out of a message
    counts: tuple[int, ...]
    index: np.ndarray  # (3, names): where our values lie among the message's doubles


class JointStateCodec:
    """Writes `names` in order. Reads them in any order, and ignores other names."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = tuple(names)
        self._gaps: dict[tuple[int, ...], list[bytes]] = {}  # by the columns' sizes in bytes
        self._seen = self._read_layout(self.encode(0))

    def encode(
        self, stamp: int, position: object = None, velocity: object = None, effort: object = None
    ) -> bytes:
        """One message. A column that is None is left empty."""
        return self.join(
            stamp,
            b"" if position is None else doubles(position),
            b"" if velocity is None else doubles(velocity),
            b"" if effort is None else doubles(effort),
        )

    def join(self, stamp: int, position: bytes, velocity: bytes, effort: bytes) -> bytes:
        """One message from columns that are already bytes."""
        sizes = len(position), len(velocity), len(effort)
        first, second, third = self._gaps.get(sizes) or self._make_gaps(sizes)
        return b"".join((pack_stamp(stamp), first, position, second, velocity, third, effort))

    def decode(self, data: bytes) -> tuple[int, Array | None, Array | None, Array | None]:
        """The stamp, position, velocity and effort. An empty column is None."""
        stamp, layout = read_stamp(data), self._seen
        if not (
            len(data) == layout.length
            and data.startswith(layout.head, STAMP_END)
            and layout.counts_at.unpack_from(data) == layout.counts
        ):
            layout = self._seen = self._read_layout(data)
        start, (positions, velocities, efforts) = len(PREAMBLE), layout.counts
        rows = np.frombuffer(data, DOUBLE, (len(data) - start) // 8, start).take(layout.index)
        return (
            stamp,
            rows[0] if positions else None,
            rows[1] if velocities else None,
            rows[2] if efforts else None,
        )

    def _make_gaps(self, sizes: tuple[int, ...]) -> list[bytes]:
        """The constant bytes before each column."""
        writer, offset, gaps = Writer().string("").count(len(self.names)), STAMP_END, []
        for name in self.names:
            writer.string(name)
        for size in sizes:
            if size not in (0, 8 * len(self.names)):
                raise InputError(f"{size // 8} values for {len(self.names)} names")
            gaps.append(writer.count(size // 8).align(8 if size else 4).data)
            offset += len(writer.data) + size
            writer = Writer(offset)
        self._gaps[sizes] = gaps
        return gaps

    def _read_layout(self, data: bytes) -> _Layout:
        reader = Reader(data)
        reader.string()
        given = [reader.string() for _ in range(reader.count())]
        for name in self.names:
            if given.count(name) != 1:
                raise InputError(f"{name} is {'named twice' if name in given else 'missing'}")
        head, order = data[STAMP_END : reader.offset], [given.index(name) for name in self.names]
        index, counts, pattern = np.zeros((len(_COLUMNS), len(order)), dtype=np.intp), [], "<"
        for row, column in zip(index, _COLUMNS, strict=True):
            count = reader.count()
            if count not in (0, len(given)):
                raise InputError(f"{column} has {count} values for {len(given)} names")
            pattern += f"{reader.offset - 4 - struct.calcsize(pattern)}xI"
            counts.append(count)
            if len(reader.doubles(count)):
                row[:] = np.add(order, (reader.offset - len(PREAMBLE)) // 8 - count)
        return _Layout(head, len(data), struct.Struct(pattern), tuple(counts), index)
