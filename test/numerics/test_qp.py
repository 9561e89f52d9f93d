import numpy as np
import pytest

from pendular_control.numerics.qp import (
    UNBOUNDED,
    QuadraticProgram,
    blank_program,
    is_accurate,
    limit_foot_force,
    make_solver,
    solve_if_slack,
)
from pendular_control.numerics.rotations import ground_axes
from pendular_control.numerics.vectors import Vec3

each_solver = pytest.mark.parametrize("name", ["daqp", "osqp"])


def nearest_point():
    """The point nearest (3, 2) with x ≤ 0.5, y ≤ 5 and x + y = 1."""
    lower, upper = np.array([-UNBOUNDED, -UNBOUNDED, 1.0]), np.array([0.5, 5.0, 1.0])
    return QuadraticProgram(np.eye(2), np.array([-3.0, -2.0]), np.ones((1, 2)), lower, upper)


def most_shear(slope, yaw, direction):
    """The most that a pyramid of μ = 0.6 lets a foot push towards `direction`, for each newton."""
    axes = np.array(ground_axes(Vec3(-np.sin(slope), 0.0, np.cos(slope)), yaw))
    problem = blank_program(3, 4)
    limit_foot_force(problem, 0, 0, axes, 0.6, 100.0)
    return 0.6 / (-problem.constraints[:, :2] @ (axes[:2] @ direction)).max()


@pytest.mark.parametrize("yaw", [0.0, 0.3, -0.6, 1.2, 2.8])
def test_a_pyramid_has_all_the_friction_ahead_on_level_ground_and_uphill_on_a_steep_slope(yaw):
    assert most_shear(0.0, yaw, [np.cos(yaw), np.sin(yaw), 0]) == pytest.approx(0.6)
    assert 0.57 < most_shear(0.5, yaw, [np.cos(0.5), 0, np.sin(0.5)]) <= 0.6 + 1e-9


@each_solver
def test_bounds_and_equalities_are_met(name):
    np.testing.assert_allclose(make_solver(name).solve(nearest_point()), [0.5, 0.5], atol=1e-3)


@each_solver
def test_an_infeasible_or_non_finite_problem_gives_nothing(name):
    infeasible, poisoned = nearest_point(), nearest_point()
    infeasible.upper[1] = 0.0
    poisoned.gradient[0] = np.nan
    assert make_solver(name).solve(infeasible) is None
    assert make_solver(name).solve(poisoned) is None


@each_solver
def test_a_feasible_point_that_is_not_the_optimum_is_rejected(name):
    p = nearest_point()
    multipliers = [1.0, 0, 1.5]
    assert is_accurate(p, make_solver(name).solve(p), np.array(multipliers))
    assert not is_accurate(p, np.array([0.0, 1.0]), np.array(multipliers))


def test_the_shortcut_is_exact_and_declines_when_a_bound_binds():
    rng = np.random.default_rng(0)
    root, gradient, rows = rng.normal(size=(9, 9)), rng.normal(size=9), rng.normal(size=(4, 9))
    hessian, wide = root @ root.T + np.eye(9), np.full(13, 100.0)
    expected = np.linalg.solve(hessian, -gradient)
    np.testing.assert_allclose(
        solve_if_slack(QuadraticProgram(hessian, gradient, rows, -wide, wide)), expected
    )
    tight = wide.copy()
    tight[-1] = rows[-1] @ expected - 0.1
    assert len(solve_if_slack(QuadraticProgram(hessian, gradient, rows, -wide, tight))) == 0
