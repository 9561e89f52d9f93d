"""The estimator's input: whole samples, from a bridge in this process or from three topics."""

from __future__ import annotations

from collections.abc import Iterator
from time import monotonic, sleep

from pendular_control.core.errors import InputError
from pendular_control.core.types import Sensors
from pendular_control.messages import topics
from pendular_control.messages.cdr import read_stamp
from pendular_control.messages.synchroniser import DEPTH, Readings, Synchroniser
from pendular_control.ros.node import SILENCE, ControlNode
from pendular_control.ros.transport import Subscription

_IMU_GRACE = (0.0, 1e-4, 2e-4, 4e-4)  # s of pauses, for a bridge that sends the IMU second


class Samples:
    """Pairs every `joint_states` with the nearest IMU and foot readings."""

    def __init__(self, node: ControlNode) -> None:
        self._node = node
        self._pairs = pairs = Synchroniser(node.codec)
        self.joints, self._imu, self._feet = group = [
            Subscription(node, topics.JOINT_STATES, depth=DEPTH),
            Subscription(node, topics.IMU, pairs.imu.add, DEPTH, refuse=node.refuse),
            Subscription(node, topics.FOOT_FORCES, pairs.feet.add, DEPTH, refuse=node.refuse),
        ]
        node.inputs.append(group)
        self._imu_shares_stamps = True
        self.joints_at = self.imu_at = -SILENCE  # when each was last heard

    def take_all(self) -> Iterator[tuple[int, Sensors] | None]:
        """The stamp and the sensors of each waiting sample, or None for one that is unusable."""
        for joints in self.joints.take_all():
            self.joints_at = monotonic()
            if self.joints.handed is not None:
                self.imu_at = self.joints_at
                yield joints
                continue
            try:
                sample = self._pair(joints)
            except InputError as error:
                self._node.refuse(topics.JOINT_STATES, error)
                sample = None
            yield sample

    def _pair(self, joints: bytes) -> tuple[int, Sensors] | None:
        stamp, pairs = read_stamp(joints), self._pairs
        for pause in _IMU_GRACE:
            if pause:
                sleep(pause)
            _collect(self._imu, pairs.imu, stamp)
            if pairs.imu.has(stamp) or not self._imu_shares_stamps:
                break
        self._imu_shares_stamps = pairs.imu.has(stamp)
        _collect(self._feet, pairs.feet, stamp)
        sensors = pairs.sample(stamp, joints)
        if pairs.matched:
            self.imu_at = self.joints_at
        return None if sensors is None else (stamp, sensors)


def _collect(subscription: Subscription, readings: Readings, stamp: int) -> None:
    """Read up to the message with `stamp`, or all that there are."""
    while not readings.has(stamp) and subscription.take():
        pass
