"""A second process that sends damping when the bridge is killed or frozen.

A Go1 may hold its last torque when commands stop. The keeper shares the bridge's socket, so the
robot sees one sender, and is not in the path of commands, so it adds no delay. The bridge beats
as it sends commands. If the beats stop, the keeper sends damping until the bridge reports that
it damps too; if the bridge is gone, it sends damping for a while and exits.

This file is also the keeper's program, and imports only the standard library to start quickly.
"""

from __future__ import annotations

import contextlib
import select
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Sequence

PERIOD = 0.002  # s between damping datagrams
BEAT_PERIOD = 0.003  # s; telling and asking the keeper more often only costs processor time
FAREWELL = 0.5  # s of damping once the bridge is gone: 250 datagrams, so one gets through
ANSWER_PERIOD = 0.1  # s between the keeper's own signs of life
PATIENCE = 0.5  # s without one, after which the keeper counts as frozen
_START_TIME = 30.0  # s that a busy computer may take to start Python
_DRIVING, _DAMPING, _ALIVE, _TOOK_OVER = b"D", b"d", b"a", b"T"


class Keeper:
    """The bridge's end. `sockets[0]` leads to the robot; the rest are only held open."""

    def __init__(self, sockets: Sequence[socket.socket], damping: bytes, timeout: float) -> None:
        self._shared = [each.fileno() for each in sockets]
        self._arguments = [str(self._shared[0]), repr(timeout), damping.hex()]
        self._patience = max(PATIENCE, timeout)
        self._unanswered = self._asked_at = self._beat_at = 0.0
        self._driving = False
        self._start()

    @property
    def pid(self) -> int:
        """The keeper's process id."""
        return self._process.pid

    def beat(self, driving: bool) -> None:
        """Say that a command has just gone out, and whether it was anything but damping."""
        now = time.monotonic()
        if driving == self._driving and now - self._beat_at < BEAT_PERIOD:
            return
        self._driving, self._beat_at = driving, now
        with contextlib.suppress(OSError):  # `fault` reports a keeper that is dead or frozen
            self._channel.send(_DRIVING if driving else _DAMPING)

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
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-I", "-S", __file__, str(theirs.fileno()), *self._arguments],
                pass_fds=[theirs.fileno(), *self._shared],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                start_new_session=True,  # Ctrl-Z, and signals to the bridge's group, pass it by
            )
        select.select([self._channel], [], [], _START_TIME)
        self._channel.setblocking(False)
        self._unanswered, self._asked_at = 0.0, time.monotonic()


def _keep(channel: socket.socket, robot: socket.socket, timeout: float, damping: bytes) -> None:
    def send(target: socket.socket, data: bytes) -> None:
        with contextlib.suppress(OSError):
            target.send(data, socket.MSG_DONTWAIT)

    beat_at, answered_at = time.monotonic(), -ANSWER_PERIOD
    driving = in_charge = False
    while True:
        now = time.monotonic()
        if now - answered_at >= ANSWER_PERIOD:
            answered_at = now
            send(channel, _ALIVE)
        wait = PERIOD if in_charge else min(max(beat_at + timeout - now, 0), ANSWER_PERIOD)
        beats = None
        if select.select([channel], [], [], wait)[0]:
            try:
                beats = channel.recv(4096)
            except OSError:  # a reset: the bridge died with our answers unread
                break
            if not beats:
                break
            beat_at, driving = time.monotonic(), beats.endswith(_DRIVING)
            in_charge = in_charge and driving
        elif time.monotonic() - beat_at >= timeout:
            in_charge = True
        if in_charge:
            send(robot, damping)
            if driving:  # a stall that found the robot in damping needs no latch
                send(channel, _TOOK_OVER)
                driving = False
    for _ in range(round(FAREWELL / PERIOD)):
        send(robot, damping)
        time.sleep(PERIOD)


def _main(channel: str, robot: str, timeout: str, damping: str) -> None:
    # A shutdown signals every process at once. The keeper must be the last to go.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    with socket.socket(fileno=int(channel)) as beats, socket.socket(fileno=int(robot)) as link:
        _keep(beats, link, float(timeout), bytes.fromhex(damping))


if __name__ == "__main__":
    _main(*sys.argv[1:])
