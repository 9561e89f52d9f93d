"""What the feet have found out about the ground: bounds on its height, from where they stood.

Between footprints the ground follows their plane, give or take the steps that were met of late.
A ramp leaves no doubt, and stairs leave a riser's worth. Where all those steps led one way, the
ground is not expected to rise the other way. Planar vectors are complex numbers, in `odom`.
"""

from __future__ import annotations

import math

from pendular_control.core.records import Record, Records, array_field
from pendular_control.core.types import Array, State
from pendular_control.numerics.compiled import inner, outlined
from pendular_control.numerics.vectors import Vec3, Vector, clamp
from pendular_control.terrain.tuned import tuned

KEPT = 12  # three strides, so that the rear feet know where the front ones have stood


class Footprint(Record):
    place: complex
    height: float  # of the ground
    travel: complex  # from the same foot's last print
    rise: float  # m above that one
    map_error: float  # m by which the camera's map was wrong here


class Footprints(Record):
    noise: float = tuned(0.02, "m")  # of a height that a leg measures; any less is no step
    footprint: float = tuned(0.03, "m")  # the radius within which a print gives the height
    reach: float = tuned(0.25, "m")  # within which there is no more than one riser
    riser: float = tuned(0.18, "m")  # expected of a step that a foot has struck

    prints: Records[Footprint] = array_field(KEPT)  # a ring
    count: int  # of all that went into it
    newest: Array = array_field(4, dtype=int)  # each foot's place in the ring
    struck: complex  # the face of the last obstacle that a foot has met
    surprise: float  # m of a step that a foot has struck or missed
    surprise_uphill: complex
    surprised_at: int  # `count` at that time

    # What follows from those.
    centre: complex
    height: float  # of the support plane there
    gradient: complex
    step: float  # m; zero on smooth ground
    uphill: complex  # of length one if all steps rose that way, and shorter if they disagree
    map_error: float  # m, the worst of late


@inner
def planar(point: Vector) -> complex:
    return complex(point[0], point[1])


