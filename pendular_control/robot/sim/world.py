"""The MuJoCo model: the robot, its load, and the scene around it."""

from __future__ import annotations

import math
from collections.abc import Callable

import mujoco
import numpy as np

from pendular_control.core.constants import GRAVITY
from pendular_control.core.settings.sim import SCENES, SimSettings
from pendular_control.model.robot_model import RobotModel
from pendular_control.robot.sim import rooms, scene_file
from pendular_control.robot.sim.body import TRUNK, add_robot
from pendular_control.robot.sim.terrain import Block, blocks, floor_height

PHYSICS_STEP = 0.001  # s; the motor drivers' loop runs at this rate too
_PAYLOAD_HALF_SIZE = np.array([0.08, 0.06, 0.03])  # m, on a Go1
_GEOM = mujoco.mjtGeom


def build_model(
    robot: RobotModel,
    settings: SimSettings,
    rng: np.random.Generator,
    dress: Callable[[mujoco.MjSpec], None] = lambda spec: None,
) -> mujoco.MjModel:
    """`dress` may add what is only drawn."""
    spec = mujoco.MjSpec()
    spec.compiler.inertiafromgeom = mujoco.mjtInertiaFromGeom.mjINERTIAFROMGEOM_FALSE
    spec.option.timestep = PHYSICS_STEP
    spec.option.gravity = (0, 0, -GRAVITY)
    # Circular cones, and friction stiff enough that a loaded foot does not creep.
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.impratio = 100
    add_robot(spec, robot)
    if settings.payload:
        _add_payload(spec, settings, robot)
    floor = _add_backdrop(spec, robot.scale.length)
    floor.pos[2] = floor_height(settings, robot.scale.length)
    walls = rooms.blocks(robot.scale.length) if settings.scene == "rooms" else ()
    for block in (*blocks(settings, rng, robot.scale.length), *walls):
        _add_block(spec, block, settings.start_yaw)
    dress(spec)
    if settings.scene not in SCENES:
        return scene_file.compile_with(spec, settings.scene, settings.start_yaw, floor)
    return spec.compile()


def _add_payload(spec: mujoco.MjSpec, settings: SimSettings, robot: RobotModel) -> None:
    half_size = robot.scale.length * _PAYLOAD_HALF_SIZE
    body = spec.body(TRUNK).add_body(
        pos=(settings.payload_x, 0, robot.payload_height),
        ipos=(0, 0, 0),
        mass=settings.payload,
        inertia=settings.payload * (half_size @ half_size - half_size**2) / 3,
        explicitinertial=True,
    )
    body.add_geom(
        type=_GEOM.mjGEOM_BOX,
        size=half_size,
        rgba=(0.75, 0.52, 0.25, 1),
        contype=0,
        conaffinity=0,
    )


def _add_block(spec: mujoco.MjSpec, block: Block, yaw: float) -> None:
    x, y, z = block.centre
    cos, sin = math.cos(yaw), math.sin(yaw)
    quaternion = np.zeros(4)
    mujoco.mju_euler2Quat(quaternion, np.array([yaw, block.pitch, 0.0]), "zyx")
    spec.worldbody.add_geom(
        type=_GEOM.mjGEOM_BOX,
        pos=(cos * x - sin * y, sin * x + cos * y, z),
        size=np.array(block.size) / 2,
        quat=quaternion,
        rgba=(0.76, 0.71, 0.63, 1),  # of one colour, or faces that coincide would speckle
    )


def _add_backdrop(spec: mujoco.MjSpec, size: float) -> mujoco.MjsGeom:
    """The sky, the lights and the floor, which is returned."""
    horizon = (0.93, 0.95, 0.98)
    spec.add_texture(
        type=mujoco.mjtTexture.mjTEXTURE_SKYBOX,
        builtin=mujoco.mjtBuiltin.mjBUILTIN_GRADIENT,
        rgb1=(0.72, 0.82, 0.95),
        rgb2=horizon,
        width=32,
        height=192,
    )
    spec.add_texture(
        name="tiles",
        type=mujoco.mjtTexture.mjTEXTURE_2D,
        builtin=mujoco.mjtBuiltin.mjBUILTIN_CHECKER,
        rgb1=(0.80, 0.82, 0.85),
        rgb2=(0.88, 0.89, 0.91),
        width=256,
        height=256,
    )
    floor = spec.add_material(name="floor", texuniform=True, texrepeat=(2, 2), specular=0)
    floor.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = "tiles"
    plane = spec.worldbody.add_geom(type=_GEOM.mjGEOM_PLANE, size=(0, 0, 1), material="floor")
    spec.worldbody.add_light(
        type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL,
        dir=(-0.7, 0.25, -0.65),
        diffuse=(0.3, 0.29, 0.27),
        castshadow=False,
    )
    # This one travels with the robot, so that a small shadow map stays sharp. It is overhead
    # because software renderers speckle the floor under a slanting shadow.
    spec.body(TRUNK).add_light(
        type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL,
        mode=mujoco.mjtCamLight.mjCAMLIGHT_TRACKCOM,
        pos=(0, 0, 3),
        dir=(0, 0, -1),
        diffuse=(0.28, 0.28, 0.27),
    )
    spec.stat.extent = size
    spec.visual.headlight.ambient = (0.42, 0.42, 0.42)
    spec.visual.headlight.diffuse = (0.45, 0.45, 0.45)
    spec.visual.quality.shadowsize, spec.visual.map.shadowclip = 2048, 0.7
    spec.visual.rgba.haze = (*horizon, 1)
    return plane
