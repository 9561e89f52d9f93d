"""Settings of the ROS 2 nodes."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class RosSettings:
    """The ROS 2 nodes."""
