"""The height and attitude to hold, given the feet's levels and the user's wishes.

The base rides on a virtual floor, which has one height under the front hips and one under the rear.
Each follows its two feet, from where they stand to where they will land, as far as both legs reach.
"""

from __future__ import annotations

import math

from pendular_control.core.records import Record, array_field
from pendular_control.core.types import Array, State
from pendular_control.numerics.compiled import inner
from pendular_control.numerics.vectors import clamp, row, within
from pendular_control.planning.locomotion import gait_schedule
from pendular_control.planning.locomotion.contact_events import Contacts
from pendular_control.planning.locomotion.parameters import Parameters
from pendular_control.planning.locomotion.traversability import Way
from pendular_control.terrain.belief import Belief
from pendular_control.terrain.footprints import dot, planar


class Base(Record):
    """Smoothed targets. They start from where the robot is."""

    floor: Array = array_field(2)  # heights of the feet's centres under the front and rear hips
    spare: Array = array_field(2)  # m by which each could rise before a leg is stretched
    ground: float  # and under the centre of mass
    slope: complex  # in `odom`
    trunk: float  # m above that
    com_above_trunk: float
    roll: float
    pitch: float
    roll_trim: float
    pitch_trim: float


@inner
def com_height(base: Base) -> float:
    """Above the virtual floor. A robot that lies with its feet in the air is no pendulum."""
    return float(max(base.trunk + base.com_above_trunk, 0.03))


@inner
def _floor_under(
    base: Base,
    p: Parameters,
    belief: Belief,
    contacts: Contacts,
    aims: Array,
    hips: tuple[complex, complex],
    end: int,
) -> tuple[float, float]:
    """The level that two feet ask for, and the highest that they can reach. `hips` is the middle
    of theirs, and the way from there to the left one.
    """
    t, schedule = p.tuning, contacts.schedule
    level, lowest, highest = 0.0, -math.inf, math.inf
    for side in range(2):
        leg, hip = 2 * end + side, hips[0] + (2 * side - 1) * hips[1]
        foot, aim = contacts.feet[leg], row(aims, leg)
        until = (
            -foot.elapsed if schedule.swinging[leg] else gait_schedule.time_to_lift(schedule, leg)
        )
        moving = schedule.land[leg] < math.inf and p.request.has_plan
        share = clamp((t.levelling - until) / schedule.swing_time, 0.0, 1.0) * moving
        place = planar(foot.stood) + share * (planar(aim) - planar(foot.stood))
        height = foot.stood[2] + share * (aim.z - foot.stood[2])
        height -= 2 * belief.feet.noise * foot.hanging  # its ground is lower still
        level += (height + dot(belief.feet.gradient, hip - place)) / 2
        if not schedule.swinging[leg]:
            off = hip - planar(foot.stood)
            reach = math.sqrt(max(belief.longest_leg**2 - dot(off, off), p.drop**2))
            lowest, highest = max(lowest, foot.stood[2]), min(highest, foot.stood[2] + reach)
        if share:
            lowest = max(lowest, aim.z)
            if schedule.swinging[leg]:
                highest = min(highest, aim.z + belief.longest_leg)
    highest -= base.trunk
    return min(max(level, lowest + t.shortest_leg - base.trunk), highest), highest


@inner
def follow_floor(
    base: Base,
    p: Parameters,
    belief: Belief,
    contacts: Contacts,
    aims: Array,
    state: State,
    heading: complex,
) -> None:
    """Fit the virtual floor. `aims` are the feet's next footholds, as last planned."""
    gradient, dt, centre = belief.feet.gradient, p.request.dt, planar(state.com)
    half = p.half_length * math.cos(base.pitch)
    for end in range(2):
        hips = centre + (1 - 2 * end) * half * heading, 1j * p.half_width * heading
        level, highest = _floor_under(base, p, belief, contacts, aims, hips, end)
        base.floor[end] += dt * dot(gradient, planar(state.com_velocity))
        blend = dt / (p.tuning.levelling + dt) if p.request.has_plan else 1.0
        base.floor[end] += blend * (level - base.floor[end])
        base.spare[end] += blend * (min(highest - level, p.drop) - base.spare[end])
    rise = (base.floor[0] - base.floor[1]) / 2
    followed = within(rise, half * math.tan(p.max_tilt / p.tuning.pitch_share))
    short = abs(rise - followed) - base.spare[int(rise > 0)]  # of the lower end's legs
    base.ground = (base.floor[0] + base.floor[1]) / 2 - max(short, 0.0)
    base.slope = complex(followed / half, dot(gradient, 1j * heading)) * heading


@inner
def slew_height(
    base: Base, p: Parameters, state: State, share: float, wanted: float, extra: float
) -> None:
    """Above the usual height. `wanted` may use a `share` of its range, and `extra` has no limit."""
    robot, t, dt = p.robot, p.tuning, p.request.dt
    low = share * (robot.height + t.lowest_trunk * p.leg_length - p.body_height)
    high = share * (robot.height + t.highest_trunk * p.leg_length - p.body_height)
    height = p.body_height + clamp(wanted, min(low, 0.0), max(high, 0.0))
    height += extra - robot.foot_radius
    base.trunk += within(height - base.trunk, t.climb_rate * dt)
    offset = state.com[2] - state.position[2]
    base.com_above_trunk += (offset - base.com_above_trunk) * dt / (t.preview + dt)


@inner
def slew_lean(
    base: Base, p: Parameters, way: Way, share: float, heading: complex, lean: complex
) -> None:
    """`lean` is the present roll + i pitch. The feet's rolling resistance leaves a steady error."""
    t, request, rise = p.tuning, p.request, base.slope * heading.conjugate()
    gain, most = t.trim_rate / 1.5 * request.dt, t.uneasy_lean / 1.5
    base.roll_trim = within(base.roll_trim + gain * within(base.roll - lean.real, most), most)
    base.pitch_trim = within(base.pitch_trim + gain * within(base.pitch - lean.imag, most), most)
    roll = t.roll_share * (1 - way.roughness) * math.atan(rise.imag)  # else it is likely a step
    roll += within(request.roll, share * t.max_lean)
    pitch = -t.pitch_share * math.atan(rise.real) + within(request.pitch, share * t.max_lean)
    allowed = min(p.max_tilt / (math.hypot(roll, pitch) + 1e-9), 1.0)
    base.roll += within(allowed * roll - base.roll, t.lean_rate * request.dt)
    base.pitch += within(allowed * pitch - base.pitch, t.lean_rate * request.dt)
