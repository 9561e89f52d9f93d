"""Giving up on what cannot be passed: the robot backs off, stands, and says why."""

from __future__ import annotations

import cmath
import math
from dataclasses import replace

from pendular_control.core.records import Record
from pendular_control.core.scale import Scale
from pendular_control.core.seams import Situation
from pendular_control.core.types import Command
from pendular_control.numerics.compiled import inner
from pendular_control.planning.behaviours.brief import Brief
from pendular_control.planning.behaviours.twist import Ramp

# These figures are for a Go1.
PATIENCE = 2.0  # s in which the robot must gain `HEADWAY`
HEADWAY = 0.07  # m
SLOWEST = 0.1  # m/s; of a slower robot no headway is expected
TOO_HIGH = 0.215  # m above its last footprint, at which a foot that still strikes has met a wall
BACKING_SPEED, BACKING_TIME = 0.2, 0.6  # m/s and s
SAME_WAY = 1.0  # rad within which a command still heads for the obstacle


class Effort(Record):
    """Metres and seconds since the last headway."""

    gained: float
    spent: float


@inner
def count_headway(effort: Effort, brief: Brief, ramp: Ramp, measured: complex) -> None:
    """A robot that feels its way may have stopped its own ramp, so there the command counts."""
    order, scale = brief.order, brief.robot.scale
    wanted = complex(order.vx, order.vy) if brief.guide.feels else ramp.velocity
    trying = abs(wanted) > SLOWEST * scale.speed and not order.standing and not ramp.shoved
    if trying and effort.gained < HEADWAY * scale.length:
        effort.gained += (measured * wanted.conjugate()).real / abs(wanted) * order.dt
        effort.spent += order.dt
    else:
        effort.gained = effort.spent = 0.0


class Stall:
    """It lasts for as long as the command heads for the obstacle."""

    def __init__(self, now: Situation, scale: Scale, too_high: bool) -> None:
        self._scale, self._since = scale, now.state.time
        self._direction = self._direction_of(now)
        what = "a step that is too high" if too_high else "something that it cannot pass"
        self.notice = f"stopped: {what} is in the way"

    def command(self, now: Situation) -> Command | None:
        """What to do in place of the command; None once that leads elsewhere, or nowhere."""
        wanted, scale = now.command, self._scale
        turn = math.remainder(self._direction_of(now) - self._direction, math.tau)
        if wanted.gait == "stand" or not (wanted.vx or wanted.vy) or abs(turn) > SAME_WAY:
            return None
        if now.state.time - self._since < BACKING_TIME * scale.time:
            back = cmath.rect(-BACKING_SPEED * scale.speed, math.atan2(wanted.vy, wanted.vx))
            return replace(wanted, vx=back.real, vy=back.imag)
        return replace(wanted, vx=0.0, vy=0.0, gait="trot" if wanted.yaw_rate else "stand")

    @staticmethod
    def _direction_of(now: Situation) -> float:
        return now.body.roll_pitch_yaw.item(2) + math.atan2(now.command.vy, now.command.vx)
