"""The DDS link to a Go2, and the rule for when its motors may be commanded."""

from __future__ import annotations

import math
import secrets
import time

from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.robot.go2 import dds, keeper
from pendular_control.robot.go2.codec import decode_state, encode_command
from pendular_control.robot.go2.messages import (
    CHECK_MODE,
    COMMAND_TOPIC,
    STATE_TOPIC,
    SWITCHER,
    LowCmd,
    LowState,
)
from pendular_control.robot.go2.service import Client
from pendular_control.robot.unitree.finding import Finding, judge
from pendular_control.robot.unitree.keeper import Program
from pendular_control.robot.unitree.link import MAX_BATCH, WINDOW, Link
from pendular_control.robot.unitree.state import RobotState
from pendular_control.robot.unitree.wire import DatagramError

LISTENING = 0.5  # s of listening for other writers, before the first command
RIVAL = f"another program writes commands on {COMMAND_TOPIC}; stop it"
_LOOK_PERIOD = 0.02  # s between looks at the service's answers and at other writers
_ASK_PERIOD, _REMIND_PERIOD = 0.1, 1.0  # s between questions, before an answer and after one
_NOMINAL_STEP = 2  # ms between the states of a robot whose tick stays at zero
_UNKNOWN = (
    f"its built-in controller is not known to be off, since {SWITCHER} does not say "
    "(a simulator that has none needs go2.simulated)"
)
_STILL_LISTENING = f"it is not yet known whether another program writes on {COMMAND_TOPIC}"


