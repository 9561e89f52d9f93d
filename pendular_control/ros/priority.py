"""Which of a node's threads run at real-time priority, and how an overloaded graph gives way."""

from __future__ import annotations

import math
import re
from contextlib import suppress
from pathlib import Path

_RECEIVER = re.compile(r"dds\.udp\.(\d+)")  # Fast DDS names these threads after their ports
STARVED = 0.015  # s of waiting for a core in one turn, which is longer than a plan's usual period
URGENT, FRUGAL = 1.0, 3.0  # s for which the two answers to that last


def carries_data(thread: int) -> bool:
    """False for the middleware's threads that only discover other nodes, or keep time.

    When a program with many topics starts, those work for tens of milliseconds on end.
    """
    name = ""
    with suppress(OSError):
        name = Path(f"/proc/self/task/{thread}/comm").read_text(encoding="utf-8").strip()
    if receiver := _RECEIVER.fullmatch(name):
        return int(receiver[1]) % 2 == 1  # RTPS gives discovery the even ports
    return not name.startswith("dds.")


def time_queued() -> float:
    """The seconds that this thread has spent waiting for a core, or 0 if Linux does not say."""
    try:
        with open("/proc/thread-self/schedstat", "rb", buffering=0) as file:
            return int(file.read(64).split()[1]) / 1e9
    except OSError:
        return 0.0


class Starvation:
    """Tells a node that ranks below the loop when the loop leaves it too little of the cores.

    A late sample costs the robot little, but a missing plan drops it. So the node is `urgent` for
    a while, and ranks with the loop. It stays `frugal` for longer, and leaves out its extras, until
    it has shown that it gets by at its own rank.
    """

    def __init__(self) -> None:
        self.count = 0
        self.urgent = self.frugal = False
        self._queued, self._starved_at = math.inf, -math.inf

    def follow(self, queued: float, now: float) -> None:
        """Call it once a turn, with `time_queued()` and a steady clock."""
        if queued - self._queued > STARVED:
            self.count, self._starved_at = self.count + 1, now
        self._queued, since = queued, now - self._starved_at
        self.urgent, self.frugal = since < URGENT, since < FRUGAL


class Throttle:
    """Thins out the samples while the loop is behind.

    With several samples under way, the loop's nodes would fill every core, and the planner, which
    ranks lower, would not run at all.
    """

    def __init__(self) -> None:
        self.left_out = 0
        self._late = 0  # samples in a row

    def leaves_out(self, late: bool) -> bool:
        """Whether to skip a sample, which is `late` if the last one sent has no answer yet.

        It is never two in a row, since the answer may have been lost.
        """
        self._late = self._late + 1 if late else 0
        skip = late and self._late % 2 == 0
        self.left_out += skip
        return skip
