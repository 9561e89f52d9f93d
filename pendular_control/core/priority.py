"""Real-time scheduling, which keeps plots and other programs out of the loop's way. Linux only."""

from __future__ import annotations

import ctypes
import os
import re
import resource
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

_MCL_CURRENT, _MCL_ONFAULT = 1, 4  # of Linux's mlockall
# Fast DDS names its receivers after their ports, of which RTPS gives the odd ones to users' data.
_RECEIVER = re.compile(r"dds\.udp\.\d*[13579]|recvUC")  # the second is Cyclone's


def receiver_threads() -> list[int]:
    """The ids of the middleware's threads that receive messages, as far as their names tell.

    Those that discover other nodes are left out: they can work for tens of milliseconds on end.
    """
    found = []
    for name in Path("/proc/self/task").glob("*/comm"):
        with suppress(OSError):  # it has ended since
            if _RECEIVER.fullmatch(name.read_text(encoding="utf-8").strip()):
                found.append(int(name.parent.name))
    return found


def prioritise(threads: Iterable[int], priority: int) -> str:
    """Put `threads` under SCHED_FIFO. Returns why that cannot be done, or an empty string."""
    if not hasattr(os, "sched_setscheduler"):
        return "this system has no real-time scheduler"
    policy = os.SCHED_FIFO | os.SCHED_RESET_ON_FORK  # a viewer's thread must not inherit it
    try:
        for thread in threads:
            with suppress(ProcessLookupError):  # it has ended since
                os.sched_setscheduler(thread, policy, os.sched_param(priority))
    except PermissionError:
        return f"it is not permitted; `ulimit -r` must be at least {priority}"
    return ""


def lock_memory() -> None:
    """Where that is allowed, keep each page that has been used from being paged out."""
    unlimited = resource.getrlimit(resource.RLIMIT_MEMLOCK)[0] == resource.RLIM_INFINITY
    if unlimited or os.geteuid() == 0:
        ctypes.CDLL(None).mlockall(_MCL_CURRENT | _MCL_ONFAULT)
