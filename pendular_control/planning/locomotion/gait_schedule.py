"""When each foot lifts and lands.

One phase, in strides, drives all legs, so a change of period re-times everything at once. Each
leg lengthens or shortens its next stride a little to reach its place in the gait. That is why
any gait can follow any other at any moment.
"""

from __future__ import annotations

import math

from pendular_control.core.records import Record, array_field
from pendular_control.core.reference import NEVER
from pendular_control.core.types import Array
from pendular_control.numerics.compiled import copy_into, inner, outlined
from pendular_control.numerics.vectors import clamp
from pendular_control.planning.locomotion.parameters import GaitPattern

MAX_CORRECTION = 0.17  # share by which one stride may stretch or shrink to change gait
RETIMING = 0.05  # s, smoothing of stance and swing times
FIRST_LIFTOFF = 0.03  # s after the request, so that the planner can unload the foot
MAX_DUTY = 0.95


class Schedule(Record):
    stepping: bool
    stance_time: float
    swing_time: float
    phase: float
    swinging: Array = array_field(4)
    pattern: Array = array_field(4)  # the gait's offsets and stances
    stances: Array = array_field(4)
    offsets: Array = array_field(4)  # the pattern, shifted to suit the legs
    landed: Array = array_field(4)  # phases of the last touchdown, and of the current or next swing
    lift: Array = array_field(4)
    land: Array = array_field(4)
    due: Array = array_field(4)  # the touchdown in the rhythm, which a wait parts from `land`


@inner
def period(schedule: Schedule) -> float:
    return float(schedule.stance_time + schedule.swing_time)


@inner
def legs_up(schedule: Schedule) -> float:
    swinging = schedule.swinging
    return float(swinging[0] + swinging[1] + swinging[2] + swinging[3])


@inner
def is_moving(schedule: Schedule) -> bool:
    return bool(schedule.stepping + legs_up(schedule) > 0)


@inner
def time_to_land(schedule: Schedule, leg: int) -> float:
    return float((schedule.land[leg] - schedule.phase) * period(schedule))


@inner
def time_to_lift(schedule: Schedule, leg: int) -> float:
    return float((schedule.lift[leg] - schedule.phase) * period(schedule))


@inner
def _nearest(strides: float) -> float:
    """The same phase, within half a stride of zero."""
    return strides - math.floor(strides + 0.5)


@outlined
def _next_swing(schedule: Schedule, leg: int, landed: float) -> tuple[float, float]:
    if not schedule.stepping or landed == math.inf:
        return math.inf, math.inf
    share, usual = schedule.stances[leg], schedule.stance_time / period(schedule)
    if not share:  # it is held up, from the end of a usual stance
        return landed + usual, math.inf
    stride = 1 + clamp(_nearest(schedule.offsets[leg] - landed), -MAX_CORRECTION, MAX_CORRECTION)
    return landed + stride * min(share * usual, MAX_DUTY), landed + stride


@outlined
def _book(schedule: Schedule, leg: int) -> None:
    lift, land = _next_swing(schedule, leg, schedule.landed[leg])
    # A liftoff that re-timing has moved into the past happens now, with its swing whole.
    late = max(schedule.phase - lift, 0.0)
    schedule.lift[leg] = lift + late
    schedule.land[leg] = schedule.due[leg] = land + late


@inner
def start(schedule: Schedule, gait: GaitPattern, stance_time: float, swing_time: float) -> None:
    """Begin stepping from all four feet down."""
    schedule.stepping, schedule.stance_time, schedule.swing_time = True, stance_time, swing_time
    copy_into(schedule.pattern, gait.offsets)
    copy_into(schedule.offsets, gait.offsets)
    copy_into(schedule.stances, gait.stances)
    first = math.inf
    for leg in range(4):
        first = min(first, gait.offsets[leg])
    schedule.phase = first + (stance_time - FIRST_LIFTOFF) / period(schedule)
    for leg in range(4):
        schedule.landed[leg] = first + (gait.offsets[leg] - first) % 1.0
        _book(schedule, leg)


