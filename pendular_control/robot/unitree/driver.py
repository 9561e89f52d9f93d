"""A Go1 or a Go2 as a `Backend`: everything that its bridge does, apart from ROS."""

from __future__ import annotations

import math
import time
from collections import deque

import numpy as np

from pendular_control.core.config import Config
from pendular_control.core.types import JointCommand, Sensors
from pendular_control.model.profiles import model_of
from pendular_control.robot.driver import RESEND, RealDriver
from pendular_control.robot.health import Battery
from pendular_control.robot.unitree import preflight, remote
from pendular_control.robot.unitree.feet import FootCalibration
from pendular_control.robot.unitree.finding import Finding, judge
from pendular_control.robot.unitree.keeper import DAMPING, DRIVING, NOTHING, PERIOD, Keeper
from pendular_control.robot.unitree.link import WINDOW, Link
from pendular_control.robot.unitree.state import RobotState

SAMPLE_SPACING = 0.0015  # s; of a Go1's states, at 1 kHz, every second one becomes a sample
GOODBYE = 25  # damping datagrams on closing, in case some are lost
SETTLING = 0.5  # s in damping before the robot can be judged to be at rest
_HEALTH_PERIOD = 0.02  # s between looks at heat and battery
_IDLE_PATIENCE = 0.07  # s
_RECENT_STATES = 100  # that pre-flight looks at
_RECENT_ANSWERS = 1000


