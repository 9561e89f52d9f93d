"""Where the feet should land, and how far the planner may move them."""

from __future__ import annotations

import cmath
import math

import numpy as np
from numpy.typing import NDArray

from pendular_control.core.compiled import kernel
from pendular_control.core.constants import GRAVITY
from pendular_control.core.types import Array
from pendular_control.core.vectors import Vector, add, clamp, dot, row, scale, store, subtract
from pendular_control.planning.gait import SPELLS
from pendular_control.planning.preview import Path, ground_at, path_at

MAX_SHIFT = 0.085  # m by which the MPC may move a foothold
FORWARD_REACH = 0.24  # m from the stance pattern at touchdown
SIDEWAYS_REACH = 0.165
RETARGETING = 20.0  # m/s²: a foot that lands in t seconds can move its target by this times t²
COMMITTED = 0.02  # s before touchdown from which the target stays put
WIDENING = 0.03  # m of stance width per m/s sideways, so that left and right legs do not cross
SKEW = 0.03  # m by which left and right feet are staggered when going sideways fast
TRACK_SPREAD = 0.025  # m by which the rear feet pass outside the front ones when running
STRETCH = 0.02  # m by which front and rear feet move apart when running
# The MPC would gather the feet under the centre of mass, where Ḣ is least and the legs collide.
FORWARD_CLEARANCE, SIDEWAYS_CLEARANCE = 0.06, 0.05  # m from there that it leaves free


def _ramp(value: float, start: float, end: float) -> float:
    return min(max((abs(value) - start) / (end - start), 0.0), 1.0)


def stance_pattern(
    half_length: float, width: float, velocity_heading: complex
) -> NDArray[np.complex128]:
    """The feet's places about the pivot, as forward + i left, spread so that no legs collide."""
    forward, sideways = velocity_heading.real, velocity_heading.imag
    running = _ramp(forward, 1.5, 3.0)
    skew = math.copysign(SKEW * _ramp(sideways, 0.5, 1.5), sideways)
    x, y = half_length + STRETCH * running, (width + WIDENING * abs(sideways)) / 2
    front, rear = (
        complex(skew, y - TRACK_SPREAD * running),
        complex(skew, y + TRACK_SPREAD * running),
    )
    return np.array([x - front, x + front, -x - rear, -x + rear])


@kernel
def _inward_room(pattern: NDArray[np.complex128], sweep: complex) -> complex:
    """How far the MPC may pull a foot inwards, if a stance carries it `sweep` under the trunk."""
    corner = (pattern[1] - pattern[2]) / 2
    forward = corner.real - abs(sweep.real) / 2 - FORWARD_CLEARANCE
    sideways = corner.imag - abs(sweep.imag) / 2 - SIDEWAYS_CLEARANCE
    return complex(clamp(forward, 0.0, MAX_SHIFT), clamp(sideways, 0.0, MAX_SHIFT))


@kernel
def _on_ground(path: Path, point: complex) -> Vector:
    return point.real, point.imag, ground_at(path, point)


@kernel
def _narrowed(low: float, high: float, centre: float, radius: float) -> tuple[float, float]:
    return clamp(low, centre - radius, centre + radius), clamp(
        high, centre - radius, centre + radius
    )


@kernel
def place_feet(
    path: Path,
    starts: Array,
    liftoff: Array,
    stance_time: float,
    pattern: NDArray[np.complex128],
    axes: Array,
    swing_points: Array,
    pinned: Array,
    movable: bool,
    places: Array,
) -> Array:
    """Fill in spells 1 and up of `places`, (4, SPELLS, 3), except where a reflex has `pinned` one.

    At mid-stance the pivot p = c − h c̈ / g (Lemma 3) makes the net force pass through the centre
    of mass, so feet set about it lean into turns and brace against a velocity error. Each is then
    pulled to where its leg can reach, and to where a foot already swinging can still get.

    Returns the bounds, lower then upper, of a further shift along the first two ground `axes`.
    """
    inward = _inward_room(pattern, path.velocity_heading * stance_time)
    bounds = np.zeros((4, SPELLS, 3, 2))
    for leg in range(4):
        for spell in range(2 if pinned[leg] else 1, SPELLS):
            touchdown = min(starts[leg, spell], 1.0)
            middle = touchdown + stance_time / 2
            position, _, acceleration = path_at(path, middle)
            offset = pattern[leg] * cmath.rect(1.0, path.yaw + path.yaw_rate * middle)
            place = _on_ground(path, position - acceleration * (path.height / GRAVITY) + offset)
            under_hip = _on_ground(path, path_at(path, touchdown)[0] + offset)
            for axis in range(3):
                direction = row(axes, axis)
                low = high = 0.0
                if axis < 2:
                    centre = dot(subtract(under_hip, place), direction)
                    reach = SIDEWAYS_REACH if axis else FORWARD_REACH
                    if movable:
                        side = pattern[leg].imag if axis else pattern[leg].real
                        room = inward.imag if axis else inward.real
                        low, high = (-room, MAX_SHIFT) if side > 0 else (-MAX_SHIFT, room)
                    low, high = _narrowed(low, high, centre, reach)
                if spell == 1 and liftoff[leg] < 0:
                    aim = dot(subtract(row(swing_points[leg], 2), place), direction)
                    reach = RETARGETING * max(touchdown - COMMITTED, 0.0) ** 2
                    low, high = _narrowed(low, high, aim, reach)
                nearest = clamp(0.0, low, high)
                place = add(place, scale(nearest, direction))
                bounds[leg, spell, axis, 0], bounds[leg, spell, axis, 1] = (
                    low - nearest,
                    high - nearest,
                )
            store(places[leg, spell], place)
    return bounds
