"""From heights to a map: which cells a foot may stand on."""

from __future__ import annotations

import math

import numpy as np

from pendular_control.core.records import Cell
from pendular_control.core.types import Array
from pendular_control.numerics.compiled import inner, kernel
from pendular_control.terrain.height_map import (
    CELLS,
    EDGE,
    FRINGE,
    HIDDEN,
    LEVELS,
    SAFE,
    STEP,
    UNKNOWN,
)

SURE = 0.015  # m, the largest standard deviation of a safe cell's height
_BORDER = 2  # cells that stay unknown, so that every other has all its neighbours


@inner
def _between(near: float, far: float, other_near: float, other_far: float, step: float) -> float:
    """The height in a hole of one or two cells, between rays that met one surface; else NaN."""
    if abs(near - other_near) < step:
        return (near + other_near) / 2
    if math.isnan(other_near) and abs(near - other_far) < step:
        return (2 * near + other_far) / 3
    if math.isnan(near) and abs(far - other_near) < step:
        return (far + 2 * other_near) / 3
    return math.nan


@inner
def _filled(h: Array, i: int, j: int, step: float) -> float:
    if not math.isnan(h[i, j]):
        return float(h[i, j])
    along_x = _between(h[i - 1, j], h[i - 2, j], h[i + 1, j], h[i + 2, j], step)
    if not math.isnan(along_x):
        return along_x
    return _between(h[i, j - 1], h[i, j - 2], h[i, j + 1], h[i, j + 2], step)


@kernel
def grade(memory: Cell, floor: float, out: Cell) -> None:
    """Write a field into a blank map, with heights counted from `floor`.

    A safe cell is at least two cells from a step or a shadow.
    """
    field, grid = memory[0], out[0]
    size, unit = field.robot.scale.length, field.side / LEVELS
    grid.corner[0], grid.corner[1], grid.corner[2] = field.corner[0], field.corner[1], floor
    grid.side = field.side
    raw = np.zeros((CELLS, CELLS), np.uint8)
    for i in range(_BORDER, CELLS - _BORDER):
        for j in range(_BORDER, CELLS - _BORDER):
            if field.stamp[i, j] > -math.inf:
                height = _filled(field.height, i, j, STEP * size)
                raw[i, j] = HIDDEN if math.isnan(height) else SAFE
                if raw[i, j] == SAFE:
                    grid.height[i, j] = round(min(max((height - floor) / unit, -3e4), 3e4))
    rims, step = raw.copy(), int(STEP * size / unit)
    for i in range(_BORDER, CELLS - _BORDER):
        for j in range(_BORDER, CELLS - _BORDER):
            if raw[i, j] == SAFE:
                worst, level = SAFE, int(grid.height[i, j])
                for u, v in ((i - 1, j), (i + 1, j), (i, j - 1), (i, j + 1)):
                    if raw[u, v] == SAFE and abs(grid.height[u, v] - level) > step:
                        worst = EDGE
                    elif raw[u, v] == HIDDEN:
                        worst = min(worst, FRINGE)
                rims[i, j] = worst
    for i in range(_BORDER, CELLS - _BORDER):
        for j in range(_BORDER, CELLS - _BORDER):
            worst = int(rims[i, j])
            if worst > EDGE:
                if field.variance[i, j] > (SURE * size) ** 2 and not math.isnan(field.height[i, j]):
                    worst = FRINGE
                for u in range(i - 1, i + 2):
                    for v in range(j - 1, j + 2):
                        if rims[u, v] != UNKNOWN:
                            worst = min(worst, FRINGE if rims[u, v] == HIDDEN else int(rims[u, v]))
            grid.footing[i, j] = worst
