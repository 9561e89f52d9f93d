import select
import socket

import numpy as np
import pytest

from pendular_control.controller import Controller
from pendular_control.core.types import Command, JointCommand
from pendular_control.robot.go1 import wire
from pendular_control.robot.go1.emulator import Go1Board, Go1Emulator
from pendular_control.robot.go2.emulator import Go2Board, Go2Emulator
from pendular_control.robot.limits import real_config
from pendular_control.robot.links import open_link
from pendular_control.robot.unitree.board import Condition
from pendular_control.robot.unitree.driver import Driver


class Peer:
    """A bare socket on loopback, in the robot's place."""

    def __init__(self):
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.socket.bind(("127.0.0.1", 0))
        self.socket.settimeout(60)
        self.address = f"127.0.0.1:{self.socket.getsockname()[1]}"

    def send(self, link, datagram):
        self.socket.sendto(datagram, link.socket.getsockname())

    def drain(self):
        datagrams = []
        while select.select([self.socket], [], [], 0)[0]:
            datagrams.append(self.socket.recv(2048))
        return datagrams


@pytest.fixture
def peer():
    peer = Peer()
    yield peer
    peer.socket.close()


@pytest.fixture(scope="session")
def lying_datagram():
    board = Go1Board(real_config({}))
    return [board.step() for _ in range(250)][-1]


@pytest.fixture
def make_state(lying_datagram):
    """The datagram of a healthy lying robot, with fields changed; `motor_x` is the motors' `x`."""

    def make(**changes):
        datagram = bytearray(lying_datagram)
        fields = np.frombuffer(datagram, wire.STATE, count=1)[0]
        for name, value in changes.items():
            record = fields["motors"] if name.startswith("motor_") else fields
            record[name.removeprefix("motor_")] = value
        return wire.seal(datagram, wire.STATE)

    return make


class Rig:
    """Emulator and driver over real UDP or DDS, on a simulated clock so that every run is the same.

    Within one process, DDS delivers a sample as it is written.
    """

    def __init__(self, network=None, controller=False, settings=None, **condition):
        config = real_config(settings or {})
        if config.robot.model == "go1":
            self.board = Go1Board(config, Condition(**condition))
            self.emulator = Go1Emulator(self.board, "127.0.0.1:0", network)
            config = config.updated({"go1.address": self.emulator.address})
        else:
            self.board = Go2Board(config, Condition(**condition))
            self.emulator = Go2Emulator(self.board, config.go2, network)
        self.driver = Driver(config, open_link(config), keeper=False)
        self.guard = self.driver.guard
        self.controller = Controller(config) if controller else None
        if controller:
            self.controller.lie_down()  # it would get up by itself
        self.command = Command(gait="stand")
        self.answering = True
        self.samples = []
        self._milliseconds = 0

    @property
    def now(self):
        return self._milliseconds / 1000

    def run(self, seconds, until=lambda: False):
        for _ in range(round(seconds * 1000)):
            self._milliseconds += 1
            self.emulator.exchange(self.now)
            if self._milliseconds % 2 == 0:
                self.emulator.step(self.now)
            sensors = self.driver.poll(self.now)
            if sensors and self.answering:
                self.samples.append(sensors)
                self.guard.submit(self._answer(sensors), self.now)
                self.driver.forward(sensors.time, self.now)
            if until():
                return

    def stand(self):
        assert self.driver.refusal(self.now) == ""
        self.guard.armed = True
        if self.controller:
            self.controller.stand()

    def _answer(self, sensors):
        if self.controller:
            return self.controller.step(sensors, self.command)
        pose = self.board.simulator.description.lying
        return JointCommand(sensors.time, pose, kp=np.full(12, 20.0), kd=np.ones(12))


@pytest.fixture
def make_rig():
    rigs = []

    def make(*args, **kwargs):
        rigs.append(Rig(*args, **kwargs))
        return rigs[-1]

    yield make
    for rig in rigs:
        rig.driver.close()
        rig.emulator.close()
