"""Running the estimator again on recorded sensors."""

from __future__ import annotations

from collections import deque

from pendular_control.core.config import Config
from pendular_control.core.plan import Plan
from pendular_control.core.types import State
from pendular_control.messages import topics
from pendular_control.messages.cdr import read_stamp
from pendular_control.messages.robot import RobotCodec
from pendular_control.messages.synchroniser import Synchroniser
from pendular_control.model.robot_model import RobotModel
from pendular_control.stages import build_stage

# A recorder takes topics from separate queues, so the parts of one sample may arrive out of step.
_BACKLOG = 25  # samples


class Replay:
    """Feed it the sensor topics and the plans in the order of the file."""

    def __init__(self, config: Config, robot: RobotModel) -> None:
        self.estimator = build_stage("estimator", config, robot)
        self._synchroniser = Synchroniser(RobotCodec(robot))
        self._joint_states: deque[tuple[int, bytes]] = deque()
        self._others: dict[str, deque[tuple[int, bytes]]] = {
            topics.IMU: deque(maxlen=100 * _BACKLOG),
            topics.FOOT_FORCES: deque(maxlen=100 * _BACKLOG),
        }
        self._plans: deque[tuple[int, Plan]] = deque(maxlen=100 * _BACKLOG)
        self._plan: Plan | None = None

    def add_sensor(self, topic: str, time: int, data: bytes) -> None:
        """Take a message of `joint_states`, `imu/data` or `foot_forces`, at a timeline's time."""
        self._others.get(topic, self._joint_states).append((time, data))

    def add_plan(self, time: int, plan: Plan) -> None:
        """Take a plan, which informs the samples after the one that it was made from."""
        self._plans.append((time, plan))

    def ready(self, drain: bool = False) -> bool:
        """Whether `step` has a sample whose other parts have had time to arrive."""
        return len(self._joint_states) > (0 if drain else _BACKLOG)

    def step(self) -> tuple[int, State | None]:
        """The oldest sample's time, and its estimate if it had one."""
        time, joint_states = self._joint_states.popleft()
        parts = self._synchroniser.imu, self._synchroniser.feet
        for queue, readings in zip(self._others.values(), parts, strict=True):
            while queue and queue[0][0] <= time:
                readings.add(queue.popleft()[1])
        sensors = self._synchroniser.sample(read_stamp(joint_states), joint_states)
        if sensors is None:
            return time, None
        while self._plans and self._plans[0][0] < time:
            self._plan = self._plans.popleft()[1]
        state = self.estimator.update(sensors, self._plan)
        return time, state if state.valid else None
