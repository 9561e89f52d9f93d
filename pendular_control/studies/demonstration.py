"""Our controller's runs, as a policy would have seen and made them."""

from __future__ import annotations

import math
from os import PathLike

import numpy as np
from numpy.typing import NDArray

from pendular_control.control.command_limits import limited
from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.core.types import Array, Command, Mode
from pendular_control.learning.episode import Episode
from pendular_control.learning.policy_file import PolicyFile
from pendular_control.model.fitting import fitted
from pendular_control.model.robot_model import RobotModel
from pendular_control.studies.outsider import Outsider
from pendular_control.studies.trial import Tick


class Demonstration:
    """An observer of one trial. It keeps a row for each action that `policy` would have taken.

    An action is the mean, over its period, of the one that equals the controller's torques.
    """

    def __init__(self, policy: PolicyFile, config: Config, model: RobotModel) -> None:
        self._policy, self._robot, self._limits = policy, model, fitted(config, model).command
        self._rows: list[tuple[float, NDArray[np.float32], Array]] = []
        self._episode: Episode | None = None

    def __call__(self, tick: Tick) -> None:
        controller, state = tick.controller, tick.controller.state
        if isinstance(controller, Outsider):
            raise InputError("a demonstration needs the estimator of this package's own controller")
        if tick.command.gait == "stand" or controller.mode not in (Mode.STANDING, Mode.MOVING):
            self._episode = None
            return
        if self._episode is None:
            self._episode, self._actions = Episode(self._policy, self._robot), list[Array]()
            self._command, self._time = Command(), math.inf
        episode = self._episode
        if episode.due(state.time):
            if self._actions:
                episode.last_action, self._actions = np.mean(self._actions, axis=0), []
                self._rows.append((self._time, self._observation, episode.last_action))
            dt, self._time = max(state.time - self._time, 0.0), state.time
            self._command = limited(tick.command, self._command, self._limits, dt)
            self._observation: NDArray[np.float32] = episode.observe(state, self._command)
        self._actions.append(episode.equivalent(state, tick.output))

    def arrays(self) -> dict[str, NDArray[np.generic]]:
        """`times`, `observations`, `actions`, and the `targets` in radians of the `joints`."""
        policy, rows = self._policy, self._rows
        actions = np.reshape([row[2] for row in rows], (-1, 12))
        return {
            "times": np.array([row[0] for row in rows]),
            "observations": np.reshape([row[1] for row in rows], (-1, policy.size)),
            "actions": actions.astype(np.float32),
            "targets": policy.home + policy.action_scale * actions,
            "joints": np.array(policy.joints),
        }

    def save(self, path: str | PathLike[str]) -> None:
        """Write those as an .npz file."""
        with open(path, "wb") as file:
            np.savez(file, allow_pickle=False, **self.arrays())
