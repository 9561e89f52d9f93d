"""The MPC's quadratic program, condensed: states are eliminated by rolling out each variable."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pendular_control.core.compiled import kernel
from pendular_control.core.cones import PYRAMID_FACES, limit_foot_force
from pendular_control.core.qp import UNBOUNDED
from pendular_control.core.types import Array
from pendular_control.core.vectors import add, cross, row, scale, store, subtract
from pendular_control.planning.gait import SPELLS
from pendular_control.planning.preview import Body, Preview
from pendular_control.planning.rigid_body import (
    ANGLES,
    COM,
    HDOT,
    MOMENTUM,
    VELOCITY,
    attitude_task,
    roll_out,
    turn_rate,
)

UNIT_INTERVAL = 0.04  # s of horizon that carry a cost of weight one
CENTIMETRE = 0.01  # the unit of foothold variables, which keeps them the size of the forces
ROWS = 16  # residuals per interval
TERMINAL = 0.04  # s of extra weight on the last knot


class Weights(NamedTuple):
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


@kernel
def _layout(spell: NDArray[np.int64], shift_bounds: Array) -> tuple[NDArray[np.int64], int, int]:
    """The first variable of each movable foothold (or −1), the count of forces, and the size."""
    forces = 0
    for k in range(len(spell)):
        for leg in range(4):
            forces += spell[k, leg] >= 0
    size, slots = 3 * forces, np.full((4, SPELLS), -1, dtype=np.int64)
    for k in range(len(spell)):
        for leg in range(4):
            index = spell[k, leg]
            if index <= 0 or slots[leg, index] >= 0:
                continue
            room = shift_bounds[leg, index]
            if max(room[0, 1] - room[0, 0], room[1, 1] - room[1, 0]) > 1e-3:
                slots[leg, index] = size
                size += 2
    return slots, forces, size


@kernel
def _residuals(
    states: Array,
    preview: Preview,
    maps: Array,
    yaw_rate: float,
    weights: Weights,
    scales: Array,
    first: int,
    affine: float,
    out: Array,
) -> None:
    """Weighted errors of a rollout. With `affine` zero, the targets are left out."""
    for k in range(first, len(maps)):
        after, at = states[k + 1], ROWS * k
        tilt = subtract(row(after, ANGLES), scale(affine, row(preview.roll_pitch_yaw, k + 1)))
        spin = subtract(turn_rate(maps[k], row(after, MOMENTUM)), (0.0, 0.0, affine * yaw_rate))
        drift = subtract(row(after, VELOCITY), scale(affine, row(preview.velocity, k + 1)))
        hdot = row(after, HDOT)
        task = attitude_task(
            preview.roll_pitch_yaw[k + 1, 2], tilt, spin, weights.attitude_gain, weights.spin_gain
        )
        for i in range(3):
            out[at + i] = hdot[i] * scales[at + i]
            out[at + 3 + i] = (hdot[i] - task[i]) * scales[at + 3 + i]
            out[at + 6 + i] = tilt[i] * scales[at + 6 + i]
            out[at + 9 + i] = spin[i] * scales[at + 9 + i]
            out[at + 12 + i] = drift[i] * scales[at + 12 + i]
        out[at + 15] = (after[COM, 2] - affine * preview.com[k + 1, 2]) * scales[at + 15]


@kernel
def _scales(times: Array, w: Weights) -> Array:
    """Square roots of the weights, in the order of `_residuals`."""
    count = len(times) - 1
    scales = np.empty(ROWS * count)
    running = (w.alpha, w.alpha, w.alpha, w.task, w.task, w.task)
    tracking = (w.roll_pitch, w.roll_pitch, w.yaw, w.spin, w.spin, w.spin)
    moving = (w.velocity, w.velocity, w.velocity, w.height)
    for k in range(count):
        share = (times[k + 1] - times[k]) / UNIT_INTERVAL
        at_knot = share + (TERMINAL / UNIT_INTERVAL if k == count - 1 else 0.0)
        for i in range(6):
            scales[ROWS * k + i] = math.sqrt(share * running[i])
            scales[ROWS * k + 6 + i] = math.sqrt(at_knot * tracking[i])
        for i in range(4):
            scales[ROWS * k + 12 + i] = math.sqrt(at_knot * moving[i])
    return scales


@kernel
def _add_least_squares(
    response: Array, first: NDArray[np.int64], hessian: Array, gradient: Array
) -> None:
    """Add ½ ‖Σ x_j response_j + response_last‖². Nothing responds before its `first` interval."""
    size = len(gradient)
    for i in range(size):
        for j in range(i, size + 1):
            total = 0.0
            # Unsigned indices spare the check for negative ones, so the loop vectorises.
            for r in range(np.uint64(ROWS * max(first[i], first[j])), np.uint64(response.shape[1])):
                total += response[i, r] * response[j, r]
            if j == size:
                gradient[i] += total
            else:
                hessian[i, j] += total
                hessian[j, i] = hessian[i, j]


@kernel
def build(
    body: Body,
    preview: Preview,
    maps: Array,
    axes: Array,
    yaw_rate: float,
    shift_bounds: Array,
    weights: Weights,
    friction: float,
    max_force: float,
) -> tuple[Array, Array, Array, Array, Array]:
    """The condensed QP. Its variables are stance forces in ground `axes`, then foothold shifts."""
    count, spell = len(maps), preview.spell
    slots, forces, size = _layout(spell, shift_bounds)
    hessian, gradient = np.zeros((size, size)), np.zeros(size)
    constraints = np.zeros((PYRAMID_FACES * forces, size))
    lower = np.full(size + len(constraints), -UNBOUNDED)
    upper = np.full(size + len(constraints), UNBOUNDED)
    response, first = np.zeros((size + 1, ROWS * count)), np.zeros(size + 1, dtype=np.int64)
    scales, states = _scales(preview.times, weights), np.empty((count + 1, 5, 3))
    force, moment = np.zeros((count, 3)), np.zeros((count, 3))

    j = 0
    for k in range(count):
        weight = weights.gamma * (preview.times[k + 1] - preview.times[k]) / UNIT_INTERVAL
        centre = scale(0.5, add(row(preview.com, k), row(preview.com, k + 1)))
        for leg in range(4):
            if spell[k, leg] < 0:
                continue
            limit_foot_force(
                constraints, lower, upper, PYRAMID_FACES * (j // 3), j, friction, max_force
            )
            for axis in range(3):
                store(force[k], row(axes, axis))
                store(
                    moment[k], cross(subtract(row(preview.feet[k], leg), centre), row(axes, axis))
                )
                roll_out(body, preview, maps, force, moment, k, 0.0, states)
                _residuals(states, preview, maps, yaw_rate, weights, scales, k, 0.0, response[j])
                first[j], hessian[j, j] = k, weight
                for i in range(3):
                    gradient[j] -= weight * axes[axis, i] * preview.foot_force[k, i]
                j += 1
        store(force[k], (0.0, 0.0, 0.0))
        store(moment[k], (0.0, 0.0, 0.0))
    roll_out(body, preview, maps, force, moment, 0, 1.0, states)
    _residuals(states, preview, maps, yaw_rate, weights, scales, 0, 1.0, response[size])

    for leg in range(4):
        for index in range(1, SPELLS):
            for axis in range(2 if slots[leg, index] >= 0 else 0):
                j, start = slots[leg, index] + axis, count
                for k in range(count - 1, -1, -1):
                    lever = CENTIMETRE if spell[k, leg] == index else 0.0
                    shift = scale(lever, row(axes, axis))
                    store(moment[k], cross(shift, row(preview.foot_force, k)))
                    start = k if lever else start
                roll_out(body, preview, maps, force, moment, start, 0.0, states)
                _residuals(
                    states, preview, maps, yaw_rate, weights, scales, start, 0.0, response[j]
                )
                first[j], hessian[j, j] = start, weights.foothold * CENTIMETRE**2
                lower[j] = shift_bounds[leg, index, axis, 0] / CENTIMETRE - 1e-3
                upper[j] = shift_bounds[leg, index, axis, 1] / CENTIMETRE + 1e-3
    _add_least_squares(response, first, hessian, gradient)
    return hessian, gradient, constraints, lower, upper


@kernel
def unpack(
    x: Array,
    body: Body,
    preview: Preview,
    maps: Array,
    axes: Array,
    shift_bounds: Array,
    places: Array,
) -> tuple[Array, Array]:
    """The forces and the predicted motion. Moves `places` and the preview's feet as chosen."""
    count, spell = len(maps), preview.spell
    slots = _layout(spell, shift_bounds)[0]
    shifts = np.zeros((4, SPELLS, 3))
    for leg in range(4):
        for index in range(1, SPELLS):
            j = slots[leg, index]
            for i in range(3 if j >= 0 else 0):
                shifts[leg, index, i] = CENTIMETRE * (x[j] * axes[0, i] + x[j + 1] * axes[1, i])
                places[leg, index, i] += shifts[leg, index, i]
    forces, net, moment = np.zeros((count, 4, 3)), np.zeros((count, 3)), np.zeros((count, 3))
    j = 0
    for k in range(count):
        centre = scale(0.5, add(row(preview.com, k), row(preview.com, k + 1)))
        for leg in range(4):
            if spell[k, leg] < 0:
                continue
            for i in range(3):
                forces[k, leg, i] = (
                    x[j] * axes[0, i] + x[j + 1] * axes[1, i] + x[j + 2] * axes[2, i]
                )
            j += 3
            f, foot = row(forces[k], leg), row(preview.feet[k], leg)
            shift = row(shifts[leg], spell[k, leg])
            turning = add(
                cross(subtract(foot, centre), f), cross(shift, row(preview.foot_force, k))
            )
            store(net[k], add(row(net, k), f))
            store(moment[k], add(row(moment, k), turning))
            store(preview.feet[k, leg], add(foot, shift))
    states = np.empty((count + 1, 5, 3))
    roll_out(body, preview, maps, net, moment, 0, 1.0, states)
    return forces, states
