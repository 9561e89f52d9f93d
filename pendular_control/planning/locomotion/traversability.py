"""The speed rule: how rough the way ahead is, how fast it may be taken, and why it ends."""

from __future__ import annotations

import math
from enum import IntEnum

from pendular_control.core.records import Record
from pendular_control.core.types import State
from pendular_control.numerics.compiled import inner
from pendular_control.numerics.vectors import Vec3, vec
from pendular_control.planning.locomotion.base_path import between
from pendular_control.planning.locomotion.parameters import Parameters
from pendular_control.terrain.belief import Ground
from pendular_control.terrain.footprints import dot, length, planar, plane_at, unit
from pendular_control.terrain.height_map import CELLS, EDGE, FRINGE, SAFE, UNKNOWN, cell_at

NOSE = 1.55  # how far the trunk reaches, over how far the hips do
MOST_SNAGS = 2.6  # feet that keep catching, as on open risers or in slots, soon fell the robot
ASIDE = 5  # cells by which a foot may leave its track


class Stop(IntEnum):
    """What ends the way."""

    NOTHING = 0
    DROP = 1
    WALL = 2
    STEEP = 3
    STALL = 4


_NOTHING, _DROP, _WALL, _STEEP, _STALL = map(int, Stop)


class Way(Record):
    """Directions are of length one, in `odom`."""

    velocity: complex  # to ask for, in the heading frame
    standing: bool
    top_speed: float
    rise: float  # m, the highest step up or down around the legs, or zero
    climbing: bool  # the way does not lead down
    gap: float  # m, the longest stretch there with no footing
    roughness: float  # from 0 to 1, as either calls for care
    uneven: bool  # it is rough, or a slope
    stop: int  # a `Stop`, if the robot stands for that reason

    direction: complex  # of the last command
    free: float  # m to go before the robot must stand
    end: int  # why
    smooth: float  # m to go before there is a step or a gap
    seen_rise: float
    # What the feet have found impassable lasts for as long as the command heads for it.
    barred: int
    barred_direction: complex
    backing: float  # s for which it has yet to back off
    snags: float  # how many there have been of late
    gained: float  # m and s since the last headway
    spent: float


@inner
def _end_at(way: Way, free: float, end: int) -> None:
    if free < way.free:
        way.free, way.end = free, end


