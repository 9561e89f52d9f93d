"""Reading an MCAP file from the front, without the index that a cut-off file lacks.

The `mcap` library parses the rare records and unpacks the chunks. Messages are sliced out here and
their index is skipped, since building an object for each would be most of a report's time.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator
from io import BytesIO
from typing import BinaryIO

from mcap import records
from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.stream_reader import get_chunk_data_stream

MAGIC = b"\x89MCAP0\r\n"
Message = tuple[str, str, bytes]  # topic, type, CDR
_MAX_RECORD = 512 * 2**20  # bytes; a larger length is damage, and must not be allocated
_HEAD = struct.Struct("<BQ")  # of every record: opcode and length
_PAYLOAD = 22  # bytes into a message record, after its channel, sequence and two times
_MESSAGE = int(Opcode.MESSAGE)


class McapScan:
    """Iterate for the messages. Damage raises, after those before it have been given."""

    def __init__(self, file: BinaryIO, metadata: dict[str, dict[str, str]]) -> None:
        self._file = file
        self._metadata = metadata  # filled in as its records go by
        self._types: dict[int, str] = {}
        self._channels: dict[bytes, tuple[str, str]] = {}

    def __iter__(self) -> Iterator[Message]:
        self._file.seek(len(MAGIC))
        while True:
            opcode, length = _HEAD.unpack(head := self._file.read(_HEAD.size))
            if opcode == Opcode.FOOTER:
                return
            if not opcode or length > _MAX_RECORD or len(body := self._file.read(length)) < length:
                raise EOFError
            if opcode == Opcode.CHUNK:
                chunk = records.Chunk.read(ReadDataStream(BytesIO(body)))
                if chunk.uncompressed_size > _MAX_RECORD:
                    raise EOFError
                stream, size = get_chunk_data_stream(chunk, validate_crc=True)
                yield from self._records(stream.read(size))
            else:
                yield from self._records(head + body)

    def _records(self, data: bytes) -> Iterator[Message]:
        end, channels = 0, self._channels
        while end < len(data):
            opcode, length = _HEAD.unpack_from(data, end)
            start = end + _HEAD.size
            end = start + length
            if opcode == _MESSAGE:
                topic, type_name = channels[data[start : start + 2]]
                yield topic, type_name, data[start + _PAYLOAD : end]
            else:
                self._note(opcode, ReadDataStream(BytesIO(data[start:end])))

    def _note(self, opcode: int, stream: ReadDataStream) -> None:
        if opcode == Opcode.SCHEMA:
            schema = records.Schema.read(stream)
            self._types[schema.id] = schema.name
        elif opcode == Opcode.CHANNEL:
            channel = records.Channel.read(stream)
            type_name = self._types.get(channel.schema_id, "")
            self._channels[channel.id.to_bytes(2, "little")] = channel.topic, type_name
        elif opcode == Opcode.METADATA:
            metadata = records.Metadata.read(stream)
            self._metadata[metadata.name] = metadata.metadata
