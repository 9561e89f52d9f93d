"""Running the estimator again on recorded sensors."""

from __future__ import annotations

from collections import deque
from typing import TypeVar

from pendular_control.core.config import Config
from pendular_control.core.plan import Plan
from pendular_control.core.types import State
from pendular_control.estimation.estimator import StateEstimator
from pendular_control.messages import topics
from pendular_control.messages.cdr import read_stamp
from pendular_control.messages.robot import decode_sensors

# A recorder takes topics from separate queues, so the parts of one sample may arrive out of step.
_BACKLOG = 25  # samples
Item = TypeVar("Item")


class Replay:
    """Feed it the sensor topics and the plans in the order of the file."""

    def __init__(self, config: Config) -> None:
        self.estimator = StateEstimator(config)
        self._joint_states: deque[tuple[int, bytes]] = deque()
        self._others: dict[str, deque[tuple[int, bytes]]] = {
            topics.IMU: deque(maxlen=100 * _BACKLOG),
            topics.FOOT_FORCES: deque(maxlen=100 * _BACKLOG),
        }
        self._plans: deque[tuple[int, Plan]] = deque(maxlen=100 * _BACKLOG)

    def add_sensor(self, topic: str, data: bytes) -> None:
        """Take a message of `joint_states`, `imu/data` or `foot_forces`."""
        self._others.get(topic, self._joint_states).append((read_stamp(data), data))

    def add_plan(self, stamp: int, plan: Plan) -> None:
        """Take a plan, which informs the samples after the one that it was made from."""
        self._plans.append((stamp, plan))

    def ready(self, drain: bool = False) -> bool:
        """Whether `step` has a sample whose other parts have had time to arrive."""
        return len(self._joint_states) > (0 if drain else _BACKLOG)

    def step(self) -> tuple[int, State | None]:
        """The oldest sample's stamp, and its estimate if it had one."""
        stamp, joint_states = self._joint_states.popleft()
        imu, feet = (_newest(queue, stamp) for queue in self._others.values())
        if imu is None:
            return stamp, None
        sensors = decode_sensors(joint_states, imu, feet)
        state = self.estimator.update(sensors, _newest(self._plans, stamp - 1))
        return stamp, state if state.valid else None


def _newest(queue: deque[tuple[int, Item]], stamp: int) -> Item | None:
    """The last item that is not later than `stamp`. Earlier ones are dropped."""
    while len(queue) > 1 and queue[1][0] <= stamp:
        queue.popleft()
    return queue[0][1] if queue and queue[0][0] <= stamp else None
