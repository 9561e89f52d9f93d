"""One belief about the ground: bounds on its height, from the map and from the feet.

Without a camera the map is blank, and nothing else differs.
"""

from __future__ import annotations

from pendular_control.core.records import Record
from pendular_control.core.types import State
from pendular_control.numerics.compiled import inner, outlined
from pendular_control.numerics.vectors import Vec3, norm, row, within
from pendular_control.terrain.footprints import (
    Footprints,
    felt_bounds,
    note_print,
    planar,
    summarise,
)
from pendular_control.terrain.height_map import EDGE, SAFE, Grid, cell_at
from pendular_control.terrain.tuned import tuned

SURE_CONTACT = 0.8  # the probability from which a foot is taken to bear weight


class Belief(Record):
    anchoring: float = tuned(0.3, "s")  # in which the map's height follows a planted foot
    knee_radius: float = tuned(0.035, "m")  # with room for error
    # A flaw of a foothold counts as much as a detour of this length.
    collision_flaw: float = tuned(0.125, "m")  # a shin or a knee would strike the ground
    stretch_flaw: float = tuned(0.031, "m")  # the leg would not reach
    doubt_flaw: float = tuned(0.42)  # for each metre between the bounds of its height
    longest_leg: float  # m from the hip to the foot's centre
    foot_radius: float
    max_step: float  # as locomotion finds it from its limits
    feet: Footprints
    map_offset: float  # m to add to the map's heights, which undoes the drift of odometry


Ground = tuple[Belief, Grid]


@outlined
def bounds_at(ground: Ground, place: complex) -> tuple[int, float, float]:
    """The map's footing, and the likely bounds on the ground's height."""
    belief, grid = ground
    footing, height = cell_at(grid, place)
    if footing < EDGE:
        low, high = felt_bounds(belief.feet, place)
        return footing, low, high
    height, error = height + belief.map_offset, belief.feet.map_error
    if error > 2 * belief.feet.noise:  # the feet have found it wrong, so they may narrow it down
        low, high = felt_bounds(belief.feet, place)
        if low <= height + error and high >= height - error:
            return footing, max(low, height - error), min(high, height + error)
        return footing, height - error, height + error
    return footing, height, height


@inner
def height_at(ground: Ground, place: complex) -> float:
    _, low, high = bounds_at(ground, place)
    return (low + high) / 2


@outlined
def note_stance(ground: Ground, state: State, leg: int, is_new: bool, dt: float) -> float:
    """Learn from a foot that bears weight, and return how far it has stepped up.

    `is_new` says that it has been lifted since last time.
    """
    belief, grid = ground
    sole = row(state.foot_position, leg) - Vec3(0.0, 0.0, belief.foot_radius)
    footprint = note_print(belief.feet, leg, sole, is_new)
    footing, height = cell_at(grid, planar(sole))
    if footing == SAFE:
        miss = sole.z - height - belief.map_offset
        footprint.map_error = abs(miss)
        belief.map_offset += within(miss, 1.5 * belief.feet.noise) * dt / (belief.anchoring + dt)
    return footprint.rise


@inner
def refresh(ground: Ground, state: State) -> None:
    """Call it once all feet have had their say."""
    belief = ground[0]
    for leg in range(belief.feet.count, 4):
        note_stance(ground, state, leg, True, 0.0)
    summarise(belief.feet, state, belief.foot_radius)


@inner
def _gradient(grid: Grid, place: complex, axis: complex) -> float:
    """The gentler of those to either side, so that a small step is not taken for a slope."""
    span, here, level = 3 * grid.side, cell_at(grid, place)[1], 0.1
    before, low = cell_at(grid, place - span * axis)
    after, high = cell_at(grid, place + span * axis)
    first, second = (here - low) / span, (high - here) / span
    if min(before, after) < EDGE or first * second <= 0 or min(abs(first), abs(second)) < level:
        return 0.0
    if abs(first - second) < 2 * level:
        return (first + second) / 2
    return min(first / second, 1.0) * second


@outlined
def normal_at(ground: Ground, place: complex) -> Vec3:
    """Where the map has none, that of the support plane; but steps offer treads that are level."""
    feet, grid = ground[0].feet, ground[1]
    gradient = feet.gradient * min(max(2 - 3 * feet.step / feet.riser, 0.2), 1.0)
    if cell_at(grid, place)[0] >= EDGE:
        gradient = complex(_gradient(grid, place, 1 + 0j), _gradient(grid, place, 1j))
    upward = Vec3(-gradient.real, -gradient.imag, 1.0)
    return upward / norm(upward)
