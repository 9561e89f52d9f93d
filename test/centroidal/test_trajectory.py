import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize

from pendular_control import InputError
from pendular_control.centroidal import InfeasibleError, optimize_trajectory

FEET = np.array([[0.2, -0.12, 0], [0.2, 0.12, 0], [-0.2, -0.12, 0], [-0.2, 0.12, 0]])
START, GOAL, MASS = np.array([-0.05, -0.02, 0.27]), np.array([0.05, 0.02, 0.29]), 12.0
MOVE = {"feet": FEET, "start": START, "goal": GOAL, "mass": MASS, "duration": 1.0}


def integrate(forces, duration):
    """Midpoint positions, and the final position and velocity."""
    step = duration / len(forces)
    position, velocity, middles = START, np.zeros(3), []
    for acceleration in forces.sum(axis=1) / MASS - (0, 0, 9.81):
        middles.append(position + velocity * step / 2 + acceleration * step**2 / 8)
        position = position + velocity * step + acceleration * step**2 / 2
        velocity = velocity + acceleration * step
    return np.array(middles), position, velocity


@pytest.mark.parametrize(
    "changes",
    [{}, {"duration": 0.3, "alpha": 1e4}, {"feet": FEET[[0, 3]]}, {"normal": (0.2, 0, 1)}],
    ids=["easy", "at the limit of friction", "two feet", "slope"],
)
def test_forces_carry_the_mass_from_rest_to_rest(changes):
    move = MOVE | changes
    path = optimize_trajectory(**move, intervals=20)
    middles, end, velocity = integrate(path.forces, move["duration"])
    assert path.converged
    assert_allclose(path.com, middles, atol=1e-6)
    assert_allclose([end, velocity], [GOAL, np.zeros(3)], atol=1e-6)
    assert path.friction_margin.min() > -1e-5


def test_equals_a_general_nonlinear_solver():
    shape = (5, 4, 3)

    def cost(x):
        forces = 30 * x.reshape(shape)
        hdot = np.cross(FEET - integrate(forces, 1.0)[0][:, None], forces).sum(axis=1)
        lift = forces[..., 2].sum(axis=1) / MASS - 9.81
        return (20 * np.sum(hdot**2) + 50 * lift @ lift + np.sum(forces**2)) / 5 / 1000

    def arrival(x):
        _, end, velocity = integrate(30 * x.reshape(shape), 1.0)
        return np.r_[end - GOAL, velocity]

    guess, constraint = np.tile([0, 0, 1.0], 20), {"type": "eq", "fun": arrival}
    best = minimize(cost, guess, method="SLSQP", constraints=constraint, tol=1e-11)
    path = optimize_trajectory(**MOVE, alpha=20, beta=50, intervals=5)
    assert path.cost == pytest.approx(1000 * best.fun, rel=1e-8)
    assert_allclose(path.forces, 30 * best.x.reshape(shape), atol=0.01)


def test_the_path_is_an_unknown():
    loose, tight = (optimize_trajectory(**MOVE, alpha=alpha) for alpha in (0, 1e4))
    assert np.abs(loose.com - tight.com).max() > 0.003
    assert np.abs(tight.hdot).max() < 0.01 * np.abs(loose.hdot).max()


def test_a_slow_move_stays_above_the_ground():
    assert optimize_trajectory(**MOVE | {"duration": 60}, intervals=10).com[:, 2].min() > -1e-6


def test_a_move_too_fast_for_friction():
    with pytest.raises(InfeasibleError, match="duration"):
        optimize_trajectory(**MOVE | {"duration": 0.1}, intervals=10)


@pytest.mark.parametrize(
    ("name", "value"),
    [("mass", 0), ("duration", -1), ("goal", (0, 0, -1)), ("intervals", 2.5), ("beta", np.nan)],
)
def test_bad_arguments_are_named(name, value):
    with pytest.raises(InputError, match=f"^{name} "):
        optimize_trajectory(**MOVE | {name: value})
