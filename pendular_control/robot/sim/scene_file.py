"""A user's MJCF file as the world around the robot."""

from __future__ import annotations

import math
import warnings
from pathlib import Path

import mujoco
import numpy as np
from numpy.typing import NDArray

from pendular_control.core.errors import InputError, InputWarning
from pendular_control.robot.sim.body import FOOT_PRIORITY, TRUNK
from pendular_control.robot.sim.scene_robots import remove_robots
from pendular_control.robot.sim.scene_survey import survey_scene

PREFIX = "scene/"  # of every name in the file, so that none clashes with the robot's
_GROUNDS = (mujoco.mjtGeom.mjGEOM_PLANE, mujoco.mjtGeom.mjGEOM_HFIELD)
_STEP = 0.002  # m, by which the robot is lowered
_DEEPEST = 2.0  # m below the origin at which ground is looked for


def compile_with(
    spec: mujoco.MjSpec, path: str, yaw: float, floor: mujoco.MjsGeom
) -> mujoco.MjModel:
    """Add the file's world, turned by `yaw`. A plane or height field in it replaces `floor`."""
    if not (file := Path(path).expanduser().absolute()).is_file():
        raise InputError(f"sim.scene: {path} is not a file")
    try:
        survey_scene(file)
        scene = mujoco.MjSpec.from_file(str(file))
        for name in remove_robots(scene):
            warnings.warn(f"{path}: its own robot, {name}, is left out", InputWarning, stacklevel=1)
        for geom in scene.geoms:
            if geom.priority > 1:  # vendors give their floors 1, which must not undo sim.friction
                geom.priority += FOOT_PRIORITY
        if any(geom.type in _GROUNDS for geom in scene.geoms):
            floor.contype = floor.conaffinity = 0
            floor.material, floor.rgba[3] = "", 0.0  # which hides it from rays too
        frame = spec.worldbody.add_frame(quat=(math.cos(yaw / 2), 0, 0, math.sin(yaw / 2)))
        spec.attach(scene, prefix=PREFIX, frame=frame)
        return spec.compile()
    except (ValueError, OSError) as error:
        raise InputError(f"sim.scene: {path}: {' '.join(str(error).split())}") from None


def set_down(
    model: mujoco.MjModel, data: mujoco.MjData, feet: NDArray[np.intp], height: float, path: str
) -> None:
    """Lower the robot, from `height` above its place on a level floor, until a foot touches."""
    ours = model.body_rootid[model.geom_bodyid] == model.body(TRUNK).id
    for step, z in enumerate(data.qpos[2] + np.arange(height, -_DEEPEST, -_STEP)):
        data.qpos[2] = z
        mujoco.mj_kinematics(model, data)
        mujoco.mj_collision(model, data)
        pairs = [pair for pair in data.contact.geom if ours[pair].sum() == 1]
        if not pairs:
            continue
        if step and np.isin(model.geom_bodyid[np.array(pairs)], feet).any():
            return
        other = model.geom(pairs[0][~ours[pairs[0]]][0]).name.removeprefix(PREFIX)
        raise InputError(
            f"sim.scene: {path}: {other or 'a geom'} is in the way of the robot, which starts "
            f"at the origin, on ground no higher than {height:.2f} m"
        )
    raise InputError(f"sim.scene: {path} has no ground within {_DEEPEST:g} m below the origin")
