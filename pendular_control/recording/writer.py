"""Writing a recording."""

from __future__ import annotations

import json
import os
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import yaml
from mcap.writer import Writer

from pendular_control import __version__
from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.core.files import new_file
from pendular_control.messages import topics
from pendular_control.messages.cdr import NANOSECONDS
from pendular_control.model.fitting import fitted
from pendular_control.model.profiles import model_of
from pendular_control.model.robot_model import RobotModel
from pendular_control.recording.scene import LATCHED, Scene
from pendular_control.recording.timeline import YOUNG, Timeline
from pendular_control.recording.types import definition

FORMAT_VERSION = 1  # raised only when older readers would misread a file
METADATA_NAME = "pendular_control"
FLUSH_PERIOD = NANOSECONDS // 2  # the most that a killed run loses
_MAX_EARLY = 10_000  # messages kept until the robot's first stamp
Stamped = tuple[str, str, int, bytes]  # topic, type, stamp in nanoseconds or zero, CDR


def _offered_qos(latched: bool) -> str:
    """Reliable, in the numeric form that rosbag2 reads on every distribution."""
    times = ("deadline", "lifespan", "liveliness_lease_duration")
    profile = {"history": 1, "depth": 10, "reliability": 1, "durability": 1 if latched else 2}
    others = {"liveliness": 1, "avoid_ros_namespace_conventions": False}
    return yaml.safe_dump([profile | others | {name: {"sec": 0, "nsec": 0} for name in times}])


def check_destination(path: str | Path, overwrite: bool = False) -> Path:
    """The file that `Recorder` would write, or an error that says why it would not."""
    if Path(path).suffix.lower() != ".mcap":
        raise InputError(f"{path}: a recording's name must end in .mcap")
    return new_file(path, overwrite=overwrite)


class Recorder:
    """Streams CDR messages into a ROS 2 MCAP file that also holds the settings and the robot.

    It adds the transforms and markers that go with each `state`. The file's own clock follows the
    stamps, and goes on steadily where they do not. An `atomic` file gets its name only once it is
    whole and on the disk, and is deleted if the disk fails.
    """

    def __init__(
        self,
        path: str | Path,
        config: Config,
        model: RobotModel | None = None,
        *,
        overwrite: bool = False,
        atomic: bool = False,
    ) -> None:
        self.robot = model_of(config, model)
        self.config = config
        self._scene = Scene(self.robot, config.ros.frame_prefix)
        self.path = check_destination(path, overwrite)
        self._draft = self.path.with_name(f"{self.path.name}.part") if atomic else None
        try:
            self._file = (self._draft or self.path).open("wb" if overwrite else "xb")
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
        self._timeline = Timeline()
        self._early: deque[Stamped] = deque(maxlen=_MAX_EARLY)

    def write(self, topic: str, type_name: str, stamp: int, data: bytes) -> None:
        """Add one CDR message at `stamp` nanoseconds. A relative topic goes under `/`."""
        self.write_all([(topic, type_name, stamp, data)])

    def write_all(self, messages: Iterable[Stamped]) -> None:
        """Add messages in the order of their times. Each topic's must be in order of arrival."""
        timeline, placed = self._timeline, []
        for topic, type_name, stamp, data in messages:
            if not (stamp or timeline.started):
                self._early.append((topic, type_name, stamp, data))
            else:
                placed.append((topic, type_name, timeline.place(topic, stamp), data))
        placed.sort(key=lambda message: message[2])
        if placed and not self._channels:
            self._open(placed[0][2] if placed[0][2] >= YOUNG or not self._early else 0)
        for message in placed:
            self._add(*message)

    def _open(self, time: int) -> None:
        for topic, data in self._scene.opening(time):
            self._add(topic, topics.TYPES[topic], time, data)
        for topic, type_name, _, data in self._early:
            self._add(topic, type_name, time, data)

    def _add(self, topic: str, type_name: str, time: int, data: bytes) -> None:
        channel = self._channels.get(topic)
        if channel is None:
            channel = self._channels[topic] = self._add_channel(topic, type_name)
        if abs(time - self._flushed_at) >= FLUSH_PERIOD:
            self.flush()
            self._flushed_at = time
        try:
            self._writer.add_message(channel, max(time, 0), data, max(time, 0))
        except OSError as error:
            raise self._failure(error) from None
        for drawn, content in self._scene.follow(topic, time, data):
            self._add(drawn, topics.TYPES[drawn], time, content)

    def flush(self) -> None:
        """Put all messages so far into the file, where they outlast a kill."""
        with self._writing():
            self._writer.flush()

    def close(self) -> None:
        """Write the index. A file that never got one can still be read from start to end."""
        if not self._file.closed:
            with self._writing(), self._file:
                if self._early and not self._channels:
                    self._open(0)
                self._writer.finish()
                if self._draft:
                    self._file.flush()
                    os.fsync(self._file)  # the battery may be about to give out
                    self._draft.rename(self.path)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise self._failure(error) from None

    def _failure(self, error: OSError) -> InputError:
        if not self._draft:
            return InputError(f"{self.path} is cut short: {error.strerror}")
        with suppress(OSError), self._file:
            self._draft.unlink()
        return InputError(f"{self.path} cannot be written: {error.strerror}")

    def _add_channel(self, topic: str, type_name: str) -> int:
        if type_name not in self._schemas:
            text = definition(type_name)
            self._schemas[type_name] = self._writer.register_schema(type_name, "ros2msg", text)
        return self._writer.register_channel(
            "/" + topic.lstrip("/"),
            "cdr",
            self._schemas[type_name],
            {"offered_qos_profiles": _offered_qos(topic in LATCHED)},
        )
