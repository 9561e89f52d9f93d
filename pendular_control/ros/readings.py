"""Finding the IMU and foot readings that belong with a `joint_states` message."""

from __future__ import annotations

from collections import deque

from pendular_control.messages.cdr import read_stamp

DEPTH = 10  # samples kept while the estimator is held up
_MAX_SKEW = 20_000_000  # ns between the joints' stamp and that of a reading used with them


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
        skew, data = min(
            ((abs(own - stamp), data) for own, data in self._messages), default=(0, None)
        )
        return data if skew <= _MAX_SKEW else None
