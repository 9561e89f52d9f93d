"""The supervisor, the guard and the controller on a simulated robot whose health fails."""

from concurrent.futures import Future
from dataclasses import replace

import numpy as np
import pytest

from pendular_control import Command, Controller, InputError, Mode, RefusedError
from pendular_control.core.constants import JOINT_NAMES
from pendular_control.robot.guard import Guard
from pendular_control.robot.health import Health, HealthWatch, unfit
from pendular_control.robot.limits import real_config
from pendular_control.robot.sim.simulator import Simulator
from pendular_control.robot.supervisor import Supervisor

FIT = Health(charge=80, cell_voltage=3.9, battery_temperature=30, motor_temperature=[40] * 12)
LOW = replace(FIT, charge=14)
STAND, TROT = Command(gait="stand"), Command(vx=0.6, yaw_rate=0.3)


def knee_at(degrees):
    return replace(FIT, motor_temperature=[np.nan] + [40] * 10 + [degrees])


class Robot:
    def __init__(self, settings=None):
        self.config = config = real_config(settings or {})
        self.simulator, self.guard = Simulator(config), Guard(config)
        self.controller, self.now, self.deaf = Controller(config), 0.0, False
        self.supervisor = Supervisor(self, lambda: self.now, one_clock=True)
        self.supervisor.health = HealthWatch(self.guard, JOINT_NAMES)

    def prepare_stand(self):
        pass

    prepare_clear = prepare_recover = prepare_stand

    def tell_controller(self, service):
        answer = Future()
        try:
            if not self.deaf:
                getattr(self.controller, service)()
            answer.set_result("")
        except RefusedError as error:
            answer.set_result(str(error))
        return answer

    def ask(self, service):
        return self.supervisor.request(service, self.now).result(0)

    def run(self, seconds, health, command=STAND, until=lambda: False):
        """`health` may be a function of the time."""
        for tick in range(round(seconds / 0.002)):
            self.now += 0.002
            sensors = self.simulator.sense()
            self.guard.submit(self.controller.step(sensors, command), self.now)
            self.simulator.step(self.guard.output(sensors, self.now))
            if tick % 10 == 0:
                report = health(0.002 * tick) if callable(health) else health
                self.supervisor.health.update(report, self.config, self.now)
                self.supervisor.poll()
            if until():
                return

    def lies_down(self, health, command=STAND):
        self.run(15, health, command, until=lambda: not self.guard.driving)
        assert (self.guard.fault, self.controller.mode) == ("", Mode.PASSIVE)
        truth = self.simulator.truth()
        assert truth.joint_position[2::3].max() < -2.4 and truth.rotation[2, 2] > 0.95
        return self.supervisor.forced_stop


@pytest.mark.parametrize(
    ("words", "health"),
    [
        ("battery: its charge", lambda time: replace(FIT, charge=int(16 - 0.7 * time))),
        ("battery: a cell", lambda time: replace(FIT, cell_voltage=3.4 - 0.5 * (time % 0.3 > 0.2))),
        ("the battery is at 55", lambda time: replace(FIT, battery_temperature=int(54 + time))),
        ("motor of RL_calf_joint", lambda time: knee_at(60 + 5 * time)),
    ],
    ids=["draining", "sagging", "a hot battery", "fast heating"],
)
def test_it_lies_down_from_a_trot_that_is_still_asked_for(words, health):
    robot = Robot()
    robot.run(1.5, FIT, TROT)
    assert robot.controller.mode == Mode.MOVING and not robot.supervisor.forced_stop
    assert words in robot.lies_down(health, TROT)


def test_it_lands_a_jump_first():
    robot = Robot({"guard.allow_jumps": True, "guard.max_power": 2000, "guard.torque_fraction": 1})
    robot.run(1, FIT)
    robot.controller.jump(height=0.2)
    robot.run(2, FIT, until=lambda: robot.simulator.truth().com_velocity[2] > 0.7)
    assert robot.controller.mode == Mode.JUMPING
    assert robot.lies_down(LOW)


def test_it_turns_back_while_it_stands_up():
    robot = Robot({"sim.start_lying": True})
    robot.run(1.3, FIT)
    assert robot.controller.mode == Mode.STANDING_UP
    assert robot.lies_down(LOW)


def test_a_lifted_robot_folds_its_legs():
    robot = Robot()
    robot.run(1, FIT)
    data = robot.simulator.data
    place = data.qpos[:3] + np.array([0, 0, 0.3])

    def carry(health):
        data.qfrc_applied[:3] = 500 * (place - data.qpos[:3]) - 100 * data.qvel[:3] + (0, 0, 125)
        data.qfrc_applied[3:6] = -20 * data.qpos[4:7] - data.qvel[3:6]
        return health

    robot.run(2, lambda _: carry(FIT))
    assert robot.controller.mode == Mode.LIFTED
    assert robot.lies_down(lambda _: carry(LOW))


def test_it_is_kept_down_until_the_cause_is_well_gone():
    robot = Robot({"guard.allow_jumps": True})
    robot.run(1, FIT)
    robot.run(0.1, knee_at(65))
    robot.run(0.1, FIT)  # once begun, it is finished
    assert "RL_calf_joint is at 65 °C" in robot.ask("stand")
    robot.lies_down(knee_at(66))
    robot.run(0.1, knee_at(61))
    assert robot.ask("clear_fault") == robot.ask("lie_down") == ""
    for service in ("stand", "recover", "jump", "flip"):
        assert "RL_calf_joint is at 61 °C" in robot.ask(service)
    assert "65 °C" in robot.supervisor.forced_stop
    robot.run(0.1, knee_at(59))
    assert robot.supervisor.forced_stop == robot.ask("stand") == ""
    robot.run(3, knee_at(63))
    assert robot.controller.mode == Mode.STANDING


def test_a_lost_request_is_made_again():
    robot = Robot()
    robot.run(1, FIT)
    robot.deaf = True
    robot.run(0.5, LOW)
    robot.deaf = False
    assert robot.lies_down(LOW)


def test_the_guard_stops_a_robot_that_does_not_lie_down():
    robot = Robot()
    robot.deaf = True
    robot.run(5, replace(FIT, charge=9))
    assert "did not lie down in time; low battery" in robot.guard.fault


def test_what_is_unknown_or_switched_off_is_no_concern():
    assert not unfit(Health(), real_config({}), JOINT_NAMES)
    assert not unfit(Health(charge=0), real_config({"go1.min_charge": 0}), JOINT_NAMES)


@pytest.mark.parametrize("given", [{"charge": "full"}, {"motor_temperature": [40] * 11}])
def test_a_misshapen_report_is_named(given):
    with pytest.raises(InputError, match=f"Health.{next(iter(given))} must be"):
        Health(**given)
