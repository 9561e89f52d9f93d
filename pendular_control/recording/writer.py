"""Writing a recording."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mcap.writer import Writer

from pendular_control import __version__
from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.core.files import new_file
from pendular_control.messages import topics
from pendular_control.messages.cdr import NANOSECONDS
from pendular_control.model.fitting import fitted
from pendular_control.model.profiles import model_of
from pendular_control.model.published import published_text
from pendular_control.model.robot_model import RobotModel
from pendular_control.recording.types import definition, encode_text

FORMAT_VERSION = 1  # raised only when older readers would misread a file
METADATA_NAME = "pendular_control"
FLUSH_PERIOD = NANOSECONDS // 2  # the most that a killed run loses
_DESCRIPTION = topics.ROBOT_DESCRIPTION, topics.TYPES[topics.ROBOT_DESCRIPTION]


def check_destination(path: str | Path, overwrite: bool = False) -> Path:
    """The file that `Recorder` would write, or an error that says why it would not."""
    if Path(path).suffix.lower() != ".mcap":
        raise InputError(f"{path}: a recording's name must end in .mcap")
    return new_file(path, overwrite=overwrite)


class Recorder:
    """Streams CDR messages into a ROS 2 MCAP file that also holds the settings and the robot."""

    def __init__(
        self,
        path: str | Path,
        config: Config,
        model: RobotModel | None = None,
        *,
        overwrite: bool = False,
    ) -> None:
        self.robot = model_of(config, model)
        self.path = check_destination(path, overwrite)
        try:
            self._file = self.path.open("wb" if overwrite else "xb")
        except OSError as error:
            raise InputError(f"{self.path} cannot be written: {error.strerror}") from None
        self._writer = Writer(self._file)
        self._writer.start(profile="ros2")
        about = {
            "format_version": str(FORMAT_VERSION),
            "package_version": __version__,
            "settings": json.dumps(fitted(config, self.robot).as_dict()),
        }
        self._writer.add_metadata(METADATA_NAME, about)
        self.flush()
        self._schemas: dict[str, int] = {}
        self._channels: dict[str, int] = {}
        self._flushed_at = 0

    def write(self, topic: str, type_name: str, stamp: int, data: bytes) -> None:
        """Add one CDR message at `stamp` nanoseconds. A relative topic goes under `/`."""
        if not self._channels:
            self._channels[_DESCRIPTION[0]] = self._add_channel(*_DESCRIPTION)
            self.write(*_DESCRIPTION, stamp, encode_text(published_text(self.robot)))
        channel = self._channels.get(topic)
        if channel is None:
            channel = self._channels[topic] = self._add_channel(topic, type_name)
        if abs(stamp - self._flushed_at) >= FLUSH_PERIOD:
            self.flush()
            self._flushed_at = stamp
        with self._writing():
            self._writer.add_message(channel, stamp, data, stamp)

    def flush(self) -> None:
        """Put all messages so far into the file, where they outlast a kill."""
        with self._writing():
            self._writer.flush()

    def close(self) -> None:
        """Write the index. A file that never got one can still be read from start to end."""
        if not self._file.closed:
            with self._writing(), self._file:
                self._writer.finish()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"{self.path} is cut short: {error.strerror}") from None

    def _add_channel(self, topic: str, type_name: str) -> int:
        if type_name not in self._schemas:
            text = definition(type_name)
            self._schemas[type_name] = self._writer.register_schema(type_name, "ros2msg", text)
        return self._writer.register_channel(
            "/" + topic.lstrip("/"),
            "cdr",
            self._schemas[type_name],
            {"offered_qos_profiles": ""},  # `ros2 bag play` looks for the key
        )
