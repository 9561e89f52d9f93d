"""A body over a foot that lies flat: its centre of pressure, and the gap to a pendulum."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from pendular_control.centroidal import virtual_pivot
from pendular_control.core.constants import GRAVITY
from pendular_control.core.errors import InputError
from pendular_control.core.types import Array
from pendular_control.planar_leg.human import Trunk
from pendular_control.planar_leg.leg import PlanarLeg
from pendular_control.planar_leg.motion import Motion

_FLAT = np.pi / 2  # the foot's angle from hanging when it points forward along the floor
_MAX_MEAN_PITCH = np.radians(60)  # a trunk that leans more on average betrays another convention


@dataclass(frozen=True, eq=False)
class Stance:
    """Series over a motion. Points and forces are (x, z), from the ankle, which is on the floor."""

    time: Array
    skeleton: Array  # (T, 5, 2) m: toe, ankle, knee, hip and the trunk's centre of mass
    mass: float  # kg, of leg and trunk
    com: Array  # (T, 2) m
    ground_force: Array  # (T, 2) N
    hdot: Array  # (T,) N m about the centre of mass, anticlockwise
    centre_of_pressure: Array  # (T,) m ahead of the ankle
    pivot: Array  # (T,) m, where the line of the ground force through the centre of mass lands
    # (T, 3) N m at hip, knee and ankle, with the signs of q
    joint_torque: Array = field(default_factory=lambda: np.empty((0, 3)))

    @property
    def gap(self) -> Array:
        """Centre of pressure less pivot in m. It equals Ḣ / F_z, and is zero for a pendulum."""
        return self.centre_of_pressure - self.pivot

    @property
    def pendulum_acceleration(self) -> Array:
        """(g / h) (c − CoP): what an inverted pendulum would do over the same path, in m/s²."""
        return GRAVITY * (self.com[:, 0] - self.centre_of_pressure) / self.com[:, 1]


def analyse_stance(leg: PlanarLeg, trunk: Trunk, motion: Motion) -> Stance:
    """Find the ground's force and moment from the motion of the links (Newton and Euler).

    With the foot fixed, the ankle, knee and hip angles place the shank, thigh and trunk in turn.
    """
    # Columns: foot, shank, thigh, trunk. Each is the link's angle from hanging straight down.
    angle, rate, spin = (
        -np.insert(series[:, ::-1].cumsum(axis=1), 0, 0.0, axis=1)
        for series in (motion.q, motion.dq, motion.ddq)
    )
    angle += _FLAT
    pitch = np.arccos(np.cos(angle[:, 3])).mean()
    if pitch > _MAX_MEAN_PITCH:
        raise InputError(
            f"with the foot flat, these angles lean the trunk {np.degrees(pitch):.0f}° on average; "
            "standing is hip 0, knee 0, ankle +90°, and a bent knee is negative"
        )
    # As complex numbers x + iz: a unit step up each link, and that step's acceleration.
    up = 1j * np.exp(1j * angle)
    up_acceleration = (1j * spin - rate**2) * up
    (thigh, shank, foot), (thigh_com, shank_com, foot_com) = leg.lengths, leg.com_offsets
    to_centres = np.array(
        [
            (-foot_com, 0, 0, 0),
            (0, shank - shank_com, 0, 0),
            (0, shank, thigh - thigh_com, 0),
            (0, shank, thigh, trunk.com_offset),
        ]
    )
    to_joints = np.array(
        [(-foot, 0, 0, 0), (0, 0, 0, 0), (0, shank, 0, 0), (0, shank, thigh, 0), to_centres[3]]
    )
    masses = np.append(leg.masses[::-1], trunk.mass)
    centres = up @ to_centres.T
    loads = masses * (up_acceleration @ to_centres.T + 1j * GRAVITY)
    com, force = centres @ masses / masses.sum(), loads.sum(axis=1)
    for bad, problem in (
        (com.imag <= 0, "the centre of mass is under the floor"),
        (force.imag <= 0, "the floor would have to pull on the foot; noisy angles need --cutoff"),
    ):
        if bad.any():
            raise InputError(f"at {motion.time[bad.argmax()]:.6g} s {problem}")
    rotary = spin * np.append(leg.inertias[::-1], trunk.inertia)
    joints = up @ to_joints.T

    def moment(about: np.ndarray, lowest: int = 0) -> Array:
        """What moves the links from `lowest` upwards, as a moment about a point."""
        return (((centres - about[:, None]).conj() * loads).imag + rotary)[:, lowest:].sum(axis=1)

    return Stance(
        time=motion.time,
        skeleton=_plane(joints),
        mass=float(masses.sum()),
        com=_plane(com),
        ground_force=_plane(force),
        hdot=moment(com),
        centre_of_pressure=moment(joints[:, 1]) / force.imag,
        pivot=virtual_pivot(*(np.insert(_plane(v), 1, 0.0, axis=1) for v in (com, force)))[:, 0],
        # A joint's torque acts on the link below it, and its reaction moves all that is above.
        joint_torque=-np.column_stack([moment(joints[:, link], link) for link in (3, 2, 1)]),
    )


def vault_motion(leg: PlanarLeg) -> Motion:
    """The flat-footed part of a slow step, in which the hip passes over the foot. Not measured."""
    thigh, shank, foot = leg.lengths
    # Time is in units of the leg's own pendulum, so that the motion suits a leg of any size.
    phase = np.linspace(-0.7, 0.7, 141)
    time = (phase - phase[0]) * np.sqrt((thigh + shank) / GRAVITY)
    hip_x = foot * (0.35 + 0.3 * phase) + 0.15 * (thigh + shank) * np.sinh(phase)
    knee = -np.radians(12 - 4 * np.sin(2 * phase))
    pitch = -np.radians(3 + 0.5 * np.sin(2.5 * phase))
    reach = shank + thigh * np.exp(-1j * knee)  # from ankle to hip, relative to the shank
    shank_angle = -np.arcsin(np.clip(hip_x / np.abs(reach), -1, 1)) - np.angle(reach)
    hip = shank_angle - knee - pitch
    return Motion.from_samples(time, np.column_stack([hip, knee, _FLAT - shank_angle]))


def _plane(points: np.ndarray) -> Array:
    return np.stack([points.real, points.imag], axis=-1)
