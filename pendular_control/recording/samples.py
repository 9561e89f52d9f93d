"""The sensors and the joint commands of a run: at 50 Hz throughout, and in full near a fault."""

from __future__ import annotations

import math
from collections import deque

import numpy as np

from pendular_control.core.constants import LEGS
from pendular_control.core.types import Array
from pendular_control.messages import topics
from pendular_control.messages.cdr import to_stamp
from pendular_control.messages.robot import RobotCodec
from pendular_control.model.robot_model import RobotModel
from pendular_control.recording.series import Series, SeriesBuilder

SAMPLED = (topics.JOINT_STATES, topics.JOINT_COMMANDS, topics.IMU, topics.FOOT_FORCES)
AROUND_FAULT = 5.0  # s on either side that are kept in full
_IMU_LABELS = (
    *(f"orientation_{axis}" for axis in "xyzw"),
    *(f"{name}_{axis}" for name in ("angular_velocity", "linear_acceleration") for axis in "xyz"),
)


class Samples:
    """An hour at the full rate would take 1.6 GB, so only the newest seconds wait in memory."""

    def __init__(self, robot: RobotModel) -> None:
        def by_joint(*columns: str) -> tuple[str, ...]:
            return tuple(f"{joint}_{name}" for name in columns for joint in robot.joint_names)

        self.labels = {
            topics.JOINT_STATES: by_joint("position", "velocity", "effort"),
            topics.JOINT_COMMANDS: by_joint("position", "velocity", "effort", "kp", "kd"),
            topics.IMU: _IMU_LABELS,
            topics.FOOT_FORCES: LEGS,
        }
        self._codec = RobotCodec(robot)
        self._full: dict[str, SeriesBuilder] = {}
        self._recent: deque[tuple[int, str, Array]] = deque()
        self._until = -math.inf

    def row(self, topic: str, data: bytes) -> Array:
        """A message of one of `SAMPLED` as numbers. What the robot does not measure is NaN."""
        parts: list[tuple[Array | None, int]]
        if topic == topics.JOINT_STATES:
            parts = [(column, 12) for column in self._codec.joints.decode(data)[1:]]
        elif topic == topics.JOINT_COMMANDS:
            _, sent = self._codec.decode_joint_commands(data)
            return np.concatenate((sent.position, sent.velocity, sent.torque, sent.kp, sent.kd))
        elif topic == topics.IMU:
            parts = list(zip(self._codec.decode_imu(data), (4, 3, 3), strict=True))
        else:
            parts = [(self._codec.feet.decode(data)[3], 4)]
        return np.concatenate([np.full(n, np.nan) if part is None else part for part, n in parts])

    def add(self, topic: str, stamp: int, row: Array, wanted: bool) -> None:
        """Keep a row if it is `wanted` or follows a fault, and else hold it in case one comes."""
        if wanted or stamp <= self._until:
            self._keep(stamp, topic, row)
            return
        self._recent.append((stamp, topic, row))
        while self._recent[0][0] < stamp - to_stamp(AROUND_FAULT):
            self._recent.popleft()

    def keep_around(self, stamp: int) -> None:
        """Keep the seconds on either side of the present time, `stamp`."""
        while self._recent:
            self._keep(*self._recent.popleft())
        self._until = stamp + to_stamp(AROUND_FAULT)

    def finish(self, start: int) -> dict[str, Series]:
        """What was kept in full, by topic."""
        return {topic: rows.finish(start) for topic, rows in self._full.items()}

    def _keep(self, stamp: int, topic: str, row: Array) -> None:
        if topic not in self._full:
            self._full[topic] = SeriesBuilder(self.labels[topic])
        self._full[topic].add(stamp, row)