@inner
def dot(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag


@inner
def length(a: complex) -> float:
    """As `abs`, which guards against overflow at several times the cost."""
    return math.sqrt(dot(a, a))


@inner
def unit(a: complex) -> complex:
    return a * (1 / (length(a) + 1e-9))


@inner
def note_print(feet: Footprints, leg: int, sole: Vec3, is_new: bool) -> Footprint:
    """Note where a foot stands. Until it is lifted, and for a step in place, that is one print."""
    last, place = feet.prints[feet.newest[leg]], planar(sole)
    if feet.count < 4 or (is_new and length(place - last.place) > feet.footprint):
        feet.newest[leg] = feet.count % KEPT
        new = feet.prints[feet.newest[leg]]
        first = feet.count < 4
        new.travel, new.rise = (0j, 0.0) if first else (place - last.place, sole.z - last.height)
        new.place, new.height, new.map_error = place, sole.z, 0.0
        feet.count += 1
        beyond = dot(place - feet.struck, feet.surprise_uphill) > feet.footprint
        stepped = abs(new.rise) > 2 * feet.noise  # then the foot beside the struck one counts too
        if length(place - feet.struck) < feet.reach * (1.5 if stepped else beyond):
            feet.surprise = 0.0  # it has been measured
        return new
    last.rise += sole.z - last.height
    last.place, last.height = place, sole.z
    return last


@inner
def note_surprise(feet: Footprints, step: float, uphill: complex) -> None:
    """A foot has struck a step of at least this height, or has gone down one."""
    feet.surprise = max(step, feet.surprise if feet.count - feet.surprised_at < 2 else 0.0)
    feet.surprise_uphill, feet.surprised_at = uphill, feet.count


@inner
def _fit_plane(feet: Footprints) -> tuple[complex, float, complex]:
    """By least squares: a point, its height and the gradient."""
    count = min(feet.count, KEPT)
    centre, height = 0j, 0.0
    for k in range(count):
        centre, height = (
            centre + feet.prints[k].place / count,
            height + feet.prints[k].height / count,
        )
    xx = yy = feet.footprint**2  # for prints that fall in a line
    xy, moment = 0.0, 0j
    for k in range(count):
        offset = feet.prints[k].place - centre
        xx, yy, xy = xx + offset.real**2, yy + offset.imag**2, xy + offset.real * offset.imag
        moment += offset * (feet.prints[k].height - height)
    gradient = complex(yy * moment.real - xy * moment.imag, xx * moment.imag - xy * moment.real)
    return centre, height, gradient / (xx * yy - xy * xy)


@inner
def summarise(feet: Footprints, state: State, foot_radius: float) -> None:
    """Bring the support plane and the size of the steps up to date.

    A step is a change of level that the plane does not explain. On smooth ground the estimator's
    plane, through the last four prints alone, follows a bend sooner.
    """
    centre, height, gradient = _fit_plane(feet)
    rise = miss = total = feet.map_error = 0.0
    uphill = 0j
    for k in range(min(feet.count, KEPT)):
        each = feet.prints[k]
        level = abs(each.rise) - feet.noise * length(each.travel) / (2 * feet.reach)  # odometry
        rise, total = max(rise, level), total + abs(each.rise)
        miss = max(miss, abs(each.height - height - dot(gradient, each.place - centre)))
        uphill += each.rise * unit(each.travel)
        feet.map_error = max(feet.map_error, each.map_error)
    step = min(rise, 6 * miss - 2 * feet.noise)
    if feet.count - feet.surprised_at < 8:  # until each foot has had its say
        step = max(step, feet.surprise)
        uphill, total = uphill + feet.surprise * feet.surprise_uphill, total + feet.surprise
    feet.step, feet.uphill = step if step > feet.noise else 0.0, uphill / (total + 1e-9)
    normal, rough = state.ground_normal, clamp(feet.step / (4 * feet.noise), 0.0, 1.0)
    felt = -planar(normal) / normal[2]
    feet.gradient = felt + rough * (gradient - felt)
    feet.centre, feet.height = planar(state.ground_point), state.ground_point[2] - foot_radius


@inner
def is_level(feet: Footprints) -> bool:
    """Before a flight, what a foot meets may end the way. Within one, it is only a stumble."""
    return length(feet.gradient) < 0.2


@inner
def plane_at(feet: Footprints, place: complex) -> float:
    """The support plane's height."""
    return feet.height + dot(feet.gradient, place - feet.centre)


@inner
def _bounds_by(feet: Footprints, each: Footprint, place: complex) -> tuple[float, float]:
    offset = place - each.place
    distance, along = length(offset), dot(feet.gradient, offset)
    rising = 3 * dot(feet.uphill, offset) / (distance + 1e-9)
    most = feet.step * (1 + (distance > feet.reach))
    up, down = clamp(2 + rising, 0.0, 1.0) * most, clamp(2 - rising, 0.0, 1.0) * most
    doubt = clamp(distance / feet.footprint - 1, 0.0, 1.0)
    low = min(along, -down) if down else max(along - feet.step, min(along, 0.0))
    high = max(along, up) if up else min(along + feet.step, max(along, 0.0))
    return each.height + doubt * low, each.height + doubt * high


@outlined
def felt_bounds(feet: Footprints, place: complex) -> tuple[float, float]:
    """The least and the greatest height that the ground is likely to have."""
    if not feet.step:
        height = plane_at(feet, place)
        return height, height
    low, high, nearest, least = -math.inf, math.inf, 0, math.inf
    for k in range(min(feet.count, KEPT)):
        offset = place - feet.prints[k].place
        if dot(offset, offset) < least:
            nearest, least = k, dot(offset, offset)
        if dot(offset, offset) < 2.5 * feet.reach**2:
            floor, ceiling = _bounds_by(feet, feet.prints[k], place)
            low, high = max(low, floor), min(high, ceiling)
    if low == -math.inf or low > high + feet.noise:  # none is near, or they contradict each other
        low, high = _bounds_by(feet, feet.prints[nearest], place)
    return min(low, high), max(low, high)
