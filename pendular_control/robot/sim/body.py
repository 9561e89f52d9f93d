"""The robot in MuJoCo, from its `RobotModel`.

Every body has the trunk's axes while all angles are zero, and the joints come in the order of
`joint_names`. Whatever the URDF calls them, the bodies are `base_link`, `FR_hip`, `FR_thigh`,
`FR_calf`, `FR_foot` and so on.
"""

from __future__ import annotations

from typing import Any

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from pendular_control.core.constants import LEGS
from pendular_control.core.types import Array
from pendular_control.model.robot_model import RobotModel
from pendular_control.model.skeleton import Leg, Part
from pendular_control.model.urdf import Shape

TRUNK = "base_link"
COLLISION_GROUP = 3  # hidden by default in the viewer
BODY_PRIORITY, FOOT_PRIORITY = 2, 3  # in a contact, the friction of the higher one counts
PARTS = ("hip", "thigh", "calf")
# Lengths and times are a Go1's.
_FOOT_IMPEDANCE = (0.015, 1.0, 0.014)  # soft at first touch, hard 14 mm in: it sinks about 1 cm
_CONTACT_TIME = 0.02  # s
_FOOT_SPIN_FRICTION = np.array([0.02, 0.01])  # m, twisting and rolling, of the flattened ball
_TRUNK_HALF_HEIGHT, _THIGH_RADIUS = 0.05, 0.015  # m, of shapes that stand in for meshes
_SHIN_LENGTH, _SHIN_RADIUS = 0.892, 0.4  # shares of the calf, and of the foot's radius
_SLENDER = 4  # a box this many times longer than wide is a limb
_DARK = (0.16, 0.17, 0.2, 1.0)
_GEOM = mujoco.mjtGeom


def add_robot(spec: mujoco.MjSpec, robot: RobotModel) -> None:
    """Its sensors are the accelerometer and then the four feet's normal forces."""
    spec.compiler.degree, spec.compiler.balanceinertia = False, True
    skeleton, centre = robot.skeleton, np.zeros(3)
    trunk = _add_part(spec.worldbody, TRUNK, skeleton.trunk, centre, centre)
    trunk.add_freejoint()
    _add_shapes(trunk, skeleton.trunk, centre, _solid(skeleton.trunk) or [_trunk_box(robot)])
    trunk.add_site(
        name="imu_link",
        pos=robot.imu_position,
        quat=wxyz_of(robot.imu_rotation),
        group=COLLISION_GROUP,
    )
    _add_sensor(spec, mujoco.mjtSensor.mjSENS_ACCELEROMETER, "imu_link")
    for index in range(4):
        _add_leg(spec, robot, index)
    _ignore_overlaps(spec, robot)


def wxyz_of(rotation: Array) -> Array:
    """MuJoCo's quaternion."""
    return np.roll(Rotation.from_matrix(rotation).as_quat(), 1)


def _add_leg(spec: mujoco.MjSpec, robot: RobotModel, index: int) -> None:
    leg, body, above = robot.skeleton.legs[index], spec.body(TRUNK), np.zeros(3)
    for k, (part, shapes) in enumerate(zip(leg.parts, _leg_shapes(robot, leg), strict=True)):
        body = _add_part(body, f"{LEGS[index]}_{PARTS[k]}", part, part.origin, above)
        j, above = 3 * index + k, part.origin
        body.add_joint(
            name=robot.joint_names[j],
            axis=leg.axis(k),
            range=(robot.lower[j], robot.upper[j]),
            armature=robot.armature[j],
            frictionloss=robot.dry_friction[j],
        )
        _add_shapes(body, part, above, shapes)
    name, radius, scale = f"{LEGS[index]}_foot", robot.foot_radius, robot.scale
    foot = body.add_body(name=name, pos=leg.foot - above)
    ball = foot.add_geom(name=name, size=(radius, 0, 0), condim=6, rgba=_DARK)
    ball.priority = FOOT_PRIORITY
    ball.friction[1:] = scale.length * _FOOT_SPIN_FRICTION
    ball.solimp[:3] = np.multiply(_FOOT_IMPEDANCE, (1, 1, scale.length))
    ball.solref[0] = _CONTACT_TIME * scale.time
    foot.add_site(name=name, size=[1.1 * radius] * 3, group=COLLISION_GROUP)
    _add_sensor(spec, mujoco.mjtSensor.mjSENS_TOUCH, name)


