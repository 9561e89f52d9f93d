"""A user's back end in its keeper's process."""

import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from pendular_control import InputError, JointCommand
from pendular_control.robot.backend_driver import BackendDriver
from pendular_control.robot.limits import real_config

SETTINGS = {"robot.backend": f"{Path(__file__).with_name('telltale.py')}:Telltale"}
SETTINGS |= {"guard.timeout": 60, "go1.min_charge": 10}
BRIDGE = """
import runpy, signal, sys
signal.signal(signal.SIGINT, signal.SIG_DFL)
tests = runpy.run_path(sys.argv[1])
driver = tests["start"]({"guard.timeout": 2})
tests["drive"](driver, lambda: driver.guard.fault)
print(driver.guard.fault)
driver.close()
"""


def start(settings=None):
    driver = BackendDriver(real_config(SETTINGS | (settings or {})))
    driver.guard.armed = True
    return driver


def drive(driver, until):
    deadline = time.monotonic() + 120
    while not until():
        assert time.monotonic() < deadline
        driver.wait(0.004)
        if sensors := driver.poll(now := time.monotonic()):
            holding = JointCommand(sensors.time, sensors.joint_position, kp=np.full(12, 20.0))
            driver.guard.submit(holding, now)
            driver.forward(sensors.time, now)


def wait(until):
    deadline = time.monotonic() + 120
    while not until():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def told(tmp_path, monkeypatch):
    (path := tmp_path / "told").touch()
    monkeypatch.setenv("TELLTALE", str(path))
    return lambda: " ".join(path.read_text().split())


@pytest.fixture
def bridge(told):
    words = [sys.executable, "-c", BRIDGE, __file__]
    with subprocess.Popen(
        words, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as child:
        wait(lambda: "driven" in told())
        yield child
        child.kill()


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_bridge_leaves_the_robot_damped_and_closed(told, bridge, number):
    os.killpg(bridge.pid, number)
    wait(lambda: "closed" in told())
    assert told() == "made damped driven damped closed"


def test_a_frozen_bridge_finds_the_robot_damped_and_the_guard_latched(told, bridge):
    os.killpg(bridge.pid, signal.SIGSTOP)
    wait(lambda: "driven damped" in told())
    os.killpg(bridge.pid, signal.SIGCONT)
    assert bridge.communicate(timeout=120)[0].strip()
    assert told() == "made damped driven damped closed"


def test_settings_health_and_errors_cross_to_and_from_the_back_end(told):
    with closing(start()) as driver:
        for number in (signal.SIGINT, signal.SIGTERM):
            os.kill(driver.keeper_pid, number)
        drive(driver, lambda: "driven" in told())
        with pytest.raises(InputError, match="Telltale refuses: ValueError: unlucky"):
            driver.configure(driver.config.updated({"planner.alpha": 13}))
        driver.configure(driver.config.updated({"planner.alpha": 12}))
        drive(driver, lambda: "charge is at 12%" in driver.health.concern)
        assert not driver.guard.fault
        driver.configure(driver.config.updated({"planner.alpha": 1}))
        drive(driver, lambda: driver.guard.fault)
        assert driver.guard.fault == "the back end raised OSError: bus error"
        driver.configure(driver.config.updated({"planner.alpha": 2}))
        drive(driver, lambda: "health gave a dict" in driver.guard.fault or driver.guard.clear())
    assert told() == "made damped driven damped closed"


def test_a_back_end_that_crashes_while_driven_is_made_again_to_damp(told):
    with closing(start()) as driver:
        drive(driver, lambda: "driven" in told())
        os.kill(driver.keeper_pid, signal.SIGKILL)
        drive(driver, lambda: told() == "made damped driven made damped")
        assert driver.guard.fault == "the back end's process has died" and not driver.guard.armed


def test_a_class_that_cannot_be_made_is_refused_in_one_line():
    with pytest.raises(InputError, match="has no Missing; it defines Telltale"):
        start({"robot.backend": SETTINGS["robot.backend"].replace(":Telltale", ":Missing")})
