"""The node that turns `planner_state` and `cmd_vel` into `plan`."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import Future
from functools import partial
from time import monotonic, perf_counter

from pendular_control.core.config import Config
from pendular_control.core.errors import RefusedError
from pendular_control.core.plan import Plan
from pendular_control.core.skills import JUMPS, Goal, require_standing
from pendular_control.core.types import State
from pendular_control.messages import topics
from pendular_control.messages.cdr import pack_stamp, to_stamp, to_time
from pendular_control.messages.height_map import decode_map
from pendular_control.messages.records import PLAN_CODEC, STATE_CODEC, STATUS_CODEC, ControlReport
from pendular_control.planning.planner import Planner
from pendular_control.ros.commands import Commands
from pendular_control.ros.monitor import MonitorTopics
from pendular_control.ros.node import SILENCE, ControlNode, run_node
from pendular_control.ros.priority import Starvation, time_queued
from pendular_control.ros.services import finished, serve_dated
from pendular_control.stages import build_stage

_LATENESS = 0.006  # s by which a simulator in lockstep may run past the moment a plan is due
_REMINDER_PERIOD = 10.0  # s


class CentroidalPlannerNode(ControlNode):
    """No sample waits for this node, so it also builds the topics under `monitor/`."""

    rank = -1

    def __init__(self) -> None:
        super().__init__("centroidal_planner", "planner")
        self._planner: Planner = self.load(partial(build_stage, "planner"))
        self._monitor = MonitorTopics(self)
        self._commands = Commands(self)
        self._plans = self.outlet(topics.PLAN)
        self._planned_until = self.outlet(topics.PLANNED_UNTIL)
        self._statuses = self.inbox(topics.CONTROL_STATUS)
        self._maps = self.inbox(topics.HEIGHT_MAP)
        self._states = self.inbox(topics.PLANNER_STATE)
        self.sleep_on(self._states)
        self._status = ControlReport()
        self._plan: Plan | None = None
        self._state_at = self._status_at = -SILENCE
        self._state = State()
        self._starvation = Starvation()
        self._search: tuple[str, Iterator[None], Future[str]] | None = None
        for skill in JUMPS:
            serve_dated(self, f"{self.role}/plan_{skill}", partial(self._prepare, skill))

    def receive(self) -> None:
        began = perf_counter()
        taken = self.read(self._states, STATE_CODEC.decode_stamped)
        if taken is None:
            return
        (self.stamp, state), self._state_at = taken, monotonic()
        self._state = state
        if status := self.read(self._statuses, STATUS_CODEC.decode):
            self._status, self._status_at = status, self._state_at
        if self._planner.due(state.time):
            plan = self._planner.update(state, self._commands.at(state.time), self._status.status)
            if plan is not None:
                self._plan = plan
                self._plans.publish(PLAN_CODEC.encode(self.stamp, plan))
                self.timing.add(perf_counter() - began)
        if self._planned_until.wanted:
            ahead = to_stamp(1 / self.config.planner.rate + _LATENESS)
            self._planned_until.publish(pack_stamp(self.stamp + ahead))
        if self.real_time:
            self._keep_up()
        if not self._starvation.frugal:
            self._monitor.publish(self.stamp, state, self._plan, self._status.forces)

    def _keep_up(self) -> None:
        starvation, was_urgent = self._starvation, self._starvation.urgent
        starvation.follow(time_queued(), monotonic())
        if starvation.urgent != was_urgent:
            self.take_rank(0 if starvation.urgent else self.rank)
        if starvation.urgent and self.every("starved", _REMINDER_PERIOD):
            self.log.warning(
                "the computer is too slow or busy, so the monitors pause for the plans"
            )

    def tick(self) -> float:
        """Take a jump's search one step further, between two plans."""
        if self._search is None:
            return self.chore_period
        skill, steps, refusal = self._search
        try:
            require_standing(skill, self._status.mode)
            next(steps)
            return 0.0
        except StopIteration:
            refusal.set_result("")
        except RefusedError as error:
            refusal.set_result(str(error))
        self._search = None
        return 0.0

    def _prepare(self, skill: str, made: float) -> Future[str]:
        if lacking := self.waiting_for():
            return finished(f"waiting for {lacking}")
        if self._search:
            self._search[2].set_result("a later request has overtaken this one")
        goal = Goal.of(self.config.skills) if skill == "jump" else None
        self._search = skill, self._planner.prepare(self._state, goal), Future()
        return self._search[2]

    def chores(self) -> None:
        self._commands.listen(to_time(self.stamp))
        if ground := self.read(self._maps, decode_map):
            self._planner.parts.see(ground)
        if self._planner.problem and self.every("problem", _REMINDER_PERIOD):
            self.log.warning(f"a plan failed: {self._planner.problem}")
        if self._plan and self._plan.task_limited and self.every("limited", _REMINDER_PERIOD):
            self.log.warning(f"{topics.HDOT_TASK} is being limited, or it would topple the robot")

    def configure(self, config: Config) -> None:
        self._planner.configure(config)

    def waiting_for(self) -> str:
        since = monotonic() - SILENCE
        if self._state_at < since:
            return f"{topics.PLANNER_STATE} from state_estimator"
        if self._status_at < since:
            return f"{topics.CONTROL_STATUS} from {topics.CONTROLLER}"
        notice = self._planner.parts.notice
        return notice and f"a way on ({notice})"

    def summary(self) -> str:
        return self._commands.at(to_time(self.stamp)).gait

    def report(self) -> dict[str, object]:
        problem = {"problem": self._planner.problem} if self._planner.problem else {}
        limited = bool(self._plan and self._plan.task_limited)
        return {
            "failed_solves": self._planner.failures,
            "hdot_task_limited": limited,
            "starved_turns": self._starvation.count,
            **problem,
        }


def main() -> int:
    """Run the node."""
    return run_node(CentroidalPlannerNode)
