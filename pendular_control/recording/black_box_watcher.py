"""The black box's own process. It sleeps until an event, or until the graph dies.

It imports only the standard library, to stay small. For each recording it starts
`black_box_file`, which writes the past during the aftermath, and frees its memory by ending.
"""

from __future__ import annotations

import os
import pickle
import queue
import select
import signal
import socket
import struct
import subprocess
import sys
import threading
import time
from contextlib import suppress

from pendular_control.recording.ring import Copy, copy_of

SETTINGS, EVENT, GOODBYE = "settings", "event", "goodbye"
LONGEST_MESSAGE = 2**17  # bytes
KILLED = "the graph was killed, or crashed, while it drove the motors"
FAILED = "the black box was not written"
DRIVING = struct.Struct("24d")  # kp and torque, which lead a record of kind 0
_WRITER = "pendular_control.recording.black_box_file"
_MOST_WRITERS = 2  # at once. Each takes 0.4 GB, and further events wait their turn.
_NICENESS = 10  # a tenth of a core that another program wants; less could take minutes


def python(module: str, *arguments: object, bare: bool = False) -> list[str]:
    """The command that calls a module's `main`, from this copy of the package."""
    root = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
    code = f"import sys; sys.path[0] = {root!r}; import {module} as m; m.main(*{arguments!r})"
    return [sys.executable, *["-S"] * bare, "-c", code]


class _Watcher:
    def __init__(self, channel: socket.socket, ring: int, folder: str, aftermath: float) -> None:
        self._channel, self._ring, self._folder, self._aftermath = channel, ring, folder, aftermath
        self._settings = b""
        self._events: list[tuple[int, str]] = []  # the ring's count at each, and the reason
        self._ended = False
        self._turns = threading.Semaphore(_MOST_WRITERS)

    def run(self) -> None:
        while self._events or not self._ended:
            if self._events:
                self._record()
            else:
                self._listen(None)

    def _listen(self, timeout: float | None) -> None:
        if not select.select([self._channel], [], [], timeout)[0]:
            return
        try:
            message = self._channel.recv(LONGEST_MESSAGE)
        except ConnectionResetError:  # it died with our lines unread. Its messages still follow.
            return
        subject, content = pickle.loads(message or pickle.dumps((None, None)))
        if subject == SETTINGS:
            self._settings = content
        elif subject == EVENT:
            if content[1] not in (reason for _, reason in self._events):
                self._events.append(content)
        else:
            self._ended = True
            if subject != GOODBYE and _was_driving(copy := copy_of(self._ring)):
                self._events.append((copy.end, KILLED))

    def _record(self) -> None:
        """A later event gets its own aftermath, up to twice the usual wait in all."""
        self._turns.acquire()
        due = time.monotonic() + self._aftermath
        latest, (count, _) = due + self._aftermath, self._events[0]
        parts: queue.SimpleQueue[object] = queue.SimpleQueue()
        parts.put((self._settings, self._events[:1], copy_of(self._ring, until=count)))
        threading.Thread(target=self._write, args=(parts,)).start()
        while not self._ended and (left := due - time.monotonic()) > 0:
            known = len(self._events)
            self._listen(left)
            if len(self._events) > known:
                due = min(time.monotonic() + self._aftermath, latest)
        parts.put((self._events[1:], copy_of(self._ring, count)))
        self._events = []

    def _write(self, parts: queue.SimpleQueue[object]) -> None:
        try:
            writer = subprocess.Popen(
                python(_WRITER, self._folder),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
            )
            assert writer.stdin
            with suppress(BrokenPipeError):  # its answer says why
                pickle.dump(parts.get(), writer.stdin)
                writer.stdin.flush()
            line = writer.communicate(pickle.dumps(parts.get()))[0]
            line = line or f"{FAILED}: its writer ended with status {writer.returncode}".encode()
        except OSError as error:
            line = f"{FAILED}: its writer cannot start: {error.strerror}".encode()
        self._turns.release()
        try:
            self._channel.send(line, socket.MSG_DONTWAIT)
        except OSError:  # the graph is gone, but its terminal may not be
            with suppress(OSError):
                os.write(sys.stderr.fileno(), line + b"\n")


def _was_driving(copy: Copy) -> bool:
    command = next((entry.data for entry in copy.newest_first() if entry.kind == 0), None)
    return command is not None and any(DRIVING.unpack_from(command))


def main(channel: int, ring: int, folder: str, aftermath: float) -> None:
    """Watch until the graph has gone and every recording is written."""
    # A shutdown signals every process at once, and the writers inherit this.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGTTOU):
        signal.signal(number, signal.SIG_IGN)
    os.setpgid(0, 0)  # so that it outlives a kill of the graph's group
    with suppress(OSError):
        os.nice(_NICENESS)
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))  # it never preempts on waking
    _Watcher(socket.socket(fileno=channel), ring, folder, aftermath).run()
