"""The ground: a plane, and the obstacles that the settings put on it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pendular_control.core.settings.sim import SimSettings

# These lengths are for a Go1.
START = 0.7  # m from the robot's origin to the first obstacle
WIDTH = 4.0  # m, of ramp and stairs
LANDING = 2.0  # m of level ground between going up and coming down
RAMP = 5.0  # m along the incline
STAIRS = 6
TREAD = 0.3  # m
BLOCK = 0.3  # m, the side of a piece of rubble
RUBBLE_ROWS, RUBBLE_COLUMNS = 16, 9
BANK = 0.9  # m between two gaps
BETWEEN_STONES, STONES_ASTRAY = 0.1, 0.02  # m; the second is the most, in each direction
CROSSING = 3.0  # m of stones
PIT = 1.0  # m, the depth of the floor under gaps and stones
SHORE = 5.0  # m of ground before and after them
_THICKNESS = 0.2  # m buried, so that a hard landing cannot pass through a thin block


class Block(NamedTuple):
    """A box, in the frame of a robot that starts at the origin and faces along x."""

    centre: tuple[float, ...]
    size: tuple[float, ...]  # whole edge lengths
    pitch: float = 0.0


def blocks(settings: SimSettings, rng: np.random.Generator, size: float = 1.0) -> Iterator[Block]:
    """Every obstacle, laid out for a robot `size` times a Go1. Different kinds simply overlap."""
    for (x, y, z), edges, pitch in _for_a_go1(settings, rng, size):
        centre = size * x + settings.terrain_shift, size * y, size * z
        yield Block(centre, tuple(size * edge for edge in edges), pitch)


def floor_height(settings: SimSettings, size: float = 1.0) -> float:
    """The z of the endless floor. The robot starts at zero."""
    return min(-PIT * size if settings.gap or settings.stone else 0.0, STAIRS * settings.stair_rise)


def _for_a_go1(settings: SimSettings, rng: np.random.Generator, size: float) -> Iterator[Block]:
    if settings.slope_deg:
        yield from _ramp(math.radians(settings.slope_deg))
    if settings.stair_rise < 0:
        yield from _stairs_down(-settings.stair_rise / size)
    if settings.stair_rise > 0:
        for step in range(STAIRS):
            length = LANDING + 2 * TREAD * (STAIRS - 1 - step)
            yield _slab(START + TREAD * step, length, (step + 1) * settings.stair_rise / size)
    if settings.rubble_height:
        tops = rng.uniform(0, settings.rubble_height / size, (RUBBLE_ROWS, RUBBLE_COLUMNS))
        for (row, column), top in np.ndenumerate(tops):
            y = BLOCK * (column - (RUBBLE_COLUMNS - 1) / 2)
            yield _slab(START + BLOCK * row, BLOCK, float(top), y, BLOCK)
    if settings.gap or settings.stone:
        yield from _over_a_pit(settings.gap / size, settings.stone / size, rng)


def _stairs_down(drop: float) -> Iterator[Block]:
    for step in range(STAIRS):
        length, height = SHORE + TREAD * step, (STAIRS - step) * drop
        (x, y, z), edges, _ = _slab(START - SHORE, length, height)
        yield Block((x, y, z - STAIRS * drop), edges)


def _over_a_pit(gap: float, stone: float, rng: np.random.Generator) -> Iterator[Block]:
    """The gaps, and after them the stones."""

    def pillar(start: float, length: float, top: float = 0.0, *across: float) -> Block:
        (x, y, z), edges, _ = _slab(start, length, top + PIT, *across)
        return Block((x, y, z - PIT), edges)

    yield pillar(START - SHORE, SHORE)
    edge, pitch = START, stone + BETWEEN_STONES
    for _ in range(3 if gap else 0):
        yield pillar(edge + gap, BANK)
        edge += gap + BANK
    for _ in range(round(CROSSING / pitch) if stone else 0):
        for column in np.arange(-2.5, 3):
            x, y, z = rng.uniform(-STONES_ASTRAY, STONES_ASTRAY, 3)
            yield pillar(edge + BETWEEN_STONES + x, stone, z, column * pitch + y, stone)
        edge += pitch
    yield pillar(edge + BETWEEN_STONES * bool(stone), SHORE)


def _slab(start: float, length: float, top: float, y: float = 0.0, width: float = WIDTH) -> Block:
    return Block((start + length / 2, y, (top - _THICKNESS) / 2), (length, width, top + _THICKNESS))


def _ramp(angle: float) -> Iterator[Block]:
    run, rise = RAMP * math.cos(angle), RAMP * math.sin(angle)
    yield _slab(START + run, LANDING, rise)
    middle = START + run + LANDING / 2
    # From the middle of the landing to the centre of an incline, half a thickness under its face.
    reach = (LANDING + run - _THICKNESS * math.sin(angle)) / 2
    height = (rise - _THICKNESS * math.cos(angle)) / 2
    for side in (-1, 1):
        yield Block((middle + side * reach, 0.0, height), (RAMP, WIDTH, _THICKNESS), side * angle)
