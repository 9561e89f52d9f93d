"""From `cmd_vel`, `body_pose` and `hdot_task` to the planner's `Command`."""

from __future__ import annotations

import math
from dataclasses import replace
from time import time_ns
from typing import Any

import numpy as np
from geometry_msgs.msg import TwistStamped

from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.core.types import Command
from pendular_control.messages import topics
from pendular_control.messages.cdr import NANOSECONDS
from pendular_control.numerics.rotations import matrix_from_xyzw, roll_pitch_yaw
from pendular_control.ros.node import ControlNode

_STAMPED = "geometry_msgs/msg/TwistStamped"
_TYPE_CHECK_PERIOD = 5.0  # s
_SHORTEST_QUATERNION = 1e-3
_STILL = Command()


def twist_type(config: Config) -> str:
    """That of `cmd_vel` and `cmd_vel_operator`."""
    return _STAMPED if config.ros.cmd_vel_stamped else topics.TYPES[topics.CMD_VEL]


def twist_message(command: Command, stamped: bool, frame: str = "base_link") -> Any:
    """The `cmd_vel` that asks for the command's velocity."""
    message = TwistStamped()
    header, twist = message.header, message.twist
    header.frame_id = frame
    header.stamp.sec, header.stamp.nanosec = divmod(time_ns(), NANOSECONDS)
    twist.linear.x, twist.linear.y = float(command.vx), float(command.vy)
    twist.angular.z = float(command.yaw_rate)
    return message if stamped else twist


def _twist_of(message: Any) -> Command:
    twist = getattr(message, "twist", message)
    return Command(vx=twist.linear.x, vy=twist.linear.y, yaw_rate=twist.angular.z)


def _posture_of(pose: Any) -> Command:
    q = pose.orientation
    if not _SHORTEST_QUATERNION < math.hypot(q.x, q.y, q.z, q.w) < math.inf:
        raise InputError("its orientation is not a rotation; use w: 1 for none")
    roll, pitch, _ = roll_pitch_yaw(matrix_from_xyzw(np.array([q.x, q.y, q.z, q.w])))
    return Command(gait="stand", height=pose.position.z, roll=roll, pitch=pitch)


def _task_of(vector: Any) -> Command:
    return Command(hdot=(vector.x, vector.y, vector.z))


class _Velocities:
    """One topic on which the robot is asked for a velocity."""

    def __init__(self, node: ControlNode, topic: str) -> None:
        self._node, self._type = node, twist_type(node.config)
        self._twists = node.subscribe(topic, _twist_of, kind=self._type, raw=False)
        self.twist = _STILL
        self.heard_at = self.moved_at = -math.inf

    def listen(self, time: float) -> None:
        if twist := self._twists.take():
            self.twist, self.heard_at = twist, time
            self.moved_at = time if twist != _STILL else self.moved_at
        elif self._node.every(f"type of {self._twists.topic}", _TYPE_CHECK_PERIOD):
            self._check_type()

    def _check_type(self) -> None:
        """DDS drops a publisher of the other type without a word."""
        for publisher in self._node.get_publishers_info_by_topic(self._twists.name):
            if publisher.topic_type != self._type:
                problem = f"it is a {publisher.topic_type}; see the setting ros.cmd_vel_stamped"
                self._node.refuse(self._twists.topic, InputError(problem))


class Commands:
    """A velocity or a task lapses unless it is repeated. A posture holds until it is changed.

    `cmd_vel` counts only while `cmd_vel_operator` has lapsed.
    """

    def __init__(self, node: ControlNode) -> None:
        self._node = node
        self._sources = [
            _Velocities(node, each) for each in (topics.CMD_VEL_OPERATOR, topics.CMD_VEL)
        ]
        # A posture is sent only once, so it must not be lost.
        self._poses = node.subscribe(topics.BODY_POSE, _posture_of, raw=False, reliable=True)
        self._tasks = node.subscribe(topics.HDOT_TASK, _task_of, raw=False)
        self._posture = Command(gait="stand")
        self._task, self._task_at = _STILL, -math.inf

    def listen(self, time: float) -> None:
        """Take what has arrived. `time` is the robot's, so a slow simulator ages nothing early."""
        for source in self._sources:
            source.listen(time)
        if task := self._tasks.take():
            self._task, self._task_at = task, time
        self._posture = self._poses.take() or self._posture

    def at(self, time: float) -> Command:
        """What the user wants now."""
        gait, command = self._node.config.planner.gait, self._posture
        if self._is_fresh(self._task_at, time):
            command = replace(command, hdot=self._task.hdot)
        source = next((each for each in self._sources if self._is_fresh(each.heard_at, time)), None)
        if gait == "stand" or source is None:
            return command
        twist, patience = source.twist, self._node.config.ros.cmd_vel_idle
        if patience and twist == _STILL and not 0 <= time - source.moved_at <= patience:
            return command
        return replace(command, vx=twist.vx, vy=twist.vy, yaw_rate=twist.yaw_rate, gait=gait)

    def _is_fresh(self, heard: float, time: float) -> bool:
        return 0 <= time - heard <= self._node.config.ros.cmd_vel_timeout
