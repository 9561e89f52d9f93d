"""Closed-form kinematics of one leg, in the trunk frame.

Whatever a URDF's zeros and signs, a leg is taken in its own angles θ = sign (q − zero). The hip
rolls about an axis that points forward. Thigh and knee pitch about one that points left, so a
positive angle moves the foot back. At θ = 0 the leg hangs straight down.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from pendular_control.core.records import Record, array_field
from pendular_control.core.types import Array
from pendular_control.numerics.compiled import inner
from pendular_control.numerics.rotations import rotated
from pendular_control.numerics.vectors import Vec3, clamp, cross, store, vec


class LegGeometry(Record):
    hip: Array = array_field(3)
    roll_axis: Array = array_field(3)
    pitch_axis: Array = array_field(3)  # this and the next two are at θ = 0
    down: Array = array_field(3)
    offset: Array = array_field(
        3
    )  # from the hip to where the thigh's axis meets the plane in which the foot moves
    thigh: float  # lengths in that plane
    calf: float
    sign: Array = array_field(3)
    zero: Array = array_field(3)
    bend: float  # the sign of the knee's θ: −1 if the knee points backwards


class Links(NamedTuple):
    """A posed leg: the pitch axis, and the vectors along its three links."""

    axis: Vec3
    offset: Vec3
    thigh: Vec3
    calf: Vec3


@inner
def pose_leg(leg: LegGeometry, q: Vec3) -> Links:
    roll, pitch, knee = (q - leg.zero) * leg.sign
    about, sin, cos = vec(leg.roll_axis), math.sin(roll), math.cos(roll)
    axis = rotated(vec(leg.pitch_axis), about, sin, cos)
    down = rotated(vec(leg.down), about, sin, cos)
    back = cross(axis, down)
    thigh = leg.thigh * (math.cos(pitch) * down + math.sin(pitch) * back)
    calf = leg.calf * (math.cos(pitch + knee) * down + math.sin(pitch + knee) * back)
    return Links(axis, rotated(vec(leg.offset), about, sin, cos), thigh, calf)


@inner
def foot_position(leg: LegGeometry, links: Links) -> Vec3:
    """The centre of the foot."""
    return links.offset + links.thigh + links.calf + leg.hip


@inner
def write_jacobian(leg: LegGeometry, links: Links, jacobian: Array) -> None:
    """The 3 × 3 derivative of `foot_position` by q."""
    by_hip = cross(vec(leg.roll_axis), links.offset + links.thigh + links.calf)
    by_thigh, by_knee = cross(links.axis, links.thigh + links.calf), cross(links.axis, links.calf)
    for i in range(3):
        store(jacobian[i], Vec3(by_hip[i], by_thigh[i], by_knee[i]) * leg.sign)


@inner
def calf_angular_velocity(leg: LegGeometry, links: Links, dq: Vec3) -> Vec3:
    """Relative to the trunk."""
    roll, pitch, knee = dq * leg.sign
    return roll * vec(leg.roll_axis) + (pitch + knee) * links.axis


@inner
def foot_bias_acceleration(leg: LegGeometry, links: Links, dq: Vec3) -> Vec3:
    """J̇ q̇: the foot's acceleration relative to the trunk at constant joint speeds."""
    roll, pitch, knee = dq * leg.sign
    hip_rate = roll * vec(leg.roll_axis)
    total = cross(hip_rate, cross(hip_rate, links.offset))
    for link, pitch_rate in ((links.thigh, pitch), (links.calf, pitch + knee)):
        rate = hip_rate + pitch_rate * links.axis
        turning = pitch_rate * cross(hip_rate, links.axis)
        total = total + cross(turning, link) + cross(rate, cross(rate, link))
    return total


@inner
def joint_angles(leg: LegGeometry, foot: Vec3, lower: Vec3, upper: Vec3) -> Vec3:
    """Inverse kinematics. A foot out of reach gives a near pose within the limits."""
    about, axis, place = vec(leg.roll_axis), vec(leg.pitch_axis), foot - leg.hip
    # The foot lies in the leg's plane: across cos θ + above sin θ = aside.
    along = (about @ axis) * about
    aside, across = axis @ vec(leg.offset) - along @ place, (axis - along) @ place
    above = min(cross(about, axis) @ place, -abs(aside))  # level with the hip, it would flip over
    below = math.sqrt(max(across**2 + above**2 - aside**2, 1e-4))
    roll = math.atan2(across, -above) - math.atan2(aside, below)

    lifted = cross(about, axis) @ place - above
    reach = place - lifted * cross(about, axis)
    reach = rotated(reach, about, -math.sin(roll), math.cos(roll)) - leg.offset
    down, back = reach @ vec(leg.down), reach @ cross(axis, vec(leg.down))
    cosine = (down**2 + back**2 - leg.thigh**2 - leg.calf**2) / (2 * leg.thigh * leg.calf)
    knee = leg.bend * math.acos(clamp(cosine, -1.0, 1.0))
    knee = (clamp(leg.zero[2] + leg.sign[2] * knee, lower[2], upper[2]) - leg.zero[2]) * leg.sign[2]
    lead = math.atan2(leg.calf * math.sin(knee), leg.thigh + leg.calf * math.cos(knee))
    q = Vec3(roll, math.atan2(back, down) - lead, knee) * leg.sign + leg.zero
    return Vec3(clamp(q[0], lower[0], upper[0]), clamp(q[1], lower[1], upper[1]), q[2])
