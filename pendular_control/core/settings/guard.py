"""Settings of the guard between the controller and the motors."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class GuardSettings:
    """The guard between the controller and the motors."""
