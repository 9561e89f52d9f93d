"""The whole-body controller and its modes.

    PASSIVE ─stand─▶ STANDING_UP ─▶ STANDING ⇄ MOVING ─lie_down─▶ LYING_DOWN ─▶ PASSIVE
                                         ⇅
                                       LIFTED

Any mode can end in FAULT, which damps until `clear_fault`.
"""

from __future__ import annotations

import math

import numpy as np

from pendular_control.control.governor import govern
from pendular_control.control.latency import LatencyEstimator
from pendular_control.control.motor_watch import MotorWatch
from pendular_control.control.posture import PostureMove, dangling, getting_up, lying_down
from pendular_control.control.tracking import PlanTracker
from pendular_control.core.config import Config
from pendular_control.core.constants import JOINT_NAMES, LONGEST_GAP
from pendular_control.core.errors import RefusedError
from pendular_control.core.plan import PLAN_INTERVALS, Plan
from pendular_control.core.qp import load_solvers
from pendular_control.core.sensor_faults import describe_sensor_fault
from pendular_control.core.types import Array, ControlStatus, JointCommand, Mode, State
from pendular_control.model.description import go1_description
from pendular_control.model.envelope import envelope
from pendular_control.model.resting import resting_state

FALLEN = "the robot fell"
UPRIGHT = 0.6  # rad of tilt within which the robot can get up
COLLAPSED = 0.5  # thigh lengths of trunk above the feet
COLLAPSE_TIME = 0.3  # s
PLAN_LEAD = 0.05  # s: the planner's node may have seen a newer state than this one
SOLVER_GRACE = 0.02  # s for which the last good command stands in for failed solves
FEET_TO_BALANCE = 2.5  # summed contact; a robot that is hung up keeps holding its pose
PICKED_UP, PUT_DOWN = 0.75, 0.5  # shares of the weight that something other than the feet bears
UNMOVED = 0.05  # rad
ARMING = 0.2  # s for which a bridge may hold the first commands back, before its guard's ramp
LIFTING_TIME = 0.1  # s; a knee that meets a stair bears the robot for less


