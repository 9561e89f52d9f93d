"""Reading a whole run from a recording or a `ros2 bag`."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
from tqdm import tqdm

from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.core.types import Array
from pendular_control.messages import topics
from pendular_control.model.profiles import load_model
from pendular_control.model.published import published_model
from pendular_control.model.robot_model import RobotModel
from pendular_control.recording import types
from pendular_control.recording.collector import ROBOT_TOPICS, SHARED_TOPICS, Collector, Event
from pendular_control.recording.footage import Track
from pendular_control.recording.ground import GroundLog
from pendular_control.recording.replay import Replay
from pendular_control.recording.series import Series
from pendular_control.recording.storage import Message, Storage

_MOVED_PLAN = "centroidal_plan"  # where `plan` goes when Nav2's Path has that name
_NAMES = {topic: topic for topic in ROBOT_TOPICS} | {_MOVED_PLAN: topics.PLAN}
_LONGEST_FIRST = sorted(_NAMES, key=len, reverse=True)  # ground_truth/odom before odom
_MAX_NAMESPACES = 32
_LOOK_AHEAD = 5000  # messages among which a robot's description is sought; it is latched


@dataclass(frozen=True)
class Run:
    """What was read. Series are keyed by topic, without the namespace, at 50 Hz or less."""

    name: str
    robot: RobotModel
    series: dict[str, Series]
    events: list[Event]
    sample_intervals: Array  # s between the stamps of `joint_states`, unthinned
    counts: dict[str, int]  # messages read, by topic
    settings: dict[str, object]  # empty for a `ros2 bag`
    warnings: list[str]
    samples: dict[str, Series]  # the sensors and joint commands, where they were kept in full
    changes: list[tuple[float, str, object]]  # the time, key and value of each change of a setting
    ground: GroundLog = field(default_factory=GroundLog)
    footage: dict[str, Track] = field(default_factory=dict)  # by topic, if it was asked for
    start: int = 0  # the stamp in those at which the time is zero

    def settings_at(self, time: float) -> dict[str, object]:
        """Those in force then, as far as the file holds them."""
        return self.settings | {key: value for when, key, value in self.changes if when <= time}

    @property
    def duration(self) -> float:
        """Seconds from the first stamp to the last."""
        return max(
            float(series.time[-1]) for series in (*self.series.values(), *self.samples.values())
        )


def read_run(
    path: str | Path,
    namespace: str | None = None,
    replay: Mapping[str, object] | None = None,
    derive: Collection[str] = tuple(ROBOT_TOPICS),
    full_rate: tuple[float, float] = (0.0, -1.0),
    footage: bool = False,
) -> Run:
    """Read one robot's topics: those under `namespace`, or else those with the most messages.

    With `replay`, the estimator runs again on the recorded sensors, with the recorded settings
    changed by these, and gives the series `replay/odom`. Working out a monitor topic that was not
    recorded takes time, so `derive` can limit that to the ones needed. `samples` holds the seconds
    around a fault, and those between the two times of `full_rate`. `footage` keeps what is drawn.
    """
    Config().updated(replay or {})  # refuse a bad setting before a long read
    storage = Storage(path)
    wanted = None if namespace is None else namespace.strip("/")
    collectors: dict[str, Collector] = {}
    routes: dict[tuple[str, str], tuple[str, str] | None] = {}
    strangers: dict[tuple[str, str], str] = {}  # why a topic with one of our names is left out
    early: list[tuple[str, str, bytes]] = []  # shared messages from before a robot's first
    messages = iter(storage)
    first = list(islice(messages, _LOOK_AHEAD))
    for name, type_name, data in tqdm(
        chain(first, messages), unit=" messages", delay=2, leave=False, disable=None
    ):
        if type_name in SHARED_TOPICS.get(name, ()):
            for collector in collectors.values():
                collector.add(name, type_name, data)
            early += [] if collectors else [(name, type_name, data)]
            continue
        if (name, type_name) not in routes:
            routes[name, type_name] = _route(name, type_name, strangers)
        route = routes[name, type_name]
        if route is None or wanted not in (None, route[0]):
            continue
        if route[0] not in collectors:
            if len(collectors) == _MAX_NAMESPACES:
                raise InputError(f"{path} holds too many robots: choose one with --namespace")
            robot = _recorded_robot(first, route[0], storage.warnings)
            replayer = None
            if replay is not None:
                replayer = Replay(_recorded_config(storage).updated(replay), robot)
            collectors[route[0]] = Collector(robot, replayer, derive, full_rate, footage)
            for message in early:
                collectors[route[0]].add(*message)
        collectors[route[0]].add(route[1], type_name, data)
    storage.warnings += [why for route, why in strangers.items() if route not in routes.values()]
    found = ", ".join(sorted({f"/{route[0]}" for route in routes.values() if route}))
    if not collectors:
        reason = (
            f"nothing under /{wanted}, only under {found}"
            if found
            else "none of the graph's topics"
        )
        raise InputError("; ".join([f"{path} holds {reason}", *storage.warnings]))
    chosen = max(collectors, key=lambda key: collectors[key].counts.total())
    if len(collectors) > 1:
        storage.warnings.append(f"of {found}, this is /{chosen}; --namespace chooses another")
    run = _assemble(storage, collectors[chosen], replay is not None)
    # Every robot's nodes share /diagnostics.
    others = {route[0] for route in routes.values() if route} - {chosen, ""}
    own = [
        event for event in run.events if event.source.lstrip("/").rpartition("/")[0] not in others
    ]
    return replace(run, events=own, ground=collectors[chosen].ground)


def _route(
    name: str, type_name: str, strangers: dict[tuple[str, str], str]
) -> tuple[str, str] | None:
    """The namespace and the relative topic, if it is one that is read."""
    for ending in _LONGEST_FIRST:
        if f"/{name}".endswith(f"/{ending}"):
            topic = _NAMES[ending]
            route, kinds = (name.removesuffix(ending).strip("/"), topic), ROBOT_TOPICS[topic]
            if type_name in kinds:
                return route
            strangers[route] = f"{name} is left out: it is a {type_name}, not {kinds[0]}"
            break
    return None


def _recorded_robot(messages: list[Message], namespace: str, warnings: list[str]) -> RobotModel:
    """That of `robot_description`, or else a Go1. A recorded path is never opened."""
    wanted = (f"{namespace}/{topics.ROBOT_DESCRIPTION}".strip("/"), "std_msgs/msg/String")
    for name, type_name, data in messages:
        if (name.strip("/"), type_name) == wanted:
            try:
                return published_model(types.decode(type_name, data).data) or load_model()
            except InputError as error:
                warnings.append(f"{name} is left out, and the robot taken for a Go1: {error}")
    return load_model()


def _recorded_settings(storage: Storage) -> dict[str, object]:
    try:
        return dict(json.loads(storage.about.get("settings", "{}")))
    except (ValueError, TypeError):
        storage.warnings.append("the recorded settings are damaged")
        return {}


def _recorded_config(storage: Storage) -> Config:
    """What the estimator reads of the settings. None of that names code."""
    config = Config()
    for key, value in _recorded_settings(storage).items():
        if not key.startswith(("estimator.", "planner.friction")):
            continue
        try:
            config = config.updated({key: value})
        except InputError as error:
            storage.warnings.append(f"a recorded setting is left out of the replay: {error}")
    return config


def _assemble(storage: Storage, collector: Collector, replayed: bool) -> Run:
    series, events = collector.finish()
    settings, warnings = _recorded_settings(storage), storage.warnings
    warnings += [
        f"some of {topic} is unreadable: {why}" for topic, why in collector.unreadable.items()
    ]
    warnings += collector.clock_warnings()
    lacking = [topic for topic in (topics.JOINT_STATES, topics.IMU) if not collector.counts[topic]]
    if replayed and lacking:
        raise InputError(f"{storage.path} cannot be replayed: it lacks {' and '.join(lacking)}")
    if not series:
        held = ", ".join(collector.counts)
        raise InputError(
            "; ".join([f"{storage.path} holds nothing to plot, only {held}", *warnings])
        )
    return Run(
        name=storage.path.absolute().name,
        robot=collector.robot,
        series=series,
        events=sorted(events, key=lambda event: event.time),
        sample_intervals=np.diff(collector.sample_stamps) / 1e9,
        counts=dict(collector.counts),
        settings=settings,
        warnings=list(dict.fromkeys(warnings)),
        samples=collector.samples(),
        changes=collector.changes(),
        footage=collector.footage,
        start=collector.start or 0,
    )
