from dataclasses import replace

import numpy as np
import pytest

from pendular_control.core.constants import GRAVITY
from pendular_control.core.types import Command, Mode
from pendular_control.robot.limits import real_config
from pendular_control.robot.links import open_link
from pendular_control.robot.unitree import remote
from pendular_control.robot.unitree.driver import Driver
from pendular_control.robot.unitree.emulator import Network

NETWORKS = {"clean": Network(), "poor": Network(0.05, 0.001, 0.005, 0.02, 0.005)}


@pytest.mark.parametrize("network", NETWORKS)
def test_gets_up_trots_turns_and_lies_down_within_the_real_limits(make_rig, network):
    rig = make_rig(NETWORKS[network], controller=True, first_tick=2**32 - 5000)
    simulator = rig.board.simulator
    rig.run(1.1)
    rig.stand()
    rig.run(3)
    assert rig.controller.mode == Mode.STANDING
    weight = np.mean([sensors.foot_force for sensors in rig.samples[-100:]], axis=0)
    np.testing.assert_allclose(weight, simulator.truth().foot_force[:, 2], rtol=0.3)
    assert weight.sum() == pytest.approx(simulator.mass * GRAVITY, rel=0.2)

    rig.command = Command(vx=0.5)
    rig.run(1)
    start = simulator.truth().position
    rig.run(2)
    assert (simulator.truth().position - start)[0] == pytest.approx(1.0, abs=0.15)
    errors = []
    for _ in range(100):
        rig.run(0.006)
        errors.append(rig.samples[-1].foot_force - simulator.truth().foot_force[:, 2])
    assert np.median(np.abs(errors), axis=0).max() < 10  # N, of about 65 in stance
    rig.command = Command(vx=5, yaw_rate=5)
    rig.run(2)
    truth = simulator.truth()
    assert np.arctan2(truth.rotation[1, 0], truth.rotation[0, 0]) == pytest.approx(1.9, abs=0.3)
    assert np.linalg.norm(truth.com_velocity) < 0.75

    rig.controller.lie_down()
    rig.run(5, until=lambda: not rig.board.driven)
    assert (rig.guard.fault, rig.controller.mode) == ("", Mode.PASSIVE)
    assert simulator.truth().position[2] < 0.13 and not rig.guard.armed
    assert np.diff([sensors.time for sensors in rig.samples]).max() < 0.03


def test_a_hung_robot_holds_its_standing_pose(make_rig):
    rig = make_rig(controller=True, hung=True)
    rig.run(1.5)
    rig.stand()
    rig.command = Command(vx=0.5)
    rig.run(4)
    simulator = rig.board.simulator
    assert (rig.guard.fault, rig.controller.mode) == ("", Mode.STANDING_UP)
    np.testing.assert_allclose(
        simulator.truth().joint_position, simulator.description.home, atol=0.05
    )


def test_only_damping_goes_out_before_stand(make_rig):
    rig = make_rig()
    rig.run(0.5, until=lambda: rig.board.driven)
    assert rig.now == 0.5 and rig.emulator.commands > 200
    assert (rig.board.command.kd == 3).all()


def set_condition(rig, **changes):
    rig.board.condition = replace(rig.board.condition, **changes)


CAUSES = {
    "controller is silent": lambda rig: setattr(rig, "answering", False),
    "stale state": lambda rig: setattr(rig.emulator.outbound, "network", Network(loss=1)),
    "corrupt state": lambda rig: setattr(rig.emulator.outbound, "network", Network(corrupt=1)),
    "has shut itself down": lambda rig: set_condition(rig, temperature=90),
    "RR_hip_joint does not deliver": lambda rig: np.put(rig.board._fields["motors"]["mode"], 6, 0),
    "stop button": lambda rig: setattr(rig.board, "remote", remote.Remote(remote.STOP)),
    "answers no recent sample": lambda rig: rig.driver.forward(-7.0, rig.now),
    "ms late": lambda rig: rig.driver.forward(rig.samples[-30].time, rig.now),
    "bridge stalled": lambda rig: rig.driver.poll(rig.now + 0.041),
}
LASTING = ("has shut itself down", "stop button")


