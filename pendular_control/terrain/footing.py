"""From heights to a map: which cells a foot may stand on."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from pendular_control.core.records import Records
from pendular_control.numerics.compiled import inner, kernel
from pendular_control.terrain.fusion import SURE, Field
from pendular_control.terrain.height_map import (
    CELL,
    CELLS,
    EDGE,
    FRINGE,
    HIDDEN,
    LEVELS,
    SAFE,
    STEP,
    Grid,
)

_BORDER = 2  # cells that stay unknown, so that every other has all its neighbours


@inner
def _across(field: Field, i: int, j: int, di: int, dj: int) -> float:
    """The height in a hole of one or two cells, between rays that met one surface; else NaN.

    Where the ground has been seen from close by, rays are so dense that two cells are a true slot.
    """
    size = field.robot.scale.length
    for back, ahead in ((1, 1), (1, 2), (2, 1)):
        u, v = i - back * di, j - back * dj
        first, second = field.height[u, v], field.height[i + ahead * di, j + ahead * dj]
        if not math.isnan(first + second):
            sparse = back + ahead == 2 or field.variance[u, v] > (SURE / 3 * size) ** 2
            if sparse and abs(first - second) < STEP * size:
                return float((ahead * first + back * second) / (back + ahead))
            break
    return math.nan


@inner
def _write_heights(field: Field, grid: Grid) -> None:
    """Fill small holes, and grade each cell by itself alone."""
    size, per_metre = field.robot.scale.length, LEVELS / field.side
    for i in range(_BORDER, CELLS - _BORDER):
        for j in range(_BORDER, CELLS - _BORDER):
            if field.stamp[i, j] > -math.inf:
                height, footing = field.height[i, j], SAFE
                if math.isnan(height):
                    height = _across(field, i, j, 1, 0)
                    height = _across(field, i, j, 0, 1) if math.isnan(height) else height
                elif field.variance[i, j] > (SURE * size) ** 2:
                    footing = FRINGE
                if math.isnan(height):
                    footing = HIDDEN
                else:
                    level = (height - grid.corner[2]) * per_metre + 0.5
                    grid.height[i, j] = math.floor(min(max(level, -3e4), 3e4))
                grid.footing[i, j] = footing


@inner
def _beside(grid: Grid, i: int, j: int, u: int, v: int, step: int) -> int:
    """The best that a cell with a height can be, given one neighbour."""
    other, apart = grid.footing[u, v], abs(int(grid.height[u, v]) - int(grid.height[i, j]))
    return EDGE if (other > HIDDEN) & (apart > step) else FRINGE if other <= HIDDEN else SAFE


@inner
def _find_rims(grid: Grid, step: int, rims: NDArray[np.uint8]) -> None:
    for i in range(1, CELLS - 1):
        for j in range(1, CELLS - 1):
            along_x = min(_beside(grid, i, j, i - 1, j, step), _beside(grid, i, j, i + 1, j, step))
            along_y = min(_beside(grid, i, j, i, j - 1, step), _beside(grid, i, j, i, j + 1, step))
            rims[i, j] = min(along_x, along_y) if grid.footing[i, j] > HIDDEN else SAFE


@kernel
def grade(memory: Records[Field], floor: float, out: Records[Grid]) -> None:
    """Write a field into a blank map, with heights counted from `floor`.

    Two cells lie between a safe one and any step, shadow or unknown ground.
    """
    field, grid = memory[0], out[0]
    grid.corner[0], grid.corner[1], grid.corner[2] = field.corner[0], field.corner[1], floor
    grid.side, rims = field.side, np.full((CELLS, CELLS), SAFE, np.uint8)
    _write_heights(field, grid)
    _find_rims(grid, round(STEP / CELL * LEVELS), rims)
    for i in range(1, CELLS - 1):
        for j in range(1, CELLS - 1):
            worst = grid.footing[i, j]
            for u in range(-1, 2):
                worst = min(worst, rims[i + u, j - 1], rims[i + u, j], rims[i + u, j + 1])
            grid.footing[i, j] = worst
