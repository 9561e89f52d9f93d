"""What a behaviour asks for, and what a force planner answers."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pendular_control.core.records import INTERVALS, KNOTS, Packed, array_field, packed
from pendular_control.core.types import Array

SPELLS = 3  # spells of contact in view for each leg: the present one and the next two
NEVER = 1e3  # s
_LEGS = np.arange(4)


@packed
@dataclass
class Body(Packed):
    """The robot as one rigid body, at the moment when the plan takes effect. All is in `odom`."""

    mass: float = 0.0
    inertia: Array = array_field(3, 3)
    com: Array = array_field(3)
    velocity: Array = array_field(3)
    roll_pitch_yaw: Array = array_field(3)
    momentum: Array = array_field(3)  # about the centre of mass, less what only circles in the legs
    pull: Array = array_field(3)  # m/s² that a steady force on the trunk adds to gravity


@packed
@dataclass
class Reference(Packed):
    """The motion to aim at, on `count` intervals whose knots fall on the contact switches.

    Times count from the moment when the plan takes effect, and vectors are in `odom`.
    """

    MOST = 30

    count: int = 0
    moving: bool = False  # false once all four feet are down to stay
    yaw_rate: float = 0.0  # rad/s
    heading: float = 0.0  # rad; "forward" and "left" on the ground follow it
    task_limited: bool = False  # `hdot_task` is less than the command asks for
    times: Array = array_field(KNOTS)
    twist: Array = array_field(3)  # the ramped vx, vy and yaw rate being tracked

    # The body's target.
    com: Array = array_field(KNOTS, 3)
    velocity: Array = array_field(KNOTS, 3)
    roll_pitch_yaw: Array = array_field(KNOTS, 3)
    spin: Array = array_field(KNOTS, 3)  # rates of those three angles, on top of `yaw_rate`
    hdot_task: Array = array_field(INTERVALS, 3)  # N m, on top of the attitude feedback
    drag: Array = array_field(3)  # N m that the feet's friction takes, and that is to be made up
    even_force: Array = array_field(INTERVALS, 3)  # a planted foot's share of what that needs

    # The contacts. A spell is a foot's time on the ground between two swings.
    spell: Array = array_field(INTERVALS, 4)  # which one each foot is in, or −1 in swing
    footholds: Array = array_field(4, SPELLS, 3)  # centres of the feet
    regions: Array = array_field(4, SPELLS, 2, 2)  # least and most shift, forward and left
    normals: Array = array_field(4, SPELLS, 3)
    friction: Array = array_field(4, SPELLS)

    # Each leg's current or next swing, which ends at its foothold of spell 1.
    liftoff: Array = array_field(4)
    touchdown: Array = array_field(4)
    arrival: Array = array_field(4)  # when the foot gets there; a leg held up arrives in the air
    peak: Array = array_field(4)  # when it is highest
    apex: Array = array_field(4, 3)  # of which only the height counts, unless it is `hurdling`
    hurdling: Array = array_field(4)  # 1 or 0
    climb: Array = array_field(4)  # m/s at liftoff
    arrival_velocity: Array = array_field(4, 3)
    blocked: Array = array_field(4)  # 1 where a swing starts anew, from rest where the foot is
    departure: Array = array_field(4, 3)  # m/s at liftoff, on top of `climb`
    looseness: float = 0.0  # share of `control.trunk_weight` to let go of
    roughness: float = 0.0  # from 0 to 1; at 1 the MPC lets the height give, and holds the velocity

    @property
    def stance(self) -> NDArray[np.bool_]:
        """Which feet are planted in each interval, shape (count, 4)."""
        return self.spell >= 0

    def per_interval(self, per_spell: Array) -> Array:
        """`footholds`, `regions`, `normals` or `friction` for each interval and foot."""
        return np.asarray(per_spell[_LEGS, self.spell.astype(int).clip(0)])

    @property
    def feet(self) -> Array:
        """Where the planted feet are, shape (count, 4, 3)."""
        return self.per_interval(self.footholds)


@dataclass(frozen=True, slots=True)
class Solution:
    """A force planner's answer. What it leaves out is taken from the reference, or worked out."""

    forces: Array  # (count, 4, 3) N on each foot, and zero in swing
    footholds: Array | None = None  # (4, SPELLS, 3), if it has moved them
    motion: Array | None = None  # (count + 1, 5, 3), as `planning.forces.rigid_body` rolls it out


@dataclass(frozen=True, slots=True)
class JointMotion:
    """Cubic curves through K poses, for the motors' own loops to follow. It holds the last pose."""

    start: float  # the stamp from which `times` count
    times: Array  # (K,) s
    position: Array  # (K, 12)
    velocity: Array  # (K, 12)
    kp: Array  # (K, 12); this and the next two are linear between knots
    kd: Array
    torque: Array

    @property
    def curves(self) -> tuple[Array, ...]:
        return self.times, self.position, self.velocity, self.kp, self.kd, self.torque
