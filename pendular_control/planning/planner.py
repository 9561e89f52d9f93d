"""The planner: one `Plan` from a `State` and a `Command`."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np

from pendular_control.core import plugins
from pendular_control.core.config import Config
from pendular_control.core.constants import LONGEST_GAP
from pendular_control.core.errors import InputError
from pendular_control.core.plan import Plan
from pendular_control.core.reference import JointMotion
from pendular_control.core.seams import Behaviour, Situation
from pendular_control.core.skills import Goal
from pendular_control.core.types import Command, ControlStatus, Mode, State
from pendular_control.model.dynamics import Dynamics
from pendular_control.model.fitting import fitted
from pendular_control.model.profiles import load_model, model_of
from pendular_control.model.resting import resting_state
from pendular_control.model.robot_model import RobotModel
from pendular_control.numerics.matrices import all_finite
from pendular_control.numerics.qp import load_solvers
from pendular_control.planning.assembly import check_reference, plan_of_forces, plan_of_joints
from pendular_control.planning.parts import Ensemble, Parts
from pendular_control.planning.prediction import Predictor
from pendular_control.planning.skills.preparation import prepare_jump, warm_up

MAX_GAP = 0.1  # s; after a longer silence the gait resumes, it does not jump
JITTER = 0.001  # s by which a plan may come early, so that noisy stamps keep the rate
STAND = Command(gait="stand")
_UNPLANNED, _POSING = (Mode.PASSIVE, Mode.FAULT, Mode.RIGHTING), (Mode.STANDING_UP, Mode.LIFTED)


class Planner:
    """Asks the behaviour what should happen, and the force planner how.

    Failed plans are counted in `failures`. If a user's part was the cause, `problem` says how.
    """

    def __init__(
        self,
        config: Config | None = None,
        model: RobotModel | None = None,
        parts: Parts | None = None,
        ready_for: Collection[str] = ("scans", "jumps"),
    ) -> None:
        config = config or Config()
        self._model = model_of(config, model)
        self.parts = Ensemble(config, self._model, parts or Parts())
        self._dynamics = Dynamics(self._model)
        self.configure(config)
        self.reset()
        _compile()
        if self.parts.behaviour is not self.parts.locomotion:  # only such a one asks the terrain
            self.parts.ground.height(resting_state(self._model), np.zeros((1, 3)))
        if "jumps" in ready_for:
            _compile_for_jumps()

    def configure(self, config: Config) -> None:
        """Use new settings from the next plan on."""
        self.parts.configure(config)
        self._period, self._gaits = 1 / config.planner.rate, config.gait_names
        self._config = fitted(config, self._model)
        self._trunk_weight = self._steadiness = config.control.trunk_weight

    def reset(self) -> None:
        """Forget the gait and the ramps."""
        self.failures, self.problem = 0, ""
        self._time = -math.inf
        self._behaviour: Behaviour | None = None
        self._plan: Plan | None = None
        self._prepared: Behaviour | None = None

    def prepare(self, state: State, goal: Goal | None) -> Iterator[None]:
        """Plan a jump to `goal`, or else a flip. It starts once the mode is JUMPING.

        Each item takes a few milliseconds of the work. It raises `RefusedError` if there is none.
        """
        self._prepared = None
        self._prepared = yield from prepare_jump(
            self._config, self._model, self._dynamics, state, goal
        )

    def check(self, command: Command) -> None:
        """Raise `InputError` if the settings do not define the command's gait."""
        if command.gait not in self._gaits:
            raise InputError(f"the gait {command.gait!r} is not one of {', '.join(self._gaits)}")

    def due(self, time: float) -> bool:
        """Whether a state with this stamp should be planned from."""
        return not 0 <= time - self._time < self._period - JITTER

    def update(self, state: State, command: Command, status: ControlStatus) -> Plan | None:
        """A plan that takes effect after `status.latency`; None if there is none to follow."""
        self.check(command)
        dt, self._time = state.time - self._time, state.time
        if not state.valid or status.mode in _UNPLANNED:
            self._behaviour = self._prepared = None
            return None
        try:
            plan = self._make_plan(state, command, status, dt)
            if plan is not None and not all_finite(plan.values):
                raise FloatingPointError("the plan is not finite")
        except Exception as error:
            if not (self.parts.own or isinstance(error, FloatingPointError)):
                raise
            plan, self.problem = None, plugins.describe(error)
        if plan is None:
            self.failures += 1
        else:
            self._plan, self.problem = plan, ""
            self._predictor.remember(plan)
        return plan

    def _make_plan(
        self, state: State, command: Command, status: ControlStatus, dt: float
    ) -> Plan | None:
        parts, posing = self.parts, status.mode in _POSING
        # Only locomotion is sure to end on four feet, as rising and lying down need.
        settling = posing or status.mode == Mode.LYING_DOWN
        behaviour = self._behaviour
        if behaviour is None or posing or not 0 <= dt <= LONGEST_GAP:
            self._predictor, self._plan, dt = Predictor(self._model.scale.time), None, 0.0
            behaviour = self._begin(parts.locomotion if settling else parts.behaviour, state)
            self._pending = posing and parts.behaviour is not parts.locomotion
            self._interrupted = False  # a user's behaviour starts again after a jump
        elif self._prepared and status.mode == Mode.JUMPING:
            self._interrupted = behaviour is not parts.locomotion
            behaviour, self._prepared = self._begin(self._prepared, state), None
        elif self._pending and not settling:
            behaviour, self._pending = self._begin(parts.behaviour, state), False
        elif behaviour.is_over(state):
            behaviour = self._begin(parts.locomotion, state)
            self._pending, self._interrupted = self._interrupted, False
        dt = min(dt, MAX_GAP)
        body = self._predictor.body(state, status.latency, self._steadiness, dt)
        command = STAND if settling else command
        now = Situation(
            state, command, body, parts.terrain, self._plan, status.latency, dt, not posing
        )
        wanted = behaviour.update(now)
        if isinstance(wanted, Plan):
            plan = wanted
        elif isinstance(wanted, JointMotion):
            plan = plan_of_joints(now, wanted)
        else:
            if behaviour is not parts.locomotion:
                check_reference(wanted)
            solution = parts.force_planner.plan(body, wanted)
            if solution is None:
                return None
            plan = plan_of_forces(now, wanted, solution)
            plan.steadiness = self._steadiness = self._trunk_weight * (1 - wanted.looseness)
        plan.tilt = getattr(behaviour, "tilt", 0.0)
        return plan

    def _begin(self, behaviour: Behaviour, state: State) -> Behaviour:
        behaviour.reset(state)
        self._behaviour = behaviour
        return behaviour


_compiled: list[bool] = []


def _compile() -> None:
    """Compile every kernel of both planners now, not while the robot moves."""
    if _compiled:
        return
    _compiled.append(True)
    load_solvers()
    resting = resting_state(load_model())
    # Cones that bind take a path of their own through the planners.
    sliding = replace(resting, com_velocity=np.array([0.8, 0.6, 0.0]), ground_friction=0.2)
    for kind, state in product(("horizon", "instant"), (resting, sliding)):
        planner = Planner(Config().updated({"planner.kind": kind}), ready_for=())
        for tick in range(8):
            planner.update(replace(state, time=0.01 * tick), Command(), ControlStatus(Mode.MOVING))


@cache
def _compile_for_jumps() -> None:
    warm_up(Config(), load_model())
