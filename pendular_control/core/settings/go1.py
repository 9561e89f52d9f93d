"""Settings of the link to a real Go1."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Go1Settings:
    """The link to a real Go1."""