@pytest.fixture
def driven(make_rig):
    rig = make_rig(settings={"go1.min_rate": 0})
    rig.run(0.1)
    rig.stand()
    rig.run(0.1)
    assert rig.board.driven
    return rig


@pytest.mark.parametrize("reason", CAUSES)
def test_each_cause_puts_damping_on_the_wire_promptly(driven, reason):
    CAUSES[reason](driven)
    # A flipped bit can land in the bytes that the CRC leaves out, and buy another timeout.
    # And a motor is given a moment to report its mode.
    driven.run(0.2 if reason == "corrupt state" else 0.1 if "deliver" in reason else 0.046)
    assert not driven.board.driven
    assert reason in driven.guard.fault
    assert bool(driven.driver.lasting_fault(driven.now)) == (reason in LASTING)


@pytest.mark.parametrize(
    ("words", "condition"),
    [("FR_hip_joint is at 71 °C", {"temperature": 71}), ("charge is at 9%", {"charge": 9})],
)
def test_heat_and_a_flat_battery_trip_only_after_the_time_to_lie_down(driven, words, condition):
    set_condition(driven, **condition)
    driven.run(4.5)
    assert words in driven.driver.health.concern and driven.board.driven
    driven.run(0.2)
    assert words in driven.guard.fault and not driven.board.driven


def test_after_clearing_it_takes_a_new_stand(driven):
    driven.guard.trip("test")
    driven.run(0.01)
    driven.guard.clear()
    driven.run(0.1)
    assert "settle" in driven.driver.refusal(driven.now)
    driven.run(0.5)
    assert not driven.board.driven
    driven.stand()
    driven.run(0.01)
    assert driven.board.driven


def test_closing_leaves_the_robot_in_damping(driven):
    driven.driver.close()
    driven.emulator.exchange(driven.now)
    assert not driven.board.driven


def test_stand_is_refused_without_a_controller_or_with_a_halting_one(make_rig):
    rig = make_rig()
    rig.answering = False
    rig.run(1.1)
    assert rig.driver.refusal(rig.now) == "loop: the controller does not answer the samples"
    for rig.answering in (True, False, True):
        rig.run(0.035)
    assert "too slow or busy" in rig.driver.refusal(rig.now)


def test_a_robot_without_foot_sensors_reports_no_forces(make_rig):
    rig = make_rig(settings={"sim.foot_sensors": "none"})
    rig.run(1.1)
    rig.stand()
    assert all(sensors.foot_force is None for sensors in rig.samples)


def test_a_1_khz_robot_gives_500_samples_and_its_shortest_stop_counts(peer, make_state):
    config = real_config({"go1.address": peer.address})
    driver = Driver(config, open_link(config), 1.8e9, keeper=False)
    stamps = []
    for tick in range(100):
        peer.send(driver.link, make_state(tick=tick, buttons=remote.STOP * (tick == 51)))
        if sensors := driver.poll(tick / 1000):
            stamps.append(sensors.time)
    assert "stop button" in driver.guard.fault
    driver.close()
    np.testing.assert_allclose(np.array(stamps) - 1.8e9, np.arange(50) * 0.002, atol=1e-6)


def test_a_press_is_dated_from_before_a_suspension(peer, make_state):
    config = real_config({"go1.address": peer.address})
    driver = Driver(config, open_link(config), keeper=False)
    for tick, (now, buttons) in enumerate([(0.0, 0), (0.1, 0), (8.0, remote.STAND)]):
        peer.send(driver.link, make_state(tick=tick, buttons=buttons))
        driver.poll(now)
    driver.close()
    assert driver.pressed_after == 0.1
