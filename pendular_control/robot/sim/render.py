"""Offscreen pictures of the simulator."""

from __future__ import annotations

import math
import os
import sys
from collections.abc import Iterable
from importlib import import_module

import mujoco
import numpy as np
from numpy.typing import NDArray

from pendular_control.core.errors import InputError
from pendular_control.robot.shapes import Shapes
from pendular_control.robot.sim.drawing import aim, backend_works, draw
from pendular_control.robot.sim.simulator import Simulator

_MAX_GEOMS = 4000
_FOLLOW_TIME = 0.3  # s; the camera rises with the ground but does not bob with the trunk
_MOST_LAG = 0.12  # m by which it may fall behind in height, so that a jump stays in the picture
_LOOK_BELOW = 0.08  # m under the trunk, to centre the whole robot


class NoOpenGLError(InputError):
    """Nothing on this computer can render. The message says what to install."""


def _backend() -> str:
    usual = ("egl", "osmesa", "glfw") if sys.platform == "linux" else ("cgl", "glfw")
    chosen = os.environ.get("MUJOCO_GL", "").lower()
    for name in (chosen,) if chosen in usual else usual:
        if backend_works(name):
            return name
    raise NoOpenGLError(
        "rendering needs OpenGL, and none works here; on Debian or Ubuntu, "
        "`apt install libosmesa6` or `libegl-mesa0`, and leave MUJOCO_GL unset"
    )


class Renderer:
    """A camera that follows the robot. Use it in a `with` block, or call `close`.

    `azimuth` is the direction of view in degrees from the robot's first heading: 90 shows its
    right side, and 180 its face. `distance` is in metres for a Go1.
    """

    def __init__(
        self,
        simulator: Simulator,
        width: int = 960,
        height: int = 540,
        *,
        azimuth: float = 120.0,
        elevation: float = -16.0,
        distance: float = 1.0,
    ) -> None:
        self._gl = import_module(f"mujoco.{_backend()}").GLContext(width, height)
        self._gl.make_current()
        self._simulator = simulator
        model = simulator.model
        model.vis.global_.offwidth, model.vis.global_.offheight = width, height
        self._viewport = mujoco.MjrRect(0, 0, width, height)
        self._scene = mujoco.MjvScene(model, _MAX_GEOMS)
        self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_100)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self._options = mujoco.MjvOption()
        self._camera = mujoco.MjvCamera()
        self._size, heading = simulator.description.scale.length, simulator.settings.start_yaw
        aim(self._camera, azimuth + math.degrees(heading), elevation, self._size * distance)
        self._last_time = -math.inf

    def frame(self, overlay: Iterable[Shapes] = ()) -> NDArray[np.uint8]:
        """The present moment as RGB, shape (height, width, 3)."""
        simulator, lookat = self._simulator, self._camera.lookat
        x, y, z = simulator.data.qpos[:3]
        blend = min((simulator.elapsed - self._last_time) / _FOLLOW_TIME, 1.0)
        wanted, most = z - self._size * _LOOK_BELOW, self._size * _MOST_LAG
        lookat[:] = x, y, wanted + np.clip((1 - blend) * (lookat[2] - wanted), -most, most)
        self._last_time = simulator.elapsed
        everything = mujoco.mjtCatBit.mjCAT_ALL
        self._gl.make_current()
        mujoco.mjv_updateScene(
            simulator.model,
            simulator.data,
            self._options,
            None,
            self._camera,
            everything,
            self._scene,
        )
        draw(self._scene, overlay)
        mujoco.mjr_render(self._viewport, self._scene, self._context)
        pixels = np.empty((self._viewport.height, self._viewport.width, 3), dtype=np.uint8)
        mujoco.mjr_readPixels(pixels, None, self._viewport, self._context)
        return np.ascontiguousarray(pixels[::-1])

    def close(self) -> None:
        """Give the OpenGL context back."""
        self._gl.make_current()
        self._context.free()
        self._gl.free()

    def __enter__(self) -> Renderer:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
