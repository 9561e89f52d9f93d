"""How each foot gets to its foothold: over the upper bound of the ground along its chord."""

from __future__ import annotations

import cmath
import math

from pendular_control.core.records import Record, Records, array_field
from pendular_control.core.reference import NEVER, Reference
from pendular_control.core.types import Array, State
from pendular_control.numerics.compiled import inner
from pendular_control.numerics.vectors import UP, Vec3, clamp, norm, row, store, vec
from pendular_control.planning.locomotion.base_path import Path, path_at
from pendular_control.planning.locomotion.contact_events import Contacts
from pendular_control.planning.locomotion.footholds import Stances
from pendular_control.planning.locomotion.gait_adaptation import Rhythm
from pendular_control.planning.locomotion.parameters import Parameters
from pendular_control.planning.locomotion.traversability import Way
from pendular_control.terrain.belief import Ground, bounds_at
from pendular_control.terrain.footprints import dot, is_level, length, planar, plane_at, unit
from pendular_control.terrain.height_map import EDGE, HIDDEN, UNKNOWN


class Swing(Record):
    """It is chosen until the foot lifts, and again when the foot strikes something."""

    apex: Array = array_field(3)
    descent: float  # s from there to the foothold
    hurdling: bool  # it passes an edge, so the apex has a place as well as a height
    departure: Array = array_field(3)  # m/s


@inner
def _hull(ground: Ground, start: Vec3, end: Vec3, p: Parameters) -> tuple[float, float]:
    """The highest that a foot's centre must be on its way, and how far along; NaN for no edge.

    A foot goes up before it goes on, and on before it comes down.
    """
    side, step, margin = ground[1].side, 1.5 * ground[0].feet.noise, p.tuning.clearance
    span, way = length(planar(end - start)), unit(planar(end - start))
    top, first, final, edged = max(start.z, end.z), math.inf, -math.inf, False
    for k in range(min(int(span / side), 50) + 1):
        for aside in range(-1, 2):
            footing, _, high = bounds_at(ground, planar(start) + side * complex(k, aside) * way)
            edged = edged or HIDDEN <= footing <= EDGE or ground[0].feet.step > 0
            if footing != HIDDEN:
                high += p.robot.foot_radius
                top = max(top, high)
                before = margin / 4 if footing == UNKNOWN else margin  # felt bounds have their own
                first = min(first, k * side - before) if high > start.z + step else first
                final = k * side + margin if high > end.z + step else final
    if not edged:
        return max(start.z, end.z), math.nan
    along = final if first == math.inf else first if final == -math.inf else (first + final) / 2
    if along == -math.inf:  # a foot that came in low and late would strike the far bank of a gap
        along, top = 0.7 * span, top + margin / 2
    return min(top, start.z + ground[0].max_step + step), min(along, 0.85 * span)


@inner
def _choose_apex(
    swing: Swing,
    p: Parameters,
    ground: Ground,
    ends: tuple[Vec3, Vec3],
    duration: float,
    limits: tuple[float, Vec3],
    rough: bool,
) -> None:
    """`limits` are the lift on even ground, and the place of the hip."""
    (start, end), (lift, hip), t = ends, limits, p.tuning
    top, along = _hull(ground, start, end, p) if rough else (max(start.z, end.z), math.nan)
    swing.hurdling, swing.descent = not math.isnan(along), duration / 2
    apex = Vec3(0.0, 0.0, max(min(top + lift, hip.z - t.headroom), start.z + 0.25 * lift))
    departure = 2 * t.landing_speed * UP
    if swing.hurdling:
        way = unit(planar(end - start))
        feet, face = ground[0].feet, ground[0].feet.struck - planar(start)
        near = feet.struck != 0 and is_level(feet) and length(face) < 3 * t.overhang
        if near and end.z > start.z + t.overhang:  # the edge may be over it, so it draws back
            farthest = dot(planar(hip - start), way) - t.reach
            along = min(along, max(dot(face, way) - t.overhang, -t.overhang, farthest))
        place = planar(start) + along * way
        apex = Vec3(place.real, place.imag, top + t.clearance)
        up, down = norm(apex - start), norm(end - apex)
        swing.descent = duration * clamp(down / (up + down), 0.38, 0.62)
        back = 2.5 * min(along, 0.0) * way  # out from under a nosing, before the foot has risen
        rate = Vec3(back.real, back.imag, t.steep_start * (apex.z - start.z))
        departure = rate / (duration - swing.descent)
    store(swing.apex, apex)
    store(swing.departure, departure)


