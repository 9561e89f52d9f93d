"""The node that records the live graph, in the format that `pendular report` reads."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path

from rclpy.node import Node

from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.messages import topics
from pendular_control.messages.cdr import read_stamp, to_stamp
from pendular_control.messages.records import PLAN_CODEC, STATE_CODEC, STATUS_CODEC
from pendular_control.recording.catalogue import recorded_types
from pendular_control.recording.writer import Recorder, Stamped
from pendular_control.ros.lifetime import running_ros
from pendular_control.ros.transport import Subscription

_PERIOD = 0.1  # s between looks at the topics
_FLUSH_EVERY = 5  # looks
_QUEUE = 5000  # messages of a topic, which outlasts a disk that stalls for 10 s
_TRUTH_SPACING = to_stamp(0.02)
_CUT_SHORT = 1  # not the status of bad input, which would end the graph
_STAMPED: dict[str, Callable[[bytes], int]] = {
    **dict.fromkeys((topics.FOOT_FORCES, topics.IMU, topics.JOINT_STATES), read_stamp),
    topics.JOINT_COMMANDS: read_stamp,
    topics.GROUND_TRUTH: read_stamp,
    topics.PLAN: PLAN_CODEC.stamp,
    topics.CONTROL_STATUS: STATUS_CODEC.stamp,
    topics.STATE: STATE_CODEC.stamp,
}


class RecorderNode(Node):
    """It only listens, and by best effort, so no node ever waits for it or for the disk."""

    def __init__(self, path: Path, config: Config, overwrite: bool) -> None:
        super().__init__("recorder", start_parameter_services=False)
        self.stopping = False
        self._types = recorded_types(config)
        self._inputs = {topic: self._subscribe(topic) for topic in self._types}
        self._truth_at = 0
        self._recorder = Recorder(path, config, overwrite=overwrite)

    def _subscribe(self, topic: str) -> Subscription:
        name = topics.PLANNER_STATE if topic == topics.STATE else topic  # the same, less often
        reliable = topic == topics.DIAGNOSTICS  # it holds the reason for a fault
        return Subscription(self, name, depth=_QUEUE, kind=self._types[topic], reliable=reliable)

    def spin(self) -> int:
        """Record until `stopping`, or until the disk fails. Returns the exit status."""
        self.get_logger().info(f"recording to {self._recorder.path}")
        try:
            with closing(self._recorder):
                while not self.stopping:
                    for _ in range(_FLUSH_EVERY):
                        time.sleep(_PERIOD)
                        self._write_what_has_come()
                    self._recorder.flush()
        except InputError as error:
            print(f"recorder: {error}; the robot runs on", file=sys.stderr)
            return _CUT_SHORT
        return 0

    def _write_what_has_come(self) -> None:
        """A message without the robot's stamp is given zero, and so the newest time."""
        messages: list[Stamped] = []
        for topic, source in self._inputs.items():
            for data in source.take_all():
                with suppress(InputError):  # the node that reads it says what is wrong
                    stamp = _STAMPED[topic](data) if topic in _STAMPED else 0
                    if topic != topics.GROUND_TRUTH or self._truth_is_due(stamp):
                        messages.append((topic, self._types[topic], stamp, data))
        self._recorder.write_all(messages)

    def _truth_is_due(self, stamp: int) -> bool:
        if 0 <= stamp - self._truth_at < _TRUTH_SPACING:
            return False
        self._truth_at = stamp
        return True


def record(
    path: Path, config: Config, overwrite: bool, arguments: Sequence[str], network: str
) -> int:
    """Run the node, and return its exit status."""
    with running_ros(arguments, network) as on_signal:
        on_signal(node := RecorderNode(path, config, overwrite))
        try:
            return node.spin()
        finally:
            node.destroy_node()
