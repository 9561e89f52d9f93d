"""A human leg and upper body, scaled from stature and mass.

Masses, centres of mass and radii of gyration are Dempster's (1955), and lengths are Drillis and
Contini's (1966), both as given in chapter 4 of D. A. Winter, Biomechanics and Motor Control of
Human Movement.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pendular_control.core.arguments import positive
from pendular_control.core.errors import InputError
from pendular_control.planar_leg.leg import PlanarLeg

HEIGHT, MASS = 1.75, 70.0  # m and kg of the default person
_TALLEST = 3.0  # m; anything more was typed in other units

# Length over stature; mass over body mass; centre of mass from the upper joint (for the trunk,
# from the hip) over length; radius of gyration about that centre over length.
_THIGH = (0.245, 0.100, 0.433, 0.323)
_SHANK = (0.246, 0.0465, 0.433, 0.302)
_FOOT = (0.152, 0.0145, 0.50, 0.475)
_HEAD_ARMS_TRUNK = (0.288, 0.678, 0.626, 0.496)


@dataclass(frozen=True)
class Trunk:
    """All that a standing leg carries, as one rigid link that is upright when the hip's zero is."""

    mass: float  # kg
    com_offset: float  # m above the hip
    inertia: float  # kg m², about its own centre of mass

    def __post_init__(self) -> None:
        positive("the trunk's mass", self.mass)
        positive("the trunk's com_offset", self.com_offset, or_zero=True)
        positive("the trunk's inertia", self.inertia, or_zero=True)


def human_leg(height: float = HEIGHT, mass: float = MASS) -> PlanarLeg:
    """One leg of a person of this stature in m and whole-body mass in kg."""
    length, share, centre, gyration = np.transpose([_THIGH, _SHANK, _FOOT])
    lengths, masses = _stature(height) * length, positive("mass", mass) * share
    return PlanarLeg(lengths, masses, centre * lengths, masses * (gyration * lengths) ** 2)


def human_trunk(height: float = HEIGHT, mass: float = MASS) -> Trunk:
    """The rest of that person: head, arms and trunk, with the other leg as a point at the hip."""
    length, share, centre, gyration = _HEAD_ARMS_TRUNK
    length, mass = length * _stature(height), positive("mass", mass)
    total = mass * (share + _THIGH[1] + _SHANK[1] + _FOOT[1])
    offset = mass * share * centre * length / total
    about_hip = mass * share * length**2 * (gyration**2 + centre**2)
    return Trunk(total, offset, about_hip - total * offset**2)


def _stature(height: float) -> float:
    if positive("height", height) > _TALLEST:
        raise InputError(f"height is in metres, so {height:g} is too tall")
    return float(height)
