"""A jump as an optimisation problem, by single shooting.

The unknowns are the crouch, the feet's forces at the knots of the push-off, and three durations:
on four feet, on the two that leave last, and in flight. The cost is the paper's,

    ∫ α ‖Ḣ‖² + λ ‖Ḣ − Ḣ_task‖² + γ ‖f‖² dt,

where Ḣ_task is the moment that would give the turn, the same for each loaded foot. Attitudes are
rotation matrices, so a flip passes no singularity. Every function takes a stack of N candidates.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from pendular_control.centroidal.cost import moment_cost
from pendular_control.core.constants import GRAVITY
from pendular_control.core.skills import Goal
from pendular_control.core.types import Array
from pendular_control.planning.skills.jumper import LANDING, LOWEST, TUCKED, Jumper, rotation_by
from pendular_control.planning.skills.kernels import tumble
from pendular_control.planning.skills.limits import Course, JumpLimits

# The knots, as shares of the time on four feet and then of that on two. Forces are linear between.
ON_FOUR, ON_TWO = np.array([0.3, 0.25, 0.2, 0.15, 0.1]), np.array([0.4, 0.35, 0.25])
KNOTS = len(ON_FOUR) + len(ON_TWO) + 1
FLIGHT_STEPS = 6
# Lengths and times are a Go1's.
SHORTEST = np.array([0.13, 0.012, 0.27])  # s of the three phases; the legs need that long a flight
LONGEST = np.array([0.32, 0.25, 0.9])
BRAKING = 0.08  # s: the feet land this far, at the speed of flight, ahead of the centre of mass
TURN_BRAKING = 0.035  # s, the same for the turn
TURN_LENGTH = 0.3  # m of distance that a radian of turn counts as
NO_STEP = 0.05  # m up or down that any ground may differ by
STOOP = 0.18  # leg lengths by which the legs are shorter for a landing on a high step
FIRM = 4.0  # the weight of missing `up`, which the ground fixes, or a part that was left at zero
JUMP_TUCK = 0.5  # how much of the flight counts as tucked; a flip keeps its tuck in reserve
# Each loaded foot's forward and upward force at the knots, in weights, and the three times. They
# are near a Go1's optimum; from further off, the search can lose its way about the unstable axis.
FLIP_GUESS = ((-0.1, 0.2), (-0.15, 0.3), (-0.13, 0.7), (0, 0.75), (0, 0.7), *[(0.27, 0.52)] * 4)
FLIP_TIMES = (0.2, 0.14, 0.46)
_UP = np.array([0.0, 0.0, 1.0])


class Verdict(NamedTuple):
    effort: Array  # residuals, whose squares add up to the cost
    miss: Array  # m from the goal: forward, sideways, up, height, and the turn as a length
    excess: Array  # each is at most zero within the limits, and about one for a gross breach


def _halved(values: Array) -> Array:
    """The values at the knots, which are the second axis, and midway between them."""
    result = np.empty((len(values), 2 * KNOTS - 1, *values.shape[2:]))
    result[:, ::2], result[:, 1::2] = values, (values[:, 1:] + values[:, :-1]) / 2
    return result


def _summed(steps: Array) -> Array:
    return np.concatenate((np.zeros_like(steps[:, :1]), steps.cumsum(axis=1)), axis=1)


def _about_x(angles: Array) -> Array:
    matrices, sin, cos = np.zeros((*angles.shape, 3, 3)), np.sin(angles), np.cos(angles)
    matrices[..., 0, 0], matrices[..., 1, 2], matrices[..., 2, 1] = 1.0, -sin, sin
    matrices[..., 1, 1] = matrices[..., 2, 2] = cos
    return matrices


class JumpProblem:
    """The unknowns are scaled to about one, and lie between `lower` and `upper`."""

    def __init__(self, jumper: Jumper, goal: Goal, flip: bool = False) -> None:
        self.jumper, self.goal, self.flip = jumper, goal, flip
        model, scale = jumper.model, jumper.model.scale
        self.exact_turn = jumper.config.skills.exact_turn
        self._turn = np.array([0.0, -math.tau * flip, goal.yaw])
        loose = np.array([goal.forward, goal.sideways, 0.0, 1.0, goal.yaw]) != 0
        self.weights = np.where(loose, 1.0, FIRM) * (1, 1, 1, 1, TURN_LENGTH * scale.length)
        self.leading = model.home_feet[:, 0] * (goal.forward or 1.0) > 0  # these feet leave first
        knot = np.arange(KNOTS)[:, None]
        last = np.where(self.leading, len(ON_FOUR), KNOTS - 1)
        self._loaded = knot < last
        self._count = count = 3 * int(self._loaded.sum())
        self._unit = np.r_[
            np.full(count, jumper.weight / 2),
            np.full(3, 0.1 * scale.time),
            np.full(3, 0.05 * scale.length),
            np.full(3, 0.25),
        ]
        reach = np.array([0.5 * model.half_length, 0.4 * model.half_width])
        lower = (SHORTEST * scale.time, -reach, [0.2 * model.leg_length], [-0.2, -0.25, -0.5])
        upper = (LONGEST * scale.time, reach, [jumper.standing], [0.2, 0.25, 0.5])
        most = np.full(count, jumper.config.planner.max_force)
        self.lower = np.concatenate((most * np.resize((-1, -1, 0), count), *lower)) / self._unit
        self.upper = np.concatenate((most, *upper)) / self._unit

        tuck = 0.0 if flip else JUMP_TUCK
        self._flying = 1 / (
            tuck / np.diag(jumper.tucked_inertia) + (1 - tuck) / np.diag(jumper.landing_inertia)
        )
        self._inertia = np.array(
            [jumper.inertia] * (2 * KNOTS - 2) + [np.diag(self._flying)] * FLIGHT_STEPS
        )
        stoop = min(max(0.4 * goal.up / model.leg_length, 0.0), STOOP)
        self.touchdown = jumper.com_height(LANDING - stoop)  # m of the centre of mass over the feet
        self.limits = JumpLimits(jumper, self._loaded, knot <= last, self.touchdown, self._turn)

    def guess(self) -> Array:
        """A push straight up. A flip's is back over the hind feet, and then forwards from them."""
        jumper, scale = self.jumper, self.jumper.model.scale
        forces = np.zeros((KNOTS, 4, 3))
        forces[..., 2] = 0.5 * jumper.weight
        times = np.array([0.22, 0.02, 0.4])
        if self.flip:
            forces[..., ::2] = jumper.weight * np.array(FLIP_GUESS)[:, None]
            times[:] = FLIP_TIMES
        crouch = 0.0, 0.0, jumper.com_height(LOWEST), 0.0, 0.0, 0.0
        x = np.r_[forces[self._loaded].ravel(), times * scale.time, crouch] / self._unit
        return np.clip(x, self.lower, self.upper)

    def shoot(self, x: Array) -> Course:
        """What the candidates (N, unknowns) lead to."""
        jumper, count, scale = self.jumper, len(x), self.jumper.model.scale
        x = x * self._unit
        durations, start, lean = np.split(x[:, self._count :], 3, axis=1)
        forces = np.zeros((count, KNOTS, 4, 3))
        forces[:, self._loaded] = x[:, : self._count].reshape(count, -1, 3)
        forces = _halved(forces)
        spans = np.c_[durations[:, :1] * ON_FOUR, durations[:, 1:2] * ON_TWO].repeat(2, axis=1) / 2
        dt, flight = spans[..., None], durations[:, 2]

        a = forces.sum(axis=2) / jumper.mass - GRAVITY * _UP
        velocity = _summed(dt * (a[:, 1:] + a[:, :-1]) / 2)
        moves = dt * (velocity[:, :-1] + dt * (2 * a[:, :-1] + a[:, 1:]) / 6)
        com = start[:, None] + _summed(moves)
        hdot = np.cross(jumper.feet - com[:, :, None], forces).sum(axis=2)
        momentum = _summed(dt * (hdot[:, 1:] + hdot[:, :-1]) / 2)

        turning = (flight[:, None] + TURN_BRAKING * scale.time) / FLIGHT_STEPS
        mean = (momentum[:, 1:] + momentum[:, :-1]) / 2
        attitude, swept = tumble(
            rotation_by(lean),
            np.concatenate((mean, momentum[:, -1:].repeat(FLIGHT_STEPS, axis=1)), axis=1),
            np.c_[spans, turning.repeat(FLIGHT_STEPS, axis=1)],
            np.tile(self._inertia, (count, 1, 1, 1)),
            np.zeros((count, len(self._inertia), 3)),
        )
        end, swept = attitude[:, -1], swept + lean
        seen = np.c_[
            -end[:, 1, 2],
            np.arctan2(end[:, 0, 2], end[:, 2, 2]),
            np.arctan2(-end[:, 0, 1], end[:, 1, 1]),
        ]
        seen += math.tau * np.round((swept - seen) / math.tau)

        # So far this is the attitude of trunk and legs as one. The trunk itself rolls against
        # legs that trail at take-off, or that lead at touchdown.
        attitude, recoil = attitude[:, : 2 * KNOTS - 1], jumper.recoil / (1 - jumper.recoil)
        _, left, up = np.moveaxis((-com[:, :, None] @ attitude)[:, :, 0], 2, 0)
        rolls = -recoil * np.arctan2(left, np.hypot(up, 0.1 * scale.length))
        attitude = attitude @ _about_x(rolls)
        across = (velocity[:, -1] * end[:, :, 1]).sum(axis=1)
        leading = jumper.recoil * np.arctan(BRAKING * scale.time * across / self.touchdown)
        sin, cos = np.sin(seen[:, 2]), np.cos(seen[:, 2])
        seen[:, :2] -= leading[:, None] * np.c_[cos, sin]

        launch, climb = com[:, -1], velocity[:, -1, 2]
        landing = launch + velocity[:, -1] * (flight[:, None] + BRAKING * scale.time)
        landing[:, 2] = launch[:, 2] + flight * (climb - GRAVITY / 2 * flight) - self.touchdown
        apex = launch[:, 2] + climb * np.abs(climb) / (2 * GRAVITY)
        rise = apex - jumper.com_in_trunk(jumper.hanging(TUCKED).mean(axis=0))[2]
        return Course(
            *(_summed(spans), forces, com, velocity, momentum, hdot, attitude),
            *(flight, landing, seen, GRAVITY * flight - climb, rise - jumper.trunk_height),
        )

    def judge(self, x: Array) -> Verdict:
        """The cost, the miss and the limits of the candidates."""
        course, goal = self.shoot(x), self.goal
        miss = np.zeros((len(x), 5))
        miss[:, :3] = course.landing - (goal.forward, goal.sideways, goal.up)
        if goal.height is not None:
            miss[:, 3] = course.rise - goal.height
        if self.exact_turn:
            miss[:, 4] = course.angles[:, 2] - goal.yaw
        return Verdict(self._effort(x, course), miss * self.weights, self.limits.excess(course))

    def _effort(self, x: Array, course: Course) -> Array:
        jumper, scale, count = self.jumper, self.jumper.model.scale, len(x)
        planner, push = jumper.config.planner, course.times[:, -1:]
        turning = course.flight[:, None] + TURN_BRAKING * scale.time + push / 2
        spans = np.diff(np.c_[course.times[:, :1], course.times[:, 1::2], push])
        feet = self._loaded.sum(axis=1)
        task = self._flying * self._turn * (feet / (turning * (spans @ feet)[:, None]))[..., None]
        weight, target = moment_cost(planner.alpha, planner.lambda_, task)
        # Scaling the whole cost changes no optimum, and keeps it in proportion to the miss.
        usual = jumper.weight**2 * (planner.gamma + weight * (0.1 * scale.length) ** 2) * scale.time
        root = np.sqrt(spans / usual)[..., None]
        forces = math.sqrt(planner.gamma) * root * course.forces[:, ::2].reshape(count, KNOTS, 12)
        moments = math.sqrt(weight) * root * (course.hdot[:, ::2] - target)
        # A twisted crouch would turn the robot for nothing, and leave no room for errors.
        lean = x[:, -3:] * (0.3, 0.1, 0.25 if self.exact_turn else 3.0)
        return np.c_[
            forces.reshape(count, -1), moments.reshape(count, -1), lean, 0.05 * x[:, -6:-4]
        ]
