"""What every node shares: parameters, diagnostics and the loop."""

from __future__ import annotations

import gc
import time
from collections.abc import Callable
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.time import Time

from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.core.priority import lock_memory, own_threads, prioritise
from pendular_control.estimation.uncertainty import assumed_imu_errors
from pendular_control.messages import topics
from pendular_control.messages.cdr import NANOSECONDS
from pendular_control.messages.frames import Frames
from pendular_control.messages.monitor import TIMING_LABELS, MonitorCodec
from pendular_control.messages.robot import RobotCodec
from pendular_control.model.fitting import fitted
from pendular_control.model.profiles import model_of
from pendular_control.model.robot_model import RobotModel
from pendular_control.numerics.progress import showing_progress
from pendular_control.ros import parameters
from pendular_control.ros.lifetime import run_node
from pendular_control.ros.log import Log
from pendular_control.ros.loop import Inbox, Sleeper
from pendular_control.ros.outlet import Outlet
from pendular_control.ros.priority import carries_data
from pendular_control.ros.services import Services
from pendular_control.ros.siblings import Siblings
from pendular_control.ros.timing import Timing

__all__ = ["SILENCE", "ControlNode", "Outlet", "run_node"]
SILENCE = 1.0  # s without its input after which a node says that it waits
_DIAGNOSTICS_PERIOD = 1.0  # s
_CENSUS_PERIOD = 0.1  # s between counts of subscribers, and checks of the node's health
_REMINDER_PERIOD = 10.0  # s between log lines about one lasting problem
_PATIENCE = 2.0  # s; nodes that start together need no word about each other


