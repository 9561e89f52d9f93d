"""Telling stairs, rubble and ramps apart, by the levels on which the feet come to stand.

`normal` is that of the felt plane, and `size` the robot's scale of
length.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from pendular_control.core.types import State
from pendular_control.numerics.compiled import inner
from pendular_control.numerics.vectors import Vec3, norm, row, vec
from pendular_control.planning.behaviours.brief import Brief

if TYPE_CHECKING:
    from pendular_control.planning.behaviours.feet import Feet
LEVEL, STAIR = 0.035, 0.11  # m by which a foot changes its level in a low step, and in a tall one
TALLEST = 0.19  # m of a first step, beyond which the rear legs could not follow
STEEPEST_RAMP = 0.65  # gradient up to which a tall step among low ones is only a long one
OLD_STEPS = 0.6  # share of `tallness` that outlasts a further step
STEP_MEMORY = 2.5  # s of level steps after which none of it is left
FLIGHT, FLIGHT_SLOPE = 5, 0.2  # low steps in a row, and the rad of slope, that show a flight
RAMP, SURE_RAMP = 0.3, 0.85  # `smoothness` from which the ground is likely to be a ramp, and surely
ON_PLANE = 0.012  # m by which footprints on a ramp may miss the felt plane
SURPRISE_MEMORY = 1.0  # s for which it feels its way after a foot has struck or missed


@inner
def forget_old_steps(feet: Feet, brief: Brief) -> None:
    feet.since_step += brief.order.dt
    if feet.since_step > STEP_MEMORY * brief.robot.scale.time:
        feet.tallness = feet.smoothness = feet.in_a_row = 0.0


@inner
def note_landing(feet: Feet, leg: int, normal: Vec3, size: float) -> None:
    """A foot that has gone down a little may yet sink further, so it is judged when it lifts."""
    drop = feet.found.last[leg, 2] - feet.steps.stood[leg, 2]
    if not LEVEL * size < drop < STAIR * size:
        _note_step(feet, leg, row(feet.steps.stood, leg ^ 1), normal, size)


@inner
def note_liftoff(feet: Feet, leg: int, normal: Vec3, size: float) -> None:
    if feet.stepped[leg]:
        _note_step(feet, leg, row(feet.found.last, leg ^ 1), normal, size)


@inner
def _note_step(feet: Feet, leg: int, other: Vec3, normal: Vec3, size: float) -> None:
    """`other` is where the other foot of the pair stood meanwhile."""
    foot = row(feet.steps.stood, leg)
    x, y, z = step = foot - row(feet.found.last, leg)
    feet.stepped[leg] = 0.0
    if abs(z) > LEVEL * size:
        gentle = feet.tallness < 0 and abs(z) < STEEPEST_RAMP * math.hypot(x, y)
        tall = abs(z) > STAIR * size and not gentle
        feet.overreached = feet.tallness == 0 and z > TALLEST * size
        feet.since_step, feet.tallness = 0.0, OLD_STEPS * feet.tallness + (1.0 if tall else -1.0)
        # On stairs that is one of this step's two levels. A slanting or limping way up a ramp can
        # give the same, but there all three footprints lie in the felt plane.
        halfway = abs((foot.z - other.z) / z - 0.5) < 0.27
        miss = max(abs(normal @ step), abs(normal @ (foot - other)))
        ramp = halfway or (miss < ON_PLANE * size and z > 0 and not tall)
        feet.smoothness = (feet.smoothness + ramp) / 2
        row_so_far = feet.in_a_row if feet.in_a_row * z > 0 else 0.0
        ended = ramp if abs(row_so_far) < FLIGHT else feet.smoothness > SURE_RAMP
        feet.in_a_row = 0.0 if ended else row_so_far + math.copysign(1.0, z)


@inner
def needs_feeling(feet: Feet, brief: Brief, state: State) -> bool:
    """True among tall steps, on a flight of low ones, and after a surprise of unknown height."""
    surprised = min(feet.since_hit, feet.since_miss) < SURPRISE_MEMORY * brief.robot.scale.time
    if feet.tallness >= 0:
        return bool(surprised or feet.tallness > 0)
    feels, normal = brief.guide.feels, vec(state.ground_normal)
    least = FLIGHT_SLOPE / 2 if feels else FLIGHT_SLOPE
    way = state.rotation @ Vec3(brief.order.vx, brief.order.vy, 0.0)
    # On the way down a shin often comes to rest on the edge, so a tall step passes for a low one.
    if normal.x * way.x + normal.y * way.y > math.sin(least) * norm(way):
        return bool((feels or surprised) and feet.smoothness < SURE_RAMP)
    return bool(normal.z < math.cos(least) and abs(feet.in_a_row) >= FLIGHT)
