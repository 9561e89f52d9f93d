"""The probability that each foot is on the ground.

Every source that is present adds its log-odds: the gait schedule, the force implied by the joint
torques, the foot sensor, and the foot's height. No one source can overrule all the others.
"""

from __future__ import annotations

import math

from pendular_control.core.constants import GRAVITY
from pendular_control.core.plan import Plan
from pendular_control.core.records import Record, array_field
from pendular_control.core.types import Array, State
from pendular_control.estimation.sample import Sample
from pendular_control.model.robot_model import Robot
from pendular_control.numerics.compiled import inner
from pendular_control.numerics.vectors import clamp, row, store, vec

PLAN_LIFETIME = 0.3  # s after which a plan says nothing about contact
THRESHOLD = 0.11  # share of the robot's weight above which a foot counts as loaded
SOFTNESS = 0.03  # share of the weight per unit of log-odds
STANCE_ODDS, SWING_ODDS = 1.0, -4.0
TORQUE_ODDS, SENSOR_ODDS, HEIGHT_ODDS = 5.0, 3.0, 3.0  # the most that each source can add
AT_STOP = 0.025  # rad from a straightened knee's stop
CLEARANCE = 0.012  # m above the lowest foot at which height says nothing either way
ENVELOPE_TIME = 4.0  # s in which a foot sensor's extremes are forgotten
ZEROING_TIME = 0.03  # s in which its zero follows a foot known to be in the air
DEAD_SPAN = 0.12  # robot weights between a sensor's extremes, below which it is dead or idle
PEAK_LOAD = (0.5, 1.2)  # robot weights that a foot's peak load lies between, in any gait


class Contacts(Record):
    age: Array = array_field(4)  # s since each foot came down
    airborne: Array = array_field(4)  # 1 where the schedule has a foot well clear of the ground
    prior: Array = array_field(4)  # the schedule's log-odds
    low: Array = array_field(4)  # each foot sensor's recent extremes
    high: Array = array_field(4)
    trust: Array = array_field(4)
    load: Array = array_field(4)  # N, by the foot sensors


@inner
def read_schedule(contacts: Contacts, plan: Plan, now: float) -> None:
    """Take in the planned swings, unless the plan is too old."""
    time, liftoff, touchdown = now - plan.time, plan.liftoff, plan.touchdown
    current = 0 <= time <= PLAN_LIFETIME
    for leg in range(4):
        contacts.prior[leg], contacts.airborne[leg] = STANCE_ODDS if current else 0.0, 0.0
        if current and liftoff[leg] < time < touchdown[leg]:
            progress = (time - liftoff[leg]) / (touchdown[leg] - liftoff[leg])
            # A foot that is coming down may meet higher ground at any time.
            contacts.prior[leg] = SWING_ODDS * clamp(2.3 - 2.6 * progress, 0.25, 1.0)
            contacts.airborne[leg] = 0.2 < progress < 0.7


@inner
def read_sensors(contacts: Contacts, sample: Sample, weight: float, dt: float) -> None:
    """Zero and scale each foot sensor by its own recent extremes."""
    for leg in range(4):
        contacts.trust[leg] = contacts.load[leg] = 0.0
        if not sample.has_feet:
            continue
        value, low, high = sample.foot_force[leg], contacts.low[leg], contacts.high[leg]
        low += (
            (value - low) * dt / (dt + (ZEROING_TIME if contacts.airborne[leg] else ENVELOPE_TIME))
        )
        high += (value - high) * dt / ENVELOPE_TIME
        contacts.low[leg], contacts.high[leg] = min(low, value), max(high, value)
        span = max((contacts.high[leg] - contacts.low[leg]) / weight, DEAD_SPAN)
        contacts.trust[leg] = min(span / DEAD_SPAN - 1, 1.0)
        contacts.load[leg] = (value - contacts.low[leg]) * clamp(span, *PEAK_LOAD) / span


@inner
def _most_implied(state: State, robot: Robot, leg: int) -> float:
    """A knee that is pressed against its stop takes the torque itself, with the foot in the air."""
    knee, geometry = 3 * leg + 2, robot.legs[leg]
    rising = geometry.bend * geometry.sign[2] < 0  # the angle, as the leg straightens
    stop = robot.command_upper[knee] if rising else robot.command_lower[knee]
    spare = (stop - state.joint_position[knee]) * (1 if rising else -1)
    return TORQUE_ODDS if spare > AT_STOP else -2 * STANCE_ODDS


@inner
def fuse(contacts: Contacts, state: State, robot: Robot, has_torque: bool, dt: float) -> None:
    """Set the probabilities, and without joint torques the foot forces too."""
    normal, lowest, weight = vec(state.ground_normal), math.inf, robot.mass * GRAVITY
    for leg in range(4):
        lowest = min(lowest, normal @ row(state.foot_position, leg))
    for leg in range(4):
        sensed = (contacts.load[leg] / weight - THRESHOLD) / SOFTNESS
        odds = contacts.prior[leg] + contacts.trust[leg] * clamp(sensed, -SENSOR_ODDS, SENSOR_ODDS)
        if has_torque:
            implied = (normal @ row(state.foot_force, leg) / weight - THRESHOLD) / SOFTNESS
            odds += clamp(implied, -TORQUE_ODDS, _most_implied(state, robot, leg))
        else:  # height misleads on uneven ground, so it only stands in for the others
            low = 1 - (normal @ row(state.foot_position, leg) - lowest) / (
                CLEARANCE * robot.scale.length
            )
            odds += (1 - contacts.trust[leg]) * HEIGHT_ODDS * max(low, -1.0)
            store(state.foot_force[leg], contacts.load[leg] * normal)
        state.contact[leg] = 1 / (1 + math.exp(-odds))
        contacts.age[leg] = contacts.age[leg] + dt if odds >= 0 else 0.0
