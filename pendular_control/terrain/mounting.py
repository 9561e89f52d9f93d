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
_DEPTH = "_depth_optical_frame"


def camera_pose(settings: TerrainSettings) -> Array:
    """The 4 × 4 pose in the trunk of a frame that has x along the camera's axis."""
    pose, s = np.eye(4), settings
    angles = s.camera_roll, s.camera_pitch, s.camera_yaw
    pose[:3, :3] = Rotation.from_euler("xyz", angles).as_matrix()
    pose[:3, 3] = s.camera_x, s.camera_y, s.camera_z
    return pose


def _optical(pose: Array) -> Array:
    turned = pose.copy()
    turned[:3, :3] = pose[:3, :3] @ OPTICAL_AXES
    return turned


class Mountings:
    """The frames that a cloud may be in: the camera's, and the links fixed to the trunk."""

    def __init__(self, settings: TerrainSettings, model: RobotModel, prefix: str = "") -> None:
        """`settings` are fitted to the robot. A link of the URDF goes before them."""
        camera = camera_pose(settings)
        if settings.camera_frame.endswith("optical_frame"):
            camera = _optical(camera)
        self._poses = {settings.camera_frame: camera, **model.skeleton.trunk.poses}
        self._prefix = prefix
        # A RealSense's driver names its own frames, and the vendor's URDF ends at <name>_link,
        # which is where the depth sensor is.
        links = {
            name: pose
            for name, pose in model.skeleton.trunk.poses.items()
            if name.endswith("_link")
        }
        self._cameras = {name.removesuffix("_link"): pose for name, pose in links.items()}
        self._unnamed = camera if settings.camera_frame == TerrainSettings.camera_frame else None

    def pose(self, frame: str) -> Array:
        """A frame's 4 × 4 pose in the trunk. Raises `InputError` for an unknown one."""
        pose = self._poses.get(frame.removeprefix(self._prefix), self._poses.get(frame))
        if pose is None and frame.endswith(_DEPTH):
            link = self._cameras.get(frame.removeprefix(self._prefix).removesuffix(_DEPTH))
            pose = self._unnamed if link is None else _optical(link)
        if pose is None:
            raise InputError(
                f"the frame {frame[:80]!r} is unknown; it must be terrain.camera_frame or a link "
                f"fixed to the trunk: {', '.join(self._poses)}"
            )
        return pose
