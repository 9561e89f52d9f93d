"""Footholds and swings among the edges that the feet have found, or that are guessed from those."""

from __future__ import annotations

import cmath
import math

from pendular_control.core.reference import NEVER, SPELLS, Reference
from pendular_control.core.seams import Situation
from pendular_control.model.robot_model import RobotModel
from pendular_control.planning.behaviours.feet import Feet
from pendular_control.planning.behaviours.touch import CLEARANCE, Touch
from pendular_control.terrain.footprints import Edge, Profile

# These figures are for a Go1.
# m that a foot keeps before and after an edge. Going down, its shin needs the room.
BEFORE_RISER, AFTER_RISER, BEFORE_DROP, AFTER_DROP = 0.06, 0.035, 0.035, 0.085
MOST_DETOUR = 0.12  # m
EAGER = 0.5  # share of the way through a zone to avoid, from which a foot goes beyond it
INSIDE = 0.086  # m from the centre of mass that a detour leaves free
TRUST = 0.73  # share of a guessed drop that a foot aims for
LIFT = 0.08  # m of a swing that passes no edge
BEFORE_FACE = 0.045  # m from a riser at which a swing is highest


class Treading:
    """Mends a drafted reference by what `touch` has seen."""

    def __init__(self, model: RobotModel, feet: Feet, touch: Touch) -> None:
        self._model, self._size, self._touch = model, model.scale.length, touch
        self._steps, self._swinging = feet.steps, feet.schedule.swinging
        self._hurdling = [False] * 4

    def place(self, reference: Reference, now: Situation) -> None:
        """Move each foothold away from the edges, and onto the level that is expected there."""
        touch, footholds, regions = self._touch, reference.footholds, reference.regions
        axis = int(abs(math.cos(touch.bearing)) < 0.7)  # of the regions, that follows the track
        for leg, profile in enumerate(touch.profiles):
            zones = [self._zone(edge) for edge in profile.edges]
            for spell in range(2 if self._steps.pinned[leg] else 1, SPELLS):
                place = complex(*footholds[leg, spell, :2])
                wanted = aim = self._distance(leg, place)
                least, most = wanted - MOST_DETOUR * self._size, wanted + MOST_DETOUR * self._size
                if spell == 1:
                    least, most = self._outside_the_body(reference, now, leg, (least, wanted, most))
                if spell == 1 and self._swinging[leg] and now.plan:
                    aim = self._distance(leg, complex(*now.plan.footholds[leg, :2]))
                    least, most = min(least, aim), max(most, aim)
                low, high = _room(zones, aim, least, most)
                distance = min(max(min(max(wanted, low), high), least), most)
                place += (distance - wanted) * touch.direction
                footholds[leg, spell] = place.real, place.imag, _level(profile, distance)
                room = min(max(min(distance - low, high - distance), 0.0), 1.0)
                regions[leg, spell, axis] = regions[leg, spell, axis].clip(-room, room)

    def clear(self, reference: Reference) -> None:
        """Send each swing that passes an edge up before it goes on, or on before it comes down."""
        for leg, profile in enumerate(self._touch.profiles):
            if self._steps.pinned[leg] or reference.touchdown[leg] >= NEVER:
                continue
            if reference.liftoff[leg] >= 0:
                self._hurdling[leg] = self._choose_apex(reference, leg, profile)
            reference.apex[leg] = self._steps.apex[leg]
            reference.peak[leg] = reference.arrival[leg] - self._steps.descent[leg]
            reference.hurdling[leg] = self._hurdling[leg]

    def _distance(self, leg: int, place: complex) -> float:
        """Along the track, from where the foot stands or last stood."""
        return ((place - complex(*self._steps.stood[leg, :2])) / self._touch.direction).real

    def _outside_the_body(
        self, reference: Reference, now: Situation, leg: int, span: tuple[float, float, float]
    ) -> tuple[float, float]:
        """Narrow the least, wanted and greatest distance, so that the feet do not gather."""
        (least, wanted, most), body, inside = span, now.body, INSIDE * self._size
        travel = min(reference.touchdown[leg], 0.3) * complex(*body.velocity[:2])
        centre = self._distance(leg, complex(*body.com[:2]) + travel)
        home = complex(*self._model.home_feet[leg, :2])
        if (home * cmath.rect(1.0, -self._touch.bearing)).real > 0:
            return min(max(least, centre + inside), wanted), most
        return least, max(min(most, centre - inside), wanted)

    def _zone(self, edge: Edge) -> tuple[float, float]:
        """The stretch around an edge in which no foot should land."""
        size = self._size
        if edge.rise > 0:
            return edge.near - BEFORE_RISER * size, edge.far + AFTER_RISER * size
        return edge.near - BEFORE_DROP * size, max(edge.middle + AFTER_DROP * size, edge.far)

    def _choose_apex(self, reference: Reference, leg: int, profile: Profile) -> bool:
        """True if the swing passes an edge."""
        (x, y, start), (u, v, end) = reference.footholds[leg, :2].tolist()
        size, apex, travel = self._size, self._steps.apex[leg], complex(u - x, v - y)
        length = (travel / self._touch.direction).real
        passed = [edge for edge in profile.edges if edge.far > 0 and edge.near < length]
        apex[2], falling = max(start, end) + LIFT * size, 0.5
        if passed:
            edge = max(passed, key=lambda each: each.rise)
            top = max(start, end, edge.after) + CLEARANCE * size
            along = edge.near - BEFORE_FACE * size if edge.rise > 0 else edge.far
            along = min(max(along, -0.02 * size), 0.85 * length)
            place = complex(x, y) + travel * along / max(length, 0.02 * size)
            up, down = math.hypot(along, top - start), math.hypot(length - along, top - end)
            apex[:] = place.real, place.imag, top
            falling = min(max(down / (up + down), 0.38), 0.62)
        duration = reference.arrival[leg] - reference.liftoff[leg]
        self._steps.descent[leg] = falling * duration
        reference.climb[leg] = 1.3 * (apex[2] - start) / ((1 - falling) * duration)
        return bool(passed)


def _level(profile: Profile, distance: float) -> float:
    """A foot stops short of a drop that is only guessed, and feels for the rest."""
    last = profile.edges[-1] if profile.edges else None
    if last and not last.sure and last.rise < 0 and distance > last.middle:
        return last.before + TRUST * last.rise
    return profile.level(distance)


def _room(
    zones: list[tuple[float, float]], wanted: float, least: float, most: float
) -> tuple[float, float]:
    """The stretch between two zones that a foot which is `wanted` there should take."""
    low, high = -math.inf, math.inf
    for start, end in zones:
        short = wanted < start + EAGER * (end - start)
        if start < wanted < end and (start < least or end > most):
            short = least - start < end - most
        if short:
            high = start
            break
        low = end
    return (low, high) if low <= high else ((low + high) / 2, (low + high) / 2)
