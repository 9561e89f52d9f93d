"""`scan`: the simulated lidar's ranges, as a `sensor_msgs/LaserScan`."""

from __future__ import annotations

import struct
from typing import TYPE_CHECKING

from pendular_control.core.types import Array
from pendular_control.messages.cdr import Writer, pack_stamp

if TYPE_CHECKING:
    from pendular_control.robot.sim.lidar import Lidar

_NO_INTENSITIES = Writer().count(0).data


class ScanCodec:
    """All beams are of one instant."""

    def __init__(self, lidar: Lidar, frame: str) -> None:
        angles, writer = lidar.angles, Writer().string(frame).align(4)
        fan = angles[0], angles[-1], angles[1] - angles[0]
        writer.data += struct.pack("<7f", *fan, 0.0, lidar.period, lidar.nearest, lidar.farthest)
        self._head = writer.count(len(angles)).data

    def encode(self, stamp: int, ranges: Array) -> bytes:
        """One message."""
        return pack_stamp(stamp) + self._head + ranges.astype("<f4").tobytes() + _NO_INTENSITIES
