from contextlib import closing

import numpy as np
import pytest

from pendular_control.cli.check import listen
from pendular_control.core.settings.hardware import Go1Settings
from pendular_control.robot.go1 import wire
from pendular_control.robot.go1.link import Go1Link
from pendular_control.robot.limits import real_config
from pendular_control.robot.unitree import preflight, remote

REAL_LYING = [-0.3, 1.24, -2.8, 0.3, 1.3, -2.77] * 2  # as reported from a real Go1


@pytest.fixture
def inspect(peer, make_state):
    def inspect(ticks=range(0, 1000, 2), damaged=(), any_attitude=False, pace=1, **changes):
        with closing(Go1Link(Go1Settings(address=peer.address))) as link:
            states = []
            for tick in ticks:
                datagram = make_state(tick=int(pace * tick), **changes)
                peer.send(link, datagram[:400] if tick in damaged else datagram)
                states += link.receive(tick / 1000)
            findings = preflight.inspect(link, states[-20:], real_config({}), 0.999, any_attitude)
        return {it.name: f"{it.verdict}: {it.detail}" for it in findings if it.verdict != "ok"}

    return inspect


def test_a_healthy_lying_robot_passes(inspect):
    assert inspect(motor_position=REAL_LYING) == {}


@pytest.mark.parametrize(
    ("name", "verdict", "words", "changes"),
    [
        ("link", "fail", "no state", {"ticks": []}),
        ("link", "fail", "only damaged", {"damaged": range(1000)}),
        ("link", "fail", "200 states", {"ticks": range(0, 1000, 5)}),
        ("jitter", "fail", "36.0 ms", {"ticks": [*range(0, 500, 2), *range(534, 1000, 2)]}),
        ("clock", "fail", "runs at 0.50", {"pace": 0.5}),
        ("CRC", "fail", "5.0%", {"damaged": range(10, 1000, 40)}),
        ("CRC", "warn", "0.2%", {"damaged": [10]}),
        ("edition", "warn", "EDU", {"edition": 2}),
        ("state", "fail", "not finite", {"gyroscope": np.nan}),
        ("state", "fail", "all zeros", {"orientation_wxyz": 0, "motor_position": 0}),
        ("IMU", "fail", "upside down", {"accelerometer": (0, 0, -9.81)}),
        ("IMU", "fail", "count in g", {"accelerometer": (0, 0, 1)}),
        ("IMU", "fail", "wrong units", {"accelerometer": (0, 0, 9810)}),
        ("IMU", "fail", "tilted by 90", {"accelerometer": (0, 9.81, 0)}),
        ("IMU", "fail", "disagree", {"orientation_wxyz": (0, 1, 0, 0)}),
        ("IMU", "fail", "degrees", {"gyroscope": (0.4, -0.6, 0.3)}),
        ("joints", "fail", "calf", {"motor_position": np.degrees(REAL_LYING)}),
        ("motors", "fail", "another controller", {"motor_torque": [600, 100, 1500] * 4}),
        ("temperatures", "fail", "66 °C", {"motor_temperature": 66}),
        ("temperatures", "fail", "shut itself down", {"motor_mode": wire.OVERHEATED}),
        ("battery", "fail", "12%", {"charge": 12}),
        ("battery", "fail", "3.04 V", {"cells": [95] * 6 + [0, 1, 0, 0]}),
        ("battery", "fail", "58 °C", {"battery_temperature": (30, 30, 58, 30)}),
        ("feet", "warn", "no foot sensor", {"foot_counts": 0}),
        ("remote", "fail", "stop button", {"buttons": remote.STOP}),
        ("remote", "fail", "off centre", {"axes": (0, 0, 0, 0, 0.5)}),
    ],
)
def test_each_fault_shows_on_its_own_line(inspect, name, verdict, words, changes):
    found = inspect(**changes)
    assert list(found) == [name]
    assert found[name].startswith(verdict) and words in found[name]


def test_check_does_not_fight_a_controller_that_holds_the_robot_up(peer, make_state):
    with closing(Go1Link(Go1Settings(address=peer.address))) as link:
        peer.send(link, make_state(motor_torque=[600, 100, 1500] * 4))
        (finding,) = listen(link, real_config({}))
    assert "another controller" in finding.detail
    assert len(peer.drain()) == 1


def test_only_recover_may_start_upside_down(inspect):
    over = {"accelerometer": (0, 0, -9.81), "orientation_wxyz": (0, 1, 0, 0)}
    assert "upside down" in inspect(motor_position=REAL_LYING, **over)["IMU"]
    assert inspect(motor_position=REAL_LYING, any_attitude=True, **over) == {}
