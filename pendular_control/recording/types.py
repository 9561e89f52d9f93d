"""ROS message definitions, and the rare messages that `messages` has no fast codec for."""

from __future__ import annotations

from functools import cache
from typing import Any

from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_typestore
from rosbags.typesys.store import Typestore

from pendular_control.core.errors import InputError
from pendular_control.core.types import Command
from pendular_control.messages import topics
from pendular_control.messages.cdr import NANOSECONDS

OK, WARN, ERROR = 0, 1, 2  # levels of a DiagnosticStatus
TWIST_STAMPED = "geometry_msgs/msg/TwistStamped"


@cache
def _store() -> Typestore:
    return get_typestore(Stores.ROS2_HUMBLE)  # the types in use have not changed since


def _new(name: str, *values: Any) -> Any:
    return _store().types[name](*values)


def _encode(name: str, *values: object) -> bytes:
    return bytes(_store().serialize_cdr(_new(name, *values), name))


def definition(name: str) -> bytes:
    """A message type's `.msg` text, followed by those that it uses."""
    if name not in _store().fielddefs:
        raise InputError(f"{name} is not a standard ROS 2 message type")
    return _store().generate_msgdef(name, ros_version=2)[0].encode()


def decode(name: str, data: bytes) -> Any:
    """Any standard message, as an object with its fields."""
    try:
        return _store().deserialize_cdr(data, name)
    except (SerdeError, AssertionError, IndexError, ValueError):
        raise InputError(f"it is not a valid {name}") from None


def encode_cmd_vel(command: Command) -> bytes:
    """The `cmd_vel` that asks for a command's velocity."""
    vx, vy, turn = (
        (0, 0, 0) if command.gait == "stand" else (command.vx, command.vy, command.yaw_rate)
    )
    vector = "geometry_msgs/msg/Vector3"
    return _encode(topics.TYPES[topics.CMD_VEL], _new(vector, vx, vy, 0), _new(vector, 0, 0, turn))


def encode_text(text: str) -> bytes:
    """A `std_msgs/String`."""
    return _encode("std_msgs/msg/String", text)


def encode_diagnostics(stamp: int, name: str, level: int, message: str) -> bytes:
    """`/diagnostics` with one status."""
    time = _new("builtin_interfaces/msg/Time", *divmod(stamp, NANOSECONDS))
    status = _new("diagnostic_msgs/msg/DiagnosticStatus", level, name, message, "", [])
    return _encode(
        topics.TYPES[topics.DIAGNOSTICS], _new("std_msgs/msg/Header", time, ""), [status]
    )
