"""What a foot does when it strikes a step, or finds no ground."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from pendular_control.core.constants import GRAVITY
from pendular_control.core.plan import Plan
from pendular_control.core.types import State
from pendular_control.numerics.compiled import inner
from pendular_control.numerics.vectors import UP, Vec3, clamp, row, store, vec
from pendular_control.planning.behaviours import schedule as timetable
from pendular_control.planning.behaviours.brief import Brief
from pendular_control.planning.behaviours.relief import RAMP
from pendular_control.planning.behaviours.stepping import lifting_time
from pendular_control.terrain.footprints import note_riser

if TYPE_CHECKING:
    from pendular_control.planning.behaviours.feet import Feet
EARLY_FROM = 0.55  # share of the swing after which contact ends it
SURE_CONTACT = 0.8
RAMP_SHEAR = 3.0  # ratio of level to upright force, up to which a foot has landed on a ramp
MAX_EXTRA_LIFT = 0.085  # m

HIT_FORCE = 25.0  # N against the direction of travel
HIT_LAG = 0.012  # m by which the foot must also have fallen behind its path
HIT_AGAIN = 0.07  # s after which a further force is a hit of its own
OWN_LEG = 0.1  # m; with another foot this near, what was hit is that leg, not a step
STEP_DOWN = 0.05  # m
HURDLE_UNTIL = 0.63  # share of the swing after which a blocked foot is set down short instead
HURDLE_TIME = 0.16  # s for a blocked foot to go back, up and over
HURDLE_BACK = 0.03  # m
HURDLE_OVER = 0.105  # m beyond the obstacle's face
HURDLE_HEIGHT = 0.22  # m above where the foot last stood
HURDLE_LANDING = 0.07  # m below that at which it expects the ground

FEELING_TIME = 0.03  # s before which a foot that has felt no ground is never due
FEEL_SLOW, FEEL_FAST = 0.5, 1.7  # m/s downwards, at the expected level and from `MISSED` below it
MISSED = 0.03  # m below its foothold at which a foot has found no ground
MOST_LEAD = 0.09  # m by which the target may run ahead of a foot that feels
LONGEST_FEELING = 0.45  # s
FELT_LOAD = 0.125  # share of the weight that shows the ground to a foot that has stopped
STOPPED = 0.35  # m/s


@inner
def has_landed(feet: Feet, brief: Brief, state: State, last: Plan, leg: int) -> bool:
    """Deal with whatever a swinging foot has met. True if that is the ground."""
    schedule, force, latency = feet.schedule, row(state.foot_force, leg), brief.order.latency
    if feet.steps.sinking[leg]:
        stopped = state.foot_velocity[leg, 2] > -STOPPED * brief.robot.scale.speed
        loaded = force.z > FELT_LOAD * brief.robot.mass * GRAVITY
        return bool(stopped and loaded and feet.felt_for[leg] > FEELING_TIME / 2)
    progress = timetable.progress(schedule, leg, -latency)
    if math.hypot(force.x, force.y) < force.z * (RAMP_SHEAR if feet.smoothness >= RAMP else 1.0):
        falling = timetable.time_to_land(schedule, leg) + latency < feet.steps.descent[leg]
        return bool(falling and progress > EARLY_FROM and state.contact[leg] > SURE_CONTACT)
    if feet.hits[leg]:
        free = feet.hits[leg] == 1 and feet.since_hit >= HIT_AGAIN and not brief.guide.sees
    else:
        free = not feet.steps.pinned[leg]
    if free and progress >= 0.1:
        step = row(last.swing_points[leg], 2) - row(feet.steps.stood, leg)
        size = brief.robot.scale.length
        ahead = Vec3(step.x, step.y, 0.0) / max(math.hypot(step.x, step.y), 0.03 * size)
        # Going down, what a foot feels is its own shin on the edge behind it.
        if step.z >= -STEP_DOWN * size and _is_blocked(brief, state, last, leg, ahead):
            late = progress > HURDLE_UNTIL and not brief.guide.sees  # a seen edge may hide a hole
            _step_over(feet, brief, row(state.foot_position, leg), leg, ahead, step.z, late)
    return False


@inner
def _is_blocked(brief: Brief, state: State, last: Plan, leg: int, ahead: Vec3) -> bool:
    scale, foot = brief.robot.scale, row(state.foot_position, leg)
    lead = brief.order.dt - brief.order.latency
    due = row(last.swing_points[leg], 0) + lead * row(last.swing_velocities[leg], 0)
    for other in range(4):
        apart = row(state.foot_position, other) - foot
        if other != leg and math.hypot(apart.x, apart.y) < OWN_LEG * scale.length:
            return False
    pushed = row(state.foot_force, leg) @ ahead <= -HIT_FORCE * scale.mass
    # Joint damping that is yet to be learnt also reads as a force, but does not stop the foot.
    gaining = ahead @ (row(state.foot_velocity, leg) - vec(state.velocity))
    stopped = gaining < STOPPED * scale.speed
    return bool(pushed and stopped and ahead @ (due - foot) >= HIT_LAG * scale.length)


@inner
def _step_over(
    feet: Feet, brief: Brief, foot: Vec3, leg: int, ahead: Vec3, rise: float, late: bool
) -> None:
    """Go back, up and over what a foot has hit. If it is too `late`, set it down short.

    `rise` is how much higher it was to land than it had stood.
    """
    steps, scale, size = feet.steps, brief.robot.scale, brief.robot.scale.length
    floor, left = steps.stood[leg, 2], timetable.time_to_land(feet.schedule, leg)
    note_riser(feet.found, foot + brief.robot.foot_radius * ahead, math.atan2(ahead.y, ahead.x))
    feet.extra_lift, feet.since_hit, feet.highest_hit = MAX_EXTRA_LIFT * size, 0.0, foot.z - floor
    steps.pinned[leg] = steps.blocked[leg] = 1.0
    top = max(floor + HURDLE_HEIGHT * size, foot.z + 0.05 * size)
    apex = foot - HURDLE_BACK * size * ahead + (top - foot.z) * UP
    store(steps.apex[leg], apex)
    if late or feet.hits[leg]:
        feet.at_a_step[leg], steps.descent[leg], needed = 1.0, 1.0, 0.06
        store(steps.target[leg], Vec3(apex.x, apex.y, floor + min(rise, 0.0)))
    else:
        needed = max(HURDLE_TIME * scale.time, lifting_time(brief, top - foot.z))
        steps.hurdling[leg], steps.descent[leg] = 1.0, needed / 2
        store(steps.target[leg], foot + HURDLE_OVER * size * ahead)
        steps.target[leg, 2] = top - HURDLE_LANDING * size
    feet.hits[leg] += 1
    timetable.wait_for(feet.schedule, 1 << leg, max(needed - left, 0.0))


@inner
def _is_below(feet: Feet, brief: Brief, state: State, leg: int) -> bool:
    return bool(
        feet.expected[leg] - state.foot_position[leg, 2] > MISSED * brief.robot.scale.length
    )


@inner
def has_missed(feet: Feet, brief: Brief, state: State, leg: int) -> bool:
    """Whether a foot that should bear weight is falling, past a ledge or off it."""
    due = timetable.time_to_lift(feet.schedule, leg) > FEELING_TIME and not brief.guide.sees
    falling = state.foot_velocity[leg, 2] < -FEEL_SLOW * brief.robot.scale.speed
    return bool(due and falling and _is_below(feet, brief, state, leg))


@inner
def reach_down(feet: Feet, brief: Brief, state: State, leg: int) -> None:
    """Put a foot that has missed the ground back into its swing, straight down."""
    steps = feet.steps
    timetable.resume_swing(feet.schedule, leg, FEELING_TIME)
    feet.since_miss = feet.since_landing[leg] = steps.hurdling[leg] = 0.0
    steps.pinned[leg] = steps.blocked[leg] = steps.descent[leg] = 1.0
    steps.sinking[leg] = FEEL_FAST * brief.robot.scale.speed
    store(steps.target[leg], row(state.foot_position, leg))
    steps.target[leg, 2] -= FEELING_TIME * steps.sinking[leg] / 2
    steps.stood[leg, 2] = feet.expected[leg]


@inner
def feel_for_ground(feet: Feet, brief: Brief, state: State, last: Plan) -> None:
    """Put off each landing that is about to be due, and lower its foothold."""
    schedule, steps, scale, dt = feet.schedule, feet.steps, brief.robot.scale, brief.order.dt
    late = 0
    for leg in range(4):
        if (
            not schedule.swinging[leg]
            or timetable.time_to_land(schedule, leg) > FEELING_TIME + 1e-6
        ):
            continue
        if not steps.sinking[leg]:
            store(steps.target[leg], row(last.swing_points[leg], 2))
            feet.expected[leg], steps.pinned[leg], steps.descent[leg] = steps.target[leg, 2], 1, 1
        feet.felt_for[leg] += dt
        given_up = feet.felt_for[leg] >= LONGEST_FEELING * scale.time
        if given_up or brief.guide.left_behind >> leg & 1:
            continue
        depth = clamp(
            (feet.expected[leg] - steps.target[leg, 2]) / (MISSED * scale.length), 0.0, 1.0
        )
        steps.sinking[leg] = (FEEL_SLOW + (FEEL_FAST - FEEL_SLOW) * depth) * scale.speed
        deepest = state.foot_position[leg, 2] - MOST_LEAD * scale.length
        steps.target[leg, 2] = max(steps.target[leg, 2] - dt * steps.sinking[leg], deepest)
        if _is_below(feet, brief, state, leg):
            feet.since_miss = 0.0
        late |= 1 << leg
    if late:
        timetable.wait_for(schedule, late, dt)
