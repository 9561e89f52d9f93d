"""The ground as the camera has seen it: safe places to stand, on a `HeightMap`."""

from __future__ import annotations

import cmath
import math
from typing import NamedTuple

import numpy as np

from pendular_control.core.config import Config
from pendular_control.core.records import Record, Records
from pendular_control.core.seams import Patches
from pendular_control.core.types import Array, State
from pendular_control.model.robot_model import RobotModel
from pendular_control.numerics.compiled import inner, kernel
from pendular_control.numerics.vectors import ZERO, Vec3, clamp, norm, row, store
from pendular_control.terrain.felt import FeltPlane
from pendular_control.terrain.height_map import EDGE, SAFE, STEP, UNKNOWN, Grid, HeightMap, cell_at

SEARCH_AHEAD, SEARCH_ASIDE = 11, 7  # cells around a wanted place, in which a safe one is sought
ROOM = 4  # cells to each side, the most that a patch spans
# A flaw is the square of the detour, in cells, that it is worth to avoid it.
KNEE_FLAW, STRETCH_FLAW = 120.0, 60.0
KNEE_RADIUS = 0.035  # m, with room for error
KNEE_ARC = 0.2  # rad between the places of a swinging knee that are tried
WAITING = 0.85  # share of a leg's length at which a hip stays above a step down
STRETCHED = 0.9  # share of its length to which a leg reaches
LEVEL = 0.1  # gradient below which a surface is taken to be level
ANCHORING = 0.15  # s in which the map's height follows the planted feet
WORST_MISS = 0.03  # m; a foot that is further off the map counts for no more than this


class Search(Record):
    """What a search needs besides the map."""

    length: float  # the robot's scale of length
    foot_radius: float
    max_step: float
    max_gap: float
    among_steps: bool  # unknown ground is likely the shadow of a step
    lift: float  # m to add to the map's heights, which undoes the drift of odometry


Ground = tuple[Search, Grid]


class Limb(NamedTuple):
    """A leg as it will be when its foot lands."""

    hip: Vec3
    knee: complex  # the direction in which the knee points
    link: float  # m of thigh or calf; zero leaves the leg out of account


NO_LIMB = Limb(ZERO, 0j, 0.0)


@inner
def felt_height(state: State, place: complex, foot_radius: float) -> float:
    """The z of the plane that the feet have felt."""
    normal, point = state.ground_normal, state.ground_point
    rise = normal[0] * (place.real - point[0]) + normal[1] * (place.imag - point[1])
    return float(point[2] - (rise + foot_radius) / normal[2])


@inner
def anchor(search: Search, grid: Grid, state: State, dt: float) -> None:
    """Raise or lower the map until it passes under the planted feet."""
    most = WORST_MISS * search.length
    for leg in range(4):
        x, y, z = row(state.foot_position, leg)
        footing, height = cell_at(grid, complex(x, y))
        if footing == SAFE and state.contact[leg] > 0.8:
            miss = z - search.foot_radius - height - search.lift
            search.lift += clamp(miss, -most, most) * dt / (2 * ANCHORING + dt)


@inner
def _flaw(search: Search, grid: Grid, place: complex, level: float, limb: Limb) -> float:
    """What speaks against a place. It is infinite where there is no footing near `level`."""
    footing, height = cell_at(grid, place)
    if footing != SAFE or abs(height + search.lift - level) > search.max_step:
        return math.inf
    if not limb.link:
        return 0.0
    # In the leg's plane, as towards the knee + i up, from the foot.
    up = limb.hip.z - height - search.lift - search.foot_radius
    down = height + search.lift < level - 2 * STEP * search.length
    if down:  # the body waits for such a step, as high as the leg allows
        up = max(up, 2 * WAITING * limb.link)
    hip = complex(((complex(limb.hip.x, limb.hip.y) - place) * limb.knee.conjugate()).real, up)
    length = max(abs(hip), 1e-6)
    knee = hip * complex(0.5, -math.sqrt(max((limb.link / length) ** 2 - 0.25, 0.0)))
    flaw = STRETCH_FLAW * (length > 2 * STRETCHED * limb.link)
    thigh = (knee - hip) * (1 + KNEE_RADIUS * search.length / limb.link)
    for k in range(5 if down else 2):  # the shin, the knee, and where the knee has swung through
        point = hip + thigh * cmath.rect(1.0, KNEE_ARC * (k - 1)) if k else knee / 2
        footing, under = cell_at(grid, place + point.real * limb.knee)
        step = under - height - search.foot_radius
        if footing >= EDGE and step > max(point.imag, STEP * search.length):
            return flaw + KNEE_FLAW
    return flaw


