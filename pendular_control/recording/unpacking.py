"""Unpacking a recording's compressed parts, within limits that a small file cannot pass."""

from __future__ import annotations

from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import IO, Any

import lz4.frame
import zstandard

from pendular_control.core.errors import InputError

# Sensors' noise keeps a real recording's ratio near 3; the rest is room for blank maps and images.
MAX_RATIO, ALLOWANCE = 200, 20_000_000  # a file unpacks to this many times its size, and bytes more
MAX_PIECE = 256_000_000  # bytes of a chunk or message; writers close a chunk at about 1 MB
_BLOCK = 1 << 20  # bytes
_READERS: dict[str, Any] = {"zstd": zstandard.open, "lz4": lz4.frame.open}


class Unpacker:
    """Counts what one file unpacks to. The sizes that the file declares are not trusted."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._left = ALLOWANCE + MAX_RATIO * file.stat().st_size

    def blocks(self, packed: IO[bytes], compression: str) -> Iterator[bytes]:
        """A stream's content, a little at a time."""
        with _READERS[compression](packed, "rb") as stream:
            while block := stream.read(_BLOCK):
                self._left -= len(block)
                if self._left < 0:
                    raise InputError(
                        f"{self._file} unpacks to more than the limit, which is {MAX_RATIO} times "
                        f"its size plus {ALLOWANCE / 1e6:g} MB"
                    )
                yield block

    def piece(self, packed: bytes, compression: str) -> bytes:
        """A whole chunk or message."""
        content = BytesIO()
        for block in self.blocks(BytesIO(packed), compression):
            if content.tell() + len(block) > MAX_PIECE:
                raise InputError(
                    f"{self._file} has a chunk or message that unpacks to more than the limit of "
                    f"{MAX_PIECE / 1e6:g} MB"
                )
            content.write(block)
        return content.getvalue()
