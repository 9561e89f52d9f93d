from dataclasses import replace

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from pendular_control import Command, JointCommand, load_config, load_model
from pendular_control.core.constants import GRAVITY
from pendular_control.model.motors import as_record
from pendular_control.robot.sim.drives import Drives, build_drives
from pendular_control.robot.sim.sensing import imu_errors
from pendular_control.robot.sim.simulator import Simulator
from pendular_control.robot.simulation import CONTROL_PERIOD
from pendular_control.studies.trial import run_trial

ROBOT, ONES = load_model(), np.ones(12)


def config(**settings):
    return load_config(None, {f"sim.{k}": v for k, v in {"noise": 0, **settings}.items()})


def drives(**settings):
    """On joints that stay where a test puts them."""
    data = mujoco.MjData(Simulator().model)
    return data, build_drives(data, ROBOT, config(**settings).sim, np.random.default_rng(0))


def run(motors, steps, **command):
    for _ in range(steps):
        motors.act(as_record(JointCommand(**command)))
        motors.measure()


def test_without_flaws_the_cheap_drives_are_used():
    assert type(drives()[1]) is Drives


def test_encoder_zeros_are_off_by_the_seed_and_the_motors_believe_them():
    def offsets(seed):
        sim = Simulator(config(encoder_offset=0.02, seed=seed))
        return sim.sense().joint_position - sim.truth().joint_position

    first = offsets(1)
    assert -0.02 <= first.min() < -0.01 and 0.01 < first.max() <= 0.02
    assert np.array_equal(first, offsets(1)) and not np.allclose(first, offsets(2))
    data, motors = drives(encoder_offset=0.02)
    run(motors, 2, kp=50 * ONES)
    np.testing.assert_allclose(data.qfrc_applied[6:], -50 * motors.angle)


def test_weak_motors_report_the_torque_that_was_asked_for():
    sim = Simulator(config(motor_strength=0.9, motor_spread=0.1, delay=0))
    sim.step(JointCommand(torque=2 * ONES))
    np.testing.assert_allclose(sim.sense().joint_torque, 2)
    strength = sim.truth().joint_torque / 2
    assert 0.8 <= strength.min() < 0.85 and 0.95 < strength.max() <= 1


def test_motor_damping_multiplies_kd_alone():
    data, motors = drives(motor_damping=1.6)
    data.qvel[6:] = 2
    run(motors, 3, position=0.1 * ONES, velocity=ONES, kp=10 * ONES, kd=0.5 * ONES, torque=3 * ONES)
    np.testing.assert_allclose(data.qfrc_applied[6:], 3 + 1 - 0.8)


def test_torque_and_reported_speed_lag_by_their_time_constants():
    data, motors = drives(motor_lag=0.003, velocity_lag=0.004)
    data.qvel[6:], behind = 1, np.zeros(2)
    for _ in range(100):
        run(motors, 1, torque=ONES)
        behind += 0.001 * (1 - np.array([data.qfrc_applied[6], motors.speed[0]]))
    assert behind == pytest.approx([0.003, 0.004])


def test_an_encoder_leads_its_joint_by_the_backlash_on_the_side_of_the_torque():
    _, motors = drives(backlash=0.005)
    run(motors, 100, torque=np.tile([-5.0, 0, 5], 4))
    np.testing.assert_allclose(motors.angle, np.tile([-0.005, 0, 0.005], 4), atol=1e-6)


def test_jitter_delays_commands_within_its_range_and_keeps_their_order():
    sim, acting = Simulator(config(delay=0.008, jitter=0.004)), []
    for tick in range(200):
        sim.step(JointCommand(torque=tick / 1000 * ONES))
        acting.append(round(1000 * sim.truth().joint_torque[0]))
    ages = (np.arange(200) - acting)[10:]
    assert set(ages) == {4, 5, 6} and np.diff(acting[10:]).min() >= 0


def test_a_skewed_imu_is_wrong_in_all_three_readings_alike():
    sim = Simulator(config(imu_tilt=0.02, start_yaw=1))
    sim.data.qvel[3:6] = spin = np.array([1.0, 2, 3])
    sensors, truth = sim.sense(), sim.truth()
    imu = Rotation.from_quat(sensors.orientation_xyzw)
    skew = (Rotation.from_matrix(truth.rotation).inv() * imu).as_rotvec()
    assert (np.linalg.norm(skew), skew[2]) == pytest.approx((0.02, 0), abs=1e-9)
    np.testing.assert_allclose(imu.apply(sensors.angular_velocity), truth.rotation @ spin)
    np.testing.assert_allclose(imu.apply(sensors.linear_acceleration), (0, 0, GRAVITY), atol=0.03)


@pytest.mark.parametrize(("speed", "share"), [(0, 0), (-1.5, 0.5), (9, 1)])
def test_the_imu_shakes_while_a_leg_moves(speed, share):
    sim = Simulator(config(imu_shake=1.5))
    sim.data.qvel[6:], sim.data.qvel[8] = 0, speed
    samples = [sim.sense() for _ in range(1000)]
    spread = np.std([(s.angular_velocity, s.linear_acceleration) for s in samples], 0).mean(1)
    assert spread == pytest.approx([0.075 * share, 1.5 * share], rel=0.05, abs=1e-9)
    assert imu_errors(sim.settings) == pytest.approx([0, 0.075, 1.5])


@pytest.mark.parametrize("model", ["go1", "go2"])
def test_the_presets_friction_and_foot_sensors_scale_with_the_robot(model):
    sim = Simulator(load_config("worn", {"robot.model": model, "sim.noise": 0}))
    robot = sim.description
    added = 0.3 * robot.torque_limit.min() / ROBOT.torque_limit.min()
    np.testing.assert_allclose(sim.model.dof_frictionloss[6:], 0.2 + added, atol=0.002)
    gains = (sim.sense().foot_force - 15 * robot.scale.mass) / sim.data.sensordata[3:7]
    assert sorted(gains) == pytest.approx([0.6, 0.8, 1, 1.3])


def test_a_worn_robot_is_reset_to_the_same_state():
    worn = load_config("worn", {"sim.noise": 0, "sim.imu_shake": 0})
    sim = Simulator(worn)
    first = sim.sense()
    for _ in range(round(0.2 / CONTROL_PERIOD)):
        sim.step(JointCommand(torque=5 * ONES))
    sim.reset()
    assert repr(replace(sim.sense(), time=0.0)) == repr(first)


def test_a_worn_robot_trots():
    result = run_trial(Command(vx=1), 3.5, load_config("worn"))
    assert not result.fell and result.figures["velocity_error"] < 0.15
