"""The nodes that put a real Go1 or Go2 behind the robot's topics."""

from __future__ import annotations

import time
from concurrent.futures import Future
from dataclasses import asdict, astuple, fields
from functools import partial

from pendular_control.core.errors import RefusedError
from pendular_control.messages import topics
from pendular_control.messages.monitor import MonitorCodec
from pendular_control.robot.limits import real_config, with_model
from pendular_control.robot.links import open_link
from pendular_control.robot.unitree import remote
from pendular_control.robot.unitree.driver import Driver
from pendular_control.robot.unitree.link import LinkQuality
from pendular_control.ros.real_bridge import STATUS_PERIOD, RealBridge

_STICK_PERIOD = 0.05  # s between messages on cmd_vel_operator
_CHORDS = {"stand": remote.STAND, "lie_down": remote.LIE_DOWN}


class UnitreeBridge(RealBridge):
    """Also follows the remote, and publishes the link's quality."""

    _driver: Driver

    def __init__(self, robot: str) -> None:
        super().__init__(f"{robot}_bridge", lambda chosen: real_config(with_model(robot, chosen)))
        self._link_codec = MonitorCodec(tuple(item.name for item in fields(LinkQuality)))
        self._link = self.advertise(topics.LINK, kind=self._link_codec.type)
        self._remote: remote.Remote | None = None
        self._steering = False
        link = open_link(self.config)
        self.take_over(Driver(self.config, link, epoch=time.time() - time.monotonic()))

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
        if self.every("link quality", STATUS_PERIOD):
            quality = list(astuple(self._driver.link.quality(time.monotonic())))
            self.tell(topics.LINK, self._link, self._link_codec.encode(self.stamp, quality))

    def waiting_for(self) -> str:
        link, now = self._driver.link, time.monotonic()
        lacking = link.objection if link.is_up(now) else link.explain_silence(now)
        return f"the robot: {lacking}" if lacking else super().waiting_for()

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


class Go1Bridge(UnitreeBridge):
    """The node `go1_bridge`."""

    def __init__(self) -> None:
        super().__init__("go1")


class Go2Bridge(UnitreeBridge):
    """The node `go2_bridge`."""

    def __init__(self) -> None:
        super().__init__("go2")
