"""Where the feet should land, and how far a force planner may move them."""

from __future__ import annotations

import cmath
import math

from pendular_control.core.constants import GRAVITY
from pendular_control.core.plan import Plan
from pendular_control.core.records import Record, array_field
from pendular_control.core.reference import SPELLS, Reference
from pendular_control.core.types import Array, State
from pendular_control.numerics.compiled import inner
from pendular_control.numerics.vectors import Vec3, clamp, row, store, vec
from pendular_control.planning.locomotion.base_path import Path, between, path_at
from pendular_control.planning.locomotion.command_filter import limited
from pendular_control.planning.locomotion.contact_events import Contacts
from pendular_control.planning.locomotion.gait_adaptation import Rhythm
from pendular_control.planning.locomotion.gait_schedule import period
from pendular_control.planning.locomotion.parameters import Parameters
from pendular_control.planning.locomotion.traversability import Way
from pendular_control.terrain.belief import Ground, bounds_at, normal_at
from pendular_control.terrain.footprints import length, planar
from pendular_control.terrain.height_map import UNKNOWN, cell_at
from pendular_control.terrain.steppability import Limb, best_foothold, foothold_cost, grow_room


class Stances(Record):
    """Each leg's stance phases, in seconds from the moment when the plan takes effect."""

    starts: Array = array_field(4, SPELLS)
    ends: Array = array_field(4, SPELLS)
    pattern: Array = array_field(4, dtype=complex)  # each foot about the pivot: forward + i left
    room: Array = array_field(2, 2)  # workspace


@inner
def lay_pattern(stances: Stances, p: Parameters, rhythm: Rhythm, path: Path, way: Way) -> None:
    """Spread the feet so that no legs collide, about the centre of their support."""
    t, velocity = p.tuning, path.velocity_heading / p.robot.scale.speed
    running = between(path.velocity_heading.real / t.running_speed, 1.0, 2.0)
    skew = math.copysign(t.spacing * between(velocity.imag, 0.5, 1.5), velocity.imag)
    descending = min(way.rise / 2, 2 * t.spacing) * (not way.climbing)  # a long base brakes better
    # In a run the rear feet would lose their reach, and they pass outside the front ones.
    x = p.half_length * math.cos(path.pitch) - 1.33 * t.spacing * running + descending
    y = (p.stance_width * rhythm.gait.width + t.spacing * abs(velocity.imag)) / 2
    centre, weights = 0j, 0.0
    for leg in range(4):
        ahead, left = 1.0 if leg < 2 else -1.0, 1.0 if leg % 2 else -1.0
        track = y - ahead * t.spacing * running
        stances.pattern[leg] = complex(ahead * x + left * skew, left * track)
        centre += rhythm.gait.stances[leg] * stances.pattern[leg]
        weights += rhythm.gait.stances[leg]
    uphill = way.direction * cmath.rect(1.0 if way.climbing else -1.0, -path.yaw)
    for leg in range(4):
        stances.pattern[leg] += t.uphill_shift * way.rise * uphill - centre / weights


@inner
def _narrowed(low: float, high: float, centre: float, radius: float) -> tuple[float, float]:
    least, most = centre - radius, centre + radius
    return clamp(low, least, most), clamp(high, least, most)


@inner
def _shifts(
    stances: Stances, p: Parameters, path: Path, leg: int, axis: int, stance_time: float
) -> tuple[float, float]:
    """The least and the most that the MPC may move a foot, given that a stance carries it along."""
    t, to_axis = p.tuning, -1j if axis else 1 + 0j
    corner = ((stances.pattern[1] - stances.pattern[2]) * to_axis).real / 2
    sweep = abs((path.velocity_heading * to_axis).real) * stance_time
    inward, outward = clamp(corner - sweep / 2 - t.inner_clearance, 0.0, t.max_shift), t.max_shift
    # In a run it would put front and rear feet on one track.
    free = 1 - axis * between(path.velocity_heading.real / t.running_speed, 1.0, 2.0)
    inward, outward = (inward, outward * free) if leg < 2 else (inward * free, outward)
    if not p.movable:
        return 0.0, 0.0
    return (-inward, outward) if (stances.pattern[leg] * to_axis).real > 0 else (-outward, inward)


@inner
def _nominal(
    reference: Reference,
    stances: Stances,
    p: Parameters,
    rhythm: Rhythm,
    path: Path,
    step: tuple[int, int, float],
    aim: tuple[complex, float],
) -> complex:
    """A foothold on open ground, and its region. `step` is the leg, the phase and its duration.

    At mid-stance the pivot p = c − h c̈ / g (Lemma 3) makes the net force pass through the centre
    of mass, so feet set about it lean into turns and brace against a velocity error. Each is then
    pulled to where its leg can reach, and to within a radius of an `aim`.
    """
    (leg, spell, stance_time), t = step, p.tuning
    touchdown, heading = min(stances.starts[leg, spell], 1.0), cmath.rect(1.0, path.yaw)
    middle = touchdown + stance_time * rhythm.gait.stances[leg] / 2
    position, _, acceleration = path_at(path, middle)
    offset = stances.pattern[leg] * cmath.rect(1.0, path.yaw + path.yaw_rate * middle)
    place = position - acceleration * (path.height / GRAVITY) + offset
    under_hip = path_at(path, touchdown)[0] + offset
    for axis in range(2):
        along = heading * (1j if axis else 1 + 0j)
        low, high = _shifts(stances, p, path, leg, axis, stance_time)
        reach = (t.side_sweep if axis else t.reach) * rhythm.reach
        low, high = _narrowed(low, high, ((under_hip - place) / along).real, reach)
        low, high = _narrowed(low, high, ((aim[0] - place) / along).real, aim[1])
        nearest, region = clamp(0.0, low, high), reference.regions[leg, spell, axis]
        place += nearest * along
        region[0], region[1] = low - nearest, high - nearest
    return place


