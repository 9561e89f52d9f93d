"""`state`, `plan` and `control_status`: a dataclass as one `std_msgs/Float64MultiArray`.

The array has one dimension, whose label lists what it holds, such as
`sec nanosec valid mass position[3] rotation[3,3]`. Matrices go row by row. Readers match fields by
name, so a recording outlives the addition of a field.
"""

from __future__ import annotations

import math
import re
import struct
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any, Generic, TypeVar

import numpy as np

from pendular_control.core.errors import InputError
from pendular_control.core.plan import Plan
from pendular_control.core.types import Array, ControlStatus, State
from pendular_control.messages.cdr import (
    DOUBLE,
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
_DTYPE_OF = attrgetter("dtype")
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
    dtype: np.dtype[Any]  # of all the numbers, so that one call makes every array
    names: tuple[str, ...]
    conversions: list[tuple[str, Any]]  # the scalars that are not floats, and their types


class RecordCodec(Generic[Record]):
    """Writes and reads one dataclass of numbers. Its `time` travels as the stamp."""

    def __init__(self, record_type: type[Record]) -> None:
        self._type = record_type
        self._defaults = record_type()
        names = [item.name for item in fields(record_type) if item.name != "time"]  # type: ignore
        shapes = {name: np.shape(getattr(self._defaults, name)) for name in names}
        self.shapes: dict[str, Shape] = dict(sorted(shapes.items(), key=lambda item: bool(item[1])))
        self._values = attrgetter(*self.shapes)
        self._scalar_count = list(shapes.values()).count(())
        self._scalars = struct.Struct(f"<{len(_STAMP_FIELDS) + self._scalar_count}d")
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
        values, count = self._values(record), self._scalar_count
        scalars, arrays = (
            self._scalars.pack(*divmod(stamp, NANOSECONDS), *values[:count]),
            values[count:],
        )
        exact = set(map(type, arrays)) == {np.ndarray} and set(map(_DTYPE_OF, arrays)) == {DOUBLE}
        data = b"".join(
            (self._head, scalars, *map(np.ndarray.tobytes if exact else doubles, arrays))
        )
        if len(data) != self._length:
            raise InputError(f"an array of this {self._type.__name__} has the wrong shape")
        return data

    def stamp(self, data: bytes) -> int:
        """The stamp alone, which is much cheaper than `decode`."""
        if not data.startswith(self._seen.head):
            self._seen = self._read_layout(data)
        start = len(self._seen.head)
        if len(data) < start + self._seen.dtype.itemsize:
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
        layout = self._seen
        numbers = np.frombuffer(bytearray(data[len(layout.head) :]), layout.dtype, 1).item()
        values: dict[str, Any] = dict(zip(layout.names, numbers, strict=True), time=to_time(stamp))
        for name, kind in layout.conversions:
            try:
                values[name] = kind(values[name])
            except (ValueError, OverflowError):
                raise InputError(f"{name} cannot be {values[name]}") from None
        return stamp, self._type(**values)

    def _read_layout(self, data: bytes) -> _Layout:
        reader = Reader(data, len(PREAMBLE))
        words = reader.string().split() if data[:2] == PREAMBLE[:2] and reader.count() == 1 else []
        matches = [match for word in words if (match := _FIELD.fullmatch(word))]
        if words[:2] != _STAMP_FIELDS or len(matches) != len(words):
            raise InputError(f"the array's label does not list the fields of {self._type.__name__}")
        offsets, index = {}, 0
        for match in matches:
            name, shape = match[1], tuple(map(int, match[2].split(","))) if match[2] else ()
            if self.shapes.get(name, shape) != shape:
                raise InputError(f"{name} has shape {shape}, not {self.shapes[name]}")
            offsets[name] = 8 * index
            index += math.prod(shape)
        *_, size = (reader.count() for _ in ("size", "stride", "data_offset", "length"))
        if size != index:
            raise InputError(f"the array has {size} numbers, but its label lists {index}")
        reader.doubles(size)
        names = tuple(name for name in self.shapes if name in offsets)
        dtype = np.dtype(
            {
                "names": names,
                "formats": [(DOUBLE, self.shapes[name]) for name in names],
                "offsets": [offsets[name] for name in names],
                "itemsize": 8 * size,
            }
        )
        kinds = [(name, type(getattr(self._defaults, name))) for name in names]
        conversions = [(name, kind) for name, kind in kinds if issubclass(kind, int)]
        return _Layout(data[: reader.offset - 8 * size], dtype, names, conversions)


STATE_CODEC = RecordCodec(State)
PLAN_CODEC = RecordCodec(Plan)
STATUS_CODEC = RecordCodec(ControlReport)
