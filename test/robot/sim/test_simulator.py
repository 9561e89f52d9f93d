import mujoco
import numpy as np
import pytest

from pendular_control import Config, InputError, JointCommand
from pendular_control.core.constants import GRAVITY, JOINT_NAMES
from pendular_control.core.settings.sim import SCENES
from pendular_control.model.motors import as_record
from pendular_control.model.profiles import load_model
from pendular_control.numerics.rotations import matrix_from_xyzw
from pendular_control.robot.sim import terrain
from pendular_control.robot.sim.drives import motor_torques
from pendular_control.robot.sim.simulator import Simulator
from pendular_control.robot.simulation import CONTROL_PERIOD

ROBOT = load_model()
HOLD = JointCommand(position=ROBOT.home, kp=np.full(12, 80.0), kd=np.full(12, 2.0))


def simulator(**settings):
    return Simulator(Config().updated({f"sim.{key}": value for key, value in settings.items()}))


def hold(sim, seconds, command=HOLD):
    for _ in range(round(seconds / CONTROL_PERIOD)):
        sim.step(command)
    return sim


def ground_height(sim, x, y):
    groups = np.array([1, 0, 0, 0, 0, 0], dtype=np.uint8)
    start, down = np.array([x, y, 10.0]), np.array([0.0, 0.0, -1.0])
    return 10 - mujoco.mj_ray(
        sim.model, sim.data, start, down, groups, 1, -1, np.zeros(1, np.int32)
    )


def test_the_model_is_the_description():
    sim = simulator()
    assert sim.mass == pytest.approx(ROBOT.mass)
    assert tuple(sim.model.joint(index + 1).name for index in range(12)) == JOINT_NAMES
    np.testing.assert_allclose(sim.model.jnt_range[1:], np.column_stack((ROBOT.lower, ROBOT.upper)))
    np.testing.assert_allclose(sim.model.dof_frictionloss[6:], ROBOT.dry_friction)


@pytest.mark.parametrize("payload", [0, 5])
def test_at_rest_the_sensors_read_the_weight(payload):
    sim = hold(simulator(noise=0, payload=payload, start_yaw=2.0), 2)
    sensors, truth, weight = sim.sense(), sim.truth(), (ROBOT.mass + payload) * GRAVITY
    assert sensors.foot_force.sum() == pytest.approx(weight, rel=0.01)
    np.testing.assert_allclose(truth.foot_force.sum(axis=0), (0, 0, weight), atol=1)
    rotation = matrix_from_xyzw(sensors.orientation_xyzw)
    np.testing.assert_allclose(rotation @ sensors.linear_acceleration, (0, 0, GRAVITY), atol=0.05)
    assert np.arctan2(rotation[1, 0], rotation[0, 0]) == pytest.approx(2.0, abs=0.01)
    assert not sim.has_fallen()


def test_the_motor_law_matches_plain_numpy():
    rng = np.random.default_rng(0)
    for _ in range(50):
        command, angle, speed = (
            rng.normal(0, 4, (5, 12)),
            rng.normal(size=12),
            rng.normal(0, 20, 12),
        )
        wanted = command[4] + command[2] * (command[0] - angle) + command[3] * (command[1] - speed)
        share = speed / ROBOT.speed_limit
        high = ROBOT.torque_limit * np.interp(share, (0.75, 1), (1, 0))
        low = -ROBOT.torque_limit * np.interp(-share, (0.75, 1), (1, 0))
        torque = np.empty(12)
        motor_torques(as_record(JointCommand(0, *command)), ROBOT.record, angle, speed, torque)
        np.testing.assert_allclose(torque, np.clip(wanted, low, high), atol=1e-9)


@pytest.mark.parametrize("delay", [0, 0.004, 0.03])
def test_a_command_arrives_after_the_delay(delay):
    sim = hold(simulator(delay=delay), 0.1)
    start, marker = sim.time, JointCommand(torque=np.full(12, 1.234))
    while sim.truth().joint_torque[0] != 1.234:
        sim.step(marker)
    assert sim.time - start == pytest.approx(delay + CONTROL_PERIOD)


def test_a_seed_repeats_a_run_and_another_does_not():
    first, again, other = (
        hold(simulator(seed=seed, push_impulse=3, push_period=0.2), 0.4).sense()
        for seed in (1, 1, 2)
    )
    np.testing.assert_array_equal(first.joint_velocity, again.joint_velocity)
    assert not np.allclose(first.joint_velocity, other.joint_velocity)


def test_noise_scales_and_samples_are_lost_at_the_set_rate():
    spreads = [
        np.std([sim.sense().angular_velocity for _ in range(1000)], axis=0).mean()
        for sim in (simulator(), simulator(noise=4))
    ]
    assert spreads == pytest.approx([0.01, 0.04], rel=0.1)
    sim = simulator(dropout=0.3)
    assert np.mean([sim.sample_lost() for _ in range(5000)]) == pytest.approx(0.3, abs=0.02)


def test_foot_sensors_can_be_faulty_or_absent():
    good = simulator(noise=0).sense().foot_force
    faulty = simulator(noise=0, foot_sensors="faulty", foot_offset=30).sense().foot_force
    assert sorted((faulty - 30) / good) == pytest.approx([0, 0.3, 1, 2.5])
    assert simulator(foot_sensors="none").sense().foot_force is None


def test_a_push_gives_its_impulse():
    sim = simulator()
    sim.data.qpos[2] = 5  # in the air, where nothing else acts sideways
    before = hold(sim, 0.01).truth().com_velocity
    sim.push((6, -3, 0))
    gained = hold(sim, 0.3).truth().com_velocity - before
    np.testing.assert_allclose(sim.mass * gained[:2], (6, -3), atol=0.05)


