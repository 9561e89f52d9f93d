"""Contact by events: when a foot has landed, has struck something, or has found no ground.

A foot that meets the ground early stands at once. One that is late is pushed down by the force that
it should bear, which is both quicker and gentler than any planned search. The next liftoff
waits a little for it.
"""

from __future__ import annotations

from pendular_control.core.plan import Plan
from pendular_control.core.records import Record, Records, array_field
from pendular_control.core.types import Array, State
from pendular_control.numerics.compiled import inner
from pendular_control.numerics.vectors import Vec3, clamp, norm, row, store, vec
from pendular_control.planning.locomotion import gait_schedule
from pendular_control.planning.locomotion.base_path import between
from pendular_control.planning.locomotion.gait_adaptation import lifting_time
from pendular_control.planning.locomotion.gait_schedule import Schedule
from pendular_control.planning.locomotion.parameters import Parameters
from pendular_control.terrain.belief import SURE_CONTACT, Ground, bounds_at, note_stance, refresh
from pendular_control.terrain.footprints import dot, is_level, length, note_surprise, planar, unit
from pendular_control.terrain.height_map import EDGE, cell_at

AT_STOP = 0.1  # rad within which a joint may just have bounced off its stop
MOST_STRIKES = 3  # in one swing


class Foot(Record):
    stood: Array = array_field(3)  # where it stands, or last stood
    hanging: bool  # it should have landed on a step by now
    lifted: bool  # since it last bore weight
    elapsed: float  # s since it was lifted or struck something, or since it landed
    expected: float  # the height at which it should have landed
    strikes: int  # in this swing. After one, it goes to `target` and nowhere else.
    target: Array = array_field(3)
    retreat: complex  # m by which it first goes back
    pressed: bool  # something held it down in the last plan
    restarted: bool  # its swing begins anew from where it is, in this plan


class Contacts(Record):
    schedule: Schedule
    feet: Records[Foot] = array_field(4)
    snagged: bool  # a foot has just been held down
    overhung: bool  # more steeply than by friction on a riser, and before any flight
    overstepped: bool  # a foot has just found a step that is beyond the robot


@inner
def _obstacle(p: Parameters, state: State, last: Plan, leg: int, may_hook: bool) -> Vec3:
    """The direction in which something holds a swinging foot back from its path, or else zero.

    A hooked leg does not seem to stop: it pulls the trunk down, and its foot swings about the edge.
    """
    t, place, force = p.tuning, row(state.foot_position, leg), row(state.foot_force, leg)
    lead = p.request.dt - p.request.latency
    lag = row(last.swing_points[leg], 0) + lead * row(last.swing_velocities[leg], 0) - place
    into = force / -(norm(force) + 1e-9)
    # Joint damping that is yet to be learnt also reads as a force, but does not stop the foot.
    gaining = into @ (row(state.foot_velocity, leg) - vec(state.velocity))
    held = norm(force) > t.strike_force and into @ lag > t.strike_lag and gaining < t.stopped_speed
    held = held or (may_hook and force.z < -t.strike_force and lag.z > 3 * t.strike_lag)
    for joint in range(3 * leg, 3 * leg + 3):  # what it has met may be a joint's own stop
        angle = state.joint_position[joint]
        spare = min(angle - p.robot.command_lower[joint], p.robot.command_upper[joint] - angle)
        held = held and spare > AT_STOP
    for other in range(4):  # or another leg
        apart = length(planar(row(state.foot_position, other) - place))
        held = held and (other == leg or apart > t.step_over)
    return into * (1.0 if held else 0.0)


@inner
def _step_over(
    foot: Foot,
    leg: int,
    p: Parameters,
    ground: Ground,
    place: Vec3,
    way: complex,
    late: bool,
    snagged: bool,
) -> float:
    """Aim a foot over what it has struck, or short of it if it is `late`. Returns the seconds.

    One that is `snagged` under an overhang goes back the way it came.
    """
    t, feet, radius = p.tuning, ground[0].feet, p.robot.foot_radius
    feet.struck, rise = planar(place) + radius * way, place.z - foot.stood[2] + t.spacing
    guess = clamp(1.5 * feet.step or feet.riser, 0.6 * feet.riser, feet.riser)
    note_surprise(feet, max(guess, min(rise, ground[0].max_step)), way)
    foot.retreat = -t.spacing * way
    aim, height, seconds = planar(place) + foot.retreat, place.z - t.clearance, 2 * t.detection
    if snagged:
        aim, height, seconds = aim - t.step_over * way, foot.stood[2], 0.7 * p.trot.swing_time
        feet.prints[feet.newest[leg]].place = aim  # no other foot should follow it there
    elif not late:
        aim = planar(place) + t.step_over * way
        height = max(bounds_at(ground, aim)[2] + radius, foot.stood[2] + feet.surprise)
        seconds = lifting_time(p, height + t.clearance - place.z + t.spacing)
        seconds = clamp(seconds, p.trot.swing_time, 1.25 * p.trot.swing_time)
    store(foot.target, Vec3(aim.real, aim.imag, max(height, foot.stood[2])))
    foot.strikes += MOST_STRIKES if snagged else 1  # what it rubs on the way out is no step
    foot.elapsed, foot.restarted = 0.0, True
    return seconds


@inner
def _is_too_high(ground: Ground, place: Vec3, rise: float) -> bool:
    """A step that the map does not show must be lower."""
    belief, is_shown = ground[0], cell_at(ground[1], planar(place))[0] >= EDGE
    highest = belief.max_step if is_shown else belief.max_step - 1.5 * belief.feet.noise
    return rise > highest and is_level(belief.feet)


