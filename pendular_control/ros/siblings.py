"""Stages share settings, such as the friction and the guard's limits: each must reach them all."""

from __future__ import annotations

import json
import zlib
from collections.abc import Mapping

from rclpy.node import Node
from std_msgs.msg import String

from pendular_control.core.config import Config, all_settings
from pendular_control.core.errors import InputError
from pendular_control.messages import topics
from pendular_control.model.published import published_text
from pendular_control.model.robot_model import RobotModel
from pendular_control.ros.parameters import PREFIXES
from pendular_control.ros.transport import Publisher, Subscription

_QUEUE = 20
_PRIORITY = "ros.priority"  # followed once, since a real robot's bridge has one by default
_ROBOT = "robot"  # a checksum of the description


class Siblings:
    """Each node announces those of its own settings that it was given, as latched JSON."""

    def __init__(self, node: Node, role: str, config: Config, model: RobotModel) -> None:
        self.strangers: set[str] = set()  # the nodes that were started for another robot
        self._role, self._start = role, config.as_dict()
        self._publisher = Publisher(node, topics.SETTINGS, latched=True)
        self.subscription = Subscription(
            node, topics.SETTINGS, depth=_QUEUE, raw=False, latched=True
        )
        self._own: dict[str, object] = {_ROBOT: zlib.crc32(published_text(model).encode())}
        self._heard: dict[str, dict[str, object]] = {}
        self.announce(config.chosen())

    def announce(self, changes: Mapping[str, object]) -> None:
        """Tell the other nodes, those that start later too."""
        self._own |= _shared(self._role, changes)
        self._publisher.publish(String(data=json.dumps({self._role: self._own})))

    def changes(self, message: String) -> dict[str, object]:
        """What an announcement changes for this node. A restarted sibling takes its own back."""
        try:
            ((sender, values),) = json.loads(message.data).items()
            same = values.get(_ROBOT, self._own[_ROBOT]) == self._own[_ROBOT]
            values = _shared(sender, values) if same else {}
        except (ValueError, AttributeError, KeyError):
            raise InputError("it is not one node's name with its settings, as JSON") from None
        (self.strangers.discard if same else self.strangers.add)(sender)
        undone = {key: self._start[key] for key in self._heard.get(sender, ())}
        self._heard[sender] = values
        own = PREFIXES[self._role]
        return {key: value for key, value in (undone | values).items() if not key.startswith(own)}


def _shared(role: str, values: Mapping[str, object]) -> dict[str, object]:
    """Those that the others may need. The name of a gait or of code is not among them."""
    return {
        key: values[key]
        for key, setting in all_settings().items()
        if key in values
        and key.startswith(PREFIXES[role])
        and (setting.live or key == _PRIORITY)
        and not (setting.plugin or setting.others)
    }
