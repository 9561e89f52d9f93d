"""Saying how far the first start has come. A start that compiles nothing says nothing."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from time import monotonic
from typing import Any

from numba.core import event

from pendular_control.numerics.compiled import KERNELS

PERIOD = 2.0  # s between lines, at least


def _to_stderr(line: str) -> None:
    with suppress(OSError):  # a reader that has gone must not stop the robot from starting
        print(line, file=sys.stderr, flush=True)


class _Reporter(event.Listener):
    """Numba tells it of each function that is compiled, and of none that is found on disk."""

    def __init__(self, say: Callable[[str], object], skipped: tuple[str, ...]) -> None:
        self._say, self._skipped = say, skipped
        self._due: list[Any] = []
        self._began = self._said = 0.0

    def on_start(self, compiling: Any) -> None:
        if not self._due and compiling.data["dispatcher"].py_func in KERNELS:
            wanted = (each for each in KERNELS if not each.__module__.startswith(self._skipped))
            self._due = [kernel for kernel in wanted if not KERNELS[kernel]]
            self._began = self._said = monotonic()
            self._say("First start: compiling for this computer. This happens only once.")

    def on_end(self, compiled: Any) -> None:
        last, now = compiled.data["dispatcher"].py_func, monotonic()
        if last in self._due and now - self._said >= PERIOD:
            self._said = now
            done = sum(bool(KERNELS[kernel]) or kernel is last for kernel in self._due)
            self._say(f"Compiling: {done} of {len(self._due)} kernels")

    def finish(self) -> None:
        if self._due:
            self._say(f"Compiled in {monotonic() - self._began:.0f} s.")


@contextmanager
def showing_progress(
    say: Callable[[str], object] = _to_stderr, skipped: tuple[str, ...] = ()
) -> Iterator[None]:
    """Report on what is compiled within, out of all imported kernels but the `skipped` modules'."""
    reporter = _Reporter(say, skipped)
    with event.install_listener("numba:compile", reporter):
        yield
    reporter.finish()
