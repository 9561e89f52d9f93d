"""A load on the trunk, as a correction to the bare robot's equations of motion."""

from __future__ import annotations

from pendular_control.core.constants import GRAVITY
from pendular_control.core.types import Array, State
from pendular_control.numerics.compiled import inner
from pendular_control.numerics.vectors import cross, norm, row, vec

GYRATION = 0.05  # m: a load is taken to be a compact box
FURTHEST = 0.3  # m; a moment with too little mass to explain it is a shifted centre of mass


@inner
def add_payload(mass_matrix: Array, bias: Array, state: State, attitude: Array, v: Array) -> None:
    """Add the state's payload to the M and h of this attitude and generalised velocity."""
    mass, moment, rate = state.payload, vec(state.payload_moment_body), vec(v, 3)
    own, per_kg = max(mass, 0.0) * GYRATION**2, 1 / max(mass, norm(moment) / FURTHEST, 1e-9)
    specific_force = cross(rate, vec(v)) + GRAVITY * row(attitude, 2)
    force = mass * specific_force + cross(rate, cross(rate, moment))
    torque = cross(moment, specific_force) + cross(
        rate, own * rate + per_kg * cross(moment, cross(rate, moment))
    )
    for i in range(3):
        bias[i] += force[i]
        bias[3 + i] += torque[i]
        mass_matrix[i, i] += mass
        mass_matrix[3 + i, 3 + i] += own + per_kg * (moment @ moment)
        for j in range(3):
            mass_matrix[3 + i, 3 + j] -= per_kg * moment[i] * moment[j]
        j, k = (i + 1) % 3, (i + 2) % 3
        for linear, angular, value in ((j, k, moment[i]), (k, j, -moment[i])):
            mass_matrix[linear, 3 + angular] += value
            mass_matrix[3 + angular, linear] += value
