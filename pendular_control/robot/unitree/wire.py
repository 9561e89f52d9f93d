"""What the messages of both robots share: the head, the stop values and the checksum."""

from __future__ import annotations

import zlib
from array import array
from typing import Any

import numpy as np

HEAD = b"\xfe\xef\xff"
NO_POSITION, NO_VELOCITY = 2.146e9, 16000.0  # targets that mean "none"
TICK = 0.001  # s

_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


class DatagramError(ValueError):
    """A datagram is too short, of another protocol, or damaged."""


def layout_of(size: int, **fields: tuple[int, Any]) -> np.dtype[np.void]:
    """A record of `size` bytes. Each field is given by its offset and its type."""
    offsets, formats = zip(*fields.values(), strict=True)
    return np.dtype(
        {"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": size}
    )


def crc(data: bytes | bytearray) -> int:
    """CRC-32/MPEG-2 over little-endian words, a hundred times faster than a loop over bits.

    zlib has the same polynomial but takes the least significant bit first, so each word is
    mirrored on the way in, and the result on the way out.
    """
    words = array("I", data)
    words.byteswap()
    mirrored = zlib.crc32(words.tobytes().translate(_MIRRORED)) ^ 0xFFFFFFFF
    return int.from_bytes(mirrored.to_bytes(4, "little").translate(_MIRRORED), "big")
