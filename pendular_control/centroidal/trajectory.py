"""The point-mass optimal control problem of tests A and E."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from pendular_control.centroidal.cones import UP, friction_margin
from pendular_control.core.arguments import points, positive, unit_vector, vector
from pendular_control.core.errors import InputError
from pendular_control.core.types import Array

MAX_INTERVALS = 200


@dataclass(frozen=True, eq=False)
class Trajectory:
    """A motion in K intervals of constant force. Every array holds the intervals' midpoints."""

    time: Array  # (K,) s
    com: Array  # (K, 3) m
    com_velocity: Array  # (K, 3) m/s
    forces: Array  # (K, N, 3) N
    hdot: Array  # (K, 3) N m
    friction_margin: Array  # (K, N) N
    cost: float  # N² s
    iterations: int  # QPs solved
    converged: bool  # if false, the motion is feasible but may not be optimal


def optimize_trajectory(
    feet: ArrayLike,
    start: ArrayLike,
    goal: ArrayLike,
    *,
    mass: float,
    duration: float,
    alpha: float = 100.0,
    beta: float = 1000.0,
    gamma: float = 1.0,
    mu: float = 0.6,
    normal: ArrayLike = UP,
    intervals: int = 40,
) -> Trajectory:
    """Move a point mass on fixed feet from rest at `start` to rest at `goal`.

        minimise ∫ α ‖Ḣ‖² + β (n·c̈)² + γ Σ ‖f_i‖² dt  subject to  m c̈ = Σ f_i + m g,  f_i ∈ K_i

    The path is an unknown, so Ḣ = Σ (r_i − c) × f_i is bilinear, and the result is a local
    optimum. No pendulum is imposed and legs have no length: the mass only has to stay above the
    lowest foot. α is in 1/m² and β in kg². Each K_i is a 16-sided pyramid inscribed in the cone,
    which gives up at most 2% of the friction.

    Raises:
        InfeasibleError: Friction does not allow the move in that time.
    """
    # Imported here because SciPy and OSQP take longer to load than all the rest of this package.
    from pendular_control.centroidal.transcription import Transcription

    feet, start, goal = points("feet", feet), vector("start", start), vector("goal", goal)
    normal, mu = unit_vector("normal", normal), positive("mu", mu)
    mass, duration = positive("mass", mass), positive("duration", duration)
    for name, end in (("start", start), ("goal", goal)):
        if end @ normal <= (feet @ normal).min():
            raise InputError(f"{name} is a centre of mass, so it must be above the lowest foot")
    if not isinstance(intervals, Integral) or not 2 <= intervals <= MAX_INTERVALS:
        raise InputError(
            f"intervals must be a whole number from 2 to {MAX_INTERVALS}, not {intervals!r}"
        )
    alpha, beta = positive("alpha", alpha, or_zero=True), positive("beta", beta, or_zero=True)
    gamma, step = positive("gamma", gamma), duration / intervals

    problem = Transcription(feet - start, goal - start, normal, mu, duration, int(intervals))
    x, iterations, converged = problem.solve(alpha / gamma, beta / (gamma * mass**2))
    path, velocity, forces_per_kg = problem.unpack(x)
    com, forces = start + path, mass * forces_per_kg
    hdot = np.cross(feet - com[:, None], forces).sum(axis=1)
    lift = problem.acceleration(x) @ normal
    return Trajectory(
        time=(np.arange(intervals) + 0.5) * step,
        com=com,
        com_velocity=velocity,
        forces=forces,
        hdot=hdot,
        friction_margin=friction_margin(forces, normal, mu),
        cost=step * float(alpha * np.sum(hdot**2) + beta * lift @ lift + gamma * np.sum(forces**2)),
        iterations=iterations,
        converged=converged,
    )
