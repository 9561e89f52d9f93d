"""The belief as the planner holds it: a `Terrain`, which a user's own can write to."""

from __future__ import annotations

import cmath
import math

import numpy as np

from pendular_control.core import plugins
from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.core.records import Records
from pendular_control.core.reference import Reference
from pendular_control.core.seams import Patches, Terrain
from pendular_control.core.types import Array, State
from pendular_control.model.robot_model import RobotModel
from pendular_control.numerics.compiled import kernel
from pendular_control.numerics.vectors import Vec3, row, store
from pendular_control.terrain.belief import Belief, height_at, normal_at, refresh
from pendular_control.terrain.footprints import Footprints, planar
from pendular_control.terrain.height_map import (
    CELL,
    CELLS,
    EDGE,
    LEVELS,
    SAFE,
    UNKNOWN,
    Grid,
    HeightMap,
    cell_at,
)
from pendular_control.terrain.steppability import NO_LIMB, best_foothold, grow_room
from pendular_control.terrain.tuned import write_tunings

LONGEST_LEG = 0.85  # share of a leg's length to which it may stretch
_ANYWHERE = 1e3  # m
_SAMPLED = (80, 0.1)  # cells along the window of a user's terrain, and s between two looks at it
_LEEWAY = 0.25 * np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])  # cells


@kernel
def _look_up(
    beliefs: Records[Belief],
    grids: Records[Grid],
    states: Records[State],
    heading: float,
    patches: tuple[Array, ...],
) -> None:
    """Move each centre onto the ground, and unless `heading` is NaN onto safe ground."""
    ground, ahead = (beliefs[0], grids[0]), cmath.rect(1.0, heading)
    centres, normals, room, seen = patches
    refresh(ground, states[0])
    for k in range(len(seen)):
        place = planar(row(centres, k))
        if not math.isnan(heading) and cell_at(grids[0], place)[0] != UNKNOWN:
            place = best_foothold(ground, place, ahead, NO_LIMB, 0.0)[0]
            if cell_at(grids[0], place)[0] == SAFE:
                grow_room(ground, place, ahead, NO_LIMB, room[k])
                seen[k] = 1.0
        store(centres[k], Vec3(place.real, place.imag, height_at(ground, place)))
        store(normals[k], normal_at(ground, place))


class BelievedGround:
    """The built-in `Terrain`. Locomotion reads `belief` and `map`, and its feet write to them."""

    def __init__(self, config: Config, model: RobotModel) -> None:
        self.belief, self._model = Belief.new(), model
        self._side = CELL * model.scale.length
        self.map = self._blank = self._seen = HeightMap.blank(side=self._side)
        self.failure = ""  # why there is no ground to walk on
        self.configure(config)
        self.reset()

    def configure(self, config: Config) -> None:
        """`config` is fitted to the robot."""
        belief, model, self._settings = self.belief[0], self._model, config.terrain
        write_tunings(belief, Belief, model.scale)
        belief.foot_radius = model.foot_radius
        belief.longest_leg = LONGEST_LEG * model.leg_length
        self.see(self._seen)

    def reset(self) -> None:
        """Forget the footprints."""
        self.belief[0].feet = Footprints.new()[0]
        write_tunings(self.belief[0].feet, Footprints, self._model.scale)

    def see(self, seen: HeightMap) -> None:
        """Take a camera's map."""
        self._seen, self.map = seen, seen if self._settings.use_map else self._blank

    def prepare(self, state: State) -> bool:
        """Call it before each plan. Returns whether there should be a fresh map, and is none."""
        is_fresh = abs(state.time - self.map.time) < self._settings.timeout
        return self.map is not self._blank and not is_fresh

    def confirm(self, state: State, reference: Reference) -> None:
        """Have the last word on the footholds. They were chosen on this very map."""

    @property
    def source(self) -> str:
        """Words that say whose ground it is, if it is not ours."""
        return ""

    def height(self, state: State, points: Array) -> Array:
        return self.patches(state, points, math.nan).centre[:, 2]

    def patches(self, state: State, points: Array, heading: float) -> Patches:
        count = len(points)
        room = np.tile([-_ANYWHERE, _ANYWHERE], (count, 2, 1))
        found = np.array(points, float, order="C"), np.empty((count, 3)), room, np.zeros(count)
        _look_up(self.belief, self.map.record, state.record, float(heading), found)
        return Patches(*found)


