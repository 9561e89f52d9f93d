"""The UDP link to the motor board: one sender, sound datagrams, in order."""

from __future__ import annotations

import math
import socket
import struct
import sys
import time
from collections import deque
from dataclasses import dataclass

import numpy as np

from pendular_control.core.errors import InputError
from pendular_control.robot.go1 import wire
from pendular_control.robot.go1.codec import Go1State, decode_state

WINDOW = 1.0  # s over which the quality of the link is judged
RESYNC = 0.25  # s of only older ticks, after which the robot's clock is taken to have restarted
MAX_DATAGRAM = 2048  # bytes read of each; only the start of a longer one matters
_MAX_BATCH = 256  # datagrams per call, so that a flood cannot hold up the watchdog
_HISTORY = 4096  # events kept, enough for WINDOW at 1 kHz
_TICKS = 2**32
_SO_TIMESTAMP = 29  # Linux then says when each datagram came, by the wall clock
_TIMEVAL = struct.Struct("ll")
_NOTE_SIZE = socket.CMSG_SPACE(_TIMEVAL.size)


def parse_address(text: str, lowest_port: int = 1) -> tuple[str, int]:
    """The IPv4 address and port that HOST:PORT names."""
    if not text.strip():
        raise InputError("the robot's address is missing; give it as HOST:PORT")
    host, _, port = text.strip().rpartition(":")
    if not (host and port.isdecimal() and len(port) <= 5 and lowest_port <= int(port) <= 65535):
        raise InputError(f"address {text!r} must be HOST:PORT, with a port from 1 to 65535")
    try:
        if host.replace(".", "").isdecimal():
            # The resolver would read 10.1.2 as 10.1.0.2 and .010 as octal: another machine.
            socket.inet_pton(socket.AF_INET, host)
        return socket.gethostbyname(host), int(port)
    except (OSError, ValueError):
        raise InputError(f"address {text!r}: {host} is no IPv4 address or known name") from None


@dataclass(frozen=True, slots=True)
class LinkQuality:
    """The last WINDOW seconds. Gaps are between new states, as this process saw them."""

    rate: float  # Hz of new states
    gap_p99: float  # s
    gap_max: float  # s, including the silence since the last state
    corrupt: float  # share of the datagrams
    out_of_order: float  # share that were repeated or overtaken


class Link:
    """A socket connected to the robot, so that the kernel drops what anyone else sends.

    `now` is any steady clock in seconds.
    """

    def __init__(self, address: str, local_port: int = 0) -> None:
        peer = parse_address(address)
        self.address = f"{peer[0]}:{peer[1]}"
        self.time = 0.0  # s of the robot's clock since its first state, unwrapped
        self.problem = ""  # the last error of the socket or of a datagram
        self.sockets = [socket.socket(socket.AF_INET, socket.SOCK_DGRAM)]
        self.socket = self.sockets[0]
        try:
            self._claim()
            if local_port:
                self.socket.bind(("", local_port))
            self.socket.connect(peer)
        except OSError as error:
            self.close()
            source = f" from port {local_port}" if local_port else ""
            raise InputError(f"cannot reach {self.address}{source}: {error.strerror}") from None
        except InputError:
            self.close()
            raise
        self.socket.setblocking(False)
        if sys.platform == "linux":
            self.socket.setsockopt(socket.SOL_SOCKET, _SO_TIMESTAMP, 1)
        self._came: deque[tuple[float, float]] = deque(maxlen=_HISTORY)  # by its clock and ours
        self._sampled = -math.inf  # by its clock
        self._datagrams()  # anyone could have sent these, before the socket was connected
        self._tick: int | None = None
        self._milliseconds = 0
        self._first_arrival = math.inf
        self._arrivals: deque[float] = deque(maxlen=_HISTORY)
        self._corrupt: deque[float] = deque(maxlen=_HISTORY)
        self._out_of_order: deque[float] = deque(maxlen=_HISTORY)

    def _claim(self) -> None:
        """Two programs that command one robot make it shake or drop. Keep a second one out."""
        if sys.platform != "linux":
            return
        # A name in Linux's abstract namespace needs no file and goes with its last holder.
        self.sockets.append(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        try:
            self.sockets[-1].bind(f"\0pendular go1 {self.address}")
        except OSError:
            raise InputError(
                f"{self.address} is in use by another go1_bridge or `pendular check` on this "
                "computer; stop that first"
            ) from None

    def close(self) -> None:
        """Close the socket and give up the claim on the robot."""
        for each in self.sockets:
            each.close()

    def send(self, datagram: bytes) -> None:
        """Send, or note why not. A dead link shows as missing states, which the guard handles."""
        try:
            self.socket.send(datagram)
        except OSError as error:
            self.problem = str(error.strerror)

    def receive(self, now: float) -> list[Go1State]:
        """The sound states that are newer than all before, oldest first. Never waits."""
        states = []
        for datagram, came in self._datagrams():
            try:
                state = decode_state(datagram)
            except wire.DatagramError as error:
                self.problem = str(error)
                self._corrupt.append(now)
                continue
            if self._advance(state.tick, now):
                self._arrivals.append(now)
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

    def _datagrams(self) -> list[tuple[bytes, float]]:
        datagrams = []
        for _ in range(_MAX_BATCH):
            try:
                data, notes, _, _ = self.socket.recvmsg(MAX_DATAGRAM, _NOTE_SIZE)
                seconds, microseconds = _TIMEVAL.unpack(notes[0][2]) if notes else (time.time(), 0)
                datagrams.append((data, seconds + 1e-6 * microseconds))
            except BlockingIOError:
                break
            except OSError as error:  # an ICMP reply to something that was sent earlier
                self.problem = str(error.strerror)
        return datagrams

    def _advance(self, tick: int, now: float) -> bool:
        if self._tick is None:
            self._tick, self._first_arrival = tick, now
            return True
        step = (tick - self._tick + _TICKS // 2) % _TICKS - _TICKS // 2
        if step == 0 or (step < 0 and now - self._arrivals[-1] < RESYNC):
            return False
        if not 0 < step * wire.TICK < WINDOW:  # a reboot or a long outage: go by our own clock
            step = max(round((now - self._first_arrival) / wire.TICK) - self._milliseconds, 1)
        self._tick = tick
        self._milliseconds += step
        self.time = self._milliseconds * wire.TICK
        return True
