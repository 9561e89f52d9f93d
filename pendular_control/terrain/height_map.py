"""The map that goes from the mapper to the planner, and how a kernel reads it."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pendular_control.core.records import Record, Records, array_field
from pendular_control.core.types import Array
from pendular_control.numerics.compiled import inner

CELLS = 160  # along x and along y of `odom`
CELL = 0.02  # m, for a Go1
LEVELS = 20  # heights are whole numbers, of which this many make the side of a cell
STEP = 0.03  # m between neighbouring cells, above which they are not one surface

# What a cell offers a foot. From `EDGE` on, it has a height.
UNKNOWN = 0  # never in view, and so walked blind
HIDDEN = 1  # in view, but nothing came back: a shadow or a hole
EDGE = 2  # at or beside a step
FRINGE = 3  # smooth, but beside a cell with no height, or seen only from afar
SAFE = 4


class Grid(Record):
    time: float  # of the last good scan
    corner: Array = array_field(3)  # the least x and y, and the z from which heights count
    side: float  # of a cell
    height: NDArray[np.int16] = array_field(CELLS, CELLS, dtype=np.int16)
    footing: NDArray[np.uint8] = array_field(CELLS, CELLS, dtype=np.uint8)


@dataclass(frozen=True, slots=True)
class HeightMap:
    """The ground around the robot, in `odom`. Nobody changes it once it is made."""

    record: Records[Grid]
    problem: str = ""  # why the newest scan was of no use

    @classmethod
    def blank(cls, time: float = -math.inf, problem: str = "", side: float = CELL) -> HeightMap:
        """A map on which all is unknown."""
        record = Grid.new()
        record[0].time, record[0].side = time, side
        return cls(record, problem)

    @property
    def time(self) -> float:
        return float(self.record[0].time)

    @property
    def side(self) -> float:
        return float(self.record[0].side)

    @property
    def footing(self) -> NDArray[np.uint8]:
        return self.record[0].footing

    def points(self, chosen: NDArray[np.bool_]) -> Array:
        """The centres of the cells that a mask chooses, shape (K, 3)."""
        heights = self.record[0].height[chosen] / LEVELS
        places = np.column_stack([np.argwhere(chosen) + 0.5, heights])
        return np.asarray(self.record[0].corner + self.side * places)


@inner
def cell_at(grid: Grid, place: complex) -> tuple[int, float]:
    """The footing and the height at x + i y."""
    i, j = (place.real - grid.corner[0]) / grid.side, (place.imag - grid.corner[1]) / grid.side
    if not (0 <= i < CELLS and 0 <= j < CELLS):
        return UNKNOWN, 0.0
    height = grid.corner[2] + grid.height[int(i), int(j)] * (grid.side / LEVELS)
    return int(grid.footing[int(i), int(j)]), height
