"""The estimator, the planner and the whole-body controller in one object."""

from __future__ import annotations

import gc
from contextlib import suppress
from time import perf_counter

from pendular_control.control.whole_body import FALLEN, WholeBodyController
from pendular_control.core.config import Config
from pendular_control.core.errors import RefusedError
from pendular_control.core.plan import Plan
from pendular_control.core.types import (
    Array,
    Command,
    ControlStatus,
    JointCommand,
    Mode,
    Sensors,
    State,
)
from pendular_control.estimation.estimator import StateEstimator
from pendular_control.planning.planner import Planner

REST_AFTER_FALL = 1.0  # s of damping before `stand` may lift the robot again


class Controller:
    """Sensors in, joint commands out. It stands up by itself, from the pose that it finds."""

    def __init__(self, config: Config | None = None) -> None:
        self.config = config or Config()
        self.estimator = StateEstimator(self.config)
        self.planner = Planner(self.config)
        self.whole_body = WholeBodyController(self.config)
        self.plan: Plan | None = None
        self.stage_times = dict.fromkeys(("estimator", "planner", "whole_body"), 0.0)  # s
        self._last: JointCommand | None = None
        self._upright_at = 0.0
        self.whole_body.stand()

    def step(self, sensors: Sensors, command: Command | None = None) -> JointCommand:
        """Answer one sample. A skipped sample gets the previous answer again."""
        command = command or Command(gait="stand")
        estimator, whole_body = self.estimator, self.whole_body
        began, previous = perf_counter(), estimator.state
        state = estimator.update(sensors, self.plan)
        if state is previous:
            return self._last or whole_body.update(state, None)
        if whole_body.fault == FALLEN:
            self._recover(state, command)
        else:
            self._upright_at = state.time
        estimated = planned = perf_counter()
        if self.planner.due(state.time):
            self.plan = self.planner.update(state, command, whole_body.status) or self.plan
            planned = perf_counter()
        self._last = whole_body.update(state, self.plan)
        self.stage_times = {
            "estimator": estimated - began,
            "planner": planned - estimated,
            "whole_body": perf_counter() - planned,
        }
        return self._last

    def configure(self, config: Config) -> None:
        """Use new settings from the next step on."""
        self.config = config
        for stage in (self.estimator, self.planner, self.whole_body):
            stage.configure(config)

    @property
    def state(self) -> State:
        return self.estimator.state

    @property
    def status(self) -> ControlStatus:
        return self.whole_body.status

    @property
    def mode(self) -> Mode:
        return self.whole_body.status.mode

    @property
    def fault(self) -> str:
        """Why the robot is damping, or an empty string."""
        return self.whole_body.fault

    @property
    def forces(self) -> Array:
        """The foot forces last commanded, (4, 3) in `odom`."""
        return self.whole_body.forces

    def stand(self) -> None:
        """Get up. Raises `RefusedError` in a fault other than a fall, or if not upright."""
        self.whole_body.stand()

    def lie_down(self) -> None:
        """Stop, sink to the ground and go passive until `stand`."""
        self.whole_body.lie_down()

    def estop(self, reason: str = "emergency stop") -> None:
        """Damp until `clear_fault`."""
        self.whole_body.estop(reason)

    def clear_fault(self) -> None:
        """Go from a fault to passive."""
        self.whole_body.clear_fault()

    def _recover(self, state: State, command: Command) -> None:
        """After a fall, the `stand` gait gets the robot up again once it lies upright."""
        self._upright_at = min(self._upright_at, state.time)  # time may have run backwards
        if command.gait == "stand" and state.time - self._upright_at > REST_AFTER_FALL:
            with suppress(RefusedError):
                self.stand()


def freeze_garbage() -> None:
    """Exempt all that exists now from garbage collection, so that none takes long later.

    Call it once, after start-up, in a process that runs a control loop.
    """
    gc.collect()
    gc.freeze()
