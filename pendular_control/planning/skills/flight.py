"""Steering the legs in flight: first to turn the trunk, and then out for the ground.

The angular momentum is fixed, but the legs' shape sets the inertia, and so the rate and the axis of
the turn. Each plan predicts the attitude at touchdown, and takes one Gauss-Newton step towards the
shape that lands level and on the heading. That also holds a flip, whose axis is unstable.
"""

from __future__ import annotations

import math
from functools import partial

import numpy as np
from numpy.typing import NDArray

from pendular_control.core.constants import GRAVITY
from pendular_control.core.reference import JointMotion
from pendular_control.core.seams import Situation
from pendular_control.core.types import Array, State
from pendular_control.numerics.qp import DaqpSolver, blank_program
from pendular_control.planning.skills.jumper import (
    LANDING,
    TUCKED,
    about_z,
    heading_of,
    rotation_by,
    turn_between,
)
from pendular_control.planning.skills.problem import BRAKING, NO_STEP, TURN_BRAKING, JumpProblem

# Lengths, times and gains are a Go1's.
RATE = 38.0  # 1/s at which the joints close in on their targets
REACHING = 0.17  # s before touchdown at which the legs set out
DESCENDING = 0.115  # s, the same on the way to lower ground, whose edge the hind feet must clear
FLYING_GAINS, LANDING_GAINS = (45.0, 1.2), (25.0, 1.0)  # N m/rad and N m s/rad
SOFTENING = 0.04  # s before touchdown
YIELDING = 0.15  # share of its gains that a leg keeps once it has struck something
MOST_SHIFT = 0.035  # m by which the feet leave their safest place for the goal's sake
MOST_TWIST, MOST_LEAN = 0.35, 0.6  # rad between the trunk and the pattern of the feet
LONGEST = 0.85  # leg lengths below the hips, in a flip
SWING, SPLAY = 0.25, 0.2  # leg lengths by which a mode moves a foot along the trunk, and across it
SLACK = 0.05  # leg lengths by which a jump may let its feet down; it has obstacles to clear
AIM = (1.0, 1.0, 0.7)  # weights of the roll, pitch and yaw at touchdown, per rad
RESTRAINT, CAUTION = 0.05, 0.15  # weights of the furthest shape, and of a step that far
PROBE = 0.05  # the step of the finite differences
STEPS = (5, 3)  # of the prediction, before and after the legs set out
SPEED_SHARE = 0.7  # of the planned speed limit
TIMES = np.array([0.0, 0.012, 0.04, 0.1])  # s


def time_to_fall(height: float, climb: float) -> float:
    """Until a body that is `height` above a level comes down through it; zero if it is past."""
    return max(climb + math.sqrt(max(climb**2 + 2 * GRAVITY * height, 0.0)), 0.0) / GRAVITY


