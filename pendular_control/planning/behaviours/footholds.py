"""Where the feet should land, how far a planner may move them, and how they get there."""

from __future__ import annotations

import cmath
import math

from pendular_control.core.constants import GRAVITY
from pendular_control.core.plan import Plan
from pendular_control.core.records import Record, array_field
from pendular_control.core.reference import NEVER, SPELLS, Reference
from pendular_control.core.types import Array, State
from pendular_control.model.robot_model import Ratios, Robot
from pendular_control.numerics.compiled import inner
from pendular_control.numerics.rotations import ground_axes
from pendular_control.numerics.vectors import UP, Vec3, clamp, row, store, vec
from pendular_control.planning.behaviours.path import Path, between, ground_at, path_at

MAX_SHIFT = 0.085  # m by which the MPC may move a foothold
FORWARD_REACH = 0.24  # m from the stance pattern at touchdown
SIDEWAYS_REACH = 0.165
RETARGETING = 20.0  # m/s²: a foot that lands in t seconds can move its target by this times t²
COMMITTED = 0.02  # s before touchdown from which the target stays put
WIDENING = 0.03  # m of stance width per m/s sideways, so that left and right legs do not cross
SKEW = 0.03  # m by which left and right feet are staggered when going sideways fast
TRACK_SPREAD = 0.03  # m by which the rear feet pass outside the front ones when running
GATHER = 0.04  # m by which front and rear feet come closer then, or the rear would lose their reach
DEPARTURE = 0.65  # share of the speed above 2 m/s with which a foot leaves the ground forwards
# The MPC would gather the feet under the centre of mass, where Ḣ is least and the legs collide.
FORWARD_CLEARANCE, SIDEWAYS_CLEARANCE = 0.06, 0.05  # m from there that it leaves free
LANDING_SPEED = 0.15  # m/s downwards, so that contact is made promptly but softly
LIFTING_SPEED = 0.3  # m/s upwards, to get out of the dent that the foot has made
SHORTEST_SWING = 0.05  # s
LEAST_LIFT = 0.02  # m
HEADROOM = 0.1  # m that a foot stays below its hip
HELD_LIFT, HOLDING_TIME = 0.1, 0.15  # m above the ground at which a leg is held; s to get there


class Stride(Record):
    """What changes from plan to plan, but is the same for every leg."""

    stance_time: float
    half_width: float
    lift: float
    steepness: float  # extra speed at liftoff, as a share of the mean speed of the climb
    movable: bool  # whether the planner may move footholds
    friction: float
    spread: complex  # m by which front and rear feet part, + i by which the rear pass outside
    normal: Array = array_field(3)  # of the cones, where the ground has not been seen


class Steps(Record):
    """Times are seconds from the moment when the plan takes effect."""

    stride: Stride
    reach: float  # share of the usual that this robot's crouch leaves its legs
    half_length: float
    starts: Array = array_field(4, SPELLS)
    ends: Array = array_field(4, SPELLS)
    stances: Array = array_field(4)  # as a `Gait` has them
    stood: Array = array_field(4, 3)  # where each foot stands, or last stood
    pinned: Array = array_field(
        4
    )  # 1 where a reflex has chosen the next foothold, which is then `target`
    target: Array = array_field(4, 3)
    apex: Array = array_field(4, 3)
    descent: Array = array_field(4)  # s from the apex to the ground
    hurdling: Array = array_field(4)
    blocked: Array = array_field(4)
    sinking: Array = array_field(
        4
    )  # m/s at which a foot is to go on downwards from its foothold, to find the ground


@inner
def _running(path: Path, scale: Ratios) -> float:
    return between(path.velocity_heading.real / scale.speed, 1.5, 3.0)


