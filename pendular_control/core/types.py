"""What flows from the robot through the stages and back.

SI units. Per-leg and per-joint arrays follow `LEGS` and the model's `joint_names`. Vectors are in
`odom` unless their name or comment says otherwise. No stage changes an array once it is handed out.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from enum import IntEnum
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pendular_control.core.errors import InputError
from pendular_control.core.records import Packed, array_field, packed

Array = NDArray[np.float64]


def _per_joint() -> Any:
    return field(default_factory=lambda: np.zeros(12))


_SENSOR_SIZES = (
    ("joint_position", 12, True),
    ("joint_velocity", 12, True),
    ("angular_velocity", 3, True),
    ("linear_acceleration", 3, True),
    ("joint_torque", 12, False),
    ("orientation_xyzw", 4, False),
    ("foot_force", 4, False),
)


@dataclass(slots=True, kw_only=True)
class Sensors:
    """One sample of what a robot senses. A wrong shape raises; a NaN is the estimator's to skip."""

    time: float  # s, any epoch
    joint_position: Array
    joint_velocity: Array
    joint_torque: Array | None = None
    orientation_xyzw: Array | None = None  # IMU to world
    angular_velocity: Array  # IMU frame
    linear_acceleration: Array  # IMU frame, +9.81 on z at rest
    foot_force: Array | None = None  # roughly newtons, badly calibrated

    def __post_init__(self) -> None:
        try:
            self.time = float(self.time)
        except (TypeError, ValueError):
            raise InputError(f"Sensors.time must be a number, not {self.time!r}") from None
        for name, size, required in _SENSOR_SIZES:
            given = getattr(self, name)
            if given is None and not required:
                continue
            try:
                value = np.array(given, dtype=np.float64)
            except (TypeError, ValueError):
                raise InputError(f"Sensors.{name} must be {size} numbers, not {given!r}") from None
            if value.shape != (size,):
                raise InputError(f"Sensors.{name} must have shape ({size},), not {value.shape}")
            setattr(self, name, value)


@dataclass(frozen=True, slots=True)
class Command:
    """What the user wants. Values may jump or be too large: the planner clamps and ramps them."""

    vx: float = 0.0  # m/s, heading frame
    vy: float = 0.0
    yaw_rate: float = 0.0  # rad/s
    gait: str = "trot"
    height: float = 0.0  # m above the usual body height
    roll: float = 0.0  # rad, on top of the posture that suits the ground
    pitch: float = 0.0
    hdot: tuple[float, float, float] | None = None  # Ḣ_task in N m, heading frame

    def __post_init__(self) -> None:
        if self.hdot is not None:
            parts = tuple(self.hdot) if np.iterable(self.hdot) else ()
            if len(parts) != 3 or not all(isinstance(x, Real) and math.isfinite(x) for x in parts):
                raise InputError(f"Command.hdot must be three finite numbers, not {self.hdot!r}")
            object.__setattr__(self, "hdot", tuple(map(float, parts)))
        for name in ("vx", "vy", "yaw_rate", "height", "roll", "pitch"):
            value = getattr(self, name)
            if not isinstance(value, Real) or not math.isfinite(value):
                raise InputError(f"Command.{name} must be a finite number, not {value!r}")
        if not isinstance(self.gait, str):  # which names exist depends on the planner's settings
            raise InputError(f"Command.gait must be the name of a gait, not {self.gait!r}")


@dataclass(slots=True)
class JointCommand:
    """Each motor applies torque + kp (position − q) + kd (velocity − q̇)."""

    time: float = 0.0  # stamp of the sample that this answers
    position: Array = _per_joint()
    velocity: Array = _per_joint()
    kp: Array = _per_joint()
    kd: Array = _per_joint()
    torque: Array = _per_joint()
    # What the running behaviour declares to the guard. Zero leaves each to the guard's settings.
    tilt: float = 0.0  # rad
    effort: float = 0.0  # share of the rated torque

    @classmethod
    def damping(cls, time: float, kd: float, position: Array) -> JointCommand:
        """Viscous braking only. `position` has no gain, but must still be within the limits."""
        return cls(time=time, position=position.copy(), kd=np.full(12, kd))


@packed
@dataclass
class State(Packed):
    """The estimator's belief at one sample."""

    time: float = 0.0
    valid: bool = False  # false until the first usable sample
    position: Array = array_field(3)  # of the trunk origin
    velocity: Array = array_field(3)
    rotation: Array = field(default_factory=lambda: np.eye(3), metadata={"shape": (3, 3)})
    angular_velocity_body: Array = array_field(3)
    joint_position: Array = array_field(12)
    joint_velocity: Array = array_field(12)
    joint_torque: Array = array_field(12)  # zeros where the robot reports none
    foot_position: Array = array_field(4, 3)  # centres of the foot spheres
    foot_velocity: Array = array_field(4, 3)
    foot_force: Array = array_field(4, 3)  # ground on foot, from joint torques or foot sensors
    contact: Array = array_field(4)  # probability
    mass: float = 0.0  # payload included, as in the next four
    com: Array = array_field(3)
    com_velocity: Array = array_field(3)
    angular_momentum: Array = array_field(3)  # about the centre of mass
    inertia: Array = array_field(3, 3)  # about the centre of mass, joints locked
    ground_normal: Array = array_field(3)
    ground_point: Array = array_field(3)  # on the plane through the centres of planted feet
    ground_roughness: float = 0.0  # m by which recent steps missed that plane
    ground_friction: float = 0.0  # the coefficient that is believed safe
    payload: float = 0.0  # kg beyond the description
    payload_moment_body: Array = array_field(3)  # kg m, its first moment about the trunk origin
    joint_damping: Array = array_field(12)  # N m s/rad
    gyro_bias: Array = array_field(3)
    accel_bias: Array = array_field(3)
    pull: Array = array_field(3)  # N, a steady level force on the trunk, as from a leash
    carried: float = 0.0  # share of the weight that something other than the feet bears
    sensor_fault: int = 0  # zero, or a code of `core.sensor_faults`


class Mode(IntEnum):
    """What the whole-body controller is doing."""

    PASSIVE = 0
    STANDING_UP = 1
    STANDING = 2
    MOVING = 3
    LYING_DOWN = 4
    FAULT = 5
    LIFTED = 6
    JUMPING = 7
    RIGHTING = 8


@dataclass(frozen=True, slots=True)
class ControlStatus:
    """What the planner must know of the whole-body controller. It changes rarely."""

    mode: Mode = Mode.PASSIVE
    latency: float = 0.0  # s from a sample to the torque that answers it, as estimated
