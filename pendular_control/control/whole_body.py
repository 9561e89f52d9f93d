"""The whole-body controller and its modes.

    PASSIVE ─stand─▶ STANDING_UP ─▶ STANDING ⇄ MOVING ─lie_down─▶ LYING_DOWN ─▶ PASSIVE
       │                 ▲               ⇅
       └─recover─▶ RIGHTING       LIFTED or JUMPING

Any mode can end in FAULT, which damps until `clear_fault`.
"""

from __future__ import annotations

import math

import numpy as np

from pendular_control.control.command import damp, follow_curves
from pendular_control.control.output import DAMPED, RISING, WORKING, Output
from pendular_control.control.righting import Righting
from pendular_control.control.rising import Dangling, PostureMove, Rising, Sinking
from pendular_control.control.tracking import HOLD, PlanTracker
from pendular_control.core.config import Config
from pendular_control.core.constants import LONGEST_GAP
from pendular_control.core.errors import RefusedError
from pendular_control.core.plan import PLAN_INTERVALS, Plan
from pendular_control.core.sensor_faults import describe_sensor_fault
from pendular_control.core.skills import require_allowed, require_standing
from pendular_control.core.types import Array, ControlStatus, JointCommand, Mode, State
from pendular_control.model.fitting import fitted
from pendular_control.model.profiles import model_of
from pendular_control.model.resting import resting_state
from pendular_control.model.robot_model import RobotModel
from pendular_control.numerics.qp import load_solvers

FALLEN = "the robot fell"
UPRIGHT = 0.6  # rad of tilt within which the robot can get up
COLLAPSED = 0.4  # share of its usual height above the feet
COLLAPSE_TIME = 0.3  # s
PLAN_LEAD = 0.05  # s: the planner's node may have seen a newer state than this one
JUMP_WAIT = 0.3  # s for the planner to begin a jump, after which the robot just stands on
SOLVER_GRACE = 0.02  # s for which the last good command stands in for failed solves
FEET_TO_BALANCE = 2.5  # summed contact; a robot that is hung up keeps holding its pose
PICKED_UP, PUT_DOWN = 0.75, 0.5  # shares of the weight that something other than the feet bears
UNMOVED = 0.05  # rad
LIFTING_TIME = 0.1  # s; a knee that meets a stair bears the robot for less

# Reading a member of an enum, or an array of a `State`, is slow enough to show in every step.
_STANDING, _MOVING = Mode.STANDING, Mode.MOVING
_BALANCING, _LIMP = (Mode.STANDING, Mode.MOVING), (Mode.PASSIVE, Mode.FAULT)
_UPRIGHTNESS = State.index_of("rotation", 2, 2)
_HEIGHT, _GROUND = State.index_of("position", 2), State.index_of("ground_point", 2)


