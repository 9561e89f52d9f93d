"""Steps as the feet have found them: where they stood, and what they struck.

Along a foot's track, two footprints at different levels have an edge somewhere between them, and a
riser that was struck fixes it. Stairs repeat, so one more edge is guessed beyond the last.
"""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from pendular_control.core.records import Record, array_field
from pendular_control.core.types import Array
from pendular_control.numerics.compiled import inner
from pendular_control.numerics.vectors import Vec3, norm, row, store

# These lengths are for a Go1, but for the tread.
KEPT = 64  # footprints, which cover the robot's length at any speed
KEPT_RISERS = 6
APART = 0.02  # m from a leg's last footprint at which a new one is kept
STEP = 0.04  # m between two levels that makes an edge
STAIR = 0.07  # m of an edge after which another is expected
TRACK, BESIDE = 0.12, 0.4  # m to the side of a foot's own track, and of the one next to it
VIEW = 1.0  # m before and behind a foot
LEDGE = 0.1  # m; a shorter level is a foot that hung on its shin, not a tread
TREAD, TREAD_SPREAD = 0.29, 0.05  # m, the mean of treads and their deviation
IRREGULAR = 0.012  # m by which an edge may be off the rhythm, odometry included
DOUBT = 0.03  # m by which a guessed edge, or one felt on the other track, may be off
USUAL_RISE = 0.16  # m that is expected of a riser whose top has not been felt


class Trail(Record):
    """Two rings, and the count of all that went into each. A riser is x, y, z and a direction."""

    prints: Array = array_field(KEPT, 3)
    printed: int
    last: Array = array_field(4, 3)
    risers: Array = array_field(KEPT_RISERS, 4)
    struck: int


@inner
def note_print(found: Trail, leg: int, foot: Vec3, size: float) -> None:
    """Note where a foot has stood. `size` is the robot's scale of length."""
    if norm(foot - row(found.last, leg)) > APART * size:
        store(found.last[leg], foot)
        store(found.prints[found.printed % KEPT], foot)
        found.printed += 1


@inner
def note_riser(found: Trail, face: Vec3, direction: float) -> None:
    """Note where a foot that went in `direction`, an angle, has met a riser."""
    riser = found.risers[found.struck % KEPT_RISERS]
    store(riser, face)
    riser[3] = direction
    found.struck += 1


class Edge(NamedTuple):
    """It lies between `near` and `far` along the track. The levels are of the feet's centres."""

    near: float
    far: float
    before: float
    after: float
    sure: bool = True  # a foot has stood beyond it

    @property
    def middle(self) -> float:
        return (self.near + self.far) / 2

    @property
    def rise(self) -> float:
        return self.after - self.before


class Profile(NamedTuple):
    """The ground along one track, by the distance from its origin."""

    prints: list[tuple[float, float]]  # distance and level, in order
    edges: list[Edge]

    def level(self, distance: float) -> float:
        """That of the nearest footprint with no edge between, or else the guess."""
        start = max((e.middle for e in self.edges if e.middle <= distance), default=-math.inf)
        end = min((e.middle for e in self.edges if e.middle > distance), default=math.inf)
        same = [(abs(s - distance), z) for s, z in self.prints if start <= s <= end]
        if same:
            return min(same)[1]
        return next((e.after for e in self.edges if e.middle == start), self.prints[0][1])


