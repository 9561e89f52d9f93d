import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from pendular_control.core import rotations, vectors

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
    turn = (0.3, -1.1, 0.7)
    for rotation in SAMPLES:
        start = np.ascontiguousarray(rotation.as_matrix())
        end = rotations.turned(start, turn)
        expected = (rotation * Rotation.from_rotvec(turn)).as_matrix()
        np.testing.assert_allclose(end, expected, atol=1e-12)
        np.testing.assert_allclose(rotations.turn_between(start, end), turn, atol=1e-9)


def test_ground_axes_are_a_right_handed_frame_about_the_normal():
    axes = rotations.ground_axes((0.6, 0.0, 0.8), 0.4)
    np.testing.assert_allclose(axes @ axes.T, np.eye(3), atol=1e-12)
    np.testing.assert_allclose(np.cross(axes[0], axes[1]), [0.6, 0, 0.8], atol=1e-12)


def test_vector_kernels_agree_with_numpy():
    rng = np.random.default_rng(1)
    matrix, (a, b) = rng.normal(size=(3, 3)), map(tuple, rng.normal(size=(2, 3)))
    np.testing.assert_allclose(vectors.cross(a, b), np.cross(a, b))
    np.testing.assert_allclose(vectors.times(matrix, a), matrix @ a)
    np.testing.assert_allclose(vectors.transposed_times(matrix, a), matrix.T @ a)
    np.testing.assert_allclose(vectors.solve(matrix, a), np.linalg.solve(matrix, a))
    np.testing.assert_allclose(vectors.transposed_solve(matrix, a), np.linalg.solve(matrix.T, a))
