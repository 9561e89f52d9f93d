"""How far the planner may move each foothold."""

from __future__ import annotations

import numpy as np

from pendular_control.core.compiled import kernel
from pendular_control.core.types import Array
from pendular_control.core.vectors import add, clamp, dot, row, scale, store, subtract
from pendular_control.planning.gait import SPELLS

MAX_SHIFT = 0.1  # m from the nominal foothold, which keeps it within the leg's reach
RETARGETING = 15.0  # m/s²: a foot that lands in t seconds can move its target by this times t²


@kernel
def limit_shifts(
    places: Array,
    swing_points: Array,
    liftoff: Array,
    touchdown: Array,
    axes: Array,
    movable: bool,
) -> Array:
    """Pull the next footholds in `places` to where swinging feet can still get.

    Returns the bounds of a further shift along the first two ground `axes`, as
    (4, SPELLS, 2, 2): lower then upper. They are all zero unless `movable`.
    """
    bounds = np.zeros((4, SPELLS, 2, 2))
    for leg in range(4):
        for spell in range(1, SPELLS):
            for axis in range(2):
                low, high = (-MAX_SHIFT, MAX_SHIFT) if movable else (0.0, 0.0)
                if spell == 1 and liftoff[leg] < 0:
                    place = row(places[leg], spell)
                    aim = dot(subtract(row(swing_points[leg], 2), place), row(axes, axis))
                    reach = RETARGETING * touchdown[leg] ** 2
                    low, high = (
                        clamp(low, aim - reach, aim + reach),
                        clamp(high, aim - reach, aim + reach),
                    )
                    nearest = clamp(0.0, low, high)
                    store(places[leg, spell], add(place, scale(nearest, row(axes, axis))))
                    low, high = low - nearest, high - nearest
                bounds[leg, spell, axis, 0], bounds[leg, spell, axis, 1] = low, high
    return bounds
