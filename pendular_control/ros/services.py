"""Answering and calling services from a loop that must not wait."""

from __future__ import annotations

import time
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from rclpy.node import Node
from std_srvs.srv import Trigger

from pendular_control.messages.cdr import NANOSECONDS
from pendular_control.ros.loop import MiddlewareError, ServiceSet

CALL_TIMEOUT = 2.0  # s; a running node answers within milliseconds
_BATCH = 10  # requests taken of each service at a time, which is all that its queue holds
_QUICK = 0.005  # s; an attempt to answer that took longer has waited for its caller already


@dataclass(frozen=True)
class _Dated:
    """A Trigger's callback that is told when its request was made, by `time.monotonic`."""

    handle: Callable[[float], Future[str]]  # gives the refusal, or an empty string
    is_stop: bool


@dataclass(frozen=True)
class _Request:
    service: Any
    header: Any
    message: Any
    made: float

    @property
    def rank(self) -> tuple[bool, float]:
        return not getattr(self.service.callback, "is_stop", False), self.made


def serve_dated(node: Node, name: str, handle: Callable[[float], Future[str]]) -> None:
    """Offer a Trigger. `handle` gets the time of each request, and gives the refusal if any."""
    callback: Any = _Dated(handle, is_stop=name.endswith("estop"))
    node.create_service(Trigger, name, callback)


class Services:
    """Answers a node's services: stops first, then the rest in the order of their making."""

    def __init__(self, node: Node) -> None:
        self._set = ServiceSet(node)
        self._open: list[tuple[_Request, Future[Any], float]] = []

    def answer(self) -> None:
        """Serve the waiting requests, and send the responses that are ready."""
        requests = [_Request(*taken, _made(taken[1])) for taken in self._set.take(_BATCH)]
        for request in sorted(requests, key=lambda request: request.rank):
            service = request.service
            if isinstance(service.callback, _Dated):
                outcome = service.callback.handle(request.made)
            else:
                outcome = service.callback(request.message, service.srv_type.Response())
            outcome = outcome if isinstance(outcome, Future) else finished(outcome)
            self._open.append((request, outcome, time.monotonic() + 2 * CALL_TIMEOUT))
        self._open = [entry for entry in self._open if not _settle(*entry)]


def _made(header: Any) -> float:
    """The middleware dates a request by its caller's wall clock, or else leaves it at zero."""
    stamp = header.source_timestamp
    return time.monotonic() - (stamp and (time.time_ns() - stamp) / NANOSECONDS)


def _settle(request: _Request, outcome: Future[Any], deadline: float) -> bool:
    """Try to respond. False asks for another try, since a new caller may not be matched yet."""
    if not outcome.done():
        return False
    response, began = outcome.result(), time.monotonic()
    if isinstance(request.service.callback, _Dated):
        response = Trigger.Response(success=not response, message=response)
    with warnings.catch_warnings(record=True) as failures:  # rclpy's way to report a timeout
        warnings.simplefilter("always")
        try:
            request.service.send_response(response, request.header)
        except MiddlewareError:
            return True  # the caller has gone, which is no reason to stop the robot's loop
    return not failures or time.monotonic() > min(began + _QUICK, deadline)


def finished(result: Any) -> Future[Any]:
    """A future that already has its result."""
    future: Future[Any] = Future()
    future.set_result(result)
    return future


class Calls:
    """Calls services without ever blocking."""

    def __init__(self) -> None:
        self._open: dict[tuple[Any, int], tuple[Callable[[Any], None], float]] = {}

    def call(self, client: Any, request: Any, done: Callable[[Any], None]) -> None:
        """Send a request. `done` gets the response, or None if there is no server or no answer."""
        if not client.service_is_ready():
            done(None)
            return
        sequence = client.handle.send_request(request)
        self._open[client, sequence] = done, time.monotonic() + CALL_TIMEOUT

    def poll(self) -> None:
        """Look for answers."""
        for client in {client for client, _ in self._open}:
            while (taken := client.handle.take_response(client.srv_type.Response))[0] is not None:
                # An answer to a request that was given up on has no entry.
                if entry := self._open.pop((client, taken[0].request_id.sequence_number), None):
                    entry[0](taken[1])
        for key in [
            key for key, (_, deadline) in self._open.items() if deadline < time.monotonic()
        ]:
            self._open.pop(key)[0](None)
