"""Whether to step, in which gait, and how fast."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from pendular_control.core.records import Record
from pendular_control.core.types import State
from pendular_control.numerics.compiled import inner
from pendular_control.numerics.vectors import clamp
from pendular_control.planning.behaviours import schedule as timetable
from pendular_control.planning.behaviours.brief import Brief, GaitPattern
from pendular_control.planning.behaviours.path import between
from pendular_control.planning.behaviours.schedule import Schedule
from pendular_control.planning.behaviours.twist import Ramp

if TYPE_CHECKING:
    from pendular_control.planning.behaviours.feet import Feet
FORWARD_SWEEP = 0.28  # m that a planted foot may travel under the hip
DAMPED_SWEEP = 0.16  # rad/(N m s): stiff joints get shorter steps, which they can swing back
SLOPE_SHORTENING = 1.5  # per unit of the slope's sine, or a leg would run out of reach downhill
SLIPPERY_SWEEP = 2.45  # heights per unit of μ, which keeps a pendular force near its cone
SIDEWAYS_SWEEP = 0.16  # m; more, and the legs would cross
MIN_STANCE_TIME = 0.085  # s
QUICKEST_SWING = 0.135  # s, when going sideways fast
ROUGH_SLOWING = 0.5  # s of swing added for each metre of extra lift
ROUGH_OVERLAP = 1.4  # stance grows by this much more, so that the supports overlap
RUN_SWING = 0.06  # share by which a swing is longer in a sprint, so that the thighs keep up
CALM_SPEED = 0.12  # m/s
CALM_SPIN = 0.4  # rad/s
CALM_TIME = 0.35  # s, about a stride, so that every foot has been set down under its hip
CAPTURE_REACH = 0.67  # half widths; a capture point further from the feet's centre needs steps

# At ease, a trot takes long, low steps and lets the trunk sway, which saves both power and Ḣ.
LEISURELY, BRISK = 1.1, 2.0  # m/s up to which it is wholly at ease, and from which it is not at all
SIDE_WEIGHT = 4.0  # times that a sideways speed counts
EASING_TIME, ALERTING_TIME = 0.4, 0.05  # s in which ease comes, and goes
UNEASY_LIFT = 0.02  # m of extra lift on rough ground at which it has gone
UNEASY_LATENCY = (0.016, 0.024)  # s over which it goes, since a free trunk then starts to rock
UNEASY_LEAN = (0.06, 0.12)  # rad from the wanted attitude, over which it goes whatever the cause
LONGER_STANCE, LONGER_SWING = 0.25, 0.3  # shares by which it stretches them
CREEPING = (0.65, 0.9)  # m/s below which the next two hold instead, so that the supports overlap
CREEPING_STANCE, CREEPING_SWING = 0.5, 0.1
LOW_LIFT = 0.6  # share of the swing's height that is left at ease, and in a sprint


class Stepper(Record):
    gait: GaitPattern
    reach: float  # m, the robot's scale of length, less what its crouch does not leave its legs
    ease: float  # from 0 to 1
    lift: float  # m that a foot rises on even ground
    stance_time: float  # s that the schedule heads for, as is the next
    swing_time: float
    slowness: float  # by how much the joints' speed limit stretches the stride
    calm: float  # s for which it has been ready to stop


@inner
def choose_gait(stepper: Stepper, brief: Brief, ramp: Ramp) -> None:
    """The way to a stand, and out of a shove, is a trot."""
    if ramp.shoved or brief.wants_trot:
        stepper.gait = brief.trot
    elif not ramp.slowing:  # legs that are changing their rhythm cannot also brake hard
        stepper.gait = brief.wanted


@inner
def _speeds(brief: Brief, ramp: Ramp, measured: complex) -> tuple[float, float]:
    """How fast the feet pass under the hips, forwards and sideways."""
    forward = max(abs(ramp.velocity.real), abs(measured.real))
    sideways = abs(measured.imag if ramp.shoved else ramp.velocity.imag)
    return forward, sideways + 0.5 * brief.half_length * abs(ramp.yaw_rate)


@inner
def _pace(brief: Brief, forward: float, sideways: float) -> float:
    return float(math.hypot(forward, SIDE_WEIGHT * sideways) / brief.robot.scale.speed)


@inner
def relax(
    stepper: Stepper, brief: Brief, ramp: Ramp, measured: complex, feet: Feet, lean: float
) -> None:
    """Come to be at ease, or leave it, and choose how high to lift the feet."""
    scale, dt = brief.robot.scale, brief.order.dt
    forward, sideways = _speeds(brief, ramp, measured)
    ease = 1 - between(_pace(brief, forward, sideways), LEISURELY, BRISK)
    ease *= 1 - between(feet.extra_lift, 0.0, UNEASY_LIFT * scale.length)
    ease *= (feet.tallness == 0) * (1 - ramp.shoved)
    ease *= brief.economy * stepper.gait.leisurely * (1 - brief.order.standing)
    ease *= 1 - between(brief.order.latency / scale.time, UNEASY_LATENCY[0], UNEASY_LATENCY[1])
    ease *= (1 - between(lean, UNEASY_LEAN[0], UNEASY_LEAN[1])) * (brief.guide.overlap == 0)
    time = (EASING_TIME if ease > stepper.ease else ALERTING_TIME) * scale.time
    stepper.ease += (ease - stepper.ease) * dt / (time + dt)
    low = max(stepper.ease, between(ramp.velocity.real / scale.speed, 2.0, 3.5))
    stepper.lift = brief.swing_height * (1 - brief.adapts_lift * (1 - LOW_LIFT) * low)


@inner
def time_steps(
    stepper: Stepper,
    brief: Brief,
    ramp: Ramp,
    state: State,
    measured: complex,
    extra_lift: float,
) -> None:
    """Choose the stance and swing times. `measured` is the velocity in the heading frame."""
    scale, guide, normal = brief.robot.scale, brief.guide, state.ground_normal
    forward, sideways = _speeds(brief, ramp, measured)
    sweep, side_sweep = FORWARD_SWEEP * stepper.reach, SIDEWAYS_SWEEP * stepper.reach
    sweep /= 1 + DAMPED_SWEEP * state.joint_damping[1] / (scale.torque * scale.time)
    sweep *= max(1 - SLOPE_SHORTENING * math.hypot(normal[0], normal[1]), 0.25)
    if brief.ease_off:
        sweep = min(sweep, SLIPPERY_SWEEP * brief.drop * state.ground_friction)
    urgency = math.hypot(forward / sweep, sideways / side_sweep)
    slowing = ROUGH_SLOWING * extra_lift / scale.speed
    creeping = 1 - between(_pace(brief, forward, sideways), CREEPING[0], CREEPING[1])

    longer = stepper.ease * (LONGER_STANCE + (CREEPING_STANCE - LONGER_STANCE) * creeping)
    stance = stepper.gait.stance_time * brief.period_scale * (1 + longer) + ROUGH_OVERLAP * slowing
    shortest = min(MIN_STANCE_TIME * scale.time, stance)
    stance = max(stance / max(urgency * stance, 1.0), shortest)
    longer = stepper.ease * (LONGER_SWING + (CREEPING_SWING - LONGER_SWING) * creeping)
    longer += RUN_SWING * clamp((forward / scale.speed - 2.5) / 2, 0.0, 1.0)
    swing = stepper.gait.swing_time * brief.period_scale * (1 + longer) + slowing
    swing = min(swing, max(side_sweep / max(sideways, 1e-6), QUICKEST_SWING * scale.time))

    stepper.slowness = max(lifting_time(brief, stepper.lift + extra_lift) / swing, 1.0)
    stepper.stance_time, stepper.swing_time = stepper.slowness * stance, stepper.slowness * swing
    if guide.overlap and not ramp.shoved:
        stepper.swing_time = max(stepper.swing_time + guide.longer_swing, guide.least_swing)
        stepper.stance_time = guide.overlap * stepper.swing_time


@inner
def lifting_time(brief: Brief, height: float) -> float:
    """The shortest swing that rises by `height`. A cubic peaks at 1.5 times its mean speed."""
    return float(3 * height / brief.foot_speed)


@inner
def keep_stepping(
    stepper: Stepper, schedule: Schedule, brief: Brief, ramp: Ramp, state: State, speed: float
) -> None:
    """Re-time the steps, or halt them once a robot that is to stand is calm."""
    scale, dt = brief.robot.scale, brief.order.dt
    timetable.retime(schedule, stepper.gait, stepper.stance_time, stepper.swing_time, dt)
    still = speed < CALM_SPEED * scale.speed and abs(state.angular_velocity_body[2]) < CALM_SPIN
    if not brief.order.standing or abs(ramp.velocity) + abs(ramp.yaw_rate) > 0.05:
        stepper.calm = 0.0
    else:  # a stride that is never quite still delays the halt, but cannot prevent it
        stepper.calm += dt if still else 0.2 * dt
    if stepper.calm > CALM_TIME * scale.time and timetable.legs_up(schedule) <= 2:
        timetable.halt(schedule)


@inner
def start_if_needed(stepper: Stepper, schedule: Schedule, brief: Brief, capture: complex) -> None:
    """Step when asked to, or when the capture point is far from the centre of the feet."""
    toppling = math.hypot(capture.real / brief.half_length, capture.imag / brief.half_width)
    if not brief.order.standing or toppling > CAPTURE_REACH:
        stepper.calm = 0.0
        timetable.start(schedule, stepper.gait, stepper.stance_time, stepper.swing_time)
