"""Ways to watch a trial: a recording, a video and the viewer."""

from __future__ import annotations

import sys
from time import monotonic, sleep

import numpy as np

from pendular_control.controller import Controller
from pendular_control.core.errors import RefusedError
from pendular_control.core.plan import Plan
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
from pendular_control.robot.sim.video import VideoWriter
from pendular_control.robot.sim.viewer import Viewer
from pendular_control.robot.simulation import CONTROL_PERIOD
from pendular_control.stages import STAGES
from pendular_control.studies.attempt import start_skill
from pendular_control.studies.trial import Observer, Tick
from pendular_control.telemetry.monitor import PERIOD, Monitor
from pendular_control.telemetry.overlay import ground_shapes, overlay

_PUSH_ARROW = (0.5, 0.2)  # m from the trunk's origin to its tail and its tip
_MAP_PERIOD = 0.5  # s between the maps in a recording
_MAX_LAG = 0.1  # s behind the wall clock that the viewer will make up by running fast


def _overlay(tick: Tick) -> list[Shapes]:
    controller, anchor = tick.controller, tick.truth.position
    shapes = overlay(controller.model, controller.state, controller.plan, controller.forces, anchor)
    if mapper := getattr(controller, "mapper", None):
        shapes += ground_shapes(mapper.map, controller.state.position, anchor=anchor)
    if (push := tick.simulator.push_force).any():
        arrow = anchor - np.outer(_PUSH_ARROW, push / np.linalg.norm(push))
        shapes.append(Shapes("push", "arrows", arrow[None], 0.025, (0.85, 0.1, 0.1, 1.0)))
    return shapes


def filming(video: VideoWriter) -> Observer:
    """An observer that feeds a video."""

    def observe(tick: Tick) -> None:
        if video.due:
            video.add(_overlay(tick))

    return observe


def showing(viewer: Viewer) -> Observer:
    """An observer that feeds the viewer, holds the run to real time, and ends with the window."""
    start = -float("inf")

    def observe(tick: Tick) -> bool:
        nonlocal start
        start = max(start, monotonic() - tick.simulator.elapsed - _MAX_LAG)
        sleep(max(start + tick.simulator.elapsed - monotonic(), 0))
        if viewer.due:
            viewer.show(_overlay(tick))
        if (skill := viewer.keys.take_skill()) and isinstance(tick.controller, Controller):
            try:
                start_skill(tick.controller, skill)
            except RefusedError as error:
                print(f"{skill} is refused: {error}", file=sys.stderr)
        return not viewer.is_open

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
        health = tick.fault or ("the robot fell" if tick.fell else "running")
        if health != self._health:
            self._health, level = health, types.ERROR if tick.fell else types.OK
            self._put(topics.DIAGNOSTICS, types.encode_diagnostics(stamp, "sim", level, health))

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
