"""Mishaps, behind the guard and with the real robot's limits."""

from copy import deepcopy

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from pendular_control import Command, Controller, Mode, RefusedError
from pendular_control.core.constants import JOINT_NAMES
from pendular_control.robot.guard import Guard
from pendular_control.robot.limits import real_config
from pendular_control.robot.sim.simulator import Simulator

STAND, TROT = Command(gait="stand"), Command(vx=0.4)
IMU = ("orientation_xyzw", "angular_velocity", "linear_acceleration")
JOINTS = ("joint_position", "joint_velocity", "joint_torque")


class Robot:
    def __init__(self, **settings):
        config = real_config({k.replace("__", "."): v for k, v in settings.items()})
        self.simulator, self.guard = Simulator(config), Guard(config)
        self.controller, self.data = Controller(config), self.simulator.data
        self.sensing = self.driving = lambda _: None

    @property
    def fault(self):
        return self.guard.fault or self.controller.fault

    def run(self, command, seconds, each=lambda: None):
        """The seconds that passed before a fault, or all of them."""
        for tick in range(round(seconds / 0.002)):
            each()
            sensors = self.simulator.sense()
            self.sensing(sensors)
            self.guard.submit(self.controller.step(sensors, command), sensors.time)
            if self.fault:
                return 0.002 * tick
            self.driving(output := self.guard.output(sensors, sensors.time))
            self.simulator.step(output)
        return seconds

    def hold(self, command, seconds, each=lambda: None):
        """The mean true velocity over the last second of a run without a fault."""
        velocities = []
        self.run(command, seconds, lambda: (each(), velocities.append(self.data.qvel[:3].copy())))
        assert not self.fault and not self.simulator.has_fallen()
        return np.mean(velocities[-500:], axis=0)


def stuck(names, part=slice(None), when=lambda time: True):
    last = {}

    def spoil(sensors):
        for name in names:
            if name in last and when(sensors.time):
                getattr(sensors, name)[part] = last[name][part]
            last[name] = deepcopy(getattr(sensors, name))

    return spoil


@pytest.mark.parametrize("command", [STAND, TROT], ids=["standing", "trotting"])
@pytest.mark.parametrize(
    ("names", "part", "words"),
    [
        (IMU, slice(None), "the IMU is frozen"),
        (IMU[1:2], slice(None), "the IMU is frozen"),
        (JOINTS, 7, "the encoder of RR_thigh_joint is frozen"),
        (JOINTS[:1], 3, "the encoder of FL_hip_joint is frozen"),
        (JOINTS, slice(None), "every encoder is frozen"),
        ((*IMU, *JOINTS, "foot_force"), slice(None), "the whole state is frozen"),
    ],
)
def test_a_frozen_reading_is_named(command, names, part, words):
    robot = Robot()
    robot.hold(command, 1)
    robot.sensing = stuck(names, part)
    assert robot.run(command, 1) < 0.2 and words in robot.fault
    robot.controller.clear_fault()
    with pytest.raises(RefusedError, match=words):
        robot.controller.stand()


def coarse(sensors):
    """Encoders that hold one count, and a speed of zero, for as long as a joint is still."""
    sensors.joint_position[:] = np.round(sensors.joint_position / 1e-3) * 1e-3
    sensors.joint_velocity[:] = np.round(sensors.joint_velocity / 0.02) * 0.02


def test_a_coarse_encoder_may_rest_but_not_freeze():
    robot = Robot(sim__noise=0, sim__start_lying=True)
    robot.sensing = coarse
    robot.hold(STAND, 5)
    freeze = stuck(JOINTS[:2], 5)
    robot.sensing = lambda sensors: (coarse(sensors), freeze(sensors))
    assert robot.run(TROT, 1) < 0.4 and "FL_calf_joint is frozen" in robot.fault


@pytest.mark.parametrize(
    "spoil",
    [
        stuck(IMU, when=lambda time: round(time * 500) % 10 > 0),
        stuck(IMU, when=lambda time: time % 0.7 > 0.6),
        stuck((*IMU, *JOINTS), when=lambda time: time % 1.07 > 0.97),
    ],
    ids=["an IMU at 50 Hz", "hiccups of the IMU", "hiccups of everything"],
)
def test_a_slow_or_halting_sensor_is_no_fault(spoil):
    robot = Robot()
    robot.sensing = spoil
    assert robot.hold(TROT, 7)[0] == pytest.approx(0.4, abs=0.1)


def test_samples_that_never_change_are_no_fault(still_sample):
    controller = Controller()
    for tick in range(1000):
        controller.step(still_sample(0.002 * tick), STAND)
    assert controller.mode == Mode.STANDING


@pytest.mark.parametrize(("joint", "command"), [(0, TROT), (4, TROT), (11, TROT), (8, STAND)])
def test_a_dead_motor_is_named(joint, command):
    def brake(output):
        output.kp[joint] = output.torque[joint] = output.velocity[joint] = 0

    robot = Robot()
    robot.hold(command, 1)
    robot.driving = brake
    assert robot.run(command, 2) < 0.8
    assert robot.fault == f"the motor of {JOINT_NAMES[joint]} does not deliver its torque"