@pytest.mark.parametrize(
    "change",
    [{"sim.payload": 4}, {"sim.scene": "slippery"}, {"sim.backlash": 0.01}, {"robot.model": "a1"}],
    ids=str,
)
def test_a_setting_of_the_start_is_refused_later_and_changes_nothing(change):
    sim = simulator()
    before = sim.settings
    with pytest.raises(InputError, match=f"{next(iter(change))}.*only at start-up"):
        sim.configure(Config().updated({"sim.friction": 0.1, **change}))
    assert sim.settings == before


def test_friction_can_change_in_a_run_and_a_hard_push_is_a_fall():
    gripping, sliding = simulator(), simulator()
    sliding.configure(Config().updated({"sim.friction": 0.05}))
    for sim in (gripping, sliding):
        sim.push((0, 30, 0))
        hold(sim, 1)
    assert gripping.has_fallen()
    assert not sliding.has_fallen()
    assert sliding.truth().position[1] > 1
    gripping.reset()
    assert not gripping.has_fallen()
    assert gripping.time == pytest.approx(1)


def test_it_can_start_lying_at_any_epoch():
    sim = simulator(start_lying=True, clock_start=1.8e9)
    assert sim.truth().position[2] < 0.12
    assert hold(sim, 0.1).sense().time - 1.8e9 == pytest.approx(0.1, abs=1e-6)


def test_bad_commands_and_pushes_are_refused():
    sim = simulator()
    with pytest.raises(InputError, match="finite"):
        sim.step(JointCommand(torque=np.full(12, np.nan)))
    with pytest.raises(InputError, match="push"):
        sim.push((1, 2))
    assert np.isfinite(hold(sim, 0.02).truth().position).all()


@pytest.mark.parametrize("yaw", [0, 2.5])
def test_the_ramp_rises_ahead_of_the_robot_and_comes_down_again(yaw):
    sim, angle = simulator(slope_deg=20, start_yaw=yaw), np.radians(20)
    run, rise = terrain.RAMP * np.cos(angle), terrain.RAMP * np.sin(angle)
    corners = terrain.START + np.cumsum([0, run, terrain.LANDING, run])
    distances = np.linspace(0.5, 14, 50)
    heights = [ground_height(sim, d * np.cos(yaw), d * np.sin(yaw)) for d in distances]
    np.testing.assert_allclose(
        heights, np.interp(distances, corners, [0, rise, rise, 0]), atol=1e-6
    )


def test_stairs_and_rubble_have_the_heights_asked_for():
    stairs, rubble = simulator(stair_rise=0.1), simulator(rubble_height=0.1)
    treads = terrain.START + terrain.TREAD * (np.arange(6) + 0.5)
    assert [ground_height(stairs, x, 0) for x in treads] == pytest.approx(0.1 * np.arange(1, 7))
    tops = [ground_height(rubble, x, y) for x in treads for y in (-0.6, -0.3, 0, 0.3, 0.6)]
    assert 0 <= min(tops) < 0.02 and 0.08 < max(tops) <= 0.1


@pytest.mark.parametrize("rise", [0.1, -0.17])
def test_stairs_go_up_or_down_from_where_they_are_put(rise):
    sim = simulator(stair_rise=rise, terrain_shift=0.2)
    edges = 0.9 + terrain.TREAD * np.arange(6)
    for side, first in ((-0.01, 0), (0.01, 1)):
        heights = [ground_height(sim, x + side, 0) for x in edges]
        assert heights == pytest.approx(rise * (first + np.arange(6)), abs=1e-9)
    assert sim.truth().position[2] == pytest.approx(simulator().truth().position[2], abs=1e-3)


@pytest.mark.parametrize("bumps", [False, True])
def test_a_trunk_against_a_riser_has_fallen_unless_bumps_are_allowed(bumps):
    sim = simulator(stair_rise=0.5, bumps=bumps)
    while sim.trunk not in sim.model.geom_bodyid[sim.data.contact.geom]:
        sim.data.qpos[0] += 0.005
        mujoco.mj_forward(sim.model, sim.data)
    assert sim.has_fallen() != bumps


@pytest.mark.parametrize("scene", [name for name in SCENES if SCENES[name]])
def test_a_scene_sets_its_value_unless_the_user_has(scene):
    ((name, value),) = SCENES[scene].items()
    assert getattr(simulator(scene=scene).settings, name) == value
    assert getattr(simulator(scene=scene, **{name: value / 2}).settings, name) == value / 2


@pytest.mark.parametrize("scene", ["flat", "payload"])
def test_the_sample_that_a_waiting_bridge_repeats_is_at_rest(scene):
    """The estimator would learn any motion in it as a bias."""
    sensors = Simulator(Config().updated({"sim.noise": 0, "sim.scene": scene})).sense()
    assert np.linalg.norm(sensors.linear_acceleration) == pytest.approx(GRAVITY, abs=0.02)
    assert np.abs(sensors.angular_velocity).max() < 0.01
    assert np.abs(sensors.joint_velocity).max() < 0.01


@pytest.mark.parametrize(("friction", "grip"), [(0.8, 0.5), (0.2, 0.2)])
def test_a_robot_on_its_back_slides_as_far_as_friction_lets_it(friction, grip):
    sim = Simulator(Config().updated({"sim.friction": friction, "sim.start_lying": True}))
    sim.data.qpos[2:7] = 0.1, 0, 1, 0, 0
    for speed in (0, 1.5):
        start, sim.data.qvel[0] = sim.data.qpos[0], speed
        for _ in range(600):
            sim.step(JointCommand(kd=np.ones(12)))
    assert sim.data.qpos[0] - start == pytest.approx(1.5**2 / (2 * grip * 9.81), rel=0.2)