def _add_sensor(spec: mujoco.MjSpec, kind: Any, site: str) -> None:
    spec.add_sensor(type=kind, objtype=mujoco.mjtObj.mjOBJ_SITE, objname=site)


def _add_part(parent: Any, name: str, part: Part, origin: Array, above: Array) -> Any:
    moments, axes = np.linalg.eigh(part.inertia)
    return parent.add_body(
        name=name,
        pos=origin - above,
        mass=part.mass,
        ipos=part.com - origin,
        iquat=wxyz_of(axes * np.linalg.det(axes)),
        inertia=moments.clip(1e-9),
        explicitinertial=True,
    )


def _solid(part: Part) -> list[Shape]:
    return [shape for shape in part.shapes if shape.collides]


def _leg_shapes(robot: RobotModel, leg: Leg) -> list[list[Shape]]:
    """The shin is always a rod, since a vendor's may reach the ground before the foot does."""
    hip, thigh, calf = leg.parts
    ankle = calf.origin + _SHIN_LENGTH * (leg.foot - calf.origin)
    upper = _rod(thigh.origin, calf.origin, _THIGH_RADIUS * robot.scale.length)
    lower = _rod(calf.origin, ankle, _SHIN_RADIUS * robot.foot_radius)
    return [_solid(hip), _solid(thigh) or [upper], [lower]]


def _rod(start: Array, end: Array, radius: float) -> Shape:
    pose, length, turn = np.eye(4), float(np.linalg.norm(end - start)), np.zeros(4)
    mujoco.mju_quatZ2Vec(turn, end - start)
    pose[:3, :3], pose[:3, 3] = Rotation.from_quat(np.roll(turn, -1)).as_matrix(), (start + end) / 2
    return Shape("capsule", np.array([radius, max(length - 2 * radius, radius)]), pose, True)


def _trunk_box(robot: RobotModel) -> Shape:
    hips, pose = robot.legs["hip"], np.eye(4)
    pose[:3, 3] = hips.mean(axis=0)
    edges = np.r_[np.ptp(hips[:, :2], axis=0), 2 * _TRUNK_HALF_HEIGHT * robot.scale.length]
    return Shape("box", edges, pose, True)


def _add_shapes(body: Any, part: Part, origin: Array, solid: list[Shape]) -> None:
    """What collides is also what is drawn, unless the URDF has primitives to draw."""
    for shape in [shape for shape in part.shapes if not shape.collides] or solid:
        _add_geom(body, shape, origin, contype=0, conaffinity=0, group=1, rgba=shape.rgba)
    for shape in solid:
        _add_geom(body, _rounded(shape), origin, priority=BODY_PRIORITY, group=COLLISION_GROUP)


def _rounded(shape: Shape) -> Shape:
    """Capsules have no corners to catch, and are far cheaper to collide than a slender box."""
    if shape.kind != "box" or shape.size.max() <= _SLENDER * np.median(shape.size):
        return shape
    half = shape.pose[:3, shape.size.argmax()] * shape.size.max() / 2
    return _rod(shape.pose[:3, 3] - half, shape.pose[:3, 3] + half, np.median(shape.size) / 2)


def _add_geom(body: Any, shape: Shape, origin: Array, **more: object) -> None:
    size = shape.size / 2 if shape.kind == "box" else np.resize(shape.size, 3) * (1, 0.5, 0)
    body.add_geom(
        type=getattr(_GEOM, f"mjGEOM_{shape.kind.upper()}"),
        size=size,
        pos=shape.pose[:3, 3] - origin,
        quat=wxyz_of(shape.pose[:3, :3]),
        **more,
    )


def _ignore_overlaps(spec: mujoco.MjSpec, robot: RobotModel) -> None:
    """Vendors' shapes often overlap in poses that the robot itself takes freely."""
    model = spec.compile()
    data, pairs = mujoco.MjData(model), set()
    for pose in (robot.home, (robot.home + robot.lying) / 2, robot.lying):
        data.qpos[7:] = pose
        mujoco.mj_fwdPosition(model, data)
        pairs |= {tuple(sorted(model.geom_bodyid[pair])) for pair in data.contact.geom}
    for first, second in sorted(pairs):
        spec.add_exclude(bodyname1=model.body(first).name, bodyname2=model.body(second).name)
