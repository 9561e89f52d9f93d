"""A robot's figures, from its URDF and from the keywords that mend it."""

from __future__ import annotations

import math
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from pendular_control.core.arguments import finite_array, positive, vector
from pendular_control.core.constants import GRAVITY
from pendular_control.core.errors import InputError, InputWarning
from pendular_control.core.scale import Scale
from pendular_control.core.types import Array
from pendular_control.model import inertias, poses
from pendular_control.model.leg_frames import leg_frame
from pendular_control.model.legs import LegGeometry
from pendular_control.model.skeleton import find_skeleton
from pendular_control.model.urdf import parse_urdf

# A Go1's leg, the height of its hips over its feet's centres, and its mass.
REFERENCE_LEG, REFERENCE_DROP, REFERENCE_MASS = 0.426, 0.2648, 12.743
# What a robot of that size is taken to have, unless it is told.
FOOT_RADIUS, ARMATURE, PAYLOAD_HEIGHT = 0.02, 0.005, 0.09  # m, kg m², m
_PER_JOINT = (
    "home",
    "lying",
    "torque_limit",
    "speed_limit",
    "armature",
    "command_lower",
    "command_upper",
)
TEXT_KEYWORDS = ("imu", "locked", "inertias")
KEYWORDS = (*_PER_JOINT, "foot_radius", "foot_position", "payload_height", *TEXT_KEYWORDS)
# Radians that a joint turns in the pendulum's time √(h/g). Vendors' joints have 1.6 or more. A Go1
# trots at 0.5 m/s with 0.49, and trips its guard with 0.33.
_DOUBTFUL_SPEED, _LEAST_SPEED = 1.0, 0.45


def _checked(name: str, value: Any) -> Any:
    """A keyword's value, as JSON would hold it."""
    if name not in KEYWORDS:
        raise InputError(f"{name} is no keyword; they are {', '.join(KEYWORDS)}")
    if name in _PER_JOINT:
        array = finite_array(name, value).ravel()
        if len(array) not in (1, 3, 12):
            raise InputError(f"{name} needs 12 numbers, or 3 for every leg, or 1; not {len(array)}")
        if name == "armature" and array.min() < 0:
            raise InputError("armature must not be negative")
        return np.resize(array, 12).tolist()
    if name == "foot_position":
        return vector(name, value).tolist()
    if name == "inertias":
        if not (isinstance(value, str) and value in inertias.CHOICES):
            raise InputError(f"inertias must be {' or '.join(inertias.CHOICES)}, not {value!r}")
        return value
    if name == "locked":
        return [str(item) for item in np.ravel(value)]
    return str(value) if name == "imu" else positive(name, value)


def _rating(keyword: str, attribute: str, values: Array, names: tuple[str, ...]) -> Array:
    for name, value in zip(names, values, strict=True):
        if not value > 0:
            raise InputError(
                f"joint {name} has no positive {attribute} limit; give the keyword {keyword}"
            )
    return values


def _check_speeds(speed: Array, drop: float, names: tuple[str, ...]) -> None:
    """CAD exporters and templates leave a placeholder, such as 1 rad/s."""
    usual, slowest = math.sqrt(GRAVITY / drop), speed.argmin()
    flaw = f"joint {names[slowest]} has a velocity limit of {speed[slowest]:g} rad/s"
    cure = "give the motor's speed as the keyword speed_limit"
    if speed[slowest] < _LEAST_SPEED * usual:
        raise InputError(f"{flaw}, and a step needs {_LEAST_SPEED * usual:.2g} or more; {cure}")
    if speed[slowest] < _DOUBTFUL_SPEED * usual:
        warnings.warn(f"{flaw}, which allows only a slow walk; {cure}", InputWarning, stacklevel=1)


def read_figures(text: bytes | str, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of a `RobotModel`."""
    told = {name: _checked(name, value) for name, value in keywords.items() if value is not None}
    urdf = parse_urdf(text)
    skeleton = find_skeleton(
        urdf, told.get("locked", ()), told.get("imu"), told.get("foot_position")
    )
    skeleton = inertias.with_sound_inertias(skeleton, told.get("inertias"))
    joints = [joint for leg in skeleton.legs for joint in leg.joints]
    names = tuple(joint.name for joint in joints)
    mass = skeleton.trunk.mass + sum(part.mass for leg in skeleton.legs for part in leg.parts)

    def per_joint(attribute: str, keyword: str = "") -> Array:
        return np.array(told.get(keyword, [getattr(joint, attribute) for joint in joints]))

    torque = _rating("torque_limit", "effort", per_joint("effort", "torque_limit"), names)
    speed = _rating("speed_limit", "velocity", per_joint("speed", "speed_limit"), names)
    lower, upper = per_joint("lower"), per_joint("upper")
    homes = np.reshape(told["home"], (4, 3)) if "home" in told else [None] * 4
    limits = zip((-1, 1, -1, 1), lower.reshape(4, 3), upper.reshape(4, 3), homes, strict=True)
    legs = LegGeometry.new(4)
    for side, (leg, more) in enumerate(zip(skeleton.legs, limits, strict=True)):
        legs[side] = leg_frame(leg, *more)
    least, most = poses.workspace(legs)
    lower, upper = np.where(lower < upper, (lower, upper), (least - math.tau, most + math.tau))
    least = np.max([lower, least, told.get("command_lower", least)], axis=0)
    most = np.min([upper, most, told.get("command_upper", most)], axis=0)
    for index in np.flatnonzero(least >= most):
        raise InputError(
            f"the limits of joint {names[index]} leave a leg no pose to stand in; check home"
        )
    home = (
        np.array(told["home"])
        if "home" in told
        else poses.choose_home(legs, least, most, torque, mass)
    )
    poses.check_home(legs, home, (lower, upper, torque), mass, names)

    drop = (legs["hip"][:, 2] - poses.feet_at(legs, home)[:, 2]).mean()
    if "speed_limit" not in told:
        _check_speeds(speed, drop, names)
    length = (legs["thigh"] + legs["calf"]).mean()
    ratios = length / REFERENCE_LEG, math.sqrt(drop / REFERENCE_DROP), mass / REFERENCE_MASS
    scale = Scale(*(float(f"{ratio:.3g}") for ratio in ratios))
    radius = skeleton.legs[0].foot_radius or FOOT_RADIUS * scale.length
    return {
        "name": urdf.name,
        "urdf": urdf.text,
        "keywords": told,
        "skeleton": skeleton,
        "legs": legs,
        "joint_names": names,
        "mass": mass,
        "scale": scale,
        "lower": lower,
        "upper": upper,
        "command_lower": least,
        "command_upper": most,
        "torque_limit": torque,
        "speed_limit": speed,
        "damping": per_joint("damping"),
        "dry_friction": per_joint("friction"),
        "armature": np.array(told.get("armature", np.full(12, ARMATURE * scale.of("kg m²")))),
        "home": home,
        "lying": np.array(told.get("lying", poses.choose_lying(legs, least, most))),
        "foot_radius": told.get("foot_radius", radius),
        "payload_height": told.get("payload_height", PAYLOAD_HEIGHT * scale.length),
    }
