"""The node that turns `planner_state` and `cmd_vel` into `plan`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from functools import partial
from time import monotonic, perf_counter
from typing import Any, NamedTuple

from pendular_control.core.config import Config
from pendular_control.core.errors import RefusedError
from pendular_control.core.plan import Plan
from pendular_control.core.skills import JUMPS, Goal, require_standing
from pendular_control.core.types import Command, ControlStatus, Mode, State
from pendular_control.messages import topics
from pendular_control.messages.cdr import pack_stamp, to_stamp, to_time
from pendular_control.messages.height_map import decode_map
from pendular_control.messages.records import PLAN_CODEC, STATE_CODEC, STATUS_CODEC, ControlReport
from pendular_control.planning.planner import Planner
from pendular_control.ros.commands import Commands
from pendular_control.ros.diagnostics import REMINDER_PERIOD
from pendular_control.ros.loop import TIMER_PERIOD
from pendular_control.ros.monitor import MonitorTopics
from pendular_control.ros.node import SILENCE, ControlNode
from pendular_control.ros.services import finished, serve_dated
from pendular_control.ros.worker import Worker
from pendular_control.stages import build_stage
from pendular_control.terrain.height_map import HeightMap

_LATENESS = 0.006  # s by which a simulator in lockstep may run past the moment a plan is due
_POLL = 5e-4  # s between looks at the worker


class _Search(NamedTuple):
    skill: str
    steps: Iterator[None]
    refusal: Future[str]

    def advance(self, mode: Mode) -> str | None:
        """Take one step. The result is the refusal or an empty string, or None until the end."""
        try:
            require_standing(self.skill, mode)
            return next(self.steps, "")
        except RefusedError as error:
            return str(error)


class CentroidalPlannerNode(ControlNode):
    """Plans on the control thread only what is sure to be quick.

    A jump's search, OSQP, a policy and a user's parts may take longer than a sample, so they run on
    a worker. The two threads never use the planner at the same time.
    """

    place = 4

    def __init__(self) -> None:
        super().__init__("centroidal_planner", "planner")
        self._planner: Planner = self.load(partial(build_stage, "planner"))
        self._monitor = MonitorTopics(self)
        self._commands = Commands(self)
        self._plans = self.advertise(topics.PLAN, PLAN_CODEC.encode)
        self._planned_until = self.advertise(topics.PLANNED_UNTIL, lambda at, _: pack_stamp(at))
        self._statuses = self.subscribe(topics.CONTROL_STATUS, STATUS_CODEC.decode_stamped)
        self._maps = self.subscribe(topics.HEIGHT_MAP, decode_map)
        self.trigger = self.subscribe(topics.PLANNER_STATE, STATE_CODEC.decode_stamped)
        self._status, self._state = ControlReport(), State()
        self._plan: Plan | None = None
        self._state_at = self._status_at = -SILENCE
        self._is_planned = True  # the newest state
        self._search: _Search | None = None
        self._worker = Worker("planner")
        self._job: tuple[Future[Any], Callable[[Any], None]] | None = None  # and what comes after
        for skill in JUMPS:
            serve_dated(self, f"{self.role}/plan_{skill}", partial(self._prepare, skill))

    def receive(self) -> None:
        if taken := self.trigger.take():
            (self.stamp, self._state), self._state_at = taken, monotonic()
            self._is_planned = False
            if status := self._statuses.take():
                self._status, self._status_at = status[1], self._state_at
            self.tick()

    def tick(self) -> float:
        """Collect what the worker has done, and begin what is next."""
        if self._job and self._job[0].done():
            (outcome, then), self._job = self._job, None
            then(outcome.result())
        if not self._job and not self._is_planned:
            self._begin_plan()
        if not self._job and (search := self._search):
            step = self._worker.submit(search.advance, self._status.mode)
            self._job = step, partial(self._end_step, search)
        return _POLL if self._job else TIMER_PERIOD

    def _begin_plan(self) -> None:
        state, self._is_planned = self._state, True
        self._commands.listen(state.time)
        given = state, self._commands.at(state.time), self._status.status, self._maps.take()
        then = partial(self._end_plan, self.stamp, state, perf_counter())
        is_quick = self.config.qp.solver == "daqp" and not self._planner.parts.own
        if is_quick and not self.config.robot.policy and self._worker.idle:
            then(self._make_plan(*given))
        else:
            self._job = self._worker.submit(self._make_plan, *given), then

    def _make_plan(
        self, state: State, command: Command, status: ControlStatus, ground: HeightMap | None
    ) -> Plan | None:
        planner = self._planner
        if ground:
            planner.parts.see(ground)
        return planner.update(state, command, status) if planner.due(state.time) else None

    def _end_plan(self, stamp: int, state: State, began: float, plan: Plan | None) -> None:
        if plan is not None:
            self._plan = plan
            self._plans.send(stamp, plan)
            self.timing.add(perf_counter() - began)
        self._planned_until.send(stamp + to_stamp(1 / self.config.planner.rate + _LATENESS), None)
        self._monitor.offer(stamp, state, self._plan, self._status.forces)

    def _prepare(self, skill: str, made: float) -> Future[str]:
        if lacking := self.waiting_for():
            return finished(f"waiting for {lacking}")
        if self._search:
            self._search.refusal.set_result("a later request has overtaken this one")
        goal = Goal.of(self.config.skills) if skill == "jump" else None
        self._search = _Search(skill, self._planner.prepare(self._state, goal), Future())
        return self._search.refusal

    def _end_step(self, search: _Search, refusal: str | None) -> None:
        if refusal is not None and search is self._search:
            self._search = None
            search.refusal.set_result(refusal)

    def on_timer(self) -> None:
        if self._planner.problem and self.every("problem", REMINDER_PERIOD):
            self.log.warning(f"a plan failed: {self._planner.problem}")
        if self._plan and self._plan.task_limited and self.every("limited", REMINDER_PERIOD):
            self.log.warning(f"{topics.HDOT_TASK} is being limited, or it would topple the robot")

    def configure(self, config: Config) -> Future[None]:
        return self._worker.submit(self._planner.configure, config)

    def waiting_for(self) -> str:
        since = monotonic() - SILENCE
        if self._state_at < since:
            return f"{topics.PLANNER_STATE} from state_estimator"
        if self._status_at < since:
            return f"{topics.CONTROL_STATUS} from {topics.CONTROLLER}"
        return ""

    def warning(self) -> str:
        return super().warning() or self._planner.parts.notice

    def summary(self) -> str:
        return self._commands.at(to_time(self.stamp)).gait

    def report(self) -> dict[str, object]:
        problem = {"problem": self._planner.problem} if self._planner.problem else {}
        limited = bool(self._plan and self._plan.task_limited)
        return {"failed_solves": self._planner.failures, "hdot_task_limited": limited, **problem}

    def close(self) -> None:
        self._worker.close()
