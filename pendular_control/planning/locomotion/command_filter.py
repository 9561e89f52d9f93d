"""From the user's velocity command to the velocity that the planner tracks.

Planar vectors are complex numbers in the heading frame: forward + i left.
"""

from __future__ import annotations

import math

from pendular_control.core.constants import GRAVITY
from pendular_control.core.records import Record
from pendular_control.core.types import State
from pendular_control.numerics.compiled import inner
from pendular_control.numerics.vectors import clamp, within
from pendular_control.planning.locomotion.parameters import Parameters
from pendular_control.terrain.footprints import length


class Filtered(Record):
    """The ramped velocity and heading, and the integral that removes a steady error."""

    velocity: complex
    acceleration: complex
    trim: complex
    yaw_rate: float
    yaw: float
    shoved: bool  # the ramp was dragged off by a push and has not yet come back
    slowing: bool  # it has yet to shed speed, or a turn, that is no longer asked for
    stance_yaw: float  # of four planted feet at the last plan, or NaN


@inner
def limited(value: complex, limit: float) -> complex:
    """`value`, shortened to `limit` if it is longer."""
    size = length(value)
    return value if size <= limit else value * (limit / size)


@inner
def _wrapped(angle: float) -> float:
    return (angle + math.pi) % math.tau - math.pi


@inner
def goal_of(
    p: Parameters, wanted: complex, top_speed: float, friction: float, speed: float
) -> tuple[complex, float]:
    """The velocity and yaw rate to head for, from the present `speed`.

    The settings, the joints, the gait and the ground all hold a command back. A turn too tight for
    the ground is taken slower, and begins only as the robot slows.
    """
    gait, t = p.wanted, p.tuning
    vx = clamp(wanted.real, -p.max_backward, p.max_forward)
    sideways = gait.agility * t.running_speed / max(abs(vx) / t.running_speed, 1.0)
    sideways = min(sideways, p.max_sideways, t.grip_share * p.top_speed)
    turning = min(p.max_yaw_rate, gait.agility * t.turning_rate)
    turning = min(
        turning, min(p.top_speed, max(top_speed, t.careful_speed) * 1.5) / t.turning_radius
    )
    vy, yaw_rate = within(wanted.imag, sideways), within(p.request.yaw_rate, turning)
    grip = t.grip_share * friction * GRAVITY
    fastest = min(top_speed, gait.top_speed, p.top_speed, grip / max(abs(yaw_rate), 1e-6))
    return limited(complex(vx, vy), fastest), within(yaw_rate, grip / max(speed, 1e-6))


@inner
def trot_kink(friction: float, height: float, half_length: float, half_width: float) -> float:
    """About the forward acceleration at which a trot's cone first binds (Theorem 6).

    a* = μ g / (1 + μ h cos θ / d), for a diagonal pair 2d apart at θ to the heading.
    """
    lever = height * half_length / (half_length * half_length + half_width * half_width)
    return friction * GRAVITY / (1 + friction * lever)


@inner
def hold_heading(filtered: Filtered, state: State, moving: bool) -> None:
    """Turn the heading with that of four planted feet, which turn only as the IMU drifts."""
    feet, before = state.foot_position, filtered.stance_yaw
    x = feet[0, 0] + feet[1, 0] - feet[2, 0] - feet[3, 0]
    y = feet[0, 1] + feet[1, 1] - feet[2, 1] - feet[3, 1]
    filtered.stance_yaw = math.nan if moving else math.atan2(y, x)
    if not math.isnan(filtered.stance_yaw - before):
        filtered.yaw += _wrapped(filtered.stance_yaw - before)


@inner
def ramp_velocity(
    filtered: Filtered, p: Parameters, goal: complex, measured: complex, acceleration: float
) -> None:
    t, dt, error = p.tuning, p.request.dt, filtered.velocity - measured
    if length(error) > t.yield_speed:
        filtered.velocity = measured + limited(error, t.yield_speed)
        if length(filtered.velocity) > length(goal):
            filtered.shoved = True
    gap = goal - filtered.velocity
    if length(gap) <= t.calm_speed:
        filtered.shoved = False
    rate = t.braking if filtered.shoved else acceleration
    filtered.velocity += limited(gap, rate * dt)
    filtered.acceleration = limited(gap * (1 / t.preview), rate)
    if length(gap) < t.trim_error:
        step = t.trim_rate * dt * limited(error, t.trim_error)
        filtered.trim = limited(filtered.trim + step, t.max_trim)
    else:  # what was learnt at another speed no longer holds
        filtered.trim *= math.exp(-dt / p.robot.scale.time)


@inner
def ramp_turn(filtered: Filtered, p: Parameters, goal: tuple[complex, float], yaw: float) -> None:
    """`goal` is a velocity and a yaw rate, and `yaw` the present heading."""
    dt = p.request.dt
    filtered.yaw_rate += within(goal[1] - filtered.yaw_rate, p.yaw_acceleration * dt)
    faster = length(filtered.velocity) - length(goal[0])
    filtered.slowing = max(faster, abs(filtered.yaw_rate) - abs(goal[1])) > 2 * p.tuning.calm_speed
    lead = _wrapped(filtered.yaw + filtered.yaw_rate * dt - yaw)
    filtered.yaw = yaw + within(lead, p.tuning.max_yaw_lead)
