"""The ground as the camera has seen it: safe places to stand, on a `HeightMap`."""

from __future__ import annotations

import cmath
import math

import numpy as np

from pendular_control.core.config import Config
from pendular_control.core.records import Cell, Record, layout, new_cell
from pendular_control.core.seams import Patches
from pendular_control.core.types import Array, State
from pendular_control.model.resting import resting_state
from pendular_control.model.robot_model import RobotModel
from pendular_control.numerics.compiled import inner, kernel
from pendular_control.numerics.vectors import Vec3, Vector, clamp, norm, row, store
from pendular_control.terrain.felt import FeltPlane
from pendular_control.terrain.height_map import EDGE, SAFE, UNKNOWN, HeightMap, cell_at

SEARCH_AHEAD, SEARCH_ASIDE = 11, 7  # cells around a wanted place, in which a safe one is sought
ROOM = 4  # cells to each side, the most that a patch spans
SHIN = ((0.07, 0.07), (0.13, 0.12))  # m towards the knee, and the height that a shin has there
SHIN_COST = 40.0  # cells² of detour that it is worth to keep a shin clear, at each of those
LEVEL = 0.1  # gradient below which a surface is taken to be level
ANCHORING = 0.15  # s in which the map's height follows the planted feet
WORST_MISS = 0.03  # m; a foot that is further off the map counts for no more than this

# What a search needs besides the map.
SEARCH = layout(
    length=float,  # the robot's scale of length
    foot_radius=float,
    max_step=float,
    lift=float,  # m to add to the map's heights, which undoes the drift of odometry
)


@inner
def felt_height(state: Record, place: complex, foot_radius: float) -> float:
    """The z of the plane that the feet have felt."""
    normal, point = state.ground_normal, state.ground_point
    rise = normal[0] * (place.real - point[0]) + normal[1] * (place.imag - point[1])
    return float(point[2] - (rise + foot_radius) / normal[2])


@inner
def anchor(search: Record, grid: Record, state: Record, dt: float) -> None:
    """Raise or lower the map until it passes under the planted feet."""
    most = WORST_MISS * search.length
    for leg in range(4):
        x, y, z = row(state.foot_position, leg)
        footing, height = cell_at(grid, complex(x, y))
        if footing == SAFE and state.contact[leg] > 0.8:
            miss = z - search.foot_radius - height - search.lift
            search.lift += clamp(miss, -most, most) * dt / (2 * ANCHORING + dt)


@inner
def _flaw(search: Record, grid: Record, place: complex, level: float, knee: complex) -> float:
    """What speaks against a place, in cells². It is infinite for no footing near `level`."""
    footing, height = cell_at(grid, place)
    if footing != SAFE or abs(height + search.lift - level) > search.max_step:
        return math.inf
    flaw = 0.0
    for back, up in SHIN:
        footing, behind = cell_at(grid, place + back * search.length * knee)
        flaw += SHIN_COST * (footing >= EDGE and behind - height > up * search.length)
    return flaw


@inner
def nearest_safe(
    search: Record, grid: Record, wanted: complex, level: float, ahead: complex, knee: complex
) -> tuple[complex, float]:
    """The best place within a step of the height `level`, and its flaw, infinite if there is none.

    `ahead` is the heading, and `knee` the direction in which the shin leans, or zero.
    """
    best, flaw = wanted, _flaw(search, grid, wanted, level, knee)
    least = flaw
    if flaw == 0 or cell_at(grid, wanted)[0] == UNKNOWN:
        return best, flaw
    for i in range(-SEARCH_AHEAD, SEARCH_AHEAD + 1):
        for j in range(-SEARCH_ASIDE, SEARCH_ASIDE + 1):
            detour = i * i + 2.0 * j * j  # a leg has less room sideways
            if detour < least:
                place = wanted + grid.side * complex(i, j) * ahead
                there = _flaw(search, grid, place, level, knee)
                if detour + there < least:
                    best, flaw, least = place, there, detour + there
    return best, flaw


@inner
def grow_room(
    search: Record, grid: Record, centre: complex, ahead: complex, knee: complex, room: Array
) -> None:
    """Push out the sides of a rectangle, for as long as all in it is as good as its centre."""
    level = cell_at(grid, centre)[1] + search.lift
    flaw = _flaw(search, grid, centre, level, knee)
    room[0, 0] = room[0, 1] = room[1, 0] = room[1, 1] = 0.0
    for _ in range(ROOM):
        for axis in range(2):
            for end in range(2):
                further, clear = room[axis, end] + 2 * end - 1, True
                for along in range(int(room[1 - axis, 0]), int(room[1 - axis, 1]) + 1):
                    offset = complex(along, further) if axis else complex(further, along)
                    place = centre + grid.side * offset * ahead
                    clear = clear and _flaw(search, grid, place, level, knee) <= flaw
                if clear:
                    room[axis, end] = further
    for axis in range(2):
        for end in range(2):
            room[axis, end] *= grid.side


@inner
def _gradient(grid: Record, place: complex, axis: complex) -> float:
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
def normal_at(grid: Record, place: complex) -> Vector:
    upward = Vec3(-_gradient(grid, place, 1 + 0j), -_gradient(grid, place, 1j), 1.0)
    return upward / norm(upward)


@kernel
def _mend(memory: Cell, cell: Cell, heading: float, patches: tuple[Array, ...]) -> None:
    """Move the felt plane's patches onto safe ground, where there is any."""
    search, grid, ahead = memory[0], cell[0], cmath.rect(1.0, heading)
    centres, normals, room, seen = patches
    for k in range(len(seen)):
        wanted = complex(centres[k, 0], centres[k, 1])
        place, flaw = nearest_safe(search, grid, wanted, centres[k, 2], ahead, 0j)
        if flaw < math.inf:
            store(centres[k], Vec3(place.real, place.imag, cell_at(grid, place)[1] + search.lift))
            store(normals[k], normal_at(grid, place))
            grow_room(search, grid, place, ahead, 0j, room[k])
            seen[k] = 1.0


@kernel
def _raise(memory: Cell, cell: Cell, points: Array, heights: Array) -> None:
    for k in range(len(heights)):
        footing, height = cell_at(cell[0], complex(points[k, 0], points[k, 1]))
        if footing >= EDGE:
            heights[k] = height + memory[0].lift


class SeenGround:
    """The `Terrain` of a robot with a camera. What has not been seen is the felt plane."""

    def __init__(self, config: Config, model: RobotModel) -> None:
        self.map, self._felt = HeightMap.blank(), FeltPlane(config, model)
        self.search = new_cell(SEARCH, length=model.scale.length, foot_radius=model.foot_radius)
        self.configure(config)
        state = resting_state(model)  # the kernels compile now, not while the robot moves
        self.height(state, state.foot_position)
        self.patches(state, state.foot_position, 0.0)

    def configure(self, config: Config) -> None:
        """`config` is fitted to the robot."""
        self.search["max_step"] = config.terrain.max_step

    def height(self, state: State, points: Array) -> Array:
        heights = self._felt.height(state, points).copy()
        _raise(self.search, self.map.cell, np.array(points, float, order="C"), heights)
        return heights

    def patches(self, state: State, points: Array, heading: float) -> Patches:
        patches = self._felt.patches(state, points, heading)
        _mend(self.search, self.map.cell, float(heading), tuple(patches))
        return patches
