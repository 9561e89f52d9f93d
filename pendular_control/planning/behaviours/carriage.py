"""The height and attitude to hold, given the ground and the user's wishes."""

from __future__ import annotations

import math

from pendular_control.core.records import Record
from pendular_control.core.types import State
from pendular_control.numerics.compiled import inner
from pendular_control.numerics.vectors import clamp, within
from pendular_control.planning.behaviours.brief import Brief

HEIGHT_RANGE = (-0.245, 0.13)  # leg lengths from the trunk's height at home
MIN_COM_HEIGHT = 0.03  # m; a robot that lies with its feet in the air has less, and is no pendulum
MAX_LEAN = 0.35  # rad of commanded roll or pitch while standing
STEPPING_SHARE = 0.5  # of the ranges that remains while stepping
CLIMB_RATE = 0.25  # m/s
LEAN_RATE = 1.5  # rad/s
ROLL_SHARE = 0.6  # of a side slope that the trunk follows
LEVEL_LIFT = 0.08  # m of extra lift at which a side slope is more likely a step, and is ignored
PITCH_SHARE = 0.9
TRIM_RATE = 1.0  # 1/s
MAX_TRIM = 0.04  # rad
OFFSET_TIME = 0.3  # s, smoothing of the centre of mass's place in the trunk
ROUGH_RISE = 0.3  # m of body height for each metre of extra foot lift
CROUCH = 0.006  # m of body height given up for each m/s, for a longer reach


class Carriage(Record):
    """Slewed targets. They start from where the robot is."""

    trunk: float  # m above the plane of the feet's centres
    com_above_trunk: float
    roll: float
    pitch: float
    roll_trim: float
    pitch_trim: float


@inner
def com_height(carriage: Carriage) -> float:
    """Above the plane of the feet's centres."""
    return float(max(carriage.trunk + carriage.com_above_trunk, MIN_COM_HEIGHT))


@inner
def trim_lean(carriage: Carriage, roll: float, pitch: float, dt: float) -> None:
    """Integrate away the steady lean that the feet's rolling resistance leaves."""
    carriage.roll_trim += TRIM_RATE * dt * within(carriage.roll - roll, MAX_TRIM)
    carriage.pitch_trim += TRIM_RATE * dt * within(carriage.pitch - pitch, MAX_TRIM)
    carriage.roll_trim = within(carriage.roll_trim, MAX_TRIM)
    carriage.pitch_trim = within(carriage.pitch_trim, MAX_TRIM)


@inner
def slew_height(
    carriage: Carriage, brief: Brief, state: State, share: float, speed: float, extra_lift: float
) -> None:
    """`share` is how much of its range the command may use."""
    robot, scale, dt = brief.robot, brief.robot.scale, brief.order.dt
    low = share * (robot.height + HEIGHT_RANGE[0] * brief.leg_length - brief.body_height)
    high = share * (robot.height + HEIGHT_RANGE[1] * brief.leg_length - brief.body_height)
    height = brief.body_height + clamp(brief.order.height, min(low, 0.0), max(high, 0.0))
    height += ROUGH_RISE * extra_lift - CROUCH * scale.time * speed - brief.guide.crouch
    step = CLIMB_RATE * scale.speed * dt
    carriage.trunk += within(height - robot.foot_radius - carriage.trunk, step)
    offset = state.com[2] - state.position[2]
    carriage.com_above_trunk += (offset - carriage.com_above_trunk) * dt / (OFFSET_TIME + dt)


@inner
def slew_lean(
    carriage: Carriage, brief: Brief, share: float, rise: complex, extra_lift: float
) -> None:
    """`rise` is the ground's gradient in the heading frame."""
    order, scale = brief.order, brief.robot.scale
    smooth = max(1 - extra_lift / (LEVEL_LIFT * scale.length), 0.0) * (brief.guide.overlap == 0)
    roll = ROLL_SHARE * smooth * math.atan(rise.imag) + within(order.roll, share * MAX_LEAN)
    pitch = -PITCH_SHARE * math.atan(rise.real) + within(order.pitch, share * MAX_LEAN)
    step = LEAN_RATE / scale.time * order.dt
    carriage.roll += within(roll - carriage.roll, step)
    carriage.pitch += within(pitch - carriage.pitch, step)
