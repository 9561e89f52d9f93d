"""From a leg as its URDF has it to the leg's own angles, which `legs` works in."""

from __future__ import annotations

import math

import numpy as np
from scipy.spatial.transform import Rotation

from pendular_control.core.errors import InputError
from pendular_control.core.types import Array
from pendular_control.model.legs import LegGeometry
from pendular_control.model.skeleton import Leg

_SKEW = math.radians(3)  # by which the thigh's and the knee's axes may differ
_UP, _LEFT = np.array([0.0, 0.0, 1.0]), np.array([0.0, 1.0, 0.0])


def leg_frame(leg: Leg, side: float, lower: Array, upper: Array, home: Array | None) -> LegGeometry:
    """`side` is 1 for a left leg and −1 for a right one; a limit may be NaN."""
    hip, thigh_joint, knee = (part.origin for part in leg.parts)
    first, second, third = (leg.axis(index) for index in range(3))
    names = [joint.name for joint in leg.joints]
    if abs(first[0]) < 0.5 or abs(first @ second) > 0.5:
        raise InputError(
            f"joint {names[0]} must turn about the trunk's x axis, and {names[1]} across it"
        )
    if abs(second @ third) < math.cos(_SKEW):
        raise InputError(f"the axes of the joints {names[1]} and {names[2]} must be parallel")
    roll_axis = first * np.sign(first[0])
    # An angle may be off by whole turns. It is meant near this one.
    near = np.nan_to_num((lower + upper) / 2) if home is None else home

    def in_plane(vector: Array) -> Array:
        return np.asarray(vector - (vector @ second) * second)

    thigh, calf = in_plane(knee - thigh_joint), in_plane(leg.foot - knee)
    offset = leg.foot - thigh - calf - hip
    told = home is not None or upper[0] - lower[0] < math.tau
    hip_zero = _level_hip(first, second, offset, side, near[0], told)
    turn = Rotation.from_rotvec(hip_zero * first)
    pitch_axis = turn.apply(second) * np.sign(turn.apply(second) @ _LEFT)
    down = np.cross(pitch_axis, np.cross(pitch_axis, _UP))
    down /= np.linalg.norm(down)
    sign = np.sign([first[0], turn.apply(second) @ pitch_axis, turn.apply(third) @ pitch_axis])
    at_zero = [
        math.atan2(link @ np.cross(pitch_axis, down), link @ down)
        for link in turn.apply([thigh, calf])
    ]
    zero = np.array([hip_zero, -sign[1] * at_zero[0], -sign[2] * (at_zero[1] - at_zero[0])])
    zero += math.tau * np.round((near - zero) / math.tau)
    bent = sign[2] * (near[2] - zero[2])
    if home is None and not upper[2] - lower[2] < math.pi + 2 * abs(bent):
        bent = 0.0  # the limits allow either way
    geometry = LegGeometry.new()[0]
    geometry.hip = hip
    geometry.roll_axis = roll_axis
    geometry.pitch_axis = pitch_axis
    geometry.down = down
    geometry.offset = turn.apply(offset)
    geometry.thigh = float(np.linalg.norm(thigh))
    geometry.calf = float(np.linalg.norm(calf))
    geometry.sign = sign
    geometry.zero = zero
    geometry.bend = 1.0 if bent > 0 else -1.0
    return geometry


def _level_hip(
    about: Array, axis: Array, offset: Array, side: float, near: float, told: bool
) -> float:
    """The hip's angle at which the thigh's axis is level, and the leg is not upside down."""
    level = math.atan2(-axis[2], np.cross(about, axis)[2])
    level += math.pi * round((near - level) / math.pi)
    outward = Rotation.from_rotvec(level * about).apply(offset) @ (side * _LEFT - 0.5 * _UP)
    return level + math.pi * (not told and outward < -1e-6)