class Driver(RealDriver):
    """A loop that may wait can call `sense` and `step` in turn.

    Without a keeper, `now` may be any steady clock.
    Samples are stamped by the robot's clock, set to `epoch + now` at the first one.
    """

    def __init__(self, config: Config, link: Link, epoch: float = 0.0, keeper: bool = True) -> None:
        super().__init__(config, model := model_of(config))
        self.link = link
        self.feet = FootCalibration(link.foot_counts_per_newton, model)
        self.states: deque[RobotState] = deque(maxlen=_RECENT_STATES)
        self.pressed_after = -math.inf  # when the link was last read before the buttons changed
        self._buttons, self._polled_at = 0, -math.inf
        self._epoch = epoch
        self._offset: float | None = None  # from the link's time to a stamp
        self._sample: Sensors | None = None
        self._sample_time = -math.inf
        self._received_at: dict[int, float] = {}  # by stamp in milliseconds
        self._answers: deque[tuple[float, float]] = deque(maxlen=_RECENT_ANSWERS)
        self._sent_at = self._forwarded_at = self._health_due = -math.inf
        self._sent_driving, self._idle_for = False, 0.0
        self._driven_at = -math.inf  # by the link's time
        self._owed = 0  # datagrams of damping, which follow driving whatever the link objects
        self._datagram = self._damping = link.encode(self.guard.output(None, 0.0))
        self.keeper = Keeper(link.keeper(), self._damping, config.guard.timeout) if keeper else None

    def wait(self, timeout: float) -> None:
        self.link.wait(timeout)

    def take_ages(self) -> list[float]:
        return self.link.take_ages(SAMPLE_SPACING)

    @property
    def keeper_pid(self) -> int | None:
        return self.keeper.pid if self.keeper else None

    def battery(self, now: float) -> Battery | None:
        return self.states[-1].battery if self.link.is_up(now) else None

    def sense(self) -> Sensors | None:
        """The next sample, or None if none is due after a wait of two milliseconds at most."""
        self.wait(RESEND / 2)
        return self.poll(time.monotonic())

    def step(self, command: JointCommand) -> None:
        """Send a command, through the guard."""
        self.guard.submit(command, now := time.monotonic())
        self.forward(command.time, now)

    def poll(self, now: float) -> Sensors | None:
        self._watch_self(now)
        states = self.link.receive(now)
        self.states.extend(states)
        # Every datagram is looked at, so that the shortest press counts.
        for buttons in (int(state.fields["buttons"]) for state in states):
            if buttons & remote.STOP:
                self.guard.trip("the stop button (B) on the remote")
            if buttons != self._buttons:
                self._buttons, self.pressed_after = buttons, self._polled_at
        self._polled_at = now
        if reason := self.link.rival or (self.guard.armed and self.link.objection):
            self.guard.trip(reason)
        if self.link.garbled:
            self.guard.note_corrupt(self.link.problem)
        fresh = None
        if states and self.link.time - self._sample_time > SAMPLE_SPACING:
            fresh = self._sample = self._convert(states[-1], now)
            if now >= self._health_due:
                self._health_due = now + _HEALTH_PERIOD
                self.health.update(states[-1].health, self.config, now)
                if reason := states[-1].overheated_motor or self._idle_motor():
                    self.guard.trip(reason)
        # While commands flow, `forward` runs the guard, and the sample need not wait for it here.
        if now - self._forwarded_at >= RESEND or self._sent_driving != self.guard.driving:
            self._fill_in(now)
        return fresh

    def forward(self, stamp: float, now: float) -> None:
        self._watch_self(now)
        self._forwarded_at = now
        age = now - self._received_at.get(_key(stamp), -math.inf)
        if age <= self.config.guard.timeout:
            self._answers.append((now, age))
        elif self.guard.driving:
            late = f"is {1e3 * age:.0f} ms late" if age < math.inf else "answers no recent sample"
            self.guard.trip(f"the controller's command {late}")
        output = self.guard.output(self._sample, now)
        self._send(self.link.encode(output), now, self.guard.driving)

    def refusal(self, now: float, any_attitude: bool = False) -> str:
        if self.link.is_up(now) and self.link.time - self._driven_at < SETTLING:
            return "the robot has only just gone limp; let it settle and try again"
        findings = preflight.inspect(self.link, self.states, self.config, now, any_attitude)
        if findings[0].verdict != "fail":
            findings.append(self._loop(now))
        return "; ".join(f"{it.name}: {it.detail}" for it in findings if it.verdict == "fail")

    def lasting_fault(self, now: float) -> str:
        if self.keeper:
            self.keeper.revive()
        if not self.link.is_up(now):
            return ""
        if self.states[-1].remote.holds(remote.STOP):
            return "the stop button (B) on the remote is still held"
        return self.link.rival or self.states[-1].overheated_motor

    def close(self) -> None:
        self.guard.trip("the bridge is shutting down")
        for _ in range(GOODBYE):
            self._send(self._damping, math.inf)
            time.sleep(PERIOD)
        if self.keeper:
            self.keeper.close()
        self.link.close()

    def _watch_self(self, now: float) -> None:
        stall = now - self._sent_at
        if self._sent_driving and stall > self.config.guard.timeout:
            self.guard.trip(f"the bridge stalled for {1e3 * stall:.0f} ms")
        if self.keeper and (reason := self.keeper.fault(now)):
            self.guard.trip(reason)

    def _fill_in(self, now: float) -> None:
        """Send damping as soon as the guard wants it, and otherwise repeat the last command."""
        output, due = self.guard.output(self._sample, now), now - self._sent_at >= RESEND
        if not self.guard.driving and (self._sent_driving or due):
            self._send(self.link.encode(output), now)
        elif due:
            self._send(self._datagram, now, self._sent_driving)

    def _idle_motor(self) -> str:
        """A motor may take a moment to report that it obeys."""
        reason = self.states[-1].idle_motor if self.guard.driving else ""
        self._idle_for = self._idle_for + _HEALTH_PERIOD if reason else 0.0
        return reason if self._idle_for > _IDLE_PATIENCE else ""

    def _convert(self, state: RobotState, now: float) -> Sensors:
        if self._offset is None:
            self._offset = round(self._epoch + now - self.link.time, 3)
        self._sample_time = self.link.time
        sensors = state.sensors(self._offset + self.link.time)
        if self.link.foot_counts_per_newton:
            sensors.foot_force = self.feet.forces(state.foot_counts, sensors)
        self._received_at[_key(sensors.time)] = now
        if len(self._received_at) > _RECENT_STATES:
            del self._received_at[next(iter(self._received_at))]
        return sensors

    def _send(self, datagram: bytes, now: float, driving: bool = False) -> None:
        allowed = not self.link.objection or (self._owed > 0 and not driving)
        if allowed:
            self.link.send(datagram)
            self._owed = GOODBYE if driving else max(self._owed - 1, 0)
        if self.keeper:
            self.keeper.beat(DRIVING if driving and allowed else DAMPING if allowed else NOTHING)
        if driving:
            self._driven_at = self.link.time
        elif self._sent_driving:
            self.guard.armed = False  # lain down or stopped: getting up takes a new `stand`
        self._datagram, self._sent_at, self._sent_driving = datagram, now, driving

    def _loop(self, now: float) -> Finding:
        """Whether the other nodes, on this computer as it is loaded now, answer in time."""
        answers = [answer for answer in self._answers if answer[0] > now - WINDOW]
        if not answers:
            return Finding("loop", "fail", "the controller does not answer the samples")
        timeout = self.config.guard.timeout
        times, latencies = np.array(answers).T
        gap, latency = np.diff(times, append=now).max(), np.median(latencies)
        text = f"the controller answers in {1e3 * latency:.1f} ms, with gaps of {1e3 * gap:.0f} ms"
        slow = bool(gap > preflight.GAP_SHARE * timeout or latency > timeout / 4)
        return judge("loop", text, slow * f"{text}; this computer is too slow or busy")


def _key(stamp: float) -> int:
    return round(stamp * 1000) if abs(stamp) < 1e12 else -1  # also a NaN