class Footprints:
    """A reading of a `Trail`. Places in the plane are complex numbers, in `odom`."""

    def __init__(self, found: Trail, size: float) -> None:
        self._size, count = size, found.struck
        prints = found.prints[: found.printed].tolist()
        self._prints = [(complex(x, y), z) for x, y, z in prints]
        risers = (found.risers[k % KEPT_RISERS].tolist() for k in range(count)[-KEPT_RISERS:])
        self._risers = [(complex(x, y), z, cmath.rect(1.0, angle)) for x, y, z, angle in risers]

    def profile(
        self,
        origin: complex,
        level: float,
        direction: complex,
        feet: Iterable[tuple[complex, float]],
    ) -> Profile:
        """The track from a foot's footprint at `origin`. `feet` are the others that stand now."""
        size, own = self._size, [(0.0, level)]
        other: list[tuple[float, float]] = []
        for place, z in (*self._prints, *feet):
            offset = (place - origin) / direction
            if abs(offset.real) < VIEW * size and abs(offset.imag) < BESIDE * size:
                (own if abs(offset.imag) < TRACK * size else other).append((offset.real, z))
        # A level that differs from the foot's own, right where it stands, is a slip of the past.
        own = sorted(p for p in own if abs(p[0]) > APART * size or p[1] == level)
        prints = sorted(own + [each for each in other if self._fits(own, *each)])
        edges: list[Edge] = []
        for (near, before), (far, after) in pairwise(prints):
            if abs(after - before) > STEP * size:
                edge = Edge(near, far, before, after)
                if edges and edges[-1].rise * edge.rise > 0 and far - edges[-1].near < LEDGE * size:
                    edge = edges.pop()._replace(far=far, after=after)
                edges.append(edge)
        self._add_risers(edges, prints[-1], origin, direction)
        self._find_the_rhythm(edges, prints[-1])
        return Profile(prints, edges)

    def _fits(self, own: list[tuple[float, float]], distance: float, level: float) -> bool:
        """Whether a footprint of the other track adds to this one's. Stairs may be met askew."""
        for (near, before), (far, after) in pairwise(own):
            if near <= distance <= far:
                inside = min(distance - near, far - distance) > DOUBT * self._size
                return inside and min(abs(level - before), abs(level - after)) < STEP * self._size
        return distance > own[-1][0]

    def _add_risers(
        self, edges: list[Edge], last: tuple[float, float], origin: complex, direction: complex
    ) -> None:
        size, (frontier, level) = self._size, last
        for place, height, facing in self._risers:
            offset = (place - origin) / direction
            if (facing / direction).real < 0.5 or abs(offset.imag) > BESIDE * size:
                continue
            at, doubt = offset.real, DOUBT * size * (abs(offset.imag) > TRACK * size)
            for k, edge in enumerate(edges):
                if edge.rise > 0 and edge.near - DOUBT * size < at < edge.far + DOUBT * size:
                    if edge.sure or not doubt:
                        top = edge.after if edge.sure else max(edge.after, height + STEP * size)
                        far = min(at + doubt, edge.far) if edge.sure else at
                        edges[k] = edge._replace(near=min(at - doubt, far), far=far, after=top)
                    break
            else:
                unsure = edges and not edges[-1].sure
                if frontier - DOUBT * size < at < VIEW * size and not unsure:
                    rise = max((e.rise for e in edges[-2:]), default=0.0)
                    rise = rise if rise > STAIR * size else USUAL_RISE * size
                    top = max(level + rise, height + STEP * size)
                    edges.append(Edge(at - doubt, at + doubt, level, top, sure=False))

    def _find_the_rhythm(self, edges: list[Edge], last: tuple[float, float]) -> None:
        """Narrow the edges of the last flight of stairs by their even spacing, and add the next."""
        if not edges or abs(edges[-1].rise) < STAIR * self._size:
            return
        first = len(edges) - 1
        while first and _follows(edges[first - 1], edges[first]):
            first -= 1
        flight, (frontier, level) = edges[first:], last
        if flight[-1].sure:
            rise = max((edge.rise for edge in flight[-2:]), key=abs)
            edges.append(Edge(frontier, math.inf, level, level + rise, sure=False))
        # Weighted least squares for edge k at start + k × tread, with a prior on the tread.
        weights = [1 / ((edge.far - edge.near) ** 2 / 12 + IRREGULAR**2) for edge in flight]
        total = sum(weights)
        centre = sum(k * w for k, w in enumerate(weights)) / total
        middle = sum(edge.middle * w for edge, w in zip(flight, weights, strict=True)) / total
        firmness, moment = TREAD_SPREAD**-2, TREAD * TREAD_SPREAD**-2
        for k, (edge, weight) in enumerate(zip(flight, weights, strict=True)):
            firmness += weight * (k - centre) ** 2
            moment += weight * (k - centre) * (edge.middle - middle)
        for k, edge in enumerate(edges[first:]):
            place = middle + (k - centre) * moment / firmness
            doubt = min(math.sqrt(1 / total + (k - centre) ** 2 / firmness), DOUBT)
            if edge.far == math.inf and edge.near > place + 2 * DOUBT:  # the flight has ended
                edges.pop()
            elif edge.far - edge.near > 2 * doubt:
                place = min(max(place, edge.near + doubt), edge.far - doubt)
                edges[first + k] = edge._replace(near=place - doubt, far=place + doubt)


def _follows(edge: Edge, later: Edge) -> bool:
    """Whether two edges can be neighbours in a flight of stairs."""
    near = later.near - edge.far < TREAD + 3 * TREAD_SPREAD
    return near and 0.5 < later.rise / edge.rise < 2
