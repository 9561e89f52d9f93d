"""The one compiled pass from a command and the belief about the ground to a `Reference`."""

from __future__ import annotations

import cmath
import math

from pendular_control.core.constants import GRAVITY
from pendular_control.core.plan import Plan
from pendular_control.core.records import Record, Records, array_field
from pendular_control.core.reference import Body, Reference
from pendular_control.core.types import Array, State
from pendular_control.numerics.compiled import inner, kernel
from pendular_control.numerics.vectors import Vec3, row, store, vec
from pendular_control.planning.locomotion import (
    base_reference,
    command_filter,
    footholds,
    gait_adaptation,
    gait_schedule,
    swing_planning,
    traversability,
)
from pendular_control.planning.locomotion.base_path import Path, lay_grid, sample_path
from pendular_control.planning.locomotion.contact_events import Contacts, follow_feet
from pendular_control.planning.locomotion.parameters import Parameters
from pendular_control.terrain.belief import Belief, Ground
from pendular_control.terrain.footprints import dot, length, planar
from pendular_control.terrain.height_map import Grid

_WALL = int(traversability.Stop.WALL)


class Memory(Record):
    """Each step writes only its own record."""

    parameters: Parameters
    contacts: Contacts
    way: traversability.Way
    filtered: command_filter.Filtered
    rhythm: gait_adaptation.Rhythm
    pose: base_reference.Base
    path: Path
    stances: footholds.Stances
    swings: Records[swing_planning.Swing] = array_field(4)
    aims: Array = array_field(4, 3)  # the next footholds, as last planned
    swayed: Array = array_field(3)  # rad that a commanded Ḣ has added to the attitude


@kernel
def make_reference(
    memory: Records[Memory],
    beliefs: Records[Belief],
    grids: Records[Grid],
    states: Records[State],
    bodies: Records[Body],
    plans: Records[Plan],
    out: Records[Reference],
) -> None:
    m, state, body, last, reference = memory[0], states[0], bodies[0], plans[0], out[0]
    p, ground, schedule = m.parameters, (beliefs[0], grids[0]), m.contacts.schedule
    heading = cmath.rect(1.0, body.roll_pitch_yaw[2])
    measured = planar(body.velocity) * heading.conjugate()

    slow = length(m.filtered.velocity) < 2.4 * p.tuning.running_speed  # else there is no time
    reacting = p.reflexes and slow and (m.way.roughness > 0 or not m.filtered.shoved)
    follow_feet(m.contacts, p, ground, state, last, reacting, m.way.direction)
    traversability.survey(m.way, p, ground, state, heading)
    if m.contacts.overstepped:
        traversability.bar(m.way, p, _WALL)
    if m.contacts.snagged:
        traversability.note_snag(m.way, p, m.contacts.overhung)
    traversability.limit_speed(m.way, p, ground, state, measured, m.filtered.shoved)
    _filter_command(m, state, measured, body.roll_pitch_yaw[2])
    _adapt_gait(m, state, body, measured, heading)
    _pose_base(m, ground, state, body, heading)
    _lay_path(m, state, body, measured, heading)

    gait_schedule.write_spells(schedule, m.stances.starts, m.stances.ends)
    lay_grid(reference, m.stances.starts, m.stances.ends, int(p.horizon), p.tuning.interval)
    sample_path(reference, m.path, state.mass)
    reference.moving = gait_schedule.is_moving(schedule)
    reference.roughness = m.way.roughness
    reference.looseness, velocity = m.rhythm.ease * p.adapts_trunk, m.filtered.velocity
    store(reference.twist, Vec3(velocity.real, velocity.imag, m.filtered.yaw_rate))
    footholds.lay_pattern(m.stances, p, m.rhythm, m.path, m.way)
    moment = m.contacts, m.rhythm, m.path, m.way
    footholds.place_feet(reference, m.stances, p, moment, ground, (state, last))
    for leg in range(4):
        store(m.aims[leg], row(reference.footholds[leg], 1))
    steps = m.contacts, m.stances, m.way
    swing_planning.plan_swings(reference, m.swings, p, steps, ground, state, m.rhythm)
    swing_planning.hold_up(reference, m.stances, p, m.path, ground)


@inner
def _off_pivot(m: Memory, state: State, body: Body, heading: complex) -> complex:
    """The centre of mass from where it would balance, in the heading frame."""
    leaning = planar(body.pull) * (base_reference.com_height(m.pose) / GRAVITY)
    return (planar(body.com) - planar(state.ground_point) + leaning) * heading.conjugate()


