"""`state`, `plan` and `control_status`: a dataclass as one `std_msgs/Float64MultiArray`.

The array has one dimension, whose label lists what it holds, such as
`sec nanosec valid position[3] rotation[3,3]`. Matrices go row by row. Readers match fields by name,
so a recording outlives the addition of a field.
"""

from __future__ import annotations

import math
import re
import struct
from dataclasses import dataclass, field, fields
from typing import Any, Generic, TypeVar

import numpy as np

from pendular_control.core.errors import InputError
from pendular_control.core.plan import Plan
from pendular_control.core.types import Array, ControlStatus, State
from pendular_control.messages.cdr import (
    NANOSECONDS,
    PREAMBLE,
    Reader,
    Writer,
    doubles,
    to_time,
)

Record = TypeVar("Record")
Shape = tuple[int, ...]
_STAMP_FIELDS = ["sec", "nanosec"]
_STAMP = struct.Struct("<dd")
_SCALAR = struct.Struct("<d")
_FIELD = re.compile(r"(\w+)(?:\[(\d+(?:,\d+)*)\])?")


@dataclass(frozen=True, eq=False)
class ControlReport(ControlStatus):
    """The whole-body controller's status, with what it last asked of the feet."""

    time: float = 0.0
    forces: Array = field(default_factory=lambda: np.zeros((4, 3)), metadata={"shape": (4, 3)})


@dataclass(frozen=True)
class _Layout:
    """Where a sender put the fields that we know."""

    head: bytes
    size: int
    scalars: list[tuple[str, int, Any]]  # name, index, type
    arrays: list[tuple[str, slice, Shape]]


class RecordCodec(Generic[Record]):
    """Writes and reads one dataclass of numbers. Its `time` travels as the stamp."""

    def __init__(self, record_type: type[Record]) -> None:
        self._type = record_type
        self._defaults = record_type()
        names = [item.name for item in fields(record_type) if item.name != "time"]  # type: ignore
        self.shapes: dict[str, Shape] = {n: np.shape(getattr(self._defaults, n)) for n in names}
        words = [
            f"{name}[{','.join(map(str, shape))}]" if shape else name
            for name, shape in self.shapes.items()
        ]
        size = len(_STAMP_FIELDS) + sum(math.prod(shape) for shape in self.shapes.values())
        writer = Writer(len(PREAMBLE)).count(1).string(" ".join(_STAMP_FIELDS + words))
        self._head = PREAMBLE + writer.count(size).count(size).count(0).count(size).align(8).data
        self._length = len(self._head) + 8 * size
        self._seen = self._read_layout(self._head + bytes(8 * size))

    def encode(self, stamp: int, record: Record) -> bytes:
        """One message."""
        parts = [self._head, _STAMP.pack(*divmod(stamp, NANOSECONDS))]
        for name, shape in self.shapes.items():
            value = getattr(record, name)
            parts.append(doubles(value) if shape else _SCALAR.pack(value))
        data = b"".join(parts)
        if len(data) != self._length:
            raise InputError(f"an array of this {self._type.__name__} has the wrong shape")
        return data

    def stamp(self, data: bytes) -> int:
        """The stamp alone, which is much cheaper than `decode`."""
        if not data.startswith(self._seen.head):
            self._seen = self._read_layout(data)
        start = len(self._seen.head)
        if len(data) < start + 8 * self._seen.size:
            raise InputError("the message is cut short")
        seconds, nanoseconds = _STAMP.unpack_from(data, start)
        if not abs(seconds) + abs(nanoseconds) < 2**32:
            raise InputError("the stamp is out of range")
        return int(seconds) * NANOSECONDS + int(nanoseconds)

    def decode(self, data: bytes) -> Record:
        """The record. A field that the sender did not have keeps its default."""
        return self.decode_stamped(data)[1]

    def decode_stamped(self, data: bytes) -> tuple[int, Record]:
        """The exact stamp, which `time` only rounds, and the record."""
        stamp = self.stamp(data)
        values: dict[str, Any] = {"time": to_time(stamp)}
        layout = self._seen
        numbers = np.frombuffer(data, "<f8", layout.size, len(layout.head)).copy()
        for name, span, shape in layout.arrays:
            values[name] = numbers[span] if len(shape) == 1 else numbers[span].reshape(shape)
        for name, index, kind in layout.scalars:
            try:
                values[name] = kind(numbers.item(index))
            except (ValueError, OverflowError):
                raise InputError(f"{name} cannot be {numbers[index]}") from None
        return stamp, self._type(**values)

    def _read_layout(self, data: bytes) -> _Layout:
        reader = Reader(data, len(PREAMBLE))
        words = reader.string().split() if data[:2] == PREAMBLE[:2] and reader.count() == 1 else []
        matches = [match for word in words if (match := _FIELD.fullmatch(word))]
        if words[:2] != _STAMP_FIELDS or len(matches) != len(words):
            raise InputError(f"the array's label does not list the fields of {self._type.__name__}")
        scalars, arrays, index = [], [], 0
        for match in matches:
            name, shape = match[1], tuple(map(int, match[2].split(","))) if match[2] else ()
            if self.shapes.get(name, shape) != shape:
                raise InputError(f"{name} has shape {shape}, not {self.shapes[name]}")
            if name in self.shapes and shape:
                arrays.append((name, slice(index, index + math.prod(shape)), shape))
            elif name in self.shapes:
                scalars.append((name, index, type(getattr(self._defaults, name))))
            index += math.prod(shape)
        *_, size = (reader.count() for _ in ("size", "stride", "data_offset", "length"))
        if size != index:
            raise InputError(f"the array has {size} numbers, but its label lists {index}")
        reader.doubles(size)
        return _Layout(data[: reader.offset - 8 * size], size, scalars, arrays)


STATE_CODEC = RecordCodec(State)
PLAN_CODEC = RecordCodec(Plan)
STATUS_CODEC = RecordCodec(ControlReport)
