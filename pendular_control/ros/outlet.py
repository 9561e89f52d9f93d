"""Publishing from a loop that has no time to build messages for nobody."""

from __future__ import annotations

from typing import Any

from rclpy.node import Node

from pendular_control.messages import topics
from pendular_control.ros.loop import LATCHED, byte_publisher, message_class

_QUEUE = 10


class Outlet:
    """A reliable publisher, which suits any subscriber. Skip the work unless it is `wanted`."""

    def __init__(self, node: Node, topic: str, kind: str, latched: bool = False) -> None:
        qos = LATCHED if latched else _QUEUE
        self._publisher = node.create_publisher(message_class(kind), topic, qos)
        self._publish_bytes = byte_publisher(self._publisher)
        self.wanted = False

    def publish(self, message: Any) -> None:
        """Send CDR bytes, or a message object."""
        if type(message) is bytes:
            self._publish_bytes(message)
        else:
            self._publisher.publish(message)

    def count_subscribers(self) -> None:
        """Refresh `wanted`."""
        self.wanted = self._publisher.get_subscription_count() > 0


def publish_static(node: Node, transforms: bytes) -> bool:
    """Latch them on `/tf_static`. False if ROS lacks `tf2_msgs`, as the rclpy wheels do."""
    try:
        outlet = Outlet(node, topics.TF_STATIC, topics.TYPES[topics.TF_STATIC], latched=True)
    except ImportError:
        return False
    outlet.publish(transforms)
    return True
