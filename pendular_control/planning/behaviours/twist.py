"""From the user's velocity command to the velocity that the planner tracks.

Planar vectors are complex numbers in the heading frame: forward + i left.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

from pendular_control.core.constants import GRAVITY
from pendular_control.core.scale import Scale
from pendular_control.core.settings.control import CommandSettings
from pendular_control.core.types import Command
from pendular_control.numerics.rotations import wrap_angle
from pendular_control.planning.gait import Gait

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


def limited(value: complex, limit: float) -> complex:
    """`value`, shortened to `limit` if it is longer."""
    size = abs(value)
    return value if size <= limit else value * (limit / size)


@dataclass(frozen=True)
class SpeedLimits:
    """What holds a command back: the settings, the joints, the gait and the ground."""

    settings: CommandSettings
    scale: Scale
    top_speed: float  # m/s that the joints allow

    def goal(
        self, command: Command, gait: Gait, top_speed: float, friction: float, speed: float
    ) -> tuple[complex, float]:
        """The velocity and yaw rate to head for, from the present `speed`.

        A turn too tight for the ground is taken slower, and begins only as the robot slows.
        """
        settings, scale, nimble = self.settings, self.scale, SIDEWAYS_SPEED * self.scale.speed
        vx = min(max(command.vx, -settings.max_backward), settings.max_forward)
        sideways = gait.agility * nimble / max(abs(vx) / nimble, 1.0)
        sideways = min(sideways, settings.max_sideways, SIDEWAYS_SHARE * self.top_speed)
        turning = min(settings.max_yaw_rate, gait.agility * TURNING_RATE / scale.time)
        turning = min(turning, self.top_speed / (TURNING_RADIUS * scale.length))
        vy = min(max(command.vy, -sideways), sideways)
        yaw_rate = min(max(command.yaw_rate, -turning), turning)
        grip = MAX_CENTRIPETAL * friction * GRAVITY
        fastest = min(top_speed, gait.top_speed, self.top_speed, grip / max(abs(yaw_rate), 1e-6))
        return limited(complex(vx, vy), fastest), limited(yaw_rate, grip / max(speed, 1e-6)).real


def trot_kink(friction: float, height: float, half_length: float, half_width: float) -> float:
    """About the forward acceleration at which a trot's cone first binds (Theorem 6).

    a* = μ g / (1 + μ h cos θ / d), for a diagonal pair 2d apart at θ to the heading.
    """
    lever = height * half_length / (half_length**2 + half_width**2)
    return friction * GRAVITY / (1 + friction * lever)


class TwistRamp:
    """The ramped velocity and heading, and the integral that removes a steady error."""

    def __init__(self, yaw: float, scale: Scale) -> None:
        self._scale = scale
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

    def advance(self, goal: complex, measured: complex, acceleration: float, dt: float) -> None:
        """Ramp the velocity."""
        unit, pace, error = self._scale.speed, self._scale.time, self.velocity - measured
        if abs(error) > YIELD_SPEED * unit:
            self.velocity = measured + limited(error, YIELD_SPEED * unit)
            self.shoved = self.shoved or abs(self.velocity) > abs(goal)
        gap = goal - self.velocity
        self.shoved = self.shoved and abs(gap) > 0.1 * unit
        rate = BRAKING if self.shoved else acceleration
        self.velocity += limited(gap, rate * dt)
        self.acceleration = limited(gap / (LOOK_AHEAD * pace), rate)
        if abs(gap) < TRIM_ERROR * unit:
            step = TRIM_RATE / pace * dt * limited(error, TRIM_ERROR * unit)
            self.trim = limited(self.trim + step, MAX_TRIM * unit)
        else:  # what was learnt at another speed no longer holds
            self.trim *= math.exp(-dt / pace)

    def turn(self, goal: tuple[complex, float], yaw: float, acceleration: float, dt: float) -> None:
        """Ramp the yaw rate, given the goal's velocity and yaw rate, and the present heading."""
        self.yaw_rate += min(max(goal[1] - self.yaw_rate, -acceleration * dt), acceleration * dt)
        surplus = max(abs(self.velocity) - abs(goal[0]), abs(self.yaw_rate) - abs(goal[1]))
        self.slowing = surplus > NEARLY_SLOWED
        lead = wrap_angle(self.yaw + self.yaw_rate * dt - yaw)
        self.yaw = yaw + min(max(lead, -MAX_YAW_ERROR), MAX_YAW_ERROR)
