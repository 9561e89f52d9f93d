"""Whether to step, in which gait, and in what rhythm."""

from __future__ import annotations

import math

from pendular_control.core.records import Record
from pendular_control.core.types import State
from pendular_control.numerics.compiled import inner
from pendular_control.planning.locomotion import gait_schedule
from pendular_control.planning.locomotion.base_path import between
from pendular_control.planning.locomotion.command_filter import Filtered
from pendular_control.planning.locomotion.gait_schedule import Schedule
from pendular_control.planning.locomotion.parameters import GaitPattern, Parameters
from pendular_control.planning.locomotion.traversability import Way
from pendular_control.terrain.footprints import length


class Rhythm(Record):
    gait: GaitPattern
    reach: float  # share of the usual that this robot's crouch leaves its legs
    ease: float  # from 0 to 1
    striding: float  # that, times how far it has come from a walk to a run
    wary: float  # from 1 on uneven ground, down to 0
    lift: float  # m that a foot rises on even ground
    stance_time: float  # s that the schedule heads for, as is the next
    swing_time: float
    slowness: float  # by how much the joints' speed limit stretches the stride
    calm: float  # s for which it has been ready to stop


@inner
def choose_gait(rhythm: Rhythm, p: Parameters, filtered: Filtered, way: Way) -> None:
    """The way to a stand, out of a shove and over steps is a trot."""
    if filtered.shoved or p.wants_trot or way.standing or (p.may_trot and way.roughness > 0.5):
        rhythm.gait = p.trot
    elif not filtered.slowing:  # legs that are changing their rhythm cannot also brake hard
        rhythm.gait = p.wanted


@inner
def _speeds(p: Parameters, filtered: Filtered, measured: complex) -> tuple[float, float, float]:
    """How fast the feet pass under the hips: forwards, sideways, and both as one effort."""
    forward = max(abs(filtered.velocity.real), abs(measured.real))
    sideways = abs(measured.imag if filtered.shoved else filtered.velocity.imag)
    sideways += 0.5 * p.half_length * abs(filtered.yaw_rate)
    return forward, sideways, math.hypot(forward, 4 * sideways)


@inner
def relax(
    rhythm: Rhythm, p: Parameters, filtered: Filtered, measured: complex, way: Way, lean: float
) -> None:
    """Come to be at ease, or leave it, and choose how high to lift the feet."""
    t, request = p.tuning, p.request
    forward, sideways, _ = _speeds(p, filtered, measured)
    ease = 1 - between(4 * sideways / t.leisurely_speed, 1.0, 1.8)
    rhythm.wary = 1.0 if way.uneven else max(rhythm.wary - request.dt / t.wary_time, 0.0)
    trust = 1 - between(rhythm.wary, 0.0, 0.5)
    ease *= 1 - between(forward / t.leisurely_speed, 1 + 2 * trust, 1.8 + 2 * trust)
    ease *= (way.rise == 0) * (1 - way.roughness) * (1 - filtered.shoved)
    ease *= p.economy * rhythm.gait.leisurely * (1 - way.standing)
    ease *= 1 - between(request.latency, t.uneasy_latency, 1.5 * t.uneasy_latency)
    ease *= 1 - between(lean, t.uneasy_lean, 2 * t.uneasy_lean)
    time = t.easing if ease > rhythm.ease else t.easing / 8
    rhythm.ease += (ease - rhythm.ease) * request.dt / (time + request.dt)
    running = between(filtered.velocity.real / t.leisurely_speed, 0.6, 1.6)
    rhythm.striding = rhythm.ease * trust * running
    sprinting = between(filtered.velocity.real / t.running_speed, 2.0, 2.6)
    low = max(rhythm.ease - t.running_lift * rhythm.striding**2, sprinting)
    rhythm.lift = p.swing_height * (1 - p.adapts_lift * (1 - t.low_lift) * low)


@inner
def lifting_time(p: Parameters, height: float) -> float:
    """The shortest swing that rises by `height`. A cubic peaks at 1.5 times its mean speed."""
    return float(3 * height / p.foot_speed)


@inner
def time_steps(
    rhythm: Rhythm, p: Parameters, filtered: Filtered, state: State, measured: complex, way: Way
) -> None:
    """Choose the stance and swing times. `measured` is the velocity in the heading frame."""
    t, normal = p.tuning, state.ground_normal
    forward, sideways, effort = _speeds(p, filtered, measured)
    sweep, side_sweep = t.sweep * rhythm.reach, t.side_sweep * rhythm.reach
    sweep /= 1 + t.damped_sweep * state.joint_damping[1]
    sweep *= max(1 - t.slope_shortening * math.hypot(normal[0], normal[1]), 0.25)
    if p.ease_off:
        sweep = min(sweep, t.slippery_sweep * p.drop * state.ground_friction)
    urgency = math.hypot(forward / sweep, sideways / side_sweep)
    creeping = 1 - between(effort / t.leisurely_speed, 0.6, 0.82)  # then the supports overlap

    longer = rhythm.ease * t.longer_stride
    stance = rhythm.gait.stance_time * p.period_scale * (1 + longer * (0.9 + 0.9 * creeping))
    stance = max(stance / max(urgency * stance, 1.0), min(t.shortest_stance, stance))
    sprinting = 0.06 * between(forward / t.running_speed, 1.67, 3.0)  # so that the thighs keep up
    swing = rhythm.gait.swing_time * p.period_scale
    swing *= 1 + longer * (1.1 - 0.73 * creeping) + max(sprinting, rhythm.striding * t.longer_swing)
    swing = min(swing, max(side_sweep / max(sideways, 1e-6), t.quickest_swing))
    rhythm.slowness = max(lifting_time(p, rhythm.lift) / swing, 1.0)
    stance, swing = rhythm.slowness * stance, rhythm.slowness * swing
    if way.roughness:
        lift = (0.75 if way.climbing else 0.5) * (way.rise + t.clearance)
        swing = max(swing, lifting_time(p, lift))
        # The supports overlap, unless the robot is fast or needs quick steps to catch itself.
        share = way.roughness * (1 - between(forward, 0.6 * t.running_speed, t.running_speed))
        share *= 1 - between(length(measured - filtered.velocity), t.trim_error, t.yield_speed)
        stance += share * (t.overlap * swing - stance)
    rhythm.stance_time, rhythm.swing_time = stance, swing


@inner
def keep_stepping(
    rhythm: Rhythm, schedule: Schedule, p: Parameters, done: bool, still: bool
) -> None:
    """Re-time the steps, or halt them once a robot that is `done` has been calm for a stride."""
    t, dt = p.tuning, p.request.dt
    gait_schedule.retime(schedule, rhythm.gait, rhythm.stance_time, rhythm.swing_time, dt)
    # A stride that is never quite still delays the halt, but cannot prevent it.
    rhythm.calm = done * (rhythm.calm + (dt if still else 0.2 * dt))
    if rhythm.calm > t.stride_time and gait_schedule.legs_up(schedule) <= 2:
        gait_schedule.halt(schedule)


@inner
def start_if_needed(
    rhythm: Rhythm, schedule: Schedule, p: Parameters, standing: bool, capture: complex
) -> None:
    """Step when asked to, or when the capture point is far from the centre of the feet."""
    toppling = length(complex(capture.real / p.half_length, capture.imag / p.half_width))
    if not standing or toppling > p.tuning.capture_reach:
        rhythm.calm = 0.0
        gait_schedule.start(schedule, rhythm.gait, rhythm.stance_time, rhythm.swing_time)
