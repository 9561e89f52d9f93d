"""Taking the vendor's own robot out of a published scene."""

from __future__ import annotations

import math

import mujoco

_LIMB_JOINTS = 8  # hinges, which a cart or a door does not have
_AT_THE_START = 0.5  # m from the origin, in the plane
_JOINT = mujoco.mjtJoint


def remove_robots(scene: mujoco.MjSpec) -> list[str]:
    """Delete each robot with all that refers to it, and return their names."""
    driven = {actuator.target for actuator in scene.actuators} - {""}
    floating = [joint.parent for joint in scene.joints if joint.type == _JOINT.mjJNT_FREE]
    robots = [body for body in floating if _is_robot(body, driven)]
    names = [body.name or "without a name" for body in robots]
    if robots:
        for key in scene.keys:  # the poses that they hold are mostly the robot's
            scene.delete(key)
        for body in robots:
            _keep_solid(scene, body.find_all("geom"))
            scene.delete(body)
        _tidy(scene)
    return names


def _is_robot(body: mujoco.MjsBody, driven: set[str]) -> bool:
    """Whether a free body has two of three signs: motors, limbs, and the place of our robot."""
    hinges = [joint for joint in body.find_all("joint") if joint.type == _JOINT.mjJNT_HINGE]
    signs = (
        any(joint.name in driven for joint in hinges),
        len(hinges) >= _LIMB_JOINTS,
        math.hypot(*body.pos[:2]) < _AT_THE_START,
    )
    return sum(signs) >= 2


def _keep_solid(scene: mujoco.MjSpec, geoms: list[mujoco.MjsGeom]) -> None:
    """What met the robot only through a <pair>, or through bits of its own, must meet ours."""
    names = {geom.name for geom in geoms}
    pairs = ({pair.geomname1, pair.geomname2} for pair in scene.pairs)
    paired = {name for pair in pairs if pair & names for name in pair}
    masks = {(geom.contype, geom.conaffinity) for geom in geoms}
    for geom in scene.geoms:
        met = any(kind & geom.conaffinity or likes & geom.contype for kind, likes in masks)
        if (met or geom.name in paired) and not (geom.contype | geom.conaffinity) & 1:
            geom.conaffinity |= 1


def _tidy(scene: mujoco.MjSpec) -> None:
    """MuJoCo leaves the robot's meshes, which are slow to load, and whatever looked at it."""
    bodies = {body.name for body in scene.bodies} | {""}
    for watcher in (*scene.lights, *scene.cameras):
        if watcher.targetbody not in bodies:
            watcher.targetbody, watcher.mode = "", mujoco.mjtCamLight.mjCAMLIGHT_FIXED
    used = {geom.meshname for geom in scene.geoms}
    for mesh in scene.meshes:
        if mesh.name not in used:
            scene.delete(mesh)
