"""Swing paths: each leg's curve is redrawn at every plan, from where it had got to."""

from __future__ import annotations

from pendular_control.core.plan import Plan
from pendular_control.core.reference import Reference
from pendular_control.core.types import State
from pendular_control.numerics.compiled import inner
from pendular_control.numerics.splines import curve_at, hermite
from pendular_control.numerics.vectors import UP, Vec3, row, store

SHORTEST_PIECE = 0.004  # s; redrawing a shorter piece would only amplify noise


@inner
def redraw_swing(plan: Plan, leg: int, reference: Reference, last: Plan, state: State) -> None:
    """Draw a leg's current or next swing into a plan that has its footholds and its first knot."""
    delay, liftoff = plan.knot_times[0], reference.liftoff[leg]
    if liftoff >= 0:
        start = row(reference.footholds[leg], 0)
        velocity = row(reference.departure, leg) + reference.climb[leg] * UP
        _draw(plan, leg, reference, liftoff, start, velocity)
    elif reference.blocked[leg]:
        start = row(state.foot_position, leg) + delay * row(state.foot_velocity, leg)
        _draw(plan, leg, reference, 0.0, start, row(reference.departure, leg))
    elif reference.arrival[leg] > 2 * SHORTEST_PIECE:
        now = plan.time - last.time + delay
        start, velocity, _ = curve_at(
            last.swing_times[leg], last.swing_points[leg], last.swing_velocities[leg], now
        )
        _draw(plan, leg, reference, 0.0, start, velocity)
    else:
        for i in range(3):
            plan.swing_times[leg, i] = last.swing_times[leg, i] - (plan.time - last.time)
            store(plan.swing_points[leg, i], row(last.swing_points[leg], i))
            store(plan.swing_velocities[leg, i], row(last.swing_velocities[leg], i))


@inner
def _draw(
    plan: Plan, leg: int, reference: Reference, begin: float, start: Vec3, velocity: Vec3
) -> None:
    """One cubic in plan; in height, up to the apex, if that is still to come, and down."""
    peak, end, apex = reference.peak[leg], reference.arrival[leg], row(reference.apex, leg)
    foothold, arriving = row(plan.swing_points[leg], 2), row(reference.arrival_velocity, leg)
    rising = begin + SHORTEST_PIECE < peak < end - SHORTEST_PIECE
    middle = peak if rising else (begin + end) / 2
    point, rate, _ = hermite(
        start, velocity, foothold, arriving, max(end - begin, 1e-6), middle - begin
    )
    if rising:
        if reference.hurdling[leg]:
            point, rate = apex, 0.5 / (end - peak) * (foothold - apex)
        point, rate = Vec3(point.x, point.y, apex.z), Vec3(rate.x, rate.y, 0.0)
    store(
        plan.swing_times[leg], Vec3(begin, middle, end) + Vec3(1.0, 1.0, 1.0) * plan.knot_times[0]
    )
    store(plan.swing_points[leg, 0], start)
    store(plan.swing_points[leg, 1], point)
    store(plan.swing_velocities[leg, 0], velocity)
    store(plan.swing_velocities[leg, 1], rate)
    store(plan.swing_velocities[leg, 2], arriving)
