"""A thread for work that may take longer than a turn of the loop."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Thread
from typing import Any

_PATIENCE = 2.0  # s for which the end of the process waits for a job, which may be a user's code


class Worker(Thread):
    """Does one job at a time, in order. Unlike in an executor, a hung job cannot block exit."""

    def __init__(self, name: str) -> None:
        super().__init__(name=name, daemon=True)
        self._jobs: SimpleQueue[tuple[Future[Any], Callable[..., Any], tuple[Any, ...]] | None]
        self._jobs = SimpleQueue()
        self._last: Future[Any] | None = None
        self.start()

    @property
    def idle(self) -> bool:
        """Whether every job has ended."""
        return self._last is None or self._last.done()

    def submit(self, function: Callable[..., Any], *arguments: object) -> Future[Any]:
        """Have `function` called."""
        self._last = outcome = Future[Any]()
        self._jobs.put((outcome, function, arguments))
        return outcome

    def run(self) -> None:
        for outcome, function, arguments in iter(self._jobs.get, None):
            try:
                outcome.set_result(function(*arguments))
            except Exception as error:
                outcome.set_exception(error)

    def close(self) -> None:
        """End the thread, once it has done its jobs."""
        self._jobs.put(None)
        self.join(_PATIENCE)
