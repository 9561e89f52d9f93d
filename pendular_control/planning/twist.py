"""From the user's velocity command to the velocity that the planner tracks.

Planar vectors are complex numbers in the heading frame: forward + i left.
"""

from __future__ import annotations

import math

from pendular_control.core.constants import GRAVITY
from pendular_control.core.rotations import wrap_angle
from pendular_control.core.settings.control import CommandSettings
from pendular_control.core.types import Command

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
MAX_CENTRIPETAL = 0.55  # share of μ g that a turn may use


def limited(value: complex, limit: float) -> complex:
    """`value`, shortened to `limit` if it is longer."""
    size = abs(value)
    return value if size <= limit else value * (limit / size)


def clamped_goal(
    command: Command,
    limits: CommandSettings,
    top_speed: float,
    agility: float,
    friction: float,
    speed: float,
) -> tuple[complex, float]:
    """The velocity and yaw rate to head for, from the present `speed`.

    A turn too tight for the ground is taken slower, and begins only as the robot slows.
    """
    vx = min(max(command.vx, -limits.max_backward), limits.max_forward)
    sideways = min(limits.max_sideways, agility * SIDEWAYS_SPEED / max(abs(vx) / 1.5, 1.0))
    turning = min(limits.max_yaw_rate, agility * TURNING_RATE)
    vy = min(max(command.vy, -sideways), sideways)
    yaw_rate = min(max(command.yaw_rate, -turning), turning)
    grip = MAX_CENTRIPETAL * friction * GRAVITY
    velocity = limited(complex(vx, vy), min(top_speed, grip / max(abs(yaw_rate), 1e-6)))
    return velocity, limited(yaw_rate, grip / max(speed, 1e-6)).real


def trot_kink(friction: float, height: float, half_length: float, half_width: float) -> float:
    """About the forward acceleration at which a trot's cone first binds (Theorem 6).

    a* = μ g / (1 + μ h cos θ / d), for a diagonal pair 2d apart at θ to the heading.
    """
    lever = height * half_length / (half_length**2 + half_width**2)
    return friction * GRAVITY / (1 + friction * lever)


class TwistRamp:
    """The ramped velocity and heading, and the integral that removes a steady error."""

    def __init__(self, yaw: float) -> None:
        self.velocity = 0j
        self.acceleration = 0j
        self.trim = 0j
        self.yaw_rate = 0.0
        self.yaw = yaw
        self.shoved = False  # the ramp was dragged off by a push and has not yet come back
        self.slowing = False  # it has yet to shed speed, or a turn, that is no longer asked for
        self._stance_yaw: float | None = None

    def hold_heading(self, stance_yaw: float | None) -> None:
        """Turn the heading with that of four planted feet, which turn only as the IMU drifts."""
        if stance_yaw is not None and self._stance_yaw is not None:
            self.yaw += wrap_angle(stance_yaw - self._stance_yaw)
        self._stance_yaw = stance_yaw

    def advance(
        self,
        goal: complex,
        yaw_rate: float,
        measured: complex,
        yaw: float,
        acceleration: float,
        yaw_acceleration: float,
        braking: float,
        dt: float,
    ) -> None:
        error = self.velocity - measured
        if abs(error) > YIELD_SPEED:
            self.velocity = measured + limited(error, YIELD_SPEED)
            self.shoved = self.shoved or abs(self.velocity) > abs(goal)
        gap = goal - self.velocity
        self.shoved = self.shoved and abs(gap) > 0.1
        rate = braking if self.shoved else acceleration
        self.velocity += limited(gap, rate * dt)
        self.acceleration = limited(gap / LOOK_AHEAD, rate)
        if abs(gap) < TRIM_ERROR:
            self.trim = limited(self.trim + TRIM_RATE * dt * limited(error, TRIM_ERROR), MAX_TRIM)
        else:  # what was learnt at another speed no longer holds
            self.trim *= math.exp(-dt)

        step = yaw_acceleration * dt
        self.yaw_rate += min(max(yaw_rate - self.yaw_rate, -step), step)
        surplus = max(abs(self.velocity) - abs(goal), abs(self.yaw_rate) - abs(yaw_rate))
        self.slowing = surplus > NEARLY_SLOWED
        lead = wrap_angle(self.yaw + self.yaw_rate * dt - yaw)
        self.yaw = yaw + min(max(lead, -MAX_YAW_ERROR), MAX_YAW_ERROR)
