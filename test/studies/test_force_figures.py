import numpy as np
import pytest

from pendular_control.centroidal import two_foot_floor, virtual_pivot, zero_moment_point
from pendular_control.numerics.rotations import matrix_from_xyzw
from pendular_control.studies.force_figures import force_figures

FEET = np.array([[0.2, -0.1, 0], [0.2, 0.1, 0], [-0.2, -0.1, 0], [-0.2, 0.1, 0]])
COM = np.array([0.01, 0.02, 0.3])


def test_the_figures_are_the_closed_forms_on_any_ground():
    slack = np.array([[5, 8, 60], [0, 0, 0], [0, 0, 0], [0, 10, 50.0]])
    bound = np.array([[10, -10, 40], [0, 0, 30], [0, 0, 30], [0, 0, 30.0]])  # on a face at μ = 0.5
    axes, ticks = (
        matrix_from_xyzw(np.array([0.1, 0.2, 0.5, 1.0])),
        np.array([slack, bound, 0 * slack]),
    )
    series = {
        "commanded_force": ticks @ axes,
        "lever": np.array([FEET - COM] * 3) @ axes,
        "ground_axes": np.array([axes] * 3),
        "friction": np.full(3, 0.5),
    }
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
