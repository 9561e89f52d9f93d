"""The covariances on `odom` and `imu/data`, against the simulator's truth."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from pendular_control import Command, Controller, Mode, load_config
from pendular_control.estimation.estimator import StateEstimator
from pendular_control.estimation.uncertainty import Uncertainty
from pendular_control.robot.sim.falls import drop
from pendular_control.robot.sim.sensing import imu_errors
from pendular_control.robot.sim.simulator import Simulator
from pendular_control.studies.trial import run_trial

MOTIONS = {
    "standing": (Command(gait="stand"), "flat"),
    "turning": (Command(vx=0.6, vy=0.2, yaw_rate=0.5), "flat"),
    "running": (Command(vx=2.0), "flat"),
    "stairs": (Command(vx=0.5), "stairs"),
}


def errors_in_sigmas(command, scene, seed, duration=5):
    """Rows of twelve errors, each over the standard deviation that `odom` gives it."""
    config = load_config(None, {"sim.scene": scene, "sim.seed": seed, "sim.start_yaw": seed % 6})
    estimator, rows = StateEstimator(config), []
    uncertainty = Uncertainty(config, Simulator(config).description)

    def note(tick):
        state = estimator.update(tick.sensors, tick.controller.plan)
        uncertainty.follow(state)
        if round(tick.simulator.elapsed / 0.002) % 23 == 22:
            truth = tick.truth
            error = np.r_[
                state.position - truth.position,
                Rotation.from_matrix(state.rotation @ truth.rotation.T).as_rotvec(),
                state.velocity @ state.rotation - truth.velocity @ truth.rotation,
                state.angular_velocity_body - truth.angular_velocity_body,
            ]
            pose, twist = uncertainty.covariances(state, estimator.covariance)
            assert min(np.linalg.eigvalsh(pose).min(), np.linalg.eigvalsh(twist).min()) > 0
            rows.append(error / np.sqrt(np.r_[pose.diagonal(), twist.diagonal()]))

    assert not run_trial(command, duration, config, observers=[note]).fell
    return rows


@pytest.mark.parametrize("motion", MOTIONS)
@pytest.mark.slow
def test_the_odometrys_errors_are_neither_beyond_nor_far_below_its_covariances(motion):
    ratios = np.vstack([errors_in_sigmas(*MOTIONS[motion], seed) for seed in (11, 12, 13)])
    assert (abs(ratios) < 3).mean(axis=0).min() > 0.99
    rms = np.sqrt((ratios**2).reshape(-1, 4, 3).mean(axis=(0, 2)))
    assert rms.min() > 0.1 and rms.max() < 1.3


def position_sigmas(estimator, uncertainty):
    return np.sqrt(uncertainty.covariances(estimator.state, estimator.covariance)[0].diagonal()[:3])


@pytest.mark.parametrize("speed", [0, 2])
def test_after_a_fall_the_covariance_admits_that_the_position_is_lost(speed):
    config = load_config()
    world, controller = Simulator(config), Controller(config)
    uncertainty = Uncertainty(config, controller.model)
    drop(world, np.random.default_rng(0))
    world.data.qvel[1] = speed  # which the estimator cannot know
    for tick in range(4500):
        sensors = world.sense()
        world.step(controller.step(sensors))
        uncertainty.follow(controller.state)
        if tick == 1000:
            controller.recover()
    assert controller.mode == Mode.STANDING
    sigmas = position_sigmas(controller.estimator, uncertainty)
    assert sigmas.min() > 0.3
    assert (abs(controller.state.position - world.truth().position) < 3 * sigmas).all()
    controller.step(replace(sensors, time=sensors.time + 5))  # a gap does not bring it back
    assert (position_sigmas(controller.estimator, uncertainty) > 0.99 * sigmas).all()


def test_a_robot_that_lies_still_keeps_its_position(still_sample, go1):
    estimator, rng = StateEstimator(), np.random.default_rng(0)
    for tick in range(3000):
        sample = still_sample(
            0.002 * tick,
            joint_position=go1.lying,
            joint_torque=np.zeros(12),
            foot_force=np.zeros(4),
            angular_velocity=rng.normal(0, 0.01, 3),
            linear_acceleration=rng.normal((0, 0, 9.81), 0.1),
        )
        estimator.update(sample)
    assert position_sigmas(estimator, Uncertainty(load_config(), go1)).max() < 0.05


def test_the_simulated_imu_states_its_own_errors():
    errors = []
    for seed in range(20):
        sim = Simulator(load_config(None, {"sim.seed": seed, "sim.noise": 2}))
        truth = sim.truth()
        for sensors in (sim.sense() for _ in range(30)):
            turn = Rotation.from_quat(sensors.orientation_xyzw)
            tilt = (Rotation.from_quat(truth.orientation_xyzw).inv() * turn).as_rotvec()
            spin = sensors.angular_velocity - truth.angular_velocity_body
            errors.append((tilt, spin, sensors.linear_acceleration - sim.data.sensordata[:3]))
    rms = np.sqrt(np.square(errors).mean(axis=(0, 2)))
    assert rms == pytest.approx(imu_errors(sim.settings), rel=0.1)
