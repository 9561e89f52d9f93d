"""Turning what the black box holds into an ordinary recording, in a folder of bounded size."""

from __future__ import annotations

import gc
import pickle
import re
import sys
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.core.plan import Plan
from pendular_control.core.types import JointCommand, Sensors, State
from pendular_control.estimation.uncertainty import assumed_imu_errors
from pendular_control.messages import topics
from pendular_control.messages.cdr import to_stamp
from pendular_control.messages.records import PLAN_CODEC, STATE_CODEC, STATUS_CODEC, ControlReport
from pendular_control.messages.robot import RobotCodec
from pendular_control.model.profiles import model_of
from pendular_control.model.robot_model import RobotModel
from pendular_control.recording import types
from pendular_control.recording.black_box import ENCODED, HISTORY, KINDS
from pendular_control.recording.black_box_watcher import FAILED
from pendular_control.recording.catalogue import BLACK_BOX, recorded_types
from pendular_control.recording.ring import Copy, Entry
from pendular_control.recording.timeline import Timeline
from pendular_control.recording.writer import Recorder, Stamped

MOST_BYTES = 500e6  # of the folder's own recordings, of which that is about twenty
_NAME = "%Y-%m-%d_%H-%M-%S.%f"
_OWN = re.compile(r"\d{4}(-\d\d){2}_\d\d(-\d\d){2}\.\d{3}\.mcap(\.part)?")
_PACKED: dict[str, tuple[Any, Any]] = {
    topics.STATE: (STATE_CODEC, State),
    topics.PLAN: (PLAN_CODEC, Plan),
    topics.CONTROL_STATUS: (STATUS_CODEC, ControlReport),
}
Events = list[tuple[int, str]]  # the ring's count at each, and the reason


def write_recording(folder: Path, job: BinaryIO) -> Path:
    """Write a new file, which appears whole or not at all, and then delete the oldest."""
    settings, events, past = pickle.load(job)
    config = pickle.loads(settings)
    robot = model_of(config)
    path = folder / f"{datetime.now().strftime(_NAME)[:-3]}.mcap"
    with closing(Recorder(path, config, robot, atomic=True)) as recorder:
        recorder.write_all(_messages(_last_minute(past), events, config, robot))
        events, aftermath = pickle.load(job)
        recorder.write_all(_messages(aftermath.entries(), events, config, robot))
    prune(folder, path)
    return path


def prune(folder: Path, newest: Path, most_bytes: float = MOST_BYTES) -> None:
    """Delete the oldest files that have the black box's names, until the rest fit.

    `newest` stays whatever its name says, since a computer without a clock battery starts in 1970.
    """
    own = [path for path in folder.iterdir() if _OWN.fullmatch(path.name)]
    total = 0
    for path in sorted(own, key=lambda path: (path == newest, path.name), reverse=True):
        with suppress(OSError):  # another robot's black box may be at the same work
            total += path.stat().st_size
            if total > most_bytes and path != newest:
                path.unlink()


def _last_minute(copy: Copy) -> list[Entry]:
    entries, timeline = copy.entries(), Timeline()
    times = [timeline.place(str(entry.kind), entry.stamp) for entry in entries]
    start = timeline.now - to_stamp(HISTORY)
    return [entry for entry, time in zip(entries, times, strict=True) if time >= start]


def _messages(
    entries: list[Entry], events: Events, config: Config, robot: RobotModel
) -> Iterator[Stamped]:
    codec, type_of = RobotCodec(robot, config.ros.frame_prefix), recorded_types(config)
    codec.set_imu_errors(*assumed_imu_errors(config.estimator))
    waiting, now = list(events), 0

    def reasons(before: float) -> Iterator[Stamped]:
        while waiting and waiting[0][0] < before:
            note = types.encode_diagnostics(now, BLACK_BOX, types.ERROR, waiting.pop(0)[1])
            yield topics.DIAGNOSTICS, type_of[topics.DIAGNOSTICS], 0, note

    for entry in entries:
        if waiting and waiting[0][0] < entry.end:
            yield from reasons(entry.end)
        now = entry.stamp or now
        for topic, data in _encoded(entry, codec):
            yield topic, type_of[topic], entry.stamp, data
    yield from reasons(np.inf)


def _encoded(entry: Entry, codec: RobotCodec) -> list[tuple[str, bytes]]:
    """The inverse of `BlackBox.keep`, as far as the topics."""
    topic, stamp = KINDS[entry.kind % ENCODED], entry.stamp
    if entry.kind >= ENCODED:
        return [(topic, entry.data)]
    numbers = np.frombuffer(entry.data)
    if topic in _PACKED:
        record_codec, kind = _PACKED[topic]
        return [(topic, record_codec.encode(stamp, kind.of(numbers)))]
    if topic == topics.JOINT_COMMANDS:
        kp, feedforward, position, velocity, kd = numbers.reshape(5, 12)
        command = JointCommand(0.0, position, velocity, kp, kd, feedforward)
        return [(topic, codec.encode_joint_commands(stamp, command))]
    torque, orientation, feet = (
        None if part[0] != part[0] and np.isnan(part).all() else part
        for part in (numbers[30:42], numbers[42:46], numbers[46:])
    )
    sensors = Sensors(
        time=0.0,
        joint_position=numbers[:12],
        joint_velocity=numbers[12:24],
        angular_velocity=numbers[24:27],
        linear_acceleration=numbers[27:30],
        joint_torque=torque,
        orientation_xyzw=orientation,
        foot_force=feet,
    )
    return [
        *([] if feet is None else [(topics.FOOT_FORCES, codec.encode_foot_forces(stamp, sensors))]),
        (topics.IMU, codec.encode_imu(stamp, sensors)),
        (topic, codec.encode_joint_states(stamp, sensors)),
    ]


def main(folder: str) -> None:
    """Take the watcher's job from the standard input, and answer with a line for the log."""
    gc.disable()  # it would walk the growing list of messages again and again
    try:
        path = write_recording(Path(folder), sys.stdin.buffer)
        line = f"the black box is in {path}; `pendular report` shows what happened"
    except InputError as error:
        line = f"{FAILED}: {error}"
    sys.stdout.buffer.write(line.encode(errors="replace"))
