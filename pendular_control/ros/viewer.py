"""The node that feeds the page from the live graph."""

from __future__ import annotations

import json
import math
import os
import sys
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from rclpy.node import Node

from pendular_control.core.errors import InputError
from pendular_control.messages import topics
from pendular_control.messages.cdr import read_stamp, to_stamp, to_time
from pendular_control.messages.records import PLAN_CODEC, STATE_CODEC, STATUS_CODEC
from pendular_control.model.published import published_model
from pendular_control.recording import types
from pendular_control.recording.footage import DECODERS
from pendular_control.ros.lifetime import running_ros
from pendular_control.ros.transport import Subscription
from pendular_control.telemetry.moment import Moment, Notice
from pendular_control.viewing.page import Page, follow
from pendular_control.viewing.playback import stage_of

_SILENCE = 3.0  # s after which a graph, or a node's notice, is taken to have gone
_QUEUE = 20  # messages, among which is the one that belongs to the newest state
_FRESH = to_stamp(0.05)  # by which the newest forces may be older than the newest state
_NICENESS = 15  # drawing must not take a core from the control loop
_STAMPS: dict[str, Callable[[bytes], int]] = {
    topics.STATE: STATE_CODEC.stamp,
    topics.PLAN: PLAN_CODEC.stamp,
    topics.CONTROL_STATUS: STATUS_CODEC.stamp,
    topics.GROUND_TRUTH: read_stamp,
}


class ViewerNode(Node):
    """It only listens, and to the fast topics by best effort, so no node ever waits for it."""

    def __init__(self, namespace: str) -> None:
        super().__init__(
            f"viewer_{os.getpid()}",
            namespace=namespace,
            start_parameter_services=False,
            enable_rosout=False,
        )
        self._maps = Subscription(self, topics.HEIGHT_MAP, DECODERS[topics.HEIGHT_MAP])
        self._diagnostics = Subscription(self, topics.DIAGNOSTICS, depth=_QUEUE)
        names = {topic: topic for topic in _STAMPS} | {topics.STATE: topics.PLANNER_STATE}
        self._inputs = {key: Subscription(self, name, depth=_QUEUE) for key, name in names.items()}
        self._recent = {topic: deque[tuple[int, bytes]](maxlen=_QUEUE) for topic in _STAMPS}
        self._notices: dict[str, tuple[float, Notice]] = {}
        self._ground: Any = None
        self._first, self._heard_at = math.inf, -math.inf

    def newest(self) -> Moment | None:
        """None unless the graph is heard. Its time counts from the first state that was."""
        for topic, source in self._inputs.items():
            for data in source.take_all():
                with suppress(InputError):  # the node that reads it says what is wrong
                    self._recent[topic].append((_STAMPS[topic](data), data))
                    self._heard_at = time.monotonic() if topic == topics.STATE else self._heard_at
        self._ground = self._maps.take() or self._ground
        if time.monotonic() > self._heard_at + _SILENCE:
            self._ground, self._first = None, math.inf
            for recent in self._recent.values():
                recent.clear()
        if not self._recent[topics.STATE]:
            return None
        stamp, reports = self._recent[topics.STATE][-1][0], self._recent[topics.CONTROL_STATUS]
        if reports and 0 < stamp - reports[-1][0] < _FRESH:  # Ḣ needs both of one sample
            stamp = reports[-1][0]
        state, plan, report, truth = (self._nearest(topic, stamp) for topic in _STAMPS)
        if not state:
            return None
        forces, mode = (report.forces, report.mode) if report else (np.zeros((4, 3)), None)
        self._first = min(self._first, to_time(stamp))
        elapsed = to_time(stamp) - self._first
        return Moment(elapsed, state, plan, forces, mode, truth, self._ground, self.notices())

    def notices(self) -> tuple[Notice, ...]:
        """The warnings and faults of the nodes in this namespace."""
        now, ours = time.monotonic(), self.get_namespace().strip("/")
        for data in self._diagnostics.take_all():
            with suppress(InputError):
                for status in types.decode(topics.TYPES[topics.DIAGNOSTICS], data).status:
                    namespace, _, name = status.name.lstrip("/").rpartition("/")
                    if namespace == ours:
                        self._notices[name] = now, Notice(status.level, name, status.message)
        return tuple(n for at, n in self._notices.values() if n.level and now < at + _SILENCE)

    def _nearest(self, topic: str, stamp: int) -> Any:
        if recent := self._recent[topic]:
            with suppress(InputError):
                return DECODERS[topic](min(recent, key=lambda each: abs(each[0] - stamp))[1])
        return None


class Watcher:
    """Puts up the robot and the scene that the graph describes, and says when it is not heard."""

    def __init__(self, node: ViewerNode, page: Page, model: str, scene: str) -> None:
        self.stopping = False
        self._node, self._page, self._own = node, page, (model, scene)
        self._descriptions, self._worlds = (
            Subscription(node, topic, lambda message: message.data, raw=False, latched=True)
            for topic in (topics.ROBOT_DESCRIPTION, topics.SIM_SETTINGS)
        )
        self._description = self._world = ""
        self._staged, self._complain_at = ("", ""), time.monotonic() + _SILENCE

    def newest(self) -> Moment | None:
        """As the node's."""
        self._description = self._descriptions.take() or self._description
        self._world = self._worlds.take() or self._world
        if not (moment := self._node.newest()):
            self._say_why_not()
            return None
        self._complain_at = 0.0
        wanted = self._description, "" if moment.truth is None else self._world
        if self._description and wanted != self._staged:
            self._staged = wanted
            self._put_up(*wanted, moment)
        return moment

    def _put_up(self, description: str, world: str, moment: Moment) -> None:
        if not (robot := published_model(description)):
            raise InputError(f"{self._descriptions.name} is not from a state_estimator")
        try:
            settings = dict(json.loads(world or "{}"))
        except (ValueError, TypeError):
            raise InputError(f"{self._worlds.name} is not a JSON object") from None
        stage = stage_of(robot, settings, *self._own)
        stage.heading = moment.heading if moment.truth is None else stage.heading
        self._page.set_stage(stage, f"{robot.name}, live")

    def _say_why_not(self) -> None:
        node = self._node
        if notices := node.notices():
            self._page.say("Waiting for the robot's state", notices)
            return
        place = f"under {node.get_namespace()} in ROS domain {node.context.get_domain_id()}"
        self._page.say(f"Waiting for a graph {place}")
        if time.monotonic() > self._complain_at:
            self._complain_at, ending = math.inf, f"/{topics.PLANNER_STATE}"
            others = sorted(
                name.removesuffix(ending) or "/"
                for name, _ in node.get_topic_names_and_types()
                if name.endswith(ending) and node.count_publishers(name)
            )
            hint = "".join(
                f"; --namespace {n} has one" for n in others if n != node.get_namespace()
            )
            print(f"No graph is running {place}, so the page waits{hint}", file=sys.stderr)


def watch(page: Page, namespace: str, network: str, model: str, scene: str) -> None:
    """Show the graph until a signal comes."""
    os.nice(_NICENESS)
    with running_ros((), network) as on_signal:
        node = ViewerNode(namespace)
        on_signal(watcher := Watcher(node, page, model, scene))
        try:
            follow(page, watcher.newest, lambda: watcher.stopping)
        finally:
            node.destroy_node()
