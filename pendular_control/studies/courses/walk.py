"""A walk over a course, judged from the simulator's truth. Figures are a Go1's, and scale."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from pendular_control.core.config import Config
from pendular_control.core.scale import Scale
from pendular_control.core.types import Command
from pendular_control.model.profiles import model_of
from pendular_control.robot.backends import in_mujoco
from pendular_control.robot.sim.scene_file import PREFIX
from pendular_control.studies.courses.layout import POST, Course, draw_course
from pendular_control.studies.trial import Observer, Tick, TrialResult, run_trial

OUTCOMES = ARRIVED, STOPPED, FELL = "arrived", "stopped", "fell"
CLEAR = 0.6  # m from the far edge to the trunk, which puts the hind feet past it
HEADWAY, PATIENCE = 0.1, 4.0  # the robot has stopped if it gains fewer metres in so many seconds
LOOK_AHEAD = 1.5  # m along the line, to the point that the operator steers for
STEERING, MOST_YAW_RATE = 1.5, 0.4  # 1/s and rad/s: a gentle hand on the stick


@dataclass(frozen=True)
class CourseResult:
    """How a walk ended."""

    course: Course
    outcome: str  # one of `OUTCOMES`
    reason: str  # why it fell, or the controller's notice
    reached: float  # m of a Go1 from the obstacle's near edge to the trunk, at the end
    trial: TrialResult

    def __str__(self) -> str:
        where = f"{self.reached:.2f} m past the edge after {self.trial.figures['time']:.1f} s"
        return f"{self.course}: {self.outcome} {where}. {self.reason}".rstrip()


def run_course(
    kind: str, seed: int, config: Config | None = None, *, observers: Sequence[Observer] = ()
) -> CourseResult:
    """Walk until the robot has arrived, stopped upright or fallen.

    The course sets `sim.scene`, `sim.seed` and `sim.start_yaw`. The robot is blind unless `config`
    has `sim.camera`.
    """
    config, course = config or Config(), draw_course(kind, seed)
    operator = _Operator(course, model_of(config).scale)
    with TemporaryDirectory() as folder:
        scene = Path(folder, f"{kind}.xml")
        scene.write_text(course.as_mjcf(operator.scale.length), encoding="utf-8")
        world = {"sim.scene": str(scene), "sim.seed": course.sim_seed, "sim.start_yaw": 0.0}
        trial = run_trial(
            operator.command,
            math.inf,
            config.updated(world),
            observers=[operator.is_decided, *observers],
        )
    mishap = operator.mishap or trial.fault or ("the trunk went down" if trial.fell else "")
    outcome = FELL if mishap else ARRIVED if operator.has_arrived else STOPPED
    return CourseResult(course, outcome, mishap or trial.notice, operator.reached, trial)


class _Operator:
    """Holds the stick forward whatever comes, and steers the robot along the x axis."""

    def __init__(self, course: Course, scale: Scale) -> None:
        self.course, self.scale = course, scale
        self.reached, self.mishap = -math.inf, ""
        self._yaw_rate, self._mark, self._marked_at = 0.0, -math.inf, 0.0

    @property
    def has_arrived(self) -> bool:
        return self.reached >= self.course.obstacle.length + CLEAR

    def command(self, time: float) -> Command:
        return Command(
            vx=self.course.speed * self.scale.of("m/s"), yaw_rate=self._yaw_rate / self.scale.time
        )

    def is_decided(self, tick: Tick) -> bool:
        x, y, z = (tick.truth.position / self.scale.length).tolist()
        yaw = math.atan2(tick.truth.rotation[1, 0], tick.truth.rotation[0, 0])
        turn = STEERING * (math.atan2(-y, LOOK_AHEAD) - yaw)
        self._yaw_rate = min(max(turn, -MOST_YAW_RATE), MOST_YAW_RATE)
        self.reached, now = self.course.across(x, y), tick.simulator.elapsed / self.scale.time
        if self.reached > self._mark + HEADWAY or tick.command.gait == "stand":
            self._mark, self._marked_at = self.reached, now
        if z < self.course.obstacle.lowest:
            self.mishap = "it went over the edge"
        if self.course.kind == POST and _touches_post(tick):
            self.mishap = "it walked into the post"
        return bool(self.mishap) or self.has_arrived or now > self._marked_at + PATIENCE


def _touches_post(tick: Tick) -> bool:
    simulator = in_mujoco(tick.simulator, "a course")
    return bool(np.any(simulator.data.contact.geom == simulator.model.geom(PREFIX + POST).id))
