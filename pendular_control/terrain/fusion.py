"""From scans to heights: a square of cells that rolls along with the robot."""

from __future__ import annotations

import math

from pendular_control.core.records import Record, Records, array_field
from pendular_control.core.types import Array, State
from pendular_control.model.legs import pose_leg
from pendular_control.model.robot_model import Robot
from pendular_control.numerics.compiled import inner, kernel
from pendular_control.numerics.vectors import Vec3, clamp, norm, row, store, vec
from pendular_control.terrain.height_map import CELLS, STEP

RAYS = (128, 64)  # sectors around the sensor, and rings of elevation, into which rays are sorted
# These lengths are for a Go1.
LEG_RADIUS = 0.05  # m around a thigh or a calf in which a point is taken to be that leg
OVERHEAD = 0.12  # m above the trunk's origin, beyond which the robot passes underneath
VEGETATION = 0.12  # m that may stand on the ground, and yet let rays through to it
DENSE = 0.8  # m from the sensor within which rays are so close that a cell with none is hidden
RANGE_NOISE = 0.01  # share of the range
SURE = 0.015  # m, the largest standard deviation of a height that is trusted
DRIFT = 0.02  # m/√s by which odometry's height wanders


class Field(Record):
    robot: Robot
    corner: Array = array_field(2)
    side: float
    height: Array = array_field(CELLS, CELLS)  # NaN where nothing has been measured
    variance: Array = array_field(CELLS, CELLS)
    stamp: Array = array_field(CELLS, CELLS)  # when it was last measured or in view; else −∞
    doubt: Array = array_field(CELLS, CELLS)  # scans in a row that have found it higher
    # Of the present scan:
    top: Array = array_field(CELLS, CELLS)  # the highest point, or −∞
    bottom: Array = array_field(CELLS, CELLS)
    nearest: Array = array_field(*RAYS)  # the least range; −1 where the robot is in the way
    joints: Array = array_field(4, 3, 3)  # each leg's hip, knee and foot in the trunk
    # The field of view: the least and the greatest ring from which a ray ever came back.
    lowest: Array = array_field(RAYS[0])
    highest: Array = array_field(RAYS[0])


@inner
def _pose_legs(field: Field, state: State) -> None:
    for index in range(4):
        leg = field.robot.legs[index]
        links = pose_leg(leg, vec(state.joint_position, 3 * index))
        hip = links.offset + leg.hip
        store(field.joints[index, 0], hip)
        store(field.joints[index, 1], hip + links.thigh)
        store(field.joints[index, 2], hip + links.thigh + links.calf)


@inner
def _is_own(field: Field, point: Vec3) -> bool:
    """Whether a point is on a leg, or on the trunk, which reaches as far beyond the hips."""
    radius, (x, y, _) = LEG_RADIUS * field.robot.scale.length, row(field.joints[1], 0)
    if point @ point > (DENSE * field.robot.scale.length) ** 2:
        return False
    if abs(point.x) < x + 2.4 * radius and abs(point.y) < y + radius and abs(point.z) < 2 * radius:
        return True
    for leg in range(4):
        for link in range(2):
            start = row(field.joints[leg], link)
            along, offset = row(field.joints[leg], link + 1) - start, point - start
            miss = offset - clamp(offset @ along / (along @ along), 0.0, 1.0) * along
            if miss @ miss < radius**2:
                return True
    return False


@inner
def _bearing(ray: Vec3) -> tuple[int, int]:
    """A ray's sector and ring. They are uneven, which saves two arctangents."""
    turn = 1 - ray.x / (abs(ray.x) + abs(ray.y) + 1e-9)
    turn = turn if ray.y >= 0 else 4 - turn
    rise = 1 + ray.z / (math.sqrt(ray.x**2 + ray.y**2) + abs(ray.z) + 1e-9)
    return min(int(turn * (RAYS[0] / 4)), RAYS[0] - 1), min(int(rise * (RAYS[1] / 2)), RAYS[1] - 1)


@kernel
def drop_points(
    memory: Records[Field], states: Records[State], points: Array, origin: Array
) -> float:
    """Sort a scan that was taken at `states[0]` into cells and rays.

    Returns the share of neighbouring cells that agree, which is small for noise; NaN if none.
    """
    field, state = memory[0], states[0]
    size, top, bottom = field.robot.scale.length, field.top, field.bottom
    _pose_legs(field, state)
    top.fill(-math.inf)
    field.nearest.fill(math.inf)
    for k in range(len(points)):
        point = row(points, k)
        distance = norm(point - origin)
        if not field.side < distance < 1e3 * field.side:
            continue
        sector, ring = _bearing(point - origin)
        own = _is_own(field, point)
        field.nearest[sector, ring] = min(field.nearest[sector, ring], -1.0 if own else distance)
        x, y, z = state.rotation @ point + state.position
        u, v = (x - field.corner[0]) / field.side, (y - field.corner[1]) / field.side
        if 0 <= u < CELLS and 0 <= v < CELLS and point.z < OVERHEAD * size and not own:
            i, j = int(u), int(v)
            bottom[i, j] = min(bottom[i, j], z) if top[i, j] > -math.inf else z
            top[i, j] = max(top[i, j], z)
    pairs = agreeing = 0.0
    for i in range(CELLS - 2):
        for j in range(CELLS - 2):
            if top[i, j] > -math.inf:
                for other in (top[i + 1, j], top[i, j + 1], top[i + 2, j], top[i, j + 2]):
                    pairs += other > -math.inf
                    agreeing += abs(other - top[i, j]) < STEP * size
    return agreeing / pairs if pairs else math.nan


