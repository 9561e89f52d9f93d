"""The raw messages of a recording or a `ros2 bag`, as far as they can be read."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path

import yaml
from rosbags.rosbag2 import Reader

from pendular_control.core.errors import InputError
from pendular_control.recording.mcap_scan import MAGIC, McapScan, Message
from pendular_control.recording.writer import FORMAT_VERSION, METADATA_NAME

_SQLITE = b"SQLite format 3\0"


class Storage:
    """Iterate for the messages in the order in which they were recorded."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser()
        self.warnings: list[str] = []
        self._metadata: dict[str, dict[str, str]] = {}
        if self.path.name == "metadata.yaml":
            self.path = self.path.parent
        if not self.path.is_dir() or self._is_compressed_bag():
            self._parts = [self.path]
        else:
            files = [*self.path.glob("*.mcap"), *self.path.glob("*.db3")]
            self._parts = sorted(files, key=_split_index)
            if not files:
                raise InputError(f"{self.path} holds no .mcap or .db3 file, so it is not a bag")
            if len({_split_index(file)[0] for file in files}) > 1:
                raise InputError(f"{self.path} holds several recordings: name one of its files")

    @property
    def about(self) -> dict[str, str]:
        """What `Recorder` wrote of the run, which is known once the first message is out."""
        return self._metadata.get(METADATA_NAME, {})

    def __iter__(self) -> Iterator[Message]:
        for part in self._parts:
            count = 0
            try:
                for count, message in enumerate(self._open(part), 1):  # noqa: B007
                    yield message
            except InputError:
                raise
            except Exception:  # the libraries report damage through whatever breaks first
                self.warnings.append(
                    f"{part.name} is cut off or damaged; its first {count} messages were read"
                )

    def _open(self, part: Path) -> Iterator[Message]:
        if part.is_dir():
            return _compressed_bag(part)
        try:
            with part.open("rb") as file:
                magic = file.read(len(_SQLITE))
        except OSError as error:
            raise InputError(f"{part} cannot be read: {error.strerror}") from None
        if magic.startswith(MAGIC):
            return self._mcap(part)
        if magic == _SQLITE:
            return _sqlite(part)
        if len(self._parts) > 1:
            raise EOFError  # a recorder that is killed as it starts a new file leaves it empty
        raise InputError(f"{part} is {'neither MCAP nor a ROS 2 bag' if magic else 'empty'}")

    def _is_compressed_bag(self) -> bool:
        try:
            metadata = yaml.safe_load((self.path / "metadata.yaml").read_bytes())
            mode = metadata["rosbag2_bagfile_information"]["compression_mode"]
        except (OSError, yaml.YAMLError, LookupError, TypeError):
            return False  # a killed `ros2 bag record` leaves no metadata
        return str(mode).lower() in ("file", "message")

    def _mcap(self, part: Path) -> Iterator[Message]:
        with part.open("rb") as file:
            messages = iter(McapScan(file, self._metadata))
            first = list(islice(messages, 1))  # `Recorder` writes its metadata before any
            version = self.about.get("format_version", str(FORMAT_VERSION))
            if version != str(FORMAT_VERSION):
                raise InputError(
                    f"{part} has format version {version!r}, and this release reads "
                    f"{FORMAT_VERSION}: update pendular_control"
                )
            yield from chain(first, messages)


def _split_index(file: Path) -> tuple[str, int]:
    """The bag's name and the file's place in it: `run_10` comes after `run_9`."""
    match = re.fullmatch(r"(.*)_(\d+)", file.stem)
    return (match[1], int(match[2])) if match else (file.stem, -1)


def _sqlite(part: Path) -> Iterator[Message]:
    with closing(sqlite3.connect(f"{part.absolute().as_uri()}?mode=ro", uri=True)) as database:
        database.execute("PRAGMA writable_schema = ON")  # or a cut-off file is refused whole
        names = {row[0]: row[1:] for row in database.execute("SELECT id, name, type FROM topics")}
        for topic, data in database.execute("SELECT topic_id, data FROM messages ORDER BY id"):
            yield *names[topic], data


def _compressed_bag(folder: Path) -> Iterator[Message]:
    with Reader(folder) as reader:
        for connection, _, data in reader.messages():
            yield connection.topic, connection.msgtype, bytes(data)
