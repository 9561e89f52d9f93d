"""Compiling on a second core. Numba holds one lock for a whole process, so that takes another."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from subprocess import DEVNULL
from typing import Any

from numba.core import event


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Starter(event.Listener):
    def __init__(self, script: str) -> None:
        self._script = f"import sys; sys.path[:] = sys.argv[1:]\n{script}"
        self.process: subprocess.Popen[bytes] | None = None

    def on_start(self, compiling: Any) -> None:
        if not self.process and usable_cores() > 1:
            words = [sys.executable, "-c", self._script, *sys.path]
            with suppress(OSError):
                self.process = subprocess.Popen(
                    words, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL
                )

    def on_end(self, compiled: Any) -> None:
        pass


@contextmanager
def compiling_beside(script: str) -> Iterator[None]:
    """If a kernel has to be compiled within, run `script` meanwhile to put others in the cache.

    Nothing depends on it: what it has not compiled by the time of need is compiled here.
    """
    starter = _Starter(script)
    try:
        with event.install_listener("numba:compile", starter):
            yield
    finally:
        if starter.process:
            starter.process.kill()
            starter.process.wait()
