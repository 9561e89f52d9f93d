"""What the viewer and the offscreen renderer share: OpenGL, the camera and the overlay."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Iterable
from functools import cache

import mujoco
import numpy as np

from pendular_control.robot.shapes import Shapes

# Without a display GLFW only warns, so the probe goes on to use its context.
_PROBE = """
import mujoco, mujoco.{0} as gl
context = gl.GLContext(8, 8)
context.make_current()
mujoco.MjrContext(mujoco.MjModel.from_xml_string(
    '<mujoco><visual><quality shadowsize="0"/></visual></mujoco>'), 50).free()
context.free()
"""
_PROBE_TIMEOUT = 60  # s
_GEOMS = {
    "arrows": mujoco.mjtGeom.mjGEOM_ARROW,
    "lines": mujoco.mjtGeom.mjGEOM_CAPSULE,
    "spheres": mujoco.mjtGeom.mjGEOM_SPHERE,
}


@cache
def backend_works(name: str) -> bool:
    """Whether `glfw`, `egl`, `osmesa` or `cgl` gives an OpenGL context here.

    MuJoCo's default fails without a display, and after trying EGL a process cannot load OSMesa.
    """
    environment = {**os.environ, "MUJOCO_GL": "off"}
    try:
        child = subprocess.run(
            [sys.executable, "-c", _PROBE.format(name)],
            env=environment,
            capture_output=True,
            timeout=_PROBE_TIMEOUT,
        )
    except subprocess.TimeoutExpired:
        return False
    return child.returncode == 0


def aim(camera: mujoco.MjvCamera, azimuth: float, elevation: float, distance: float) -> None:
    """Set a free camera's direction in degrees and its distance in metres."""
    camera.type = mujoco.mjtCamera.mjCAMERA_FREE
    camera.azimuth, camera.elevation, camera.distance = azimuth, elevation, distance


def draw(scene: mujoco.MjvScene, overlay: Iterable[Shapes]) -> None:
    """Append shapes to a scene, as far as it has room."""
    identity = np.eye(3).ravel()
    for shapes in overlay:
        kind, radius = _GEOMS[shapes.kind], shapes.size / 2
        rgba = np.array(shapes.rgba, dtype=np.float32)
        for item in shapes.points[: scene.maxgeom - scene.ngeom]:
            geom = scene.geoms[scene.ngeom]
            scene.ngeom += 1
            start = item if shapes.kind == "spheres" else item[0]
            mujoco.mjv_initGeom(geom, kind, np.full(3, radius), start, identity, rgba)
            geom.category = mujoco.mjtCatBit.mjCAT_DECOR  # casts no shadow
            geom.emission = 0.4
            if shapes.kind != "spheres":
                # MuJoCo draws an arrow over half of the distance that it is given.
                reach = 2 if shapes.kind == "arrows" else 1
                mujoco.mjv_connector(geom, kind, radius, start, start + reach * (item[1] - start))
