"""The one rule that orders `stand`, `estop` and every other request, wherever they arrive.

Requests travel on separate channels, so they overtake each other, and a suspended process gets
them late. So each is judged by the time at which it was made:

- A stop voids every request made before it.
- A request that is stale, or older than one that was obeyed, is refused.
- A stop is obeyed however late it comes, with one exception: it was made before a `clear_fault`,
  the robot has since obeyed a `stand` or `recover`, and all callers share one clock.
"""

from __future__ import annotations

import math

from pendular_control.core.errors import RefusedError

MAX_AGE = 1.0  # s; nobody expects a robot to move this long after they asked


class StopRule:
    """Times are seconds on one steady clock."""

    def __init__(self) -> None:
        self._stopped = self._obeyed = self._cleared = self._resumed = -math.inf

    def stop(self, time: float) -> None:
        """Void all that was asked up to `time`."""
        self._stopped = max(self._stopped, time)

    def check(self, made: float, now: float) -> None:
        """Raise `RefusedError` unless a request that is no stop may still be obeyed."""
        if abs(now - made) > MAX_AGE:
            when = f"{now - made:.1f} s ago" if made < now else f"{made - now:.1f} s from now"
            raise RefusedError(
                f"the request is stale: it is dated {when}. Ask again; if that is refused too, "
                "synchronise the two computers' clocks"
            )
        if min(made, now) <= self._stopped:
            raise RefusedError("a stop has voided this request; ask again")
        if made < self._obeyed:
            raise RefusedError("a later request has overtaken this one")

    def note_obeyed(self, service: str, made: float) -> None:
        """Say that a request which passed `check` was carried out."""
        self._obeyed = max(self._obeyed, made)
        if service == "clear_fault":
            self._cleared = made
        elif service in ("stand", "recover"):
            self._resumed = self._cleared

    def check_stop(self, made: float) -> None:
        """Raise `RefusedError` for a stop that has lapsed. All callers must share one clock."""
        if made < self._resumed:
            raise RefusedError("this stop is older than the clear_fault and stand that were obeyed")
