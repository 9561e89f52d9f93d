"""Ways to watch a trial: a recording, a video, the page and the viewer."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic, sleep

import numpy as np

from pendular_control.controller import Controller
from pendular_control.core.config import Config
from pendular_control.core.errors import RefusedError
from pendular_control.core.plan import Plan
from pendular_control.core.types import State
from pendular_control.estimation.uncertainty import Uncertainty, assumed_imu_errors
from pendular_control.messages import topics
from pendular_control.messages.cdr import to_stamp
from pendular_control.messages.frames import Frames
from pendular_control.messages.height_map import encode_map
from pendular_control.messages.monitor import TIMING_LABELS, MonitorCodec
from pendular_control.messages.records import PLAN_CODEC, STATE_CODEC, STATUS_CODEC, ControlReport
from pendular_control.messages.robot import RobotCodec
from pendular_control.recording import types
from pendular_control.recording.writer import Recorder
from pendular_control.robot.shapes import Shapes
from pendular_control.robot.sim.stage import Stage
from pendular_control.robot.sim.video import FRAME_RATE, VideoWriter
from pendular_control.robot.sim.viewer import Viewer
from pendular_control.robot.simulation import CONTROL_PERIOD, Simulation
from pendular_control.stages import STAGES
from pendular_control.studies.attempt import start_skill
from pendular_control.studies.trial import Observer, Tick
from pendular_control.telemetry.moment import Moment, Notice
from pendular_control.telemetry.monitor import PERIOD, Monitor
from pendular_control.viewing.page import Page, following

_MAP_PERIOD = 0.5  # s between the maps in a recording
_MAX_LAG = 0.1  # s behind the wall clock that a watched run will make up by running fast


def _health(tick: Tick) -> Notice:
    if tick.fault or tick.fell:
        return Notice(types.ERROR if tick.fell else types.OK, "sim", tick.fault or "the robot fell")
    notice = tick.controller.notice
    return Notice(types.WARN if notice else types.OK, "sim", notice or "running")


def _moment(tick: Tick) -> Moment:
    controller, truth, health = tick.controller, tick.truth, _health(tick)
    mapper = getattr(controller, "mapper", None)
    known = controller.state.valid  # a user's own controller has no estimate to show
    return Moment(
        tick.simulator.elapsed,
        controller.state if known else State(joint_position=truth.joint_position),
        controller.plan,
        controller.forces,
        controller.status.mode if known else None,
        np.r_[truth.position, truth.orientation_xyzw],
        mapper.map if mapper else None,
        (health,) if health.level else (),
        tick.simulator.push_force,
    )


def _overlay(tick: Tick) -> list[Shapes]:
    return _moment(tick).shapes(tick.controller.model)


def _in_real_time() -> Observer:
    start = -float("inf")

    def observe(tick: Tick) -> None:
        nonlocal start
        start = max(start, monotonic() - tick.simulator.elapsed - _MAX_LAG)
        sleep(max(start + tick.simulator.elapsed - monotonic(), 0))

    return observe


def filming(video: VideoWriter) -> Observer:
    """An observer that feeds a video."""
    frames = 0

    def observe(tick: Tick) -> None:
        nonlocal frames
        if (elapsed := tick.simulator.elapsed) > frames / FRAME_RATE - CONTROL_PERIOD / 2:
            frames += 1
            video.add(elapsed, tick.simulator.data.qpos, _overlay(tick))

    return observe


@contextmanager
def paging(page: Page, simulation: Simulation, config: Config) -> Iterator[Observer]:
    """An observer that holds the run to real time. Another thread draws it on the page."""
    robot, pace, newest = simulation.description, _in_real_time(), list[Moment]()
    page.set_stage(
        Stage(robot, simulation.settings, config.robot.model), f"{robot.name}, simulated"
    )

    def observe(tick: Tick) -> None:
        pace(tick)
        if not newest or tick.fell or tick.simulator.elapsed > newest[0].time + PERIOD / 2:
            newest[:] = [_moment(tick)]

    with following(page, lambda: newest[0] if newest else None):
        yield observe


def showing(viewer: Viewer, ends_run: bool = True) -> Observer:
    """An observer that feeds the viewer, and holds the run to real time while that is open."""
    pace = _in_real_time()

    def observe(tick: Tick) -> bool:
        if not viewer.is_open:
            return ends_run
        pace(tick)
        if viewer.due:
            viewer.show(_overlay(tick))
        if (skill := viewer.keys.take_skill()) and isinstance(tick.controller, Controller):
            try:
                start_skill(tick.controller, skill)
            except RefusedError as error:
                print(f"{skill} is refused: {error}", file=sys.stderr)
        return False

    return observe


class Recording:
    """An observer that writes the live graph's topics.

    The robot's four topics and `plan` are complete, so that the estimator can be run again on
    them. The others are written at the monitor's rate.
    """

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        robot, prefix = recorder.robot, recorder.config.ros.frame_prefix
        self._monitor = Monitor(robot, Frames(robot, prefix).odom)
        self._codec = RobotCodec(robot, prefix)
        self._codec.set_imu_errors(*assumed_imu_errors(recorder.config.estimator))
        self._uncertainty = Uncertainty(recorder.config, robot)
        self._shoved = False
        self._codecs = self._monitor.codecs
        self._timing_codec = MonitorCodec(TIMING_LABELS)
        self._times: dict[str, list[float]] = {stage: [] for stage in STAGES}
        self._plan: Plan | None = None
        self._health = ""
        self._stamp = 0
        self._due, self._map_time = 0.0, -float("inf")

    def __call__(self, tick: Tick) -> None:
        controller, sensors, elapsed = tick.controller, tick.sensors, tick.simulator.elapsed
        self._stamp = stamp = to_stamp(tick.simulator.time)
        if sensors is not None:
            if sensors.foot_force is not None:
                self._put(topics.FOOT_FORCES, self._codec.encode_foot_forces(stamp, sensors))
            self._put(topics.IMU, self._codec.encode_imu(stamp, sensors))
            self._put(topics.JOINT_STATES, self._codec.encode_joint_states(stamp, sensors))
            self._put(topics.JOINT_COMMANDS, self._codec.encode_joint_commands(stamp, tick.output))
            for stage, seconds in controller.stage_times.items():
                self._times[stage] += [seconds] if seconds else []
        if controller.plan is not self._plan and controller.plan is not None:
            self._plan = controller.plan
            self._put(topics.PLAN, PLAN_CODEC.encode(to_stamp(self._plan.time), self._plan))
        if sensors is not None and elapsed > self._due - CONTROL_PERIOD / 2:
            self._due = elapsed + PERIOD
            self._write_slow_topics(tick)
        mapper = getattr(controller, "mapper", None)
        if mapper and mapper.map.time > self._map_time + _MAP_PERIOD:
            self._map_time = mapper.map.time
            self._put(topics.HEIGHT_MAP, encode_map(mapper.map))
        if (force := float(np.linalg.norm(tick.simulator.push_force))) and not self._shoved:
            note = types.encode_diagnostics(stamp, topics.SHOVE, types.OK, f"{force:.0f} N")
            self._put(topics.DIAGNOSTICS, note)
        self._shoved = force > 0
        if (health := _health(tick)).text != self._health:
            self._health, level = health.text, health.level
            self._put(
                topics.DIAGNOSTICS, types.encode_diagnostics(stamp, "sim", level, health.text)
            )

    def _put(self, topic: str, data: bytes, type_name: str = "") -> None:
        self._recorder.write(topic, type_name or topics.TYPES[topic], self._stamp, data)

    def _write_slow_topics(self, tick: Tick) -> None:
        controller, stamp, state = tick.controller, self._stamp, tick.controller.state
        status = controller.status
        report = ControlReport(state.time, status.mode, status.latency, controller.forces)
        report.tilt, report.effort = tick.output.tilt, tick.output.effort
        self._put(topics.CMD_VEL, types.encode_cmd_vel(tick.command))
        self._put(topics.GROUND_TRUTH, self._codec.encode_odometry(stamp, tick.truth))
        if state.valid:
            self._put(topics.CONTROL_STATUS, STATUS_CODEC.encode(stamp, report))
            self._put(topics.STATE, STATE_CODEC.encode(stamp, state))
            self._uncertainty.follow(state)
            covariances = self._uncertainty.covariances(state, controller.estimator.covariance)
            self._put(topics.ODOM, self._codec.encode_odometry(stamp, state, *covariances))
        for topic, values in self._monitor.measure(state, controller.plan, report.forces).items():
            self._put(topic, self._codecs[topic].encode(stamp, values), self._codecs[topic].type)
        for stage, times in self._times.items():
            if times:
                data = self._timing_codec.encode(stamp, (sum(times) / len(times), max(times)))
                self._put(topics.TIMING + stage, data, self._timing_codec.type)
                times.clear()
