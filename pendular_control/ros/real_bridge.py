"""What the bridges of all real robots share: cautious limits that are named, and a black box."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from pendular_control.core.config import Config
from pendular_control.core.types import Mode, Sensors
from pendular_control.messages import topics
from pendular_control.messages.records import PLAN_CODEC, STATE_CODEC
from pendular_control.recording.black_box import BlackBox
from pendular_control.recording.catalogue import recorded_types
from pendular_control.robot.limits import loosened_limits, real_config
from pendular_control.robot.simulation import CONTROL_PERIOD
from pendular_control.ros.bridge import Bridge

_OVERHEARD = (topics.CMD_VEL, topics.CMD_VEL_OPERATOR, topics.BODY_POSE, topics.DIAGNOSTICS)
_OVERHEARD_PERIOD = 0.05  # s between looks at those
_QUEUE = 8  # messages of each that may wait meanwhile
_NEWS_PERIOD = 0.5  # s


class RealBridge(Bridge):
    """Sends only damping until `stand`."""

    deadline = CONTROL_PERIOD

    def __init__(
        self, name: str, configured: Callable[[Mapping[str, object]], Config] = real_config
    ) -> None:
        super().__init__(name, configured)
        self.guard.armed = False
        self._loosened: list[str] = []
        self._name_loosened(self.config)
        if not self.confined:
            self.log.warning("other computers can command the robot, since ros.network is subnet")
        self._records = {
            topics.STATE: self.subscribe(topics.PLANNER_STATE, STATE_CODEC.decode_stamped),
            topics.PLAN: self.subscribe(topics.PLAN, PLAN_CODEC.decode_stamped),
        }
        kinds = recorded_types(self.config)
        self._overheard = [
            self.subscribe(topic, depth=_QUEUE, kind=kinds[topic]) for topic in _OVERHEARD
        ]
        self._reason, self._has_driven = "", False  # since the last recording
        self.black_box = BlackBox(self.config)

    def _name_loosened(self, config: Config) -> None:
        before, self._loosened = self._loosened, loosened_limits(config, self.model)
        for limit in self._loosened:
            if limit not in before:
                self.log.warning(f"a limit is looser than the default: {limit}")

    def publish_sensors(self, sensors: Sensors, ages: Sequence[float] = (0.0,)) -> None:
        super().publish_sensors(sensors, ages)
        self.black_box.keep(topics.JOINT_STATES, self.stamp, sensors)

    def follow_up(self) -> None:
        if self.command:
            self.black_box.keep(topics.JOINT_COMMANDS, self.answered, self.command)

    def on_timer(self) -> None:
        super().on_timer()
        box = self.black_box
        for topic, subscription in self._records.items():
            if taken := subscription.take():
                box.keep(topic, *taken)
        box.keep(topics.CONTROL_STATUS, self.stamp, self.status)
        if self.every("overheard", _OVERHEARD_PERIOD):
            for subscription in self._overheard:
                for message in subscription.take_all():
                    box.keep(subscription.topic, 0, message)
        self._record_stops()
        if self.every("black box", _NEWS_PERIOD):
            for line in box.news():
                self.log.warning(line)

    def _record_stops(self) -> None:
        fallen = f"{topics.CONTROLLER} has a fault" * (self.status.mode == Mode.FAULT)
        reason = self.guard.fault or fallen or self.supervisor.forced_stop
        if reason and reason != self._reason and self._has_driven:
            self.black_box.write(reason)
            self._has_driven = False
        self._reason = reason
        self._has_driven |= self.guard.driving

    def configure(self, config: Config) -> None:
        super().configure(config)
        self.black_box.configure(config)

    def on_adopted(self, config: Config) -> None:
        self._name_loosened(config)

    def summary(self) -> str:
        return super().summary() if self.guard.armed else "damping until stand is called"

    def close(self) -> None:
        """Call it once the robot is in damping, since it waits for any recording to be written."""
        self.black_box.close()
        for line in self.black_box.news():
            self.get_logger().warning(line)
