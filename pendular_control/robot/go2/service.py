"""Calling one of the robot's services, without waiting for it."""

from __future__ import annotations

import json
import secrets
from collections import deque
from typing import NamedTuple

from pendular_control.robot.go2 import messages
from pendular_control.robot.go2.dds import Participant, take, write

_DEPTH = 32  # answers kept between looks; those to other callers come too


class Answer(NamedTuple):
    """What a service has said."""

    api: int  # what was asked
    code: int  # 0 is success
    data: str

    @property
    def mode(self) -> str | None:
        """The built-in controller's name, or an empty one if it is off. None says neither."""
        try:
            name = json.loads(self.data)["name"]
        except (ValueError, KeyError, TypeError, RecursionError):
            return None
        told = self.api == messages.CHECK_MODE and self.code == 0 and isinstance(name, str)
        return str(name) if told else None


class Client:
    """A request may be lost, so ask until there is an answer."""

    def __init__(self, participant: Participant, service: str) -> None:
        self._reader = participant.reader(
            messages.response_topic(service), messages.Response, _DEPTH
        )
        self._writer = participant.writer(messages.request_topic(service), messages.Request)
        self._pending: deque[int] = deque(maxlen=_DEPTH)

    def ask(self, api: int) -> None:
        """Send a request that has no parameters."""
        self._pending.append(number := secrets.randbits(62))
        header = messages.RequestHeader(
            messages.Identity(number, api), messages.Lease(0), messages.RequestPolicy(0, False)
        )
        write(self._writer, messages.Request(header, "{}", []))

    def forget(self) -> None:
        """Pass over the answers to all that has been asked so far."""
        self._pending.clear()

    def answers(self) -> list[Answer]:
        """Those that have come to our requests, oldest first."""
        return [
            Answer(each.header.identity.api_id, each.header.status.code, each.data)
            for each in take(self._reader, _DEPTH)
            if each.header.identity.id in self._pending
        ]
