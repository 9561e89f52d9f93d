"""Turning one robot's messages into series and events, in one pass and little memory."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from pendular_control.core.constants import LEGS
from pendular_control.core.errors import InputError
from pendular_control.core.plan import Plan
from pendular_control.core.types import Mode, State
from pendular_control.messages import topics
from pendular_control.messages.cdr import read_stamp, to_stamp
from pendular_control.messages.height_map import decode_map
from pendular_control.messages.monitor import TIMING_LABELS, MonitorCodec, type_for
from pendular_control.messages.records import PLAN_CODEC, STATE_CODEC, STATUS_CODEC
from pendular_control.messages.robot import decode_odometry
from pendular_control.model.robot_model import RobotModel
from pendular_control.numerics.rotations import xyzw_from_matrix
from pendular_control.recording import types
from pendular_control.recording.catalogue import (
    BLACK_BOX,
    PARAMETER_EVENTS,
    RECORDED,
    TIMINGS,
    VELOCITY_COMMANDS,
)
from pendular_control.recording.footage import DECODERS, Track
from pendular_control.recording.ground import GroundLog
from pendular_control.recording.replay import Replay
from pendular_control.recording.samples import SAMPLED, Samples
from pendular_control.recording.series import TWIST_LABELS, Series, SeriesBuilder, motion_series
from pendular_control.recording.timeline import Timeline
from pendular_control.telemetry.monitor import PERIOD, QUANTITIES, Monitor

REPLAY = "replay/odom"
MODE = "mode"  # the source of the events that are changes of mode
_TIMING_LABELS = dict.fromkeys(TIMINGS, TIMING_LABELS)
ROBOT_TOPICS = {  # those that are read, with the types that they may have
    **{
        topic: (topics.TYPES[topic],)
        for topic in (
            *(*SAMPLED, topics.ODOM),
            *(topics.GROUND_TRUTH, topics.STATE, topics.PLAN, topics.CONTROL_STATUS),
            topics.HEIGHT_MAP,
        )
    },
    **{topic: (RECORDED[topic], types.TWIST_STAMPED) for topic in VELOCITY_COMMANDS},
    **{topic: (RECORDED[topic],) for topic in (topics.BATTERY, topics.TEMPERATURES, topics.LINK)},
    **{topic: (type_for(each.labels),) for topic, each in QUANTITIES.items()},
    **dict.fromkeys(TIMINGS, (type_for(TIMING_LABELS),)),
}
SHARED_TOPICS = {
    topics.DIAGNOSTICS: (topics.TYPES[topics.DIAGNOSTICS],),
    PARAMETER_EVENTS: ("rcl_interfaces/msg/ParameterEvent",),
}
_SPACING = to_stamp(0.95 * PERIOD)  # ns; faster topics are thinned to the monitor's rate
_SHOVE_LAG = to_stamp(1.0)  # ns; a shove's stamp that is further from the robot's has another clock
_PLANNED = "monitor/force/planned"
_FROM_STATE_ALONE = ("/measured", "/torque/", "/dcm", "/contact", "/roll_pitch_yaw")
_PARAMETER_FIELDS = {1: "bool_value", 2: "integer_value", 3: "double_value", 4: "string_value"}
_BATTERY_LABELS = ("charge", "voltage", "cell_voltage", "current", "temperature")


class Event(NamedTuple):
    """Something that happened once. `level` is that of a DiagnosticStatus."""

    time: float
    level: int
    source: str
    text: str


def is_shove(source: str) -> bool:
    """Whether a status or an event of this name notes a simulator's push."""
    return source.rpartition("/")[2] == topics.SHOVE


