"""Swing paths: each leg's curve is redrawn at every plan, from where it had got to."""

from __future__ import annotations

import numpy as np

from pendular_control.core.compiled import kernel
from pendular_control.core.plan import swing_at
from pendular_control.core.types import Array
from pendular_control.core.vectors import Vector, add, row, scale, store, subtract

LANDING_SPEED = 0.15  # m/s downwards, so that contact is made promptly but softly
LIFTING_SPEED = 0.3  # m/s upwards, to get out of the dent that the foot has made
SHORTEST_PIECE = 0.004  # s; redrawing a shorter piece would only amplify noise


@kernel
def draw_swing(
    start: Vector,
    velocity: Vector,
    begin: float,
    peak: float,
    end: float,
    apex: Vector,
    hurdling: bool,
    foothold: Vector,
    landing_velocity: Vector,
    times: Array,
    points: Array,
    velocities: Array,
) -> None:
    """One cubic in plan; in height, up to `apex` at time `peak` (if that is to come) and down."""
    rising = begin + SHORTEST_PIECE < peak < end - SHORTEST_PIECE
    span = end - begin
    middle = peak if rising else begin + span / 2
    s = (middle - begin) / span
    # The middle waypoint of a single cubic Hermite curve from start to foothold.
    travel = subtract(foothold, start)
    ends = add(scale(s * (1 - s) ** 2, velocity), scale(s * s * (s - 1), landing_velocity))
    point = add(start, add(scale(s * s * (3 - 2 * s), travel), scale(span, ends)))
    ends = add(scale((1 - s) * (1 - 3 * s), velocity), scale(s * (3 * s - 2), landing_velocity))
    rate = add(scale(6 * s * (1 - s) / span, travel), ends)
    if rising:
        if hurdling:
            point, rate = apex, scale(0.5 / (end - peak), subtract(foothold, apex))
        point, rate = (point[0], point[1], apex[2]), (rate[0], rate[1], 0.0)
    store(times, (begin, middle, end))
    store(points[0], start)
    store(points[1], point)
    store(points[2], foothold)
    store(velocities[0], velocity)
    store(velocities[1], rate)
    store(velocities[2], landing_velocity)


@kernel
def redraw_swings(
    old_times: Array,
    old_points: Array,
    old_velocities: Array,
    elapsed: float,
    liftoff: Array,
    touchdown: Array,
    places: Array,
    lift: float,
    steepness: float,
    ceiling: Array,
    apex: Array,
    descent: Array,
    hurdling: Array,
) -> tuple[Array, Array, Array]:
    """Every leg's current or next swing, in seconds from now.

    `places[:, 0]` is where each foot last stood and `places[:, 1]` where it will land. A foot is at
    its `apex`, at most as high as its `ceiling`, `descent` seconds before it lands; both are set
    here until it lifts. A `hurdling` foot passes through the apex itself, and any other only
    through its height. `steepness` speeds the start of the climb.
    """
    times, points, velocities = np.empty((4, 3)), np.empty((4, 3, 3)), np.empty((4, 3, 3))
    for leg in range(4):
        origin, foothold = row(places[leg], 0), row(places[leg], 1)
        begin, end = liftoff[leg], touchdown[leg]
        if begin >= 0:
            end = max(end, begin + 0.05)
            apex[leg, 2], descent[leg] = max(origin[2], foothold[2]) + lift, (end - begin) / 2
            apex[leg, 2] = max(min(apex[leg, 2], ceiling[leg]), origin[2] + 0.02)
            climb = LIFTING_SPEED + steepness * (apex[leg, 2] - origin[2]) / descent[leg]
            start, velocity = origin, (0.0, 0.0, climb)
        elif end > 2 * SHORTEST_PIECE:
            start, velocity, _ = swing_at(
                old_times[leg], old_points[leg], old_velocities[leg], elapsed
            )
            begin = 0.0
        else:
            for i in range(3):
                times[leg, i] = old_times[leg, i] - elapsed
                store(points[leg, i], row(old_points[leg], i))
                store(velocities[leg, i], row(old_velocities[leg], i))
            continue
        draw_swing(
            start,
            velocity,
            begin,
            end - descent[leg],
            end,
            row(apex, leg),
            hurdling[leg] != 0,
            foothold,
            (0.0, 0.0, -LANDING_SPEED),
            times[leg],
            points[leg],
            velocities[leg],
        )
    return times, points, velocities
