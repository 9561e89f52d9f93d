"""`tf` and `tf_static`: where the trunk is, and where each of the robot's links is on it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from pendular_control.core.types import Array, State
from pendular_control.messages.cdr import PREAMBLE, STAMP_END, Writer, doubles, pack_stamp
from pendular_control.messages.frames import Frames
from pendular_control.model.robot_model import RobotModel
from pendular_control.model.urdf import parse_urdf
from pendular_control.numerics.rotations import xyzw_from_matrix

_POSE = 7  # a translation and an xyzw quaternion


class TransformList:
    """A `tf2_msgs/TFMessage` of fixed pairs of a parent and a child frame."""

    def __init__(self, pairs: Sequence[tuple[str, str]]) -> None:
        self._start, self._names = PREAMBLE + Writer(len(PREAMBLE)).count(len(pairs)).data, []
        offset = len(self._start)
        for parent, child in pairs:
            offset += STAMP_END - len(PREAMBLE)
            self._names.append(Writer(offset).string(parent).string(child).align(8).data)
            offset += len(self._names[-1]) + 8 * _POSE

    def encode(self, stamp: int, poses: Array) -> bytes:
        """One message, from a row of seven numbers for each pair."""
        time, numbers, size = pack_stamp(stamp)[len(PREAMBLE) :], doubles(poses), 8 * _POSE
        return self._start + b"".join(
            time + names + numbers[size * k : size * (k + 1)] for k, names in enumerate(self._names)
        )


def _row(pose: Array) -> Array:
    return np.r_[pose[:3, 3], Rotation.from_matrix(pose[:3, :3]).as_quat()]


class RobotTransforms:
    """The URDF's own tree, hung on the trunk. The footprint is on the ground below that.

    `odom_ground` is `odom`, raised to the footprint's height. It hangs on the footprint, so that it
    keeps to the ground whoever publishes `odom`.
    """

    def __init__(self, robot: RobotModel, frames: Frames, with_odom: bool = True) -> None:
        skeleton, self._sole, self._first = robot.skeleton, robot.foot_radius, int(not with_odom)
        joints = {joint.child: joint for joint in parse_urdf(robot.urdf).joints}
        moving = [joints.pop(part.name) for leg in skeleton.legs for part in leg.parts]
        fixed: dict[tuple[str, str], Any] = {}
        link = skeleton.trunk_link
        while link in joints:  # the links above the trunk hang on it instead
            joint = joints.pop(link)
            if joint.parent in skeleton.trunk.poses:
                fixed[link, joint.parent] = np.linalg.inv(joint.pose)
            link = joint.parent
        fixed |= {(joint.parent, joint.child): joint.pose for joint in joints.values()}
        on_trunk = skeleton.trunk.poses

        def hung(parent: str, child: str, pose: Array) -> tuple[tuple[str, str], Array]:
            """A footprint in the URDF gives way to ours, and the trunk takes what it carried."""
            if frames.of(parent) == frames.footprint and parent in on_trunk:
                parent, pose = skeleton.trunk_link, on_trunk[parent] @ pose
            return (frames.of(parent), frames.of(child)), _row(pose)

        self._fixed = dict(
            hung(*pair, pose)
            for pair, pose in fixed.items()
            if frames.of(pair[1]) != frames.footprint
        )
        legs = dict(hung(joint.parent, joint.child, joint.pose) for joint in moving)
        pairs = [
            (frames.odom, frames.base),
            (frames.base, frames.footprint),
            (frames.footprint, frames.odom_ground),
            *legs,
        ]
        self._list, self._poses = TransformList(pairs[self._first :]), np.zeros((15, _POSE))
        self._poses[3:] = list(legs.values())
        # Turned by θ, a quaternion q becomes q cos θ/2 + q · axis sin θ/2.
        self._unturned = self._poses[3:, 3:].copy()
        vector, scalar = self._unturned[:, :3], self._unturned[:, 3:]
        axes = np.array([joint.axis for joint in moving])
        self._turned = np.c_[scalar * axes + np.cross(vector, axes), -(vector * axes).sum(axis=1)]

    def encode_static(self, stamp: int) -> bytes:
        """`tf_static`."""
        return TransformList(list(self._fixed)).encode(stamp, np.array(list(self._fixed.values())))

    def encode(self, stamp: int, state: State) -> bytes:
        """`tf`."""
        poses, rotation, half = self._poses, state.rotation, state.joint_position[:, None] / 2
        x, y, z, w = xyzw = xyzw_from_matrix(rotation)
        poses[0, :3], poses[0, 3:] = state.position, xyzw
        normal = state.ground_normal
        above = ((state.position - state.ground_point) @ normal + self._sole) / (normal[2] or 1.0)
        yaw = math.atan2(rotation[1, 0], rotation[0, 0])
        s, c = math.sin(yaw / 2), math.cos(yaw / 2)
        poses[1, :3] = -above * rotation[2]
        poses[1, 3:] = -c * x - s * y, s * x - c * y, s * w - c * z, c * w + s * z
        east, north, cos, sin = *poses[0, :2], c * c - s * s, 2 * s * c
        poses[2] = -cos * east - sin * north, sin * east - cos * north, 0, 0, 0, -s, c
        poses[3:, 3:] = self._unturned * np.cos(half) + self._turned * np.sin(half)
        return self._list.encode(stamp, poses[self._first :])
