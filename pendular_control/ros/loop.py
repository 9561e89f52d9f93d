"""Waiting for and taking messages, without an executor.

rclpy's executors rebuild their wait set from Python on every call, and saturate two cores with this
graph. Here a node sleeps on only the topic that it answers, and looks at the rest when it wakes.
Humble, Jazzy and Kilted share the calls into rclpy's compiled layer that this takes.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from typing import Any

from rclpy.impl.implementation_singleton import rclpy_implementation as _rclpy
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from pendular_control.messages.cdr import NANOSECONDS

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
MiddlewareError = _rclpy.RCLError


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
        latched: bool = False,
    ) -> None:
        # Best effort matches every publisher, and spares it acknowledgements.
        policy = (
            ReliabilityPolicy.RELIABLE if reliable or latched else ReliabilityPolicy.BEST_EFFORT
        )
        qos = QoSProfile(depth=depth, reliability=policy)
        if latched:
            qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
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


class ServiceSet:
    """The services that a node has when this is made."""

    def __init__(self, node: Node) -> None:
        self._services = list(node.services)
        self._set = _wait_set(node, services=len(self._services))

    def take(self, most: int) -> Iterator[tuple[Any, Any, Any]]:
        """The service, header and message of up to `most` waiting requests of each."""
        self._set.clear_entities()
        for service in self._services:
            self._set.add_service(service.handle)
        self._set.wait(0)
        if not self._set.get_ready_entities("service"):
            return
        for service in self._services:  # all of them: a stop may have come since the wait
            for _ in range(most):
                request, header = service.handle.service_take_request(service.srv_type.Request)
                if header is None:
                    break
                yield service, header, request
