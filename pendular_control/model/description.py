"""The figures of the robot, read from the one URDF that also feeds MuJoCo and RViz."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from xml.etree import ElementTree

import numpy as np

from pendular_control.core.constants import JOINT_NAMES, LEGS
from pendular_control.core.types import Array


@dataclass(frozen=True, eq=False)
class Description:
    """A quadruped whose hips turn about x, and thighs and calves about y. Arrays are per joint."""

    urdf: str
    mass: float
    lower: Array  # rad, mechanical stops
    upper: Array
    command_lower: Array  # rad, the targets that both the stops and the vendor's SDK allow
    command_upper: Array
    torque_limit: Array  # N m
    speed_limit: Array  # rad/s
    damping: Array  # N m s/rad
    dry_friction: Array  # N m
    armature: float  # kg m², the rotor as seen from the joint
    home: Array  # rad, standing
    lying: Array  # rad, folded on the ground
    hip_position: Array  # (4, 3) m, in the trunk
    thigh_offset: Array  # (4,) m along y from the hip, signed
    thigh_length: float
    calf_length: float
    foot_radius: float
    imu_position: Array  # (3,) m, in the trunk; its axes are the trunk's
    payload_height: float  # m above the trunk origin at which a load is taken to sit


@cache
def go1_description() -> Description:
    """The Unitree Go1. The result is shared, so leave its arrays unchanged."""
    urdf = (files("pendular_control.model") / "go1.urdf").read_text(encoding="utf-8")
    root = ElementTree.fromstring(urdf)

    def numbers(path: str, attribute: str) -> Array:
        return np.array(root.findall(path)[0].attrib[attribute].split(), dtype=float)

    def origin(joint: str) -> Array:
        return numbers(f"joint[@name='{joint}']/origin", "xyz")

    def per_joint(tag: str, attribute: str) -> Array:
        return np.concatenate(
            [numbers(f"joint[@name='{j}']/{tag}", attribute) for j in JOINT_NAMES]
        )

    def per_leg(attribute: str) -> Array:
        return np.tile(numbers("pendular", attribute), len(LEGS))

    lower, upper = per_joint("limit", "lower"), per_joint("limit", "upper")
    return Description(
        urdf=urdf,
        mass=sum(float(mass.attrib["value"]) for mass in root.iter("mass")),
        lower=lower,
        upper=upper,
        command_lower=np.maximum(lower, per_leg("command_lower")),
        command_upper=np.minimum(upper, per_leg("command_upper")),
        torque_limit=per_joint("limit", "effort"),
        speed_limit=per_joint("limit", "velocity"),
        damping=per_joint("dynamics", "damping"),
        dry_friction=per_joint("dynamics", "friction"),
        armature=numbers("pendular", "armature").item(),
        home=per_leg("home"),
        lying=per_leg("lying"),
        hip_position=np.array([origin(f"{leg}_hip_joint") for leg in LEGS]),
        thigh_offset=np.array([origin(f"{leg}_thigh_joint")[1] for leg in LEGS]),
        thigh_length=float(-origin("FR_calf_joint")[2]),
        calf_length=float(-origin("FR_foot_joint")[2]),
        foot_radius=numbers("link[@name='FR_foot']/collision/geometry/sphere", "radius").item(),
        imu_position=origin("imu_joint"),
        payload_height=numbers("pendular", "payload_height").item(),
    )
