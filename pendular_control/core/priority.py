"""Real-time scheduling, which keeps plots and other programs out of the loop's way. Linux only."""

from __future__ import annotations

import ctypes
import os
import resource
from collections.abc import Iterable
from contextlib import suppress

_MCL_CURRENT = 1  # of Linux's mlockall


def own_threads() -> list[int]:
    """The ids of this process's threads."""
    try:
        return [int(name) for name in os.listdir("/proc/self/task")]
    except OSError:
        return []


def prioritise(threads: Iterable[int], priority: int) -> str:
    """Put `threads` under SCHED_FIFO. Returns why that cannot be done, or an empty string."""
    if not hasattr(os, "sched_setscheduler"):
        return "this system has no real-time scheduler"
    if len(os.sched_getaffinity(0)) < 2:
        return "on a single core it would starve everything else"
    policy = os.SCHED_FIFO | os.SCHED_RESET_ON_FORK  # a viewer's thread must not inherit it
    try:
        for thread in threads:
            with suppress(ProcessLookupError):  # it has ended since
                os.sched_setscheduler(thread, policy, os.sched_param(priority))
    except PermissionError:
        return f"it is not permitted; `ulimit -r` must be at least {priority}"
    return ""


def lock_memory() -> None:
    """Where that is allowed, keep code that seldom runs from being paged out, and then awaited."""
    unlimited = resource.getrlimit(resource.RLIMIT_MEMLOCK)[0] == resource.RLIM_INFINITY
    if unlimited or os.geteuid() == 0:
        ctypes.CDLL(None).mlockall(_MCL_CURRENT)