@inner
def nearest_safe(
    search: Search, grid: Grid, wanted: complex, level: float, ahead: complex, limb: Limb
) -> tuple[complex, float]:
    """The best place within a step of the height `level`, and its flaw, infinite if there is none.

    `ahead` is the heading.
    """
    best, flaw = wanted, _flaw(search, grid, wanted, level, limb)
    least = flaw
    if flaw == 0 or (cell_at(grid, wanted)[0] == UNKNOWN and not search.among_steps):
        return best, flaw
    for i in range(-SEARCH_AHEAD, SEARCH_AHEAD + 1):
        for j in range(-SEARCH_ASIDE, SEARCH_ASIDE + 1):
            detour = i * i + 2.0 * j * j  # a leg has less room sideways
            if detour < least:
                place = wanted + grid.side * complex(i, j) * ahead
                there = _flaw(search, grid, place, level, limb)
                if detour + there < least:
                    best, flaw, least = place, there, detour + there
    return best, flaw


@inner
def grow_room(
    search: Search, grid: Grid, centre: complex, ahead: complex, limb: Limb, room: Array
) -> None:
    """Push out the sides of a rectangle, for as long as all in it is as good as its centre."""
    level = cell_at(grid, centre)[1] + search.lift
    flaw = _flaw(search, grid, centre, level, limb)
    room[0, 0] = room[0, 1] = room[1, 0] = room[1, 1] = 0.0
    for _ in range(ROOM):
        for axis in range(2):
            for end in range(2):
                further, clear = room[axis, end] + 2 * end - 1, True
                for along in range(int(room[1 - axis, 0]), int(room[1 - axis, 1]) + 1):
                    offset = complex(along, further) if axis else complex(further, along)
                    place = centre + grid.side * offset * ahead
                    clear = clear and _flaw(search, grid, place, level, limb) <= flaw
                if clear:
                    room[axis, end] = further
    for axis in range(2):
        for end in range(2):
            room[axis, end] *= grid.side


@inner
def _gradient(grid: Grid, place: complex, axis: complex) -> float:
    """The gentler of those to either side, so that a small step is not taken for a slope."""
    span, here = 3 * grid.side, cell_at(grid, place)[1]
    before, low = cell_at(grid, place - span * axis)
    after, high = cell_at(grid, place + span * axis)
    first, second = (here - low) / span, (high - here) / span
    if min(before, after) < EDGE or first * second <= 0 or min(abs(first), abs(second)) < LEVEL:
        return 0.0
    return (
        (first + second) / 2
        if abs(first - second) < 2 * LEVEL
        else min(first / second, 1.0) * second
    )


@inner
def normal_at(grid: Grid, place: complex) -> Vec3:
    upward = Vec3(-_gradient(grid, place, 1 + 0j), -_gradient(grid, place, 1j), 1.0)
    return upward / norm(upward)


@kernel
def _mend(
    memory: Records[Search], grids: Records[Grid], heading: float, patches: tuple[Array, ...]
) -> None:
    """Move the felt plane's patches onto safe ground, where there is any."""
    search, grid, ahead = memory[0], grids[0], cmath.rect(1.0, heading)
    centres, normals, room, seen = patches
    for k in range(len(seen)):
        wanted = complex(centres[k, 0], centres[k, 1])
        place, flaw = nearest_safe(search, grid, wanted, centres[k, 2], ahead, NO_LIMB)
        if flaw < math.inf:
            store(centres[k], Vec3(place.real, place.imag, cell_at(grid, place)[1] + search.lift))
            store(normals[k], normal_at(grid, place))
            grow_room(search, grid, place, ahead, NO_LIMB, room[k])
            seen[k] = 1.0


@kernel
def _raise(memory: Records[Search], grids: Records[Grid], points: Array, heights: Array) -> None:
    for k in range(len(heights)):
        footing, height = cell_at(grids[0], complex(points[k, 0], points[k, 1]))
        if footing >= EDGE:
            heights[k] = height + memory[0].lift


class SeenGround:
    """The `Terrain` of a robot with a camera. What has not been seen is the felt plane."""

    def __init__(self, config: Config, model: RobotModel) -> None:
        self.map, self._felt = HeightMap.blank(), FeltPlane(config, model)
        self.search = Search.new()
        self.search[0].length, self.search[0].foot_radius = model.scale.length, model.foot_radius
        self.configure(config)

    def configure(self, config: Config) -> None:
        """`config` is fitted to the robot."""
        search = self.search[0]
        search.max_step, search.max_gap = config.terrain.max_step, config.terrain.max_gap

    def height(self, state: State, points: Array) -> Array:
        heights = self._felt.height(state, points).copy()
        _raise(self.search, self.map.record, np.array(points, float, order="C"), heights)
        return heights

    def patches(self, state: State, points: Array, heading: float) -> Patches:
        patches = self._felt.patches(state, points, heading)
        _mend(self.search, self.map.record, float(heading), tuple(patches))
        return patches
