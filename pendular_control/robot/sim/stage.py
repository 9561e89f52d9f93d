"""The robot and its scene as they are drawn: a MuJoCo model that is posed, and never stepped."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import product
from typing import Any

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from pendular_control.core.constants import LEGS
from pendular_control.core.settings.sim import SimSettings
from pendular_control.core.types import Array
from pendular_control.model.robot_model import RobotModel
from pendular_control.robot.meshes import creased, primitive, robot_meshes
from pendular_control.robot.shapes import Mesh
from pendular_control.robot.sim.body import COLLISION_GROUP, PARTS, TRUNK
from pendular_control.robot.sim.world import build_model

# Each direction of view as an azimuth from the robot's first heading and an elevation, in degrees.
VIEWS = {
    "quarter": (62.0, -17.0),  # from a little behind, which shows the risers of stairs ahead
    "side": (90.0, -8.0),
    "front": (145.0, -15.0),
    "behind": (0.0, -28.0),
    "top": (90.0, -89.0),
}
_FOLLOW_TIME = 0.3  # s; the camera rises with the ground but does not bob with the trunk
_MOST_LAG = 0.12  # m by which it may fall behind in height, so that a jump stays in the picture
_LOOK_BELOW = 0.08  # m under the trunk, to centre the whole robot
_EDGE, _EDGE_RGBA = 0.003, (0.3, 0.27, 0.23, 1.0)  # m, half the width of a line on a block's edge
_GEOM = mujoco.mjtGeom
_DRAWN: dict[str, Any] = {"contype": 0, "conaffinity": 0, "group": 1}


def towards_camera(azimuth: float, elevation: float) -> Array:
    """The unit vector to a camera with this direction of view, in degrees."""
    return -Rotation.from_euler("yz", (-elevation, azimuth), degrees=True).as_matrix()[:, 0]


class Stage:
    """`settings` are a simulator's own. `model` names the meshes, and None leaves them out."""

    def __init__(self, robot: RobotModel, settings: SimSettings, model: str | None = "") -> None:
        self.robot, self.heading = robot, settings.start_yaw
        self._meshes = [] if model is None else robot_meshes(robot, model)
        terrain = np.random.default_rng(np.random.SeedSequence(settings.seed).spawn(1)[0])
        self.model = build_model(robot, settings, terrain, self._dress)
        ours = self.model.body_rootid[self.model.geom_bodyid] == self.model.body(TRUNK).id
        self.model.geom_group[ours & (self.model.geom_group == 0)] = 1  # 0 is the scene's
        self.data = mujoco.MjData(self.model)
        mujoco.mj_kinematics(self.model, self.data)
        self.focus, self._time = np.zeros(3), -math.inf  # the point at which a camera looks

    def pose(self, time: float, qpos: Array) -> None:
        """The trunk's place, its wxyz quaternion and the joints, and then any of the scene's."""
        model, data, size = self.model, self.data, self.robot.scale.length
        data.qpos[: len(qpos)] = qpos
        for step in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_camlight):
            step(model, data)
        blend, self._time = min(abs(time - self._time) / _FOLLOW_TIME, 1.0), time
        wanted, most = qpos[2] - size * _LOOK_BELOW, size * _MOST_LAG
        lag = np.clip((1 - blend) * (self.focus[2] - wanted), -most, most)
        self.focus = np.array([qpos[0], qpos[1], wanted + lag])

    def hides_robot(self, direction: Array, distance: float) -> bool:
        """Whether the scene is in the way of a camera that lies in this direction from `focus`."""
        scene, hit = np.array([1, 0, 0, 0, 0, 0], np.uint8), np.zeros(1, np.int32)
        free = mujoco.mj_ray(self.model, self.data, self.focus, direction, scene, True, -1, hit)
        return bool(0 <= free < distance)

    @property
    def floors(self) -> list[float]:
        """The heights of the endless planes, which `solids` leaves out."""
        planes = (self.model.geom_type == _GEOM.mjGEOM_PLANE) & (self.model.geom_rgba[:, 3] > 0)
        return list(self.data.geom_xpos[planes, 2])

    def solids(self) -> Iterator[tuple[int, Mesh]]:
        """All that is drawn, by its body and in that one's frame. It needs the extra `view`."""
        from trimesh.util import concatenate

        model, groups = self.model, dict[tuple[int, tuple[float, ...]], list[Any]]()
        for geom in map(model.geom, range(model.ngeom)):
            rgba = model.mat_rgba[geom.matid[0]] if geom.matid[0] >= 0 else geom.rgba
            if geom.group[0] < COLLISION_GROUP and rgba[3] and (surface := self._surface(geom)):
                pose = np.eye(4)
                pose[:3, :3] = Rotation.from_quat(np.roll(geom.quat, -1)).as_matrix()
                pose[:3, 3] = geom.pos
                key = int(geom.bodyid[0]), tuple(rgba.tolist())
                groups.setdefault(key, []).append(surface.apply_transform(pose))
        for (body, colour), surfaces in groups.items():
            yield body, creased(concatenate(surfaces), colour)

    def _surface(self, geom: Any) -> Any:
        from trimesh import Trimesh

        kind, size = _GEOM(geom.type[0]).name.removeprefix("mjGEOM_").lower(), geom.size
        if kind == "mesh":
            mesh = self.model.mesh(geom.dataid[0])
            vertices = self.model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]]
            faces = self.model.mesh_face[mesh.faceadr[0] :][: mesh.facenum[0]]
            return Trimesh(vertices, faces, process=False)
        if kind == "hfield":
            field = self.model.hfield(geom.dataid[0])
            rows, columns = field.data.shape
            x, y = np.meshgrid(np.linspace(-1, 1, columns), np.linspace(-1, 1, rows))
            corners = np.arange(x.size).reshape(x.shape)[:-1, :-1].reshape(-1, 1, 1)
            faces = corners + np.array([[0, 1, columns + 1], [0, columns + 1, columns]])
            vertices = np.dstack((x, y, field.data)).reshape(-1, 3) * field.size[:3]
            return Trimesh(vertices, faces.reshape(-1, 3), process=False)
        rod = size[:2] * (1, 2)
        sizes = dict(box=2 * size, sphere=size[:1], ellipsoid=size, cylinder=rod, capsule=rod)  # noqa: C408
        return primitive(kind, sizes[kind]) if kind in sizes else None

    def _dress(self, spec: mujoco.MjSpec) -> None:
        for block in spec.worldbody.geoms:
            if block.type == _GEOM.mjGEOM_BOX:
                _outline(spec, block)
        names = [TRUNK, *(f"{leg}_{part}" for leg in LEGS for part in PARTS)]
        for name, meshes in zip(names, self._meshes, strict=False):
            body = spec.body(name)
            foot = body.bodies if name.endswith(PARTS[-1]) else []
            for geom in (geom for each in (body, *foot) for geom in each.geoms if meshes):
                geom.group = COLLISION_GROUP
            for index, (vertices, faces, rgba) in enumerate(meshes):
                mesh = spec.add_mesh(name=f"{name}_{index}", smoothnormal=True)
                mesh.uservert, mesh.userface = vertices.ravel(), faces.ravel()
                mesh.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL  # it need not be closed
                body.add_geom(type=_GEOM.mjGEOM_MESH, meshname=mesh.name, rgba=rgba, **_DRAWN)


def _outline(spec: mujoco.MjSpec, block: mujoco.MjsGeom) -> None:
    """Lines round a block's top, without which steps seen from above look like a ramp."""
    turn = Rotation.from_quat(np.roll(block.quat, -1))
    for axis, side in product(np.eye(3)[:2], (-1, 1)):
        spec.worldbody.add_geom(
            type=_GEOM.mjGEOM_BOX,
            pos=block.pos + turn.apply(block.size * (side * axis + (0, 0, 1))) - (0, 0, _EDGE / 2),
            quat=block.quat,
            size=block.size * ((1, 1, 0) - axis) + _EDGE,
            rgba=_EDGE_RGBA,
            **_DRAWN,
        )
