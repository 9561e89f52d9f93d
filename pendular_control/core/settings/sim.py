"""Settings of the MuJoCo simulator and its scene."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class SimSettings:
    """The MuJoCo simulator and its scene."""
