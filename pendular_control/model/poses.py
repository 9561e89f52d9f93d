"""The poses of a robot whose description gives none, and whether it can bear them."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from pendular_control.core.constants import GRAVITY
from pendular_control.core.errors import InputError
from pendular_control.core.records import Records
from pendular_control.core.types import Array
from pendular_control.model.legs import LegGeometry, foot_position, pose_leg, write_jacobian
from pendular_control.numerics.vectors import vec

# A leg's own angles that a target may have, whatever its stops allow: a straight knee is singular.
HIP_RANGE, THIGH_RANGE, KNEE_RANGE = 1.2, 4.2, (0.4, 2.8)  # rad
CROUCHES = np.linspace(1.7, 0.9, 9)  # rad of knee, from the usual to the straightest
TROT_SHARE = 0.55  # of a motor's torque that carrying the robot on two legs should take
ROOM = 0.3  # rad that a standing joint keeps from its stops, where they allow it


def to_joints(legs: Records[LegGeometry], own: Array) -> Array:
    """Twelve joint angles from the legs' own angles, shape (4, 3)."""
    return np.ravel(legs["zero"] + legs["sign"] * own)


def to_own(legs: Records[LegGeometry], q: Array) -> Array:
    """The inverse of `to_joints`."""
    return np.asarray(legs["sign"] * (q.reshape(4, 3) - legs["zero"]))


def workspace(legs: Records[LegGeometry]) -> tuple[Array, Array]:
    """The least and the greatest joint angles that make sense for a leg."""
    bend = legs["bend"][:, None]
    ends = [
        to_joints(legs, np.c_[np.full((4, 2), (s * HIP_RANGE, s * THIGH_RANGE)), bend * knee])
        for s, knee in zip((-1, 1), KNEE_RANGE, strict=True)
    ]
    return np.minimum(*ends), np.maximum(*ends)


def crouched(legs: Records[LegGeometry], knee: Array | float, lean: float = 0.0) -> Array:
    """The knees bent by `knee`, and each foot under its thigh's joint, or `lean` rad from there."""
    bent = legs["bend"] * knee
    lead = np.arctan2(legs["calf"] * np.sin(bent), legs["thigh"] + legs["calf"] * np.cos(bent))
    return to_joints(legs, np.c_[np.zeros(4), legs["bend"] * lean - lead, bent])


def feet_at(legs: Records[LegGeometry], q: Array) -> Array:
    """The centres of the feet in the trunk, shape (4, 3)."""
    return np.array(
        [foot_position(leg, pose_leg(leg, vec(q, 3 * i))) for i, leg in enumerate(legs)]
    )


def standing_torques(legs: Records[LegGeometry], q: Array, mass: float) -> Array:
    """The size of each joint's torque with a quarter of the weight on each foot."""
    jacobians = np.zeros((4, 3, 3))
    for index, leg in enumerate(legs):
        write_jacobian(leg, pose_leg(leg, vec(q, 3 * index)), jacobians[index])
    return np.abs(jacobians[:, 2]).ravel() * mass * GRAVITY / 4


def choose_home(
    legs: Records[LegGeometry], lower: Array, upper: Array, torque: Array, mass: float
) -> Array:
    """The deepest usual crouch that is clear of the stops, and easy to trot in."""

    def flaw(pose: Array) -> float:
        strain = (2 * standing_torques(legs, pose, mass) / torque)[2::3].max() - TROT_SHARE
        cramp = ROOM - np.minimum(pose - lower, upper - pose).min()
        return max(strain, 0.0) + 3 * max(cramp, 0.0)

    return np.clip(min((crouched(legs, knee) for knee in CROUCHES), key=flaw), lower, upper)


def choose_lying(legs: Records[LegGeometry], lower: Array, upper: Array) -> Array:
    """Folded as far as every knee goes, with the feet a little to the side away from the knees."""
    knee = np.abs([to_own(legs, limit)[:, 2] for limit in (lower, upper)]).max(axis=0).min()
    return np.clip(crouched(legs, knee, lean=0.1), lower, upper)


def check_home(
    legs: Records[LegGeometry],
    home: Array,
    limits: tuple[Array, Array, Array],
    mass: float,
    names: Sequence[str],
) -> None:
    """Raise `InputError` unless the robot can stand at `home`."""
    lower, upper, torque = limits
    own, needed = to_own(legs, home), standing_torques(legs, home, mass)
    drop = legs["hip"][:, 2] - feet_at(legs, home)[:, 2]
    for j, name in enumerate(names):
        if not lower[j] <= home[j] <= upper[j]:
            raise InputError(
                f"home puts joint {name} at {home[j]:g} rad, outside {lower[j]:g} to {upper[j]:g}"
            )
        if j % 3 == 2 and not KNEE_RANGE[0] < abs(math.remainder(own[j // 3, 2], math.tau)):
            raise InputError(f"joint {name} is straight; bend it with the keyword home")
        if drop[j // 3] < 0.3 * (legs["thigh"] + legs["calf"])[j // 3]:
            raise InputError(
                f"the foot of joint {name} is not under its hip; mend the keyword home"
            )
        if needed[j] > torque[j]:
            raise InputError(
                f"joint {name} is too weak to stand: it needs {needed[j]:.3g} N m and has "
                f"{torque[j]:.3g}; mend that with the keyword torque_limit, or a straighter home"
            )
