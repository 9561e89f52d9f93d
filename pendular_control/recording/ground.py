"""The ground that a run has seen, and where its feet were put."""

from __future__ import annotations

from collections import deque

import numpy as np

from pendular_control.core.plan import Plan
from pendular_control.core.types import Array
from pendular_control.terrain.height_map import SAFE, HeightMap

_SPACING = 1.0  # s between the maps that are kept
_MOST_MAPS, _MOST_FOOTHOLDS = 120, 20_000  # the newest are kept


class GroundLog:
    """It stays empty for a blind robot."""

    def __init__(self) -> None:
        self._maps: deque[Array] = deque(maxlen=_MOST_MAPS)
        self._footholds: deque[Array] = deque(maxlen=_MOST_FOOTHOLDS)
        self._time, self._stance = -np.inf, np.ones(4)

    def add_map(self, ground: HeightMap) -> None:
        if abs(ground.time - self._time) >= _SPACING:
            self._time = ground.time
            self._maps.append(ground.points(ground.footing == SAFE))

    def add_plan(self, plan: Plan) -> None:
        if self._maps:
            self._footholds.extend(plan.feet[0][plan.stance[0] > self._stance])
        self._stance = plan.stance[0].copy()

    @property
    def safe(self) -> Array:
        """The centres of the safe cells, oldest first, shape (N, 3)."""
        return np.concatenate([np.empty((0, 3)), *self._maps])

    @property
    def footholds(self) -> Array:
        """Where the plans had feet land, shape (K, 3)."""
        return np.reshape(self._footholds, (-1, 3))
