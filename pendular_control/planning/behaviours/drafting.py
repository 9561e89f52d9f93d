"""The three compiled steps of a walking reference. Between them, the terrain has its say."""

from __future__ import annotations

import cmath
import math
from enum import IntFlag

from pendular_control.core.constants import GRAVITY
from pendular_control.core.plan import Plan
from pendular_control.core.records import Record, Records, array_field
from pendular_control.core.reference import SPELLS, Body, Reference
from pendular_control.core.types import Array, State
from pendular_control.numerics.compiled import copy_into, inner, kernel
from pendular_control.numerics.vectors import Vec3, row, store, vec
from pendular_control.planning.behaviours import (
    carriage,
    footholds,
    schedule,
    stall,
    stepping,
    twist,
)
from pendular_control.planning.behaviours.brief import Brief
from pendular_control.planning.behaviours.feet import (
    Feet,
    cone_axis,
    follow_feet,
    rough_speed,
    roughness,
)
from pendular_control.planning.behaviours.path import Path, lay_grid, sample_path
from pendular_control.planning.behaviours.relief import needs_feeling

CENTRING_RATE = 3.0  # 1/s at which a standing robot moves over its feet
MAX_CENTRING = 0.15  # m/s
KINK_SHARE = 0.6  # of the critical acceleration that the command's ramp may use
REFLEX_SPEED = 1.8  # m/s, above which there is no time for reflexes
STEEPNESS = 1.2  # take-off speed at full extra lift, as a share of the mean speed of the climb
FEELING_BRAKING = 3.0  # m/s² with which it slows to feel its way
BLOW, BLOWN = 25.0, 0.7  # m/s² and m/s sideways of a shove that no steps can catch


class Memory(Record):
    brief: Brief
    feet: Feet
    ramp: twist.Ramp
    stepper: stepping.Stepper
    carriage: carriage.Carriage
    path: Path
    swayed: Array = array_field(3)  # rad that a commanded Ḣ has added to the attitude
    side_speed: float  # m/s at the last plan
    effort: stall.Effort


class Found(IntFlag):
    """What `follow` has found."""

    BROKEN_GROUND = 1
    A_BLOW = 2
    NO_HEADWAY = 4
    TOO_HIGH = 8


_BROKEN_GROUND, _A_BLOW, _NO_HEADWAY, _TOO_HIGH = map(int, Found)


@inner
def _is_blown(m: Memory, state: State) -> bool:
    """Whether the robot is being flung sideways."""
    order, least = m.brief.order, BLOWN * m.brief.robot.scale.speed
    side, before = (vec(state.com_velocity) @ state.rotation).y, m.side_speed
    m.side_speed, meant = side, m.ramp.velocity.imag * (1 - m.ramp.shoved)
    sudden = math.copysign(1.0, side) * (side - before) > BLOW * max(order.dt, 0.005)
    return bool(sudden and min(abs(side), abs(side - meant)) > least and order.has_plan)


@kernel
def follow(memory: Records[Memory], states: Records[State], last: Records[Plan]) -> int:
    """Bring the feet up to date, and return a `Found`."""
    m, state = memory[0], states[0]
    brief, feet, guide, scale = m.brief, m.feet, m.brief.guide, m.brief.robot.scale
    reacting = brief.reflexes and abs(m.ramp.velocity) < REFLEX_SPEED * scale.speed
    reacting = reacting and (guide.feels or not m.ramp.shoved)
    follow_feet(feet, brief, state, last[0], reacting)
    broken = needs_feeling(feet, brief, state)
    found = _BROKEN_GROUND * (reacting and broken and not guide.sees)
    found += _A_BLOW * _is_blown(m, state)
    found += _NO_HEADWAY * (m.effort.spent > stall.PATIENCE * scale.time)
    too_high = feet.since_hit == 0 and feet.highest_hit > stall.TOO_HIGH * scale.length
    too_high = (too_high and feet.tallness >= 0) or feet.overreached
    found += _TOO_HIGH * (too_high and not guide.sees)
    feet.overreached = False
    return found if brief.reflexes and brief.order.may_step else 0


@inner
def _follow_command(m: Memory, state: State, measured: complex, yaw: float) -> None:
    brief, ramp, friction, scale = m.brief, m.ramp, state.ground_friction, m.brief.robot.scale
    goal = 0j, 0.0
    if m.feet.schedule.stepping and not brief.order.standing:
        top_speed = rough_speed(m.feet, scale) / (m.stepper.slowness * m.stepper.slowness)
        top_speed = min(top_speed, brief.guide.top_speed)
        goal = twist.goal_of(brief, top_speed, friction, abs(ramp.velocity))
    acceleration = brief.acceleration
    if brief.ease_off:
        height = carriage.com_height(m.carriage)
        kink = twist.trot_kink(friction, height, brief.half_length, brief.stance_width / 2)
        acceleration = min(acceleration, KINK_SHARE * kink)
    if brief.guide.feels and abs(goal[0]) < abs(ramp.velocity):
        acceleration = FEELING_BRAKING
    twist.ramp_velocity(ramp, brief, goal[0], measured, acceleration)
    twist.ramp_turn(ramp, brief, goal, yaw)
    stall.count_headway(m.effort, brief, ramp, measured)


