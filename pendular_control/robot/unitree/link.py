"""The link to a robot, whatever carries it: sound states, in order, and their quality."""

from __future__ import annotations

import math
import socket
import sys
import time
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections import deque
from dataclasses import dataclass

import numpy as np

from pendular_control.core.errors import InputError
from pendular_control.core.types import JointCommand
from pendular_control.robot.unitree.finding import Finding
from pendular_control.robot.unitree.keeper import Program
from pendular_control.robot.unitree.state import RobotState
from pendular_control.robot.unitree.wire import TICK, DatagramError

WINDOW = 1.0  # s over which the quality of the link is judged
RESYNC = 0.25  # s of only older ticks, after which the robot's clock is taken to have restarted
MAX_BATCH = 256  # datagrams per call, so that a flood cannot hold up the watchdog
_HISTORY = 4096  # events kept, enough for WINDOW at 1 kHz
_TICKS = 2**32


@dataclass(frozen=True, slots=True)
class LinkQuality:
    """The last WINDOW seconds. Gaps are between new states, as this process saw them."""

    rate: float  # Hz of new states
    gap_p99: float  # s
    gap_max: float  # s, including the silence since the last state
    corrupt: float  # share of the datagrams
    out_of_order: float  # share that were repeated or overtaken


class Link(ABC):
    """A robot adds its codec and its transport. `now` is any steady clock in seconds."""

    robot: str  # its name in `robot.model`
    must_ask: bool  # the robot answers only those who send to it
    handover: str  # how to take the motors from the robot's own controller

    def __init__(self, address: str, foot_counts_per_newton: float) -> None:
        self.address = address  # where the robot is, for messages
        self.foot_counts_per_newton = foot_counts_per_newton  # zero leaves the sensors unused
        self.time = 0.0  # s of the robot's clock since its first state, unwrapped
        self.problem = ""  # the last error of the transport or of a datagram
        self.objection = ""  # why nothing may be sent, not even damping
        self.rival = ""  # says so, while another program is heard to command the motors
        self.sockets: list[socket.socket] = []  # that the keeper holds too
        self._came: deque[tuple[float, float]] = deque(maxlen=_HISTORY)  # by its clock and ours
        self._sampled = -math.inf  # by its clock
        self._tick: int | None = None
        self._milliseconds = 0
        self._first_arrival = math.inf
        self._arrivals: deque[float] = deque(maxlen=_HISTORY)
        self._times: deque[float] = deque(maxlen=_HISTORY)  # of those, by its clock
        self._corrupt: deque[float] = deque(maxlen=_HISTORY)
        self._out_of_order: deque[float] = deque(maxlen=_HISTORY)

    @abstractmethod
    def encode(self, command: JointCommand) -> bytes:
        """The datagram for a command."""

    @abstractmethod
    def send(self, datagram: bytes) -> None:
        """Send, or note why not. A dead link shows as missing states, which the guard handles."""

    @abstractmethod
    def wait(self, timeout: float) -> None:
        """Sleep until there is something to receive, or for so many seconds."""

    @abstractmethod
    def keeper(self) -> Program:
        """The program that can send in this link's place."""

    @abstractmethod
    def findings(self, state: RobotState) -> list[Finding]:
        """The lines of the pre-flight list that only this robot has."""

    @abstractmethod
    def _decode(self, datagram: bytes) -> RobotState:
        """Raises `DatagramError` unless it is sound."""

    @abstractmethod
    def _datagrams(self) -> list[tuple[bytes, float]]:
        """Those that have come, each with the time at which it did, by the wall clock."""

    @abstractmethod
    def _explain_nothing(self) -> str:
        """Why no datagram may be coming."""

    def _claim(self) -> None:
        """Two programs that command one robot make it shake or drop. Keep a second one out."""
        if sys.platform != "linux":
            return
        # A name in Linux's abstract namespace needs no file and goes with its last holder.
        claim = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        try:
            claim.bind(f"\0pendular {self.robot} {self.address}")
        except OSError:
            claim.close()
            raise InputError(
                f"{self.address} is in use by another {self.robot}_bridge or `pendular` command "
                "on this computer; stop that first"
            ) from None
        self.sockets.append(claim)

    def close(self) -> None:
        """Close the link and give up the claim on the robot."""
        for each in self.sockets:
            each.close()

    def receive(self, now: float) -> list[RobotState]:
        """The sound states that are newer than all before, oldest first. Never waits."""
        states = []
        for datagram, came in self._datagrams():
            try:
                state = self._decode(datagram)
            except DatagramError as error:
                self.problem = str(error)
                self._corrupt.append(now)
                continue
            if self._advance(state.tick, now):
                self._arrivals.append(now)
                self._times.append(self.time)
                self.problem = ""
                self._came.append((self.time, came))
                states.append(state)
            else:
                self._out_of_order.append(now)
        return states

    def take_ages(self, spacing: float) -> list[float]:
        """Seconds since each state came that was due as a sample, the last being the newest."""
        now, ages = time.time(), []
        while self._came:
            sent, came = self._came.popleft()
            if sent - self._sampled > spacing or not self._came:
                self._sampled = sent
                ages.append(max(now - came, 0.0))
        return ages

    def is_up(self, now: float) -> bool:
        """Whether a new state has come within WINDOW."""
        return bool(self._arrivals) and self._arrivals[-1] > now - WINDOW

    @property
    def garbled(self) -> bool:
        """Whether a damaged datagram has come since the last sound state."""
        return bool(self._corrupt) and (
            not self._arrivals or self._corrupt[-1] > self._arrivals[-1]
        )

    def quality(self, now: float) -> LinkQuality:
        """Rate, jitter and damage."""
        start = now - WINDOW
        arrivals = np.array(self._arrivals)
        arrivals = arrivals[arrivals > start]
        corrupt = sum(each > start for each in self._corrupt)
        out_of_order = sum(each > start for each in self._out_of_order)
        total = max(len(arrivals) + corrupt + out_of_order, 1)
        since = max(start, self._first_arrival) if len(arrivals) else start
        gaps = np.sort(np.diff(arrivals, prepend=since, append=now))
        return LinkQuality(
            rate=len(arrivals) / WINDOW,
            gap_p99=float(gaps[int(0.99 * len(gaps))]),
            gap_max=float(gaps[-1]),
            corrupt=corrupt / total,
            out_of_order=out_of_order / total,
        )

    def pace(self, now: float) -> float:
        """Seconds of the robot's clock in one of ours, over the last WINDOW. NaN if unknown."""
        first = bisect_right(self._arrivals, now - WINDOW)
        if first == len(self._arrivals) or self._arrivals[first] == self._arrivals[-1]:
            return math.nan
        return (self._times[-1] - self._times[first]) / (self._arrivals[-1] - self._arrivals[first])

    def explain_silence(self, now: float) -> str:
        """Why the link may be down."""
        quality = self.quality(now)
        if quality.corrupt:
            return f"{self.address} sends only damaged or foreign datagrams: {self.problem}"
        if quality.out_of_order:
            return f"{self.address} answers, but its clock stands still"
        cause = f" ({self.problem})" if self.problem else ""
        return f"no state from {self.address}{cause}; {self._explain_nothing()}"

    def _step(self, last: int, tick: int) -> int:
        """Milliseconds from one tick to another, the shorter way round."""
        return (tick - last + _TICKS // 2) % _TICKS - _TICKS // 2

    def _advance(self, tick: int, now: float) -> bool:
        if self._tick is None:
            self._tick, self._first_arrival = tick, now
            return True
        step = self._step(self._tick, tick)
        if step == 0 or (step < 0 and now - self._arrivals[-1] < RESYNC):
            return False
        if not 0 < step * TICK < WINDOW:  # a reboot or a long outage: go by our own clock
            step = max(round((now - self._first_arrival) / TICK) - self._milliseconds, 1)
        self._tick = tick
        self._milliseconds += step
        self.time = self._milliseconds * TICK
        return True
