"""The exact-cone QP against an independent solver, and every closed form against the QP."""

import runpy
import subprocess
import sys
from dataclasses import astuple
from pathlib import Path
from types import SimpleNamespace

import clarabel
import numpy as np
import pytest
from numpy.linalg import norm
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.linalg import null_space
from scipy.spatial.transform import Rotation

from pendular_control import InputError, centroidal
from pendular_control.centroidal import InfeasibleError, distribute_forces
from pendular_control.centroidal.force_qp import build_force_qp
from pendular_control.numerics.qp import make_solver

SEEDS = range(25)
RECTANGLE = np.array([[0.2, -0.1, 0], [0.2, 0.1, 0], [-0.2, -0.1, 0], [-0.2, 0.1, 0]])
COM, WEIGHT = np.array([0, 0, 0.3]), np.array([0, 0, 100.0])


def random_stance(seed, count=None, lean=0.95):
    """Feet round a centre of mass on tilted ground, and a force that uses `lean` of the cone."""
    rng = np.random.default_rng(seed)
    count = count or rng.integers(3, 7)
    tilt = Rotation.from_rotvec(rng.uniform(-0.12, 0.12, 3))
    bearings = 2 * np.pi * np.arange(count) / count + rng.uniform(-0.2, 0.2, count) + seed
    ring = np.column_stack([np.cos(bearings), np.sin(bearings), rng.uniform(-0.05, 0.05, count)])
    mu, heading, origin = rng.uniform(0.5, 1), rng.uniform(0, 7), rng.uniform(-5, 5, 3)
    shear = lean * mu * np.array([np.cos(heading), np.sin(heading), 0])
    return SimpleNamespace(
        feet=origin + tilt.apply(ring * rng.uniform(0.25, 0.4, (count, 1))),
        com=origin + tilt.apply(rng.uniform(-0.02, 0.02, 3) + np.array([0, 0, 0.3])),
        force=tilt.apply(shear + np.array([0, 0, 1])) * rng.uniform(50, 500),
        mu=mu,
        normal=tilt.apply([0, 0, 1]),
        rng=rng,
    )


def solve(s, *weights, **options):
    return distribute_forces(s.feet, s.com, s.force, *weights, mu=s.mu, normal=s.normal, **options)


def reference(s, alpha, gamma, task_weight, task):
    """The problem exactly as stated, in the forces themselves."""
    count, scale = len(s.feet), norm(s.force)
    moments = np.hstack([np.cross(foot - s.com, np.eye(3)).T for foot in s.feet])
    hessian = (alpha + task_weight) * moments.T @ moments + gamma * np.eye(3 * count)
    cone = np.vstack([s.mu * s.normal, null_space([s.normal]).T])
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.tol_gap_abs, settings.tol_gap_rel = False, 1e-12, 1e-12
    result = clarabel.DefaultSolver(
        sparse.csc_matrix(np.triu(hessian)),
        -task_weight * task @ moments / scale,
        sparse.csc_matrix(np.vstack([np.tile(np.eye(3), count), -np.kron(np.eye(count), cone)])),
        np.r_[s.force / scale, np.zeros(3 * count)],
        [clarabel.ZeroConeT(3)] + [clarabel.SecondOrderConeT(3)] * count,
        settings,
    ).solve()
    return scale * np.reshape(result.x, (count, 3))


@pytest.mark.parametrize("lean", [0.1, 0.95])
@pytest.mark.parametrize("seed", SEEDS)
def test_matches_the_problem_as_stated(seed, lean):
    s = random_stance(seed, count=1 + seed % 6, lean=lean)
    alpha, gamma, weight = 10 ** s.rng.uniform([0, -1, 0], [3, 1, 2])
    task = s.rng.normal(size=3)
    result = solve(s, alpha, gamma, task_weight=weight, task=task)
    assert_allclose(result.forces, reference(s, alpha, gamma, weight, task), atol=0.01)
    assert_allclose(result.forces.sum(axis=0), s.force, atol=1e-9)
    assert_allclose(result.hdot, np.cross(s.feet - s.com, result.forces).sum(axis=0), atol=1e-9)
    along = norm(np.cross(result.forces, s.normal), axis=1)
    assert_allclose(result.friction_margin, s.mu * result.forces @ s.normal - along, atol=1e-9)
    assert result.friction_margin.min() > -1e-4
    assert list(result.active) == list(result.friction_margin < 1e-3)


