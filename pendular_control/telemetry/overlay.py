"""The shapes drawn over the robot on the page, in films, in the viewer and in RViz."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from pendular_control.centroidal.cones import contact_frame
from pendular_control.core.plan import Plan
from pendular_control.core.types import Array, State
from pendular_control.model.robot_model import RobotModel
from pendular_control.robot.shapes import Shapes
from pendular_control.telemetry.snapshot import Snapshot
from pendular_control.terrain.height_map import CELL, EDGE, SAFE, HeightMap

LAYERS = {  # the groups of shapes, by the switch that shows them
    "Map": ("safe", "unsafe"),
    "Footholds": ("footholds", "support"),
    "Forces": ("forces", "push"),
    "Friction cones": ("cones",),
    "Pendulum": ("pendular", "com", "pivot"),
}
# Sizes are for a Go1.
METRES_PER_NEWTON = 0.003
_CONE_SIDE = 0.08  # m
_CONE_ANGLES = np.linspace(0, math.tau, 13)
_ROUND_THE_BODY = np.array([0, 1, 3, 2])  # FR, FL, RL, RR
_LIFT = 0.012  # m, since soft feet sink and would take the lines under the floor
_PUSH_ARROW = (0.5, 0.2)  # m from the trunk's origin to its tail and its tip
_VERMILION, _BLUE, _GREEN = (0.84, 0.37, 0.0), (0.0, 0.45, 0.7), (0.0, 0.62, 0.45)
_PINK, _YELLOW = (0.8, 0.3, 0.6), (0.9, 0.62, 0.0)


def overlay(
    robot: RobotModel, state: State, plan: Plan | None, forces: Array, anchor: Array | None = None
) -> list[Shapes]:
    """Every group of shapes, in `odom`, given the commanded `forces` (4, 3). Some may be empty.

    With `anchor`, the trunk's true position, they are moved so that drift of the estimate does
    not part them from a simulated robot.
    """
    if not state.valid:
        return []
    now, size = Snapshot(robot, state, plan, forces), robot.scale.length
    shift = np.zeros(3) if anchor is None else anchor - state.position
    lift = shift + size * _LIFT * now.normal
    contacts, com = now.contacts + lift, state.com + shift
    feet = contacts[now.stance]
    corners = contacts[_ROUND_THE_BODY[now.stance[_ROUND_THE_BODY]]]
    sides = _segments(corners, np.roll(corners, 1, axis=0))[: (0, 0, 1, 3, 4)[len(corners)]]
    stepping = now.plan is not None and now.plan.moving
    footholds = now.plan.footholds[~now.stance] if now.plan and stepping else np.empty((0, 3))
    tips = feet + METRES_PER_NEWTON * size / robot.scale.mass * forces[now.stance]
    pivot = np.reshape(now.virtual_pivot() + lift if now.loaded else (), (-1, 3))
    each = zip(contacts, now.cone_axes, now.frictions, strict=True)
    cones = np.array([foot + size * _cone(axis, friction) for foot, axis, friction in each])
    groups = [
        Shapes("forces", "arrows", _segments(feet, tips), 0.011, (*_VERMILION, 1.0)),
        Shapes("cones", "lines", cones[now.stance].reshape(-1, 2, 3), 0.002, (*_BLUE, 0.8)),
        Shapes("support", "lines", sides, 0.005, (*_GREEN, 1.0)),
        Shapes("footholds", "spheres", footholds - now.sole + lift, 0.022, (*_GREEN, 0.8)),
        Shapes("pendular", "lines", _segments(feet, com), 0.003, (*_PINK, 0.9)),
        Shapes("com", "spheres", com[None], 0.04, (*_PINK, 1.0)),
        Shapes("pivot", "spheres", pivot, 0.02, (*_YELLOW, 1.0)),
    ]
    return [replace(group, size=size * group.size) for group in groups]


def ground_shapes(
    ground: HeightMap, trunk: Array, reach: float = 0.8, anchor: Array | None = None
) -> list[Shapes]:
    """Every other cell that has a height, within `reach` metres (for a Go1) of the trunk.

    `anchor` is as for `overlay`.
    """
    footing, groups = ground.footing.copy(), []
    footing[1::2], footing[:, 1::2] = 0, 0
    for name, chosen, colour in (
        ("safe", footing == SAFE, _BLUE),
        ("unsafe", (footing >= EDGE) & (footing < SAFE), _VERMILION),
    ):
        points = ground.points(chosen)
        points = points[np.hypot(*(points - trunk).T[:2]) < reach * ground.side / CELL]
        points += (0, 0, ground.side / 2) + (0.0 * trunk if anchor is None else anchor - trunk)
        groups.append(Shapes(name, "spheres", points, 0.6 * ground.side, (*colour, 1.0)))
    return groups


def push_arrow(trunk: Array, force: Array) -> Shapes:
    """A shove, which must not be zero."""
    arrow = trunk - np.outer(_PUSH_ARROW, force / np.linalg.norm(force))
    return Shapes("push", "arrows", arrow[None], 0.025, (0.85, 0.1, 0.1, 1.0))


def _segments(starts: Array, ends: Array) -> Array:
    return np.stack(np.broadcast_arrays(starts, ends), axis=1)


def _cone(normal: Array, friction: float) -> Array:
    """The rim of a foot's cone, and every other line up to it."""
    cos, sin = np.cos(_CONE_ANGLES), np.sin(_CONE_ANGLES)
    rim = np.column_stack((friction * cos, friction * sin, np.ones_like(cos)))
    rim = rim @ contact_frame(normal) * (_CONE_SIDE / math.hypot(1, friction))
    return np.concatenate((_segments(rim[:-1], rim[1:]), _segments(np.zeros(3), rim[1::2])))
