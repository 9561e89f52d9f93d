"""The motion that both planners aim at: a nominal path, footholds, and a grid in time."""

from __future__ import annotations

import cmath
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pendular_control.core.compiled import kernel
from pendular_control.core.constants import GRAVITY
from pendular_control.core.plan import PLAN_INTERVALS
from pendular_control.core.types import Array
from pendular_control.core.vectors import row, store
from pendular_control.planning.gait import SPELLS

SURPLUS_DECAY = 0.35  # s in which a velocity error is expected to die away
SAME_INSTANT = 0.003  # s within which contact switches share a knot
FORCES_PER_INTERVAL = 2  # on average; more feet get a coarser grid, so the QP keeps its size


class Body(NamedTuple):
    """The robot as one rigid body, at the moment when the plan takes effect."""

    mass: float
    inertia: Array
    com: Array
    velocity: Array
    roll_pitch_yaw: Array
    momentum: Array
    pull: Array  # m/s² that a steady force on the trunk adds to gravity


class Path(NamedTuple):
    """The intended motion. Planar vectors are complex numbers, in `odom` unless named otherwise."""

    position: complex
    velocity_heading: complex
    acceleration_heading: complex
    surplus: complex  # actual minus intended velocity
    yaw: float  # actual
    yaw_rate: float
    yaw_lead: float  # intended minus actual yaw
    roll: float
    pitch: float
    ground: float  # height of the feet's plane below `position`
    slope: complex  # its gradient
    height: float  # of the centre of mass above that plane
    pull: complex  # m/s² that a steady force on the trunk adds to gravity


class Preview(NamedTuple):
    """The path on a grid of N intervals whose knots fall on the contact switches."""

    times: Array  # (N + 1,)
    spell: NDArray[np.int64]  # (N, 4) which spell of contact each foot is in, or −1
    feet: Array  # (N, 4, 3)
    com: Array  # (N + 1, 3)
    velocity: Array  # (N + 1, 3)
    roll_pitch_yaw: Array  # (N + 1, 3)
    foot_force: Array  # (N, 3) an even share of the force that the path needs


@kernel
def path_at(path: Path, time: float) -> tuple[complex, complex, complex]:
    """Expected position, intended velocity, and the level acceleration that the feet must give."""
    fading = math.exp(-time / SURPLUS_DECAY)
    mean_velocity = path.velocity_heading + path.acceleration_heading * (time / 2)
    travel = mean_velocity * time * cmath.rect(1.0, path.yaw + path.yaw_rate * time / 2)
    position = path.position + travel + path.surplus * SURPLUS_DECAY * (1 - fading)
    heading = cmath.rect(1.0, path.yaw + path.yaw_rate * time)
    velocity = (path.velocity_heading + path.acceleration_heading * time) * heading
    acceleration = path.acceleration_heading * heading + 1j * path.yaw_rate * velocity
    return position, velocity, acceleration - path.pull - path.surplus * (fading / SURPLUS_DECAY)


@kernel
def ground_at(path: Path, position: complex) -> float:
    return path.ground + (path.slope.conjugate() * (position - path.position)).real


@kernel
def _grid(
    starts: Array, ends: Array, count: int, step: float
) -> tuple[Array, NDArray[np.int64], int]:
    times, spell = np.zeros(count + 1), np.full((count, 4), -1, dtype=np.int64)
    forces = 0
    for k in range(count):
        now = times[k] + (SAME_INSTANT if k else 1e-4)
        switch, feet = math.inf, 0
        for leg in range(4):
            for index in range(SPELLS):
                if starts[leg, index] > now:
                    switch = min(switch, starts[leg, index])
                elif ends[leg, index] > now:
                    switch = min(switch, ends[leg, index])
                    spell[k, leg] = index
                    feet += 1
        forces += feet
        if k >= PLAN_INTERVALS and forces > FORCES_PER_INTERVAL * count + 2:
            return times, spell, k
        gap = min(switch - times[k], 1.0)
        times[k + 1] = times[k] + gap / max(round(gap / (step * max(1.0, feet / 2.4))), 1)
    return times, spell, count


@kernel
def make_preview(
    path: Path,
    starts: Array,
    ends: Array,
    places: Array,
    mass: float,
    count: int,
    step: float,
) -> Preview:
    """Sample the path on at most `count` intervals of about `step` seconds."""
    times, spell, count = _grid(starts, ends, count, step)
    com, velocity = np.empty((count + 1, 3)), np.empty((count + 1, 3))
    angles = np.empty((count + 1, 3))
    for k in range(count + 1):
        position, planar, _ = path_at(path, times[k])
        climb = (path.slope.conjugate() * planar).real
        store(com[k], (position.real, position.imag, ground_at(path, position) + path.height))
        store(velocity[k], (planar.real, planar.imag, climb))
        yaw = path.yaw + path.yaw_lead + path.yaw_rate * times[k]
        store(angles[k], (path.roll, path.pitch, yaw))

    feet, loaded, supported = np.zeros((count, 4, 3)), np.zeros(count), 1e-9
    for k in range(count):
        for leg in range(4):
            if spell[k, leg] >= 0:
                store(feet[k, leg], row(places[leg], spell[k, leg]))
                loaded[k] += 1
        supported += (times[k + 1] - times[k]) * min(loaded[k], 1.0)
    force = np.zeros((count, 3))
    for k in range(count):
        if loaded[k]:  # what is missed in flight is made up on the ground
            share = mass * min(times[count] / supported, 3.0) / loaded[k]
            planar = path_at(path, (times[k] + times[k + 1]) / 2)[2]
            store(force[k], (share * planar.real, share * planar.imag, share * GRAVITY))
    return Preview(times[: count + 1], spell[:count], feet, com, velocity, angles, force)
