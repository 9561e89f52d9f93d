import numba
import numpy as np
import pytest
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation

from pendular_control.numerics import rotations, vectors
from pendular_control.numerics.splines import curve_at
from pendular_control.numerics.vectors import Vec3

SAMPLES = [*Rotation.random(30, random_state=0), *Rotation.from_rotvec(np.pi * np.eye(3))]


def test_conversions_agree_with_scipy():
    for rotation in SAMPLES:
        matrix, quaternion = np.ascontiguousarray(rotation.as_matrix()), rotation.as_quat()
        for factor in (1, -1, 0.5):
            result = rotations.matrix_from_xyzw(factor * quaternion)
            np.testing.assert_allclose(result, matrix, atol=1e-12)
        assert abs(rotations.xyzw_from_matrix(matrix) @ quaternion) == pytest.approx(1)
        angles = rotations.roll_pitch_yaw(matrix)
        for result in (
            Rotation.from_euler("xyz", angles).as_matrix(),
            rotations.matrix_from_roll_pitch_yaw(angles),
        ):
            np.testing.assert_allclose(result, matrix, atol=1e-9)


def test_turning_agrees_with_scipy_and_can_be_undone():
    turn = Vec3(0.3, -1.1, 0.7)
    for rotation in SAMPLES:
        start = np.ascontiguousarray(rotation.as_matrix())
        end = rotations.turned(start, turn)
        expected = (rotation * Rotation.from_rotvec(turn)).as_matrix()
        np.testing.assert_allclose(end, expected, atol=1e-12)
        np.testing.assert_allclose(rotations.turn_between(start, end), turn, atol=1e-9)


def test_ground_axes_are_a_right_handed_frame_about_the_normal():
    axes = np.array(rotations.ground_axes(Vec3(0.6, 0.0, 0.8), 0.4))
    np.testing.assert_allclose(axes @ axes.T, np.eye(3), atol=1e-12)
    np.testing.assert_allclose(np.cross(axes[0], axes[1]), [0.6, 0, 0.8], atol=1e-12)


def algebra(m, a, b):
    return m @ a + a @ m - 2.0 * a * b + (a @ b) * (b - a) / 3.0


@pytest.mark.parametrize("prepare", [numba.njit, lambda f: f], ids=["compiled", "plain"])
def test_vectors_compute_as_numpy_does(prepare):
    rng = np.random.default_rng(1)
    matrix, (a, b) = rng.normal(size=(3, 3)), rng.normal(size=(2, 3))
    np.testing.assert_allclose(prepare(algebra)(matrix, Vec3(*a), b), algebra(matrix, a, b))
    np.testing.assert_allclose(vectors.cross(a, b), np.cross(a, b))
    np.testing.assert_allclose(vectors.solve(matrix, a), np.linalg.solve(matrix, a))
    np.testing.assert_allclose(vectors.solve_transposed(matrix, a), np.linalg.solve(matrix.T, a))


def test_a_curve_is_scipys_hermite_spline():
    times, points, rates = (
        np.array([0, 0.07, 0.2]),
        *np.random.default_rng(0).normal(size=(2, 3, 3)),
    )
    spline = CubicHermiteSpline(times, points, rates)
    for time in (0.0, 0.03, 0.07, 0.15, 0.2):
        expected = [spline(time, order) for order in range(3)]
        np.testing.assert_allclose(curve_at(times, points, rates, time), expected, atol=1e-9)
    np.testing.assert_allclose(curve_at(times, points, rates, 9.0)[0], points[-1])
