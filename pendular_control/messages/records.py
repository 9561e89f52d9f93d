"""`state`, `plan` and `control_status`: a packed value as one `std_msgs/Float64MultiArray`.

The array has one dimension, whose label lists what it holds, such as
`sec nanosec valid mass position[3] rotation[3,3]`. Matrices go row by row. Readers match fields by
name, so a recording outlives the addition of a field.
"""

from __future__ import annotations

import math
import re
import struct
from dataclasses import dataclass, fields
from typing import Generic, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pendular_control.core.errors import InputError
from pendular_control.core.plan import Plan
from pendular_control.core.records import Packed, Value, array_field, packed
from pendular_control.core.types import Array, ControlStatus, Mode, State
from pendular_control.messages.cdr import DOUBLE, NANOSECONDS, PREAMBLE, Reader, Writer, to_time

Shape = tuple[int, ...]
_STAMP_FIELDS = ["sec", "nanosec"]
_STAMP = struct.Struct("<dd")
_FIELD = re.compile(r"(\w+)(?:\[(\d+(?:,\d+)*)\])?")


@packed
@dataclass
class ControlReport(Packed):
    """The whole-body controller's status, with what it last asked of the feet."""

    time: float = 0.0
    mode: Mode = Mode.PASSIVE
    latency: float = 0.0
    forces: Array = array_field(4, 3)
    tilt: float = 0.0  # these two are declared to the guard, as in `JointCommand`
    effort: float = 0.0

    @property
    def status(self) -> ControlStatus:
        return ControlStatus(self.mode, self.latency)


class _Layout(NamedTuple):
    """Where a sender put the numbers that we know."""

    head: bytes
    size: int
    theirs: NDArray[np.intp]
    ours: NDArray[np.intp]
    others: dict[tuple[str, Shape], int]  # where each field starts that we do not have


class RecordCodec(Generic[Value]):
    """Writes and reads one kind of `Packed`. Its first field, `time`, travels as the stamp."""

    def __init__(self, kind: type[Value]) -> None:
        self._kind, self._defaults = kind, kind().values
        self.shapes: dict[str, Shape] = {n: kind.LAYOUT[n].shape for n in kind.LAYOUT.names[1:]}  # type: ignore[index]
        self._whole = [f.name for f in fields(kind) if isinstance(f.default, int)]  # type: ignore[arg-type]
        words = [
            f"{name}[{','.join(map(str, shape))}]" if shape else name
            for name, shape in self.shapes.items()
        ]
        size = len(self._defaults) + 1
        writer = Writer(len(PREAMBLE)).count(1).string(" ".join(_STAMP_FIELDS + words))
        self._head = PREAMBLE + writer.count(size).count(size).count(0).count(size).align(8).data
        self._own = self._seen = self._read_layout(self._head + bytes(8 * size))

    def encode(self, stamp: int, record: Value) -> bytes:
        """One message."""
        stamp_bytes = _STAMP.pack(*divmod(stamp, NANOSECONDS))
        return b"".join((self._head, stamp_bytes, record.values.data[1:]))

    def stamp(self, data: bytes) -> int:
        """The stamp alone."""
        if not data.startswith(self._seen.head):
            self._seen = self._own if data.startswith(self._head) else self._read_layout(data)
        start = len(self._seen.head)
        if len(data) < start + 8 * self._seen.size:
            raise InputError("the message is cut short")
        seconds, nanoseconds = _STAMP.unpack_from(data, start)
        if not abs(seconds) + abs(nanoseconds) < 2**32:
            raise InputError("the stamp is out of range")
        return int(seconds) * NANOSECONDS + int(nanoseconds)

    def decode(self, data: bytes) -> Value:
        """The record. A field that the sender did not have keeps its default."""
        return self.decode_stamped(data)[1]

    def decode_stamped(self, data: bytes) -> tuple[int, Value]:
        """The exact stamp, which `time` only rounds, and the record."""
        stamp, layout = self.stamp(data), self._seen
        numbers = np.frombuffer(data, DOUBLE, layout.size, len(layout.head))
        if layout is self._own:
            values = numbers[1:].copy()
        else:
            values = self._defaults.copy()
            values[layout.ours] = numbers[layout.theirs]
        values[0] = to_time(stamp)
        record = self._kind.of(values)
        if layout.others:
            self._convert(record, numbers, layout.others)
        for name in self._whole:
            try:
                getattr(record, name)
            except (ValueError, OverflowError):
                raise InputError(f"{name} cannot be {record.record[name].item()}") from None
        return stamp, record

    def _convert(self, record: Value, numbers: Array, others: dict[tuple[str, Shape], int]) -> None:
        """Make use of the fields that only the sender has."""

    def _read_layout(self, data: bytes) -> _Layout:
        reader = Reader(data, len(PREAMBLE))
        words = reader.string().split() if data[:2] == PREAMBLE[:2] and reader.count() == 1 else []
        matches = [match for word in words if (match := _FIELD.fullmatch(word))]
        if words[:2] != _STAMP_FIELDS or len(matches) != len(words):
            raise InputError(f"the array's label does not list the fields of {self._kind.__name__}")
        pairs, others, index = [], {}, 0
        for match in matches:
            name, shape = match[1], tuple(map(int, match[2].split(","))) if match[2] else ()
            if self.shapes.get(name, shape) != shape:
                raise InputError(f"{name} has shape {shape}, not {self.shapes[name]}")
            if name in self.shapes:
                start = self._kind.LAYOUT.fields[name][1] // 8  # type: ignore[index]
                pairs += [(index + k, start + k) for k in range(math.prod(shape))]
            elif name not in _STAMP_FIELDS:
                others[name, shape] = index
            index += math.prod(shape)
        *_, size = (reader.count() for _ in ("size", "stride", "data_offset", "length"))
        if size != index:
            raise InputError(f"the array has {size} numbers, but its label lists {index}")
        reader.doubles(size)
        theirs, ours = np.array(pairs, np.intp).reshape(-1, 2).T
        return _Layout(data[: reader.offset - 8 * size], size, theirs, ours, others)


class _PlanCodec(RecordCodec[Plan]):
    def _convert(self, record: Plan, numbers: Array, others: dict[tuple[str, Shape], int]) -> None:
        """Some recordings have one cone for all the feet that lack their own."""
        axes, friction = others.get(("ground_axes", (3, 3))), others.get(("friction", ()))
        if axes is not None and friction is not None:
            forward, _, normal = numbers[axes : axes + 9].reshape(3, 3)
            lacking = record.normals[:, :, 2] == 0
            record.normals[lacking], record.frictions[lacking] = normal, numbers[friction]
            record.heading = math.atan2(forward[1], forward[0])


STATE_CODEC = RecordCodec(State)
PLAN_CODEC = _PlanCodec(Plan)
STATUS_CODEC = RecordCodec(ControlReport)
