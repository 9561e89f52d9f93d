"""Where a sensor sits on the trunk."""

from __future__ import annotations

import numpy as np
from scipy.spatial.transform import Rotation

from pendular_control.core.errors import InputError
from pendular_control.core.settings.terrain import TerrainSettings
from pendular_control.core.types import Array
from pendular_control.model.robot_model import RobotModel

# Columns: an optical frame's right, down and forward, in one that has x forward and z up (REP 103).
OPTICAL_AXES = np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])


def camera_pose(settings: TerrainSettings) -> Array:
    """The 4 × 4 pose in the trunk of a frame that has x along the camera's axis."""
    pose, s = np.eye(4), settings
    angles = s.camera_roll, s.camera_pitch, s.camera_yaw
    pose[:3, :3] = Rotation.from_euler("xyz", angles).as_matrix()
    pose[:3, 3] = s.camera_x, s.camera_y, s.camera_z
    return pose


class Mountings:
    """The frames that a cloud may be in: the camera's, and the links fixed to the trunk."""

    def __init__(self, settings: TerrainSettings, model: RobotModel, prefix: str = "") -> None:
        """`settings` are fitted to the robot. A link of the URDF goes before them."""
        camera = camera_pose(settings)
        if settings.camera_frame.endswith("optical_frame"):
            camera[:3, :3] = camera[:3, :3] @ OPTICAL_AXES
        self._poses = {settings.camera_frame: camera, **model.skeleton.trunk.poses}
        self._prefix = prefix

    def pose(self, frame: str) -> Array:
        """A frame's 4 × 4 pose in the trunk. Raises `InputError` for an unknown one."""
        pose = self._poses.get(frame.removeprefix(self._prefix), self._poses.get(frame))
        if pose is None:
            raise InputError(
                f"the frame {frame[:80]!r} is unknown; it must be terrain.camera_frame or a link "
                f"fixed to the trunk: {', '.join(self._poses)}"
            )
        return pose
