"""The estimator, the planner and the whole-body controller in one object."""

from __future__ import annotations

import gc
from collections.abc import Collection, Sequence
from contextlib import suppress
from time import perf_counter

from pendular_control.control.whole_body import WholeBodyController
from pendular_control.core.config import Config
from pendular_control.core.errors import InputError, RefusedError
from pendular_control.core.plan import Plan
from pendular_control.core.scan import Scan
from pendular_control.core.seams import Behaviour, CostTerm, ForcePlanner, Terrain
from pendular_control.core.skills import Goal
from pendular_control.core.types import (
    Array,
    Command,
    ControlStatus,
    JointCommand,
    Mode,
    Sensors,
    State,
)
from pendular_control.estimation.estimator import StateEstimator
from pendular_control.model.profiles import model_of
from pendular_control.model.robot_model import RobotModel
from pendular_control.numerics.progress import showing_progress
from pendular_control.numerics.second_core import compiling_beside
from pendular_control.planning.parts import Parts
from pendular_control.planning.planner import Planner
from pendular_control.stages import STAGES, build_stage
from pendular_control.terrain.mapper import Mapper

REST_AFTER_FALL = 1.0  # s of damping before `stand` may lift the robot again
# A second process compiles these while the first is busy with the planner, from the other end.
_OTHER_STAGES = """
from pendular_control.controller import Config, Mapper, build_stage, model_of
from pendular_control.planning.skills.preparation import warm_up
for name in ("whole_body", "estimator"):
    build_stage(name, Config())
Mapper(Config(), model_of(Config()), warm={scans})
if {jumps}:
    warm_up(Config(), model_of(Config()))
"""
# What a run may do without, and the modules whose kernels serve nothing else.
EXTRAS = {
    "scans": ("terrain.footing", "terrain.fusion"),
    "jumps": ("planning.skills",),
}


