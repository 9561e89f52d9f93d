"""What speaks against a foothold, the best one near a wanted place, and the room around it.

A cost is the square of the detour, in metres, that it is worth to avoid it.
"""

from __future__ import annotations

import cmath
import math
from typing import NamedTuple

from pendular_control.core.types import Array
from pendular_control.numerics.compiled import inner, outlined
from pendular_control.numerics.vectors import ZERO, Vec3
from pendular_control.terrain.belief import Ground, bounds_at
from pendular_control.terrain.footprints import dot, length, planar
from pendular_control.terrain.height_map import SAFE, UNKNOWN

SEARCH = (11, 7)  # cells ahead and aside of a wanted place, within which a better one is sought
ROOM = 4  # cells to each side, the most that a patch spans


class Limb(NamedTuple):
    """A leg as it will be when its foot lands."""

    hip: Vec3
    knee: complex  # the direction in which the knee points
    link: float  # m of thigh or calf; zero leaves the leg out of account
    level: float  # of the ground that its foot comes from
    origin: complex  # and the place


NO_LIMB = Limb(ZERO, 0j, 0.0, math.nan, 0j)


@inner
def _leg_cost(ground: Ground, place: complex, height: float, limb: Limb) -> float:
    belief = ground[0]
    step = 1.5 * belief.feet.noise
    # In the leg's plane, as towards the knee + i up, from the foot.
    up, down = limb.hip.z - height - belief.foot_radius, height < limb.level - 2 * step
    if down:  # the body waits for such a step, as high as the leg allows
        up = max(up, belief.longest_leg)
    hip = complex(dot(planar(limb.hip) - place, limb.knee), up)
    span = max(length(hip), 1e-6)
    knee = hip * complex(0.5, -math.sqrt(max((limb.link / span) ** 2 - 0.25, 0.0)))
    cost = belief.stretch_flaw**2 * (span > belief.longest_leg + belief.feet.noise)
    thigh = (knee - hip) * (1 + belief.knee_radius / limb.link)
    for k in range(5 if down else 2):  # the shin, the knee, and where the knee has swung through
        point = hip + thigh * cmath.rect(1.0, 0.2 * (k - 1)) if k else knee / 2
        under = bounds_at(ground, place + point.real * limb.knee)[1]
        if under - height - belief.foot_radius > max(point.imag, step):
            return cost + belief.collision_flaw**2
    return cost


@outlined
def foothold_cost(ground: Ground, place: complex, limb: Limb) -> float:
    """It is infinite where the map shows no footing, or none within a step of the limb's level."""
    belief, (footing, low, high) = ground[0], bounds_at(ground, place)
    height, feet = (low + high) / 2, belief.feet
    if footing != UNKNOWN and (footing != SAFE or abs(height - limb.level) > belief.max_step):
        return math.inf
    cost = (belief.doubt_flaw * (high - low)) ** 2
    if high > limb.level + feet.noise:  # a short step is the likeliest to fall short of an edge
        cost *= 1 + 2 * max(1 - length(place - limb.origin) / feet.reach, 0.0)
    if feet.step and length(place - feet.struck) < 2 * feet.footprint:
        cost += (2 * belief.stretch_flaw) ** 2
    return cost + _leg_cost(ground, place, high, limb) if limb.link else cost


@outlined
def best_foothold(
    ground: Ground, wanted: complex, ahead: complex, limb: Limb, unseen_cost: float
) -> tuple[complex, float]:
    """The place and its cost, which is infinite if there is none. `ahead` is the heading."""
    best, cost, least, side = wanted, math.inf, math.inf, ground[1].side
    for i in range(2 * SEARCH[0] + 1):
        forward = (i + 1) // 2 * (1 - 2 * (i % 2))  # outwards, so that the rest is soon ruled out
        for j in range(2 * SEARCH[1] + 1):
            left = (j + 1) // 2 * (1 - 2 * (j % 2))
            detour = side**2 * (forward**2 + 2.0 * left**2)  # a leg has less room sideways
            if detour >= least:
                break
            place = wanted + side * complex(forward, left) * ahead
            there = foothold_cost(ground, place, limb)
            extra = unseen_cost if bounds_at(ground, place)[0] == UNKNOWN else 0.0
            if detour + there + extra < least:
                best, cost, least = place, there, detour + there + extra
    return best, cost


@outlined
def grow_room(ground: Ground, centre: complex, ahead: complex, limb: Limb, room: Array) -> None:
    """Push out the sides of a rectangle, while all in it is about as good as its centre."""
    side = ground[1].side
    most = foothold_cost(ground, centre, limb) + side**2
    room[0, 0] = room[0, 1] = room[1, 0] = room[1, 1] = 0.0
    for ring in range(ROOM):
        for axis in range(2):
            for end in range(2):
                further = room[axis, end] + 2 * end - 1
                clear = abs(further) > ring
                for along in range(int(room[1 - axis, 0]), int(room[1 - axis, 1]) + 1):
                    offset = complex(along, further) if axis else complex(further, along)
                    place = centre + side * offset * ahead
                    clear = clear and foothold_cost(ground, place, limb) <= most
                if clear:
                    room[axis, end] = further
    for axis in range(2):
        for end in range(2):
            room[axis, end] *= side
