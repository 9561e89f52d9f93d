"""The node that puts a real Go1 behind the robot's topics."""

from __future__ import annotations

import math
import time
from concurrent.futures import Future
from dataclasses import asdict, fields
from functools import partial

from rclpy.serialization import serialize_message
from sensor_msgs.msg import BatteryState

from pendular_control.core.constants import JOINT_NAMES
from pendular_control.core.errors import RefusedError
from pendular_control.messages import topics
from pendular_control.messages.cdr import NANOSECONDS
from pendular_control.messages.monitor import MonitorCodec
from pendular_control.robot.go1 import remote
from pendular_control.robot.go1.codec import Battery
from pendular_control.robot.go1.driver import Driver
from pendular_control.robot.go1.limits import load_go1_config
from pendular_control.robot.go1.link import LinkQuality
from pendular_control.robot.go1.preflight import explain_silence
from pendular_control.ros.real_bridge import RealBridge
from pendular_control.ros.transport import Publisher

_STATUS_PERIOD = 0.5  # s between messages on the battery, the temperatures and the link
_STICK_PERIOD = 0.05  # s between messages on cmd_vel_operator
_CHORDS = {"stand": remote.STAND, "lie_down": remote.LIE_DOWN}
_BATTERY_STATUS = {
    1: BatteryState.POWER_SUPPLY_STATUS_DISCHARGING,
    2: BatteryState.POWER_SUPPLY_STATUS_CHARGING,
}


class Go1Bridge(RealBridge):
    """Also follows the remote, and publishes the robot's health."""

    _driver: Driver

    def __init__(self) -> None:
        super().__init__("go1_bridge", partial(load_go1_config, None))
        self._temperature_codec = MonitorCodec(JOINT_NAMES)
        self._link_codec = MonitorCodec(tuple(item.name for item in fields(LinkQuality)))
        self._battery = self.advertise(topics.BATTERY, kind="sensor_msgs/msg/BatteryState")
        self._temperatures = self.advertise(topics.TEMPERATURES, kind=self._temperature_codec.type)
        self._link = self.advertise(topics.LINK, kind=self._link_codec.type)
        self._remote: remote.Remote | None = None
        self._steering = False
        self.take_over(Driver(self.config, epoch=time.time() - time.monotonic()))

    def prepare_stand(self, any_attitude: bool = False) -> None:
        if self.guard.driving:
            return
        if self.get_parameter("use_sim_time").value:
            raise RefusedError("use_sim_time is set, but this is a real robot")
        if self.count_publishers(self.resolve_topic_name(topics.JOINT_STATES)) > 1:
            raise RefusedError(f"another node publishes {topics.JOINT_STATES}; is it a simulator?")
        super().prepare_stand(any_attitude)

    def on_timer(self) -> None:
        super().on_timer()
        if not self._driver.states:
            return
        self._follow_remote(self._driver.states[-1].remote)
        if self.every("robot status", _STATUS_PERIOD):
            self._publish_status()

    def waiting_for(self) -> str:
        link, now = self._driver.link, time.monotonic()
        return (
            super().waiting_for() if link.is_up(now) else f"the robot: {explain_silence(link, now)}"
        )

    def report(self) -> dict[str, object]:
        driver = self._driver
        quality = asdict(driver.link.quality(time.monotonic()))
        figures = super().report() | {f"link_{name}": f"{x:.4g}" for name, x in quality.items()}
        if driver.feet.present:
            feet = driver.feet.sensors
            figures["foot_zero_counts"] = " ".join(f"{foot.zero:.0f}" for foot in feet)
            figures["foot_counts_per_newton"] = " ".join(
                f"{foot.counts_per_newton:.1f}" for foot in feet
            )
        return figures

    def _follow_remote(self, held: remote.Remote) -> None:
        # A chord that is already down at the first state is no press.
        before, self._remote = self._remote or held, held
        for service, chord in _CHORDS.items():
            if held.holds(chord) and not before.holds(chord):
                refusal = self.request(service, self._driver.pressed_after)
                refusal.add_done_callback(partial(self._log_refusal, service))
        steering = self.guard.driving and not held.centred
        if steering and self.every("sticks", _STICK_PERIOD):
            self.drive(*held.velocity(self.config.command))
        elif self._steering and not steering:
            self.drive(0, 0, 0)  # once, so that centred sticks leave the robot to cmd_vel
        self._steering = steering

    def _log_refusal(self, service: str, refusal: Future[str]) -> None:
        if refusal.result():
            self.log.warning(f"{service} from the remote is refused: {refusal.result()}")

    def _publish_status(self) -> None:
        state, link, now = self._driver.states[-1], self._driver.link, time.monotonic()
        quality = list(asdict(link.quality(now)).values())
        self._tell(topics.LINK, self._link, self._link_codec.encode(self.stamp, quality))
        if not link.is_up(now):
            return
        battery = serialize_message(_battery_message(self.stamp, state.battery))
        self._tell(topics.BATTERY, self._battery, battery)
        degrees = self._temperature_codec.encode(self.stamp, state.motor_temperature.astype(float))
        self._tell(topics.TEMPERATURES, self._temperatures, degrees)

    def _tell(self, topic: str, publisher: Publisher, message: bytes) -> None:
        self.black_box.keep(topic, 0, message)
        if publisher.wanted:
            publisher.publish(message)


def _battery_message(stamp: int, battery: Battery) -> BatteryState:
    # ROS wants a discharge negative, and the robot's own sign is not documented.
    sign = 1 if battery.status == 2 else -1
    message = BatteryState(
        voltage=float(battery.voltage),
        temperature=float(battery.temperature),
        current=sign * abs(battery.current),
        charge=math.nan,
        capacity=math.nan,
        design_capacity=math.nan,
        percentage=battery.charge / 100,
        power_supply_status=_BATTERY_STATUS.get(battery.status, 0),
        present=bool(battery.cell_voltages),
        cell_voltage=list(battery.cell_voltages),
    )
    message.header.stamp.sec, message.header.stamp.nanosec = divmod(stamp, NANOSECONDS)
    return message
