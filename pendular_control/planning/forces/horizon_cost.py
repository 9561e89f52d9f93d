"""The MPC's cost on the body's motion, and its Hessian and gradient by the variables.

One sweep forwards rolls a motion out, and one backwards gives the cost's slope by every interval's
net force and moment. The cost is quadratic. So for the motion with all variables at zero that is
the gradient, and for the response to one unit of a variable it is a column of the Hessian. A sweep
takes `WIDTH` such motions at once.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pendular_control.core.records import Record
from pendular_control.core.reference import Reference
from pendular_control.core.types import Array
from pendular_control.numerics.compiled import inner
from pendular_control.numerics.lanes import WIDTH, Lanes, read_lanes, write_lanes
from pendular_control.numerics.qp import QuadraticProgram
from pendular_control.numerics.vectors import UP, Vec3, row
from pendular_control.planning.forces.rigid_body import (
    Knot,
    Model,
    advance,
    attitude_task,
    first_knot,
    pull_back,
)

UNIT_INTERVAL = 0.04  # s of horizon that carry a cost of weight one; the last knot has one more
# Among steps the height's target is a guess, and a trunk that is forced to it leaves feet hanging.
ROUGH_HEIGHT, ROUGH_VELOCITY = 0.33, 1.8  # factors on those two weights
# A sweep keeps these rows for each interval: a wrench, and the slopes by a `Knot`'s five vectors.
FORCE, MOMENT, WRENCH_ROWS = 0, 3, 6
BY_COM, BY_VELOCITY, BY_ANGLES, BY_MOMENTUM, BY_HDOT, KNOT_ROWS = range(0, 18, 3)


class Weights(Record):
    alpha: float
    task: float
    gamma: float
    roll_pitch: float
    yaw: float
    height: float
    velocity: float
    spin: float
    foothold: float
    attitude_gain: float
    spin_gain: float
    max_force: float
    pace: float  # the robot's scale of time


class Pushes(NamedTuple):
    """What the variables do. Each entry is one unit of one variable, in one interval."""

    variable: NDArray[np.int64]
    interval: NDArray[np.int64]
    wrench: Array  # the net force, then its moment


@inner
def interval_share(reference: Reference, w: Weights, k: int) -> float:
    """How much an interval's costs count."""
    return (reference.times[k + 1] - reference.times[k]) / (UNIT_INTERVAL * w.pace)


@inner
def _slopes(model: Model, w: Weights, k: int, end: Knot, affine: Lanes) -> Knot:
    """The slopes of an interval's cost by its last knot. Zero `affine` leaves the targets out."""
    reference, to_rates, heading = model.reference[0], model.to_rates[k], model.heading[k]
    running = interval_share(reference, w, k)
    at_knot = running + (k == len(model.support) - 1)
    tilt = end.angles - affine * row(reference.roll_pitch_yaw, k + 1)
    turning = reference.yaw_rate * UP + row(reference.spin, k + 1)
    spin = to_rates @ end.momentum - affine * turning
    feedback = attitude_task(tilt, spin, w.attitude_gain, w.spin_gain)
    miss = (end.hdot - affine * row(reference.hdot_task, k)) @ heading - feedback
    by_miss = running * w.task * miss
    height = w.height * (1 + reference.roughness * (ROUGH_HEIGHT - 1))
    velocity = w.velocity * (1 + reference.roughness * (ROUGH_VELOCITY - 1))
    return Knot(
        at_knot * height * (end.com.z - affine * reference.com[k + 1, 2]) * UP,
        at_knot * velocity * (end.velocity - affine * row(reference.velocity, k + 1)),
        at_knot * Vec3(w.roll_pitch, w.roll_pitch, w.yaw) * tilt + w.attitude_gain * by_miss,
        (at_knot * w.spin * spin + w.spin_gain * by_miss) @ to_rates,
        running * w.alpha * end.hdot + heading @ by_miss,
    )


@inner
def _read(rows: Array, first: int) -> Vec3:
    return Vec3(
        read_lanes(rows, first, 0), read_lanes(rows, first + 1, 0), read_lanes(rows, first + 2, 0)
    )


@inner
def _write(rows: Array, first: int, vector: Vec3) -> None:
    write_lanes(rows, first, 0, vector.x)
    write_lanes(rows, first + 1, 0, vector.y)
    write_lanes(rows, first + 2, 0, vector.z)


@inner
def _sweep(model: Model, w: Weights, affine: Lanes, wrenches: Array, kept: Array) -> None:
    """Replace `wrenches`, six rows for each interval, by the whole cost's slopes by them."""
    count, knot = len(model.support), first_knot(model, affine)
    for k in range(count):
        wrench = WRENCH_ROWS * k
        force, moment = _read(wrenches, wrench + FORCE), _read(wrenches, wrench + MOMENT)
        knot = advance(model, k, knot, force, moment, affine)
        for part, slope in enumerate(_slopes(model, w, k, knot, affine)):
            _write(kept, KNOT_ROWS * k + 3 * part, slope)
    later = first_knot(model, 0.0 * affine)
    for k in range(count - 1, -1, -1):
        wrench, first = WRENCH_ROWS * k, KNOT_ROWS * k
        slopes = Knot(
            _read(kept, first + BY_COM) + later.com,
            _read(kept, first + BY_VELOCITY) + later.velocity,
            _read(kept, first + BY_ANGLES) + later.angles,
            _read(kept, first + BY_MOMENTUM) + later.momentum,
            _read(kept, first + BY_HDOT),
        )
        later, by_force, by_moment = pull_back(model, k, slopes)
        _write(wrenches, wrench + FORCE, by_force)
        _write(wrenches, wrench + MOMENT, by_moment)


@inner
def add_motion_cost(problem: QuadraticProgram, model: Model, w: Weights, pushes: Pushes) -> None:
    """All of the cost that depends on the motion. The gradient is taken as one more column."""
    size, count = len(problem.gradient), len(model.support)
    kept = np.empty((KNOT_ROWS * count, WIDTH))
    for left in range(0, size + 1, WIDTH):
        wrenches, columns = np.zeros((WRENCH_ROWS * count, WIDTH)), np.zeros((size, WIDTH))
        affine, used = np.zeros((1, WIDTH)), min(size - left, WIDTH)
        if used < WIDTH:
            affine[0, used] = 1.0
        for n in range(len(pushes.variable)):
            lane, first = pushes.variable[n] - left, WRENCH_ROWS * pushes.interval[n]
            if 0 <= lane < WIDTH:
                for i in range(WRENCH_ROWS):
                    wrenches[first + i, lane] = pushes.wrench[n, i]
        _sweep(model, w, read_lanes(affine, 0, 0), wrenches, kept)
        for n in range(len(pushes.variable)):
            j, first = pushes.variable[n], WRENCH_ROWS * pushes.interval[n]
            total = read_lanes(columns, j, 0)
            for i in range(WRENCH_ROWS):
                total = total + pushes.wrench[n, i] * read_lanes(wrenches, first + i, 0)
            write_lanes(columns, j, 0, total)
        for j in range(size):
            if used == WIDTH:
                total = read_lanes(problem.hessian, j, left) + read_lanes(columns, j, 0)
                write_lanes(problem.hessian, j, left, total)
            else:
                for lane in range(used):
                    problem.hessian[j, left + lane] += columns[j, lane]
                problem.gradient[j] += columns[j, used]
