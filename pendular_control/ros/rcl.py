"""The calls into rclpy's compiled layer, which has no public API. No other file makes any.

An executor cannot take their place. It tells a service neither when its request was made, which the
stop rule needs, nor whether the reply went out. And it rebuilds its wait set from Python for every
message, which costs more than a control stage. Humble, Jazzy and Kilted share these calls.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from rclpy.impl.implementation_singleton import rclpy_implementation as _rclpy
from rclpy.node import Node

from pendular_control.messages.cdr import NANOSECONDS

MiddlewareError = _rclpy.RCLError


class WaitSet:
    """Sleeps until one of some subscriptions, services or guard conditions has something."""

    def __init__(
        self,
        node: Node,
        subscriptions: Sequence[Any] = (),
        services: Sequence[Any] = (),
        guards: Sequence[Any] = (),
    ) -> None:
        sizes = len(subscriptions), len(guards), 0, 0, len(services), 0
        context: Any = node.context.handle
        self._set = waits = _rclpy.WaitSet(*sizes, context)
        self._entries: list[tuple[Any, Any]] = [
            *((waits.add_subscription, each.handle) for each in subscriptions),
            *((waits.add_service, each.handle) for each in services),
            *((waits.add_guard_condition, each.handle) for each in guards),
        ]

    def wait(self, timeout: float) -> None:
        """Other threads run meanwhile."""
        self._set.clear_entities()
        for add, handle in self._entries:
            add(handle)
        self._set.wait(max(int(timeout * NANOSECONDS), 0))

    def has_message(self, index: int) -> bool:
        """Whether that subscription was ready at the last wait."""
        return bool(self._set.is_ready("subscription", index))

    def has_request(self, index: int) -> bool:
        """Whether that service was ready at the last wait."""
        return bool(self._set.is_ready("service", index))


def take_message(subscription: Any) -> Any:
    """The oldest waiting message, or None."""
    taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
    return None if taken is None else taken[0]


def take_requests(service: Any) -> Iterator[tuple[Any, Any]]:
    """The header and message of each waiting request, up to as many as the queue holds."""
    for _ in range(service.qos_profile.depth):
        request, header = service.handle.service_take_request(service.srv_type.Request)
        if header is None:
            return
        yield header, request


def send_request(client: Any, request: Any) -> int:
    """Returns its sequence number."""
    return int(client.handle.send_request(request))


def take_responses(client: Any) -> Iterator[tuple[int, Any]]:
    """The sequence number and message of each waiting response."""
    while (taken := client.handle.take_response(client.srv_type.Response))[0] is not None:
        yield taken[0].request_id.sequence_number, taken[1]