@inner
def _step(m: Memory, state: State, measured: complex, off_pivot: complex, lean: float) -> None:
    """Start, re-time or halt.

    `off_pivot` is the centre of mass from where it would balance, and `lean` the attitude's error.
    """
    brief, stepper, timetable = m.brief, m.stepper, m.feet.schedule
    stepping.choose_gait(stepper, brief, m.ramp)
    stepping.relax(stepper, brief, m.ramp, measured, m.feet, lean)
    stepping.time_steps(stepper, brief, m.ramp, state, measured, m.feet.extra_lift)
    if timetable.stepping:
        stepping.keep_stepping(stepper, timetable, brief, m.ramp, state, abs(measured))
    elif not schedule.is_moving(timetable):
        capture = off_pivot + brief.pendulum_time * measured
        stepping.start_if_needed(stepper, timetable, brief, capture)


@inner
def _intend(m: Memory, state: State, body: Body) -> None:
    """Advance the ramps and the gait, and write the path."""
    brief, ramp, path, posture, lift = m.brief, m.ramp, m.path, m.carriage, m.feet.extra_lift
    (roll, pitch, yaw), scale = vec(body.roll_pitch_yaw), brief.robot.scale
    roll, pitch = roll - m.swayed[0], pitch - m.swayed[1]
    carriage.trim_lean(posture, roll, pitch, brief.order.dt)
    heading, normal = cmath.rect(1.0, yaw), vec(state.ground_normal)
    path.position, path.pull = _planar(body.com), _planar(body.pull)
    measured = _planar(body.velocity) * heading.conjugate()
    off_centre = path.position - _planar(state.ground_point)
    path.slope = complex(-normal.x / normal.z, -normal.y / normal.z)
    path.ground = state.ground_point[2] + (path.slope.conjugate() * off_centre).real
    if brief.guide.has_ground:
        path.ground, path.slope = brief.guide.ground, brief.guide.slope
    off_pivot = off_centre + path.pull * (carriage.com_height(posture) / GRAVITY)
    off_pivot *= heading.conjugate()

    share = carriage.STEPPING_SHARE if m.feet.schedule.stepping else 1.0
    _follow_command(m, state, measured, yaw)
    if brief.order.may_step:
        _step(m, state, measured, off_pivot, math.hypot(roll - posture.roll, pitch - posture.pitch))
    carriage.slew_height(posture, brief, state, share, abs(ramp.velocity), lift)
    carriage.slew_lean(posture, brief, share, path.slope * heading.conjugate(), lift)
    moving = schedule.is_moving(m.feet.schedule)
    twist.hold_heading(ramp, state, moving)
    path.velocity_heading = ramp.velocity + ramp.trim
    if not moving:
        ramp.trim = 0j
        centring = -CENTRING_RATE / scale.time * off_pivot
        path.velocity_heading = twist.limited(centring, MAX_CENTRING * scale.speed)
    path.acceleration_heading = ramp.acceleration
    path.surplus = (measured - path.velocity_heading) * heading
    path.height, path.pace = carriage.com_height(posture), scale.time
    path.yaw, path.yaw_rate, path.yaw_lead = yaw, ramp.yaw_rate, ramp.yaw - yaw
    path.roll, path.pitch = posture.roll + posture.roll_trim, posture.pitch + posture.pitch_trim


@inner
def _planar(vector: Array) -> complex:
    return complex(vector[0], vector[1])


@kernel
def draft(
    memory: Records[Memory],
    out: Records[Reference],
    states: Records[State],
    body: Records[Body],
    last: Records[Plan],
) -> None:
    """The reference, but for what the terrain says and the swings that follow from that."""
    m, reference, state = memory[0], out[0], states[0]
    _intend(m, state, body[0])
    brief, ramp, steps, scale = m.brief, m.ramp, m.feet.steps, m.brief.robot.scale
    schedule.write_spells(m.feet.schedule, steps.starts, steps.ends)
    copy_into(steps.stances, m.stepper.gait.stances)
    stride = steps.stride
    stride.stance_time, stride.friction = m.feet.schedule.stance_time, state.ground_friction
    stride.half_width = brief.stance_width * m.stepper.gait.width / 2
    stride.lift = m.stepper.lift + m.feet.extra_lift
    stride.steepness = STEEPNESS * roughness(m.feet, scale)
    stride.movable, stride.spread = brief.movable, brief.guide.spread
    store(stride.normal, cone_axis(m.feet, vec(state.ground_normal), scale))
    reference.moving = schedule.is_moving(m.feet.schedule)
    reference.looseness = m.stepper.ease * brief.adapts_trunk
    store(reference.twist, Vec3(ramp.velocity.real, ramp.velocity.imag, ramp.yaw_rate))
    lay_grid(reference, steps.starts, steps.ends, int(brief.horizon), m.path.pace)
    sample_path(reference, m.path, state.mass)
    footholds.place_feet(reference, steps, m.path, last[0], scale)


@kernel
def finish(
    memory: Records[Memory],
    out: Records[Reference],
    state: Records[State],
    patches: tuple[Array, ...],
) -> None:
    m, reference = memory[0], out[0]
    (centres, normals, room, seen), steps, robot = patches, m.feet.steps, m.brief.robot
    for k in range(len(seen)):
        leg, spell = divmod(k, SPELLS)
        if seen[k] and (spell > 1 or (spell and not steps.pinned[leg])):
            centre = row(centres, k) + robot.foot_radius * row(normals, k)
            footholds.move_onto(reference, leg, spell, centre, row(normals, k), room[k])
        elif seen[k]:  # the foot is there already, or a reflex has chosen
            place = row(reference.footholds[leg], spell)
            footholds.move_onto(reference, leg, spell, place, row(normals, k), room[k])
    footholds.shape_swings(reference, steps, state[0], robot)
    footholds.hold_up(reference, steps, m.path, robot.scale)
