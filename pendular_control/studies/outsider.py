"""A user's own controller in a trial, where only its `step` is known."""

from __future__ import annotations

import math

import numpy as np

from pendular_control.control.command_limits import limited
from pendular_control.core import plugins
from pendular_control.core.seams import Policy
from pendular_control.core.settings.control import CommandSettings
from pendular_control.core.types import Command, ControlStatus, JointCommand, Sensors, State
from pendular_control.model.robot_model import RobotModel
from pendular_control.stages import STAGES


class Outsider:
    """Offers what a trial reads of a `Controller`. Figures that need its insides come out NaN."""

    plan, status, problem, notice = None, ControlStatus(), "", ""
    failures = solver_share = math.nan

    def __init__(self, policy: Policy, model: RobotModel, limits: CommandSettings) -> None:
        plugins.require(policy, ("step",))
        self.policy, self.model, self.fault = policy, model, ""
        self.state = State(position=np.full(3, np.nan), velocity=np.full(3, np.nan))
        self.forces = np.full((4, 3), np.nan)
        self.stage_times = dict.fromkeys(STAGES, 0.0)
        self._limits, self._command, self._time = limits, Command(), math.inf

    def step(self, sensors: Sensors, command: Command) -> JointCommand:
        """The policy's answer to the limited command. If it raises, that is the trial's fault."""
        dt, self._time = max(sensors.time - self._time, 0.0), sensors.time
        self._command = limited(command, self._command, self._limits, dt)
        try:
            return self.policy.step(sensors, self._command)
        except Exception as error:
            self.fault = f"the controller raised {plugins.describe(error)}"
            return JointCommand(sensors.time)
