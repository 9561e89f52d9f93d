"""Logging from the loop. A terminal that is paused, or a pipe that is full, must not stall it."""

from __future__ import annotations

import select
from collections import deque
from typing import Any

_BACKLOG = 50  # lines; older ones are dropped
_STDERR = 2


class Log:
    """Keeps lines until the console can take them."""

    def __init__(self, logger: Any) -> None:
        self._logger = logger
        self._lines: deque[tuple[bool, str]] = deque(maxlen=_BACKLOG)

    def warning(self, text: str) -> None:
        self._lines.append((False, text))

    def error(self, text: str) -> None:
        self._lines.append((True, text))

    def write_one(self) -> None:
        """Write the oldest line, if that will not block."""
        if self._lines and select.select([], [_STDERR], [], 0)[1]:
            is_error, text = self._lines.popleft()
            if is_error:  # rclpy allows one severity for each line of source
                self._logger.error(text)
            else:
                self._logger.warning(text)
