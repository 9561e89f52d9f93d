"""Finding the IMU and foot readings that belong with a `joint_states` message."""

from __future__ import annotations

from collections import deque

from pendular_control.messages.cdr import read_stamp

DEPTH = 10  # samples kept while the estimator is held up
_MAX_SKEW = 20_000_000  # ns between the joints' stamp and that of a reading used with them
_HICCUP = 250_000_000  # ns for which a sensor may pause; the estimator calls it frozen sooner


class Readings:
    """The latest messages of a sensor that need not share the joints' rate or stamps."""

    def __init__(self) -> None:
        self._messages: deque[tuple[int, bytes]] = deque(maxlen=DEPTH)
        self._matched: tuple[int, bytes] | None = None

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
            skew, data = 0, self._messages[-1][1]
        else:
            skews = ((abs(own - stamp), data) for own, data in self._messages)
            skew, data = min(skews, default=(_MAX_SKEW + 1, b""))
        if skew > _MAX_SKEW:
            return None
        self._matched = stamp, data
        return data

    def stand_in(self, stamp: int) -> bytes | None:
        """The last message that was near enough, while the sensor pauses briefly."""
        paused = self._matched and 0 <= stamp - self._matched[0] <= _HICCUP
        return self._matched[1] if self._matched and paused else None
