"""Offscreen pictures of a stage."""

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
from pendular_control.robot.sim.stage import Stage, towards_camera

_MAX_GEOMS = 4000
_OVERSAMPLING = 2  # along each side; OpenGL's own multisampling leaves shadows jagged
# Degrees. The camera rises until its sight clears the scene by the first, and sinks by the second.
_CLEARANCE, _SINKING, _STEEPEST = 10.0, 0.5, -85.0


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
        stage: Stage,
        width: int,
        height: int,
        azimuth: float,
        elevation: float,
        distance: float,
    ) -> None:
        width, height = _OVERSAMPLING * width, _OVERSAMPLING * height
        self._gl = import_module(f"mujoco.{_backend()}").GLContext(width, height)
        self._gl.make_current()
        self._stage, model = stage, stage.model
        model.vis.global_.offwidth, model.vis.global_.offheight = width, height
        quality = model.vis.quality
        quality.offsamples, quality.numslices, quality.numstacks = 0, 14, 6  # a map has many balls
        self._elevation = elevation
        self._viewport = mujoco.MjrRect(0, 0, width, height)
        self._scene = mujoco.MjvScene(model, _MAX_GEOMS)
        self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_100)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self._options = mujoco.MjvOption()
        self._camera = mujoco.MjvCamera()
        azimuth += math.degrees(stage.heading)
        aim(self._camera, azimuth, elevation, stage.robot.scale.length * distance)

    def frame(self, overlay: Iterable[Shapes] = ()) -> NDArray[np.uint8]:
        """The stage as it is posed now, as RGB of shape (height, width, 3)."""
        stage = self._stage
        self._camera.lookat[:] = stage.focus
        self._look_over_the_scene()
        everything = mujoco.mjtCatBit.mjCAT_ALL
        self._gl.make_current()
        mujoco.mjv_updateScene(
            stage.model, stage.data, self._options, None, self._camera, everything, self._scene
        )
        draw(self._scene, overlay)
        mujoco.mjr_render(self._viewport, self._scene, self._context)
        pixels = np.empty((self._viewport.height, self._viewport.width, 3), dtype=np.uint8)
        mujoco.mjr_readPixels(pixels, None, self._viewport, self._context)
        step = _OVERSAMPLING
        parts = (pixels[i::step, j::step].astype(np.uint16) for i, j in np.ndindex(step, step))
        return np.ascontiguousarray(np.asarray(sum(parts))[::-1] // step**2, dtype=np.uint8)

    def _look_over_the_scene(self) -> None:
        camera = self._camera
        camera.elevation = min(camera.elevation + _SINKING, self._elevation)
        while camera.elevation > _STEEPEST and self._stage.hides_robot(
            towards_camera(camera.azimuth, min(camera.elevation + _CLEARANCE, 0)), camera.distance
        ):
            camera.elevation -= _SINKING

    def close(self) -> None:
        """Give the OpenGL context back."""
        self._gl.make_current()
        self._context.free()
        self._gl.free()

    def __enter__(self) -> Renderer:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
