"""What a user can say about a motion's file."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pendular_control.core.arguments import finite_array
from pendular_control.core.errors import InputError
from pendular_control.planar_leg.files.columns import CONVENTIONS, SIDES, choice
from pendular_control.planar_leg.files.headings import CLOCK_ROLES
from pendular_control.planar_leg.leg import JOINTS

JOINT_ROLES = (*CLOCK_ROLES, *JOINTS)
MOTION_ROLES = (*JOINT_ROLES, "pelvis_tilt", "hip_x", "hip_z")
FORCE_ROLES = ("force_x", "force_z", "cop_x", "cop_z")


@dataclass(frozen=True)
class ReadOptions:
    """Each field but the last is the flag of `pendular leg` with that name. None asks the file."""

    degrees: bool = False
    cutoff: float | None = None  # Hz, as in `Motion.from_samples`
    side: str | None = None  # "right" or "left"
    convention: str | None = None  # "model" or "clinical"
    stride_time: float | None = None  # s
    columns: Mapping[str, str] = field(default_factory=dict)  # each role's heading
    periodic: bool | None = None
    window: Sequence[float] | None = None  # the first and last time to keep, in s
    forces: str | Path | None = None  # another file, with the ground force
    plate: str | None = None  # the name of the force on this foot, or "none"
    hip_offset: Sequence[float] | None = None  # m from OpenSim's pelvis, forward and up
    rate: float | None = None  # Hz, of a table that numbers its frames
    # For `analyse_stance`, which places the body from the foot: the hip's angle is left as the
    # joint's own, and no path or force is read.
    on_foot: bool = False

    def __post_init__(self) -> None:
        choice("side", self.side, SIDES)
        choice("convention", self.convention, CONVENTIONS)
        for role in self.columns:
            choice("a column's role", role, MOTION_ROLES + FORCE_ROLES)
        offset = finite_array("hip_offset", (0, 0) if self.hip_offset is None else self.hip_offset)
        if offset.shape != (2,) or abs(offset).max() > 1:
            raise InputError("hip_offset must be two lengths in metres, forward and up")
        if self.window is not None:
            window = finite_array("window", self.window)
            if window.shape != (2,) or window[0] >= window[1]:
                raise InputError("window must be a start and a later end, in seconds")

    @property
    def span(self) -> tuple[float, float]:
        """The times to keep, in s."""
        return (-math.inf, math.inf) if self.window is None else (self.window[0], self.window[1])

    def mapped(self, roles: Sequence[str]) -> dict[str, str]:
        """The part of `columns` that is about these roles."""
        return {role: name for role, name in self.columns.items() if role in roles}
