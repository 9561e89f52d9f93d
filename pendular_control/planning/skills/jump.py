"""The behaviour that carries a planned jump out: crouch, push off, fly, land."""

from __future__ import annotations

import math
from enum import Enum, auto

import numpy as np
from scipy.interpolate import make_interp_spline

from pendular_control.core.plan import Plan
from pendular_control.core.seams import Situation
from pendular_control.core.skills import FLIP_TILT
from pendular_control.core.types import State
from pendular_control.model.poses import feet_at
from pendular_control.planning.assembly import plan_of_joints
from pendular_control.planning.skills.flight import Flight
from pendular_control.planning.skills.jumper import (
    TUCKED,
    about_z,
    heading_of,
    rotation_by,
    turn_between,
)
from pendular_control.planning.skills.landing import Landing, Touchdown
from pendular_control.planning.skills.limits import Course
from pendular_control.planning.skills.problem import ON_FOUR, JumpProblem
from pendular_control.planning.skills.stance import SAMPLE_TIMES, holding_plan, stance_plan

# Times and gains are a Go1's. Each pair of gains is in 1/s² and 1/s.
CROUCHING, PAUSE = 0.55, 0.15  # s
HOLDING_GAINS, PUSHING_GAINS = (300.0, 28.0), (250.0, 32.0)
TURNING_GAINS = (300.0, 35.0)
RETRACTING = 0.14  # s in which a foot that has left the ground is drawn in
OVERDUE = 0.5  # s past its time after which a touchdown is assumed
SWING_TIMES = np.array([0.0, 0.015, 0.04])  # s
TILT_ROOM = 0.5  # rad beyond the planned tilt


class Phase(Enum):
    CROUCH = auto()
    PUSH = auto()
    FLIGHT = auto()
    LANDING = auto()


def _ease(share: float) -> tuple[float, float, float]:
    """The minimum-jerk step from 0 to 1, and its two derivatives."""
    s = min(max(share, 0.0), 1.0)
    return s**3 * (10 - 15 * s + 6 * s * s), 30 * (s - s * s) ** 2, 60 * s * (1 - s) * (1 - 2 * s)


