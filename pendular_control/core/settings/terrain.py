"""Settings of the depth camera, its map, and walking by it."""

from __future__ import annotations

from dataclasses import dataclass

from pendular_control.core.settings.declare import choice, number, sized, switch


@dataclass(frozen=True)
class TerrainSettings:
    """The depth camera and its map. Without scans, none of this has any effect."""

    use_map: bool = switch(True, "Walk by the map when there is one. If false, walk blind.")
    max_step: float = sized(0.26, 0.05, 0.35, "m", "A higher step is a wall, and a deeper a cliff.")
    max_gap: float = sized(0.34, 0.1, 0.4, "m", "The widest gap to step across.")
    timeout: float = number(0.5, 0.1, 5, "s", "Age of the last good scan at which the robot slows.")
    blind_speed: float = sized(0.4, 0, 5, "m/s", "Top speed while there are no good scans.")
    memory: float = number(
        20.0, 1, 3600, "s", "Time after which unseen ground is forgotten, unless it is underfoot."
    )
    camera_topic: str = choice("points", (), "The topic of the camera's clouds.", live=False)
    camera_reliable: bool = switch(
        True,
        "Subscribe to the clouds reliably. False suits a best-effort driver.",
        live=False,
    )
    camera_frame: str = choice(
        "camera_optical_frame", (), "The camera's frame, if the URDF does not have it.", live=False
    )
    camera_x: float = sized(
        0.3, -0.6, 0.6, "m", "How far ahead of the trunk's origin the camera is.", live=False
    )
    camera_y: float = sized(
        0.0, -0.3, 0.3, "m", "How far to the left of the trunk's origin the camera is.", live=False
    )
    camera_z: float = sized(
        0.03, -0.2, 0.6, "m", "How far above the trunk's origin the camera is.", live=False
    )
    camera_roll: float = number(
        0.0, -3.2, 3.2, "rad", "The camera's turn about its own axis.", live=False
    )
    camera_pitch: float = number(
        0.61, -1.6, 1.6, "rad", "How far the camera looks down.", live=False
    )
    camera_yaw: float = number(0.0, -3.2, 3.2, "rad", "How far the camera looks left.", live=False)
