"""The raw messages of a recording or a `ros2 bag`, as far as they can be read."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import yaml
from mcap import records
from mcap.stream_reader import StreamReader, breakup_chunk

from pendular_control.core.errors import InputError
from pendular_control.recording.unpacking import Unpacker
from pendular_control.recording.writer import FORMAT_VERSION, METADATA_NAME

Message = tuple[str, str, bytes]  # topic, type, CDR
_MAX_RECORD = 512 * 2**20  # bytes; a larger length is damage, and must not be allocated
_PACKED = ".zstd"  # what `ros2 bag record --compression-mode file` adds to a name


class Storage:
    """Iterate for the messages in the order in which they were recorded.

    The reader of `rosbags` will not do: it reads nothing of a cut-off file, and unpacks any amount.
    """

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser()
        self.warnings: list[str] = []
        self.about: dict[str, str] = {}  # what `Recorder` wrote of the run, before any message
        if self.path.name == "metadata.yaml":
            self.path = self.path.parent
        self._packs_messages = _packs_messages(self.path)
        if not self.path.is_dir():
            self._parts = [self.path]
        else:
            # A part that was still being packed is there twice, and whole only as it was.
            patterns = (f"*.mcap{_PACKED}", f"*.db3{_PACKED}", "*.mcap", "*.db3")
            found = (file for pattern in patterns for file in self.path.glob(pattern))
            files = {file.name.removesuffix(_PACKED): file for file in found}.values()
            self._parts = sorted(files, key=_split_index)
            if not files:
                raise InputError(f"{self.path} holds no .mcap or .db3 file, so it is not a bag")
            if len({_split_index(file)[0] for file in files}) > 1:
                raise InputError(f"{self.path} holds several recordings: name one of its files")

    def __iter__(self) -> Iterator[Message]:
        for part in self._parts:
            count = 0
            try:
                for count, message in enumerate(self._open(part), 1):  # noqa: B007
                    yield message
            except InputError:
                raise
            except Exception as error:  # the libraries report damage through whatever breaks first
                if not (count or self.about) and len(self._parts) == 1:
                    raise InputError(f"{part} {_why_unreadable(part, error)}") from None
                self.warnings.append(
                    f"{part.name} is cut off or damaged; its first {count} messages were read"
                )

    def _open(self, part: Path) -> Iterator[Message]:
        unpacker = Unpacker(part)
        with ExitStack() as stack:
            file = part
            if part.suffix == _PACKED:
                file = Path(stack.enter_context(TemporaryDirectory()), part.stem)
                with part.open("rb") as packed, file.open("wb") as plain:
                    plain.writelines(unpacker.blocks(packed, "zstd"))
            is_sqlite = file.suffix.lower() == ".db3"
            for topic, kind, data in _sqlite(file) if is_sqlite else self._mcap(file, unpacker):
                yield topic, kind, unpacker.piece(data, "zstd") if self._packs_messages else data

    def _mcap(self, part: Path, unpacker: Unpacker) -> Iterator[Message]:
        types: dict[int, str] = {}
        channels: dict[int, tuple[str, str]] = {}
        with part.open("rb") as file:
            for record in _mcap_records(file, unpacker):
                if isinstance(record, records.Message):
                    yield *channels[record.channel_id], record.data
                elif isinstance(record, records.Schema):
                    types[record.id] = record.name
                elif isinstance(record, records.Channel):
                    channels[record.id] = record.topic, types.get(record.schema_id, "")
                elif isinstance(record, records.Metadata) and record.name == METADATA_NAME:
                    self.about = record.metadata
                    _check_version(part, self.about.get("format_version", str(FORMAT_VERSION)))


def _check_version(part: Path, version: str) -> None:
    if version != str(FORMAT_VERSION):
        raise InputError(
            f"{part} has format version {version!r}, and this release reads "
            f"{FORMAT_VERSION}: update pendular_control"
        )


def _why_unreadable(part: Path, error: Exception) -> str:
    if not part.exists():
        return "cannot be read: No such file or directory"
    if isinstance(error, OSError):
        return f"cannot be read: {error.strerror or error}"
    if not part.stat().st_size:
        return "is empty"
    return "is neither MCAP nor a ROS 2 bag, or is damaged from its start"


def _split_index(file: Path) -> tuple[str, int]:
    """The bag's name and the file's place in it: `run_10` comes after `run_9`."""
    stem = Path(file.name.removesuffix(_PACKED)).stem
    match = re.fullmatch(r"(.*)_(\d+)", stem)
    return (match[1], int(match[2])) if match else (stem, -1)


def _sqlite(part: Path) -> Iterator[Message]:
    with closing(sqlite3.connect(f"{part.absolute().as_uri()}?mode=ro", uri=True)) as database:
        database.execute("PRAGMA writable_schema = ON")  # or a cut-off file is refused whole
        names = {row[0]: row[1:] for row in database.execute("SELECT id, name, type FROM topics")}
        for topic, data in database.execute("SELECT topic_id, data FROM messages ORDER BY id"):
            yield *names[topic], data


def _mcap_records(file: IO[bytes], unpacker: Unpacker) -> Iterator[records.McapRecord]:
    """From the front, since a cut-off file has no index."""
    reader = StreamReader(file, emit_chunks=True, validate_crcs=True, record_size_limit=_MAX_RECORD)
    for record in reader.records:
        if not isinstance(record, records.Chunk):
            yield record
            continue
        packed = record.compression
        data = unpacker.piece(record.data, packed) if packed else record.data
        yield from breakup_chunk(replace(record, data=data, compression=""), validate_crc=True)


def _packs_messages(folder: Path) -> bool:
    try:
        metadata = yaml.safe_load((folder / "metadata.yaml").read_bytes())
        mode = metadata["rosbag2_bagfile_information"]["compression_mode"]
    except (OSError, yaml.YAMLError, LookupError, TypeError):
        return False  # a killed `ros2 bag record` leaves no metadata
    return isinstance(mode, str) and mode.lower() == "message"
