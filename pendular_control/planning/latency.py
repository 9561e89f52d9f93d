"""The robot as the planners' rigid body, at the moment when a new plan takes effect.

Two things stand between that and the `State`: the loop's delay, and the angular momentum of legs
that go round in cycles, which never turns the trunk.
"""

from __future__ import annotations

import math

import numpy as np

from pendular_control.core.compiled import kernel
from pendular_control.core.rotations import roll_pitch_yaw, turned
from pendular_control.core.types import Array, State
from pendular_control.core.vectors import (
    add,
    row,
    scale,
    solve,
    store,
    subtract,
    times,
    transposed_times,
    vector,
)
from pendular_control.planning.preview import Body
from pendular_control.planning.rigid_body import MOMENTUM, VELOCITY

MEMORY = 32  # plans, which covers the longest delay at the highest rate
SHORTEST_START = 0.005  # s; a shorter first interval says little about what a plan will do
CIRCULATION_TIME = 0.35  # s, about a stride
MODEL_ERROR = 0.15  # m/s²
TRUNK_SHARE = 0.27  # of the legs' passing momentum that is ignored too, for a steadier trunk


@kernel
def _remember(stamps: Array, rates: Array, time: float, knot_times: Array, motion: Array) -> None:
    """Put a plan's stamp, and its first acceleration and Ḣ, at the front."""
    for older in range(MEMORY - 1, 0, -1):
        stamps[older] = stamps[older - 1]
        store(rates[older, 0], row(rates[older - 1], 0))
        store(rates[older, 1], row(rates[older - 1], 1))
    stamps[0], knot = time, 1 if knot_times[1] > SHORTEST_START else 2
    for index, quantity in enumerate((VELOCITY, MOMENTUM)):
        change = subtract(row(motion[knot], quantity), row(motion[0], quantity))
        store(rates[0, index], scale(1 / knot_times[knot], change))


@kernel
def _advance(
    stamps: Array,
    rates: Array,
    circulation_body: Array,
    time: float,
    com: Array,
    velocity: Array,
    rotation: Array,
    rate_body: Array,
    momentum: Array,
    inertia: Array,
    latency: float,
    steadiness: float,
    dt: float,
    out: Array,
) -> None:
    """Write the centre of mass, its velocity, the attitude and H as the rows of `out`."""
    in_legs = subtract(vector(momentum), times(inertia, times(rotation, vector(rate_body))))
    news = subtract(transposed_times(rotation, in_legs), vector(circulation_body))
    store(
        circulation_body, add(vector(circulation_body), scale(dt / (CIRCULATION_TIME + dt), news))
    )
    ignored = add(vector(circulation_body), scale(TRUNK_SHARE * steadiness, news))
    turning = subtract(vector(momentum), times(rotation, ignored))

    new_velocity, new_turning, until = vector(velocity), turning, time
    for index in range(MEMORY):
        acting = max(until - max(stamps[index], time - latency), 0.0)
        new_velocity = add(new_velocity, scale(acting, row(rates[index], 0)))
        new_turning = add(new_turning, scale(acting, row(rates[index], 1)))
        until = stamps[index]
    turn = transposed_times(rotation, solve(inertia, scale(latency / 2, add(turning, new_turning))))
    store(out[0], add(vector(com), scale(latency / 2, add(vector(velocity), new_velocity))))
    store(out[1], new_velocity)
    store(out[2], vector(roll_pitch_yaw(turned(rotation, turn))))
    store(out[3], new_turning)


def _pull(state: State) -> Array:
    """The pull per kilogram, less the part that errors of the model would give too."""
    size = math.hypot(*state.pull.tolist()) + 1e-9
    return state.pull * (max(size / state.mass - MODEL_ERROR, 0.0) / size)


class Predictor:
    """Applies the forces that are already on their way to the robot."""

    def __init__(self) -> None:
        self._stamps, self._rates = np.full(MEMORY, -np.inf), np.zeros((MEMORY, 2, 3))
        self._circulation_body = np.zeros(3)

    def remember(self, time: float, knot_times: Array, motion: Array) -> None:
        """Note how the plan made at `time` starts."""
        _remember(self._stamps, self._rates, time, knot_times, motion)

    def body(self, state: State, latency: float, steadiness: float, dt: float) -> Body:
        """The robot `latency` seconds after `state`, which is `dt` after the last one."""
        rows = np.empty((4, 3))
        _advance(
            self._stamps,
            self._rates,
            self._circulation_body,
            state.time,
            state.com,
            state.com_velocity,
            state.rotation,
            state.angular_velocity_body,
            state.angular_momentum,
            state.inertia,
            latency,
            steadiness,
            dt,
            rows,
        )
        return Body(state.mass, state.inertia, rows[0], rows[1], rows[2], rows[3], _pull(state))
