"""Steering the legs in flight: tucked in, and then set out for the ground."""

from __future__ import annotations

import math

import numpy as np

from pendular_control.core.constants import GRAVITY
from pendular_control.core.reference import JointMotion
from pendular_control.core.seams import Situation
from pendular_control.core.types import Array, State
from pendular_control.planning.skills.jumper import (
    LANDING,
    TUCKED,
    about_z,
    heading_of,
    rotation_by,
)
from pendular_control.planning.skills.problem import BRAKING, NO_STEP, TURN_BRAKING, JumpProblem

# Lengths, times and gains are a Go1's.
RATE = 38.0  # 1/s at which the joints close in on their targets
REACHING = 0.17  # s before touchdown at which the legs set out
DESCENDING = 0.115  # s, the same on the way to lower ground, whose edge the hind feet must clear
FLYING_GAINS, LANDING_GAINS = (45.0, 1.2), (25.0, 1.0)  # N m/rad and N m s/rad
SOFTENING = 0.04  # s before touchdown
MOST_SHIFT = 0.035  # m by which the feet leave their safest place for the goal's sake
MOST_TWIST, MOST_LEAN = 0.35, 0.6  # rad between the trunk and the pattern of the feet
# A tucked robot flips about its intermediate axis of inertia, which is unstable. Legs that are
# long, and close together, make that axis the major one, or nearly so.
CLOSED, OPEN = 0.62, 0.85  # leg lengths
NARROW = 0.4  # share of the stance's width
SPEED_SHARE = 0.7  # of the planned speed limit
TIMES = np.array([0.0, 0.012, 0.04, 0.1])  # s


def time_to_fall(height: float, climb: float) -> float:
    """Until a body that is `height` above a level comes down through it; zero if it is past."""
    return max(climb + math.sqrt(max(climb**2 + 2 * GRAVITY * height, 0.0)), 0.0) / GRAVITY


class Flight:
    """`place` is where the centre of the feet should land, and `heading` how they should lie."""

    def __init__(self, problem: JumpProblem, state: State, place: Array, heading: float) -> None:
        self._jumper = jumper = problem.jumper
        self._place, self._heading, self._flip = place, heading, problem.flip
        self._pace, self._touchdown = jumper.model.scale.time, problem.touchdown
        self._angles = state.joint_position.clip(jumper.lower, jumper.upper)
        self._speeds = np.zeros(12)
        lower = problem.goal.up < -NO_STEP * jumper.model.scale.length
        self._reaching = (DESCENDING if lower else REACHING) * self._pace
        self.left = math.inf  # s until touchdown

    def steer(self, now: Situation) -> JointMotion:
        """The joints' motion from now on."""
        jumper, state, pace = self._jumper, now.state, self._pace
        above = state.com[2] - self._place[2] - self._touchdown
        self.left = time_to_fall(above, state.com_velocity[2])
        if self.left < self._reaching + now.latency:
            feet = self._landing_feet(state)
        else:
            feet = jumper.hanging(self._flip_tuck(state) if self._flip else TUCKED)
            feet[:, 1] *= NARROW if self._flip else 1.0
        target = jumper.angles(feet)
        angles, speeds = zip(*(self._approach(target, time) for time in TIMES), strict=True)
        self._angles, self._speeds = self._approach(target, 1 / jumper.config.planner.rate)
        scale, soft = jumper.model.scale, self.left < SOFTENING * pace + now.latency
        kp, kd = np.multiply(LANDING_GAINS if soft else FLYING_GAINS, (1, pace)) * scale.torque
        ones = np.ones((len(TIMES), 12))
        friction = np.array(speeds) * state.joint_damping
        start = state.time + now.latency
        curves = np.array(angles), np.array(speeds), kp * ones, kd * ones, friction
        return JointMotion(start, TIMES, *curves)

    def _approach(self, target: Array, time: float) -> tuple[Array, Array]:
        """A critically damped step, towards a target that is near enough to keep its speed down."""
        rate = RATE / self._pace
        furthest = 2 * SPEED_SHARE * self._jumper.limits.planned_speed / rate
        error = (self._angles - target).clip(-furthest, furthest)
        drift, decay = self._speeds + rate * error, math.exp(-rate * time)
        angles = self._angles - error + (error + drift * time) * decay
        return angles, (self._speeds - rate * drift * time) * decay

    def _flip_tuck(self, state: State) -> float:
        """The length of leg whose inertia brings the trunk round in the time that is left."""
        jumper, axes = self._jumper, about_z(self._heading)
        forward, _, up = state.rotation[:, 2] @ axes
        to_go = math.atan2(forward, up) % math.tau
        spin = max(-float(state.angular_momentum @ axes[:, 1]), 1e-6)
        tucked, long = jumper.tucked_inertia[1, 1], jumper.landing_inertia[1, 1]
        # The legs take a while to get out, so the last stretch is shorter than `REACHING`.
        last = REACHING * self._pace - 2 * self._pace / RATE
        to_go -= spin / long * (last + TURN_BRAKING * self._pace)
        inertia = spin * (self.left - last) / max(to_go, 1e-3)
        share = max((inertia - tucked) / (long - tucked), 0.0)
        return min(max(math.sqrt(TUCKED**2 + share * (LANDING**2 - TUCKED**2)), CLOSED), OPEN)

    def _landing_feet(self, state: State) -> Array:
        """In the trunk as it will be at touchdown: level, and ahead of the centre of mass."""
        jumper, scale = self._jumper, self._jumper.model.scale
        inertia = state.rotation @ jumper.landing_inertia @ state.rotation.T
        spin = np.linalg.solve((inertia + state.inertia) / 2, state.angular_momentum)
        attitude = rotation_by(spin * max(self.left, 1 / RATE)) @ state.rotation
        yaw = heading_of(attitude)
        lead = BRAKING * self._pace * state.com_velocity
        shift = (self._place - state.com - self.left * state.com_velocity - lead)[:2]
        shift /= max(float(np.linalg.norm(shift)) / (MOST_SHIFT * scale.length), 1.0)
        twist = min(max(math.remainder(self._heading - yaw, math.tau), -MOST_TWIST), MOST_TWIST)
        pattern = jumper.model.home_feet - jumper.model.home_feet.mean(axis=0)
        from_com = pattern @ about_z(yaw + twist).T + np.r_[lead[:2] + shift, -self._touchdown]
        axis = np.cross(attitude[:, 2], (0.0, 0.0, 1.0))
        sin = float(np.linalg.norm(axis))
        beyond = max(math.atan2(sin, attitude[2, 2]) - MOST_LEAN, 0.0)
        return jumper.in_trunk(from_com @ rotation_by(axis * beyond / (sin + 1e-9)) @ attitude)