@inner
def _follow_swing(
    contacts: Contacts,
    p: Parameters,
    ground: Ground,
    state: State,
    last: Plan,
    leg: int,
    direction: complex,
) -> None:
    foot, schedule, t = contacts.feet[leg], contacts.schedule, p.tuning
    place, force = row(state.foot_position, leg), row(state.foot_force, leg)
    left = gait_schedule.time_to_land(schedule, leg)
    progress = (foot.elapsed - p.request.latency) / (foot.elapsed + left)
    if length(planar(force)) < force.z:
        if progress > t.early_landing and state.contact[leg] > SURE_CONTACT:
            gait_schedule.land(schedule, leg)
            foot.elapsed, foot.expected = p.request.latency, place.z
        return
    is_running = length(planar(state.velocity)) > 0.9 * t.running_speed
    if is_running or foot.strikes >= MOST_STRIKES or progress < 0.1:
        return
    feet, hip = ground[0].feet, state.rotation @ vec(p.robot.legs[leg].hip) + state.position
    covered = is_level(feet) and feet.step > t.overhang  # there may be a tread above the foot
    covered = covered and dot(planar(hip - place), direction) < t.max_lag
    # On a worn robot, the start of any quick lift reads as a force that holds the foot down.
    may_hook = covered and foot.elapsed - p.request.latency > t.detection
    step = row(last.swing_points[leg], 2) - foot.stood
    into = _obstacle(p, state, last, leg, may_hook)
    if progress < 0.1 + 0.3 * foot.strikes and not (may_hook and into.z > 0.5):
        return
    if length(planar(step)) < 2 * t.spacing and not ground[0].feet.step:
        return  # a step in place meets nothing but the joints' own damping
    fleeting, foot.pressed = not foot.pressed, into.z > 0.5
    if foot.pressed and fleeting:  # a quick lift jolts the estimate of the force
        return
    way = direction if into.z > 0.5 else unit(planar(step))
    # Going down, what a foot feels is its own shin on the edge behind it.
    if (into.z > 0.5 or dot(planar(into), way) > 0.5) and step.z > -t.clearance:
        fast = length(planar(state.velocity)) > 0.6 * t.rough_speed  # a long swing would topple it
        snagged = into.z > 0.5
        late = foot.strikes > 1 or progress > (0.5 if fast else t.late_strike)
        seconds = _step_over(foot, leg, p, ground, place, way, late, snagged)
        gait_schedule.land_in(schedule, leg, max(seconds, left))
        contacts.snagged |= snagged
        contacts.overhung |= covered and into.z > 0.85
        contacts.overstepped |= _is_too_high(ground, place, place.z - foot.stood[2])


@inner
def _follow_stance(
    contacts: Contacts, p: Parameters, ground: Ground, state: State, leg: int
) -> bool:
    """Returns whether the foot is late, and worth waiting for."""
    foot, t, feet = contacts.feet[leg], p.tuning, ground[0].feet
    overdue, place = foot.elapsed - p.request.latency, row(state.foot_position, leg)
    hanging = foot.lifted and state.contact[leg] < 0.5 and overdue < t.preview / 2
    foot.hanging = hanging and overdue > t.detection / 2 and feet.step > 0
    if overdue > -0.005 or not p.request.has_plan:  # until then the measured foot is on its way
        foot.stood[2] = place.z
        if not (hanging and (feet.step or place.z < foot.expected - feet.noise)):
            store(foot.stood, place)
    if state.contact[leg] > SURE_CONTACT and (overdue > t.detection or not foot.lifted):
        rise = note_stance(ground, state, leg, foot.lifted, p.request.dt)
        contacts.overstepped |= foot.lifted and _is_too_high(ground, place, rise)
        foot.lifted, foot.expected = False, place.z
    before = feet.prints[feet.newest[leg]]
    drop = min(before.height + p.robot.foot_radius, foot.expected) - place.z
    if hanging and drop > t.clearance:
        note_surprise(feet, drop, unit(before.place - planar(place)))
    hurry = between(length(planar(state.velocity)), t.rough_speed, t.running_speed)
    return bool(hanging and t.detection / 2 < overdue < t.patience * (1 - hurry))


@inner
def follow_feet(
    contacts: Contacts,
    p: Parameters,
    ground: Ground,
    state: State,
    last: Plan,
    reacting: bool,
    direction: complex,
) -> None:
    """Advance the schedule, bring it in line with what the feet feel, and tell the belief."""
    schedule, dt, was_swinging = contacts.schedule, p.request.dt, 0
    for leg in range(4):
        was_swinging += (schedule.swinging[leg] != 0) << leg
    gait_schedule.advance(schedule, dt)
    contacts.overstepped = contacts.snagged = contacts.overhung = False
    reacting, late = reacting and p.request.has_plan, False
    for leg in range(4):
        foot = contacts.feet[leg]
        foot.elapsed, foot.restarted = foot.elapsed + dt, False
        if schedule.swinging[leg] != was_swinging >> leg & 1:
            foot.elapsed, foot.lifted, foot.hanging = 0.0, True, False
            if not schedule.swinging[leg]:
                store(foot.stood, row(last.swing_points[leg], 2))
                foot.expected = foot.stood[2]
        if schedule.swinging[leg] and reacting:
            _follow_swing(contacts, p, ground, state, last, leg, direction)
        if not schedule.swinging[leg]:
            foot.strikes, foot.pressed = 0, False
            late |= _follow_stance(contacts, p, ground, state, leg)
    if reacting and late:
        gait_schedule.hold_back(schedule, dt)
    refresh(ground, state)