@inner
def stance_place(steps: Steps, path: Path, leg: int, scale: Ratios) -> complex:
    """A foot's place about the pivot, as forward + i left, spread so that no legs collide."""
    velocity = path.velocity_heading / scale.speed
    running = _running(path, scale) * scale.length
    skew = math.copysign(SKEW * between(velocity.imag, 0.5, 1.5), velocity.imag) * scale.length
    x = steps.half_length * math.cos(path.pitch) - GATHER * running
    y = steps.stride.half_width + WIDENING * abs(velocity.imag) * scale.length / 2
    ahead, left = 1.0 if leg < 2 else -1.0, 1.0 if leg % 2 else -1.0
    x += steps.stride.spread.real
    y -= ahead * (TRACK_SPREAD * running + steps.stride.spread.imag)
    return complex(ahead * x + left * skew, left * y)


@inner
def _centre_of_support(steps: Steps, path: Path, scale: Ratios) -> complex:
    """Where the feet are on average. It is zero unless the legs share the work unevenly."""
    total, weights = 0j, 0.0
    for leg in range(4):
        total += steps.stances[leg] * stance_place(steps, path, leg, scale)
        weights += steps.stances[leg]
    return total / weights


@inner
def _inward_room(steps: Steps, path: Path, scale: Ratios) -> complex:
    """How far the MPC may pull a foot inwards, given that a stance carries it under the trunk."""
    corner = (stance_place(steps, path, 1, scale) - stance_place(steps, path, 2, scale)) / 2
    sweep, most = path.velocity_heading * steps.stride.stance_time, MAX_SHIFT * scale.length
    forward = corner.real - abs(sweep.real) / 2 - FORWARD_CLEARANCE * scale.length
    sideways = corner.imag - abs(sweep.imag) / 2 - SIDEWAYS_CLEARANCE * scale.length
    return complex(clamp(forward, 0.0, most), clamp(sideways, 0.0, most))


@inner
def _on_ground(path: Path, point: complex) -> Vec3:
    return Vec3(point.real, point.imag, ground_at(path, point))


@inner
def _narrowed(low: float, high: float, centre: float, radius: float) -> tuple[float, float]:
    return clamp(low, centre - radius, centre + radius), clamp(
        high, centre - radius, centre + radius
    )


@inner
def place_feet(reference: Reference, steps: Steps, path: Path, last: Plan, scale: Ratios) -> None:
    """Fill in the footholds with their regions and cones. `last` is the last plan.

    At mid-stance the pivot p = c − h c̈ / g (Lemma 3) makes the net force pass through the centre
    of mass, so feet set about it lean into turns and brace against a velocity error. Each is then
    pulled to where its leg can reach, and to where a foot already swinging can still get.
    """
    stride, most = steps.stride, MAX_SHIFT * scale.length
    axes, centre = ground_axes(vec(stride.normal), path.yaw), _centre_of_support(steps, path, scale)
    inward = _inward_room(steps, path, scale)
    free = 1 - _running(path, scale)  # or the MPC would put front and rear feet on one track
    for leg in range(4):
        pattern = stance_place(steps, path, leg, scale) - centre
        store(reference.footholds[leg, 0], row(steps.stood, leg))
        store(reference.footholds[leg, 1], row(steps.target, leg))
        for spell in range(SPELLS):
            store(reference.normals[leg, spell], axes[2])
            reference.friction[leg, spell] = stride.friction
        for spell in range(2 if steps.pinned[leg] else 1, SPELLS):
            touchdown = min(steps.starts[leg, spell], 1.0)
            middle = touchdown + stride.stance_time * steps.stances[leg] / 2
            position, _, acceleration = path_at(path, middle)
            offset = pattern * cmath.rect(1.0, path.yaw + path.yaw_rate * middle)
            place = _on_ground(path, position - acceleration * (path.height / GRAVITY) + offset)
            under_hip = _on_ground(path, path_at(path, touchdown)[0] + offset)
            for axis in range(3):
                low = high = 0.0
                if axis < 2:
                    side, room = (
                        (pattern.imag, inward.imag) if axis else (pattern.real, inward.real)
                    )
                    outward = most
                    if axis and leg < 2:
                        outward *= free
                    elif axis:
                        room *= free
                    if stride.movable:
                        low, high = (-room, outward) if side > 0 else (-outward, room)
                    reach = (SIDEWAYS_REACH if axis else FORWARD_REACH) * steps.reach * scale.length
                    low, high = _narrowed(low, high, (under_hip - place) @ axes[axis], reach)
                if spell == 1 and steps.ends[leg, 0] < 0:
                    aim = (row(last.swing_points[leg], 2) - place) @ axes[axis]
                    reach = RETARGETING * max(touchdown - COMMITTED, 0.0) ** 2
                    low, high = _narrowed(low, high, aim, reach)
                nearest = clamp(0.0, low, high)
                place += nearest * axes[axis]
                if axis < 2:
                    region = reference.regions[leg, spell, axis]
                    region[0], region[1] = low - nearest, high - nearest
            store(reference.footholds[leg, spell], place)