class SampledGround(BelievedGround):
    """A user's `Terrain` draws the map, in the place of a camera."""

    def __init__(self, config: Config, model: RobotModel, terrain: Terrain) -> None:
        self._terrain = terrain
        super().__init__(config, model)

    def see(self, seen: HeightMap) -> None:
        pass

    @property
    def source(self) -> str:
        return f"the terrain {type(self._terrain).__name__}"

    def prepare(self, state: State) -> bool:
        if not 0 <= state.time - self.map.time < _SAMPLED[1]:
            try:
                self.map, self.failure = self._sample(state), ""
            except Exception as error:
                self.failure = f"{self.source} raised {plugins.describe(error)}"
                self.map.record[0].time = state.time
        return False

    def confirm(self, state: State, reference: Reference) -> None:
        """A map is only as fine as its cells, so the feet go exactly where `patches` says."""
        places, regions = reference.footholds[:, 1:], reference.regions[:, 1:]
        try:
            centre, normal, room, seen = self._ask(state, places.reshape(-1, 3), reference.heading)
        except Exception as error:
            self.failure = f"{self.source} raised {plugins.describe(error)}"
            return
        centre, normal = centre.reshape(places.shape), normal.reshape(places.shape)
        near = np.linalg.norm((centre - places)[..., :2], axis=-1) < 2 * self._side
        chosen, room = near & (seen.reshape(near.shape) > 0), room.reshape(regions.shape)
        places[chosen, :2], reference.normals[:, 1:][chosen] = centre[chosen, :2], normal[chosen]
        regions[chosen] = regions.clip(room[..., :1].clip(max=0), room[..., 1:].clip(0))[chosen]

    def _ask(self, state: State, points: Array, heading: float) -> Patches:
        parts = Patches(
            *(np.asarray(x, float) for x in self._terrain.patches(state, points, heading))
        )
        shapes = tuple((len(points), *shape) for shape in ((3,), (3,), (2, 2), ()))
        if tuple(part.shape for part in parts) != shapes:
            raise InputError(f"the parts of Patches must have the shapes {shapes}")
        known = parts.seen != 0
        if not np.isfinite([parts.centre[known], parts.normal[known]]).all() or any(
            np.isnan(part).any() for part in (parts.room[known], parts.seen)
        ):
            raise InputError("its patches are not finite")
        return parts

    def _sample(self, state: State) -> HeightMap:
        """A cell is safe if a patch has its centre there, or on its border."""
        drawn, side, size = HeightMap.blank(state.time, side=self._side), self._side, _SAMPLED[0]
        grid, lead = drawn.record[0], (state.velocity[:2] / side / 2).clip(-size / 4, size / 4)
        corner = np.rint(state.position[:2] / side + lead - size / 2) * side
        grid.corner[:] = *corner, state.ground_point[2]
        points = grid.corner + side * np.c_[np.argwhere(np.ones((size, size))) + 0.5, [0] * size**2]
        heights = np.asarray(self._terrain.height(state, points.copy()), float)
        if heights.shape != (len(points),) or not np.isfinite(heights).all():
            raise InputError("its heights are not one finite number for each point")
        points[:, 2] = heights
        heading = math.atan2(state.rotation[1, 0], state.rotation[0, 0])
        patches = self._ask(state, points, heading)
        levels = np.rint((heights - grid.corner[2]) * LEVELS / side).clip(-3e4, 3e4)
        grid.height[:size, :size] = levels.reshape(size, size)
        grid.footing[:size, :size] = EDGE * (patches.seen > 0).reshape(size, size)
        centres = (patches.centre[patches.seen > 0, :2] - corner) / side
        cells = np.floor(centres + _LEEWAY[:, None]).reshape(-1, 2)
        i, j = cells[((cells >= 0) & (cells < min(size, CELLS))).all(axis=1)].astype(int).T
        grid.footing[i, j] = SAFE
        return drawn
