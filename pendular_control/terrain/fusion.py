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

BEARINGS = 128  # sectors around the sensor, in which its field of view is learnt
# These lengths are for a Go1.
LEG_RADIUS = 0.05  # m around a thigh or a calf in which a point is taken to be that leg
OVERHEAD = 0.35  # m above the trunk, beyond which a point is not in the way
FARTHEST = 20.0  # m
DENSE = 0.8  # m from the sensor within which rays are so close that a cell with none is hidden
RANGE_NOISE = 0.01  # share of the range
RAY_SPACING = 0.035  # rad within which a true point has a neighbour
SURE = 0.015  # m, the largest standard deviation of a height that is trusted
DRIFT = 0.02  # m/√s by which odometry's height wanders
UNDERFOOT = 0.6  # m around the trunk, where the camera cannot look again, so nothing is forgotten

_GRID = (CELLS, CELLS)


class Field(Record):
    robot: Robot
    corner: Array = array_field(2)
    side: float
    height: Array = array_field(CELLS, CELLS)  # NaN where nothing has been measured
    variance: Array = array_field(CELLS, CELLS)
    stamp: Array = array_field(
        CELLS, CELLS
    )  # when it was last measured or, with no height, in view; else −∞
    top: Array = array_field(CELLS, CELLS)  # the highest point of the present scan, or −∞
    joints: Array = array_field(4, 3, 3)  # each leg's hip, knee and foot in the trunk
    lowest: Array = array_field(
        BEARINGS
    )  # the least and the greatest gradient of a ray that ever came back
    highest: Array = array_field(BEARINGS)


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
def _on_a_leg(field: Field, point: Vec3) -> bool:
    radius = LEG_RADIUS * field.robot.scale.length
    for leg in range(4):
        for link in range(2):
            start = row(field.joints[leg], link)
            along, offset = row(field.joints[leg], link + 1) - start, point - start
            miss = offset - clamp(offset @ along / (along @ along), 0.0, 1.0) * along
            if miss @ miss < radius**2:
                return True
    return False


@inner
def _is_of_use(field: Field, point: Vec3, origin: Array) -> bool:
    size = field.robot.scale.length
    if not (point.z < OVERHEAD * size and field.side < norm(point - origin) < FARTHEST * size):
        return False
    return not (point @ point < (UNDERFOOT * size) ** 2 and _on_a_leg(field, point))


@inner
def _bearing(ray: Vec3) -> tuple[int, float]:
    """A ray's sector and its gradient. The sectors are uneven, which saves an arctangent."""
    turn = 1 - ray.x / (abs(ray.x) + abs(ray.y) + 1e-9)
    turn = turn if ray.y >= 0 else 4 - turn
    sector = min(int(turn * (BEARINGS / 4)), BEARINGS - 1)
    return sector, ray.z / math.sqrt(ray.x**2 + ray.y**2 + 1e-9)


@kernel
def drop_points(
    memory: Records[Field], states: Records[State], points: Array, origin: Array
) -> float:
    """Find each cell's highest point, in a scan taken at `states[0]`.

    Returns the share of neighbouring cells that agree, which is small for noise; NaN if none.
    """
    field, state = memory[0], states[0]
    size, top = field.robot.scale.length, field.top
    _pose_legs(field, state)
    for i in range(CELLS):
        for j in range(CELLS):
            top[i, j] = -math.inf
    for k in range(len(points)):
        point = row(points, k)
        if not _is_of_use(field, point, origin):
            continue
        x, y, z = state.rotation @ point + state.position
        u, v = (x - field.corner[0]) / field.side, (y - field.corner[1]) / field.side
        if 0 <= u < CELLS and 0 <= v < CELLS:
            top[int(u), int(v)] = max(top[int(u), int(v)], z)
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
def _measure(field: Field, i: int, j: int, distance: float, time: float) -> None:
    """A Kalman step. A height far from the old one casts doubt on it, and a second replaces it."""
    size, reach = field.robot.scale.length, 1 + int(RAY_SPACING * distance / field.side)
    miss, noise = field.top[i, j] - field.height[i, j], (RANGE_NOISE * distance) ** 2
    if abs(miss) < STEP * size:
        variance = field.variance[i, j] + (DRIFT * size) ** 2 * abs(time - field.stamp[i, j])
        gain = variance / (variance + noise)
        field.height[i, j] += gain * miss
        field.variance[i, j] = gain * noise
    elif _is_stray(field.top, i, j, reach, STEP * size):
        return
    elif miss > 0 and field.variance[i, j] < (SURE * size) ** 2:
        field.variance[i, j] = miss**2
    else:
        field.height[i, j], field.variance[i, j] = field.top[i, j], noise
    field.stamp[i, j] = time


@kernel
def fuse(
    memory: Records[Field], states: Records[State], points: Array, origin: Array, lifetime: float
) -> None:
    """Take in what `drop_points` has found, note what else was in view, and forget what is old."""
    field, state = memory[0], states[0]
    for k in range(len(points)):
        if _is_of_use(field, row(points, k), origin):
            sector, gradient = _bearing(row(points, k) - origin)
            field.lowest[sector] = min(field.lowest[sector], gradient)
            field.highest[sector] = max(field.highest[sector], gradient)
    eye = state.rotation @ vec(origin) + state.position
    floor, dense = state.ground_point[2] - field.robot.foot_radius, DENSE * field.robot.scale.length
    for i in range(CELLS):
        for j in range(CELLS):
            x, y = (
                field.corner[0] + (i + 0.5) * field.side,
                field.corner[1] + (j + 0.5) * field.side,
            )
            if field.top[i, j] > -math.inf:
                _measure(field, i, j, norm(Vec3(x, y, field.top[i, j]) - eye), state.time)
            if -math.inf < field.stamp[i, j] < state.time - lifetime:
                away = math.hypot(x - state.position[0], y - state.position[1])
                if away > UNDERFOOT * field.robot.scale.length:
                    field.height[i, j], field.stamp[i, j] = math.nan, -math.inf
            if field.stamp[i, j] == -math.inf and (x - eye.x) ** 2 + (y - eye.y) ** 2 < dense**2:
                sector, gradient = _bearing((Vec3(x, y, floor) - eye) @ state.rotation)
                if field.lowest[sector] < gradient < field.highest[sector]:
                    field.stamp[i, j] = state.time
