"""The node that answers each `state` with `joint_commands`."""

from __future__ import annotations

from concurrent.futures import Future
from functools import partial
from time import monotonic, perf_counter

from pendular_control.control.requests import Requests
from pendular_control.control.whole_body import WholeBodyController
from pendular_control.core.config import Config
from pendular_control.core.errors import RefusedError
from pendular_control.core.plan import Plan
from pendular_control.core.skills import SKILLS
from pendular_control.core.types import Mode
from pendular_control.messages import topics
from pendular_control.messages.cdr import to_stamp
from pendular_control.messages.records import PLAN_CODEC, STATE_CODEC, STATUS_CODEC, ControlReport
from pendular_control.ros.node import SILENCE, ControlNode
from pendular_control.ros.services import finished, serve_dated
from pendular_control.stages import build_stage

_STATUS_PERIOD = 0.02  # s of the robot's time; a change of mode goes out at once


class WholeBodyControllerNode(ControlNode):
    """Passive until the bridge passes on `stand`."""

    place = 2

    def __init__(self) -> None:
        super().__init__(topics.CONTROLLER, "whole_body")
        self._controller: WholeBodyController = self.load(partial(build_stage, "whole_body"))
        self._commands = self.advertise(topics.JOINT_COMMANDS, self.codec.encode_joint_commands)
        self._status = self.advertise(topics.CONTROL_STATUS, STATUS_CODEC.encode)
        self._plans = self.subscribe(topics.PLAN, PLAN_CODEC.decode_stamped)
        self.trigger = self.subscribe(topics.STATE, STATE_CODEC.decode_stamped)
        for service in (*topics.SERVICES, *SKILLS):
            serve_dated(self, f"{self.role}/{service}", partial(self._serve, service))
        self._requests = Requests(self._controller)
        self._plan: Plan | None = None
        self._reported: tuple[Mode, float, int] | None = None
        self._state_at = self._plan_at = -SILENCE

    def receive(self) -> None:
        began = perf_counter()
        taken = self.trigger.take()
        if taken is None:
            return
        self.stamp, state = taken
        self._state_at = monotonic()
        if plan := self._plans.take():
            self._plan, self._plan_at = plan[1], self._state_at
        command = self._controller.update(state, self._plan)
        self._commands.send(self.stamp, command)
        self.timing.add(perf_counter() - began)
        status = self._controller.status
        due = (status.mode, command.tilt, self.stamp // to_stamp(_STATUS_PERIOD))
        if due != self._reported:
            self._reported = due
            report = ControlReport(state.time, status.mode, status.latency, self._controller.forces)
            report.tilt, report.effort = command.tilt, command.effort
            self._status.send(self.stamp, report)

    def _serve(self, service: str, made: float) -> Future[str]:
        try:
            if service in ("stand", *SKILLS) and monotonic() - self._state_at > SILENCE:
                raise RefusedError(f"waiting for {self.waiting_for()}")
            self._requests.obey(service, made, monotonic())
        except RefusedError as error:
            return finished(str(error))
        return finished("")

    def configure(self, config: Config) -> None:
        self._controller.configure(config)

    def fault(self) -> str:
        return self._controller.fault

    def waiting_for(self) -> str:
        since = monotonic() - SILENCE
        if self._state_at < since:
            return f"{topics.STATE} from state_estimator"
        if self._controller.status.mode == Mode.STANDING and self._plan_at < since:
            return f"{topics.PLAN} from centroidal_planner"
        return ""

    def summary(self) -> str:
        return self._controller.status.mode.name.lower()

    def report(self) -> dict[str, object]:
        return {"mode": self.summary(), "failed_solves": self._controller.failures}
