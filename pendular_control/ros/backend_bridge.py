"""The node that puts a user's own robot, named by `robot.backend`, behind the robot's topics."""

from __future__ import annotations

import time

from pendular_control.robot.backend_driver import BackendDriver
from pendular_control.ros.node import SILENCE
from pendular_control.ros.real_bridge import RealBridge


class BackendBridge(RealBridge):
    """The user's class lives in the keeper's process, which outlasts this one."""

    _driver: BackendDriver

    def __init__(self) -> None:
        super().__init__("backend_bridge")
        self.take_over(BackendDriver(self.config))

    def waiting_for(self) -> str:
        silent = time.monotonic() - self._driver.sensed_at >= SILENCE
        return "a sample from the back end" if silent else super().waiting_for()
