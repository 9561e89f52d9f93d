"""Solving a `JumpProblem`, by sequential quadratic programming on a Gauss-Newton Hessian.

The limits are kept and the goal is only pulled at. So the search ends at the goal if that can be
reached, and otherwise as near to it as the limits allow.
"""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import replace

import daqp
import numpy as np

from pendular_control.core.errors import RefusedError
from pendular_control.core.skills import Goal, OutOfReachError
from pendular_control.core.types import Array
from pendular_control.model.robot_model import RobotModel
from pendular_control.planning.skills.jumper import Jumper
from pendular_control.planning.skills.limits import Course
from pendular_control.planning.skills.problem import (
    NO_STEP,
    TURN_LENGTH,
    JumpProblem,
    Verdict,
)

ITERATIONS, ROUNDS = 30, 3  # the second counts the nearer goals that are tried
DIFFERENCE = 1e-6
PULL, BREACH = 30.0, 120.0  # the merit of missing by a Go1's metre, and of the worst excess
CURVATURE = 0.01  # of excess that the merit overlooks, or a curved limit would stall the steps
ROUNDING = 0.01  # m within which the miss counts by its square, so that the merit is smooth
NEAR = 0.6  # a limit that is further off than this is left out of a step's QP
# A flip's first guess is far from feasible, and a long first step from it can end at a place
# from which no step gains. So it starts with short steps, and each of these dampings gets a try.
FLIP_DAMPINGS = (8.0, 30.0)
STRIDE = 1.0  # the longest step of any unknown
STEP_SIZES = np.array([1.0, 0.7, 0.45, 0.25, 0.12, 0.05])
SETTLED = 4e-3  # a smaller gain in merit ends the search
TOLERATED_EXCESS, TOLERATED_MISS = 0.02, 0.015  # the second in a Go1's metres
RETREAT = 0.05  # m by which the nearest goal is put inside what can be reached
KEPT_STEP, EDGE_ROOM = 0.02, 0.04  # m
FURTHEST = 2.2  # m; any goal beyond this is sought in its direction
Search = Generator[None, None, tuple[JumpProblem, Course]]


def _distance(verdict: Verdict, size: float) -> Array:
    return np.asarray(np.hypot(np.linalg.norm(verdict.miss, axis=1) / size, ROUNDING))


def _merit(verdict: Verdict, size: float) -> Array:
    cost, breach = (
        np.square(verdict.effort).sum(axis=1),
        (verdict.excess.max(axis=1) - CURVATURE).clip(0),
    )
    return np.nan_to_num(cost + PULL * _distance(verdict, size) + BREACH * breach, nan=np.inf)


def _direction(problem: JumpProblem, x: Array, damping: float) -> tuple[Array | None, Array]:
    """The step that is best if all is linear, and each limit's multiplier.

    The QP's last unknown is the excess that the step leaves.
    """
    count, size = len(x), problem.jumper.model.scale.length
    verdict = problem.judge(np.vstack((x, x + DIFFERENCE * np.eye(count))))
    effort, miss, excess = (part[0] for part in verdict)
    by_effort, by_miss, by_excess = ((part[1:] - part[0]) / DIFFERENCE for part in verdict)
    pull = PULL / (_distance(verdict, size)[0] * size**2)
    hessian, near = np.eye(count + 1) * damping, excess > -NEAR
    hessian[:-1, :-1] += 2 * by_effort @ by_effort.T + pull * by_miss @ by_miss.T
    hessian[-1, -1] = BREACH
    step, _, status, info = daqp.solve(
        hessian,
        np.r_[2 * by_effort @ effort + pull * by_miss @ miss, BREACH],
        np.ascontiguousarray(np.c_[by_excess.T[near], -np.ones(near.sum())]),
        np.r_[np.minimum(problem.upper - x, STRIDE), 1e20, -excess[near]],
        np.r_[np.maximum(problem.lower - x, -STRIDE), 0.0, np.full(near.sum(), -1e20)],
        primal_tol=1e-4,
    )
    prices = np.zeros(len(excess))
    prices[near] = np.abs(info["lam"][count + 1 :])
    return step[:-1] if status > 0 else None, prices


