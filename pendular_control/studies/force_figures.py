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
    in_odom, levers, friction = series["commanded_force"], series["lever"], series["frictions"]
    normals, heading, up = series["normals"], series["heading"][:, None], series["ground_normal"]
    ahead = np.stack((np.cos(heading), np.sin(heading), 0 * heading), axis=2)
    ahead = ahead - np.vecdot(ahead, normals)[:, :, None] * normals
    ahead /= np.linalg.norm(ahead, axis=2, keepdims=True)
    axes = np.stack((ahead, np.cross(normals, ahead), normals), axis=2)
    forces = np.matvec(axes, in_odom)  # along each foot's own axes, so that z is its normal
    down = forces[:, :, 2] > MIN_LOAD
    hdot, load = np.cross(levers, in_odom).sum(axis=1), np.vecdot(in_odom.sum(axis=1), up)
    tipping = np.linalg.norm(np.cross(hdot, up), axis=1)
    pairs, supported = down.sum(axis=1) == 2, down.any(axis=1)
    line = np.diff(levers[pairs][down[pairs]].reshape(-1, 2, 3), axis=1)[:, 0]
    margins = friction * forces[:, :, 2] - np.linalg.norm(forces[:, :, :2], axis=2)
    shear = forces[:, :, 0] + 1j * forces[:, :, 1]
    shear[down] /= np.array([pyramid_edge(each) for each in axes[down]])
    reach = np.stack((shear.real, shear.imag, friction * forces[:, :, 2]), axis=2)
    binding = down & ((reach @ pyramid(FACES).T).min(axis=2) < ON_A_FACE)
    floor = np.abs((line * hdot[pairs]).sum(axis=1)) / np.linalg.norm(line, axis=1)
    return {
        "floor_per_kg": _mean(floor / mass),  # Theorem 5
        "least_friction_margin": float(margins[down].min()) if down.any() else np.nan,
        "cone_binding_share": _mean(binding[supported].any(axis=1)),
        "zmp_pivot_gap": _mean(tipping[supported] / load[supported]),  # Lemma 3
    }


def _mean(values: Array) -> float:
    return float(values.mean()) if len(values) else np.nan