class Controller:
    """Sensors in, joint commands out. It stands up by itself, from the pose that it finds."""

    def __init__(
        self,
        config: Config | None = None,
        model: RobotModel | None = None,
        *,
        force_planner: ForcePlanner | None = None,
        costs: Sequence[CostTerm] = (),
        behaviour: Behaviour | None = None,
        terrain: Terrain | None = None,
        ready_for: Collection[str] = tuple(EXTRAS),
    ) -> None:
        """`model` and each of the parts take the place of what the settings name.

        What `ready_for` leaves out compiles at its first use, which a real robot cannot wait for.
        """
        if not set(ready_for) <= set(EXTRAS):
            raise InputError(f"ready_for may list {' and '.join(EXTRAS)}, but is {ready_for!r}")
        skipped = [name for extra in EXTRAS if extra not in ready_for for name in EXTRAS[extra]]
        self.config = config or Config()
        self.model = model_of(self.config, model)
        parts = Parts(force_planner, costs, behaviour, terrain)
        with (
            showing_progress(skipped=tuple(f"{__package__}.{name}" for name in skipped)),
            compiling_beside(_OTHER_STAGES.format_map({key: key in ready_for for key in EXTRAS})),
        ):
            self.planner: Planner = build_stage(
                "planner", self.config, self.model, parts=parts, ready_for=ready_for
            )
            self.mapper = Mapper(self.config, self.model, warm="scans" in ready_for)
            self.estimator: StateEstimator = build_stage("estimator", self.config, self.model)
            self.whole_body: WholeBodyController = build_stage(
                "whole_body", self.config, self.model
            )
        self.plan: Plan | None = None
        self.stage_times = dict.fromkeys(STAGES, 0.0)  # s
        self._last: JointCommand | None = None
        self._upright_at = 0.0
        self._plans_itself = True
        self.whole_body.stand()

    def step(self, sensors: Sensors, command: Command | None = None) -> JointCommand:
        """Answer one sample. A skipped sample gets the previous answer again."""
        command = command or Command(gait="stand")
        self.planner.check(command)
        estimator, whole_body = self.estimator, self.whole_body
        began, previous = perf_counter(), estimator.state
        state = estimator.update(sensors, self.plan)
        if state is previous:
            return self._last or whole_body.update(state, None)
        self.mapper.remember(state)
        time = state.time
        if whole_body.fallen:
            self._stand_again(state, command)
        else:
            self._upright_at = time
        estimated = planned = perf_counter()
        if self._plans_itself and self.planner.due(time):
            self.plan = self.planner.update(state, command, whole_body.status) or self.plan
            planned = perf_counter()
        self._last = whole_body.update(state, self.plan)
        self.stage_times = {
            "estimator": estimated - began,
            "planner": planned - estimated,
            "whole_body": perf_counter() - planned,
        }
        return self._last

    def follow(self, plan: Plan) -> None:
        """Set the planner aside for good. The next plan must come within `control.plan_timeout`."""
        self.plan, self._plans_itself = plan, False

    def observe(self, scan: Scan) -> None:
        """Add what a depth camera has seen to the map on which the feet are placed."""
        self.planner.parts.see(self.mapper.update(scan))

    def configure(self, config: Config) -> None:
        """Use new settings from the next step on."""
        for stage in (self.planner, self.whole_body, self.estimator):  # the first may refuse them
            stage.configure(config)
        self.mapper.configure(config)
        self.config = config

    @property
    def state(self) -> State:
        return self.estimator.state

    @property
    def status(self) -> ControlStatus:
        return self.whole_body.status

    @property
    def mode(self) -> Mode:
        return self.whole_body.status.mode

    @property
    def fault(self) -> str:
        """Why the robot is damping, or an empty string."""
        return self.whole_body.fault

    @property
    def forces(self) -> Array:
        """The foot forces last commanded, (4, 3) in `odom`."""
        return self.whole_body.forces

    @property
    def failures(self) -> int:
        """Failed plans and whole-body solves, so far."""
        return self.planner.failures + self.whole_body.failures

    @property
    def problem(self) -> str:
        """How a user's part made the last plan fail, or an empty string."""
        return self.planner.problem

    @property
    def notice(self) -> str:
        """Why the robot has stopped or slowed by itself, or an empty string."""
        return self.planner.parts.notice

    @property
    def solver_share(self) -> float:
        """Of the whole-body QPs, those that reached `qp.solver`. In the rest no limit bound."""
        tracker = self.whole_body.tracker
        return tracker.solver_calls / max(tracker.solves, 1)

    def stand(self) -> None:
        """Get up. Raises `RefusedError` in a fault other than a fall, or if not upright."""
        self.whole_body.stand()

    def lie_down(self) -> None:
        """Stop, sink to the ground and go passive until `stand`."""
        self.whole_body.lie_down()

    def jump(
        self,
        forward: float = 0.0,
        sideways: float = 0.0,
        up: float = 0.0,
        height: float | None = None,
        yaw: float = 0.0,
    ) -> None:
        """Jump from a stand to a place in the heading frame, turning by `yaw` on the way.

        `height` is the trunk's rise at the apex; None is as little as serves. The call plans the
        jump, and later steps carry it out. `RefusedError` names the limit and the nearest goal.
        """
        self._leap("jump", Goal(forward, sideways, up, height, yaw))

    def flip(self) -> None:
        """Do a backflip from a stand, or raise `RefusedError`."""
        self._leap("flip", None)

    def recover(self) -> None:
        """Get from the side or the back to standing, or raise `RefusedError`."""
        self.whole_body.recover()

    def estop(self, reason: str = "emergency stop") -> None:
        """Damp until `clear_fault`."""
        self.whole_body.estop(reason)

    def clear_fault(self) -> None:
        """Go from a fault to passive."""
        self.whole_body.clear_fault()

    def _leap(self, name: str, goal: Goal | None) -> None:
        self.whole_body.check_jump(name)
        for _ in self.planner.prepare(self.state, goal):
            pass
        self.whole_body.jump()

    def _stand_again(self, state: State, command: Command) -> None:
        """After a fall, the `stand` gait gets the robot up again once it lies upright."""
        self._upright_at = min(self._upright_at, state.time)  # time may have run backwards
        if command.gait == "stand" and state.time - self._upright_at > REST_AFTER_FALL:
            with suppress(RefusedError):
                self.stand()


def freeze_garbage() -> None:
    """Exempt all that exists now from garbage collection, so that none takes long later.

    Call it once, after start-up, in a process that runs a control loop.
    """
    gc.collect()
    gc.freeze()
