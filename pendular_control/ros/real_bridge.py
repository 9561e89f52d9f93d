"""What the bridges of all real robots share: a driver, cautious limits and a black box."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Mapping, Sequence

from rclpy.serialization import serialize_message
from sensor_msgs.msg import BatteryState

from pendular_control.core.config import Config
from pendular_control.core.errors import RefusedError
from pendular_control.core.types import JointCommand, Mode, Sensors
from pendular_control.messages import topics
from pendular_control.messages.cdr import NANOSECONDS
from pendular_control.messages.monitor import MonitorCodec
from pendular_control.messages.records import PLAN_CODEC, STATE_CODEC
from pendular_control.recording.black_box import BlackBox
from pendular_control.recording.catalogue import recorded_types
from pendular_control.robot.driver import RESEND, RealDriver
from pendular_control.robot.health import Battery
from pendular_control.robot.limits import loosened_limits, real_config
from pendular_control.robot.simulation import CONTROL_PERIOD
from pendular_control.ros.bridge import Bridge
from pendular_control.ros.transport import Publisher

STATUS_PERIOD = 0.5  # s between messages on the battery, the temperatures and the link
_OVERHEARD = (topics.CMD_VEL, topics.CMD_VEL_OPERATOR, topics.BODY_POSE, topics.DIAGNOSTICS)
_OVERHEARD_PERIOD = 0.05  # s between looks at those
_QUEUE = 8  # messages of each that may wait meanwhile
_NEWS_PERIOD = 0.5  # s
_ANSWER_SLICE = 0.001  # s of waiting for a late command, between looks at the robot
_BATTERY_STATUS = {
    None: BatteryState.POWER_SUPPLY_STATUS_UNKNOWN,
    False: BatteryState.POWER_SUPPLY_STATUS_DISCHARGING,
    True: BatteryState.POWER_SUPPLY_STATUS_CHARGING,
}


class RealBridge(Bridge):
    """Sends only damping until `stand`. A subclass ends its `__init__` with `take_over`."""

    deadline = CONTROL_PERIOD
    _driver: RealDriver

    def __init__(
        self, name: str, configured: Callable[[Mapping[str, object]], Config] = real_config
    ) -> None:
        super().__init__(name, configured)
        self._forced_stop = ""  # as it was last logged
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
        self._temperature_codec = MonitorCodec(self.model.joint_names)
        self._battery = self.advertise(topics.BATTERY, kind=kinds[topics.BATTERY])
        self._temperatures = self.advertise(topics.TEMPERATURES, kind=self._temperature_codec.type)
        self._reason, self._has_driven = "", False  # since the last recording
        self.black_box = BlackBox(self.config)

    def take_over(self, driver: RealDriver) -> None:
        """Reach the robot through `driver`, behind its guard and under its watch on health."""
        self._driver, self.guard, self.supervisor.health = driver, driver.guard, driver.health

    def tick(self) -> float:
        # No call sleeps on both a socket and DDS, and a thread would cost more than it saves. So
        # the loop sleeps here on the socket, unless another process owes the last sample an answer.
        if self.answered == self.stamp:
            self._driver.wait(0 if self.loop.busy else RESEND / 2)
        if sensors := self._driver.poll(time.monotonic()):
            self.publish_sensors(sensors, self._driver.take_ages())
        if self.answered == self.stamp:
            return 0.0
        due = self.arrivals.get(self.stamp, 0.0) + self.deadline - time.monotonic()
        return max(due, _ANSWER_SLICE)

    def on_command(self, command: JointCommand) -> None:
        self._driver.forward(command.time, time.monotonic())

    def prepare_recover(self) -> None:
        self.prepare_stand(any_attitude=True)

    def prepare_stand(self, any_attitude: bool = False) -> None:
        if self.guard.driving:
            return
        if reason := self._driver.refusal(time.monotonic(), any_attitude):
            raise RefusedError(f"pre-flight failed. {reason}")

    def prepare_clear(self) -> None:
        if self.guard.fault and (reason := self._driver.lasting_fault(time.monotonic())):
            raise RefusedError(reason)
        self.loop.take_priority()  # the keeper may be a new one

    def keepers(self) -> list[int]:
        return [pid] if (pid := self._driver.keeper_pid) else []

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
        if self.every("health", STATUS_PERIOD):
            self._publish_health()
        self._record_stops()
        if self.every("black box", _NEWS_PERIOD):
            for line in box.news():
                self.log.warning(line)

    def tell(self, topic: str, publisher: Publisher, message: bytes) -> None:
        """Publish a message, and keep it in the black box."""
        self.black_box.keep(topic, 0, message)
        if publisher.wanted:
            publisher.publish(message)

    def _publish_health(self) -> None:
        if (battery := self._driver.battery(time.monotonic())) is None:
            return
        message = serialize_message(_battery_message(self.stamp, battery))
        self.tell(topics.BATTERY, self._battery, message)
        degrees = list(self._driver.health.latest.motor_temperature)
        message = self._temperature_codec.encode(self.stamp, degrees)
        self.tell(topics.TEMPERATURES, self._temperatures, message)

    def _record_stops(self) -> None:
        before, self._forced_stop = self._forced_stop, self.supervisor.forced_stop
        if self._forced_stop and not before:
            self.log.warning(f"lying down: {self._forced_stop}")
        fallen = f"{topics.CONTROLLER} has a fault" * (self.status.mode == Mode.FAULT)
        reason = self.guard.fault or fallen or self.supervisor.forced_stop
        if reason and reason != self._reason and self._has_driven:
            self.black_box.write(reason)
            self._has_driven = False
        self._reason = reason
        self._has_driven |= self.guard.driving

    def configure(self, config: Config) -> None:
        self._driver.configure(config)
        self.black_box.configure(config)

    def on_adopted(self, config: Config) -> None:
        self._name_loosened(config)

    def warning(self) -> str:
        reason = self.supervisor.forced_stop or self._driver.health.concern
        return super().warning() or (reason and f"the robot must rest; {reason}")

    def report(self) -> dict[str, object]:
        health = self._driver.health.latest
        hottest = max((x for x in health.motor_temperature if not math.isnan(x)), default=math.nan)
        figures = {"battery_percent": health.charge, "hottest_motor_celsius": hottest}
        return super().report() | {
            key: f"{x:.3g}" for key, x in figures.items() if not math.isnan(x)
        }

    def summary(self) -> str:
        return super().summary() if self.guard.armed else "damping until stand is called"

    def close(self) -> None:
        self._driver.close()  # first, since the black box waits for any recording to be written
        self.black_box.close()
        for line in self.black_box.news():
            self.get_logger().warning(line)


def _battery_message(stamp: int, battery: Battery) -> BatteryState:
    message = BatteryState(
        voltage=float(battery.voltage),
        temperature=float(battery.temperature),
        # ROS wants a discharge negative, and a robot's own sign is not documented.
        current=math.copysign(battery.current, 1 if battery.charging else -1),
        charge=math.nan,
        capacity=math.nan,
        design_capacity=math.nan,
        percentage=battery.charge / 100,
        power_supply_status=_BATTERY_STATUS[battery.charging],
        present=bool(battery.cell_voltages) or battery.charge > 0,
        cell_voltage=list(battery.cell_voltages),
    )
    message.header.stamp.sec, message.header.stamp.nanosec = divmod(stamp, NANOSECONDS)
    return message
