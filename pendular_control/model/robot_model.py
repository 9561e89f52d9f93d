"""Which robot it is: all that the controller, the guard and the simulator know of its body."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pendular_control.core.constants import GRAVITY
from pendular_control.core.errors import InputError
from pendular_control.core.files import read_text
from pendular_control.core.records import Record, Records, array_field, copy_fields
from pendular_control.core.scale import Scale
from pendular_control.core.types import Array
from pendular_control.model import poses
from pendular_control.model.figures import read_figures
from pendular_control.model.legs import LegGeometry
from pendular_control.model.skeleton import Skeleton

MAX_URDF_BYTES = 10_000_000
_LIFTING_BEND = 0.23  # rad, halfway through a step's lift


class Ratios(Record):
    """As a `Scale` has them."""

    length: float
    time: float
    mass: float
    speed: float
    torque: float


class Robot(Record):
    """What kernels need of a `RobotModel`, by the same names."""

    legs: Records[LegGeometry] = array_field(4)
    mass: float
    height: float
    foot_radius: float
    payload_height: float
    imu_position: Array = array_field(3)
    imu_rotation: Array = array_field(3, 3)
    command_lower: Array = array_field(12)
    command_upper: Array = array_field(12)
    torque_limit: Array = array_field(12)
    speed_limit: Array = array_field(12)
    damping: Array = array_field(12)
    dry_friction: Array = array_field(12)
    scale: Ratios


@dataclass(frozen=True, eq=False)
class RobotModel:
    """A quadruped. Arrays are per joint, with the URDF's zeros and signs. Do not change them."""

    name: str
    urdf: str
    keywords: Mapping[str, Any]  # those of `from_urdf` that were given, as JSON holds them
    skeleton: Skeleton
    legs: Records[LegGeometry]
    joint_names: tuple[str, ...]  # front right, front left, rear right, rear left; from the trunk
    mass: float
    scale: Scale
    lower: Array  # rad, mechanical stops
    upper: Array
    command_lower: Array  # rad, the targets that are allowed
    command_upper: Array
    torque_limit: Array  # N m
    speed_limit: Array  # rad/s
    damping: Array  # N m s/rad
    dry_friction: Array  # N m
    armature: Array  # kg m², the rotor as seen from the joint
    home: Array  # rad, standing
    lying: Array  # rad, folded on the ground
    foot_radius: float
    payload_height: float  # m above the trunk origin at which a load is taken to sit

    @classmethod
    def from_urdf(
        cls,
        path: str | PathLike[str],
        home: ArrayLike | None = None,
        torque_limit: ArrayLike | None = None,
        speed_limit: ArrayLike | None = None,
        foot_radius: float | None = None,
        **more: Any,
    ) -> RobotModel:
        """Read a URDF. The keywords of docs/robots.md mend what it lacks or gets wrong."""
        given = {"home": home, "torque_limit": torque_limit, "speed_limit": speed_limit}
        try:
            text = read_text(Path(path).expanduser(), MAX_URDF_BYTES)
            return cls.from_text(text, given | {"foot_radius": foot_radius} | more)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    @classmethod
    def from_text(cls, urdf: bytes | str, keywords: Mapping[str, Any]) -> RobotModel:
        """The same from a URDF's content."""
        return cls(**read_figures(urdf, keywords))

    @cached_property
    def home_feet(self) -> Array:
        """The centres of the feet in the trunk at `home`, shape (4, 3)."""
        return poses.feet_at(self.legs, self.home)

    @cached_property
    def height(self) -> float:
        """Of the trunk's origin above the ground at `home`."""
        return float(self.foot_radius - self.home_feet[:, 2].mean())

    @cached_property
    def leg_length(self) -> float:
        return float((self.legs["thigh"] + self.legs["calf"]).mean())

    @cached_property
    def half_length(self) -> float:
        """Half the distance from the rear feet to the front ones at `home`."""
        return float(self.home_feet[:, 0] @ (1, 1, -1, -1) / 4)

    @cached_property
    def half_width(self) -> float:
        return float(self.home_feet[:, 1] @ (-1, 1, -1, 1) / 4)

    @cached_property
    def drop(self) -> float:
        """The height of the hips over the centres of the feet at `home`."""
        return float((self.legs["hip"] - self.home_feet)[:, 2].mean())

    @cached_property
    def pendulum_time(self) -> float:
        """√(h / g)."""
        return math.sqrt(self.drop / GRAVITY)

    @cached_property
    def knee_lever(self) -> float:
        """Metres by which a radian of the knee shortens a leg that is a little above `home`."""
        thigh, calf = self.legs["thigh"], self.legs["calf"]
        knee = np.abs(poses.to_own(self.legs, self.home)[:, 2]) + _LIFTING_BEND
        length = np.sqrt(thigh**2 + calf**2 + 2 * thigh * calf * np.cos(knee))
        return float((thigh * calf * np.sin(knee) / length).min())

    @property
    def imu_position(self) -> Array:
        """In the trunk."""
        return self._imu_pose[:3, 3]

    @property
    def imu_rotation(self) -> Array:
        """From the IMU's frame to the trunk's."""
        return self._imu_pose[:3, :3]

    @property
    def _imu_pose(self) -> Array:
        return self.skeleton.trunk.poses[self.skeleton.imu_link]

    @cached_property
    def record(self) -> Records[Robot]:
        """The figures that kernels need."""
        record = Robot.new()
        copy_fields(record[0], self, but="scale")
        copy_fields(record[0].scale, self.scale)
        return record

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_text, (self.urdf, self.keywords)