def optimise(problem: JumpProblem, damping: float = 1.0) -> Generator[None, None, Array]:
    """The best unknowns that were found. It yields after each step, of a few milliseconds."""
    size, x = problem.jumper.model.scale.length, problem.guess()
    merit = _merit(problem.judge(x[None]), size)[0]
    for _ in range(ITERATIONS):
        yield
        step, _ = _direction(problem, x, damping)
        if step is None:
            damping *= 4
            continue
        candidates = x + STEP_SIZES[:, None] * step
        merits = _merit(problem.judge(candidates), size)
        best = int(merits.argmin())
        gain = merit - merits[best]
        if gain > 0:
            x, merit = candidates[best], merits[best]
        if 0 <= gain < SETTLED:
            break
        damping = max(damping * (0.5, 1.0, 2.0, 3.0, 4.0, 6.0)[best if gain > 0 else -1], 0.05)
    return x


def find_jump(jumper: Jumper, goal: Goal, flip: bool = False) -> Search:
    """The problem and its best course. Raises `RefusedError` if that does not reach the goal.

    The nearest goal is named only once a jump to it has been found too. The limit that is named is
    the one that held the first try back.
    """
    size = jumper.model.scale.length
    wanted = np.array([goal.forward, goal.sideways, goal.up, goal.height or 0.0, goal.yaw])
    far = float(np.linalg.norm(wanted * (1, 1, 1, 1, TURN_LENGTH * size))) / (FURTHEST * size)
    wanted /= max(far, 1.0)
    limit = ""
    for damping in FLIP_DAMPINGS if flip else (1.0,) * (1 + ROUNDS):
        asked, wanted = wanted, _past_the_edge(wanted, jumper.model)
        if (asked != wanted).any():
            limit = limit or "the room that four feet need beyond the step's edge"
        tried = _goal(wanted, goal)
        problem = JumpProblem(jumper, tried, flip)
        x = (yield from optimise(problem, damping))[None]
        verdict = problem.judge(x)
        miss, feasible = verdict.miss[0], verdict.excess.max() < TOLERATED_EXCESS
        distance = float(np.linalg.norm(miss))
        if feasible and distance < TOLERATED_MISS * size:
            if tried == goal:
                return problem, Course(*(part[0] for part in problem.shoot(x)))
            raise OutOfReachError(
                f"{goal} is out of reach; the nearest goal is {tried}, because of "
                f"{limit or 'the size of the robot'}",
                tried,
            )
        limit = limit or problem.limits.tightest(
            problem.shoot(x), _direction(problem, x[0], 1.0)[1]
        )
        if flip:
            continue
        inside = wanted + miss * (1 + RETREAT * size / (distance + 1e-9)) / problem.weights
        inside *= inside * wanted > 0
        # No part changes its sign, and a step that is all but reached stays as it is.
        kept = np.abs(inside - wanted) < (0, 0, KEPT_STEP * size, 0, 0)
        wanted = np.where(kept, wanted, inside if feasible else 0.7 * inside).round(2) + 0.0
    raise RefusedError(
        f"no {'flip' if flip else 'jump'} was found within the limits, because of {limit}"
    )


def _past_the_edge(wanted: Array, model: RobotModel) -> Array:
    """A step up or down must be far enough away for all four feet to land beyond its edge."""
    size = model.scale.length
    stance = 2 * np.array([model.half_length, model.half_width]) + EDGE_ROOM * size
    share = float(np.abs(wanted[:2] / stance).max())
    if share >= 1 or abs(wanted[2]) <= NO_STEP * size:
        return wanted
    place = wanted[:2] / share if share else stance * (1, 0)
    return np.r_[np.sign(place) * np.ceil(100 * np.abs(place)) / 100, wanted[2:]]


def _goal(numbers: Array, like: Goal) -> Goal:
    forward, sideways, up, height, yaw = numbers.tolist()
    goal = Goal(forward, sideways, up, None, yaw)
    return goal if like.height is None else replace(goal, height=max(height, 0.01))