@inner
def halt(schedule: Schedule) -> None:
    """Let swinging feet land, and lift no more."""
    schedule.stepping = False
    for leg in range(4):
        if not schedule.swinging[leg]:
            _book(schedule, leg)


@inner
def land(schedule: Schedule, leg: int) -> None:
    """End a swing now. Its stance ends when it would have, so the rhythm is kept."""
    schedule.swinging[leg], schedule.landed[leg] = 0.0, schedule.due[leg]
    _book(schedule, leg)


@inner
def advance(schedule: Schedule, dt: float) -> None:
    """Let time pass."""
    schedule.phase += dt / period(schedule)
    for leg in range(4):
        if schedule.phase >= schedule.land[leg]:
            land(schedule, leg)
        schedule.swinging[leg] = schedule.phase >= schedule.lift[leg]


@inner
def _align(schedule: Schedule, offsets: Array) -> None:
    """Take on a gait's offsets, shifted so that the legs have least to correct."""
    best, least = 0.0, math.inf
    for step in range(16):
        shift, error = step / 16 + schedule.offsets[0] - offsets[0], 0.0
        for leg in range(4):
            miss = _nearest(schedule.offsets[leg] - offsets[leg] - shift)
            error += miss * miss
        if error < least - 1e-9:
            best, least = shift, error
    for leg in range(4):
        schedule.pattern[leg], schedule.offsets[leg] = offsets[leg], offsets[leg] + best


@inner
def retime(schedule: Schedule, gait: GaitPattern, stance: float, swing: float, dt: float) -> None:
    """Head for this pattern and these times."""
    for leg in range(4):
        if gait.offsets[leg] != schedule.pattern[leg]:
            _align(schedule, gait.offsets)
    copy_into(schedule.stances, gait.stances)
    blend = dt / (RETIMING + dt)
    schedule.stance_time += blend * (stance - schedule.stance_time)
    schedule.swing_time += blend * (swing - schedule.swing_time)
    for leg in range(4):
        if not schedule.swinging[leg]:
            _book(schedule, leg)
        elif schedule.land[leg] == math.inf and gait.stances[leg]:  # it was held up
            schedule.lift[leg] = schedule.phase - 1e-6
            schedule.land[leg] = schedule.phase + schedule.swing_time / period(schedule)
            schedule.due[leg] = schedule.land[leg]


@inner
def land_in(schedule: Schedule, leg: int, seconds: float) -> None:
    """Move a swinging foot's touchdown. If that is late, the rhythm waits, but no other foot."""
    schedule.land[leg] = schedule.phase + seconds / period(schedule)
    hold_back(schedule, max(schedule.land[leg] - schedule.due[leg], 0.0) * period(schedule))


@inner
def hold_back(schedule: Schedule, seconds: float) -> None:
    """Put off every liftoff. Feet that are in the air land on time."""
    delay = seconds / period(schedule)
    schedule.phase -= delay
    for leg in range(4):
        if schedule.swinging[leg]:
            schedule.lift[leg] -= delay
            schedule.land[leg] -= delay


@inner
def write_spells(schedule: Schedule, starts: Array, ends: Array) -> None:
    """Start and end of each leg's spells of contact, in seconds from now.

    Spell 0 is the present one, which for a swinging leg ended in the past.
    """
    for leg in range(4):
        starts[leg, 0], ends[leg, 0] = -math.inf, schedule.lift[leg]
        starts[leg, 1] = schedule.land[leg]
        ends[leg, 1], starts[leg, 2] = _next_swing(schedule, leg, schedule.due[leg])
        ends[leg, 2] = _next_swing(schedule, leg, starts[leg, 2])[0]
        for spell in range(3):
            for times in (starts, ends):
                seconds = (times[leg, spell] - schedule.phase) * period(schedule)
                times[leg, spell] = min(seconds, NEVER)


@inner
def clear(schedule: Schedule, gait: GaitPattern) -> None:
    """Set a zeroed schedule to four feet that stay down."""
    schedule.stance_time, schedule.swing_time = gait.stance_time, gait.swing_time
    halt(schedule)
