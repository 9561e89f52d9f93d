"""The node that puts a user's own robot, named by `robot.backend`, behind the robot's topics."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from pendular_control.core import plugins
from pendular_control.core.config import Config
from pendular_control.core.seams import Backend
from pendular_control.core.types import JointCommand, Sensors
from pendular_control.robot.backends import build_backend
from pendular_control.robot.simulation import CONTROL_PERIOD
from pendular_control.ros.node import SILENCE
from pendular_control.ros.real_bridge import RealBridge

_GOODBYE = 25  # commands to damp on closing, in case some are lost


class BackendBridge(RealBridge):
    """Calls `sense` and `step` in turn, by the wall clock. It only damps until `stand`."""

    def __init__(self) -> None:
        super().__init__("backend_bridge")
        self._backend: Backend = self.load(build_backend)
        self._sensors: Sensors | None = None
        self._due = self._sensed_at = time.monotonic() - SILENCE
        self._stepped = False

    def tick(self) -> float:
        now = time.monotonic()
        if now >= self._due:
            self._due = max(self._due, now - CONTROL_PERIOD / 2) + CONTROL_PERIOD
            self._step()  # if no answer has come
            self._stepped = False
            if isinstance(sensors := self._call(self._backend.sense), Sensors):
                self._sensors, self._sensed_at = sensors, now
                self.publish_sensors(sensors)
        return self._due - time.monotonic()

    def on_command(self, command: JointCommand) -> None:
        self._step()

    def _step(self) -> None:
        if not self._stepped:
            self._stepped = True
            self._call(self._backend.step, self.guard.output(self._sensors, self.now()))

    def _call(self, method: Callable[..., Any], *arguments: object) -> Any:
        try:
            return method(*arguments)
        except Exception as error:
            self.guard.trip(f"the back end raised {plugins.describe(error)}")
            return None

    def configure(self, config: Config) -> None:
        plugins.configure(self._backend, config)
        super().configure(config)

    def waiting_for(self) -> str:
        silent = time.monotonic() - self._sensed_at >= SILENCE
        return "a sample from the back end" if silent else super().waiting_for()

    def close(self) -> None:
        self.guard.trip("the bridge is shutting down")
        for _ in range(_GOODBYE):
            self._call(self._backend.step, self.guard.output(self._sensors, self.now()))
            time.sleep(CONTROL_PERIOD)
        self._call(self._backend.close)
        super().close()
