"""The page's three-dimensional view."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from pendular_control.robot.shapes import Shapes
from pendular_control.robot.sim.stage import VIEWS, Stage, towards_camera
from pendular_control.telemetry.moment import Moment

ROBOT, GROUND = "robot", "ground"  # they are hidden by name, as groups of shapes are
_DISTANCE, _UPRIGHT_DISTANCE = 1.7, 2.6  # m to the camera, for a Go1
_UPRIGHT_DROP = 0.25  # share of that distance by which the camera looks under the robot
_POINT_SCALE = 0.7  # viser draws a point wider than a ball of its size
_FIELD_OF_VIEW = math.radians(45)


class Scenery:
    """The camera is the visitor's to move, so to follow the robot the world slides past it."""

    def __init__(self, server: Any, stage: Stage) -> None:
        self.stage, self._scene = stage, server.scene
        scene, model, data = server.scene, stage.model, stage.data
        self._world = scene.add_frame("/world", show_axes=False)
        self._groups = {
            name: scene.add_frame(f"/world/{name}", show_axes=False, visible=False)
            for name in (ROBOT, GROUND)
        }
        self._overlay: dict[str, Any] = {}
        self._limbs: list[tuple[int, Any]] = []
        trunk = model.jnt_bodyid[0]
        for index, (body, (vertices, faces, rgba)) in enumerate(stage.solids()):
            ours = model.body_rootid[body] == trunk
            handle = scene.add_mesh_simple(
                f"/world/{ROBOT if ours else GROUND}/{index}",
                vertices,
                faces,
                color=_rgb(rgba),
                opacity=rgba[3] if rgba[3] < 1 else None,
                position=data.xpos[body],
                wxyz=data.xquat[body],
                cast_shadow=bool(ours),
                receive_shadow=not ours,
            )
            self._limbs += [(body, handle)] * bool(ours)
        for index, height in enumerate(stage.floors):
            scene.add_grid(
                f"/world/{GROUND}/floor{index}",
                infinite_grid=True,
                fade_distance=15 * stage.robot.scale.length,
                position=(0, 0, height),
            )

    def aim(self, camera: Any, view: str, upright: bool) -> None:
        """Give a camera one of `VIEWS`. In an `upright` window, the panel covers the lower part."""
        azimuth, elevation = VIEWS[view]
        direction = towards_camera(azimuth + math.degrees(self.stage.heading), elevation)
        distance = self.stage.robot.scale.length * (_UPRIGHT_DISTANCE if upright else _DISTANCE)
        camera.position, camera.fov = distance * direction, _FIELD_OF_VIEW
        camera.look_at = (0, 0, -_UPRIGHT_DROP * distance * upright)

    def draw(self, moment: Moment, hidden: Collection[str], follow: bool) -> None:
        """Show this moment, without the groups that are named in `hidden`."""
        stage = self.stage
        stage.pose(moment.time, moment.qpos(stage.robot))
        if follow:
            self._world.position = -stage.focus
        for body, limb in self._limbs:
            limb.position, limb.wxyz = stage.data.xpos[body], stage.data.xquat[body]
        for name, group in self._groups.items():
            group.visible = name not in hidden
        shown = {
            shapes.name: shapes
            for shapes in moment.shapes(stage.robot)
            if shapes.points.size and shapes.name not in hidden
        }
        for name, shapes in shown.items():
            if name not in self._overlay:
                self._overlay[name] = self._add(shapes)
            self._overlay[name].points = shapes.points.astype(np.float32)
        for name, handle in self._overlay.items():
            handle.visible = name in shown

    def remove(self) -> None:
        """Take everything out of the view."""
        self._world.remove()

    def _add(self, shapes: Shapes) -> Any:
        scene, size = self._scene, shapes.size
        given = f"/world/{shapes.name}", shapes.points, _rgb(shapes.rgba)
        if shapes.kind == "arrows":
            linear = _rgb([part**2.2 for part in shapes.rgba])  # as viser takes an arrow's colour
            return scene.add_arrows(
                *given[:2], linear, shaft_radius=size / 2, head_radius=size, head_length=2 * size
            )
        if shapes.kind == "lines":
            return scene.add_line_segments(*given, thickness=size)
        return scene.add_point_cloud(
            *given, point_size=_POINT_SCALE * size, point_shape="circle", precision="float32"
        )


def _rgb(rgba: Sequence[float]) -> tuple[int, ...]:
    return tuple(round(255 * min(max(part, 0), 1)) for part in rgba[:3])
