"""Shapes to draw over the robot, in a form that MuJoCo and RViz can both take."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from pendular_control.core.types import Array


@dataclass(frozen=True, slots=True)
class Shapes:
    """Any number of shapes of one kind and colour."""

    name: str
    kind: Literal["arrows", "lines", "spheres"]
    points: Array  # (N, 3) centres of spheres, or (N, 2, 3) starts and ends
    size: float  # m, the diameter of a sphere, line or shaft
    rgba: tuple[float, float, float, float]
