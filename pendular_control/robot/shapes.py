"""What is drawn, in a form that the page, MuJoCo and RViz can all take."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pendular_control.core.types import Array


@dataclass(frozen=True, slots=True)
class Shapes:
    """Any number of shapes of one kind and colour."""

    name: str
    kind: Literal["arrows", "lines", "spheres"]
    points: Array  # (N, 3) centres of spheres, or (N, 2, 3) starts and ends
    size: float  # m, the diameter of a sphere, line or shaft
    rgba: tuple[float, float, float, float]


class Mesh(NamedTuple):
    """A surface of one colour. Faces that meet at a crease share no vertex."""

    vertices: Array
    faces: NDArray[np.int64]
    rgba: tuple[float, ...]
