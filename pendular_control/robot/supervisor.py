"""A bridge's end of the requests. It arms the guard, and keeps the controller in step."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Protocol

from pendular_control.core.errors import RefusedError
from pendular_control.core.skills import JUMPS, require_allowed
from pendular_control.core.stop_rule import MAX_AGE, StopRule
from pendular_control.robot.guard import Guard
from pendular_control.robot.health import HealthWatch

NO_ANSWER = "whole_body_controller does not answer"
REMINDER = 0.25  # s between attempts to stop a controller, or to make it lie down
Steps = Generator[str, str, None]  # yields what to ask of the controller, and gets its refusal


class Host(Protocol):
    """What the supervisor needs of its bridge."""

    guard: Guard
    patience: float  # s that a jump's request may age while the planner works on it

    def prepare_stand(self) -> None:
        """Raise `RefusedError` if the robot must not get up."""

    def prepare_recover(self) -> None:
        """The same for a robot that may lie on its side or back."""

    def prepare_clear(self) -> None:
        """Raise `RefusedError` if the fault must stay."""

    def tell_controller(self, service: str) -> Future[str]:
        """Pass a request on. The result is the refusal, `NO_ANSWER` or an empty string.

        `plan_jump` and `plan_flip` go to the planner, and the rest to the whole-body controller.
        """


@dataclass
class _Job:
    steps: Steps
    refusal: Future[str] = field(default_factory=Future)
    answer: Future[str] | None = None  # of the controller, to the last step


class Supervisor:
    """A stop acts at once and needs no other node. Other requests are carried out in turn.

    Every trip of the guard counts as a stop. `one_clock` says that all callers share `clock`.
    While `health` has a concern, the robot is made to lie down, and is kept down.
    """

    def __init__(self, host: Host, clock: Callable[[], float], one_clock: bool) -> None:
        self.controller_drives = False  # set it at each command: whether that is more than damping
        self.health: HealthWatch | None = None  # a real robot's bridge sets it
        self.forced_stop = ""  # why the robot was made to lie down, until it may get up again
        self._host, self._clock, self._one_clock = host, clock, one_clock
        self._rule = StopRule()
        self._jobs: deque[_Job] = deque()
        self._trips = 0
        self._in_step = True  # false until the controller has confirmed the last stop and its end
        self._told_at = self._urged_at = -math.inf

    def request(self, service: str, made: float) -> Future[str]:
        """Do what was asked at the time `made`. The result is the refusal, or an empty string."""
        self._notice_stops()
        job = _Job(self._carry_out(service, made))
        if service == "estop":
            self._advance(job)
        else:
            self._jobs.append(job)
        self.poll()
        return job.refusal

    def poll(self) -> None:
        """Take the requests as far as the controller's answers allow."""
        self._notice_stops()
        guard, now = self._host.guard, self._clock()
        self._force_down(now)
        ignored = self.controller_drives and (guard.fault or not guard.armed)
        if ignored and not self._jobs and now > self._told_at + REMINDER:
            # It missed the stop, or outlived a bridge, and believes that the robot is up.
            self.controller_drives, self._told_at, self._in_step = False, now, False
            if guard.fault:
                self._host.tell_controller("estop")
            else:
                self._jobs.append(_Job(self._bring_into_step()))
        while self._jobs and self._advance(self._jobs[0]):
            self._jobs.popleft()

    def _force_down(self, now: float) -> None:
        """It waits for no other request, and asks again in case one has overtaken it."""
        concern = self.health.concern if self.health else ""
        if not self._host.guard.driving:
            self.forced_stop = self.forced_stop if concern else ""
            return
        self.forced_stop = self.forced_stop or concern
        if self.forced_stop and now > self._urged_at + REMINDER:
            self._urged_at = now
            self._host.tell_controller("lie_down")

    def _require_fit(self) -> None:
        if reason := (self.health and self.health.concern) or self.forced_stop:
            raise RefusedError(f"the robot must rest; {reason}")

    def _notice_stops(self) -> None:
        if self._trips == self._host.guard.trips:
            return
        self._trips, now = self._host.guard.trips, self._clock()
        self._rule.stop(now)
        if self._in_step or self._jobs:
            self._told_at = now
            self._host.tell_controller("estop")
        self._in_step = False
        while self._jobs:
            self._jobs.popleft().refusal.set_result(f"stopped ({self._host.guard.fault})")

    def _advance(self, job: _Job) -> bool:
        """Whether the job has ended."""
        try:
            while job.answer is None or job.answer.done():
                ask = job.steps.send(job.answer.result()) if job.answer else next(job.steps)
                job.answer = self._host.tell_controller(ask)
            return False
        except StopIteration:
            job.refusal.set_result("")
        except RefusedError as error:
            job.refusal.set_result(str(error))
        return True

    def _carry_out(self, service: str, made: float) -> Steps:
        guard = self._host.guard
        if service == "estop":
            if self._one_clock:
                self._rule.check_stop(made)
            self._rule.stop(min(made, self._clock() + MAX_AGE))  # the caller's clock may be ahead
            guard.trip("the estop service was called")
            return
        if service == "clear_fault":
            yield from self._clear(made)
            return
        if service == "recover" and guard.fallen:
            yield from self._clear(made)
        if guard.fault:
            raise RefusedError(f"stopped ({guard.fault}); call clear_fault first")
        self._rule.check(made, self._clock())
        rising = service in ("stand", "recover")
        if service != "lie_down":
            self._require_fit()
        if rising:
            (self._host.prepare_stand if service == "stand" else self._host.prepare_recover)()
            self._in_step &= guard.armed or not self.controller_drives
            yield from self._bring_into_step()
            self._rule.check(made, self._clock())
        elif service in JUMPS:
            yield from self._plan(service, made)
        if refusal := (yield service):
            raise RefusedError(refusal)
        if rising and not guard.armed:
            self._rule.check(made, self._clock())  # the graph may have been suspended meanwhile
            guard.armed = True
        self._rule.note_obeyed(service, made)

    def _plan(self, service: str, made: float) -> Steps:
        """A planned jump does nothing until the controller is told, so a stop meanwhile wins."""
        guard = self._host.guard
        require_allowed(service, guard.settings)
        if not guard.driving:
            raise RefusedError(f"a {service} needs the robot standing; call stand first")
        if refusal := (yield f"plan_{service}"):
            raise RefusedError(refusal)
        self._rule.check(made, max(self._clock() - self._host.patience, made))
        self._require_fit()

    def _clear(self, made: float) -> Steps:
        guard = self._host.guard
        self._host.prepare_clear()
        self._rule.check(made, self._clock())
        self._rule.note_obeyed("clear_fault", made)
        if guard.fault:
            guard.armed = False  # the motors stay in damping until `stand`
            guard.clear()
        # The latch is released whether or not the controller answers; `stand` will ask it again.
        if self._in_step or not (yield "estop"):
            self._in_step = not (yield "clear_fault") or self._in_step

    def _bring_into_step(self) -> Steps:
        for service in () if self._in_step else ("estop", "clear_fault"):
            if refusal := (yield service):
                raise RefusedError(refusal)
        self._in_step = True
