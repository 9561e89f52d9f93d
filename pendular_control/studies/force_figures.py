"""The paper's quantities over a trial, from the forces that the controller commanded."""

from __future__ import annotations

import numpy as np

from pendular_control.core.types import Array
from pendular_control.numerics.cones import pyramid
from pendular_control.numerics.qp import FACES, pyramid_edge
from pendular_control.telemetry.snapshot import MIN_LOAD

ON_A_FACE = 1e-3  # N


def force_figures(series: dict[str, Array], mass: float) -> dict[str, float]:
    """Each is NaN if no tick has it, such as the floor of a robot that stands on four feet."""
    # Along the ground's axes, so that z is the normal.
    forces, levers = (
        np.einsum("tij,tlj->tli", series["ground_axes"], series[name])
        for name in ("commanded_force", "lever")
    )
    friction, down = series["friction"][:, None], forces[:, :, 2] > MIN_LOAD
    hdot, load = np.cross(levers, forces).sum(axis=1), forces[:, :, 2].sum(axis=1)
    pairs, supported = down.sum(axis=1) == 2, down.any(axis=1)
    line = np.diff(levers[pairs][down[pairs]].reshape(-1, 2, 3), axis=1)[:, 0]
    margins = friction * forces[:, :, 2] - np.linalg.norm(forces[:, :, :2], axis=2)
    edges = np.array([pyramid_edge(axes) for axes in series["ground_axes"]])
    shear = (forces[:, :, 0] + 1j * forces[:, :, 1]) / edges[:, None]
    reach = np.stack((shear.real, shear.imag, friction * forces[:, :, 2]), axis=2)
    binding = down & ((reach @ pyramid(FACES).T).min(axis=2) < ON_A_FACE)
    floor = np.abs((line * hdot[pairs]).sum(axis=1)) / np.linalg.norm(line, axis=1)
    return {
        "floor_per_kg": _mean(floor / mass),  # Theorem 5
        "least_friction_margin": float(margins[down].min()) if down.any() else np.nan,
        "cone_binding_share": _mean(binding[supported].any(axis=1)),
        "zmp_pivot_gap": _mean(np.hypot(*hdot[supported, :2].T) / load[supported]),  # Lemma 3
    }


def _mean(values: Array) -> float:
    return float(values.mean()) if len(values) else np.nan