class Go2Link(Link):
    """Anyone on the robot's network can command it, and its own controller does at first.

    So the link objects to any command until the robot has said that its controller is off, and no
    other writer has been heard. It objects anew if that controller returns, or if the robot falls
    silent, since it may have restarted. A later rival is a fault, and damping goes on against it.
    """

    robot, must_ask, handover = "go2", False, "stop it, or run `pendular release`"
    encode = staticmethod(encode_command)

    def __init__(self, config: Config) -> None:
        self._settings = settings = config.go2
        where = f"domain {settings.domain} on {settings.interface}"
        super().__init__(where, settings.foot_counts_per_newton)
        self._claim()
        try:
            self.participant = participant = dds.Participant(settings.interface, settings.domain)
        except InputError:
            super().close()
            raise
        self.mode: str | None = None  # of the built-in controller: empty is off, None unknown
        self.objection = _UNKNOWN
        self.switcher = Client(participant, SWITCHER)
        self._mark = f"pendular keeper {secrets.token_hex(8)}"
        self._commands = participant.writer(COMMAND_TOPIC, LowCmd)
        self._others = participant.reader(COMMAND_TOPIC, LowCmd, 4)
        self._states = participant.reader(STATE_TOPIC, LowState, MAX_BATCH)
        self._waiter = participant.waiter(self._states)
        self._keepers: set[int] = set()  # the handles of our keepers' writers
        self._misfits = 0  # writers that cannot be heard, so that they count as soon as they appear
        self._patience = WINDOW + config.guard.timeout  # s of silence that may be a restart
        self._sealed = False  # a state has had a right CRC, so all must
        self._looked_at = self._asked_at = self._rival_at = -math.inf
        self._off_since = math.inf
        self._lags = [math.inf, math.inf]  # the least from its stamps to our clock, by WINDOW
        self._lag_due = 0.0

    def close(self) -> None:
        self.participant.close()
        super().close()

    def send(self, datagram: bytes) -> None:
        if not dds.write(self._commands, LowCmd.of(datagram)):
            self.problem = "DDS could not send"

    def wait(self, timeout: float) -> None:
        if timeout:
            self._waiter.wait(round(1e9 * timeout))

    def keeper(self) -> Program:
        arguments = [self._settings.interface, str(self._settings.domain), self._mark]
        return Program(keeper.__name__, arguments, self.sockets)

    def receive(self, now: float) -> list[RobotState]:
        states = super().receive(now)
        if now - self._looked_at >= _LOOK_PERIOD:
            self._looked_at = now
            self._follow_mode(now)
            self._follow_rivals(now)
        return states

    def findings(self, state: RobotState) -> list[Finding]:
        writers = {*self._others.get_matched_publications()}
        idle = sum(not self._is_keeper(handle) for handle in writers)
        deaf = not self._commands.get_matched_subscriptions()
        unsealed = "the states have no right CRC, so damage to them goes unnoticed"
        return [
            judge("built-in", "off", fail=self._mode_objection()),
            judge(
                "commands",
                f"{COMMAND_TOPIC} has a reader, and no other writer",
                fail=self.rival
                or deaf * f"nothing reads {COMMAND_TOPIC}; this edition may not obey it"
                or (self.mode == "") * self.objection,
                warn=bool(idle) * f"{COMMAND_TOPIC} has another writer; it is a fault if it writes",
            ),
            judge("checksum", "the states have a CRC", warn=(not self._sealed) * unsealed),
        ]

    def _follow_mode(self, now: float) -> None:
        heard = bool(self._arrivals) and now - self._arrivals[-1] < self._patience
        if not heard:
            self.mode = None
            self.switcher.forget()
        elif self._settings.simulated and self.mode is None:
            self.mode = ""
        for answer in self.switcher.answers():
            if (mode := answer.mode) is not None:
                self.mode = mode
        if heard and now - self._asked_at >= (_ASK_PERIOD if self.mode is None else _REMIND_PERIOD):
            self._asked_at = now
            self.switcher.ask(CHECK_MODE)

    def _follow_rivals(self, now: float) -> None:
        """The built-in controller may write on the topic itself, and is no rival."""
        handles = {each.sample_info.publication_handle for each in dds.take(self._others, 4)}
        if self.mode != "":
            self.objection, self.rival = self._mode_objection(), ""
            self._off_since, self._rival_at = math.inf, -math.inf
            return
        self._off_since = min(self._off_since, now)
        known, self._misfits = self._misfits, dds.misfits(self._others)
        if self._misfits > known or not all(map(self._is_keeper, handles)):
            self._rival_at = now
        self.rival = RIVAL * (now - self._rival_at < WINDOW)
        if self.objection:
            self.objection = self.rival or _STILL_LISTENING * (now - self._off_since < LISTENING)

    def _mode_objection(self) -> str:
        if self.mode:
            on = f"its built-in controller ({self.mode!a:.40}) is on"
            return f"{on}; `pendular release` lays the robot down and switches it off"
        return _UNKNOWN * (self.mode is None)

    def _is_keeper(self, handle: int) -> bool:
        if handle not in self._keepers and dds.mark_of(self._others, handle) == self._mark:
            self._keepers.add(handle)
        return handle in self._keepers

    def _decode(self, datagram: bytes) -> RobotState:
        """Whether a robot's states carry a CRC is unknown. It counts once one has been right."""
        state, sealed = decode_state(datagram)
        if self._sealed and not sealed:
            raise DatagramError("wrong CRC")
        self._sealed = sealed
        return state

    def _step(self, last: int, tick: int) -> int:
        return _NOMINAL_STEP if last == tick == 0 else super()._step(last, tick)

    def _datagrams(self) -> list[tuple[bytes, float]]:
        """DDS tells only when a sample was sent, by the robot's clock, which may be off ours."""
        if not (samples := dds.take(self._states, MAX_BATCH)):
            return []
        now, lags = time.time(), self._lags
        if abs(now - self._lag_due) > WINDOW:
            self._lag_due, lags[:] = now, (lags[1], math.inf)
        lags[1] = min(lags[1], now - 1e-9 * samples[-1].sample_info.source_timestamp)
        lag = min(lags)
        return [(each.body, 1e-9 * each.sample_info.source_timestamp + lag) for each in samples]

    def _explain_nothing(self) -> str:
        if self._states.get_matched_publications():
            return f"{STATE_TOPIC} has a writer, but it is silent or its states are too short"
        if dds.misfits(self._states):
            return (
                f"{STATE_TOPIC} has a writer of another type: another robot, or the vendor's SDK "
                "on another cyclonedds than its own 0.10"
            )
        return "check the power, the cable, the interface and go2.domain"
