"""A simulated Go2 behind DDS, with the services of its built-in controller."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from pendular_control.core.config import Config
from pendular_control.core.settings.hardware import Go2Settings
from pendular_control.core.types import JointCommand
from pendular_control.robot.go2 import dds, messages, wire
from pendular_control.robot.go2.codec import decode_command
from pendular_control.robot.go2.interface import check_interface
from pendular_control.robot.simulation import CONTROL_PERIOD
from pendular_control.robot.unitree.board import BRAKE_KD, Board, Condition
from pendular_control.robot.unitree.emulator import Address, Emulator, Network
from pendular_control.robot.unitree.wire import HEAD, DatagramError

_CELLS = 8  # an assumption
_KP, _KD = 60.0, 5.0  # of the built-in controller; the gains of the vendor's example
_FOLDING = 1.0  # rad/s at which it moves a joint
_EVERYONE = ("", 0)  # DDS has no addresses
_DEPTH = 64  # samples that may wait
_SERVICE_PERIOD = 0.02  # s between looks at the requests
_FAILED = 1  # the code of any request that is not understood


class Go2Board(Board):
    """It refuses any command that is irregular, or that comes while its own controller is on."""

    robot, layout, size = "go2", wire.STATE, wire.STATE.itemsize

    def __init__(self, config: Config, condition: Condition | None = None) -> None:
        super().__init__(config, condition)
        self._datagram[:2] = HEAD[:2]
        self._fields["motors"]["mode"] = wire.SERVO
        self.mode = ""  # of the built-in controller, which only stands and lies down; empty is off
        self._goal = self.simulator.description.lying

    def select(self, mode: str) -> None:
        """Switch the built-in controller on, at which it stands up, or off, which drops it."""
        if mode or self.mode:
            pose = self.simulator.truth().joint_position.copy()
            kp, kd = (_KP, _KD) if mode else (0.0, BRAKE_KD)
            self.command = JointCommand(position=pose, kp=np.full(12, kp), kd=np.full(12, kd))
            self.mode, self.driven, self._goal = mode, False, self.simulator.description.home

    def lie_down(self) -> None:
        """Have the built-in controller do so."""
        self._goal = self.simulator.description.lying

    def step(self) -> bytes | None:
        if self.mode:
            most, self._commanded_at = _FOLDING * CONTROL_PERIOD, self.simulator.elapsed
            self.command.position += np.clip(self._goal - self.command.position, -most, most)
        return super().step()

    def _read(self, datagram: bytes) -> tuple[JointCommand, NDArray[np.bool_]]:
        if self.mode:
            raise DatagramError("the built-in controller is on")
        command, modes = decode_command(datagram)
        return command, modes != wire.SERVO

    def _report_health(self, temperature: int, cell_voltage: float) -> None:
        self._fields["cells"][:_CELLS] = int(cell_voltage / wire.CELL_STEP)

    def _seal(self) -> bytes:
        return wire.STATES.seal(self._datagram)


class Go2Emulator(Emulator):
    """It runs on loopback only. The network's mishaps spare the services."""

    board: Go2Board

    def __init__(
        self,
        board: Go2Board,
        settings: Go2Settings,
        network: Network | None = None,
        lockstep: bool = False,
    ) -> None:
        check_interface(settings.interface, "the emulator")
        super().__init__(board, network, lockstep)
        self.address, self._peer = f"domain {settings.domain} on {settings.interface}", _EVERYONE
        self._participant = ours = dds.Participant(settings.interface, settings.domain)
        self._services = {
            name: (
                ours.reader(messages.request_topic(name), messages.Request, _DEPTH),
                ours.writer(messages.response_topic(name), messages.Response),
            )
            for name in (messages.SWITCHER, messages.SPORT)
        }
        self._commands = ours.reader(messages.COMMAND_TOPIC, messages.LowCmd, _DEPTH)
        self._states = ours.writer(messages.STATE_TOPIC, messages.LowState)
        self._waiter = ours.waiter(self._commands)
        self._served_at = -math.inf

    def close(self) -> None:
        self._participant.close()

    def exchange(self, now: float) -> None:
        super().exchange(now)
        self._answered |= not self.board.driven  # it speaks unasked, so only a driven robot waits
        if now - self._served_at < _SERVICE_PERIOD:
            return
        self._served_at = now
        for service, (requests, responses) in self._services.items():
            for request in dds.take(requests, _DEPTH):
                identity = request.header.identity
                code, data = self._serve(service, identity.api_id, request.parameter)
                header = messages.ResponseHeader(identity, messages.Status(code))
                dds.write(responses, messages.Response(header, data, []))

    def _serve(self, service: str, api: int, parameter: str) -> tuple[int, str]:
        board, call = self.board, (service, api)
        if call == (messages.SWITCHER, messages.CHECK_MODE):
            return 0, json.dumps({"name": board.mode})
        if call == (messages.SWITCHER, messages.RELEASE_MODE):
            board.select("")
        elif call == (messages.SWITCHER, messages.SELECT_MODE):
            try:
                board.select(str(json.loads(parameter)["name"]))
            except (ValueError, KeyError, TypeError):
                return _FAILED, ""
        elif call == (messages.SPORT, messages.LIE_DOWN) and board.mode:
            board.lie_down()
        else:
            return _FAILED, ""
        return 0, ""

    def _receive(self) -> Iterator[tuple[bytes, Address]]:
        return ((sample.body, _EVERYONE) for sample in dds.take(self._commands, _DEPTH))

    def _send(self, datagram: bytes, peer: Address) -> None:
        dds.write(self._states, messages.LowState.of(datagram))

    def _wait(self, timeout: float) -> None:
        self._waiter.wait(round(1e9 * timeout))
