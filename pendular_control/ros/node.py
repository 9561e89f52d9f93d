"""What every node shares: its settings, its topics and the hooks that the loop calls."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, wait
from typing import Any

from rcl_interfaces.msg import SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.time import Time

from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.estimation.uncertainty import assumed_imu_errors
from pendular_control.messages import topics
from pendular_control.messages.frames import Frames
from pendular_control.messages.monitor import TIMING_LABELS, MonitorCodec
from pendular_control.messages.robot import RobotCodec
from pendular_control.model.fitting import fitted
from pendular_control.model.profiles import model_of
from pendular_control.model.robot_model import RobotModel
from pendular_control.numerics.progress import showing_progress
from pendular_control.ros import parameters
from pendular_control.ros.diagnostics import REMINDER_PERIOD, Diagnostics
from pendular_control.ros.log import Log
from pendular_control.ros.loop import TIMER_PERIOD, Loop
from pendular_control.ros.siblings import Siblings
from pendular_control.ros.timing import Timing
from pendular_control.ros.transport import Encoder, Publisher, Subscription

SILENCE = 1.0  # s without its input after which a node says that it waits
_CENSUS_PERIOD = 0.1  # s between counts of subscribers, and checks of the node's health


class ControlNode(Node):
    """A node that answers one input, its `trigger`. Subclasses override the hooks below.

    The hooks run on the control thread. A node is the same alone in a process or beside others.
    """

    place = 0  # in a turn of the loop; the lowest goes first
    rank = 0  # is added to `ros.priority`; the highest of a process counts
    trigger: Subscription
    loop: Loop  # from when all the nodes of the process are built

    def __init__(
        self,
        name: str,
        timing: str,
        configured: Callable[[Mapping[str, object]], Config] | None = None,
    ) -> None:
        """`timing` names the duration that the node measures. `configured` adds the defaults."""
        super().__init__(name)
        for subscription in list(self.subscriptions):  # rclpy's to /clock; our time is the stamps'
            self.destroy_subscription(subscription)
        self.role = name  # stays when the node is renamed
        given = {key: item.value for key, item in self._parameter_overrides.items()}
        config = (configured or Config().updated)(parameters.ours(given))
        self.model = model_of(config)
        prefix = config.ros.frame_prefix
        self.codec, self.frames = RobotCodec(self.model, prefix), Frames(self.model, prefix)
        self.codec.set_imu_errors(*assumed_imu_errors(config.estimator))
        self.config = fitted(config, self.model)
        values = self.config.as_dict()
        for key, setting in parameters.settings_of(name, config, self.model).items():
            descriptor = parameters.descriptor(setting)
            self.declare_parameter(key, values[key], descriptor, ignore_override=True)
        self.timing, self.timing_name = Timing(), timing
        self.stamp = 0  # of the newest sample
        self.refused = 0  # messages
        self.outputs: list[Publisher] = []
        self.inputs: list[list[Subscription]] = []  # a group is handed over whole, or not at all
        self._timing_codec = MonitorCodec(TIMING_LABELS)
        self._timings = self.advertise(topics.TIMING + timing, kind=self._timing_codec.type)
        self._diagnostics = Diagnostics(self)
        self.siblings = Siblings(self, name, self.config, self.model)
        self.log = Log(self.get_logger())
        self._next_turn: dict[str, float] = {}

    # Hooks

    def tick(self) -> float:
        """Do timed work, and return the seconds until the next is due."""
        return TIMER_PERIOD

    def receive(self) -> None:
        """Take and answer what has come to `trigger`."""

    def follow_up(self) -> None:
        """Do what belongs to `receive`, but must not hold up the other nodes' answers."""

    def on_timer(self) -> None:
        """Do what can wait `TIMER_PERIOD`."""

    def configure(self, config: Config) -> Future[None] | None:
        """Pass changed settings on, now or in the future. `InputError` refuses the change."""

    def on_adopted(self, config: Config) -> None:
        """Do what may take long once settings have changed. This hook alone runs on a worker."""

    def fault(self) -> str:
        """Why the robot was stopped, if it was."""
        return ""

    def warning(self) -> str:
        """What is amiss short of a fault, if anything."""
        lacking = self.waiting_for()
        return lacking and f"waiting for {lacking}"

    def waiting_for(self) -> str:
        """What the node lacks to do its work, if anything."""
        return ""

    def summary(self) -> str:
        """A word or two on a healthy node."""
        return "running"

    def report(self) -> dict[str, object]:
        """Figures for diagnostics."""
        return {}

    def keepers(self) -> list[int]:
        """The ids of other processes that need real-time priority."""
        return []

    def close(self) -> None:
        """Let go of the robot. Called on every exit that can be caught."""

    # For subclasses

    def advertise(self, topic: str, encode: Encoder | None = None, **options: Any) -> Publisher:
        """A `Publisher` whose subscribers are counted, and which hands over if it can `encode`."""
        self.outputs.append(Publisher(self, topic, encode, **options))
        return self.outputs[-1]

    def subscribe(self, topic: str, *arguments: Any, **options: Any) -> Subscription:
        """A `Subscription` whose refused messages are counted, and that may be handed values."""
        self.inputs.append([Subscription(self, topic, *arguments, refuse=self.refuse, **options)])
        return self.inputs[-1][0]

    def ros_time(self) -> int:
        """The stamp for a message that belongs to no sample."""
        return self.stamp if self.config.ros.use_sim_time else time.time_ns()

    def every(self, name: str, period: float) -> bool:
        """True once per `period` of wall time for each `name`."""
        now, due = time.monotonic(), self._next_turn.get(name, 0.0)
        if now < due:
            return False
        self._next_turn[name] = due + period if now < due + period else now + period
        return True

    def refuse(self, topic: str, error: InputError) -> None:
        """Count a message that cannot be used, and say why now and then."""
        self.refused += 1
        if self.every(f"refused {topic}", REMINDER_PERIOD):
            self.log.warning(f"refused a message on {topic}: {error}")

    def load(self, build: Callable[[Config, RobotModel], Any]) -> Any:
        """Build a stage, and log the progress of any compiling."""
        with showing_progress(lambda line: self.get_logger().info(line)):
            return build(self.config, self.model)

    # For the loop

    def housekeep(self) -> Iterator[None]:
        """The node's timer, in steps that each fit between two samples."""
        self.on_timer()
        if self.every("timing", 1 / self.config.ros.monitor_rate):
            recent = self.timing.take_recent()
            if recent and self._timings.wanted:
                self._timings.publish(self._timing_codec.encode(self.stamp, recent))
        if self.every("census", _CENSUS_PERIOD):
            yield
            for publisher in self.outputs:
                publisher.count_subscribers()
            yield
            self._diagnostics.check()
            self.log.write_one()

    # For the thread that changes settings

    def set_parameters_atomically(self, parameter_list: list[Any]) -> Any:
        """Check as a settings file is checked. rclpy alone would refuse 30 for 30.0."""
        changes, before = parameters.ours({p.name: p.value for p in parameter_list}), self.config
        try:
            for key, value in changes.items():
                parameters.check_changeable(self.role, key, value)
            self._adopt(fitted(before.updated(changes), self.model))
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        values = self.config.as_dict()
        clock: Any = self.get_clock()  # it stamps the parameter event
        clock.set_ros_time_override(Time(nanoseconds=self.stamp, clock_type=clock.clock_type))
        result = super().set_parameters_atomically(
            [
                Parameter(p.name, value=values[p.name]) if p.name in changes else p
                for p in parameter_list
            ]
        )
        if result.successful:
            self.siblings.announce({key: values[key] for key in changes})
        else:
            self._adopt(before)
        return result

    def follow_siblings(self, announcements: list[Any]) -> None:
        """Take on the settings that the other nodes own."""
        for message in announcements:
            try:
                if (config := self.config.updated(self.siblings.changes(message))) != self.config:
                    self._adopt(config)
            except InputError as error:
                self.refuse(topics.SETTINGS, error)

    def _adopt(self, config: Config) -> None:
        """Wait until the control thread has put `config` in force, or raise its `InputError`."""
        begun: Future[Future[None] | None] = Future()

        def begin() -> None:
            try:
                begun.set_result(self.configure(config))
            except InputError as error:
                begun.set_exception(error)

        self.loop.call_soon(begin)
        if rest := self._result_of(begun):
            self._result_of(rest)
        self.config = config
        self.on_adopted(config)

    def _result_of(self, future: Future[Any]) -> Any:
        while not wait([future], _CENSUS_PERIOD).done:
            if self.loop.stopping:
                raise InputError("the node is shutting down")
        return future.result()