class Flight:
    """`place` is where the centre of the feet should land, and `heading` how they should lie."""

    def __init__(self, problem: JumpProblem, state: State, place: Array, heading: float) -> None:
        self._jumper = jumper = problem.jumper
        self._place, self._heading = place, heading
        self._pace, self._touchdown = jumper.model.scale.time, problem.touchdown
        self._angles = state.joint_position.clip(jumper.lower, jumper.upper)
        self._speeds = np.zeros(12)
        lower = problem.goal.up < -NO_STEP * jumper.model.scale.length
        self._reaching = (DESCENDING if lower else REACHING) * self._pace
        self.left = math.inf  # s until touchdown
        # A shape is a sum of modes. The feet move together, fore against hind, or left against
        # right, and the last mode draws them all up.
        fore, left, _ = np.sign(jumper.model.home_feet).T
        x, y, z = np.eye(3) * jumper.model.leg_length
        self._modes = np.array(
            [
                np.outer(legs, way)
                for way in (SWING * x, SPLAY * y)
                for legs in (fore**2, fore, left)
            ]
            + [np.outer(fore**2, SWING * z)]
        )
        drop = LANDING if problem.flip else TUCKED
        self._neutral = jumper.hanging(drop)
        self._shape, self._least, self._most = np.outer((0.0, -1.0, 1.0), np.ones(len(self._modes)))
        self._least[-1] = -(LONGEST - drop if problem.flip else SLACK) / SWING
        self._most[-1] = (drop - TUCKED) / SWING
        self._attitude = about_z(heading)  # as predicted for the touchdown

    def steer(self, now: Situation, struck: NDArray[np.bool_]) -> JointMotion:
        """The joints' motion from now on."""
        jumper, state, pace = self._jumper, now.state, self._pace
        above = state.com[2] - self._place[2] - self._touchdown
        self.left = time_to_fall(above, state.com_velocity[2])
        after = partial(self._approach, self._angles, self._speeds, self._aim(now))
        angles, speeds = zip(*map(after, TIMES), strict=True)
        self._angles, self._speeds = after(1 / jumper.config.planner.rate)
        scale, soft = jumper.model.scale, self.left < SOFTENING * pace + now.latency
        kp, kd = np.multiply(LANDING_GAINS if soft else FLYING_GAINS, (1, pace)) * scale.torque
        shares = np.tile(np.where(struck, YIELDING, 1.0).repeat(3), (len(TIMES), 1))
        friction = np.array(speeds) * state.joint_damping
        start = state.time + now.latency
        curves = np.array(angles), np.array(speeds), kp * shares, kd * shares, friction
        return JointMotion(start, TIMES, *curves)

    def _approach(
        self, angles: Array, speeds: Array, target: Array, time: float
    ) -> tuple[Array, Array]:
        """A critically damped step, towards a target that is near enough to keep its speed down."""
        rate = RATE / self._pace
        furthest = 2 * SPEED_SHARE * self._jumper.limits.planned_speed / rate
        error = (angles - target).clip(-furthest, furthest)
        drift, decay = speeds + rate * error, math.exp(-rate * time)
        angles = angles - error + (error + drift * time) * decay
        return angles, (speeds - rate * drift * time) * decay

    def _aim(self, now: Situation) -> Array:
        """Predict the touchdown, mend the shape, and return the angles to make for."""
        jumper, state = self._jumper, now.state
        ahead = max(self.left - now.latency, 1 / RATE)
        free, count = max(ahead - self._reaching, 0.0), len(self._shape)
        # Each probe points inwards, so that none is lost at a limit.
        probes = np.where(self._shape > (self._least + self._most) / 2, -PROBE, PROBE)
        shapes = self._shape + np.r_[np.zeros((1, count)), np.diag(probes)][: None if free else 1]
        tucked = jumper.angles(self._neutral + np.tensordot(shapes, self._modes, 1))
        landing = jumper.angles(self._landing_feet(state))
        angles, speeds, steps = self._angles, self._speeds, [now.latency]
        knots = [state.joint_position, angles]
        for target, span, parts in zip((tucked, landing), (free, ahead - free), STEPS, strict=True):
            for _ in range(parts if span else 0):
                angles, speeds = self._approach(angles, speeds, target, span / parts)
                knots.append(angles)
                steps.append(span / parts)
        path = np.stack(np.broadcast_arrays(tucked, *knots, angles)[1:], axis=1)
        attitudes = jumper.coast(state, path, np.r_[steps, TURN_BRAKING * self._pace])
        self._attitude = attitudes[0, -2]
        if not free:
            return landing
        miss = AIM * turn_between(about_z(self._heading), attitudes[:, -1])
        slopes = (miss[1:] - miss[0]) / probes[:, None]
        problem = blank_program(count, 0)
        problem.hessian[:] = slopes @ slopes.T + (RESTRAINT**2 + CAUTION**2) * np.eye(count)
        problem.gradient[:] = slopes @ miss[0] + RESTRAINT**2 * self._shape
        problem.lower[:], problem.upper[:] = self._least - self._shape, self._most - self._shape
        if (step := DaqpSolver().solve(problem)) is not None:
            self._shape += step
        return jumper.angles(self._neutral + np.tensordot(self._shape, self._modes, 1))

    def _landing_feet(self, state: State) -> Array:
        """In the trunk as it will be at touchdown: level, and ahead of the centre of mass."""
        jumper, scale, attitude = self._jumper, self._jumper.model.scale, self._attitude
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
