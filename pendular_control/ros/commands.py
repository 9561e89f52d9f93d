"""From `cmd_vel`, `body_pose` and `hdot_task` to the planner's `Command`."""

from __future__ import annotations

import math
from dataclasses import replace
from time import time_ns
from typing import Any

import numpy as np
from geometry_msgs.msg import TwistStamped

from pendular_control.core.errors import InputError
from pendular_control.core.types import Command
from pendular_control.messages import topics
from pendular_control.messages.cdr import NANOSECONDS
from pendular_control.numerics.rotations import matrix_from_xyzw, roll_pitch_yaw
from pendular_control.ros.loop import Inbox
from pendular_control.ros.node import ControlNode

_STAMPED = "geometry_msgs/msg/TwistStamped"
_TYPE_CHECK_PERIOD = 5.0  # s
_SHORTEST_QUATERNION = 1e-3
_STILL = Command()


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


class Commands:
    """A velocity or a task lapses unless it is repeated. A posture holds until it is changed."""

    def __init__(self, node: ControlNode) -> None:
        self._node = node
        self._type = _STAMPED if node.config.ros.cmd_vel_stamped else topics.TYPES[topics.CMD_VEL]
        self._twists = Inbox(node, topics.CMD_VEL, self._type, raw=False)
        # A posture is sent only once, so it must not be lost.
        kind = topics.TYPES[topics.BODY_POSE]
        self._poses = Inbox(node, topics.BODY_POSE, kind, raw=False, reliable=True)
        self._tasks = Inbox(node, topics.HDOT_TASK, topics.TYPES[topics.HDOT_TASK], raw=False)
        self._posture = Command(gait="stand")
        self._twist = self._task = Command()
        self._twist_at = self._task_at = self._moved_at = -math.inf

    def listen(self, time: float) -> None:
        """Take what has arrived. `time` is the robot's, so a slow simulator ages nothing early."""
        node = self._node
        if twist := node.read(self._twists, _twist_of):
            self._twist, self._twist_at = twist, time
            self._moved_at = time if twist != _STILL else self._moved_at
        if task := node.read(self._tasks, _task_of):
            self._task, self._task_at = task, time
        self._posture = node.read(self._poses, _posture_of) or self._posture
        if not self._is_fresh(self._twist_at, time) and node.every(
            "cmd_vel type", _TYPE_CHECK_PERIOD
        ):
            self._check_type()

    def at(self, time: float) -> Command:
        """What the user wants now."""
        gait, twist, command = self._node.config.planner.gait, self._twist, self._posture
        if self._is_fresh(self._task_at, time):
            command = replace(command, hdot=self._task.hdot)
        patience = self._node.config.ros.cmd_vel_idle
        idle = patience and twist == _STILL and not 0 <= time - self._moved_at <= patience
        if gait == "stand" or idle or not self._is_fresh(self._twist_at, time):
            return command
        return replace(command, vx=twist.vx, vy=twist.vy, yaw_rate=twist.yaw_rate, gait=gait)

    def _is_fresh(self, heard: float, time: float) -> bool:
        return 0 <= time - heard <= self._node.config.ros.cmd_vel_timeout

    def _check_type(self) -> None:
        """DDS drops a publisher of the other type without a word."""
        node = self._node
        for publisher in node.get_publishers_info_by_topic(node.resolve_topic_name(topics.CMD_VEL)):
            if publisher.topic_type != self._type:
                problem = f"it is a {publisher.topic_type}; see the setting ros.cmd_vel_stamped"
                node.refuse(topics.CMD_VEL, InputError(problem))
