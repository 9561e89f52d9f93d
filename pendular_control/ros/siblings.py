"""Stages share settings, such as the friction and the guard's limits: each must reach them all."""

from __future__ import annotations

import json
from collections.abc import Mapping

from rclpy.node import Node
from std_msgs.msg import String

from pendular_control.core.config import Config, all_settings
from pendular_control.core.errors import InputError
from pendular_control.messages import topics
from pendular_control.ros.loop import LATCHED, Inbox
from pendular_control.ros.parameters import PREFIXES

_QUEUE = 20
_PRIORITY = "ros.priority"  # followed once, since a real robot's bridge has one by default


class Siblings:
    """Each node announces those of its own settings that it was given, as latched JSON."""

    def __init__(self, node: Node, role: str, config: Config) -> None:
        self._role, self._start = role, config.as_dict()
        self._publisher = node.create_publisher(String, topics.SETTINGS, LATCHED)
        kind = topics.TYPES[topics.SETTINGS]
        self.inbox = Inbox(node, topics.SETTINGS, kind, _QUEUE, raw=False, latched=True)
        self._own: dict[str, object] = {}
        self._heard: dict[str, dict[str, object]] = {}
        defaults = Config().as_dict()
        self.announce({key: value for key, value in self._start.items() if value != defaults[key]})

    def announce(self, changes: Mapping[str, object]) -> None:
        """Tell the other nodes, those that start later too."""
        self._own |= _shared(self._role, changes)
        self._publisher.publish(String(data=json.dumps({self._role: self._own})))

    def changes(self, message: String) -> dict[str, object]:
        """What an announcement changes for this node. A restarted sibling takes its own back."""
        try:
            ((sender, values),) = json.loads(message.data).items()
            values = _shared(sender, values)
        except (ValueError, AttributeError, KeyError):
            raise InputError("it is not one node's name with its settings, as JSON") from None
        undone = {key: self._start[key] for key in self._heard.get(sender, ())}
        self._heard[sender] = values
        own = PREFIXES[self._role]
        return {key: value for key, value in (undone | values).items() if not key.startswith(own)}


def _shared(role: str, values: Mapping[str, object]) -> dict[str, object]:
    settings = all_settings()
    return {
        key: value
        for key, value in values.items()
        if key.startswith(PREFIXES[role]) and (settings[key].live or key == _PRIORITY)
    }
