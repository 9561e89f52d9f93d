"""Which of a node's threads run at real-time priority."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path

_RECEIVER = re.compile(r"dds\.udp\.(\d+)")  # Fast DDS names these threads after their ports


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
