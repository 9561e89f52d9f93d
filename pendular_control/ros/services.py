"""Answering and calling services beside a loop that must not wait."""

from __future__ import annotations

import time
import warnings
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from rclpy.node import Node
from std_srvs.srv import Trigger

from pendular_control.messages.cdr import NANOSECONDS
from pendular_control.ros import rcl
from pendular_control.ros.worker import Worker

if TYPE_CHECKING:
    from pendular_control.ros.node import ControlNode

_LONGEST_REPLY = 4.0  # s of attempts to answer one caller
_QUICK = 0.005  # s; an attempt to answer that took longer has waited for its caller already
_RETRY = 0.01  # s between attempts to answer a caller that the middleware has not matched yet
_IDLE = 60.0  # s; any request, and the end, wake the thread sooner
Handler = Callable[[float], Future[str]]  # gives the refusal, or an empty string


@dataclass(frozen=True)
class _Dated:
    """A Trigger's callback that is told when its request was made, by `time.monotonic`."""

    handle: Handler
    name: str


@dataclass(frozen=True)
class _Reply:
    service: Any
    header: Any
    response: Any
    deadline: float = field(default_factory=lambda: time.monotonic() + _LONGEST_REPLY)

    def send(self) -> bool:
        """False asks for another try, since a new caller may not be matched yet."""
        began = time.monotonic()
        with warnings.catch_warnings(record=True) as failures:  # rclpy's way to report a timeout
            warnings.simplefilter("always")
            try:
                self.service.send_response(self.response, self.header)
            except rcl.MiddlewareError:
                return True  # the caller has gone, which is no reason to stop the robot's loop
        return not failures or time.monotonic() > min(began + _QUICK, self.deadline)


def serve_dated(node: Node, name: str, handle: Handler) -> None:
    """Offer a Trigger. `handle` runs on the control thread, and gets the time of each request."""
    callback: Any = _Dated(handle, node.resolve_service_name(name))
    node.create_service(Trigger, name, callback)


class Services:
    """A thread takes the requests of a process, and sends the replies.

    Triggers go to the control thread, by `call_soon`. All that concerns settings goes to a worker,
    so that a long list of changes holds up neither the loop nor a stop.
    """

    def __init__(self, nodes: Sequence[ControlNode], call_soon: Callable[..., None]) -> None:
        self._nodes, self._call_soon = nodes, call_soon
        self._services: list[Any] = [service for node in nodes for service in node.services]
        self._triggers = [each for each in self._services if isinstance(each.callback, _Dated)]
        self._wake = nodes[0].create_guard_condition(lambda: None)
        announcements = [node.siblings.subscription.ros for node in nodes]
        self._set = rcl.WaitSet(nodes[0], announcements, self._services, [self._wake])
        self._replies: deque[_Reply] = deque()
        self._running = True
        self._listener, self._settings = Worker("services"), Worker("settings")

    def handler(self, name: str) -> Handler | None:
        """That of the Trigger with this full name, if it is in this process."""
        callbacks = (service.callback for service in self._triggers)
        return next((each.handle for each in callbacks if each.name == name), None)

    def start(self) -> None:
        """Begin to serve."""
        self._listener.submit(self._listen).add_done_callback(self._check)

    def close(self) -> None:
        """End the threads."""
        self._running = False
        self._wake.trigger()
        self._listener.close()
        self._settings.close()

    def _listen(self) -> None:
        while self._running:
            self._set.wait(_RETRY if self._replies else _IDLE)
            self._take()
            for _ in range(len(self._replies)):
                if not (reply := self._replies.popleft()).send():
                    self._replies.append(reply)

    def _take(self) -> None:
        # Announcements come first, so that a caller who has changed a setting finds it everywhere.
        for index, node in enumerate(self._nodes):
            if self._set.has_message(index):
                self._work(node.follow_siblings, node.siblings.subscription.take_all())
        ready = [each for index, each in enumerate(self._services) if self._set.has_request(index)]
        if any(service in self._triggers for service in ready):
            # All of them are looked at: a stop may have come since the wait.
            requests = [
                (not service.callback.name.endswith("estop"), _made(header), service, header)
                for service in self._triggers
                for header, _ in rcl.take_requests(service)
            ]
            self._call_soon(self._obey, sorted(requests, key=lambda request: request[:2]))
        for service in ready:
            if service not in self._triggers:
                for header, request in rcl.take_requests(service):
                    self._work(self._answer, service, header, request)

    def _work(self, function: Callable[..., None], *arguments: object) -> None:
        self._settings.submit(function, *arguments).add_done_callback(self._check)

    def _check(self, job: Future[None]) -> None:
        if error := job.exception():
            self._call_soon(_fail, error)  # a graph that cannot hear `estop` must not run on

    def _obey(self, requests: list[tuple[bool, float, Any, Any]]) -> None:
        """They are in order: stops first, then the rest as they were made."""
        for _, made, service, header in requests:

            def reply(refusal: Future[str], service: Any = service, header: Any = header) -> None:
                text = refusal.result()
                self._reply(service, header, Trigger.Response(success=not text, message=text))

            service.callback.handle(made).add_done_callback(reply)

    def _answer(self, service: Any, header: Any, request: Any) -> None:
        self._reply(service, header, service.callback(request, service.srv_type.Response()))

    def _reply(self, service: Any, header: Any, response: Any) -> None:
        self._replies.append(_Reply(service, header, response))
        self._wake.trigger()


def _fail(error: BaseException) -> None:
    raise RuntimeError("the thread that serves requests has failed") from error


def _made(header: Any) -> float:
    """The middleware dates a request by its caller's wall clock, or else leaves it at zero."""
    stamp = header.source_timestamp
    return time.monotonic() - (stamp and (time.time_ns() - stamp) / NANOSECONDS)


def finished(result: Any) -> Future[Any]:
    """A future that already has its result."""
    future: Future[Any] = Future()
    future.set_result(result)
    return future


class Calls:
    """Calls services from the control thread, without ever blocking."""

    def __init__(self, node: ControlNode) -> None:
        self._node = node
        self._open: dict[object, tuple[Any, Future[Any], float]] = {}

    def call(self, client: Any, request: Any, timeout: float) -> Future[Any]:
        """The result is the response, or None if there is no server or no answer in time."""
        outcome: Future[Any] = Future()
        key: object = outcome
        name = self._node.resolve_service_name(client.srv_name)
        if handle := self._node.loop.services.handler(name):
            handle(time.monotonic()).add_done_callback(
                lambda refusal: self._settle(
                    key, Trigger.Response(message=refusal.result()), outcome
                )
            )
        elif client.service_is_ready():
            key = client, rcl.send_request(client, request)
        else:
            outcome.set_result(None)
        if not outcome.done():
            self._open[key] = client, outcome, time.monotonic() + timeout
        return outcome

    def poll(self) -> None:
        """Look for answers."""
        for client in {client for client, _, _ in self._open.values()}:
            for sequence, response in rcl.take_responses(client):
                if entry := self._open.get((client, sequence)):  # else it was given up on
                    self._settle((client, sequence), response, entry[1])
        for key, (_, outcome, deadline) in list(self._open.items()):
            if deadline < time.monotonic():
                self._settle(key, None, outcome)

    def _settle(self, key: object, response: Any, outcome: Future[Any]) -> None:
        self._open.pop(key, None)
        if not outcome.done():
            outcome.set_result(response)
