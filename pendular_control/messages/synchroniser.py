"""Finding the IMU and foot readings that belong with a `joint_states`, live or in a replay."""

from __future__ import annotations

from collections import deque

from pendular_control.core.types import Sensors
from pendular_control.messages.cdr import read_stamp
from pendular_control.messages.robot import RobotCodec

DEPTH = 10  # samples kept while the estimator is held up
_MAX_SKEW = 20_000_000  # ns between the joints' stamp and that of a reading used with them
_HICCUP = 250_000_000  # ns for which a sensor may pause; the estimator calls it frozen sooner


class Readings:
    """The latest messages of a sensor that need not share the joints' rate or stamps."""

    def __init__(self) -> None:
        self._messages: deque[tuple[int, bytes]] = deque(maxlen=DEPTH)

    def add(self, data: bytes) -> bool:
        """Keep one message, and return True. Raises `InputError` if it has no readable stamp."""
        self._messages.append((read_stamp(data), data))
        return True

    def has(self, stamp: int) -> bool:
        """Whether the newest message has exactly this stamp."""
        return bool(self._messages) and self._messages[-1][0] == stamp

    def nearest(self, stamp: int) -> bytes | None:
        """The message closest to `stamp`, unless even that is too far from it."""
        if self.has(stamp):
            return self._messages[-1][1]
        skews = ((abs(own - stamp), data) for own, data in self._messages)
        skew, data = min(skews, default=(_MAX_SKEW + 1, b""))
        return data if skew <= _MAX_SKEW else None


class Synchroniser:
    """Add to `imu` and `feet` what has come, then ask for the sample."""

    def __init__(self, codec: RobotCodec) -> None:
        self.imu, self.feet = Readings(), Readings()
        self.matched = False  # whether the last sample had an IMU reading of its own time
        self._codec = codec
        self._last: tuple[int, bytes] | None = None

    def sample(self, stamp: int, joint_states: bytes) -> Sensors | None:
        """None without an IMU. While that pauses briefly, its last reading stands in."""
        imu = self.imu.nearest(stamp)
        self.matched = imu is not None
        if imu is not None:
            self._last = stamp, imu
        if self._last is None or not 0 <= stamp - self._last[0] <= _HICCUP:
            return None
        return self._codec.decode_sensors(joint_states, self._last[1], self.feet.nearest(stamp))
