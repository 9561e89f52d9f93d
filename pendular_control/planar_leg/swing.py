"""The passive leg against three separate pendulums, and the leg under given torques."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import solve_ivp
from scipy.interpolate import make_interp_spline

from pendular_control.core.arguments import finite_array, points, positive, vector
from pendular_control.core.constants import GRAVITY
from pendular_control.core.errors import InputError
from pendular_control.core.types import Array
from pendular_control.planar_leg.leg import JOINTS, PlanarLeg

MAX_DURATION = 60.0  # s
_MAX_CYCLES = 1000
_SAMPLE_RATE = 200  # Hz
_FASTEST_JOINT = 100.0  # rad/s; past this a driven joint is whirling, and only costs time
_FINEST_STEP = 5e-4  # s


@dataclass(frozen=True, eq=False)
class Swing:
    """A release with τ = 0. Angles are (T, 3), in the joints' convention."""

    time: Array
    q: Array  # of the coupled leg
    separate_q: Array  # of the links, each swinging alone from a fixed pivot at its upper joint
    separate_frequencies: Array  # (3,) Hz of those pendulums, at small angles
    energy: Array  # (T,) J of the coupled leg, constant but for the integrator's error


@dataclass(frozen=True, eq=False)
class DrivenSwing:
    """A release with joint torques τ(t)."""

    time: Array
    q: Array  # (T, 3) rad
    torque: Array  # (T, 3) N m
    energy: Array  # (T,) J
    work: Array  # (T,) J, ∫ τ·q̇ dt, which is the energy gained


class SampledTorque:
    """τ(t) through samples of (hip, knee, ankle) in N m: straight between them, zero outside."""

    def __init__(self, time: ArrayLike, torque: ArrayLike) -> None:
        self.time = finite_array("time", time)
        if self.time.ndim != 1 or len(self.time) < 2 or np.any(np.diff(self.time) <= 0):
            raise InputError("time must be two or more values that rise")
        self.torque = points("torque", torque, len(self.time))
        self._line = make_interp_spline(self.time, self.torque, k=1)

    def __call__(self, time: float) -> Array:
        """The torques at one time in s."""
        return self._line(time) * (self.time[0] - 1e-9 <= time <= self.time[-1] + 1e-9)


def passive_swing(
    leg: PlanarLeg, start: ArrayLike, duration: float = 3.0, *, velocity: ArrayLike = (0, 0, 0)
) -> Swing:
    """Release the leg, and its links as physical pendulums, from the joint angles `start`."""
    state, time = _release(leg, start, velocity, duration)
    moment = leg.masses * leg.com_offsets
    pivot_inertia = leg.inertias + moment * leg.com_offsets
    squared_rate = np.divide(GRAVITY * moment, pivot_inertia, out=np.zeros(3), where=moment > 0)

    def follow(derivative: Callable[[Array], Array], initial: Array) -> Array:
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

    coupled = follow(leg.state_derivative, state)
    separate = follow(pendulums, state.reshape(2, 3).cumsum(axis=1).ravel())
    return Swing(
        time=time,
        q=coupled[:, :3],
        separate_q=np.diff(separate[:, :3], prepend=0),
        separate_frequencies=np.sqrt(squared_rate) / (2 * np.pi),
        energy=leg.energy(coupled[:, :3], coupled[:, 3:]),
    )


def driven_swing(
    leg: PlanarLeg,
    start: ArrayLike,
    torque: Callable[[float], ArrayLike],
    duration: float = 3.0,
    *,
    velocity: ArrayLike = (0, 0, 0),
) -> DrivenSwing:
    """Release the leg under `torque(t)`, in N m at hip, knee and ankle, with t = 0 at the release.

    A function is sampled at least every 5 ms, so give a shorter pulse as a `SampledTorque`.
    """
    state, time = _release(leg, start, velocity, duration)
    if not callable(torque):
        raise InputError("torque must be a function of time, such as a SampledTorque")
    longest_step = 1 / _SAMPLE_RATE
    if isinstance(torque, SampledTorque):
        longest_step = float(np.clip(np.diff(torque.time).min(), _FINEST_STEP, longest_step))

    def derivative(t: float, x: Array) -> Array:
        tau = vector(f"the torque at {t:.4g} s", torque(t))
        return np.append(leg.state_derivative(x[:6], tau), tau @ x[3:6])

    def speed_to_spare(_: float, x: Array) -> float:
        return _FASTEST_JOINT - float(np.abs(x[3:6]).max())

    speed_to_spare.terminal = True  # type: ignore[attr-defined]
    result = solve_ivp(
        derivative,
        (0, duration),
        np.append(state, 0.0),
        t_eval=time,
        events=speed_to_spare,
        max_step=longest_step,
        rtol=1e-7,
        atol=1e-8,
    )
    if result.status == 1:
        joint = JOINTS[np.abs(result.y_events[0][0, 3:6]).argmax()]
        raise InputError(
            f"the torques whirl the {joint} past {_FASTEST_JOINT:g} rad/s at "
            f"{result.t_events[0][0]:.3g} s; they must be in N m, and for a foot in the air"
        )
    if not result.success:
        raise InputError(f"the torques cannot be integrated: {result.message}")
    q, dq, work = result.y[:3].T, result.y[3:6].T, result.y[6]
    applied = np.array([torque(t) for t in time], float)
    return DrivenSwing(time, q, applied, leg.energy(q, dq), work)


def _release(
    leg: PlanarLeg, start: ArrayLike, velocity: ArrayLike, duration: float
) -> tuple[Array, Array]:
    """The first state and the times to report, if the integration can finish."""
    state = np.concatenate([vector("start", start), vector("velocity", velocity)])
    if np.abs(state[3:]).max() >= _FASTEST_JOINT:
        raise InputError(f"velocity must be below {_FASTEST_JOINT:g} rad/s")
    if positive("duration", duration) > MAX_DURATION:
        raise InputError(f"duration must be at most {MAX_DURATION:g} s, not {duration:g}")
    # The integrator must follow the fastest mode, so a far too light link would never finish.
    fastest = leg.normal_modes()[0][-1] if leg.com_offsets[-1] else 0.0
    if fastest * duration > _MAX_CYCLES:
        raise InputError(
            f"the leg's fastest mode is {fastest:.3g} Hz, so duration must be at most "
            f"{_MAX_CYCLES / fastest:.3g} s"
        )
    return state, np.linspace(0, duration, max(round(duration * _SAMPLE_RATE), 1) + 1)
