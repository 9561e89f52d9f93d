"""Looking ahead on the map: the plane to carry the body over, and how far there is a way on."""

from __future__ import annotations

import math

from pendular_control.core.plan import Plan
from pendular_control.core.records import Record, array_field
from pendular_control.core.types import Array, State
from pendular_control.numerics.compiled import inner
from pendular_control.numerics.vectors import clamp
from pendular_control.terrain.height_map import (
    CELLS,
    EDGE,
    FRINGE,
    SAFE,
    STEP,
    UNKNOWN,
    Grid,
    cell_at,
)
from pendular_control.terrain.seen import Ground, Search, felt_height

# These lengths are for a Go1.
SMOOTHING = 0.24  # m around a hip over which the ground is averaged; stairs then make a ramp
SPLIT = 0.09  # m by which a foot may be above or below that average, and its leg still work
SOON = 0.1  # s before a foot lifts or lands from which the body makes ready
OFF_PLANE = 1.3  # highest steps from the felt plane, beyond which ground is a pit or a wall
ASIDE = 5  # cells by which a foot may leave its track
CLOSE = 0.5  # m within which the camera shows whether ground is safe
MARGINS = 0.08  # m of a gap's two banks on which no foot may stand
BEHIND, BEFORE = 0.2, 0.3  # m around a hip in which steps and gaps set the rhythm
OPEN, DROP, WALL = range(3)  # what ends the way
SHORT_OF_DROP, SHORT_OF_WALL, SHORT_OF_RISER = 0.17, 0.35, 0.1  # m from it that a hip stops


class Survey(Record):
    ground: float  # z of the feet's centres under the body, smoothed
    slope: complex
    reach: Array = array_field(
        2
    )  # m by which the legs move that plane, at the front and at the rear
    known: int  # how many feet are over ground that has been in view
    rise: float  # m, the highest step up or down around the legs
    gap: float  # m, the longest stretch there with no footing
    smooth: float  # m to go before there is either
    way: float  # m to go before the robot must stand
    end: int  # why


@inner
def _mean_height(search: Search, grid: Grid, state: State, hip: complex) -> float:
    """The smoothed height around a hip."""
    total = weights = everywhere = 0.0
    for i in range(-5, 6):
        for j in range(-5, 6):
            weight, place = (
                1 - (i * i + j * j) / 30,
                hip + SMOOTHING * search.length / 5 * complex(i, j),
            )
            if weight > 0:
                felt, (footing, height) = (
                    felt_height(state, place, search.foot_radius),
                    cell_at(grid, place),
                )
                height = felt if footing == UNKNOWN else height + search.lift
                everywhere += weight**2
                limit = OFF_PLANE * search.max_step if footing == SAFE else 0.6 * search.max_step
                blind = footing == UNKNOWN and not search.among_steps
                if (blind or footing >= EDGE) and abs(height - felt) < limit:
                    total, weights = total + weight**2 * height, weights + weight**2
    prior = 0.01 * everywhere
    total += prior * felt_height(state, hip, search.foot_radius)
    return total / (weights + prior)


@inner
def fit_ground(
    out: Survey,
    ground: Ground,
    state: State,
    plan: Plan,
    hips: tuple[complex, complex],
    blend: float,
) -> None:
    """The plane through the smoothed ground under the hips, as near to it as the legs can reach.

    `hips` is the heading, and the front left hip in its frame. `blend` smooths the reach's part.
    """
    (search, grid), (ahead, corner) = ground, hips
    centre, span = complex(state.com[0], state.com[1]), SPLIT * search.length
    descending = (out.slope * ahead.conjugate()).real < 0
    out.ground, out.slope, out.known = 0.0, 0j, 0
    for pair in range(2):
        x, mean, low, high = corner.real * (1 - 2 * pair), search.foot_radius, math.inf, -math.inf
        for leg in range(2 * pair, 2 * pair + 2):
            y = corner.imag * (2 * (leg % 2) - 1)
            height = _mean_height(search, grid, state, centre + complex(x, y) * ahead)
            foot = complex(state.foot_position[leg, 0], state.foot_position[leg, 1])
            mean, out.known = mean + height / 2, out.known + (cell_at(grid, foot)[0] != UNKNOWN)
            out.slope += height / (4 * y) * 1j * ahead
            if plan.moving and plan.touchdown[leg] < 1.0:
                stood, next_ = plan.swing_points[leg, 0, 2], plan.swing_points[leg, 2, 2]
                if plan.liftoff[leg] > 0:
                    low, high = min(low, stood), max(high, stood)
                if plan.liftoff[leg] < SOON:
                    high = max(high, next_)
                if plan.touchdown[leg] < 1.5 * SOON:
                    low = min(low, next_)
        if descending:  # a high hip keeps the knee off the step behind
            reached = min(max(mean, high - span / 2), low + 1.2 * span)
        elif high - low > 2 * span:
            reached = (low + high) / 2
        else:
            reached = clamp(mean, high - span, low + span)
        out.reach[pair] += blend * (reached - mean - out.reach[pair])
        out.ground += (mean + out.reach[pair]) / 2
        out.slope += (mean + out.reach[pair]) / (2 * x) * ahead


@inner
def _footing_across(
    search: Search, grid: Grid, place: complex, left: complex, level: float, least: int
) -> float:
    """The height of the nearest footing across a track, within a step of `level`; else NaN."""
    for k in range(2 * ASIDE + 1):
        footing, height = cell_at(grid, place + (k + 1) // 2 * (1 - 2 * (k % 2)) * grid.side * left)
        if footing >= least and abs(height + search.lift - level) <= search.max_step:
            return height + search.lift
    return math.nan


@inner
def follow_track(
    out: Survey, ground: Ground, state: State, hip: complex, direction: complex, wary: bool
) -> None:
    """Walk a leg's track from footing to footing, and lower `out`'s distances to what it meets.

    Unknown ground nearby is walked blind, unless it lies behind a riser or the robot is `wary`.
    """
    search, grid = ground
    size, side = search.length, grid.side
    last = -BEHIND * size
    level = felt_height(state, hip + last * direction, search.foot_radius)
    riser = measured = looked = False
    for k in range(CELLS):
        along = k * side - BEHIND * size
        place = hip + along * direction
        footing, height = cell_at(grid, place)
        height += search.lift
        blind = not looked or (along < CLOSE * size and not (riser or wary))
        if footing == UNKNOWN and blind:
            last, level, measured = along, felt_height(state, place, search.foot_radius), False
            continue
        looked = True
        if along > 0 and footing >= EDGE and height - level > search.max_step + STEP * size:
            _end_at(out, along - SHORT_OF_WALL * size, WALL)
            return
        riser = riser or (footing >= EDGE and height - level > 2 * STEP * size)
        least = SAFE if along < CLOSE * size else FRINGE
        found = _footing_across(search, grid, place, 1j * direction, level, least)
        if math.isnan(found):
            if along - last > search.max_gap + MARGINS * size:
                short = SHORT_OF_RISER if riser else SHORT_OF_DROP
                _end_at(out, last - short * size, WALL if riser else DROP)
                return
            continue
        rise, gap = abs(found - level) * measured, along - last - side
        if rise > 1.5 * STEP * size or (gap > MARGINS * size and along < 2 * CLOSE * size):
            out.smooth = min(out.smooth, max(last, 0.0))
            if last < BEFORE * size:
                out.rise, out.gap = max(out.rise, rise), max(out.gap, gap)
        last, level, riser, measured = along, found, False, True


@inner
def _end_at(out: Survey, way: float, end: int) -> None:
    if way < out.way:
        out.way, out.end = way, end
