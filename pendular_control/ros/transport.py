"""Publishers and subscriptions, which hand values over directly when they share a process.

Both ends exist in DDS all the same, so that tools show who feeds whom. A value is encoded for DDS
only while someone outside listens.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Any

from rclpy.exceptions import InvalidTopicNameException
from rclpy.expand_topic_name import expand_topic_name
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.validate_full_topic_name import validate_full_topic_name

from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.messages import topics
from pendular_control.ros import rcl

_LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_QUEUE = 10
Encoder = Callable[[int, Any], bytes]  # from a stamp and a value


def message_class(name: str) -> Any:
    """The class of a type such as `sensor_msgs/msg/Imu`."""
    module, _, kind = name.replace("/", ".").rpartition(".")
    return getattr(import_module(module), kind)


def camera_topic(config: Config) -> str:
    """`terrain.camera_topic`, if ROS can take it for a name."""
    name = config.terrain.camera_topic
    try:
        validate_full_topic_name(expand_topic_name(name, "node", "/"))
    except (InvalidTopicNameException, ValueError):
        raise InputError(f"terrain.camera_topic: {name!r} is not a ROS topic's name") from None
    return name


class Subscription:
    """Is read when its owner likes. Its type is that in `topics.TYPES`, unless `kind` is given.

    `decode` gets each message, as CDR bytes if `raw`, and `refuse` its `InputError`. If the
    publisher has an `encode`, then `decode` must undo that, and give the stamp and the value.
    """

    def __init__(
        self,
        node: Node,
        topic: str,
        decode: Callable[[Any], Any] = lambda message: message,
        depth: int = 1,
        *,
        kind: str = "",
        raw: bool = True,
        reliable: bool = False,
        latched: bool = False,
        refuse: Callable[[str, InputError], None] = lambda topic, error: None,
    ) -> None:
        # Best effort matches every publisher, and spares it acknowledgements.
        policy = (
            ReliabilityPolicy.RELIABLE if reliable or latched else ReliabilityPolicy.BEST_EFFORT
        )
        qos = QoSProfile(depth=depth, reliability=policy)
        if latched:
            qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
        self.topic, self.name = topic, node.resolve_topic_name(topic)
        self.handed: deque[tuple[int, Any]] | None = None  # if the publisher is in this process
        self.depth, self._decode, self._refuse = depth, decode, refuse
        self.ros = node.create_subscription(
            message_class(kind or topics.TYPES[topic]), topic, lambda _: None, qos, raw=raw
        )

    def take(self) -> Any:
        """The oldest waiting message, decoded, or None if there is none or it is refused."""
        if self.handed is not None:
            return self.handed.popleft() if self.handed else None
        message = rcl.take_message(self.ros)
        try:
            return None if message is None else self._decode(message)
        except InputError as error:
            self._refuse(self.topic, error)
            return None

    def take_all(self) -> list[Any]:
        """The waiting messages, oldest first."""
        messages: list[Any] = []
        while len(messages) < self.depth and (message := self.take()) is not None:
            messages.append(message)
        return messages


class Publisher:
    """Is reliable, which suits any subscriber. Skip the work of a message unless it is `wanted`."""

    def __init__(
        self,
        node: Node,
        topic: str,
        encode: Encoder | None = None,
        *,
        kind: str = "",
        latched: bool = False,
    ) -> None:
        self.name, self.encode = node.resolve_topic_name(topic), encode
        self.wanted = False  # whether anyone listens through DDS
        self._queues: list[deque[tuple[int, Any]]] = []
        self._ros = node.create_publisher(
            message_class(kind or topics.TYPES[topic]), topic, _LATCHED if latched else _QUEUE
        )
        self.publish: Callable[[Any], None] = self._ros.publish  # CDR bytes, or a message object

    def send(self, stamp: int, value: object) -> None:
        """Give a value to every subscriber. Nobody may change it afterwards."""
        for queue in self._queues:
            queue.append((stamp, value))
        if self.wanted and self.encode:
            self.publish(self.encode(stamp, value))

    def hand_to(self, subscription: Subscription) -> None:
        """Pass DDS by for this one."""
        subscription.handed = deque(maxlen=subscription.depth)
        self._queues.append(subscription.handed)

    def count_subscribers(self) -> None:
        """Refresh `wanted`."""
        self.wanted = self._ros.get_subscription_count() > len(self._queues)


def connect(publishers: Iterable[Publisher], groups: Iterable[list[Subscription]]) -> None:
    """Join the ends that share a process. A group is joined whole, or not at all."""
    local = {publisher.name: publisher for publisher in publishers if publisher.encode}
    for group in groups:
        if all(subscription.name in local for subscription in group):
            for subscription in group:
                local[subscription.name].hand_to(subscription)


def publish_static(node: Node, transforms: bytes) -> bool:
    """Latch them on `/tf_static`. False if ROS lacks `tf2_msgs`, as the rclpy wheels do."""
    try:
        publisher = Publisher(node, topics.TF_STATIC, latched=True)
    except ImportError:
        return False
    publisher.publish(transforms)
    return True
