"""The probability that each foot is on the ground.

Every source that is present adds its log-odds: the gait schedule, the force implied by the joint
torques, the foot sensor, and the foot's height. No one source can overrule all the others.
"""

from __future__ import annotations

import math

import numpy as np

from pendular_control.core.compiled import kernel
from pendular_control.core.plan import Plan
from pendular_control.core.types import Array
from pendular_control.core.vectors import clamp, dot, row, transposed_times, vector

THRESHOLD = 0.11  # share of the robot's weight above which a foot counts as loaded
SOFTNESS = 0.03  # share of the weight per unit of log-odds
STANCE_ODDS, SWING_ODDS = 1.0, -4.0
TORQUE_ODDS, SENSOR_ODDS, HEIGHT_ODDS = 5.0, 3.0, 3.0  # the most that each source can add
CLEARANCE = 0.012  # m above the lowest foot at which height says nothing either way
ENVELOPE_TIME = 4.0  # s in which a foot sensor's extremes are forgotten
ZEROING_TIME = 0.03  # s in which its zero follows a foot known to be in the air
LOW, HIGH = 0, 1


@kernel
def _schedule(liftoff: Array, touchdown: Array, time: float, odds: Array, airborne: Array) -> None:
    for leg in range(4):
        odds[leg], airborne[leg] = STANCE_ODDS, 0.0
        if liftoff[leg] < time < touchdown[leg]:
            progress = (time - liftoff[leg]) / (touchdown[leg] - liftoff[leg])
            # A foot that is coming down may meet higher ground at any time.
            odds[leg] = SWING_ODDS * clamp(2.3 - 2.6 * progress, 0.25, 1.0)
            airborne[leg] = 0.2 < progress < 0.7


@kernel
def _read_sensors(
    reading: Array, airborne: Array, weight: float, dt: float, envelope: Array, trust: Array
) -> Array:
    """Foot-sensor readings as newtons, from each sensor's own recent extremes.

    A foot's peak load is between a half and a little over the whole of the robot's weight, which
    sets the scale well enough. A sensor whose extremes are close together is dead or idle, and is not trusted.
    """
    load = np.empty(4)
    for leg in range(4):
        low, high = envelope[leg, LOW], envelope[leg, HIGH]
        low += (reading[leg] - low) * dt / (dt + (ZEROING_TIME if airborne[leg] else ENVELOPE_TIME))
        high += (reading[leg] - high) * dt / ENVELOPE_TIME
        low, high = min(low, reading[leg]), max(high, reading[leg])
        envelope[leg, LOW], envelope[leg, HIGH] = low, high
        span = (high - low) / weight
        trust[leg] = clamp((span - 0.12) / 0.12, 0.0, 1.0)
        load[leg] = (reading[leg] - low) * clamp(span, 0.5, 1.2) / max(span, 0.12)
    return load


@kernel
def _fuse(
    prior: Array,
    force: Array,
    has_torque: bool,
    load: Array,
    trust: Array,
    feet_body: Array,
    rotation: Array,
    normal: Array,
    weight: float,
    dt: float,
    age: Array,
) -> Array:
    up = transposed_times(rotation, vector(normal))
    lowest = math.inf
    for leg in range(4):
        lowest = min(lowest, dot(up, row(feet_body, leg)))
    contact = np.empty(4)
    for leg in range(4):
        sensed = (load[leg] / weight - THRESHOLD) / SOFTNESS
        odds = prior[leg] + trust[leg] * clamp(sensed, -SENSOR_ODDS, SENSOR_ODDS)
        if has_torque:
            implied = (dot(row(force, leg), vector(normal)) / weight - THRESHOLD) / SOFTNESS
            odds += clamp(implied, -TORQUE_ODDS, TORQUE_ODDS)
        else:  # height misleads on uneven ground, so it only stands in for the others
            low = 1 - (dot(up, row(feet_body, leg)) - lowest) / CLEARANCE
            odds += (1 - trust[leg]) * HEIGHT_ODDS * max(low, -1.0)
        contact[leg] = 1 / (1 + math.exp(-odds))
        age[leg] = age[leg] + dt if contact[leg] >= 0.5 else 0.0
    return contact


class ContactEstimator:
    """Contact probabilities, and the foot sensors' self-calibration."""

    def __init__(self, weight: float) -> None:
        self.age = np.ones(4)  # s since each foot came down
        self.airborne = np.zeros(4)  # 1 where the schedule has a foot well clear of the ground
        self.sensed_load = np.zeros(4)  # N, by the foot sensors
        self._weight = weight
        self._prior, self._trust = np.zeros(4), np.zeros(4)
        self._envelope = np.zeros((4, 2))

    def read(self, time: float, plan: Plan | None, reading: Array | None, dt: float) -> None:
        """Take in the schedule and the foot sensors, either of which may be missing."""
        if plan is None:
            self._prior[:], self.airborne[:] = 0.0, 0.0
        else:
            _schedule(plan.liftoff, plan.touchdown, time - plan.time, self._prior, self.airborne)
        if reading is None:
            self._trust[:], self.sensed_load[:] = 0.0, 0.0
        else:
            self.sensed_load = _read_sensors(
                reading, self.airborne, self._weight, dt, self._envelope, self._trust
            )

    def fuse(
        self,
        force: Array,
        has_torque: bool,
        feet_body: Array,
        rotation: Array,
        normal: Array,
        dt: float,
    ) -> Array:
        """The four probabilities. `force` counts only if it comes from joint torques."""
        return _fuse(
            self._prior,
            force,
            has_torque,
            self.sensed_load,
            self._trust,
            feet_body,
            rotation,
            normal,
            self._weight,
            dt,
            self.age,
        )
