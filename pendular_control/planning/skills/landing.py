"""The end of a jump: telling when the ground bears the robot, and stopping it there."""

from __future__ import annotations

import math

import numpy as np

from pendular_control.core.constants import GRAVITY
from pendular_control.core.plan import Plan
from pendular_control.core.seams import Situation
from pendular_control.core.types import State
from pendular_control.planning.skills.jumper import LOWEST, Jumper, about_z, turn_between
from pendular_control.planning.skills.stance import holding_plan

# Lengths, times and gains are a Go1's. Each pair of gains is in 1/s² and 1/s.
BRAKING_GAINS, LEVELLING_GAINS = (70.0, 16.0), (150.0, 22.0)
SINKING, SOFTEST = 0.2, 8.0  # m/s and m/s²: a faster fall is braked no harder unless it must be
RECOVERING = 0.7  # s from touchdown to standing
ALOFT = 0.06  # m above the lowest foot, from which a leg is in the air or caught on an edge
LIGHT = 0.04  # share of the largest force that such a leg may push with
TOUCH = 0.16  # share of the weight on one foot that shows a load
JOLT, JOLT_TIME = 0.15, 0.05  # m/s by which the ground slows the fall, within about this many s
BLOW = 1.0  # m/s of that which ends a flight, whichever feet took it
RISING = 0.5  # m/s of climb above which a load is no touchdown
SOON = 0.03  # s before its time from which one foot's touchdown is the robot's


class Touchdown:
    """Watches a flight for its end.

    A foot also feels its own leg's friction, or another leg, but only the ground slows the fall. A
    load that comes early and at one end is from an edge. Pushing on that would pitch the robot
    over, so the leg is only marked as `struck`, and the flight goes on.
    """

    def __init__(self, jumper: Jumper, state: State) -> None:
        self._jumper, self._climb, self._jolt = jumper, float(state.com_velocity[2]), 0.0
        self.struck = np.zeros(4, bool)

    def has_come(self, state: State, dt: float, left: float) -> bool:
        """Call it for each plan. `left` is the time until the touchdown is expected."""
        scale, climb = self._jumper.model.scale, float(state.com_velocity[2])
        self._jolt *= math.exp(-dt / (JOLT_TIME * scale.time))
        self._jolt += (climb - self._climb + GRAVITY * dt) / scale.speed
        self._climb = climb
        if self._jolt < JOLT or climb > RISING * scale.speed:
            return False
        loads = state.foot_force / (TOUCH * self._jumper.weight)
        self.struck |= np.linalg.norm(loads, axis=1) > 1
        felt = (loads[:, 2] > 1) & (state.contact > 0.5)
        fore, hind = felt[:2].any(), felt[2:].any()
        if left < SOON * scale.time or self._jolt > BLOW:
            return bool(fore or hind)
        return bool(fore and hind)


class Landing:
    """Stop the fall evenly over the legs' whole stroke, then rise over the feet."""

    def __init__(self, jumper: Jumper, state: State) -> None:
        self._jumper, self._began = jumper, state.time

    def is_over(self, state: State) -> bool:
        return state.time > self._began + RECOVERING * self._jumper.model.scale.time

    def update(self, now: Situation) -> Plan:
        state, jumper, scale = now.state, self._jumper, self._jumper.model.scale
        feet, velocity = state.foot_position.copy(), state.com_velocity
        floor = feet[:, 2].min()
        coming = feet + now.latency * state.foot_velocity
        aloft = coming[:, 2] > floor + ALOFT * scale.length
        feet[aloft, 2] = floor
        off = state.com + now.latency * velocity - feet.mean(axis=0)
        kp, kd = jumper.gains(BRAKING_GAINS)
        acceleration = -kp * (off - (0.0, 0.0, jumper.standing)) - kd * velocity
        room = max(off[2] - jumper.com_height(LOWEST + 0.08), 0.03 * scale.length)
        needed = min(velocity[2], 0.0) ** 2 / (2 * room)
        if velocity[2] < -SINKING:
            acceleration[2] = max(min(acceleration[2], SOFTEST), needed)
        along = feet[0] + feet[1] - feet[2] - feet[3]
        askew = turn_between(state.rotation, about_z(math.atan2(along[1], along[0])))
        kp, kd = jumper.gains(LEVELLING_GAINS)
        turning = kp * askew - kd * state.rotation @ state.angular_velocity_body
        return holding_plan(now, jumper, acceleration, turning, np.where(aloft, LIGHT, 1.0))
