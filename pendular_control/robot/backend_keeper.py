"""The process that owns a user's back end, and damps the robot when the bridge dies or freezes.

It makes the back end, calls `sense` and `step` in turn, and reports to the bridge once a period.
The bridge answers with commands that its guard has passed. Neither ever waits for the other.
"""

from __future__ import annotations

import gc
import math
import pickle
import select
import signal
import socket
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import fields
from typing import Any, NamedTuple

from pendular_control.core import plugins
from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.core.types import JointCommand, Sensors
from pendular_control.model.profiles import model_of
from pendular_control.robot.backends import build_backend
from pendular_control.robot.health import Health
from pendular_control.robot.simulation import CONTROL_PERIOD

GOODBYE = 25  # commands to damp at the end, in case some are lost
HEALTH_PERIOD = 0.1  # s between calls of the back end's `health`
_MAX_MESSAGE = 65536  # bytes; the settings, which are the largest, take about 5000


class Order(NamedTuple):
    """A command for the motors."""

    command: JointCommand
    driving: bool  # it is more than damping
    sent_at: float  # by `time.monotonic()`, which all processes share


class Report(NamedTuple):
    """What the keeper says once a period."""

    sensors: Sensors | None
    health: Health | None
    fault: str  # why it damps whatever it is told, until the bridge damps too
    sent_at: float


class Channel:
    """One end of a socket pair that carries whole objects. Sending never waits."""

    def __init__(self, end: socket.socket) -> None:
        self.socket, self.open = end, True
        end.setblocking(False)

    def send(self, message: object) -> bool:
        """False if the other end is gone, or has long stopped reading."""
        with suppress(OSError):
            return bool(self.socket.send(pickle.dumps(message, pickle.HIGHEST_PROTOCOL)))
        return False

    def wait(self, timeout: float | None) -> None:
        """Sleep until there is something to receive, or the other end is gone."""
        select.select([self.socket], [], [], timeout)

    def receive(self) -> Iterator[Any]:
        """All that has come."""
        while self.open:
            try:
                data = self.socket.recv(_MAX_MESSAGE)
            except BlockingIOError:
                return
            except ConnectionResetError:  # the other end went with messages unread
                continue
            self.open = bool(data)
            if data:
                yield pickle.loads(data)


class Keeper:
    """Answers each `Config` with the back end's refusal, or an empty string."""

    def __init__(self, channel: Channel, config: Config) -> None:
        self._channel, self._config, self._model = channel, config, model_of(config)
        self._backend = build_backend(config, self._model)
        self._order: Order | None = None
        self._fault, self._fault_reported = "", False
        self._sample_time, self._health_due = 0.0, -math.inf

    def run(self) -> None:
        """Serve until the bridge is gone. The first commands and the last are damping."""
        try:
            self._step()
            due = time.monotonic()
            while self._channel.open:
                due = max(due, time.monotonic() - CONTROL_PERIOD / 2) + CONTROL_PERIOD
                if self._report():  # a `sense` that waits for the robot has used up the period
                    self._listen(max(due, time.monotonic() + CONTROL_PERIOD / 2), for_order=True)
                self._step()
                self._listen(due)
        finally:
            self._order = None
            for _ in range(GOODBYE):
                self._step()
                time.sleep(CONTROL_PERIOD)
            self._backend.close()

    def _report(self) -> bool:
        """Whether there was a sample."""
        sensors, health = self._read("sense", Sensors), None
        if hasattr(self._backend, "health") and time.monotonic() >= self._health_due:
            self._health_due = time.monotonic() + HEALTH_PERIOD
            health = self._read("health", Health)
        if self._channel.send(Report(sensors, health, self._fault, time.monotonic())):
            self._fault_reported = bool(self._fault)
        if sensors:
            self._sample_time = sensors.time
        return sensors is not None

    def _read(self, method: str, kind: type) -> Any:
        result = self._call(getattr(self._backend, method))
        if isinstance(result, kind):  # checked again, and a plain one: no subclass would unpickle
            return self._call(
                lambda: kind(**{f.name: getattr(result, f.name) for f in fields(kind)})
            )
        if result is not None:
            self._fail(
                f"the back end's {method} gave a {type(result).__name__}, not {kind.__name__}"
            )
        return None

    def _listen(self, until: float, for_order: bool = False) -> None:
        before = self._order
        while True:
            self._channel.wait(max(until - time.monotonic(), 0.0))
            for message in self._channel.receive():
                if isinstance(message, Config):
                    self._channel.send(self._configure(message))
                    continue
                self._order = message
                if self._fault_reported and not message.driving:
                    self._fault, self._fault_reported = "", False
            answered = for_order and self._order is not before
            if answered or not self._channel.open or time.monotonic() >= until:
                return

    def _configure(self, config: Config) -> str:
        try:
            plugins.configure(self._backend, config)
        except InputError as error:
            return str(error)
        self._config = config
        return ""

    def _step(self) -> None:
        order, config = self._order, self._config
        if order and order.driving and time.monotonic() - order.sent_at > config.guard.timeout:
            self._fail("the bridge stalled, and the keeper took over")
        if order and order.driving and self._channel.open and not self._fault:
            command = order.command
        else:
            command = JointCommand.damping(
                self._sample_time, config.control.damping, self._model.home
            )
        self._call(self._backend.step, command)

    def _call(self, method: Callable[..., Any], *arguments: object) -> Any:
        try:
            return method(*arguments)
        except Exception as error:
            self._fail(f"the back end raised {plugins.describe(error)}")
            return None

    def _fail(self, reason: str) -> None:
        self._fault = self._fault or reason[:1000]


def main() -> None:
    """Run the keeper on the socket whose number is the program's argument."""
    # A shutdown signals every process at once. The keeper must be the last to go.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: None)  # unlike SIG_IGN, no child inherits this
    with socket.socket(fileno=int(sys.argv[1])) as end:
        end.set_inheritable(False)
        channel = Channel(end)
        try:
            keeper = Keeper(channel, next(channel.receive()))
        except InputError as error:
            channel.send(str(error))
            return
        gc.collect()
        gc.freeze()  # or a full collection would stall the loop
        channel.send("")
        keeper.run()
