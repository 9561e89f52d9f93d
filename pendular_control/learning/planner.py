"""The planning stage when `robot.policy` is set."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import numpy as np

from pendular_control.control.command_limits import limited
from pendular_control.core import plugins
from pendular_control.core.config import Config
from pendular_control.core.constants import LONGEST_GAP
from pendular_control.core.errors import InputError
from pendular_control.core.plan import Plan
from pendular_control.core.types import Command, ControlStatus, Mode, State
from pendular_control.learning.episode import Episode
from pendular_control.learning.network import Network
from pendular_control.learning.policy_file import read_policy
from pendular_control.model.fitting import fitted
from pendular_control.model.robot_model import RobotModel
from pendular_control.planning.planner import STAND, Planner

AT_REST = 0.15  # m/s for a Go1, below which our planner can take over without a step
ALL_FEET = 3.5  # summed contact
PATIENCE = 1.0  # s at a command of zero, after which our planner stops the robot as it is
_UP = (Mode.STANDING, Mode.MOVING)


class PolicyPlanner(Planner):
    """The policy walks in every gait but `stand`. Standing and all else remain our planner's.

    After one bad action it makes no more plans, so the robot stops with a fault.
    """

    def __init__(self, config: Config, model: RobotModel, **options: Any) -> None:
        self._policy, self._robot = read_policy(config.robot.policy, model), model
        self._network = Network(self._policy)
        self._episode: Episode | None = None  # while the policy walks
        self._acted_at = self._urged_at = 0.0  # its last action, and its last reason to walk
        super().__init__(config, model, **options)
        if self.parts.behaviour is not self.parts.locomotion:
            raise InputError("robot.policy and planner.behaviour cannot both move the robot")

    def configure(self, config: Config) -> None:
        if "planner.rate" in config.given and config.planner.rate < self._policy.rate:
            raise InputError(
                f"planner.rate must be at least the policy's, {self._policy.rate:g} Hz"
            )
        super().configure(config)
        self._limits = fitted(config, self._robot).command

    def reset(self) -> None:
        super().reset()
        self._episode = None

    def due(self, time: float) -> bool:
        return self._episode.due(time) if self._episode else super().due(time)

    def update(self, state: State, command: Command, status: ControlStatus) -> Plan | None:
        self.check(command)
        is_up = state.valid and status.mode in _UP
        wanted = is_up and command.gait != "stand"
        if self._episode:
            may_go_on = is_up or (state.valid and status.mode == Mode.LYING_DOWN)
            is_steady = may_go_on and 0 <= state.time - self._acted_at <= LONGEST_GAP
            if is_steady and (self.problem or wanted or not self._has_stopped(state)):
                return self._act(self._episode, state, command if wanted else STAND)
            record = self.failures, self.problem
            self.reset()  # our planner begins from the pose that it finds
            self.failures, self.problem = record
        elif wanted:
            self._episode, self.problem = Episode(self._policy, self._robot), ""
            self._command, self._acted_at, self._urged_at = Command(), state.time, state.time
            return self._act(self._episode, state, command)
        return super().update(state, replace(command, gait="stand"), status)

    def _has_stopped(self, state: State) -> bool:
        is_slow = math.hypot(*state.velocity) < AT_REST * self._robot.scale.speed
        idle = self._acted_at - self._urged_at
        return idle > PATIENCE or (idle > 0 and is_slow and state.contact.sum() > ALL_FEET)

    def _act(self, episode: Episode, state: State, wanted: Command) -> Plan | None:
        dt, self._acted_at = state.time - self._acted_at, state.time
        self._command = command = limited(wanted, self._command, self._limits, dt)
        if command != STAND:
            self._urged_at = state.time
        observation = episode.observe(state, command)
        if not self.problem:
            try:
                episode.last_action = self._network(observation)
            except Exception as error:
                self.problem = f"the policy raised {plugins.describe(error)}"
            if not np.isfinite(episode.last_action).all():
                self.problem = "the policy's action is not finite"
        self.failures += bool(self.problem)
        return None if self.problem else episode.plan(state, command)
