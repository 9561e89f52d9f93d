from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from pendular_control import Command, StateEstimator, load_config
from pendular_control.estimation import base_filter
from pendular_control.model.dynamics import Dynamics
from pendular_control.numerics.vectors import Vec3
from pendular_control.studies.trial import run_trial


@pytest.fixture(scope="module")
def walk():
    """Samples, true positions and true velocities of a curved trot whose yaw crosses π."""
    rows = []

    def note(tick):
        data = tick.simulator.data
        rows.append((tick.sensors, data.qpos[:3].copy(), data.qvel[:3].copy()))

    config = load_config(overrides={"sim.start_yaw": 2.6})
    assert not run_trial(Command(vx=0.6, yaw_rate=0.3), 5, config, observers=[note]).fell
    samples, positions, velocities = zip(*rows, strict=True)
    return samples, np.array(positions), np.array(velocities)


def estimate(samples):
    estimator = StateEstimator()
    states = [estimator.update(sample) for sample in samples]
    return np.array([s.position for s in states]), np.array([s.velocity for s in states]), states


def miscalibrated(sample):
    return sample.foot_force * [1, 0.4, 2.5, 0] + 30


@pytest.mark.parametrize(
    ("changes", "limit"),
    [
        (lambda s: {}, 0.03),
        (lambda s: {"foot_force": None}, 0.03),
        (lambda s: {"foot_force": miscalibrated(s)}, 0.04),
        (lambda s: {"foot_force": s.foot_force + 5e5 * (2 < s.time < 3)}, 0.03),
        (lambda s: {"joint_torque": None}, 0.04),
        (lambda s: {"joint_torque": None, "foot_force": miscalibrated(s)}, 0.06),
        (lambda s: {"joint_torque": None, "foot_force": None}, 0.06),
    ],
    ids=["all", "no feet", "bad feet", "wild feet", "no torque", "only bad feet", "neither"],
)
def test_it_follows_a_trot_without_a_schedule(walk, changes, limit):
    samples, positions, velocities = walk
    position, velocity, _ = estimate(replace(s, **changes(s)) for s in samples)
    assert np.sqrt(np.mean(np.sum((velocity - velocities) ** 2, axis=1))) < limit
    assert np.linalg.norm(position[-1] - position[0] - positions[-1] + positions[0]) < 3 * limit


def test_without_an_orientation_yaw_starts_at_zero(walk):
    samples, positions, _ = walk
    position, *_ = estimate(replace(s, orientation_xyzw=None, joint_torque=None) for s in samples)
    expected = Rotation.from_euler("z", -2.6).apply(positions[-1] - positions[0])
    np.testing.assert_allclose(position[-1] - position[0], expected, atol=0.1)


def test_the_sign_of_the_quaternion_does_not_matter(walk):
    samples = walk[0][:1500]
    flipped = [
        replace(s, orientation_xyzw=s.orientation_xyzw * (-1) ** k) for k, s in enumerate(samples)
    ]
    np.testing.assert_allclose(estimate(flipped)[0], estimate(samples)[0], atol=1e-9)


def test_momentum_and_inertia_agree_with_pinocchio(walk, go1):
    samples = (replace(s, joint_torque=None) for s in walk[0][:1234])  # so it learns no payload
    state, dynamics = estimate(samples)[2][-1], Dynamics(go1)
    q = np.r_[state.position, Rotation.from_matrix(state.rotation).as_quat(), state.joint_position]
    v = np.r_[state.velocity @ state.rotation, state.angular_velocity_body, state.joint_velocity]
    ours = (state.mass, state.com, state.com_velocity, state.angular_momentum, state.inertia)
    for value, expected in zip(ours, dynamics.centroidal(q, v), strict=True):
        np.testing.assert_allclose(value, expected, atol=1e-9)


def test_foot_forces_from_torques_are_the_true_ones():
    misses = []

    def note(tick):
        misses.append(tick.controller.state.foot_force - tick.simulator.truth().foot_force)

    run_trial(Command(vx=0.5), 3, observers=[note])
    assert np.median(np.linalg.norm(misses[750:], axis=2)) < 5  # N, of about 60


def test_biases_are_learnt(still_sample):
    biased = {"angular_velocity": [0.01, -0.008, 0.005], "linear_acceleration": [0.1, 0, 9.7]}
    state = estimate(still_sample(0.002 * k, **biased) for k in range(4000))[2][-1]
    np.testing.assert_allclose(state.gyro_bias, biased["angular_velocity"], atol=0.001)
    np.testing.assert_allclose(state.accel_bias, [0.1, 0, -0.11], atol=0.02)
    assert np.linalg.norm(state.velocity) < 0.005


