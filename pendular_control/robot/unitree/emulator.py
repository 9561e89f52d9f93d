"""A simulated robot behind an imperfect network."""

from __future__ import annotations

import heapq
import itertools
import math
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pendular_control.robot.simulation import CONTROL_PERIOD
from pendular_control.robot.unitree.board import Board

OVERTAKING = 2.5 * CONTROL_PERIOD  # s by which a reordered datagram is held back
MAX_BACKLOG = 0.02  # s of simulation that is caught up on; more than that is dropped
LOCKSTEP_PATIENCE = 0.25  # s after which lockstep goes on without an answer

Address = tuple[str, int]


@dataclass(frozen=True)
class Network:
    """What happens to datagrams, in each direction."""

    loss: float = 0.0  # share
    delay: float = 0.0  # s
    jitter: float = 0.0  # s; a uniform extra delay up to this, which keeps the order
    reorder: float = 0.0  # share that later ones overtake
    corrupt: float = 0.0  # share with one bit flipped


class Channel:
    """One direction of the network."""

    def __init__(self, network: Network, rng: np.random.Generator) -> None:
        self.network = network
        self._rng = rng
        self._queue: list[tuple[float, int, bytes, Address]] = []
        self._order = itertools.count()
        self._last_due = -math.inf

    @property
    def next_due(self) -> float:
        """When the next datagram comes out."""
        return self._queue[0][0] if self._queue else math.inf

    def put(self, datagram: bytes, peer: Address, now: float) -> None:
        """Send a datagram, which comes from or goes to `peer`, into the channel."""
        network = self.network
        lost, late, overtaken, damaged = self._rng.random(4).tolist()
        if lost < network.loss or not datagram:
            return
        if damaged < network.corrupt:
            flipped = bytearray(datagram)
            flipped[self._rng.integers(len(flipped))] ^= 1 << int(self._rng.integers(8))
            datagram = bytes(flipped)
        due = self._last_due = max(now + network.delay + late * network.jitter, self._last_due)
        if overtaken < network.reorder:
            due += OVERTAKING
        heapq.heappush(self._queue, (due, next(self._order), datagram, peer))

    def take(self, now: float) -> list[tuple[bytes, Address]]:
        """The datagrams that have come out by `now`."""
        datagrams = []
        while self.next_due <= now:
            datagrams.append(heapq.heappop(self._queue)[2:])
        return datagrams


class Emulator(ABC):
    """Answers whoever sent the last sound command. A robot adds its transport.

    Call `spin_once` in a loop for real time, or `exchange` and `step` with a clock of your own.
    In `lockstep`, a driven robot takes one step per new command, however long that takes.
    """

    address: str  # where it is, for messages

    def __init__(self, board: Board, network: Network | None, lockstep: bool) -> None:
        self.board = board
        self.lockstep = lockstep
        self.commands = 0  # sound ones so far
        self.commanded_at = -math.inf
        rng = np.random.default_rng(board.simulator.settings.seed)
        self.inbound = Channel(network or Network(), rng)
        self.outbound = Channel(network or Network(), rng)
        self._peer: Address | None = None
        self._last_command = b""
        self._answered = False
        self._step_due = -math.inf

    @abstractmethod
    def close(self) -> None:
        """Leave the network."""

    @abstractmethod
    def _receive(self) -> Iterable[tuple[bytes, Address]]:
        """The datagrams that have come, with their senders."""

    @abstractmethod
    def _send(self, datagram: bytes, peer: Address) -> None: ...

    @abstractmethod
    def _wait(self, timeout: float) -> None:
        """Sleep until a datagram comes, or for so many seconds."""

    def exchange(self, now: float) -> None:
        """Move the datagrams that are due, both ways."""
        for datagram, sender in self._receive():
            self.inbound.put(datagram, sender, now)
        for datagram, sender in self.inbound.take(now):
            if self.board.accept(datagram):
                self._peer, self.commanded_at = sender, now
                self.commands += 1
                self._answered |= datagram != self._last_command or not self.board.driven
                self._last_command = datagram
        self._flush(now)

    def step(self, now: float) -> None:
        """Run one control period and send its state."""
        state = self.board.step()
        self._answered = False
        if state and self._peer:
            self.outbound.put(state, self._peer, now)
            self._flush(now)

    def spin_once(self) -> None:
        """Wait for the next thing to do, a few milliseconds at most, and do it."""
        now = time.monotonic()
        waiting = self.lockstep and not self._answered
        step_at = self._step_due + waiting * LOCKSTEP_PATIENCE
        wake = min(step_at, self.inbound.next_due, self.outbound.next_due, now + CONTROL_PERIOD)
        # Otherwise a command can wait for the step that it acts on, which spares a wake-up.
        prompt = self.lockstep or self.inbound.network.delay or self.inbound.network.jitter
        (self._wait if prompt else time.sleep)(max(wake - now, 0))
        now = time.monotonic()
        self.exchange(now)
        if now >= (self._step_due if self._answered else step_at):
            self.step(now)
            backlog = 0 if self.lockstep else MAX_BACKLOG
            self._step_due = max(self._step_due + CONTROL_PERIOD, now - backlog)

    def _flush(self, now: float) -> None:
        for datagram, peer in self.outbound.take(now):
            self._send(datagram, peer)