@pytest.mark.parametrize("seed", SEEDS)
def test_slack_cone_closed_forms(seed):
    s = random_stance(seed, lean=0.05)
    given, task, gamma = (s.feet, s.com, s.force), s.rng.normal(size=3), s.rng.uniform(0.1, 3)
    assert not solve(s, 1e9).active.any()
    independent = np.cross(s.feet - s.com, reference(s, 50, gamma, 20, task)).sum(axis=0)
    assert_allclose(centroidal.slack_hdot(*given, 50, gamma, 20, task), independent, atol=1e-5)
    assert_allclose(centroidal.even_split_hdot(*given), solve(s, 0).hdot, atol=1e-9)
    constant = centroidal.scaling_constant(*given, gamma)
    assert 1e7 * norm(solve(s, 1e7, gamma).hdot) == pytest.approx(constant, rel=1e-4)
    tracked = solve(s, 50, 1e-9, task_weight=20, task=task).hdot
    assert_allclose(tracked, centroidal.task_prefactor(50, 20) * task, atol=1e-7)


@pytest.mark.parametrize("seed", SEEDS)
def test_zmp_leaves_the_pivot_by_the_moment(seed):
    s = random_stance(seed)
    result, plane = solve(s, 3), {"normal": s.normal, "ground": s.feet[0]}
    zmp = centroidal.zero_moment_point(s.feet, result.forces, **plane)
    gap = zmp - centroidal.virtual_pivot(s.com, s.force, **plane)
    assert_allclose(gap, np.cross(s.normal, result.hdot) / (s.normal @ s.force), atol=1e-12)
    assert (zmp - s.feet[0]) @ s.normal == pytest.approx(0, abs=1e-12)


def test_dcm_of_a_pendulum_that_comes_to_rest_is_its_pivot():
    omega, decay = np.sqrt(9.81 / 0.3), np.exp(-np.arange(4))[:, None] * [0.1, 0.05, 0]
    assert_allclose(
        centroidal.divergent_component(COM + decay, -omega * decay), [COM] * 4, atol=1e-15
    )


def test_singular_values_of_a_rectangle():
    jacobian = centroidal.moment_jacobian(RECTANGLE + 3)
    assert_allclose(jacobian.singular_values**2, [4 * 0.05, 4 * 0.04, 4 * 0.01])
    assert_allclose(np.abs(jacobian.left_vectors), np.eye(3)[::-1], atol=1e-12)
    ranks = [
        centroidal.moment_jacobian(RECTANGLE[rows]).rank for rows in ([0, 1, 2], [0, 3], [0] * 3)
    ]
    assert ranks == [3, 2, 0]


@pytest.mark.parametrize("seed", SEEDS)
def test_two_feet_meet_the_floor_and_the_three_limits(seed):
    s = random_stance(seed, count=2)
    heading = s.rng.normal(size=2)
    limits = centroidal.critical_accelerations(s.feet, s.com, s.mu, heading, normal=s.normal)
    assert 0 < limits.cone_binds <= limits.floor_lost <= limits.infeasible
    along = np.r_[heading, -heading @ s.normal[:2] / s.normal[2]]
    axis = (s.feet[0] - s.feet[1]) / norm(s.feet[0] - s.feet[1])

    def off_floor(acceleration, **options):
        s.force = acceleration * along / norm(along) + np.array([0, 0, 9.81])
        hdot = solve(s, 1e9, **options).hdot
        assert abs(hdot @ axis) == pytest.approx(centroidal.two_foot_floor(s.feet, s.com, s.force))
        return norm(np.cross(axis, hdot)) > 2e-6

    for limit, squeeze in ((limits.cone_binds, False), (limits.floor_lost, True)):
        assert not off_floor(0.999 * limit, allow_squeeze=squeeze)
        if 1.001 * limit < limits.infeasible:
            assert off_floor(1.001 * limit, allow_squeeze=squeeze)
    off_floor(0.99999 * limits.infeasible)
    with pytest.raises(InfeasibleError):
        off_floor(1.00001 * limits.infeasible)


def test_limits_that_never_come_or_have_passed():
    pair = RECTANGLE[[0, 3]]
    assert (
        astuple(centroidal.critical_accelerations(pair, COM, direction=(0, 0, 1))) == (np.inf,) * 3
    )
    assert astuple(centroidal.critical_accelerations(pair, COM, normal=(1, 0, 1))) == (0, 0, 0)
    overhanging = centroidal.critical_accelerations(pair, (1, -0.5, 0.3))
    assert astuple(overhanging) == pytest.approx((0, 0, 0.6 * 9.81))


@pytest.mark.parametrize("seed", SEEDS)
def test_extreme_weights_at_the_edge_of_friction(seed):
    s = random_stance(seed, count=2 + seed % 4, lean=1 - 10.0 ** -(seed % 13 + 1))
    results = [solve(s, alpha) for alpha in (1, 1e4, 1e8, 1e14)]
    assert min(result.friction_margin.min() for result in results) > -1e-4
    assert np.diff([norm(result.hdot) for result in results]).max() < 1e-3


