"""The passive leg against three separate pendulums."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import solve_ivp

from pendular_control.core.arguments import positive, vector
from pendular_control.core.constants import GRAVITY
from pendular_control.core.errors import InputError
from pendular_control.core.types import Array
from pendular_control.planar_leg.leg import PlanarLeg

MAX_DURATION = 60.0  # s
_MAX_CYCLES = 1000
_SAMPLE_RATE = 200  # Hz


@dataclass(frozen=True, eq=False)
class Swing:
    """A release from rest with τ = 0. Angles are (T, 3), in the joints' convention."""

    time: Array
    q: Array  # of the coupled leg
    separate_q: Array  # of the links, each swinging alone from a fixed pivot at its upper joint
    separate_frequencies: Array  # (3,) Hz of those pendulums, at small angles
    energy: Array  # (T,) J of the coupled leg, constant but for the integrator's error


def passive_swing(leg: PlanarLeg, start: ArrayLike, duration: float = 3.0) -> Swing:
    """Release the leg, and its links as physical pendulums, from the joint angles `start`."""
    start = vector("start", start)
    if positive("duration", duration) > MAX_DURATION:
        raise InputError(f"duration must be at most {MAX_DURATION:g} s, not {duration:g}")
    moment = leg.masses * leg.com_offsets
    # The integrator must follow the fastest mode, so a far too light link would never finish.
    fastest = leg.normal_modes()[0][-1] if moment[-1] else 0.0
    if fastest * duration > _MAX_CYCLES:
        raise InputError(
            f"the leg's fastest mode is {fastest:.3g} Hz, so duration must be at most "
            f"{_MAX_CYCLES / fastest:.3g} s"
        )
    time = np.linspace(0, duration, max(round(duration * _SAMPLE_RATE), 1) + 1)
    pivot_inertia = leg.inertias + moment * leg.com_offsets
    squared_rate = np.divide(GRAVITY * moment, pivot_inertia, out=np.zeros(3), where=moment > 0)

    def release(derivative: Callable[[Array], Array], angles: Array) -> Array:
        initial = np.concatenate([angles, np.zeros(3)])
        return solve_ivp(
            lambda _, x: derivative(x),
            (0, duration),
            initial,
            "DOP853",
            time,
            rtol=1e-11,
            atol=1e-12,
        ).y.T

    def pendulums(x: Array) -> Array:
        return np.concatenate([x[3:], -squared_rate * np.sin(x[:3])])

    coupled, separate = release(leg.state_derivative, start), release(pendulums, start.cumsum())
    return Swing(
        time=time,
        q=coupled[:, :3],
        separate_q=np.diff(separate[:, :3], prepend=0),
        separate_frequencies=np.sqrt(squared_rate) / (2 * np.pi),
        energy=leg.energy(coupled[:, :3], coupled[:, 3:]),
    )
