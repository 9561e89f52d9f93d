"""A real robot's last minute, written as a recording at a fault or a forced stop.

The control thread only copies into shared memory. Another process, `black_box_watcher`, does the
rest, so neither the disk nor Python's lock can delay a tick, and a killed graph leaves a record.
"""

from __future__ import annotations

import math
import os
import pickle
import shutil
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import numpy as np

from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.core.files import new_directory
from pendular_control.core.records import Packed
from pendular_control.core.types import JointCommand, Sensors
from pendular_control.messages import topics
from pendular_control.messages.cdr import to_stamp
from pendular_control.recording import black_box_watcher as watcher
from pendular_control.recording.catalogue import RECORDED
from pendular_control.recording.ring import Ring

HISTORY = 60.0  # s before the event
AFTERMATH = 2.0  # s after it, which hold the fall itself
_RING_SIZE = 56 * 2**20  # bytes; with samples at 500 Hz, every topic together takes 0.85 MB/s
_LEAST_FREE = 60e6  # bytes of disk, which is more than a recording takes
_SPACING = to_stamp(0.019)  # ns, which leaves a jittery 50 Hz whole
_THINNED = (topics.STATE, topics.PLAN, topics.CONTROL_STATUS)
_LONGEST_REASON = 1000  # characters

# A record's kind is its topic's place here, plus `ENCODED` if it is CDR and not bare numbers.
KINDS = (topics.JOINT_COMMANDS, *(topic for topic in RECORDED if topic != topics.JOINT_COMMANDS))
ENCODED = 128
_KIND_OF = {topic: kind for kind, topic in enumerate(KINDS)}
_NO_JOINTS, _NO_FOUR = np.full(12, np.nan), np.full(4, np.nan)


def black_box_folder() -> Path:
    """Where the recordings go."""
    return Path(os.environ.get("ROS_HOME") or "~/.ros", "pendular", "black_box").expanduser()


class BlackBox:
    """Make it before the robot moves, and call `keep` from one thread only."""

    def __init__(self, config: Config, *, aftermath: float = AFTERMATH) -> None:
        self.folder = black_box_folder().absolute()
        self._lines = [problem] if (problem := _why_unusable(self.folder)) else []
        self._ring = Ring(_RING_SIZE)
        self._kept = dict.fromkeys(_THINNED, -math.inf)
        self._mode = -1
        self._channel, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._channel.setblocking(False)
        with theirs:
            shared = theirs.fileno(), self._ring.descriptor
            self._process = subprocess.Popen(
                watcher.python(watcher.__name__, *shared, str(self.folder), aftermath, bare=True),
                pass_fds=shared,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
            )
        self._open = self._listening = True
        self.configure(config)

    @property
    def pid(self) -> int:
        """The id of the watcher's process."""
        return self._process.pid

    def configure(self, config: Config) -> None:
        """Say which settings are in force from now on."""
        self._tell(watcher.SETTINGS, pickle.dumps(config))

    def keep(self, topic: str, stamp: int, value: Sensors | JointCommand | Packed | bytes) -> None:
        """Remember a value of one of `RECORDED`, or its CDR. `stamp` is the robot's, in ns.

        `Sensors` go under `joint_states`, and give `imu/data` and `foot_forces` too. CDR is placed
        at the newest value's time, since its stamp may be of another clock.
        """
        if not self._open or (topic in self._kept and not self._is_due(topic, stamp, value)):
            return
        if isinstance(value, Sensors):
            numbers = np.concatenate(
                (
                    value.joint_position,
                    value.joint_velocity,
                    value.angular_velocity,
                    value.linear_acceleration,
                    _NO_JOINTS if value.joint_torque is None else value.joint_torque,
                    _NO_FOUR if value.orientation_xyzw is None else value.orientation_xyzw,
                    _NO_FOUR if value.foot_force is None else value.foot_force,
                ),
                dtype=float,
            )
        elif isinstance(value, JointCommand):  # in the order that `watcher.DRIVING` expects
            parts = value.kp, value.torque, value.position, value.velocity, value.kd
            numbers = np.concatenate(parts, dtype=float)
        elif isinstance(value, Packed):
            numbers = value.values
        else:
            self._ring.add(_KIND_OF[topic] + ENCODED, 0, value)
            return
        self._ring.add(_KIND_OF[topic], stamp, numbers.tobytes())

    def write(self, reason: str) -> None:
        """Have a recording written, once the aftermath has passed. It neither waits nor raises.

        Reasons that follow each other closely share a recording.
        """
        self._tell(watcher.EVENT, (self._ring.count, reason[:_LONGEST_REASON]))

    def news(self) -> list[str]:
        """Lines for the log that have not been given yet. It does not wait."""
        lines, self._lines = self._lines, []
        while self._listening:
            try:
                line = self._channel.recv(watcher.LONGEST_MESSAGE)
            except BlockingIOError:
                break
            except OSError:  # a reset: it died with our messages unread
                line = b""
            if line:
                lines.append(line.decode(errors="replace"))
            else:
                self._listening = False
                lines += ["the black box has died, so a fault will leave no record"] * self._open
        return lines

    def close(self) -> None:
        """Wait for the recordings that are under way, whose lines are then in `news`."""
        if not self._open:
            return
        self._lines, self._open = self.news(), False
        self._tell(watcher.GOODBYE, None)
        self._channel.shutdown(socket.SHUT_WR)
        self._process.wait()
        self._lines, self._listening = self.news(), False
        self._channel.close()
        self._ring.close()

    def _is_due(self, topic: str, stamp: int, value: object) -> bool:
        mode = getattr(value, "mode", self._mode) if topic == topics.CONTROL_STATUS else self._mode
        if abs(stamp - self._kept[topic]) < _SPACING and mode == self._mode:
            return False
        self._kept[topic], self._mode = stamp, mode
        return True

    def _tell(self, subject: str, content: object) -> None:
        with suppress(OSError):  # `news` reports a watcher that has died
            self._channel.send(pickle.dumps((subject, content)), socket.MSG_NOSIGNAL)


def _why_unusable(folder: Path) -> str:
    try:
        free = shutil.disk_usage(new_directory(folder, overwrite=True)).free
    except InputError as error:
        return f"the black box cannot record a fault: {error}; set ROS_HOME to a writable folder"
    if free < _LEAST_FREE:
        return (
            f"the black box may not be able to record a fault: the disk of {folder} has "
            f"{free / 1e6:.0f} MB free, and it needs {_LEAST_FREE / 1e6:.0f}"
        )
    return ""
