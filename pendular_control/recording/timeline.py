"""One steady clock from a robot's stamps, which may be missing, start again or leap."""

from __future__ import annotations

from collections import Counter, deque

from pendular_control.messages.cdr import NANOSECONDS

YOUNG = NANOSECONDS  # a first stamp below this is of a clock that began at zero
_DISORDER = NANOSECONDS // 20  # by which one topic's stamps may go back without a restart
_LEAP = 600 * NANOSECONDS  # a longer gap is a change of clock, and no pause
_CLOCKS = 8  # that are remembered, since a slow topic may still be on an old one


class Timeline:
    """Give it each topic's stamps in their order of arrival. Times are in nanoseconds.

    Time is the stamp itself until the clock breaks, and then goes on from where it was.
    """

    def __init__(self) -> None:
        self.now = 0  # the newest time
        self.breaks: list[int] = []  # the times at which the clock started again or leapt
        self.unstamped: Counter[str] = Counter()
        self._offsets: deque[int] = deque(maxlen=_CLOCKS)
        self._last: dict[str, int] = {}

    @property
    def started(self) -> bool:
        """Whether there has been a stamp other than zero."""
        return bool(self._offsets)

    def place(self, topic: str, stamp: int) -> int:
        """The time of a message. One whose stamp is zero gets the newest time."""
        if not stamp:
            self.unstamped[topic] += 1
            return self.now
        if not self._offsets:
            self._begin(stamp)
        time = stamp + self._offsets[0]
        if len(self._offsets) > 1:
            time = min((stamp + each for each in self._offsets), key=lambda t: abs(t - self.now))
        if time < self._last.get(topic, time) - _DISORDER or abs(time - self.now) > _LEAP:
            time = self.now
            self._offsets.appendleft(time - stamp)
            self.breaks.append(time)
        self._last[topic] = time
        if time > self.now:
            self.now = time
        return time

    def _begin(self, stamp: int) -> None:
        if 0 < stamp < YOUNG:  # the zeros so far were true
            self.unstamped.clear()
        self._offsets.append(-stamp if self.unstamped else 0)
        self.now = stamp + self._offsets[0]
