"""A window on the simulator."""

from __future__ import annotations

import math
import threading
from collections.abc import Iterable
from time import monotonic

import mujoco

from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.core.types import Command
from pendular_control.model.fitting import fitted
from pendular_control.robot.shapes import Shapes
from pendular_control.robot.sim.drawing import aim, backend_works, draw
from pendular_control.robot.sim.keys import HELP, Keys
from pendular_control.robot.sim.simulator import Simulator
from pendular_control.robot.sim.stage import Stage

REFRESH_PERIOD = 1 / 30  # s of wall time
_CLOSE_TIMEOUT = 5.0  # s


class Viewer:
    """Call `show` whenever `due`, and `close` at the end. `keys.command` is what the user asks."""

    def __init__(
        self, simulator: Simulator, config: Config | None = None, command: Command | None = None
    ) -> None:
        # MuJoCo waits for ever for a window that cannot open.
        if not backend_works("glfw"):
            raise InputError("the viewer needs a display with OpenGL, and none was found")
        from mujoco.viewer import launch_passive  # loads GLFW

        config, size = (
            fitted(config or Config(), simulator.description),
            simulator.description.scale.length,
        )
        self.keys = Keys(command or Command(gait="stand"), config.command, config.gait_names)
        self._simulator = simulator
        # The window gets its own copy, since its buttons would reset the physics.
        self._stage = Stage(simulator.description, simulator.settings, config.robot.model)
        self._stage.pose(simulator.elapsed, simulator.data.qpos)
        others = set(threading.enumerate())
        try:
            self._window = launch_passive(
                self._stage.model,
                self._stage.data,
                key_callback=self.keys.press,
                show_left_ui=False,
                show_right_ui=False,
            )
        except RuntimeError as error:  # macOS needs mjpython
            raise InputError(f"the viewer cannot open: {error}") from None
        self._threads = set(threading.enumerate()) - others
        self._next_refresh = 0.0
        self._captioned = -1
        with self._window.lock():
            camera = self._window.cam
            aim(camera, 60 + math.degrees(simulator.settings.start_yaw), -20, 1.8 * size)
            camera.type, camera.trackbodyid = mujoco.mjtCamera.mjCAMERA_TRACKING, simulator.trunk

    @property
    def is_open(self) -> bool:
        """False once the user has closed the window."""
        return bool(self._window.is_running())

    @property
    def due(self) -> bool:
        """Whether it is time for another picture."""
        return monotonic() >= self._next_refresh

    def show(self, overlay: Iterable[Shapes] = ()) -> None:
        """Hand the present moment to the window, which draws it in its own thread."""
        if self.is_open:
            self._hand_over(overlay)
        self._next_refresh = monotonic() + REFRESH_PERIOD

    def _hand_over(self, overlay: Iterable[Shapes]) -> None:
        simulator, window = self._simulator, self._window
        self._stage.pose(simulator.elapsed, simulator.data.qpos)
        with window.lock():
            window.user_scn.ngeom = 0
            draw(window.user_scn, overlay)
        if self._captioned != self.keys.presses:  # a caption waits for the frame being drawn
            self._caption()
        window.sync()
        drag = self._stage.data.xfrc_applied[simulator.trunk, :3]  # by Ctrl and the right button
        if drag.any():
            simulator.push(drag * 2 * REFRESH_PERIOD, 2 * REFRESH_PERIOD)

    def _caption(self) -> None:
        self._captioned, command, lines = self.keys.presses, self.keys.command, dict(HELP)
        if self._captioned:
            lines[command.gait] = (
                f"{command.vx:.1f}, {command.vy:.1f} m/s, {command.yaw_rate:.1f} rad/s"
            )
        corner = mujoco.mjtGridPos.mjGRID_BOTTOMLEFT
        self._window.set_texts((None, corner, "\n".join(lines), "\n".join(lines.values())))

    def close(self) -> None:
        """Close the window, and wait for it: Python crashes if it exits in mid-frame."""
        self._window.close()
        for thread in self._threads:
            thread.join(_CLOSE_TIMEOUT)
