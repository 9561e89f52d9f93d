"""The MuJoCo model: the robot from its description, its sensors, and the scene around it."""

from __future__ import annotations

import math

import mujoco
import numpy as np

from pendular_control.core.constants import GRAVITY, JOINT_NAMES, LEGS
from pendular_control.core.settings.sim import SimSettings
from pendular_control.model.description import Description
from pendular_control.robot.sim.terrain import Block, blocks

PHYSICS_STEP = 0.001  # s; the motor drivers' loop runs at this rate too
TRUNK = "base_link"
COLLISION_GROUP = 3  # hidden by default in the viewer
_COMPILER = '<mujoco><compiler discardvisual="false" fusestatic="false"/></mujoco>'
_FOOT_IMPEDANCE = (0.015, 1.0, 0.014)  # soft at first touch, hard 14 mm in: it sinks about 1 cm
_FOOT_SPIN_FRICTION = (0.02, 0.01)  # m, twisting and rolling, of the flattened ball
_SLENDER = 4  # a box this many times longer than wide is a limb
_PAYLOAD_HALF_SIZE = (0.08, 0.06, 0.03)  # m
_GEOM = mujoco.mjtGeom


def build_model(
    description: Description, settings: SimSettings, rng: np.random.Generator
) -> mujoco.MjModel:
    """The sensors are the accelerometer and then the four feet's normal forces."""
    spec = mujoco.MjSpec.from_string(description.urdf.replace("</robot>", _COMPILER + "</robot>"))
    spec.compiler.inertiafromgeom = mujoco.mjtInertiaFromGeom.mjINERTIAFROMGEOM_FALSE
    spec.option.timestep = PHYSICS_STEP
    spec.option.gravity = (0, 0, -GRAVITY)
    # Circular cones, and friction stiff enough that a loaded foot does not creep.
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.impratio = 100
    spec.body(TRUNK).add_freejoint()
    for name in JOINT_NAMES:
        spec.joint(name).armature = description.armature
    _shape_contacts(spec)
    _add_sensors(spec, description)
    if settings.payload:
        _add_payload(spec, settings, description.payload_height)
    _add_backdrop(spec)
    for block in blocks(settings, rng):
        _add_block(spec, block, settings.start_yaw, rng)
    return spec.compile()


def _shape_contacts(spec: mujoco.MjSpec) -> None:
    for geom in spec.geoms:
        if not geom.contype:
            continue
        geom.group = COLLISION_GROUP
        geom.condim = 1  # only feet grip: a shin slides over the edge of a step
        width, _, length = geom.size
        if geom.type == _GEOM.mjGEOM_BOX and length > _SLENDER * width:
            # Capsules have no corners to catch, and are far cheaper to collide.
            geom.type, geom.size = _GEOM.mjGEOM_CAPSULE, (width, length - width, 0)
        if geom.parent.name.endswith("_foot"):
            geom.name = geom.parent.name
            geom.priority, geom.condim = 1, 6
            geom.friction[1:] = _FOOT_SPIN_FRICTION
            geom.solimp[:3] = _FOOT_IMPEDANCE


def _add_sensors(spec: mujoco.MjSpec, description: Description) -> None:
    def add(kind: mujoco.mjtSensor, body: str, radius: float) -> None:
        spec.body(body).add_site(name=body, size=[radius] * 3, group=COLLISION_GROUP)
        spec.add_sensor(type=kind, objtype=mujoco.mjtObj.mjOBJ_SITE, objname=body)

    add(mujoco.mjtSensor.mjSENS_ACCELEROMETER, "imu_link", 0.005)
    for leg in LEGS:
        add(mujoco.mjtSensor.mjSENS_TOUCH, f"{leg}_foot", 1.1 * description.foot_radius)


def _add_payload(spec: mujoco.MjSpec, settings: SimSettings, height: float) -> None:
    squares = np.square(_PAYLOAD_HALF_SIZE)
    body = spec.body(TRUNK).add_body(
        pos=(settings.payload_x, 0, height),
        ipos=(0, 0, 0),
        mass=settings.payload,
        inertia=settings.payload * (squares.sum() - squares) / 3,
        explicitinertial=True,
    )
    body.add_geom(
        type=_GEOM.mjGEOM_BOX,
        size=_PAYLOAD_HALF_SIZE,
        rgba=(0.75, 0.52, 0.25, 1),
        contype=0,
        conaffinity=0,
    )


def _add_block(spec: mujoco.MjSpec, block: Block, yaw: float, rng: np.random.Generator) -> None:
    x, y, z = block.centre
    cos, sin = math.cos(yaw), math.sin(yaw)
    quaternion = np.zeros(4)
    mujoco.mju_euler2Quat(quaternion, np.array([yaw, block.pitch, 0.0]), "zyx")
    shade = rng.uniform(0.85, 1.1)  # neighbours of one colour would hide their edges
    spec.worldbody.add_geom(
        type=_GEOM.mjGEOM_BOX,
        pos=(cos * x - sin * y, sin * x + cos * y, z),
        size=np.array(block.size) / 2,
        quat=quaternion,
        condim=1,
        rgba=(0.68 * shade, 0.63 * shade, 0.55 * shade, 1),
    )


def _add_backdrop(spec: mujoco.MjSpec) -> None:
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
    spec.worldbody.add_geom(type=_GEOM.mjGEOM_PLANE, size=(0, 0, 1), material="floor", condim=1)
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
    spec.stat.extent = 1.0
    spec.visual.headlight.ambient = (0.42, 0.42, 0.42)
    spec.visual.headlight.diffuse = (0.45, 0.45, 0.45)
    spec.visual.quality.shadowsize = 2048
    spec.visual.rgba.haze = (*horizon, 1)