@inner
def _is_stray(top: Array, i: int, j: int, reach: int, step: float) -> bool:
    """A true point has two neighbours at its height."""
    alike = 0
    for u in range(max(i - reach, 0), min(i + reach + 1, CELLS)):
        for v in range(max(j - reach, 0), min(j + reach + 1, CELLS)):
            alike += abs(top[u, v] - top[i, j]) < step
    return alike < 3


@inner
def _overshoot(field: Field, ray: Vec3) -> float:
    """By how many cells this scan's rays pass the end of `ray`, which is in the trunk's frame."""
    sector, ring = _bearing(ray)
    in_view = field.lowest[sector] <= ring <= field.highest[sector]
    return float(field.nearest[sector, ring] - norm(ray)) / field.side if in_view else 0.0


@inner
def _is_spike(height: Array, i: int, j: int, tall: float) -> bool:
    """Whether a cell stands alone, high above all around it."""
    beside = 0
    for u in range(max(i - 1, 0), min(i + 2, CELLS)):
        for v in range(max(j - 1, 0), min(j + 2, CELLS)):
            beside += height[u, v] > height[i, j] - tall
    return beside == 1


@inner
def _measure(field: Field, i: int, j: int, state: State, eye: Vec3) -> None:
    """A Kalman step, by the cell's lowest point unless something tall stands in it.

    So neither grass nor a denser cloud raises the ground. Only scans in a row may raise a cell, and
    what is tall stays until a ray has passed through it.
    """
    size, old = field.robot.scale.length, field.height[i, j]
    x, y = field.corner[0] + (i + 0.5) * field.side, field.corner[1] + (j + 0.5) * field.side
    distance = norm(Vec3(x, y, field.top[i, j]) - eye)
    reach = 1 + int(3.5 * RANGE_NOISE * distance / field.side)  # about the spacing of the rays
    height, noise = field.bottom[i, j], (RANGE_NOISE * distance) ** 2
    is_tall = field.top[i, j] - height > VEGETATION * size
    if is_tall and not _is_stray(field.top, i, j, reach, STEP * size):
        height = field.top[i, j]
    miss = height - old
    if abs(miss) < STEP * size:
        variance = field.variance[i, j] + (DRIFT * size) ** 2 * abs(state.time - field.stamp[i, j])
        gain = variance / (variance + noise)
        height, noise = old + gain * miss, gain * noise
    elif miss < 0:
        is_firm = miss < -VEGETATION * size and field.variance[i, j] < (SURE * size) ** 2
        if is_firm and _overshoot(field, (Vec3(x, y, old) - eye) @ state.rotation) <= 1:
            return
    elif height == field.top[i, j] and _is_stray(field.top, i, j, reach, STEP * size):
        return
    elif miss > 0:
        field.doubt[i, j] += 3 if miss > VEGETATION * size else 1
        if field.doubt[i, j] < 5:
            return
    field.height[i, j], field.variance[i, j] = height, noise
    field.stamp[i, j], field.doubt[i, j] = state.time, 0.0


@inner
def _clear(field: Field, i: int, j: int, ray: Vec3, state: State) -> None:
    """Forget a lone spike, and the ledge that noise leaves beyond an edge, if rays pass through."""
    size = field.robot.scale.length
    is_near, tall = ray @ ray < (DENSE * size) ** 2, VEGETATION * size
    is_tall = field.height[i, j] > state.ground_point[2] + tall
    if is_near or is_tall:
        beyond = _overshoot(field, ray @ state.rotation)
        is_unconfirmed = beyond > 1 or state.time - field.stamp[i, j] > 1.0
        is_spike = is_tall and is_unconfirmed and _is_spike(field.height, i, j, tall)
        if is_spike or (is_near and 6 < beyond < math.inf):
            field.height[i, j] = math.nan


@kernel
def fuse(memory: Records[Field], states: Records[State], origin: Array, lifetime: float) -> None:
    """Take in what `drop_points` has found, note what else was in view, and forget what is old."""
    field, state = memory[0], states[0]
    for sector in range(RAYS[0]):
        for ring in range(RAYS[1]):
            if 0 < field.nearest[sector, ring] < math.inf:
                field.lowest[sector] = min(field.lowest[sector], ring)
                field.highest[sector] = max(field.highest[sector], ring)
    eye = state.rotation @ vec(origin) + state.position
    floor, dense = state.ground_point[2] - field.robot.foot_radius, DENSE * field.robot.scale.length
    for i in range(CELLS):
        for j in range(CELLS):
            x, y = (
                field.corner[0] + (i + 0.5) * field.side,
                field.corner[1] + (j + 0.5) * field.side,
            )
            if field.top[i, j] > -math.inf:
                _measure(field, i, j, state, eye)
            elif not math.isnan(field.height[i, j]):
                _clear(field, i, j, (Vec3(x, y, field.height[i, j]) - eye), state)
            is_old = -math.inf < field.stamp[i, j] < state.time - lifetime
            # The camera cannot look again at what is underfoot.
            if is_old and math.hypot(x - state.position[0], y - state.position[1]) > 0.75 * dense:
                field.height[i, j], field.stamp[i, j] = math.nan, -math.inf
            if field.stamp[i, j] == -math.inf and (x - eye.x) ** 2 + (y - eye.y) ** 2 < dense**2:
                sector, ring = _bearing((Vec3(x, y, floor) - eye) @ state.rotation)
                in_view = field.lowest[sector] < ring < field.highest[sector]
                if (
                    in_view
                    and min(field.nearest[sector, ring - 1], field.nearest[sector, ring]) > 0
                ):
                    field.stamp[i, j] = state.time
