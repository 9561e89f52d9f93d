"""From the user's velocity command to the velocity that the planner tracks.

Planar vectors are complex numbers in the heading frame: forward + i left.
"""

from __future__ import annotations

import math

from pendular_control.core.constants import GRAVITY
from pendular_control.core.records import Record
from pendular_control.core.types import State
from pendular_control.numerics.compiled import inner
from pendular_control.numerics.vectors import clamp
from pendular_control.planning.behaviours.brief import Brief

YIELD_SPEED = 0.6  # m/s of error beyond which the target gives way to a push
BRAKING = 3.7  # m/s² at which speed that nobody asked for is shed
LOOK_AHEAD = 0.3  # s over which the ramp is previewed
NEARLY_SLOWED = 0.25  # m/s or rad/s above the goal
TRIM_RATE = 1.5  # 1/s, integral gain on velocity
TRIM_ERROR = 0.15  # m/s; a larger error is a disturbance, not a bias
MAX_TRIM = 0.4  # m/s
MAX_YAW_ERROR = 0.2  # rad by which the heading target may lead the robot
SIDEWAYS_SPEED = 1.5  # m/s that a trot manages, up to 1.5 m/s forwards; less beyond
TURNING_RATE = 5.0  # rad/s
SIDEWAYS_SHARE = 0.6  # of the top speed that the joints allow
TURNING_RADIUS = 0.5  # m: a turn on the spot asks as much of the legs as walking this circle
MAX_CENTRIPETAL = 0.55  # share of μ g that a turn may use


class Ramp(Record):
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
    size = abs(value)
    return value if size <= limit else value * (limit / size)


@inner
def _wrapped(angle: float) -> float:
    return (angle + math.pi) % math.tau - math.pi


@inner
def goal_of(brief: Brief, top_speed: float, friction: float, speed: float) -> tuple[complex, float]:
    """The velocity and yaw rate to head for, from the present `speed`.

    The settings, the joints, the gait and the ground all hold a command back. A turn too tight for
    the ground is taken slower, and begins only as the robot slows.
    """
    order, gait, scale = brief.order, brief.wanted, brief.robot.scale
    vx = clamp(order.vx, -brief.max_backward, brief.max_forward)
    nimble = SIDEWAYS_SPEED * scale.speed
    sideways = gait.agility * nimble / max(abs(vx) / nimble, 1.0)
    sideways = min(sideways, brief.max_sideways, SIDEWAYS_SHARE * brief.top_speed)
    turning = min(brief.max_yaw_rate, gait.agility * TURNING_RATE / scale.time)
    turning = min(turning, brief.top_speed / (TURNING_RADIUS * scale.length))
    vy, yaw_rate = clamp(order.vy, -sideways, sideways), clamp(order.yaw_rate, -turning, turning)
    grip = MAX_CENTRIPETAL * friction * GRAVITY
    fastest = min(top_speed, gait.top_speed, brief.top_speed, grip / max(abs(yaw_rate), 1e-6))
    tightest = grip / max(speed, 1e-6)
    return limited(complex(vx, vy), fastest), clamp(yaw_rate, -tightest, tightest)


@inner
def trot_kink(friction: float, height: float, half_length: float, half_width: float) -> float:
    """About the forward acceleration at which a trot's cone first binds (Theorem 6).

    a* = μ g / (1 + μ h cos θ / d), for a diagonal pair 2d apart at θ to the heading.
    """
    lever = height * half_length / (half_length * half_length + half_width * half_width)
    return friction * GRAVITY / (1 + friction * lever)


@inner
def hold_heading(ramp: Ramp, state: State, moving: bool) -> None:
    """Turn the heading with that of four planted feet, which turn only as the IMU drifts."""
    feet, before = state.foot_position, ramp.stance_yaw
    x = feet[0, 0] + feet[1, 0] - feet[2, 0] - feet[3, 0]
    y = feet[0, 1] + feet[1, 1] - feet[2, 1] - feet[3, 1]
    ramp.stance_yaw = math.nan if moving else math.atan2(y, x)
    if not math.isnan(ramp.stance_yaw - before):
        ramp.yaw += _wrapped(ramp.stance_yaw - before)


@inner
def ramp_velocity(
    ramp: Ramp, brief: Brief, goal: complex, measured: complex, acceleration: float
) -> None:
    unit, pace, dt = brief.robot.scale.speed, brief.robot.scale.time, brief.order.dt
    error = ramp.velocity - measured
    if abs(error) > YIELD_SPEED * unit:
        ramp.velocity = measured + limited(error, YIELD_SPEED * unit)
        if abs(ramp.velocity) > abs(goal):
            ramp.shoved = True
    gap = goal - ramp.velocity
    if abs(gap) <= 0.1 * unit:
        ramp.shoved = False
    rate = BRAKING if ramp.shoved else acceleration
    ramp.velocity += limited(gap, rate * dt)
    ramp.acceleration = limited(gap * (1 / (LOOK_AHEAD * pace)), rate)
    if abs(gap) < TRIM_ERROR * unit:
        step = TRIM_RATE / pace * dt * limited(error, TRIM_ERROR * unit)
        ramp.trim = limited(ramp.trim + step, MAX_TRIM * unit)
    else:  # what was learnt at another speed no longer holds
        ramp.trim *= math.exp(-dt / pace)


@inner
def ramp_turn(ramp: Ramp, brief: Brief, goal: tuple[complex, float], yaw: float) -> None:
    """`goal` is a velocity and a yaw rate, and `yaw` the present heading."""
    step = brief.yaw_acceleration * brief.order.dt
    ramp.yaw_rate += clamp(goal[1] - ramp.yaw_rate, -step, step)
    surplus = max(abs(ramp.velocity) - abs(goal[0]), abs(ramp.yaw_rate) - abs(goal[1]))
    ramp.slowing = surplus > NEARLY_SLOWED
    lead = _wrapped(ramp.yaw + ramp.yaw_rate * brief.order.dt - yaw)
    ramp.yaw = yaw + clamp(lead, -MAX_YAW_ERROR, MAX_YAW_ERROR)