@inner
def _on_terrain(
    region: Array,
    room: Array,
    ground: Ground,
    places: tuple[complex, complex],
    heading: complex,
    limb: Limb,
    way: Way,
    swinging: bool,
) -> complex:
    """Move a foothold to the best ground, and cut its `region` down to that.

    `places` are the wanted one and the one to start from. A foot in the air keeps to its patch.
    """
    (wanted, start), belief = places, ground[0]
    if not way.rise and cell_at(ground[1], start)[0] == UNKNOWN:
        return wanted  # nothing is known that could be avoided
    centre, cost = start, foothold_cost(ground, start, limb)
    if not swinging or cost == math.inf:  # what is unseen among steps is likely their shadow
        centre, cost = best_foothold(ground, start, heading, limb, way.seen_rise**2)
    if cost == math.inf:
        return start
    grow_room(ground, centre, heading, limb, room)
    offset, shift = (wanted - centre) * heading.conjugate(), 0j
    for axis in range(2):
        along, low, high = offset.imag if axis else offset.real, room[axis, 0], room[axis, 1]
        nearest = clamp(along, low, high)
        shift += nearest * (1j if axis else 1 + 0j)
        for end in range(2):
            region[axis, end] = clamp(along + region[axis, end], low, high) - nearest
    place = centre + shift * heading
    between_cells = foothold_cost(ground, place, limb) > cost + belief.collision_flaw**2 / 2
    return centre if between_cells else place


@inner
def place_feet(
    reference: Reference,
    stances: Stances,
    p: Parameters,
    moment: tuple[Contacts, Rhythm, Path, Way],
    ground: Ground,
    past: tuple[State, Plan],
) -> None:
    """Fill in the footholds, with their regions and cones.

    Where the height is in doubt, a foot aims high on the way up, and low on the way down.
    A robot that is losing its balance cannot wait for a foot that has aimed too high.
    """
    (contacts, rhythm, path, way), (state, last), t = moment, past, p.tuning
    heading, radius = cmath.rect(1.0, path.yaw), p.robot.foot_radius
    stride = length(planar(state.velocity)) * period(contacts.schedule)
    upset = between(length(path.surplus), t.trim_error, 3 * t.trim_error)
    for leg in range(4):
        foot, places, links = contacts.feet[leg], reference.footholds[leg], p.robot.legs[leg]
        store(places[0], vec(foot.stood))
        store(places[1], vec(foot.target))
        hip = state.rotation @ (vec(links.hip) + links.offset) + state.position
        for spell in range(2 if foot.strikes else 1, SPELLS):
            swinging = spell == 1 and contacts.schedule.swinging[leg] != 0
            aim = planar(row(last.swing_points[leg], 2))
            free = (
                t.retargeting * max(stances.starts[leg, 1] - 0.02, 0.0) ** 2
                if swinging
                else math.inf
            )
            step = leg, spell, contacts.schedule.stance_time + way.roughness * t.detection
            place = _nominal(reference, stances, p, rhythm, path, step, (aim, min(free, 1e3)))
            if way.roughness and spell == 1:
                longest = max(t.longest_stride / way.roughness + way.gap, 1.2 * stride)
                place = planar(foot.stood) + limited(place - planar(foot.stood), longest)
            travel = min(stances.starts[leg, spell], 1.0) * row(reference.velocity, 0)
            level = places[spell - 1, 2] - radius
            link, origin = (links.thigh + links.calf) / 2, planar(row(places, spell - 1))
            limb = Limb(hip + travel, links.bend * heading, link, level, origin)
            start = aim if swinging else place
            region = reference.regions[leg, spell]
            if spell == 1 or cell_at(ground[1], place)[0] != UNKNOWN:
                place = _on_terrain(
                    region, stances.room, ground, (place, start), heading, limb, way, swinging
                )
            _, low, high = bounds_at(ground, place)
            if abs((low + high) / 2 - level) > ground[0].max_step + t.clearance:
                low = high = level if way.roughness else high  # it has found no foothold
            height = high - t.drop_share * (high - low) * (not way.climbing)
            height -= upset * max(height - max(low, level), 0.0)
            height = max(height, last.swing_points[leg, 2, 2] - radius - free)  # or it would stamp
            store(places[spell], Vec3(place.real, place.imag, height + radius))
        for spell in range(SPELLS):
            store(reference.normals[leg, spell], normal_at(ground, planar(row(places, spell))))
            reference.friction[leg, spell] = state.ground_friction
