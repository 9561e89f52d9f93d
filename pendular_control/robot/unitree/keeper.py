"""A second process that sends damping when the bridge is killed or frozen.

A robot may hold its last torque when commands stop. The keeper is not in the path of commands, so
it adds no delay. The bridge beats as it sends commands. If the beats stop, the keeper sends damping
until the bridge reports that it damps too; if the bridge is gone, it sends damping for a while and
exits. It sends nothing to a robot that the bridge may not command.

Each robot's keeper program calls `keep`. This file imports only the standard library, so that the
program starts quickly.
"""

from __future__ import annotations

import contextlib
import select
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

PERIOD = 0.002  # s between damping datagrams
BEAT_PERIOD = 0.003  # s; telling and asking the keeper more often only costs processor time
FAREWELL = 0.5  # s of damping once the bridge is gone: 250 datagrams, so one gets through
ANSWER_PERIOD = 0.1  # s between the keeper's own signs of life
PATIENCE = 0.5  # s without one, after which the keeper counts as frozen
_START_TIME = 30.0  # s that a busy computer may take to start Python
DRIVING, DAMPING, NOTHING, _ALIVE, _TOOK_OVER = b"D", b"d", b"n", b"a", b"T"


class Program(NamedTuple):
    """A robot's keeper. Its module's `main` takes `arguments`, and then the words for `keep`."""

    module: str
    arguments: Sequence[str]
    sockets: Sequence[socket.socket]  # that it inherits


class Keeper:
    """The bridge's end."""

    def __init__(self, program: Program, damping: bytes, timeout: float) -> None:
        self._program, self._words = program, [repr(timeout), damping.hex()]
        self._patience = max(PATIENCE, timeout)
        self._unanswered = self._asked_at = self._beat_at = 0.0
        self._said = NOTHING
        self._start()

    @property
    def pid(self) -> int:
        """The keeper's process id."""
        return self._process.pid

    def beat(self, word: bytes) -> None:
        """Say what has just gone out: `DRIVING`, `DAMPING`, or `NOTHING` since nothing may."""
        now = time.monotonic()
        if word == self._said and now - self._beat_at < BEAT_PERIOD:
            return
        self._said, self._beat_at = word, now
        with contextlib.suppress(OSError):  # `fault` reports a keeper that is dead or frozen
            self._channel.send(word)

    def fault(self, now: float) -> str:
        """Why the robot must stop, or an empty string. `now` is `time.monotonic()`."""
        if now - self._asked_at < BEAT_PERIOD:
            return ""
        try:
            news = self._channel.recv(4096)
        except BlockingIOError:
            # A long gap between calls was a stall of ours, and must not count against it.
            self._unanswered += min(now - self._asked_at, ANSWER_PERIOD)
            self._asked_at = now
            return "the keeper process is frozen" if self._unanswered > self._patience else ""
        except OSError:
            news = b""
        self._unanswered, self._asked_at = 0.0, now
        if not news:
            self._unanswered = float("inf")
            return "the keeper process has died"
        return "the bridge stalled, and the keeper took over" if _TOOK_OVER in news else ""

    def revive(self) -> None:
        """Replace a keeper that is dead or frozen."""
        if self._unanswered > self._patience:
            self.close()
            self._start()

    def close(self) -> None:
        """End the keeper. The caller has sent damping itself."""
        self._process.kill()
        self._process.wait()
        self._channel.close()

    def _start(self) -> None:
        self._channel, theirs = socket.socketpair()
        module, arguments, sockets = self._program
        paths = [str(Path(__file__).parents[3]), *filter(None, sys.path)]
        code = f"import sys; sys.path += {paths!a}; from {module} import main; main(*sys.argv[1:])"
        with theirs:
            words = [*arguments, str(theirs.fileno()), *self._words]
            self._process = subprocess.Popen(
                [sys.executable, "-I", "-S", "-c", code, *words],
                pass_fds=[each.fileno() for each in (theirs, *sockets)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                start_new_session=True,  # Ctrl-Z, and signals to the bridge's group, pass it by
            )
        select.select([self._channel], [], [], _START_TIME)
        self._channel.setblocking(False)
        self._unanswered, self._asked_at = 0.0, time.monotonic()


def keep(send: Callable[[bytes], object], channel: str, timeout: str, damping: str) -> None:
    """Watch the bridge until it is gone. `send` reaches the robot, and never waits."""
    # A shutdown signals every process at once. The keeper must be the last to go.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    datagram = bytes.fromhex(damping)
    with socket.socket(fileno=int(channel)) as beats:
        last = _watch(beats, float(timeout), lambda: send(datagram))
    for _ in range(0 if last == NOTHING else round(FAREWELL / PERIOD)):
        send(datagram)
        time.sleep(PERIOD)


def _watch(channel: socket.socket, timeout: float, damp: Callable[[], object]) -> bytes:
    """Returns the bridge's last beat."""

    def tell(news: bytes) -> None:
        with contextlib.suppress(OSError):
            channel.send(news, socket.MSG_DONTWAIT)

    beat_at, answered_at = time.monotonic(), -ANSWER_PERIOD
    last, in_charge = NOTHING, False
    while True:
        now = time.monotonic()
        if now - answered_at >= ANSWER_PERIOD:
            answered_at = now
            tell(_ALIVE)
        wait = PERIOD if in_charge else min(max(beat_at + timeout - now, 0), ANSWER_PERIOD)
        if select.select([channel], [], [], ANSWER_PERIOD if last == NOTHING else wait)[0]:
            try:
                beats = channel.recv(4096)
            except ConnectionResetError:  # the bridge died with our answers unread
                continue
            if not beats:
                return last
            beat_at, last = time.monotonic(), beats[-1:]
            in_charge = in_charge and last == DRIVING
        elif last != NOTHING and time.monotonic() - beat_at >= timeout:
            in_charge = True
        if in_charge:
            damp()
            if last == DRIVING:  # a stall that found the robot in damping needs no latch
                tell(_TOOK_OVER)
                last = DAMPING
