"""A load on the trunk, as a correction to the bare robot's equations of motion."""

from __future__ import annotations

from pendular_control.core.compiled import kernel
from pendular_control.core.constants import GRAVITY
from pendular_control.core.types import Array
from pendular_control.core.vectors import add, cross, row, scale, vector

GYRATION = 0.05  # m: a load is taken to be a compact box


@kernel
def add_payload(
    mass_matrix: Array,
    bias: Array,
    mass: float,
    moment_body: Array,
    rotation: Array,
    velocity: Array,
) -> None:
    """Add a rigid body to M and h, given its mass and its first moment about the trunk origin.

    Of its offset, only the height counts towards its inertia.
    """
    moment, rate = vector(moment_body), vector(velocity[3:])
    own = max(mass, 0.0) * GYRATION**2
    raised = moment[2] ** 2 / max(mass, 1e-9)
    inertia = (own + raised, own + raised, own)
    specific_force = add(cross(rate, vector(velocity)), scale(GRAVITY, row(rotation, 2)))
    force = add(scale(mass, specific_force), cross(rate, cross(rate, moment)))
    spin = (inertia[0] * rate[0], inertia[1] * rate[1], inertia[2] * rate[2])
    torque = add(cross(moment, specific_force), cross(rate, spin))
    for i in range(3):
        bias[i] += force[i]
        bias[3 + i] += torque[i]
        mass_matrix[i, i] += mass
        mass_matrix[3 + i, 3 + i] += inertia[i]
        j, k = (i + 1) % 3, (i + 2) % 3
        for linear, angular, value in ((j, k, moment[i]), (k, j, -moment[i])):
            mass_matrix[linear, 3 + angular] += value
            mass_matrix[3 + angular, linear] += value
