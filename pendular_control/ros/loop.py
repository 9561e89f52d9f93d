"""Waiting for and taking messages, without an executor.

rclpy's executors rebuild their wait set from Python on every call, and saturate two cores with this
graph. Here a node sleeps on only the topic that it answers, and looks at the rest when it wakes.
Every call into rclpy's compiled layer is in this file; Humble, Jazzy and Kilted share them.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from importlib import import_module
from time import monotonic
from typing import Any

from rclpy.impl.implementation_singleton import rclpy_implementation as _rclpy
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

from pendular_control.messages.cdr import NANOSECONDS

CALL_TIMEOUT = 2.0  # s; a running node answers within milliseconds


def message_class(name: str) -> Any:
    """The class of a type such as `sensor_msgs/msg/Imu`."""
    module, _, kind = name.replace("/", ".").rpartition(".")
    return getattr(import_module(module), kind)


def byte_publisher(publisher: Any) -> Callable[[bytes], None]:
    """The publisher's `publish` for CDR bytes, without rclpy's locking and type checks."""
    return publisher.handle.publish_raw


def _wait_set(node: Any, subscriptions: int = 0, services: int = 0) -> Any:
    return _rclpy.WaitSet(subscriptions, 0, 0, 0, services, 0, node.context.handle)


class Inbox:
    """A subscription that is read when its owner likes. It yields CDR bytes if `raw`."""

    def __init__(
        self,
        node: Node,
        topic: str,
        kind: str,
        depth: int = 1,
        *,
        raw: bool = True,
        reliable: bool = False,
    ) -> None:
        # Best effort matches every publisher, and spares it acknowledgements.
        policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        qos = QoSProfile(depth=depth, reliability=policy)
        self.topic = topic
        self._depth = depth
        subscription = node.create_subscription(
            message_class(kind), topic, lambda _: None, qos, raw=raw
        )
        self.handle = subscription.handle
        self._take = partial(self.handle.take_message, subscription.msg_type, raw)

    def take(self) -> Any:
        """The oldest waiting message, or None."""
        taken = self._take()
        return None if taken is None else taken[0]

    def take_all(self) -> list[Any]:
        """The waiting messages, oldest first."""
        messages: list[Any] = []
        while len(messages) < self._depth and (taken := self._take()) is not None:
            messages.append(taken[0])
        return messages


class Sleeper:
    """Sleeps until a message comes to one inbox."""

    def __init__(self, node: Node, inbox: Inbox) -> None:
        self._inbox = inbox.handle
        self._set = _wait_set(node, subscriptions=1)

    def sleep(self, timeout: float) -> bool:
        """Whether a message is waiting, after at most `timeout` seconds."""
        self._set.clear_entities()
        self._set.add_subscription(self._inbox)
        self._set.wait(max(int(timeout * NANOSECONDS), 0))
        return bool(self._set.is_ready("subscription", 0))


class Services:
    """Answers a node's services. A callback may return a `Future` of its response."""

    def __init__(self, node: Node) -> None:
        self._services = list(node.services)
        self._set = _wait_set(node, services=len(self._services))

    def answer(self) -> None:
        """Take one waiting request of each service, without blocking."""
        self._set.clear_entities()
        for service in self._services:
            self._set.add_service(service.handle)
        self._set.wait(0)
        if not self._set.get_ready_entities("service"):
            return
        for index, service in enumerate(self._services):
            if not self._set.is_ready("service", index):
                continue
            request, header = service.handle.service_take_request(service.srv_type.Request)
            if header is None:
                continue
            response = service.callback(request, service.srv_type.Response())
            if not isinstance(response, Future):
                response = finished(response)
            response.add_done_callback(partial(_respond, service, header))


def _respond(service: Any, header: Any, response: Future[Any]) -> None:
    try:
        service.send_response(response.result(), header)
    except _rclpy.RCLError:
        return  # the caller has gone, which is no reason to stop the robot's loop


def finished(result: Any) -> Future[Any]:
    """A future that already has its result."""
    future: Future[Any] = Future()
    future.set_result(result)
    return future


class Calls:
    """Calls services one at a time and in order, without ever blocking."""

    def __init__(self) -> None:
        self._queue: deque[tuple[Any, Any, Callable[[Any], None]]] = deque()
        self._sequence: int | None = None  # of the request in flight
        self._deadline = 0.0

    def call(self, client: Any, request: Any, done: Callable[[Any], None]) -> None:
        """Queue a request. `done` gets the response, or None if there is no server or no answer."""
        self._queue.append((client, request, done))

    def poll(self) -> None:
        """Send the next request, or look for the answer to the last."""
        while self._queue:
            client, request, done = self._queue[0]
            response = None
            if self._sequence is not None:
                response = self._take_response(client)
                if response is None and monotonic() < self._deadline:
                    return
            elif client.service_is_ready():
                self._sequence = client.handle.send_request(request)
                self._deadline = monotonic() + CALL_TIMEOUT
                return
            self._sequence = None
            self._queue.popleft()
            done(response)

    def _take_response(self, client: Any) -> Any:
        while True:  # answers to requests that were given up on may come first
            header, response = client.handle.take_response(client.srv_type.Response)
            if header is None or header.request_id.sequence_number == self._sequence:
                return response