@inner
def _footing_across(
    ground: Ground, place: complex, left: complex, level: float, least: int
) -> float:
    """The height of the nearest footing across a track, within a step of `level`; else NaN."""
    belief, grid = ground
    for k in range(2 * ASIDE + 1):
        footing, height = cell_at(grid, place + (k + 1) // 2 * (1 - 2 * (k % 2)) * grid.side * left)
        if footing >= least and abs(height + belief.map_offset - level) <= belief.max_step:
            return height + belief.map_offset
    return math.nan


@inner
def _follow_track(way: Way, p: Parameters, ground: Ground, hip: complex, cells: int) -> None:
    """Walk a leg's track from footing to footing, and note the steps and gaps on it.

    Unknown ground is walked by feel, unless a working camera has yet to show it.
    """
    (belief, grid), t, step = ground, p.tuning, 2 * ground[0].feet.noise
    last = start = -p.half_length
    level = plane_at(belief.feet, hip + last * way.direction)
    riser = measured = looked = False
    for k in range(cells):
        along = start + k * grid.side
        place = hip + along * way.direction
        footing, height = cell_at(grid, place)
        by_feel = not looked or p.request.stale_map or (along < t.sure_range and not riser)
        if (footing == UNKNOWN and by_feel) or (p.request.stale_map and riser):
            last, level, measured = along, plane_at(belief.feet, place), False
            continue
        looked = True
        riser = riser or (footing >= EDGE and height + belief.map_offset - level > 1.5 * step)
        least = SAFE if along < t.sure_range else FRINGE
        found, gap = _footing_across(ground, place, 1j * way.direction, level, least), along - last
        if math.isnan(found):
            # No foot stands on the banks. A stop is kept, and a crossing once begun is finished.
            banks = 4 if way.stop else 6 if last > t.stand_off / 2 else 9
            if gap > p.max_gap + banks * grid.side:
                _end_at(
                    way, last - t.stand_off * (0.6 if riser else 1.0), _WALL if riser else _DROP
                )
                return
            continue
        if along >= t.sure_range:  # from afar, the side of a pit can pass for a floor
            found = max(found, level - 1.5 * step)
        rise = abs(found - level) * measured
        if rise > step or (gap > 5 * grid.side and along < 2 * t.sure_range):
            way.smooth = min(way.smooth, max(last, 0.0))
            if last < 1.5 * p.half_length:
                way.seen_rise, way.gap = max(way.seen_rise, rise), max(way.gap, gap - grid.side)
        last, level, riser, measured = along, found, False, True


@inner
def _sweep_trunk(way: Way, p: Parameters, ground: Ground, state: State, cells: int) -> None:
    """Look for what stands in the trunk's way: well above all footing before and just after it."""
    (belief, grid), t, ahead = (
        ground,
        p.tuning,
        unit(complex(state.rotation[0, 0], state.rotation[1, 0])),
    )
    bearing, nose = way.direction * ahead.conjugate(), NOSE * p.half_length
    front = abs(bearing.real) * nose + abs(bearing.imag) * p.half_width
    side = abs(bearing.real) * 1.2 * p.half_width + abs(bearing.imag) * p.half_length
    width, centre = int(side / grid.side), planar(state.position)
    level = plane_at(belief.feet, centre + front * way.direction) - belief.map_offset
    obstacle, top = math.inf, -math.inf
    for k in range(cells):
        along, floor, highest = front + k * grid.side, -math.inf, -math.inf
        for across in range(-width, width + 1):
            place = centre + complex(along, across * grid.side) * way.direction
            footing, height = cell_at(grid, place)
            if footing >= EDGE:
                highest = max(highest, height)
            if footing == SAFE and abs(height - level) < belief.max_step:
                floor = max(floor, height)
        level = max(floor, level - 0.7 * grid.side * (floor > -math.inf))
        if top < level + t.belly:  # it was only the riser of this tread
            obstacle, top = math.inf, -math.inf
        if highest > level + (belief.max_step if p.request.stale_map else t.belly):
            obstacle, top = min(obstacle, along), max(top, highest)
        if along > obstacle + t.stand_off:
            break
    _end_at(way, obstacle - front - 0.7 * t.stand_off, _WALL)


@inner
def survey(way: Way, p: Parameters, ground: Ground, state: State, heading: complex) -> None:
    """Look along the command, as far as the robot would need to stop."""
    t, feet, request, before = p.tuning, ground[0].feet, p.request, way.direction
    if request.velocity and not request.standing:
        way.direction = unit(request.velocity) * heading
    fading = math.exp(-request.dt / (2 * t.preview))
    way.seen_rise, way.gap = fading * way.seen_rise, fading * way.gap
    way.smooth = math.inf
    if way.stop == _WALL and dot(before, way.direction) > 0.9:  # a thin post may flicker on the map
        way.free = max(way.free, 0.0) + t.calm_speed * request.dt
    else:
        way.free, way.end = math.inf, _NOTHING
    if ground[1].time > -math.inf:  # else there is nothing on the map
        distance = length(request.velocity) ** 2 / p.acceleration + 2 * t.sure_range
        cells = min(int(distance / ground[1].side), CELLS)
        for leg in range(4):
            corner = Vec3(p.half_length * (1 - leg // 2 * 2), p.half_width * (leg % 2 * 2 - 1), 0.0)
            _follow_track(way, p, ground, planar(state.rotation @ corner + state.position), cells)
        _sweep_trunk(way, p, ground, state, cells)
    way.rise = max(feet.step, way.seen_rise if way.seen_rise > feet.noise else 0.0)
    way.climbing = dot(feet.gradient, way.direction) > -0.1
    way.roughness = between(max(way.rise, way.gap / 2), feet.noise, 3 * feet.noise)
    way.uneven = way.roughness > 0 or length(feet.gradient) > 0.1
    if abs(dot(feet.gradient, way.direction)) > math.tan(p.max_tilt + 1.3 * t.tilt_margin):
        bar(way, p, _STEEP)


@inner
def bar(way: Way, p: Parameters, reason: int) -> None:
    """The feet have found that there is no way on."""
    if not way.barred:
        way.barred, way.barred_direction, way.backing = reason, way.direction, 2 * p.tuning.preview


@inner
def note_snag(way: Way, p: Parameters, overhung: bool) -> None:
    """The robot gives up at an overhang. Otherwise a second one first makes it back off."""
    way.snags += 1
    if overhung or way.snags > MOST_SNAGS:
        bar(way, p, _STALL)
    elif way.snags > MOST_SNAGS / 2:
        way.backing = p.tuning.preview


@inner
def _safe_speed(way: Way, p: Parameters, ground: Ground, state: State) -> float:
    """Slower for steps, for slopes, for the end of the way, and for feet that lag behind."""
    t, braking = p.tuning, 0.8 * p.acceleration
    slowing = t.slowing + t.descending * (not way.climbing)
    speed = max(t.rough_speed - slowing * max(way.rise, way.gap / 7), t.careful_speed)
    lag = t.max_lag + max(0.85 * ground[0].feet.riser - way.rise, 0.0)
    for leg in range(4 * way.climbing * (way.rise > 0)):
        hip = state.rotation @ vec(p.robot.legs[leg].hip) + state.position
        past = dot(planar(hip - state.foot_position[leg]), way.direction)
        if state.contact[leg] > 0.5:
            speed = min(speed, max(lag - past, 0.0) / t.preview)
    speed = min(
        speed / (way.roughness + 1e-9),
        math.sqrt(speed**2 + 2 * braking * max(way.smooth - p.half_length, 0.0)),
    )
    slope = abs(dot(ground[0].feet.gradient, way.direction)) - 0.1  # sprints tilt the plane a bit
    speed = min(speed, t.climbing_speed / max(slope, 1e-9))
    free = max(way.free, 0.0)
    speed = min(speed, math.sqrt(2 * braking * free), free / t.preview)
    return min(speed, p.blind_speed) if p.request.stale_map else speed


@inner
def limit_speed(
    way: Way, p: Parameters, ground: Ground, state: State, measured: complex, shoved: bool
) -> None:
    """Say what to ask of the gait. Where the feet found no way on, the robot first backs off."""
    t, request = p.tuning, p.request
    way.snags = max(way.snags - request.dt / (1.5 * t.stall_time), 0.0)
    going = request.velocity != 0 and not request.standing
    near = way.free < (0.5 if way.stop else 0.2) * t.stand_off
    way.stop = way.end if going and near else _NOTHING
    way.velocity, way.top_speed = request.velocity, _safe_speed(way, p, ground, state)
    trying = (
        going
        and length(request.velocity) > t.calm_speed
        and p.blind_speed >= t.calm_speed * request.stale_map
    )
    if trying and not (way.stop or way.barred or shoved) and way.gained < t.headway:
        way.gained += dot(measured, unit(request.velocity)) * request.dt
        way.spent += request.dt * (p.reflexes and request.may_step)
    else:
        way.gained = way.spent = 0.0
    if way.spent > t.stall_time:
        bar(way, p, _STALL)
    if not going or dot(way.direction, way.barred_direction) < 0.5:
        way.barred = _NOTHING
    way.backing, way.stop = max(way.backing - request.dt, 0.0), way.barred or way.stop
    backing = going and way.backing > 0
    if way.stop or backing:
        way.velocity = -t.careful_speed * backing * unit(request.velocity)
        way.top_speed = t.careful_speed
    way.standing = request.standing or (way.stop != _NOTHING and not (backing or request.yaw_rate))
