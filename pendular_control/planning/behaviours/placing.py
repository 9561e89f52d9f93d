"""Footholds and swings on ground that has been seen."""

from __future__ import annotations

import cmath
import math

from pendular_control.core.plan import Plan
from pendular_control.core.records import Record, array_field
from pendular_control.core.reference import NEVER, SPELLS, Reference
from pendular_control.core.types import Array, State
from pendular_control.model.robot_model import Robot
from pendular_control.numerics.compiled import inner
from pendular_control.numerics.vectors import UP, Vec3, Vector, clamp, norm, row, store, vec
from pendular_control.planning.behaviours.footholds import LIFTING_SPEED, Steps
from pendular_control.terrain.height_map import EDGE, SAFE, STEP, UNKNOWN, cell_at
from pendular_control.terrain.seen import Ground, Limb, grow_room, nearest_safe, normal_at

# These lengths are for a Go1.
SECOND_THOUGHTS = 0.2  # m by which a swinging foot must be wanted elsewhere to change its patch
CLEARANCE = 0.045  # m between the sole and an edge that it passes
BEFORE_EDGE = 0.03  # m from a riser at which a foot is at its highest
LATE_APEX = 0.75  # share of the way across a gap at which a foot is at its highest
STEEP_START = 1.3  # speed at liftoff, as a share of the mean speed of the climb


class Placing(Record):
    room: Array = array_field(2, 2)
    on_map: Array = array_field(4)  # 1 where the next foothold is on seen ground
    hurdling: Array = array_field(4)  # 1 where the swing to it passes an edge


@inner
def _flat(point: Vector) -> complex:
    return complex(point[0], point[1])


@inner
def choose_footholds(
    own: Placing,
    reference: Reference,
    steps: Steps,
    past: tuple[State, Plan],
    robot: Robot,
    ground: Ground,
) -> None:
    """Move each foothold onto safe ground, and cut its region down to that.

    `past` is the state and the last plan.
    """
    (search, grid), (state, last) = ground, past
    ahead, room = cmath.rect(1.0, reference.heading), own.room
    for leg in range(4):
        links, places = robot.legs[leg], reference.footholds[leg]
        hip = state.rotation @ (vec(links.hip) + links.offset) + state.position
        if cell_at(grid, _flat(places[0]))[0] >= EDGE:
            store(reference.normals[leg, 0], normal_at(grid, _flat(places[0])))
        for spell in range(1, SPELLS):
            wanted = start = _flat(places[spell])
            swinging = spell == 1 and steps.ends[leg, 0] < 0
            if swinging and own.on_map[leg] and not steps.pinned[leg]:
                aim = _flat(last.swing_points[leg, 2])
                start = aim if abs(aim - wanted) < SECOND_THOUGHTS * search.length else wanted
            travel = min(steps.starts[leg, spell], 1.0) * row(reference.velocity, 0)
            limb = Limb(hip + travel, links.bend * ahead, (links.thigh + links.calf) / 2)
            level = places[spell - 1, 2] - search.foot_radius
            centre, flaw = nearest_safe(search, grid, start, level, ahead, limb)
            if start != wanted and cell_at(grid, start)[0] == SAFE:
                centre = start  # its apex was chosen for this patch
            if spell == 1:
                own.on_map[leg] = flaw < math.inf
            if flaw == math.inf:
                continue
            grow_room(search, grid, centre, ahead, limb, room)
            offset, shift, region = (wanted - centre) / ahead, 0j, reference.regions[leg, spell]
            for axis in range(2):
                along, low, high = (
                    offset.imag if axis else offset.real,
                    room[axis, 0],
                    room[axis, 1],
                )
                nearest = clamp(along, low, high)
                shift += nearest * (1j if axis else 1 + 0j)
                for end in range(2):
                    region[axis, end] = clamp(along + region[axis, end], low, high) - nearest
            place = centre + shift * ahead
            if cell_at(grid, place)[0] != SAFE:  # a corner, between the cells that were tried
                place = centre
            normal = normal_at(grid, place)
            sole = Vec3(place.real, place.imag, cell_at(grid, place)[1] + search.lift)
            store(places[spell], sole + search.foot_radius / normal.z * UP)
            store(reference.normals[leg, spell], normal)


@inner
def clear_edges(
    own: Placing, reference: Reference, steps: Steps, robot: Robot, ground: Ground
) -> None:
    """Send each swing that passes an edge up before it goes on, or on before it comes down."""
    for leg in range(4):
        if steps.pinned[leg] and own.on_map[leg]:
            over = reference.footholds[leg, 1, 2] + CLEARANCE * robot.scale.length
            reference.apex[leg, 2] = max(reference.apex[leg, 2], over)
        if steps.pinned[leg] or reference.touchdown[leg] >= NEVER:
            continue
        if reference.liftoff[leg] >= 0:
            own.hurdling[leg] = own.on_map[leg] and _hurdle(reference, steps, leg, robot, ground)
        if own.hurdling[leg]:
            store(reference.apex[leg], row(steps.apex, leg))
            reference.peak[leg] = reference.arrival[leg] - steps.descent[leg]
            reference.hurdling[leg] = 1.0


@inner
def _hurdle(reference: Reference, steps: Steps, leg: int, robot: Robot, ground: Ground) -> bool:
    """Choose the apex of a swing that has yet to begin. False if nothing is in its way."""
    search, grid = ground
    start, end = row(reference.footholds[leg], 0), row(reference.footholds[leg], 1)
    length, size = abs(_flat(end) - _flat(start)), search.length
    direction = (_flat(end) - _flat(start)) / max(length, 1e-6)
    top, first, final, edged = max(start.z, end.z), math.inf, -math.inf, False
    for k in range(min(int(length / grid.side), 50) + 1):
        for aside in range(-1, 2):
            footing, height = cell_at(
                grid, _flat(start) + grid.side * complex(k, aside) * direction
            )
            edged = edged or UNKNOWN < footing <= EDGE
            if footing >= EDGE:
                height += search.lift + search.foot_radius
                top = max(top, height)
                if height > start.z + STEP * size:
                    first = min(first, k * grid.side - BEFORE_EDGE * size)
                if height > end.z + STEP * size:
                    final = k * grid.side + BEFORE_EDGE * size
    if not edged:
        return False
    along = final if first == math.inf else first if final == -math.inf else (first + final) / 2
    if along == -math.inf:  # a gap: a foot that came in low and late would strike its far bank
        along, top = LATE_APEX * length, top + CLEARANCE * size / 2
    place = _flat(start) + min(along, length) * direction
    top = min(top, start.z + search.max_step + STEP * size)
    apex = Vec3(place.real, place.imag, top + CLEARANCE * size)
    up, down = norm(apex - start), norm(end - apex)
    duration = reference.arrival[leg] - reference.liftoff[leg]
    steps.descent[leg] = duration * clamp(down / (up + down), 0.35, 0.65)
    store(steps.apex[leg], apex)
    rise = (apex.z - start.z) / (duration - steps.descent[leg])
    reference.climb[leg] = max(LIFTING_SPEED * robot.scale.speed, STEEP_START * rise)
    return True
