"""The stamped scalars and vectors under `monitor/`."""

from __future__ import annotations

from collections.abc import Sequence

from pendular_control.core.errors import InputError
from pendular_control.core.types import Array
from pendular_control.messages.cdr import Reader, Writer, doubles, pack_stamp, read_stamp
from pendular_control.messages.joint_state import JointStateCodec

XYZ = ("x", "y", "z")
TIMING_LABELS = ("mean", "max")  # seconds, since the previous message


def type_for(labels: Sequence[str]) -> str:
    """The message that carries values with these labels."""
    is_vector = tuple(labels) == XYZ
    return "geometry_msgs/msg/Vector3Stamped" if is_vector else "sensor_msgs/msg/JointState"


class MonitorCodec:
    """Values labelled `XYZ` are a `Vector3Stamped`; others a `JointState`'s name and position."""

    def __init__(self, labels: Sequence[str], frame: str = "odom") -> None:
        self._head = Writer().string(frame).align(8).data
        self._named = None if tuple(labels) == XYZ else JointStateCodec(labels)
        self.type = type_for(labels)

    def encode(self, stamp: int, values: object) -> bytes:
        """One message, from a number or an array with one number per label."""
        if self._named:
            return self._named.encode(stamp, values)
        return pack_stamp(stamp) + self._head + doubles(values)

    def decode(self, data: bytes) -> tuple[int, Array]:
        """The stamp, and the values in the order of the labels."""
        if self._named is None:
            reader = Reader(data)
            reader.string()
            return read_stamp(data), reader.doubles(len(XYZ)).copy()
        stamp, values, _, _ = self._named.decode(data)
        if values is None:
            raise InputError("position is empty")
        return stamp, values