class Collector:
    """Messages without a stamp are placed at the robot's newest one, since a lockstep
    simulator's clock is not the recorder's. Monitor topics in `derive` that were not recorded are
    worked out from `state`, `plan` and `control_status`. The samples are kept in full around a
    fault, and between the two times of `full_rate`.
    """

    def __init__(
        self,
        robot: RobotModel,
        replay: Replay | None,
        derive: Collection[str],
        full_rate: tuple[float, float],
        footage: bool = False,
    ) -> None:
        self.footage = {topic: Track(topic) for topic in DECODERS if footage}
        self._samples, self._full_rate = Samples(robot), full_rate
        self._faults: set[bool] = set()  # for each kind so far, whether it was the black box's
        self._changes: list[tuple[int, str, object]] = []
        self._derive = [topic for topic in QUANTITIES if topic in derive]
        self.counts: Counter[str] = Counter()
        self.unreadable: dict[str, str] = {}  # the first reason, by topic
        self.sample_stamps = array("q")
        self.replay, self.ground = replay, GroundLog()
        self.start: int | None = None
        self._timeline = Timeline()
        self._kept: dict[str, int] = {}
        self._series: dict[str, SeriesBuilder] = {}
        self._derived: dict[str, SeriesBuilder] = {}
        self._events: list[tuple[int, int, str, str]] = []
        self._health: dict[str, tuple[int, str]] = {}
        self._parameters: dict[str, object] = {}
        self._plan: Plan | None = None
        self._forces, self._mode = np.zeros((4, 3)), -1
        self.robot, self._monitor = robot, Monitor(robot)
        self._labels = self._monitor.labels | _TIMING_LABELS
        self._codecs = {topic: MonitorCodec(labels) for topic, labels in self._labels.items()}
        self._handlers: dict[str, Callable[[str, str, bytes], None]] = {
            **dict.fromkeys(self._codecs, self._monitored),
            **dict.fromkeys(SAMPLED, self._sample),
            **dict.fromkeys((topics.TEMPERATURES, topics.LINK), self._named),
            topics.BATTERY: self._battery,
            **dict.fromkeys((topics.ODOM, topics.GROUND_TRUTH), self._odometry),
            topics.STATE: self._state,
            topics.PLAN: self._new_plan,
            topics.HEIGHT_MAP: self._map,
            topics.CONTROL_STATUS: self._status,
            **dict.fromkeys(VELOCITY_COMMANDS, self._command),
            topics.DIAGNOSTICS: self._diagnostics,
            PARAMETER_EVENTS: self._parameter_event,
        }

    def add(self, topic: str, type_name: str, data: bytes) -> None:
        """Take a message of one of `ROBOT_TOPICS` or `SHARED_TOPICS`."""
        self.counts[topic] += 1
        try:
            self._handlers[topic](topic, type_name, data)
        except InputError as error:
            self.unreadable.setdefault(topic, str(error))

    def finish(self) -> tuple[dict[str, Series], list[Event]]:
        """The series by topic, and the events."""
        self._run_replay(drain=True)
        if self.start is None:
            return {}, []
        start = self.start
        series = {name: rows.finish(start) for name, rows in (self._derived | self._series).items()}
        for name in series.keys() & {topics.ODOM, topics.GROUND_TRUTH, REPLAY}:
            series[name] = motion_series(series[name])
        return series, [Event(max(row[0] - start, 0) / 1e9, *row[1:]) for row in self._events]

    def samples(self) -> dict[str, Series]:
        """The sensors and the joint commands, where they were kept in full."""
        return self._samples.finish(self.start or 0)

    def changes(self) -> list[tuple[float, str, object]]:
        """The time, key and value of each change of a setting."""
        return [(max(row[0] - (self.start or 0), 0) / 1e9, *row[1:]) for row in self._changes]

    def clock_warnings(self) -> list[str]:
        """What was amiss with the stamps."""
        breaks, start = self._timeline.breaks, self.start or 0
        found = [
            f"a stamp of zero cannot be timed, and {topic} has {count}"
            for topic, count in self._timeline.unstamped.items()
        ]
        if breaks:
            often = f"{len(breaks)} times, first " * (len(breaks) > 1)
            found.append(
                f"the robot's clock restarts or leaps {often}at {(breaks[0] - start) / 1e9:.3f} s; "
                "the parts are joined end to end"
            )
        return found

    def _due(self, topic: str, stamp: int) -> bool:
        """Whether this message is one to keep."""
        if self.start is None or stamp < self.start:
            self.start = stamp
        if abs(stamp - self._kept.get(topic, -_SPACING)) < _SPACING:
            return False
        self._kept[topic] = stamp
        return True

    def _keep(
        self, name: str, labels: tuple[str, ...], stamp: int, values: object, derived: bool = False
    ) -> None:
        builders = self._derived if derived else self._series
        if name not in builders:
            builders[name] = SeriesBuilder(labels)
        builders[name].add(stamp, values)

    def _film(self, topic: str, stamp: int, data: bytes) -> None:
        if topic in self.footage:
            self.footage[topic].add(stamp, data)

    def _map(self, topic: str, _: str, data: bytes) -> None:
        self.ground.add_map(decode_map(data))
        self._film(topic, self._timeline.now, data)

    def _keep_motion(self, name: str, stamp: int, state: State) -> None:
        pose = state.position, xyzw_from_matrix(state.rotation)
        twist = state.rotation.T @ state.velocity, state.angular_velocity_body
        self._keep(name, (), stamp, np.concatenate((*pose, *twist)), derived=True)

    def _monitored(self, topic: str, _: str, data: bytes) -> None:
        stamp, values = self._codecs[topic].decode(data)
        if stamp or not topic.startswith(topics.TIMING):  # a node has no stamp before its input
            self._due(topic, stamp := self._timeline.place(topic, stamp))
            self._keep(topic, self._labels[topic], stamp, values)

    def _sample(self, topic: str, _: str, data: bytes) -> None:
        own = read_stamp(data)
        if not own and topic == topics.JOINT_COMMANDS:  # the controller has had no state yet
            return
        stamp = self._timeline.place(topic, own)
        if not own and self._timeline.started:  # the estimator would take it for a restart
            return
        if self.replay and topic != topics.JOINT_COMMANDS:
            self.replay.add_sensor(topic, stamp, data)
            self._run_replay()
        if topic == topics.JOINT_STATES:
            self.sample_stamps.append(stamp)
        row = self._samples.row(topic, data)
        if self._due(topic, stamp):
            self._keep(topic, self._samples.labels[topic], stamp, row)
        first, last = self._full_rate
        self._samples.add(topic, stamp, row, first <= (stamp - (self.start or 0)) / 1e9 <= last)

    def _named(self, topic: str, type_name: str, data: bytes) -> None:
        message = types.decode(type_name, data)
        labels = self._labels.setdefault(topic, tuple(message.name))
        if tuple(message.name) != labels or len(message.position) != len(labels):
            raise InputError("its names change, or do not match its values")
        self._keep_unstamped(topic, labels, message.position)

    def _battery(self, topic: str, type_name: str, data: bytes) -> None:
        battery = types.decode(type_name, data)
        cell = battery.cell_voltage.mean() if len(battery.cell_voltage) else np.nan
        values = 100 * battery.percentage, battery.voltage, cell, battery.current
        self._keep_unstamped(topic, _BATTERY_LABELS, (*values, battery.temperature))

    def _keep_unstamped(self, topic: str, labels: tuple[str, ...], values: object) -> None:
        if self.start is not None and labels:
            self._keep(topic, labels, self._timeline.now, values)

    def _note(self, stamp: int, level: int, source: str, text: str) -> None:
        self._events.append((stamp, level, source, text))
        if level == types.ERROR and (source == BLACK_BOX) not in self._faults:
            self._faults.add(source == BLACK_BOX)
            self._samples.keep_around(stamp)

    def _run_replay(self, drain: bool = False) -> None:
        while self.replay and self.replay.ready(drain):
            try:
                stamp, state = self.replay.step()
            except InputError as error:
                self.unreadable.setdefault("the sensor topics", str(error))
                continue
            if state and self._due(REPLAY, stamp):
                self._keep_motion(REPLAY, stamp, state)

    def _odometry(self, topic: str, _: str, data: bytes) -> None:
        if self._due(topic, stamp := self._timeline.place(topic, read_stamp(data))):
            _stamp, *parts = decode_odometry(data)
            self._keep(topic, (), stamp, np.concatenate(parts))
            self._film(topic, stamp, data)

    def _state(self, topic: str, _: str, data: bytes) -> None:
        stamp = self._timeline.place(topic, STATE_CODEC.stamp(data))
        if not self._due(topic, stamp):
            return
        self._film(topic, stamp, data)
        wanted = [
            name for name in self._derive if name not in self._series and self._derivable(name)
        ]
        has_odom = topics.ODOM in self._series
        if (has_odom and not wanted) or not (state := STATE_CODEC.decode(data)).valid:
            return
        if not has_odom:
            self._keep_motion(topics.ODOM, stamp, state)
        for name, values in self._monitor.measure(state, self._plan, self._forces, wanted).items():
            self._keep(name, self._labels[name], stamp, values, derived=True)

    def _derivable(self, topic: str) -> bool:
        if topic == _PLANNED:
            return self._plan is not None
        return self._mode >= 0 or any(part in topic for part in _FROM_STATE_ALONE)

    def _new_plan(self, topic: str, _: str, data: bytes) -> None:
        stamp = self._timeline.place(topic, PLAN_CODEC.stamp(data))
        due = self._due(topic, stamp)
        if due or self.replay:
            self._plan = plan = PLAN_CODEC.decode(data)
            if self.replay:
                self.replay.add_plan(stamp, plan)
            if due:
                self.ground.add_plan(plan)
                self._film(topic, stamp, data)
                self._keep(topic, TWIST_LABELS + LEGS, stamp, np.r_[plan.twist, plan.stance[0]])

    def _status(self, topic: str, _: str, data: bytes) -> None:
        own, status = STATUS_CODEC.stamp(data), STATUS_CODEC.decode(data)
        changed, self._mode, self._forces = status.mode != self._mode, status.mode, status.forces
        # Until its first state, the controller has no stamp to give.
        stamp = self._timeline.place(topic, own) if own else self._timeline.now
        if own and (self._due(topic, stamp) or changed):
            self._keep(topic, ("mode", "latency"), stamp, (status.mode, status.latency))
            self._film(topic, stamp, data)
        if changed:
            level = types.ERROR if status.mode == Mode.FAULT else types.OK
            self._note(stamp, level, MODE, status.mode.name.lower().replace("_", " "))

    def _command(self, topic: str, type_name: str, data: bytes) -> None:
        message = types.decode(type_name, data)
        twist = message.twist if type_name == types.TWIST_STAMPED else message
        self._keep_unstamped(topic, TWIST_LABELS, (twist.linear.x, twist.linear.y, twist.angular.z))

    def _diagnostics(self, _: str, type_name: str, data: bytes) -> None:
        for status in types.decode(type_name, data).status:
            if is_shove(status.name):
                now, stamp = self._timeline.now, read_stamp(data)
                time = stamp if abs(now - stamp) < _SHOVE_LAG else now
                self._note(time, types.OK, status.name, status.message)
            health = (status.level, status.message) if status.level else (types.OK, "running")
            if health != self._health.get(status.name, (types.OK, "running")):
                self._note(self._timeline.now, health[0], status.name, health[1])
            self._health[status.name] = health

    def _parameter_event(self, _: str, type_name: str, data: bytes) -> None:
        event = types.decode(type_name, data)
        for parameter in event.changed_parameters:
            value = getattr(parameter.value, _PARAMETER_FIELDS.get(parameter.value.type, ""), "…")
            if self._parameters.get(parameter.name) != value:
                self._parameters[parameter.name] = value
                self._changes.append((self._timeline.now, parameter.name, value))
                self._note(self._timeline.now, types.OK, event.node, f"{parameter.name} = {value}")
