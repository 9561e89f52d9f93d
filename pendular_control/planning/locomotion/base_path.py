"""The path that the body should take, and its samples on a grid in time."""

from __future__ import annotations

import cmath
import math

from pendular_control.core.constants import GRAVITY
from pendular_control.core.plan import PLAN_INTERVALS
from pendular_control.core.records import Record
from pendular_control.core.reference import SPELLS, Reference
from pendular_control.core.types import Array
from pendular_control.numerics.compiled import inner, outlined
from pendular_control.numerics.vectors import Vec3, clamp, store
from pendular_control.terrain.footprints import dot

SAME_INSTANT = 0.003  # s within which contact switches share a knot


class Path(Record):
    """Planar vectors are complex numbers, in `odom` unless named otherwise."""

    position: complex
    velocity_heading: complex
    acceleration_heading: complex
    surplus: complex  # actual minus intended velocity
    decay: float  # s in which that is expected to die away
    pull: complex  # m/s² that a steady force on the trunk adds to gravity
    slope: complex  # the gradient of the virtual floor
    ground: float  # its height below `position`
    height: float  # of the centre of mass above it
    yaw: float  # actual
    yaw_rate: float
    yaw_lead: float  # intended minus actual yaw
    roll: float
    pitch: float


@inner
def between(value: float, start: float, end: float) -> float:
    """How far the size of `value` has come from `start` to `end`, from 0 to 1."""
    return clamp((abs(value) - start) / (end - start), 0.0, 1.0)


@outlined
def path_at(path: Path, time: float) -> tuple[complex, complex, complex]:
    """Expected position, intended velocity, and the level acceleration that the feet must give."""
    fading = math.exp(-time / path.decay)
    mean_velocity = path.velocity_heading + path.acceleration_heading * (time / 2)
    travel = mean_velocity * time * cmath.rect(1.0, path.yaw + path.yaw_rate * time / 2)
    position = path.position + travel + path.surplus * path.decay * (1 - fading)
    heading = cmath.rect(1.0, path.yaw + path.yaw_rate * time)
    velocity = (path.velocity_heading + path.acceleration_heading * time) * heading
    acceleration = path.acceleration_heading * heading + 1j * path.yaw_rate * velocity
    return position, velocity, acceleration - path.pull - path.surplus * (fading / path.decay)


@inner
def lay_grid(reference: Reference, starts: Array, ends: Array, count: int, usual: float) -> None:
    """Put at most `count` intervals on the stance phases, with a knot at each switch.

    More than two feet get a coarser grid than the `usual` seconds, so that the QP keeps its size.
    """
    times, forces = reference.times, 0
    for k in range(count):
        now = times[k] + (SAME_INSTANT if k else 1e-4)
        switch, feet = math.inf, 0
        for leg in range(4):
            reference.spell[k, leg] = -1
            for index in range(SPELLS):
                if starts[leg, index] > now:
                    switch = min(switch, starts[leg, index])
                elif ends[leg, index] > now:
                    switch = min(switch, ends[leg, index])
                    reference.spell[k, leg] = index
                    feet += 1
        forces += feet
        if k >= PLAN_INTERVALS and forces > 2 * count + 2:
            return
        gap = min(switch - times[k], 1.0)
        times[k + 1] = times[k] + gap / max(round(gap / (usual * max(1.0, feet / 2.4))), 1)
        reference.count = k + 1


@inner
def _feet_down(reference: Reference, k: int) -> int:
    count = 0
    for leg in range(4):
        count += reference.spell[k, leg] >= 0
    return count


@inner
def sample_path(reference: Reference, path: Path, mass: float) -> None:
    """Fill in the body's target on the reference's grid, and the force that it needs."""
    times, count, supported = reference.times, int(reference.count), 1e-9
    reference.heading, reference.yaw_rate = path.yaw, path.yaw_rate
    for k in range(count + 1):
        position, velocity, _ = path_at(path, times[k])
        height = path.ground + dot(path.slope, position - path.position) + path.height
        store(reference.com[k], Vec3(position.real, position.imag, height))
        store(reference.velocity[k], Vec3(velocity.real, velocity.imag, dot(path.slope, velocity)))
        yaw = path.yaw + path.yaw_lead + path.yaw_rate * times[k]
        store(reference.roll_pitch_yaw[k], Vec3(path.roll, path.pitch, yaw))
    for k in range(count):
        supported += (times[k + 1] - times[k]) * min(_feet_down(reference, k), 1)
    for k in range(count):
        if _feet_down(reference, k):  # what is missed in flight is made up on the ground
            share = mass * min(times[count] / supported, 3.0) / _feet_down(reference, k)
            level = path_at(path, (times[k] + times[k + 1]) / 2)[2]
            store(reference.even_force[k], share * Vec3(level.real, level.imag, GRAVITY))