class Jump:
    """A `Behaviour` that makes its own plans. It starts from wherever the robot then stands."""

    def __init__(self, problem: JumpProblem, course: Course) -> None:
        self.course, self._problem, self._jumper = course, problem, problem.jumper
        self._pace = self._jumper.model.scale.time
        leaning = math.acos(min(course.attitude[:, 2, 2].min(), 1.0))
        self.tilt = FLIP_TILT if problem.flip else leaning + TILT_ROOM
        self._liftoff = np.where(problem.leading, course.times[2 * len(ON_FOUR)], course.times[-1])

    def reset(self, state: State) -> None:
        course, yaw = self.course, heading_of(state.rotation)
        origin, axes = state.foot_position.mean(axis=0), about_z(yaw)
        forces = course.forces.reshape(-1, 12)
        body = course.com, course.velocity, course.momentum, course.hdot
        columns = np.hstack((*body, forces)).reshape(len(forces), -1, 3) @ axes.T
        columns[:, 0] += origin
        self._nominal = make_interp_spline(course.times, columns, k=1)
        self._crouch = columns[0, 0], axes @ course.attitude[0]
        self._start = state.com, state.rotation
        self._place, self._heading = origin + axes @ course.landing, yaw + course.angles[2]
        self._push_at = state.time + (CROUCHING + PAUSE) * self._pace
        self._behind = np.zeros(3)  # rad: the integral of what the angular momentum has lacked
        self._left_from = np.zeros((4, 3))  # where each foot last stood, in the trunk
        self._due = math.inf
        self.phase = Phase.CROUCH

    def is_over(self, state: State) -> bool:
        return self.phase == Phase.LANDING and self._landing.is_over(state)

    def update(self, now: Situation) -> Plan:
        state, time = now.state, now.state.time - self._push_at
        if self.phase == Phase.CROUCH and time + now.latency + SAMPLE_TIMES[1] > 0:
            self.phase = Phase.PUSH
        if self.phase == Phase.PUSH and time + now.latency > self.course.times[-1]:
            self.phase, self._due = Phase.FLIGHT, state.time + float(self.course.flight)
            self._touchdown = Touchdown(self._jumper, state)
            self._flight = Flight(self._problem, state, self._place, self._heading)
        elif self.phase == Phase.FLIGHT and self._has_landed(now):
            self.phase, self._landing = Phase.LANDING, Landing(self._jumper, state)
        plan = {
            Phase.CROUCH: self._crouch_down,
            Phase.PUSH: self._push_off,
            Phase.FLIGHT: self._fly,
            Phase.LANDING: lambda now, _: self._landing.update(now),
        }[self.phase](now, time)
        plan.moving = plan.jumping = True
        return plan

    def _crouch_down(self, now: Situation, time: float) -> Plan:
        state, span, (kp, kd) = now.state, CROUCHING * self._pace, self._jumper.gains(HOLDING_GAINS)
        share, rate, change = _ease((time + PAUSE * self._pace) / span + 1)
        (com, attitude), (low, leaning) = self._start, self._crouch
        move, turn = low - com, turn_between(attitude, leaning)
        ahead = change / span**2 + kd * rate / span
        acceleration = (
            ahead * move + kp * (com + share * move - state.com) - kd * state.com_velocity
        )
        askew = turn_between(state.rotation, rotation_by(share * turn) @ attitude)
        turning = ahead * turn + kp * askew - kd * state.rotation @ state.angular_velocity_body
        return holding_plan(now, self._jumper, acceleration, turning)

    def _push_off(self, now: Situation, time: float) -> Plan:
        """Flight is decided by the two momenta at take-off, so those are what is tracked."""
        state, end = now.state, self.course.times[-1]
        times = time + now.latency + SAMPLE_TIMES
        present, *coming = self._nominal(np.r_[time, times].clip(0, end))
        (com, velocity, momentum), wanted = present[:3], np.array(coming)
        lacking = momentum - state.angular_momentum
        self._behind += now.dt * np.linalg.solve(state.inertia, lacking)
        kp, kd = self._jumper.gains(PUSHING_GAINS)
        push = state.mass * (kp * (com - state.com) + kd * (velocity - state.com_velocity))
        kp, kd = self._jumper.gains(TURNING_GAINS)
        twist = kp * state.inertia @ self._behind + kd * lacking
        forces, planted = wanted[:, 4:], times[:, None] < self._liftoff
        wrench = np.c_[forces.sum(axis=1) + push, wanted[:, 3] + twist]
        plan = stance_plan(now, self._jumper, forces, planted, wrench)
        plan.liftoff, plan.touchdown = self._liftoff - time, end + self.course.flight - time
        self._draw_in(plan, now, time)
        return plan

    def _draw_in(self, plan: Plan, now: Situation, time: float) -> None:
        """Swing curves that take each foot from where it left the ground to under its hip."""
        state, jumper, span = now.state, self._jumper, RETRACTING * self._pace
        down = time + now.latency < self._liftoff
        self._left_from[down] = feet_at(jumper.model.legs, state.joint_position)[down]
        way, spin = jumper.hanging(TUCKED) - self._left_from, state.angular_velocity_body
        plan.swing_times = ahead = SWING_TIMES + now.latency
        for k, later in enumerate(ahead):
            s = ((time + later - self._liftoff) / span).clip(0, 1)[:, None]
            feet = self._left_from + s * s * (3 - 2 * s) * way
            motion = 6 * s * (1 - s) / span * way + np.cross(spin, feet)
            attitude = state.rotation @ rotation_by(later * spin)
            plan.swing_points[:, k] = state.position + later * state.velocity + feet @ attitude.T
            plan.swing_velocities[:, k] = state.velocity + motion @ attitude.T

    def _fly(self, now: Situation, time: float) -> Plan:
        plan = plan_of_joints(now, self._flight.steer(now, self._touchdown.struck))
        plan.liftoff, plan.touchdown[:] = self._liftoff - time, self._flight.left
        return plan

    def _has_landed(self, now: Situation) -> bool:
        felt = self._touchdown.has_come(now.state, now.dt, self._flight.left)
        return felt or now.state.time > self._due + OVERDUE * self._pace