@inner
def move_onto(
    reference: Reference, leg: int, spell: int, centre: Vec3, normal: Vec3, room: Array
) -> None:
    """Put a foothold on ground that has been seen, and keep its region within that ground's."""
    store(reference.footholds[leg, spell], centre)
    store(reference.normals[leg, spell], normal)
    region = reference.regions[leg, spell]
    for axis in range(2):
        region[axis, 0] = max(region[axis, 0], min(room[axis, 0], 0.0))
        region[axis, 1] = min(region[axis, 1], max(room[axis, 1], 0.0))


@inner
def shape_swings(reference: Reference, steps: Steps, state: State, robot: Robot) -> None:
    """Fill in each leg's current or next swing. Its apex is chosen until the foot lifts."""
    stride, length = steps.stride, robot.scale.length
    forward = Vec3(math.cos(reference.heading), math.sin(reference.heading), 0.0)
    running = DEPARTURE * max(reference.twist[0] - 2.0 * robot.scale.speed, 0.0) * forward
    for leg in range(4):
        liftoff, arrival = steps.ends[leg, 0], steps.starts[leg, 1]
        reference.liftoff[leg], reference.touchdown[leg] = liftoff, arrival
        floor = steps.stood[leg, 2]
        if liftoff >= 0:
            arrival = max(arrival, liftoff + SHORTEST_SWING)
            hip = state.position[2] + row(state.rotation, 2) @ robot.legs[leg].hip
            apex = min(
                max(floor, reference.footholds[leg, 1, 2]) + stride.lift, hip - HEADROOM * length
            )
            steps.apex[leg, 2], steps.descent[leg] = (
                max(apex, floor + LEAST_LIFT * length),
                (arrival - liftoff) / 2,
            )
            rise = (steps.apex[leg, 2] - floor) / (arrival - liftoff - steps.descent[leg])
            reference.climb[leg] = LIFTING_SPEED * robot.scale.speed + stride.steepness * rise
        reference.arrival[leg], reference.peak[leg] = arrival, arrival - steps.descent[leg]
        store(reference.apex[leg], row(steps.apex, leg))
        sinking = max(LANDING_SPEED, steps.sinking[leg])
        store(reference.arrival_velocity[leg], -sinking * UP)
        store(reference.departure[leg], running)
        reference.hurdling[leg], reference.blocked[leg] = steps.hurdling[leg], steps.blocked[leg]
        steps.blocked[leg] = 0.0


@inner
def hold_up(reference: Reference, steps: Steps, path: Path, scale: Ratios) -> None:
    """Send each leg that will not land to a place under its hip, which moves with the body."""
    for leg in range(4):
        if reference.liftoff[leg] < NEVER <= reference.touchdown[leg]:
            arrival = max(reference.liftoff[leg], 0.0) + HOLDING_TIME * scale.time
            position, velocity, _ = path_at(path, arrival)
            turn = cmath.rect(1.0, path.yaw + path.yaw_rate * arrival)
            place = _on_ground(path, position + turn * stance_place(steps, path, leg, scale))
            store(reference.footholds[leg, 1], place + HELD_LIFT * scale.length * UP)
            store(reference.arrival_velocity[leg], Vec3(velocity.real, velocity.imag, 0.0))
            reference.arrival[leg], reference.peak[leg], steps.descent[leg] = arrival, -1.0, NEVER
