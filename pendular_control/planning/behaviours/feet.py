"""Each foot's story: where it stands, when it has landed, and how rough the ground has been."""

from __future__ import annotations

import math

from pendular_control.core.plan import Plan
from pendular_control.core.records import Record, array_field
from pendular_control.core.types import Array, State
from pendular_control.model.robot_model import Ratios
from pendular_control.numerics.compiled import inner
from pendular_control.numerics.vectors import Vec3, norm, row, store, vec
from pendular_control.planning.behaviours import reflexes, relief
from pendular_control.planning.behaviours import schedule as timetable
from pendular_control.planning.behaviours.brief import Brief
from pendular_control.planning.behaviours.footholds import Steps
from pendular_control.planning.behaviours.reflexes import MAX_EXTRA_LIFT, SURE_CONTACT
from pendular_control.terrain.footprints import Trail, note_print

LATE_WINDOW = (0.02, 0.1)  # s after a touchdown was due, in which the gait waits for the ground
EVEN_GROUND = 0.018  # m of roughness that needs no extra lift
LIFT_PER_ROUGHNESS = 2.5
LIFT_MEMORY = 3.0  # s
LEVEL_TREADS = 0.8  # share of the slope that the cones ignore on rough ground with risers
MAYBE_TREADS = 0.3  # the same with none felt, since the foot of a ramp seems rough too
RISER_MEMORY = 4.0  # s
ROUGH_SPEED = 0.65  # m/s at full extra lift
RAMP_MEMORY = 0.7  # s in which the extra lift goes on a ramp
SETTLED = 0.03  # s after its touchdown by which a foot has found its level


class Feet(Record):
    schedule: timetable.Schedule
    steps: Steps
    found: Trail
    extra_lift: float  # m
    since_hit: float  # s since a foot struck a riser
    since_miss: float  # s since one found no ground
    since_step: float  # s since one changed its level
    tallness: float  # above zero if the last such steps were mostly tall, and below if low
    smoothness: float  # from 0 to 1, as those steps have shown a ramp
    in_a_row: float  # how many have gone up, or if negative down, and shown none
    overreached: bool  # one has just got onto a step that the robot cannot climb
    highest_hit: float  # m above where it had stood, at which the last one struck
    since_landing: Array = array_field(4)
    stepped: Array = array_field(4)  # its last step has yet to be noted
    was_swinging: Array = array_field(4)
    at_a_step: Array = array_field(4)  # it was set down short, so its next swing starts as a hurdle
    hits: Array = array_field(4)  # in the present swing
    expected: Array = array_field(4)  # the level of the ground
    felt_for: Array = array_field(4)  # s spent feeling for it


@inner
def roughness(feet: Feet, scale: Ratios) -> float:
    """The extra lift, as a share of the most."""
    return float(feet.extra_lift / (MAX_EXTRA_LIFT * scale.length))


@inner
def rough_speed(feet: Feet, scale: Ratios) -> float:
    """High steps take time."""
    share = max(roughness(feet, scale), 0.01)
    return float(ROUGH_SPEED * scale.speed / (share * math.sqrt(share)))


@inner
def cone_axis(feet: Feet, normal: Vec3, scale: Ratios) -> Vec3:
    """The normal of a smooth slope; but steps and rubble offer treads that are nearer level."""
    treads = LEVEL_TREADS if feet.since_hit < RISER_MEMORY else MAYBE_TREADS
    share = 1 - min(2 * roughness(feet, scale), 1.0) * treads * (feet.smoothness < relief.RAMP)
    axis = Vec3(share * normal.x, share * normal.y, normal.z)
    return axis / norm(axis)


@inner
def follow_feet(feet: Feet, brief: Brief, state: State, last: Plan, reacting: bool) -> None:
    """Advance the schedule, and bring it and the standing places in line with what is felt."""
    schedule, size, dt = feet.schedule, brief.robot.scale.length, brief.order.dt
    for leg in range(4):
        feet.was_swinging[leg] = schedule.swinging[leg]
    timetable.advance(schedule, dt)
    felt = LIFT_PER_ROUGHNESS * (state.ground_roughness - EVEN_GROUND * size)
    felt = min(felt, MAX_EXTRA_LIFT * size) if reacting and not brief.guide.sees else 0.0
    if feet.smoothness < relief.SURE_RAMP:
        feet.extra_lift = max(feet.extra_lift * (1 - dt / LIFT_MEMORY), felt)
    else:
        feet.extra_lift *= 1 - dt / RAMP_MEMORY
    feet.since_hit, feet.since_miss = feet.since_hit + dt, feet.since_miss + dt
    relief.forget_old_steps(feet, brief)
    reacting, late = reacting and brief.order.has_plan, 0
    for leg in range(4):
        if not schedule.swinging[leg]:
            feet.since_landing[leg] = (
                0.0 if feet.was_swinging[leg] else feet.since_landing[leg] + dt
            )
        else:
            if not feet.was_swinging[leg]:
                relief.note_liftoff(feet, leg, vec(state.ground_normal), size)
                note_print(feet.found, leg, row(feet.steps.stood, leg), size)
                feet.since_landing[leg], feet.stepped[leg] = 0.0, 1.0
            if not (reacting and reflexes.has_landed(feet, brief, state, last, leg)):
                continue
            timetable.land(schedule, leg)
            feet.since_landing[leg] = brief.order.latency
        overdue = _stand(feet, brief, state, last, leg)
        if reacting and overdue > 0 and not brief.guide.left_behind >> leg & 1:
            if reflexes.has_missed(feet, brief, state, leg):
                reflexes.reach_down(feet, brief, state, leg)
            elif LATE_WINDOW[0] < overdue < LATE_WINDOW[1] and not late:
                late = 1 << leg
                timetable.wait_for(schedule, late, dt)
    if brief.order.has_plan and (brief.guide.feels or feet.since_miss == 0):
        reflexes.feel_for_ground(feet, brief, state, last)


@inner
def _stand(feet: Feet, brief: Brief, state: State, last: Plan, leg: int) -> float:
    """Note where a foot in stance is. If it bears nothing, return for how long it should have."""
    steps, landing = feet.steps, feet.was_swinging[leg] != 0
    if landing:
        steps.pinned[leg], steps.hurdling[leg] = 0.0, feet.at_a_step[leg]
        feet.at_a_step[leg] = feet.hits[leg] = steps.sinking[leg] = feet.felt_for[leg] = 0.0
    # Until the delay has passed, the foot that is measured is still on its way.
    overdue = feet.since_landing[leg] - brief.order.latency
    if overdue > -0.005 or not brief.order.has_plan:
        store(steps.stood[leg], row(state.foot_position, leg))
    elif landing:
        store(steps.stood[leg], row(last.swing_points[leg], 2))
    if landing or state.contact[leg] > SURE_CONTACT:
        feet.expected[leg] = steps.stood[leg, 2]
    if state.contact[leg] > SURE_CONTACT and overdue > SETTLED and feet.stepped[leg]:
        relief.note_landing(feet, leg, vec(state.ground_normal), brief.robot.scale.length)
    return overdue if state.contact[leg] < 0.5 and not landing else 0.0
