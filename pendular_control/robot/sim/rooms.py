"""The scene `rooms`: three rooms, two doorways and two crates. docs/navigation.md has the plan."""

from __future__ import annotations

from collections.abc import Iterator

from pendular_control.robot.sim.terrain import Block

# In metres, for a Go1 that starts at the origin and faces along x.
_HEIGHT, _THICKNESS = 1.0, 0.1
# The ends of each wall's middle line: from x, to x, from y, to y.
_WALLS = (
    (-1.5, 6.5, -2.0, -2.0),
    (-1.5, 6.5, 5.0, 5.0),
    (-1.5, -1.5, -2.0, 5.0),
    (6.5, 6.5, -2.0, 5.0),
    (3.0, 3.0, -2.0, 0.3),
    (3.0, 3.0, 1.5, 2.0),
    (-1.5, 4.4, 2.0, 2.0),
    (5.6, 6.5, 2.0, 2.0),
)
_CRATES = ((5.7, 6.1, -1.6, -1.2), (1.8, 2.4, 3.2, 3.8))


def blocks(size: float) -> Iterator[Block]:
    """Laid out for a robot `size` times a Go1."""
    for x0, x1, y0, y1 in (*_WALLS, *_CRATES):
        centre = (x0 + x1) / 2, (y0 + y1) / 2, _HEIGHT / 2
        edges = x1 - x0 + _THICKNESS, y1 - y0 + _THICKNESS, _HEIGHT
        yield Block(tuple(size * x for x in centre), tuple(size * x for x in edges))
