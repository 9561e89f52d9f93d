"""The control thread. It runs the nodes of one process, be they one or four."""

from __future__ import annotations

import gc
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from pendular_control.core.priority import lock_memory, prioritise, receiver_threads
from pendular_control.ros.rcl import WaitSet
from pendular_control.ros.services import Services
from pendular_control.ros.transport import connect
from pendular_control.ros.worker import Worker

if TYPE_CHECKING:
    from pendular_control.ros.node import ControlNode

TIMER_PERIOD = 0.01  # s between the turns of each node's timer
_SLACK = 4e-4  # s of a turn after which no further step of housekeeping begins
_SWITCH_INTERVAL = 5e-5  # s for which another thread keeps the interpreter; Python's own is 5 ms


class Loop:
    """A turn answers one sample, and then does a little of what can wait.

    Whatever may take longer than a turn runs on another thread, one step lower in priority.
    """

    def __init__(self, nodes: Sequence[ControlNode], watch: Callable[[], Iterable[str]]) -> None:
        self.stopping = False
        self._watch = watch
        self._nodes = nodes = sorted(nodes, key=lambda node: node.place)
        connect(
            (publisher for node in nodes for publisher in node.outputs),
            (group for node in nodes for group in node.inputs),
        )
        self._handed = [node for node in nodes if node.trigger.handed is not None]
        self._waiting = [node for node in nodes if node.trigger.handed is None]
        self._triggers = WaitSet(nodes[0], [node.trigger.ros for node in self._waiting])
        self._calls: deque[Callable[[], object]] = deque()
        self._tasks: dict[object, Iterator[None]] = {}  # in the order of their next steps
        self._timers_due = 0.0
        self._priority = 0  # that was asked for
        for node in nodes:
            node.loop = self
        self.services = Services(nodes, self.call_soon)

    def spin(self) -> None:
        """Run until `stopping`."""
        for node in self._nodes:
            node.get_logger().info("ready")  # also pays for the logger's slow first call
        sys.setswitchinterval(_SWITCH_INTERVAL)
        gc.collect()
        gc.freeze()  # or a full collection would stall the loop for tens of milliseconds
        self.services.start()
        while not self.stopping:
            self.turn()

    def close(self) -> None:
        """End the other threads."""
        self.stopping = True
        self.services.close()

    @property
    def busy(self) -> bool:
        """Whether work waits, so that a node's `tick` must not sleep."""
        return bool(self._tasks or self._calls)

    def turn(self) -> None:
        """Take any sample that is due down the line of nodes, or wait a little for one."""
        pause = min([node.tick() for node in self._nodes])
        if self._deliver() or self.busy:
            pause = 0.0
        self._wait(min(pause, self._timers_due - time.monotonic()))
        while self._calls:
            self._calls.popleft()()
        self._housekeep()

    def _deliver(self) -> bool:
        """Pass a sample down the line of nodes. Returns whether there was anything to pass."""
        served = []
        for node in self._handed:
            if node.trigger.handed:
                node.receive()
                served.append(node)
        for node in served:
            node.follow_up()
        return bool(served)

    def _wait(self, timeout: float) -> None:
        """Sleep until the time is up, or a node gets its input from another process."""
        if self._waiting:
            self._triggers.wait(timeout)
            for index, node in enumerate(self._waiting):
                if self._triggers.has_message(index):
                    node.receive()
                    self._deliver()
                    node.follow_up()
        elif timeout > 0:
            time.sleep(timeout)

    def _housekeep(self) -> None:
        now, tasks = time.monotonic(), self._tasks
        if now >= self._timers_due:
            self._timers_due = now + TIMER_PERIOD
            self._follow_priority()
            for line in self._watch():
                self._nodes[0].log.warning(line)
            for node in self._nodes:
                self.defer(node, node.housekeep())
        while tasks and time.monotonic() < now + _SLACK:
            task = tasks.pop(key := next(iter(tasks)))
            if next(task, task) is not task:
                tasks[key] = task

    def defer(self, key: object, task: Iterator[None]) -> None:
        """Take the steps of `task` between samples. It is dropped if one with `key` still runs."""
        self._tasks.setdefault(key, task)

    def call_soon(self, function: Callable[..., object], *arguments: object) -> None:
        """Have the control thread call `function`, between two samples. Any thread may ask."""
        self._calls.append(partial(function, *arguments))

    def _follow_priority(self) -> None:
        """Not at the start: the kernel throttles a real-time thread that compiles."""
        if not self._priority and (wanted := max(n.config.ros.priority for n in self._nodes)):
            self._priority = max(wanted + max(node.rank for node in self._nodes), 1)
            if reason := self.take_priority():
                self._nodes[0].log.warning(f"running without real-time priority: {reason}")
            else:
                lock_memory()

    def take_priority(self) -> str:
        """Give every thread its share of `ros.priority`. Returns why not, or an empty string."""
        if not (priority := self._priority):
            return ""
        # A thread that was preempted while it held the interpreter would hold up the loop.
        workers = [each.native_id for each in threading.enumerate() if isinstance(each, Worker)]
        keepers = [pid for node in self._nodes for pid in node.keepers()]
        prioritise(filter(None, workers), max(priority - 1, 1))
        reason = prioritise([threading.get_native_id(), *receiver_threads(), *keepers], priority)
        prioritise(keepers, priority + 1)  # if allowed; then a loop that spins cannot shut it out
        return reason