@inner
def plan_swings(
    reference: Reference,
    swings: Records[Swing],
    p: Parameters,
    moment: tuple[Contacts, Stances, Way],
    ground: Ground,
    state: State,
    rhythm: Rhythm,
) -> None:
    """Fill in each leg's current or next swing."""
    (contacts, stances, way), t = moment, p.tuning
    forward = Vec3(math.cos(reference.heading), math.sin(reference.heading), 0.0)
    carried = t.carried_speed * rhythm.striding * reference.twist[0] * forward
    sprint = t.departure * max(reference.twist[0] - 1.33 * t.running_speed, 0.0) * forward
    leaving = sprint if norm(sprint) > norm(carried) else carried
    for leg in range(4):
        foot, swing, end = contacts.feet[leg], swings[leg], row(reference.footholds[leg], 1)
        liftoff, touchdown = stances.ends[leg, 0], stances.starts[leg, 1]
        hip, arrival = state.rotation @ vec(p.robot.legs[leg].hip) + state.position, touchdown
        if way.rise:  # a leg that is sent past its reach swings forwards instead
            off = length(planar(end - hip) - min(touchdown, t.preview) * planar(state.velocity))
            longest = ground[0].longest_leg + t.spacing / 2
            reach = math.sqrt(max(longest**2 - off**2, p.drop**2))
            sinking = min(touchdown, t.preview) * min(state.velocity[2], 0.0)
            end = Vec3(end.x, end.y, max(end.z, hip.z + sinking - reach))
            reference.footholds[leg, 1, 2] = end.z
        if liftoff >= 0:
            arrival = max(touchdown, liftoff + 0.3 * t.quickest_swing)
            ends, rough = (vec(foot.stood), end), way.rise + way.gap > 0
            _choose_apex(swing, p, ground, ends, arrival - liftoff, (rhythm.lift, hip), rough)
        elif foot.restarted:
            place = row(state.foot_position, leg)
            swing.descent, swing.hurdling = NEVER, False
            store(swing.departure, 0.0 * UP)
            if end.z > place.z:
                over, back = planar(place) + foot.retreat, 5 / arrival * foot.retreat
                swing.descent, swing.hurdling = 0.42 * arrival, True
                store(swing.apex, Vec3(over.real, over.imag, end.z + t.clearance))
                store(swing.departure, Vec3(back.real, back.imag, 0.0))
        reference.liftoff[leg], reference.touchdown[leg] = liftoff, touchdown
        reference.arrival[leg], reference.peak[leg] = arrival, arrival - swing.descent
        reference.hurdling[leg], reference.blocked[leg] = swing.hurdling, foot.restarted
        store(reference.apex[leg], vec(swing.apex))
        store(reference.arrival_velocity[leg], carried - t.landing_speed * UP)
        store(reference.departure[leg], leaving + swing.departure)


@inner
def hold_up(
    reference: Reference, stances: Stances, p: Parameters, path: Path, ground: Ground
) -> None:
    """Send each leg that will not land to a place under its hip, which moves with the body."""
    for leg in range(4):
        if reference.liftoff[leg] < NEVER <= reference.touchdown[leg]:
            arrival = max(reference.liftoff[leg], 0.0) + p.tuning.preview / 2
            position, velocity, _ = path_at(path, arrival)
            place = (
                position
                + cmath.rect(1.0, path.yaw + path.yaw_rate * arrival) * stances.pattern[leg]
            )
            height = plane_at(ground[0].feet, place) + p.robot.foot_radius + p.tuning.headroom
            store(reference.footholds[leg, 1], Vec3(place.real, place.imag, height))
            store(reference.arrival_velocity[leg], Vec3(velocity.real, velocity.imag, 0.0))
            reference.arrival[leg], reference.peak[leg] = arrival, -1.0
