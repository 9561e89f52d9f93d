"""A user's back end behind the guard and its keeper: all that backend_bridge does but ROS."""

from __future__ import annotations

import math
import os
import socket
import subprocess
import sys
import time
from collections import deque
from contextlib import suppress

from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.core.types import Sensors
from pendular_control.model.fitting import fitted
from pendular_control.model.profiles import model_of
from pendular_control.robot.backend_keeper import Channel, Order, Report
from pendular_control.robot.driver import RESEND, RealDriver
from pendular_control.robot.health import Battery

_FRESH = 1.0  # s for which a report on health counts
PATIENCE = 5.0  # s for the back end's `configure` or `close`, and before its keeper counts as hung
_ARRIVALS = 1000  # remembered; more than can wait in the socket
_PROGRAM = "from pendular_control.robot.backend_keeper import main; main()"


class BackendDriver(RealDriver):
    """Raises `InputError` if the class that `robot.backend` names cannot be made."""

    def __init__(self, config: Config) -> None:
        self._model = model_of(config)
        super().__init__(fitted(config, self._model), self._model)
        self.sensed_at = self._sent_at = self._health_at = -math.inf
        self._sample: Sensors | None = None
        self._fresh: Sensors | None = None
        self._arrivals: deque[float] = deque(maxlen=_ARRIVALS)
        self._answer: str | None = None  # to the last settings that were sent
        self._driving = False  # as the last order was
        self._start()
        if refusal := self._await_answer(math.inf):
            self.close()
            raise InputError(refusal)

    def wait(self, timeout: float) -> None:
        if self._channel.open:
            self._channel.wait(timeout)
        else:
            time.sleep(timeout)

    def take_ages(self) -> list[float]:
        now = time.monotonic()
        ages = [now - arrival for arrival in self._arrivals]
        self._arrivals.clear()
        return ages

    @property
    def keeper_pid(self) -> int:
        return self._process.pid

    def configure(self, config: Config) -> None:
        """The back end's own `configure` may refuse the settings with `InputError`."""
        config = fitted(config, self._model)
        if self._answer is None and self._channel.open:
            raise InputError("the back end is busy; try again")
        self._answer = None
        self._channel.send(config)
        if refusal := self._await_answer(PATIENCE):
            raise InputError(refusal)
        super().configure(config)

    def battery(self, now: float) -> Battery | None:
        if now - self._health_at > _FRESH:
            return None
        health = self.health.latest
        mean = () if math.isnan(health.cell_voltage) else (health.cell_voltage,)
        return Battery(health.charge, temperature=health.battery_temperature, cell_voltages=mean)

    def poll(self, now: float) -> Sensors | None:
        self._receive(now)
        if not self._channel.open and not self.guard.fault:
            why = f": {self._answer}" if self._answer else ""
            self.guard.trip(f"the back end's process has died{why}")
        if not self._channel.open and self._driving:
            self._restart()  # the motors may hold their last command, until a new one damps
        if now - self._sent_at >= RESEND or self._driving != self.guard.driving:
            self.forward(math.nan, now)
        fresh, self._fresh = self._fresh, None
        return fresh

    def forward(self, stamp: float, now: float) -> None:
        command = self.guard.output(self._sample, now)
        if self._driving and not self.guard.driving:
            self.guard.armed = False  # lain down or stopped: getting up takes a new `stand`
        self._driving, self._sent_at = self.guard.driving, now
        self._channel.send(Order(command, self._driving, now))

    def refusal(self, now: float, any_attitude: bool = False) -> str:
        silent = now - self.sensed_at > max(self.config.guard.timeout, 1.0)
        return "no sample comes from the back end" if silent else ""

    def lasting_fault(self, now: float) -> str:
        if not self._channel.open or now - self._heard_at > PATIENCE:
            self._restart()
        return ""

    def close(self) -> None:
        self.guard.trip("the bridge is shutting down")
        self._channel.socket.close()  # at which the keeper damps, and closes the back end
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(PATIENCE)
        self._process.kill()
        self._process.wait()

    def _start(self) -> None:
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._channel = Channel(ours)
        self._answer = None
        self._heard_at = math.inf  # a back end may take any time to start
        self._channel.send(self.config)
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-c", _PROGRAM, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                start_new_session=True,  # Ctrl-Z, and signals to the bridge's group, pass it by
            )

    def _restart(self) -> None:
        self._process.kill()
        self._process.wait()
        self._channel.socket.close()
        self._start()

    def _await_answer(self, patience: float) -> str:
        deadline = time.monotonic() + patience
        while self._answer is None:
            if not self._channel.open:
                return "the back end's process has died"
            if time.monotonic() > deadline:
                return f"the back end has not answered for {patience:g} s"
            self._channel.wait(RESEND)
            self._receive(time.monotonic())
        return self._answer

    def _receive(self, now: float) -> None:
        for message in self._channel.receive():
            self._heard_at = now
            if not isinstance(message, Report):
                self._answer = message
                continue
            if message.fault:
                self.guard.trip(message.fault)
            if message.health:
                self.health.update(message.health, self.config, now)
                self._health_at = now
            if message.sensors:
                self._sample = self._fresh = message.sensors
                self.sensed_at = message.sent_at
                self._arrivals.append(message.sent_at)
