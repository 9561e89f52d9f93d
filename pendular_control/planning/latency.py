"""The robot as the planners' rigid body, at the moment when a new plan takes effect.

Two things stand between that and the `State`: the loop's delay, and the angular momentum of legs
that go round in cycles, which never turns the trunk.
"""

from __future__ import annotations

from collections import deque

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

MEMORY = 32  # plans, which covers the longest delay at the highest rate
CIRCULATION_TIME = 0.35  # s, about a stride
TRUNK_SHARE = 0.27  # of the legs' passing momentum that is ignored too, for a steadier trunk


@kernel
def _advance(
    com: Array,
    velocity: Array,
    rotation: Array,
    momentum: Array,
    inertia: Array,
    rate_body: Array,
    circulation_body: Array,
    blend: float,
    trunk_share: float,
    change: Array,
    latency: float,
) -> tuple[Array, Array, Array, Array]:
    new_com, new_velocity, new_momentum = np.empty(3), np.empty(3), np.empty(3)
    in_legs = subtract(vector(momentum), times(inertia, times(rotation, vector(rate_body))))
    news = subtract(transposed_times(rotation, in_legs), vector(circulation_body))
    store(circulation_body, add(vector(circulation_body), scale(blend, news)))
    ignored = add(vector(circulation_body), scale(trunk_share, news))
    turning = subtract(vector(momentum), times(rotation, ignored))
    store(new_velocity, add(vector(velocity), row(change, 0)))
    store(new_momentum, add(turning, row(change, 1)))
    travel = scale(latency / 2, add(vector(velocity), vector(new_velocity)))
    store(new_com, add(vector(com), travel))
    turn = solve(inertia, scale(latency / 2, add(turning, vector(new_momentum))))
    angles = roll_pitch_yaw(turned(rotation, transposed_times(rotation, turn)))
    return new_com, new_velocity, angles, new_momentum


class Predictor:
    """Applies the forces that are already on their way to the robot."""

    def __init__(self) -> None:
        self._sent: deque[tuple[float, Array]] = deque(maxlen=MEMORY)
        self.circulation_body = np.zeros(3)

    def remember(self, time: float, rates: Array) -> None:
        """Note the acceleration and Ḣ, as rows, that the plan made at `time` starts with."""
        self._sent.appendleft((time, rates))

    def body(self, state: State, latency: float, steadiness: float, dt: float) -> Body:
        """The robot `latency` seconds after `state`."""
        change, until, since = np.zeros((2, 3)), state.time, state.time - latency
        for time, rates in self._sent:
            change += (until - max(time, since)) * rates
            until = time
            if time <= since:
                break
        com, velocity, angles, momentum = _advance(
            state.com,
            state.com_velocity,
            state.rotation,
            state.angular_momentum,
            state.inertia,
            state.angular_velocity_body,
            self.circulation_body,
            dt / (CIRCULATION_TIME + dt),
            TRUNK_SHARE * steadiness,
            change,
            latency,
        )
        return Body(state.mass, state.inertia, com, velocity, angles, momentum)