@inner
def _filter_command(m: Memory, state: State, measured: complex, yaw: float) -> None:
    p, filtered, way, friction = m.parameters, m.filtered, m.way, state.ground_friction
    goal, speed, acceleration = (0j, 0.0), length(filtered.velocity), p.acceleration
    if m.contacts.schedule.stepping and not way.standing:
        top_speed = way.top_speed / m.rhythm.slowness**2
        goal = command_filter.goal_of(p, way.velocity, top_speed, friction, speed)
    if p.ease_off:
        height = base_reference.com_height(m.pose)
        kink = command_filter.trot_kink(friction, height, p.half_length, p.stance_width / 2)
        acceleration = min(acceleration, p.tuning.grip_share * kink)
    if way.roughness and speed > length(goal[0]):
        downhill = max(dot(planar(state.ground_normal), way.direction), 0.0)
        acceleration = max(0.8 * p.tuning.braking - 0.5 * GRAVITY * downhill, acceleration / 2)
    command_filter.ramp_velocity(filtered, p, goal[0], measured, acceleration)
    command_filter.ramp_turn(filtered, p, goal, yaw)
    filtered.trim *= 1 - way.roughness * p.request.dt / p.tuning.levelling


@inner
def _adapt_gait(m: Memory, state: State, body: Body, measured: complex, heading: complex) -> None:
    """Start, re-time or halt."""
    p, rhythm, schedule, filtered = m.parameters, m.rhythm, m.contacts.schedule, m.filtered
    if not p.request.may_step:
        return
    roll, pitch, _ = vec(body.roll_pitch_yaw) - m.swayed
    lean = math.hypot(roll - m.pose.roll, pitch - m.pose.pitch)
    gait_adaptation.choose_gait(rhythm, p, filtered, m.way)
    gait_adaptation.relax(rhythm, p, filtered, measured, m.way, lean)
    gait_adaptation.time_steps(rhythm, p, filtered, state, measured, m.way)
    if schedule.stepping:
        done = m.way.standing and length(filtered.velocity) + abs(filtered.yaw_rate) <= 0.05
        motion = max(length(measured), 1.5 * p.half_length * abs(state.angular_velocity_body[2]))
        # Before what the feet have found impassable, each further step is a risk.
        still = motion < p.tuning.calm_speed or m.way.barred != 0
        gait_adaptation.keep_stepping(rhythm, schedule, p, done, still)
    elif not gait_schedule.is_moving(schedule):
        capture = _off_pivot(m, state, body, heading) + p.pendulum_time * measured
        gait_adaptation.start_if_needed(rhythm, schedule, p, m.way.standing, capture)


@inner
def _pose_base(m: Memory, ground: Ground, state: State, body: Body, heading: complex) -> None:
    p, share = m.parameters, 0.5 if m.contacts.schedule.stepping else 1.0
    base_reference.follow_floor(m.pose, p, ground[0], m.contacts, m.aims, state, heading)
    t, speed = p.tuning, length(m.filtered.velocity)
    wanted = p.request.height or t.taller * m.rhythm.striding * p.adapts_height
    base_reference.slew_height(
        m.pose, p, state, share, wanted, t.stand_tall * m.way.rise - t.crouch * speed
    )
    lean = planar(vec(body.roll_pitch_yaw) - m.swayed)
    base_reference.slew_lean(m.pose, p, m.way, share, heading, lean)


@inner
def _lay_path(m: Memory, state: State, body: Body, measured: complex, heading: complex) -> None:
    t, path, base, filtered = m.parameters.tuning, m.path, m.pose, m.filtered
    moving, yaw = gait_schedule.is_moving(m.contacts.schedule), body.roll_pitch_yaw[2]
    command_filter.hold_heading(filtered, state, moving)
    path.velocity_heading = filtered.velocity + filtered.trim
    if not moving:
        filtered.trim, centring = 0j, -t.centring_rate * _off_pivot(m, state, body, heading)
        path.velocity_heading = command_filter.limited(centring, t.trim_error)
    path.position, path.pull, path.decay = planar(body.com), planar(body.pull), t.stride_time
    path.acceleration_heading = filtered.acceleration
    path.surplus = (measured - path.velocity_heading) * heading
    path.slope, path.height = base.slope, base_reference.com_height(base)
    path.ground = base.ground + dot(base.slope, path.position - planar(state.com))
    path.yaw, path.yaw_rate, path.yaw_lead = yaw, filtered.yaw_rate, filtered.yaw - yaw
    path.roll, path.pitch = base.roll + base.roll_trim, base.pitch + base.pitch_trim
