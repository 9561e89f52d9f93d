"""The few pieces of little-endian CDR, ROS 2's wire format, that the graph's messages need.

Building a Python message object costs more than a whole control stage. So each codec prepares its
constant bytes once, and a tick only joins them with the stamp and the numbers.
"""

from __future__ import annotations

import struct

import numpy as np

from pendular_control.core.errors import InputError
from pendular_control.core.types import Array

NANOSECONDS = 1_000_000_000
PREAMBLE = b"\x00\x01\x00\x00"  # says little-endian; alignment counts from its end
STAMP_END = 12  # where `header.frame_id` begins
DOUBLE = np.dtype("<f8")
_STAMP = struct.Struct("<4siI")
_COUNT = struct.Struct("<I")


def to_stamp(time: float) -> int:
    """Seconds as whole nanoseconds, which is how every codec takes a stamp."""
    seconds, fraction = divmod(time, 1.0)
    return int(seconds) * NANOSECONDS + round(fraction * NANOSECONDS)


def to_time(stamp: int) -> float:
    """A stamp in seconds."""
    return stamp / NANOSECONDS


def pack_stamp(stamp: int) -> bytes:
    """The first bytes of any message that starts with a header."""
    return _STAMP.pack(PREAMBLE, *divmod(stamp, NANOSECONDS))


def read_stamp(data: bytes) -> int:
    """The stamp of any message that starts with a header."""
    if len(data) < STAMP_END or data[:2] != PREAMBLE[:2]:
        raise InputError("the message is cut short or is not little-endian CDR")
    _, seconds, nanoseconds = _STAMP.unpack_from(data)
    return int(seconds * NANOSECONDS + nanoseconds)


def doubles(values: object) -> bytes:
    """Numbers as consecutive float64, row by row."""
    return np.asarray(values, DOUBLE).tobytes()


class Writer:
    """Builds the constant bytes that follow `offset` bytes of a message."""

    def __init__(self, offset: int = STAMP_END) -> None:
        self._offset = offset
        self.data = b""

    def align(self, size: int) -> Writer:
        """Pad so that a value of `size` bytes may follow."""
        self.data += bytes((len(PREAMBLE) - self._offset - len(self.data)) % size)
        return self

    def count(self, number: int) -> Writer:
        """Add a uint32, such as the length of a sequence."""
        self.align(4).data += _COUNT.pack(number)
        return self

    def string(self, text: str) -> Writer:
        """Add a string."""
        encoded = text.encode() + b"\0"
        self.count(len(encoded)).data += encoded
        return self


class Reader:
    """Walks through a message. Reading past its end raises `InputError`."""

    def __init__(self, data: bytes, offset: int = STAMP_END) -> None:
        self._data = data
        self.offset = offset

    def _advance(self, alignment: int, size: int) -> int:
        start = self.offset + (len(PREAMBLE) - self.offset) % alignment
        self.offset = start + size
        if self.offset > len(self._data):
            raise InputError("the message is cut short")
        return start

    def count(self) -> int:
        """Read a uint32."""
        return int(_COUNT.unpack_from(self._data, self._advance(4, 4))[0])

    def string(self) -> str:
        """Read a string."""
        start = self._advance(1, self.count())
        return self._data[start : self.offset].rstrip(b"\0").decode(errors="replace")

    def doubles(self, count: int) -> Array:
        """Read `count` float64, as a read-only view."""
        if count == 0:  # an empty sequence is not padded
            return np.empty(0)
        return np.frombuffer(self._data, DOUBLE, count, self._advance(8, 8 * count))