class WholeBodyController:
    """One `JointCommand` for each `State`, always finite and within the motors' limits."""

    def __init__(self, config: Config | None = None, model: RobotModel | None = None) -> None:
        config = config or Config()
        self._robot = robot = model_of(config, model)
        self._collapsed = COLLAPSED * (robot.height - robot.foot_radius)
        self.tracker, self._output = PlanTracker(robot), Output(robot)
        self.configure(config)
        self._warm_up()
        self.reset()

    def configure(self, config: Config) -> None:
        """Use new settings from the next sample on."""
        self._config = config = fitted(config, self._robot)
        self._settings = config.control
        self.tracker.configure(config)
        self._output.configure(config.guard)

    def reset(self) -> None:
        """Go passive and forget everything."""
        self.status = ControlStatus()
        self.fault = ""
        self.fallen = False  # the fault is a fall, which `stand` may end
        self.failures = self.tracker.solves = self.tracker.solver_calls = 0
        self._state = State()
        self._time = math.nan
        self._move: PostureMove | None = None
        self._solved_at = -math.inf  # when the QP last gave the command; never, in other modes
        self._up_at = 0.0  # when the trunk was last seen clear of the ground
        self._borne_at = 0.0  # when the feet were last seen to bear it
        self._asked_at = -math.inf  # when the jump was asked for that has yet to begin
        self._righting: Righting | None = None
        self._output.reset()

    @property
    def forces(self) -> Array:
        """The foot forces last commanded, (4, 3) in `odom`; zeros unless following a plan."""
        return self.tracker.forces if self._solved_at > -math.inf else np.zeros((4, 3))

    def stand(self) -> None:
        """Get up from the measured pose. After a fall this needs no `clear_fault`."""
        if self.fault and not self.fallen:
            raise RefusedError(f"in fault ({self.fault}); call clear_fault first")
        if self._state.sensor_fault:
            raise RefusedError(
                describe_sensor_fault(self._state.sensor_fault, self._robot.joint_names)
            )
        if self._state.valid and self._tilt() > UPRIGHT:
            leaning = math.degrees(self._tilt())
            raise RefusedError(f"the trunk leans {leaning:.0f}°; set it upright, or call recover")
        if self.status.mode == Mode.LYING_DOWN and self._move is None:
            self._enter(Mode.MOVING)  # still slowing down, so it is still on its feet
        elif self.status.mode in (Mode.PASSIVE, Mode.LYING_DOWN, Mode.FAULT):
            self.fault, self.fallen = "", False
            self._enter(Mode.STANDING_UP)

    def check_jump(self, name: str = "jump") -> None:
        """Raise `RefusedError` unless a jump or a flip may start now."""
        if self.fault:
            raise RefusedError(f"in fault ({self.fault})")
        require_allowed(name, self._config.guard)
        require_standing(name, self.status.mode)

    def jump(self) -> None:
        """Let the planner begin the jump or the flip that it has prepared."""
        self.check_jump()
        self._asked_at = self._time
        self._enter(Mode.JUMPING)

    flip = jump

    def recover(self) -> None:
        """Roll onto the belly, and get up. After a fall this needs no `clear_fault`."""
        if self.fault and not self.fallen:
            raise RefusedError(f"in fault ({self.fault}); call clear_fault first")
        state, mode = self._state, self.status.mode
        if state.sensor_fault:
            raise RefusedError(describe_sensor_fault(state.sensor_fault, self._robot.joint_names))
        # A new controller starts to get up by itself, whatever the pose.
        starting = mode == Mode.STANDING_UP and (not state.valid or self._tilt() > UPRIGHT)
        if mode not in (Mode.PASSIVE, Mode.FAULT) and not starting:
            doing = mode.name.lower().replace("_", " ")
            raise RefusedError(f"recover is for a robot that has fallen, but it is {doing}")
        require_allowed(
            "recover", self._config.guard, self._tilt() if self._tilt() > UPRIGHT else 0
        )
        self.fault, self.fallen = "", False
        self._enter(Mode.RIGHTING)

    def lie_down(self) -> None:
        """Stop stepping, sink to the ground and go passive."""
        if self.fault:
            raise RefusedError(f"in fault ({self.fault}); the robot is already damping")
        if self.status.mode == Mode.RIGHTING:
            self._enter(Mode.PASSIVE)
        elif self.status.mode not in (Mode.PASSIVE, Mode.LYING_DOWN):
            self._enter(Mode.LYING_DOWN)

    def estop(self, reason: str = "emergency stop") -> None:
        """Damp at once, and stay so until `clear_fault`."""
        if self.fallen or not self.fault:
            self.fault, self.fallen = reason or "emergency stop", False
        self._enter(Mode.FAULT)

    def clear_fault(self) -> None:
        """Go from FAULT to PASSIVE. Without a fault it does nothing."""
        if self.fault:
            self.fault, self.fallen = "", False
            self._enter(Mode.PASSIVE)

    def update(self, state: State, plan: Plan | None) -> JointCommand:
        """The command that answers `state`."""
        if not state.valid:
            return JointCommand.damping(state.time, self._settings.damping, self._robot.home)
        time = state.time
        dt = time - self._time
        if not 0 <= dt <= LONGEST_GAP:
            if dt < 0 or (dt > 0 and not self._can_resume(state)):
                self._restart()
            dt = 0.0
        self._state, self._time, output = state, time, self._output
        self._declared = 0.0, 0.0
        use = self._drive(state, plan)
        if use == DAMPED:
            damp(output.record, self._robot.record, state.record, self._settings.damping)
        command = output.send(state, use, dt)
        command.tilt, command.effort = self._declared
        if output.latency != self.status.latency:
            self.status = ControlStatus(self.status.mode, output.latency)
        return command

    def _enter(self, mode: Mode) -> None:
        self.status, self._move = ControlStatus(mode, self.status.latency), None
        self._righting = None
        if mode not in (Mode.STANDING, Mode.MOVING, Mode.JUMPING, Mode.LYING_DOWN):
            self._solved_at = -math.inf

    def _can_resume(self, state: State) -> bool:
        """After a long gap, only a rise can go on, and only if the legs are where they were."""
        moved = np.abs(state.joint_position - self._state.joint_position).max()
        return self.status.mode == Mode.STANDING_UP and moved < UNMOVED

    def _restart(self) -> None:
        """Time has leapt, as when a simulator restarts, so no plan or move can be trusted."""
        self._output.reset()
        mode, self._solved_at = self.status.mode, -math.inf
        up = mode in (Mode.STANDING, Mode.MOVING, Mode.JUMPING, Mode.LIFTED)
        self._enter(Mode.STANDING_UP if up else mode)

    def _tilt(self) -> float:
        return math.acos(min(max(self._state.values.item(_UPRIGHTNESS), -1.0), 1.0))

    def _stop(self, reason: str) -> int:
        self.estop(reason)
        return DAMPED

    def _fall(self, reason: str = FALLEN) -> int:
        self.estop(reason)
        self.fallen = True
        return DAMPED

    def _drive(self, state: State, plan: Plan | None) -> int:
        """Write the present mode's command, unless it is to damp; say how the motors are used."""
        mode, settings = self.status.mode, self._settings
        if mode in _LIMP:
            return DAMPED
        if plan is not None and not -PLAN_LEAD <= self._time - plan.time <= settings.plan_timeout:
            plan = None
        if state.sensor_fault:
            return self._stop(describe_sensor_fault(state.sensor_fault, self._robot.joint_names))
        if self._output.fault:
            return self._stop(self._output.fault)
        balancing = mode in _BALANCING
        if not balancing and mode == Mode.RIGHTING:
            return self._right(state)
        self._declared = plan.tilt if plan else 0.0, 0.0
        if self._tilt() > max(settings.fall_angle, self._declared[0]):
            return self._fall()
        if not balancing and (use := self._change_posture(state, plan)) is not None:
            return use
        if plan is None:
            return self._stop(f"no plan for {settings.plan_timeout:g} s")
        following, jumping = _MOVING if plan.moving else _STANDING, plan.jumping
        if jumping:
            following, self._asked_at = Mode.JUMPING, -math.inf
        elif self._time - self._asked_at < JUMP_WAIT and mode == Mode.JUMPING:
            following = mode
        if mode is not following and mode != Mode.LYING_DOWN:
            self._enter(following)
        return self._follow(state, plan, jumping)

    def _change_posture(self, state: State, plan: Plan | None) -> int | None:
        """The same while it rises, dangles or sinks. None if the plan is to be followed."""
        mode = self.status.mode
        if mode in (Mode.STANDING_UP, Mode.LIFTED):
            move = self._move or self._begin(Rising)
            borne = state.contact.sum() > FEET_TO_BALANCE and state.carried <= PUT_DOWN
            if plan is None or plan.moving or not (borne and move.is_over(state)):
                return self._pose(move)
            self._up_at = self._borne_at = self._time
        elif mode == Mode.LYING_DOWN and (self._move or plan is None or not plan.moving):
            move = self._move or self._begin(Sinking)
            if not move.is_over(state):
                return self._pose(move)
            self._enter(Mode.PASSIVE)
            return DAMPED
        return None

    def _right(self, state: State) -> int:
        if self._righting is None:
            self._righting = Righting(self._config, self._robot)
            self._righting.reset(state)
        righting = self._righting
        self._declared = righting.tilt, righting.effort
        if righting.has_failed:
            return self._fall(f"{FALLEN}, and could not right itself")
        motion = righting.advance(state)
        if righting.is_over(state):
            self._enter(Mode.STANDING_UP)
            return self._pose(self._begin(Rising))
        self._follow_curves(motion.curves, self._time - motion.start)
        righting.soften(self._output.record, state)
        return RISING

    def _begin(self, kind: type[PostureMove]) -> PostureMove:
        self._move, self._solved_at = kind(self._config, self._robot), -math.inf
        self._move.reset(self._state)
        return self._move

    def _pose(self, move: PostureMove) -> int:
        self._follow_curves(move.motion.curves, self._time - move.motion.start)
        return WORKING if self.status.mode == Mode.LIFTED else RISING

    def _follow_curves(self, curves: tuple[Array, ...], time: float) -> None:
        follow_curves(self._output.record, self._robot.record, self._state.record, curves, time)

    def _follow(self, state: State, plan: Plan, jumping: bool) -> int:
        now, latency = self._time, self.status.latency
        # A behaviour's own motion may sit down or leave the ground. A policy only walks.
        direct = plan.direct
        exempt = jumping or (direct and not self._config.robot.policy)
        low = state.values.item(_HEIGHT) - state.values.item(_GROUND) <= self._collapsed
        if not low or exempt:
            self._up_at = now
        elif now - self._up_at > COLLAPSE_TIME:
            return self._fall()
        if low or exempt or state.carried < PICKED_UP:
            self._borne_at = now
        elif now - self._borne_at > LIFTING_TIME and self.status.mode != Mode.LYING_DOWN:
            self._enter(Mode.LIFTED)
            return self._pose(self._begin(Dangling))
        if direct:
            self._solved_at = -math.inf
            self._follow_curves(plan.curves, now - plan.time + latency + HOLD)
            return WORKING
        if self.tracker.track(state, plan, latency, self._output.record):
            self._solved_at = now
        else:  # the last command is still there, and stands in
            self.failures += 1
            if now - self._solved_at > SOLVER_GRACE:
                return self._stop("the whole-body QP keeps failing")
        return RISING if low else WORKING

    def _warm_up(self) -> None:
        """Compile every kernel now, not while the robot moves."""
        load_solvers()
        self._state = state = resting_state(self._robot)
        plan = Plan(knot_times=np.arange(PLAN_INTERVALS + 1.0), normals=np.eye(3)[2])
        plan.stance, plan.feet = np.ones(4), state.foot_position
        plan.forces[:, :, 0] = state.mass  # with no friction, so that the solver is needed
        self.tracker.track(state, plan, 0.0, self._output.record)
        self._follow_curves(plan.curves, 0.0)
        damp(self._output.record, self._robot.record, state.record, 1.0)
        self._output.send(state, DAMPED, 0.0)