class WholeBodyController:
    """One `JointCommand` for each `State`, always finite and within the motors' limits."""

    def __init__(self, config: Config | None = None) -> None:
        self._robot = go1_description()
        self._tracker, self._motors = PlanTracker(self._robot), MotorWatch(self._robot)
        self.configure(config or Config())
        self._warm_up()
        self.reset()

    def configure(self, config: Config) -> None:
        """Use new settings from the next sample on."""
        self._settings, self._ramp_time = config.control, config.guard.ramp_time
        self._envelope = envelope(self._robot, config.guard)
        self._tracker.configure(config)

    def reset(self) -> None:
        """Go passive and forget everything."""
        self.status = ControlStatus()
        self.fault = ""
        self.failures = 0
        self._state = State()
        self._latency = LatencyEstimator()
        self._move: PostureMove | None = None
        self._last_good: JointCommand | None = None
        self._up_at = 0.0  # when the trunk was last seen clear of the ground
        self._borne_at = 0.0  # when the feet were last seen to bear it
        self._driven_for = 0.0
        self._motors.reset()

    @property
    def forces(self) -> Array:
        """The foot forces last commanded, (4, 3) in `odom`; zeros unless following a plan."""
        return self._tracker.forces if self._last_good else np.zeros((4, 3))

    def stand(self) -> None:
        """Get up from the measured pose. After a fall this needs no `clear_fault`."""
        if self.fault and self.fault != FALLEN:
            raise RefusedError(f"in fault ({self.fault}); call clear_fault first")
        if self._state.sensor_fault:
            raise RefusedError(describe_sensor_fault(self._state.sensor_fault, JOINT_NAMES))
        if self._state.valid and self._tilt() > UPRIGHT:
            raise RefusedError(f"the trunk leans {math.degrees(self._tilt()):.0f}°; set it upright")
        if self.status.mode == Mode.LYING_DOWN and self._move is None:
            self._enter(Mode.MOVING)  # still slowing down, so it is still on its feet
        elif self.status.mode in (Mode.PASSIVE, Mode.LYING_DOWN, Mode.FAULT):
            self.fault = ""
            self._enter(Mode.STANDING_UP)

    def lie_down(self) -> None:
        """Stop stepping, sink to the ground and go passive."""
        if self.fault:
            raise RefusedError(f"in fault ({self.fault}); the robot is already damping")
        if self.status.mode not in (Mode.PASSIVE, Mode.LYING_DOWN):
            self._enter(Mode.LYING_DOWN)

    def estop(self, reason: str = "emergency stop") -> None:
        """Damp at once, and stay so until `clear_fault`."""
        if self.fault in ("", FALLEN):
            self.fault = reason or "emergency stop"
        self._last_good = None
        self._enter(Mode.FAULT)

    def clear_fault(self) -> None:
        """Go from FAULT to PASSIVE. Without a fault it does nothing."""
        if self.fault:
            self.fault = ""
            self._enter(Mode.PASSIVE)

    def update(self, state: State, plan: Plan | None) -> JointCommand:
        """The command that answers `state`."""
        if not state.valid:
            return JointCommand.damping(state.time, self._settings.damping, self._robot.home)
        dt = state.time - self._state.time if self._state.valid else 0.0
        if dt < 0 or (dt > LONGEST_GAP and not self._can_resume(state)):
            self._restart()
            dt = 0.0
        self._state = state
        command = self._drive(state, plan, dt)
        if command is not None:
            command = self._governed(command, state)
            self._driven_for += dt
        else:
            self._motors.reset()
            self._driven_for = 0.0
            pose = np.clip(
                state.joint_position, self._robot.command_lower, self._robot.command_upper
            )
            command = JointCommand.damping(state.time, self._settings.damping, pose)
        latency = self._latency.update(state, command, self._driven_for > self._ramp_time + ARMING)
        if latency != self.status.latency:
            self.status = ControlStatus(self.status.mode, latency)
        return command

    def _enter(self, mode: Mode) -> None:
        self.status, self._move = ControlStatus(mode, self.status.latency), None

    def _can_resume(self, state: State) -> bool:
        """After a long gap, only a rise can go on, and only if the legs are where they were."""
        moved = np.abs(state.joint_position - self._state.joint_position).max()
        return self.status.mode == Mode.STANDING_UP and moved < UNMOVED

    def _restart(self) -> None:
        """Time has leapt, as when a simulator restarts, so no plan or move can be trusted."""
        self._latency, self._last_good, self._driven_for = LatencyEstimator(), None, 0.0
        mode = self.status.mode
        self._enter(Mode.STANDING_UP if mode in (Mode.STANDING, Mode.MOVING) else mode)

    def _governed(self, command: JointCommand, state: State) -> JointCommand:
        c = command
        rows = np.array((c.position, c.velocity, c.kp, c.kd, c.torque))
        govern(rows, state.joint_position, state.joint_velocity, self._envelope)
        return JointCommand(command.time, *rows)

    def _breakage(self, state: State, dt: float) -> str:
        """Why the robot cannot be driven any further, if it cannot."""
        if state.sensor_fault:
            return describe_sensor_fault(state.sensor_fault, JOINT_NAMES)
        if state.rotation.item(2, 2) < math.cos(self._settings.fall_angle):
            return FALLEN
        rising = self.status.mode == Mode.STANDING_UP or self._is_low(state)
        return self._motors.fault(state, self._latency.asked, dt, rising)

    def _is_low(self, state: State) -> bool:
        clearance = state.position.item(2) - state.ground_point.item(2)
        return clearance <= COLLAPSED * self._robot.thigh_length

    def _tilt(self) -> float:
        return math.acos(min(max(self._state.rotation[2, 2], -1.0), 1.0))

    def _drive(self, state: State, plan: Plan | None, dt: float) -> JointCommand | None:
        """The command of the present mode, or None to damp."""
        mode, settings = self.status.mode, self._settings
        if mode in (Mode.PASSIVE, Mode.FAULT):
            return None
        if reason := self._breakage(state, dt):
            self.estop(reason)
            return None
        if plan is not None and not -PLAN_LEAD <= state.time - plan.time <= settings.plan_timeout:
            plan = None
        if mode in (Mode.STANDING_UP, Mode.LIFTED):
            self._move = self._move or getting_up(self._robot, state, settings)
            ready = self._move.is_done(state.time) and state.contact.sum() > FEET_TO_BALANCE
            if plan is None or plan.moving or not ready or state.carried > PUT_DOWN:
                self._last_good = None
                return self._move.command(state, settings)
            self._up_at = self._borne_at = state.time
        elif mode == Mode.LYING_DOWN and (self._move or plan is None or not plan.moving):
            self._move = self._move or lying_down(self._robot, state, settings)
            self._last_good = None
            if not self._move.is_done(state.time):
                return self._move.command(state, settings)
            self._enter(Mode.PASSIVE)
            return None
        if plan is None:
            self.estop(f"no plan for {settings.plan_timeout:g} s")
            return None
        following = Mode.MOVING if plan.moving else Mode.STANDING
        if mode not in (following, Mode.LYING_DOWN):
            self._enter(following)
        return self._follow(state, plan)

    def _follow(self, state: State, plan: Plan) -> JointCommand | None:
        if not self._is_low(state):
            self._up_at = state.time
        elif state.time - self._up_at > COLLAPSE_TIME:
            self.estop(FALLEN)
            return None
        if state.carried < PICKED_UP or self._up_at < state.time:
            self._borne_at = state.time
        elif state.time - self._borne_at > LIFTING_TIME and self.status.mode != Mode.LYING_DOWN:
            self._enter(Mode.LIFTED)
            self._move, self._last_good = dangling(self._robot, state), None
            return self._move.command(state, self._settings)
        command = self._tracker.command(state, plan, self.status.latency)
        if command is not None:
            self._last_good = command
            return command
        self.failures += 1
        last = self._last_good
        if last is None or state.time - last.time > SOLVER_GRACE:
            self.estop("the whole-body QP keeps failing")
            return None
        return JointCommand(state.time, last.position, last.velocity, last.kp, last.kd, last.torque)

    def _warm_up(self) -> None:
        """Compile every kernel now, not while the robot moves."""
        load_solvers()
        state = resting_state(self._robot)
        plan = Plan(knot_times=np.arange(PLAN_INTERVALS + 1.0), ground_axes=np.eye(3))
        plan.stance[:], plan.feet[:] = 1.0, state.foot_position
        plan.forces[:, :, 0] = state.mass  # with no friction, so that the solver is needed
        self._tracker.command(state, plan, 0.0)
        LatencyEstimator().update(state, self._governed(JointCommand(), state))
        self._motors.fault(state, np.zeros(12), 0.0, False)
