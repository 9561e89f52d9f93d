"""The newest records of a stream, in memory that outlives the process that writes them.

It imports only the standard library, since the black box's idle process needs it.
"""

from __future__ import annotations

import mmap
import os
import struct
from collections.abc import Iterator
from typing import NamedTuple

_COUNT = struct.Struct("<Q")  # the bytes ever written. It leads the memory, and is written last.
_TRAILER = struct.Struct("<qIB")  # stamp, size and kind. They follow a record, for reading back.
LARGEST = 2**16  # bytes of a record


class Entry(NamedTuple):
    end: int  # the count of bytes once it had been written
    kind: int
    stamp: int
    data: bytes


class Ring:
    """The end that one thread writes to. Another process reads `descriptor` with `copy_of`."""

    def __init__(self, size: int) -> None:
        self.descriptor = os.memfd_create("pendular_black_box")
        os.ftruncate(self.descriptor, _COUNT.size + size)
        flags = mmap.MAP_SHARED | mmap.MAP_POPULATE  # so that no `add` waits for a page
        self._memory, self._size = mmap.mmap(self.descriptor, 0, flags), size
        self.count = 0

    def add(self, kind: int, stamp: int, data: bytes) -> None:
        """Overwrite the oldest records with this one. One larger than `LARGEST` is left out."""
        if len(data) > LARGEST:
            return
        record = data + _TRAILER.pack(stamp, len(data), kind)
        start = _COUNT.size + self.count % self._size
        spill = start + len(record) - _COUNT.size - self._size
        if spill > 0:
            self._memory[start:] = record[:-spill]
            self._memory[_COUNT.size : _COUNT.size + spill] = record[-spill:]
        else:
            self._memory[start : start + len(record)] = record
        self.count += len(record)
        self._memory[: _COUNT.size] = _COUNT.pack(self.count)  # `pack_into` would zero it first

    def close(self) -> None:
        self._memory.close()
        os.close(self.descriptor)


class Copy(NamedTuple):
    """A stretch of the stream, which may begin in the middle of a record."""

    end: int
    data: bytes

    def newest_first(self) -> Iterator[Entry]:
        """Its whole records."""
        end, offset = len(self.data), self.end - len(self.data)
        while end >= _TRAILER.size:
            stamp, size, kind = _TRAILER.unpack_from(self.data, end - _TRAILER.size)
            start = end - _TRAILER.size - size
            if start < 0:
                return
            yield Entry(offset + end, kind, stamp, self.data[start : start + size])
            end = start

    def entries(self) -> list[Entry]:
        """The same in the order in which they were written."""
        return list(self.newest_first())[::-1]


def copy_of(descriptor: int, since: int = 0, until: int | None = None) -> Copy:
    """What a ring holds between two counts, less whatever is overwritten meanwhile."""

    def count() -> int:
        return int(_COUNT.unpack(os.pread(descriptor, _COUNT.size, 0))[0])

    size, end = os.fstat(descriptor).st_size - _COUNT.size, count() if until is None else until
    memory = memoryview(os.pread(descriptor, size, _COUNT.size))
    spoiled_to = count() + LARGEST + _TRAILER.size - size  # a record may be half written
    length, seam = max(end - max(spoiled_to, since), 0), end % size
    older = memory[size - max(length - seam, 0) :]
    return Copy(end, b"".join((older, memory[max(seam - length, 0) : seam])))
