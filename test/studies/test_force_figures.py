import numpy as np
import pytest

from pendular_control.centroidal import two_foot_floor, virtual_pivot, zero_moment_point
from pendular_control.numerics.qp import blank_program, limit_foot_force
from pendular_control.numerics.rotations import ground_axes
from pendular_control.numerics.vectors import Vec3
from pendular_control.studies.force_figures import force_figures

FEET = np.array([[0.2, -0.1, 0], [0.2, 0.1, 0], [-0.2, -0.1, 0], [-0.2, 0.1, 0]])
COM = np.array([0.01, 0.02, 0.3])


def cones(axes, heading, ticks):
    return {
        "ground_normal": np.tile(axes[2], (ticks, 1)),
        "heading": np.full(ticks, heading),
        "normals": np.tile(axes[2], (ticks, 4, 1)),
        "frictions": np.full((ticks, 4), 0.5),
    }


def test_the_figures_are_the_closed_forms_on_any_ground():
    slack = np.array([[5, 8, 60], [0, 0, 0], [0, 0, 0], [0, 10, 50.0]])
    bound = np.array([[10, -10, 40], [0, 0, 30], [0, 0, 30], [0, 0, 30.0]])  # on a face at μ = 0.5
    axes = np.array(ground_axes(Vec3(0.36, 0.48, 0.8), np.arctan2(0.48, 0.36)))
    ticks = np.array([slack, bound, 0 * slack])
    series = {
        "commanded_force": ticks @ axes,
        "lever": np.array([FEET - COM] * 3) @ axes,
    } | cones(axes, np.arctan2(0.48, 0.36), 3)
    gaps = [
        np.linalg.norm(zero_moment_point(FEET, f) - virtual_pivot(COM, f.sum(axis=0)))
        for f in (slack, bound)
    ]
    assert force_figures(series, 10) == pytest.approx(
        {
            "floor_per_kg": two_foot_floor(FEET[[0, 3]], COM, slack.sum(axis=0)) / 10,
            "least_friction_margin": 20 - np.hypot(10, 10),
            "cone_binding_share": 0.5,
            "zmp_pivot_gap": np.mean(gaps),
        }
    )
    assert np.isnan(list(force_figures({k: x[2:] for k, x in series.items()}, 10).values())).all()


def test_a_force_binds_on_the_pyramid_that_a_steep_slope_has_turned():
    axes = np.array(ground_axes(Vec3(-0.6, 0.0, 0.8), 0.4))
    problem = blank_program(3, 4)
    limit_foot_force(problem, 0, 0, axes, 0.5, 100.0)
    ahead = 0.5 * 40 / -problem.constraints[:, 0].min()
    forces = np.zeros((2, 4, 3))
    forces[:, 0] = [[ahead, 0, 40], [0.9 * ahead, 0, 40]]
    series = {
        "commanded_force": forces @ axes,
        "lever": np.array([FEET - COM] * 2),
    } | cones(axes, 0.4, 2)
    assert ahead < 17 and force_figures(series, 10)["cone_binding_share"] == 0.5
