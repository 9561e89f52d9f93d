import numpy as np
import pytest
from numpy.testing import assert_allclose

from pendular_control import InputError
from pendular_control.planar_leg import (
    SampledTorque,
    driven_swing,
    human_leg,
    passive_swing,
    read_torques,
)

LEG, START = human_leg(), (0.3, -0.4, 0.2)
TIME, TORQUE = np.array([2.0, 2.5, 3.0]), np.array([[4, -2, 0.5], [6, 1, 0], [0, 3, -0.5]])
MOMENTS = "endheader\ntime,hip_flexion_r_moment,knee_angle_r_moment,ankle_angle_r_moment"


def test_a_motions_torques_give_the_motion_back(stride_at):
    right = stride_at(np.linspace(0, 0.4, 81))
    swing = driven_swing(
        LEG, right.q[0], lambda t: stride_at(np.array([t])).torque[0], 0.4, velocity=right.dq[0]
    )
    assert_allclose(swing.q, right.q, atol=1e-6)
    assert_allclose(swing.torque, right.torque, atol=1e-9)
    assert np.ptp(swing.work) > 1
    assert_allclose(swing.energy - swing.energy[0], swing.work, atol=1e-6)


def test_no_torque_is_the_passive_swing():
    driven = driven_swing(LEG, START, lambda _: (0, 0, 0), 0.3, velocity=(1, 0, -2))
    assert_allclose(driven.q, passive_swing(LEG, START, 0.3, velocity=(1, 0, -2)).q, atol=1e-6)


def test_a_tap_between_two_reported_samples_is_felt():
    tap = SampledTorque([0.011, 0.0115, 0.012], np.outer([0, 200, 0], (1, 0, 0)))
    impulse, mobility = 0.1, np.linalg.inv(LEG.mass_matrix((0, 0, 0)))[0, 0]
    energy = driven_swing(LEG, (0, 0, 0), tap, 0.03).energy[-1]
    assert energy == pytest.approx(impulse**2 * mobility / 2, rel=1e-3)


@pytest.mark.parametrize(
    ("torque", "message"),
    [
        (lambda _: (0, 0, 300), "whirl the ankle"),
        (lambda _: (0, np.nan, 0), "torque at 0 s must be finite"),
        (lambda _: 5, "must have shape"),
        ((1, 0, 0), "function of time"),
    ],
)
def test_bad_torques_are_named(torque, message):
    with pytest.raises(InputError, match=message):
        driven_swing(LEG, START, torque)


@pytest.mark.parametrize(
    ("header", "scale", "options"),
    [
        ("time,hip,knee,ankle", 1, {}),
        ("time,hip,knee,ankle", (1, -1, 1), {"convention": "clinical"}),
        ("time_s,hip_total_Nm,knee torque [N·m],ankle moment (N.mm)", (1, 1, 1000), {}),
        ("t,hip extension (Nm),knee flexion (Nm),ankle plantarflexion (Nm)", -1, {}),
        (MOMENTS, 1, {"convention": "model"}),
        ("t,a,b,c", (1, -1, 1), {"columns": {"hip": "a", "knee": "-b", "ankle": "c"}}),
    ],
)
def test_torques_from_a_file_start_at_the_release(save, header, scale, options):
    torque, _ = read_torques(save(header, TIME, TORQUE * scale), **options)
    assert_allclose(torque(0.25), TORQUE[:2].mean(axis=0))
    assert_allclose([torque(1), torque(1.1)], [TORQUE[2], (0, 0, 0)])


def test_rajagopals_knee_is_known_by_its_patella(save):
    path = save(MOMENTS + ",knee_angle_r_beta_moment", TIME, TORQUE * (1, -1, 1), TIME)
    assert_allclose(read_torques(path)[0].torque, TORQUE)


def test_a_joint_without_a_column_is_free(save):
    torque, notes = read_torques(save("time,hip", TIME, TORQUE[:, 0]))
    assert_allclose(torque.torque, TORQUE * (1, 0, 0))
    assert "The knee has no column, so its torque is zero." in notes


@pytest.mark.parametrize(
    ("header", "message"),
    [
        (MOMENTS, "differ in the knee's sign"),
        ("time,hip,knie,ankle", "no column for knee"),
        ("time,hip angle,knee angle,ankle angle", "is an angle"),
        ("time,hip (Nm/kg),knee (Nm/kg),ankle (Nm/kg)", "must be in N m"),
    ],
)
def test_doubtful_torque_files_are_refused(save, header, message):
    with pytest.raises(InputError, match=message):
        read_torques(save(header, TIME, TORQUE))