@pytest.mark.parametrize("solver", ["daqp", "osqp"])
@pytest.mark.parametrize("seed", range(8))
def test_planner_qp_stays_in_the_cones_and_equals_the_exact_one_when_slack(seed, solver):
    for lean in (0.05, 0.9):
        s = random_stance(seed, lean=lean)
        weights = {"alpha": 100.0, "gamma": 2.0, "task_weight": 30.0, "task": s.rng.normal(size=3)}
        cap = 0.7 * norm(s.force)
        problem = build_force_qp(
            s.feet, s.com, s.force, mu=s.mu, normal=s.normal, max_normal_force=cap, **weights
        )
        forces = make_solver(solver).solve(problem).reshape(-1, 3)
        assert_allclose(forces.sum(axis=0), s.force, atol=0.02)
        assert np.all(norm(np.cross(forces, s.normal), axis=1) <= s.mu * forces @ s.normal + 0.02)
        assert (forces @ s.normal).max() <= cap + 0.02
        if lean < 0.1:
            assert_allclose(forces, solve(s, **weights).forces, atol=0.02)


def test_infeasible_says_by_how_much():
    with pytest.raises(InfeasibleError, match=r"net_force.*by 15 N") as error:
        distribute_forces(RECTANGLE, COM, (45, 60, 100))
    assert error.value.excess == pytest.approx(15)
    with pytest.raises(InfeasibleError, match="pulls on the ground with 100 N"):
        distribute_forces(RECTANGLE, COM, -WEIGHT, mu=0)


def test_degenerate_cases_that_are_well_defined():
    assert not distribute_forces(RECTANGLE, COM, (0, 0, 0)).forces.any()
    assert_allclose(
        distribute_forces([RECTANGLE[0]] * 3, COM, WEIGHT, 1e12).forces, [WEIGHT / 3] * 3
    )
    on_ice = distribute_forces(RECTANGLE, (0.5, 0, 0.3), WEIGHT, 1e6, mu=0)
    assert_allclose(on_ice.forces, [WEIGHT / 2] * 2 + [0 * WEIGHT] * 2, atol=1e-5)
    pinned = distribute_forces(RECTANGLE[[0, 3]], COM, (60, 0, 100), 1e6, allow_squeeze=False)
    assert_allclose(pinned.forces, [(30, 0, 50)] * 2)
    line, force = [(0.2, 0, 0), (-0.2, 0, 0)], (10, 0, 100)
    limit = 1e8 * norm(distribute_forces(line, COM, force, 1e8).hdot)
    assert centroidal.scaling_constant(line, COM, force) == pytest.approx(limit, rel=1e-5)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("feet", RECTANGLE.T),
        ("feet", np.empty((0, 3))),
        ("feet", [[0, 0, 0], [1, 1]]),
        ("feet", RECTANGLE * np.nan),
        ("com", (0, 0)),
        ("com", None),
        ("com", (1j, 0, 0)),
        ("net_force", (0, 0, np.inf)),
        ("net_force", (0, 0, 1e300)),
        ("alpha", -1),
        ("alpha", [1, 2]),
        ("gamma", 0),
        ("mu", "0.6"),
        ("task_weight", np.nan),
        ("task", (1, 2)),
        ("normal", (0, 0, 0)),
    ],
)
def test_bad_arguments_are_named(name, value):
    with pytest.raises(InputError, match=f"^{name} "):
        distribute_forces(**{"feet": RECTANGLE, "com": COM, "net_force": WEIGHT, name: value})


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        ("scaling_constant", (RECTANGLE[[0, 3]], COM, (9, 0, 99)), "feet are collinear"),
        ("scaling_constant", (RECTANGLE[[0, 0, 0]], COM, WEIGHT), "feet are coincident"),
        ("two_foot_floor", (RECTANGLE, COM, WEIGHT), r"feet must have shape \(2, 3\)"),
        ("two_foot_floor", (RECTANGLE[[0, 0]], COM, WEIGHT), "feet are coincident"),
        ("critical_accelerations", (RECTANGLE[:2], COM, 0.6, (0, 0)), "direction"),
        ("task_prefactor", (0, 0), "alpha and task_weight"),
        ("virtual_pivot", (COM, -WEIGHT), "net_force must press"),
        ("zero_moment_point", (RECTANGLE, [WEIGHT]), "forces must have one row per foot"),
        ("divergent_component", (-COM, COM), "com must be above"),
    ],
)
def test_undefined_answers_are_refused(function, arguments, message):
    with pytest.raises(InputError, match=message):
        getattr(centroidal, function)(*arguments)


def test_import_is_light():
    code = "import sys, pendular_control.centroidal; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numba", "scipy", "pinocchio", "mujoco", "matplotlib"} & set(loaded)


def test_example_runs(capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "custom_stance.py"))
    assert "outside the friction cones by" in capsys.readouterr().out