class ControlNode(Node):
    """A node that sleeps until its one input arrives. Subclasses override the hooks below."""

    chore_period = 0.02  # s between looks at the services and the other inputs
    rank = 0  # added to `ros.priority`

    def __init__(self, name: str, timing: str, base: Config | None = None) -> None:
        """`timing` names the duration that the node measures; `base` replaces the defaults."""
        super().__init__(name)
        for subscription in list(self.subscriptions):  # rclpy's to /clock; our time is the stamps'
            self.destroy_subscription(subscription)
        self._loop_threads = list(filter(carries_data, own_threads()))  # before any viewer's
        self.role = name  # stays when the node is renamed
        given = {key: item.value for key, item in self._parameter_overrides.items()}
        config = (base or Config()).updated(parameters.ours(given))
        self.model = model_of(config)
        prefix = config.ros.frame_prefix
        self.codec, self.frames = RobotCodec(self.model, prefix), Frames(self.model, prefix)
        self.codec.set_imu_errors(*assumed_imu_errors(config.estimator))
        self.config = fitted(config, self.model)
        values = self.config.as_dict()
        for key, setting in parameters.settings_of(name, config, self.model).items():
            descriptor = parameters.descriptor(setting)
            self.declare_parameter(key, values[key], descriptor, ignore_override=True)
        self.timing = Timing()
        self.stamp = 0  # of the newest sample
        self.stopping = False
        self.exit_status = 0
        self.refused = 0  # messages
        self._outlets: list[Outlet] = []
        self._timing_name = timing
        self._timing_codec = MonitorCodec(TIMING_LABELS)
        self._timing_outlet = self.outlet(topics.TIMING + timing, self._timing_codec.type)
        self._diagnostics = self.outlet(topics.DIAGNOSTICS)
        self.siblings = Siblings(self, name, self.config, self.model)
        self._priority = 0  # that was asked for
        self.real_time = False  # whether it was granted
        self.log = Log(self.get_logger())
        self._next_turn: dict[str, float] = {}
        self._health = (DiagnosticStatus.OK, "", time.monotonic())
        self._usage = (time.monotonic(), time.process_time())

    # Hooks

    def receive(self) -> None:
        """Take and answer what has come to the inbox given to `sleep_on`."""

    def tick(self) -> float:
        """Do timed work, and return the seconds until the next is due."""
        return self.chore_period

    def chores(self) -> None:
        """Do what can wait `chore_period`."""

    def configure(self, config: Config) -> None:
        """Pass changed settings on. `InputError` refuses the change."""

    def fault(self) -> str:
        """Why the robot was stopped, if it was."""
        return ""

    def waiting_for(self) -> str:
        """What the node lacks to do its work, if anything."""
        return ""

    def summary(self) -> str:
        """A word or two on a healthy node."""
        return "running"

    def report(self) -> dict[str, object]:
        """Figures for diagnostics."""
        return {}

    def helpers(self) -> list[int]:
        """The ids of other processes that need the node's real-time priority."""
        return []

    def close(self) -> None:
        """Let go of the robot. Called on every exit that can be caught."""

    # For subclasses

    def outlet(self, topic: str, kind: str = "") -> Outlet:
        """A publisher, of the type in `topics.TYPES` unless `kind` is given."""
        self._outlets.append(Outlet(self, topic, kind or topics.TYPES[topic]))
        return self._outlets[-1]

    def ros_time(self) -> int:
        """The stamp for a message that belongs to no sample."""
        return self.stamp if self.config.ros.use_sim_time else time.time_ns()

    def inbox(self, topic: str, depth: int = 1) -> Inbox:
        """A subscription to the bytes of one of `topics.TYPES`."""
        return Inbox(self, topic, topics.TYPES[topic], depth)

    def sleep_on(self, inbox: Inbox) -> None:
        """Choose the input that wakes the node."""
        self._sleeper = Sleeper(self, inbox)

    def wait(self, timeout: float) -> None:
        """Sleep until the input arrives or the time is up."""
        if self._sleeper.sleep(timeout):
            self.receive()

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
        if self.every(f"refused {topic}", _REMINDER_PERIOD):
            self.log.warning(f"refused a message on {topic}: {error}")

    def read(self, inbox: Inbox, decode: Callable[[Any], Any]) -> Any:
        """The next message of `inbox`, decoded, or None if there is none or it is refused."""
        message = inbox.take()
        try:
            return None if message is None else decode(message)
        except InputError as error:
            self.refuse(inbox.topic, error)
            return None

    def take_rank(self, rank: int) -> str:
        """Run at `ros.priority` + `rank`. Returns why that cannot be done, or an empty string."""
        return prioritise(self._loop_threads + self.helpers(), max(self._priority + rank, 1))

    def load(self, build: Callable[[Config, RobotModel], Any]) -> Any:
        """Build a stage, and log the progress of any compiling."""
        with showing_progress(lambda line: self.get_logger().info(line)):
            return build(self.config, self.model)

    # The machinery

    def set_parameters_atomically(self, parameter_list: list[Any]) -> Any:
        """Check as a settings file is checked. rclpy alone would refuse 30 for 30.0."""
        changes = parameters.ours({item.name: item.value for item in parameter_list})
        try:
            for key, value in changes.items():
                parameters.check_changeable(self.role, key, value)
            config = fitted(self.config.updated(changes), self.model)
            self.configure(config)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        values = config.as_dict()
        clock: Any = self.get_clock()  # it stamps the parameter event
        clock.set_ros_time_override(Time(nanoseconds=self.stamp, clock_type=clock.clock_type))
        result = super().set_parameters_atomically(
            [
                Parameter(p.name, value=values[p.name]) if p.name in changes else p
                for p in parameter_list
            ]
        )
        if result.successful:
            self.config = config
            self.siblings.announce({key: values[key] for key in changes})
        else:
            self.configure(self.config)
        return result

    def spin(self) -> None:
        """Run until `stopping`."""
        services = Services(self)
        self.get_logger().info("ready")  # also pays for the logger's slow first call
        gc.collect()
        gc.freeze()  # or a full collection would stall the loop for tens of milliseconds
        self._take_priority()  # not before: the kernel throttles a real-time thread that compiles
        while not self.stopping:
            self.wait(min(self.tick(), self.chore_period))
            if self.every("services", self.chore_period):
                self.chores()
                services.answer()
                self._publish_timing()
                if self.every("census", _CENSUS_PERIOD):
                    for outlet in self._outlets:
                        outlet.count_subscribers()
                    self._follow_siblings()
                    self._check_health()
                    self.log.write_one()

    def _take_priority(self) -> None:
        if self._priority or not self.config.ros.priority:
            return
        self._priority = self.config.ros.priority
        if reason := self.take_rank(self.rank):
            self.log.warning(f"running without real-time priority: {reason}")
        else:
            self.real_time = True
            lock_memory()

    def _follow_siblings(self) -> None:
        for message in self.siblings.inbox.take_all():
            try:
                if (config := self.config.updated(self.siblings.changes(message))) != self.config:
                    self.configure(config)
                    self.config = config
                    self._take_priority()
            except InputError as error:
                self.refuse(topics.SETTINGS, error)

    def _publish_timing(self) -> None:
        if self.every("timing", 1 / self.config.ros.monitor_rate):
            recent = self.timing.take_recent()
            if recent and self._timing_outlet.wanted:
                self._timing_outlet.publish(self._timing_codec.encode(self.stamp, recent))

    def _check_health(self) -> None:
        level, message = DiagnosticStatus.OK, self.summary()
        if fault := self.fault():
            level, message = DiagnosticStatus.ERROR, fault
        elif lacking := self.waiting_for():
            level, message = DiagnosticStatus.WARN, f"waiting for {lacking}"
        changed, now = (level, message) != self._health[:2], time.monotonic()
        if changed:
            self._health = level, message, now
        overdue = level == DiagnosticStatus.WARN and now > self._health[2] + _PATIENCE
        if level == DiagnosticStatus.ERROR and changed:
            self.log.error(f"stopped: {message}")
        elif overdue and self.every(message, _REMINDER_PERIOD):
            self.log.warning(message)
        if (self.every("diagnostics", _DIAGNOSTICS_PERIOD) or changed) and self._diagnostics.wanted:
            self._publish_diagnostics(level, message)

    def _publish_diagnostics(self, level: bytes, message: str) -> None:
        (wall, cpu), self._usage = self._usage, (time.monotonic(), time.process_time())
        figures = self.report() | self.timing.report(self._timing_name)
        figures["refused_messages"] = self.refused
        figures["cpu_percent"] = f"{100 * (self._usage[1] - cpu) / (self._usage[0] - wall):.1f}"
        status = DiagnosticStatus(
            level=level,
            name=self.get_fully_qualified_name().lstrip("/"),
            message=message,
            hardware_id=self.model.name,
            values=[KeyValue(key=key, value=str(value)) for key, value in figures.items()],
        )
        array = DiagnosticArray(status=[status])
        stamp = array.header.stamp
        stamp.sec, stamp.nanosec = divmod(self.ros_time(), NANOSECONDS)
        self._diagnostics.publish(array)
