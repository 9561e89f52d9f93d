"""A recording as a `Moment` for any time, and the stage on which it took place."""

from __future__ import annotations

import warnings
from bisect import bisect_right
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from pendular_control.core.config import Config
from pendular_control.core.errors import InputError, InputWarning
from pendular_control.core.settings.sim import SCENES
from pendular_control.core.types import State
from pendular_control.messages import topics
from pendular_control.messages.cdr import to_stamp, to_time
from pendular_control.model.fitting import fitted
from pendular_control.model.robot_model import RobotModel
from pendular_control.recording.collector import MODE
from pendular_control.recording.run import read_run
from pendular_control.robot.sim.stage import Stage
from pendular_control.telemetry.moment import Moment, Notice

_LONGEST_BLEND = to_stamp(0.1)  # between messages; a longer gap is a pause or a reset


def stage_of(robot: RobotModel, heard: Mapping[str, object], model: str, scene: str) -> Stage:
    """The stage of a simulator whose settings were `heard`. No file that they name is opened.

    `model` and `scene` are the user's own, for the meshes and for a scene that is a file.
    """
    config = Config()
    for key, value in heard.items():
        if key.startswith("sim."):
            with suppress(InputError):  # a setting of another release
                config = config.updated({key: value})
    settings = fitted(config, robot).sim.with_scene(robot.scale)
    if settings.scene not in SCENES:
        if not scene:
            words = f"the scene {settings.scene!r} is not drawn unless --scene names it"
            warnings.warn(words, InputWarning, stacklevel=1)
        settings = replace(settings, scene=scene or "flat")
    return Stage(robot, settings, model)


class Playback:
    """Times are those of `pendular report`, from `start` to `end`."""

    def __init__(self, path: str | Path, namespace: str | None = None) -> None:
        self.run = run = read_run(path, namespace, derive=(), footage=True)
        self._simulated = bool(truths := run.footage[topics.GROUND_TRUTH].stamps)
        # A user's own controller leaves no estimate, but the simulator has told where it was.
        stamps = run.footage[topics.STATE].stamps or (topics.JOINT_STATES in run.series and truths)
        if not stamps:
            raise InputError("; ".join([f"{path} holds no `state` to draw", *run.warnings]))
        self.start = to_time(stamps[0] - run.start)
        self.end = max([to_time(stamps[-1] - run.start), *(event.time for event in run.events)])
        self._times: list[float] = []
        self._notices: list[tuple[Notice, ...]] = [()]
        amiss: dict[str, Notice] = {}
        for time, level, source, text in run.events:
            amiss[source] = Notice(level, source, text)
            self._times.append(time)
            self._notices.append(tuple(n for n in amiss.values() if n.level and n.source != MODE))

    def stage(self, model: str = "", scene: str = "") -> Stage:
        """The recorded robot, in its scene if it was simulated."""
        run, simulated = self.run, self._simulated
        stage = stage_of(run.robot, run.settings if simulated else {}, model, scene)
        if not simulated:
            stage.heading = self.at(self.start).heading
        return stage

    def at(self, time: float) -> Moment:
        """Poses are blended between messages, so that slow motion is smooth."""
        stamp = self.run.start + to_stamp(time)
        plan, report, ground = (
            (track := self.run.footage[topic]).value(track.index_at(stamp))
            for topic in (topics.PLAN, topics.CONTROL_STATUS, topics.HEIGHT_MAP)
        )
        if self.run.footage[topics.STATE].stamps:
            before, after, share = self._around(topics.STATE, stamp)
            state = State.of(before.values + share * (after.values - before.values))
        else:
            joints = self.run.series[topics.JOINT_STATES].held_at(np.array([time]))[0, :12]
            state = State(joint_position=np.nan_to_num(joints))
        truth = None
        if self._simulated:
            before, after, share = self._around(topics.GROUND_TRUTH, stamp)
            after[3:] *= np.copysign(1, before[3:] @ after[3:])  # q and −q are one attitude
            truth = before + share * (after - before)
        forces, mode = (report.forces, report.mode) if report else (np.zeros((4, 3)), None)
        notices = self._notices[bisect_right(self._times, time)]
        return Moment(time, state, plan, forces, mode, truth, ground, notices)

    def reported(self, after: float, until: float) -> list[Moment]:
        """The moments in between at which the forces were reported, and so belong to the state."""
        footage, start = self.run.footage, self.run.start
        stamps = footage[topics.CONTROL_STATUS].stamps or footage[topics.STATE].stamps
        first, last = (bisect_right(stamps, start + to_stamp(time)) for time in (after, until))
        return [self.at(to_time(stamp - start)) for stamp in stamps[first:last]]

    def _around(self, topic: str, stamp: int) -> tuple[Any, Any, float]:
        track = self.run.footage[topic]
        first = max(track.index_at(stamp), 0)
        second = min(first + 1, len(track.stamps) - 1)
        gap = track.stamps[second] - track.stamps[first]
        share = max(stamp - track.stamps[first], 0) / gap if 0 < gap <= _LONGEST_BLEND else 0.0
        return track.value(first), track.value(second), share