def test_a_robot_on_its_belly_does_not_drift(still_sample, go1):
    lying = {
        "joint_position": go1.lying,
        "joint_torque": np.zeros(12),
        "foot_force": np.zeros(4),
        "linear_acceleration": [0.05, 0, 9.7],
    }
    position, _, states = estimate(still_sample(0.002 * k, **lying) for k in range(3000))
    assert states[-1].contact.max() < 0.5
    assert np.linalg.norm(position[-1] - position[0]) < 0.02


@pytest.mark.parametrize(
    "changes",
    [
        {"joint_velocity": np.full(12, np.nan)},
        {"linear_acceleration": [0, np.inf, 0]},
        {"angular_velocity": [1e300, 0, 0]},
        {"foot_force": np.full(4, np.nan)},
        {"orientation_xyzw": np.zeros(4)},
        {"time": np.nan},
        {"time": 0.0},
    ],
)
def test_a_bad_sample_is_skipped_and_counted(still_sample, changes):
    estimator = StateEstimator()
    first = estimator.update(still_sample(0.0))
    assert estimator.update(still_sample(**{"time": 0.002} | changes)) is first
    assert estimator.skipped == 1
    assert np.isfinite(estimator.update(still_sample(0.004)).velocity).all()


@pytest.mark.parametrize(("lasting", "yaw"), [(3, 0), (100, 2)], ids=["glitch", "jump"])
def test_a_leap_of_the_orientation_is_not_blamed_on_the_biases(still_sample, lasting, yaw):
    turned = Rotation.from_euler("z", 2).as_quat()
    samples = [still_sample(0.002 * k) for k in range(500)]
    samples += [still_sample(1 + 0.002 * k, orientation_xyzw=turned) for k in range(lasting)]
    state = estimate(samples)[2][-1]
    assert Rotation.from_matrix(state.rotation).as_rotvec() == pytest.approx([0, 0, yaw], abs=1e-3)
    assert np.linalg.norm(state.gyro_bias) < 1e-3


def test_time_running_backwards_starts_afresh(walk):
    samples = walk[0][:1500]
    position, *_ = estimate([*samples, *samples])
    np.testing.assert_allclose(position[1500:], position[:1500], atol=1e-9)


def test_the_covariance_follows_the_finite_differences_of_the_prediction():
    start, rotation = np.random.default_rng(0).normal(size=(6, 3)), Rotation.random(random_state=0)
    parts, quiet = (
        ("velocity", "accel_bias", "gyro_bias", "position"),
        SimpleNamespace(accel_noise=0, gyro_noise=0),
    )

    def predict(error):
        velocity, turn, *others = error.reshape(5, 3)
        means = dict(zip(parts, start[:4] + np.array([velocity, *others]), strict=True))
        attitude = (rotation * Rotation.from_rotvec(turn)).as_matrix()
        trunk = base_filter.Filter.new()[0]
        for name, mean in means.items():
            trunk[name] = mean
        trunk.rotation, trunk.rate, trunk.force = attitude, start[4], start[5]
        trunk.covariance = np.eye(15)
        base_filter.predict(trunk, Vec3(*start[4]), Vec3(*start[5]), 1e-3, quiet)
        return trunk

    mean, columns = predict(np.zeros(15)), []
    for moved in map(predict, 1e-6 * np.eye(15)):
        velocity, *others = (moved[name] - mean[name] for name in parts)
        turn = Rotation.from_matrix(mean.rotation.T @ moved.rotation).as_rotvec()
        columns.append(np.concatenate([velocity, turn, *others]))
    transition = np.transpose(columns) / 1e-6
    np.testing.assert_allclose(mean.covariance, transition @ transition.T, atol=2e-5)


def test_a_correction_is_the_textbook_kalman_update():
    rng = np.random.default_rng(0)
    root, velocity = 0.01 * rng.normal(size=(15, 15)), rng.normal(size=3)
    prior = root @ root.T
    trunk = base_filter.Filter.new()[0]
    trunk.velocity, trunk.rotation, trunk.covariance = velocity, np.eye(3), prior
    base_filter.observe_rest(trunk, 0.1)
    base_filter.apply_error(trunk)
    gain = prior[:, :3] @ np.linalg.inv(prior[:3, :3] + 0.01 * np.eye(3))
    np.testing.assert_allclose(trunk.covariance, prior - gain @ prior[:3], atol=1e-12)
    np.testing.assert_allclose(trunk.velocity, velocity - gain[:3] @ velocity)
    np.testing.assert_allclose(trunk.position, -gain[12:] @ velocity)
