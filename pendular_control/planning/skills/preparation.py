"""From a request for a jump to the behaviour that makes it, or to the reason why not."""

from __future__ import annotations

import math
from collections.abc import Generator

import numpy as np

from pendular_control.core.config import Config
from pendular_control.core.errors import RefusedError
from pendular_control.core.skills import Goal, require_allowed
from pendular_control.core.types import State
from pendular_control.model.dynamics import Dynamics
from pendular_control.model.resting import resting_state
from pendular_control.model.robot_model import RobotModel
from pendular_control.planning.skills.jump import Jump
from pendular_control.planning.skills.jumper import Jumper
from pendular_control.planning.skills.problem import JumpProblem
from pendular_control.planning.skills.search import find_jump

STILL = 0.25  # m/s, for a Go1
STEEPEST = 0.15  # rad of slope; a jump expects to land on level ground


def prepare_jump(
    config: Config, model: RobotModel, dynamics: Dynamics, state: State, goal: Goal | None
) -> Generator[None, None, Jump]:
    """Plan a jump to `goal`, or a flip if there is none. `config` is fitted to the robot.

    It yields every few milliseconds, and raises `RefusedError` if there is no such jump.
    """
    name = "flip" if goal is None else "jump"
    require_allowed(name, config.guard)
    if np.linalg.norm(state.com_velocity) > STILL * model.scale.speed or state.contact.sum() < 2.5:
        raise RefusedError(f"a {name} needs the robot standing still on its four feet")
    if (slope := math.acos(min(state.ground_normal[2], 1.0))) > STEEPEST:
        raise RefusedError(
            f"the ground slopes by {math.degrees(slope):.0f}°, and a {name} needs less than "
            f"{math.degrees(STEEPEST):.0f}°"
        )
    jumper = Jumper(config, model, dynamics, state)
    jump = Jump(*(yield from find_jump(jumper, goal or Goal(), flip=goal is None)))
    require_allowed(name, config.guard, jump.tilt)
    return jump


def warm_up(config: Config, model: RobotModel) -> None:
    """Compile a jump's kernels now, not while the robot stands."""
    problem = JumpProblem(Jumper(config, model, Dynamics(model), resting_state(model)), Goal())
    problem.judge(problem.guess()[None])
