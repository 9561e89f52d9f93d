"""The robot as the planners' rigid body, at the moment when a new plan takes effect.

Two things stand between that and the `State`: the loop's delay, and the angular momentum of legs
that go round in cycles, which never turns the trunk.
"""

from __future__ import annotations

import numpy as np

from pendular_control.core.plan import Plan
from pendular_control.core.records import Record, Records, array_field
from pendular_control.core.reference import Body
from pendular_control.core.types import Array, State
from pendular_control.numerics.compiled import copy_into, kernel
from pendular_control.numerics.rotations import roll_pitch_yaw, turned
from pendular_control.numerics.vectors import norm, row, solve, store, vec

KEPT = 32  # plans, which covers the longest delay at the highest rate
SHORTEST_START = 0.005  # s; a shorter first interval says little about what a plan will do
CIRCULATION_TIME = 0.35  # s, about a stride
MODEL_ERROR = 0.15  # m/s² of pull that errors of the model would give too
TRUNK_SHARE = 0.27  # of the legs' passing momentum that is ignored too, for a steadier trunk


class _Past(Record):
    """The newest plan is first."""

    stamps: Array = array_field(KEPT)
    acceleration: Array = array_field(KEPT, 3)
    hdot: Array = array_field(KEPT, 3)
    circulation_body: Array = array_field(3)
    pace: float


@kernel
def _remember(memory: Records[_Past], plans: Records[Plan]) -> None:
    past, plan = memory[0], plans[0]
    for older in range(KEPT - 1, 0, -1):
        past.stamps[older] = past.stamps[older - 1]
        store(past.acceleration[older], row(past.acceleration, older - 1))
        store(past.hdot[older], row(past.hdot, older - 1))
    knot = 1 if plan.knot_times[1] - plan.knot_times[0] > SHORTEST_START else 2
    past.stamps[0], span = plan.time, max(plan.knot_times[knot] - plan.knot_times[0], 1e-9)
    store(past.acceleration[0], (row(plan.com_velocity, knot) - row(plan.com_velocity, 0)) / span)
    store(past.hdot[0], (row(plan.angular_momentum, knot) - row(plan.angular_momentum, 0)) / span)


@kernel
def _advance(
    memory: Records[_Past],
    states: Records[State],
    latency: float,
    steadiness: float,
    dt: float,
    out: Records[Body],
) -> None:
    past, state, body = memory[0], states[0], out[0]
    rotation, velocity, pull = state.rotation, vec(state.com_velocity), vec(state.pull) / state.mass
    in_legs = state.angular_momentum - state.inertia @ (rotation @ vec(state.angular_velocity_body))
    news = in_legs @ rotation - past.circulation_body
    store(
        past.circulation_body,
        past.circulation_body + dt / (CIRCULATION_TIME * past.pace + dt) * news,
    )
    turning = state.angular_momentum - rotation @ (
        past.circulation_body + TRUNK_SHARE * steadiness * news
    )

    new_velocity, new_turning, until = velocity, turning, state.time
    for index in range(KEPT):
        acting = max(until - max(past.stamps[index], state.time - latency), 0.0)
        new_velocity += acting * row(past.acceleration, index)
        new_turning += acting * row(past.hdot, index)
        until = past.stamps[index]
    turn = solve(state.inertia, latency / 2 * (turning + new_turning)) @ rotation
    body.mass = state.mass
    copy_into(body.inertia, state.inertia)
    store(body.com, state.com + latency / 2 * (velocity + new_velocity))
    store(body.velocity, new_velocity)
    store(body.roll_pitch_yaw, roll_pitch_yaw(turned(rotation, turn)))
    store(body.momentum, new_turning)
    store(body.pull, max(1 - MODEL_ERROR / (norm(pull) + 1e-9), 0.0) * pull)


class Predictor:
    """Applies the forces that are already on their way to the robot."""

    def __init__(self, pace: float) -> None:
        self._past = _Past.new()
        self._past[0].stamps[:], self._past[0].pace = -np.inf, pace

    def remember(self, plan: Plan) -> None:
        """Note how a plan starts."""
        _remember(self._past, plan.record)

    def body(self, state: State, latency: float, steadiness: float, dt: float) -> Body:
        """The robot `latency` seconds after `state`, which is `dt` after the last one."""
        body = Body.blank()
        _advance(self._past, state.record, latency, steadiness, dt, body.record)
        return body