@pytest.mark.parametrize("torques", [True, False], ids=["with torques", "without"])
def test_lifted_it_holds_still_and_put_down_it_walks(torques):
    robot, speeds = Robot(), []
    if not torques:
        robot.sensing = lambda sensors: setattr(sensors, "joint_torque", None)
    robot.hold(TROT, 1.5)
    data, place, began = robot.data, robot.data.qpos[:3].copy(), robot.simulator.elapsed

    def carry():
        time = robot.simulator.elapsed - began
        height = np.interp(time, (0, 1, 2.5, 3.5), (0, 0.3, 0.3, 0))
        hand = 1500 * (place + np.array([0, 0, height]) - data.qpos[:3]) - 200 * data.qvel[:3]
        hand[2] += 125 * min(5 * height / 0.3, 1)
        steadying = -120 * data.qpos[4:7] - 3 * data.qvel[3:6]
        data.qfrc_applied[:6] = np.r_[hand, steadying] * np.clip(2 * (4 - time), 0, 1)
        speeds.append(np.abs(data.qvel[6:]).max())

    robot.hold(TROT, 2.5, carry)
    assert robot.controller.mode == Mode.LIFTED and max(speeds[-400:]) < 0.5
    assert robot.hold(TROT, 4, carry)[0] == pytest.approx(0.4, abs=0.05)


def test_a_drifting_yaw_does_not_twist_a_standing_robot():
    def drift(sensors):
        turn = Rotation.from_rotvec([0, 0, 0.1 * sensors.time])
        sensors.orientation_xyzw = (turn * Rotation.from_quat(sensors.orientation_xyzw)).as_quat()

    robot = Robot()
    robot.sensing = drift
    robot.hold(STAND, 4)
    assert abs(2 * robot.data.qpos[6]) < 0.02


@pytest.mark.parametrize("command", [STAND, TROT], ids=["standing", "trotting"])
def test_a_steady_pull_is_estimated_and_resisted(command):
    robot = Robot()

    def pull():
        robot.data.qfrc_applied[:2] = np.array([10, 25]) * min(robot.simulator.elapsed / 1.5, 1)

    assert robot.hold(command, 5, pull)[:2] == pytest.approx((command.vx, 0), abs=0.02)
    # The estimate also holds the feet's rolling resistance, which pulls in just the same way.
    assert robot.controller.state.pull[:2] == pytest.approx((10, 25), abs=7)


@pytest.mark.parametrize(
    "impulse", [(15, 0, 0), (0, 15, 0), (-10, -11, 0), (0, 26, 0), (15, -19, 0)]
)
def test_a_shove_is_caught_within_the_limits(impulse):
    robot = Robot()
    robot.hold(Command(), 1.07)
    robot.simulator.push(impulse)
    assert np.linalg.norm(robot.hold(Command(), 3)) < 0.1


@pytest.mark.parametrize("seed", [0, 5])  # on the second, a foot skids off an edge
def test_six_steps_up_and_six_down_are_crossed_within_the_limits(seed):
    robot = Robot(sim__stair_rise=0.06, sim__seed=seed)
    robot.hold(Command(vx=0.6), 18)  # it may feel its way
    assert robot.data.qpos[0] > 6.2 and robot.data.qpos[2] < 0.35


@pytest.mark.parametrize("limit", [{}, {"guard__max_power": 150}, {"guard__speed_fraction": 0.45}])
def test_the_speed_is_held_to_what_the_guard_allows(limit):
    robot = Robot(command__max_forward=4, **limit)
    assert 0.5 < robot.hold(Command(vx=4), 4)[0] < 1.6


@pytest.mark.parametrize("leg", [(0, 2.2, -1.2), (0, 4.3, -1), (0.6, 1.2, -2.7), (0, 2.9, -2.7)])
def test_it_gets_up_from_a_sprawl(leg):
    robot = Robot(sim__start_lying=True)
    robot.data.qpos[7:] = np.tile(leg, 4) * np.tile([-1, 1, 1, 1, 1, 1], 2)
    robot.hold(STAND, 5)
    assert robot.controller.mode == Mode.STANDING and robot.data.qpos[2] > 0.27


def test_it_gets_up_across_a_slope():
    robot = Robot(sim__start_lying=True)
    robot.simulator.model.opt.gravity[:] = Rotation.from_rotvec([0.26, 0, 0]).apply([0, 0, -9.81])
    askew = Rotation.from_rotvec([-0.26, 0, 0])

    def level(sensors):
        sensors.orientation_xyzw = (askew * Rotation.from_quat(sensors.orientation_xyzw)).as_quat()

    robot.sensing = level
    assert np.linalg.norm(robot.hold(STAND, 6)) < 0.02 and robot.data.qpos[2] > 0.25


def test_a_restarted_simulator_is_stood_up_again():
    robot = Robot()
    robot.hold(TROT, 1.3)
    restarted = Robot(sim__clock_start=20)
    restarted.controller = robot.controller
    assert np.linalg.norm(restarted.hold(STAND, 2)) < 0.02
    assert robot.controller.mode == Mode.STANDING
