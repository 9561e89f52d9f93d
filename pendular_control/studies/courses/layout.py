"""Drawing a course. Lengths are in metres for a Go1, and are scaled when the scene is written.

An obstacle is laid out in a frame of its own: x leads across it from its near edge, and z is zero
on the ground where the robot starts.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
from scipy.spatial.transform import Rotation

from pendular_control.core.errors import InputError

RUN_UP = (0.9, 1.3)  # m to the near edge; the range spans a stride
SPEED = (0.35, 0.75)  # m/s
WIDTH = 8.0  # m, too wide to walk around
APRON = 3.0  # m of level ground before and after an obstacle
PIT = 0.8  # m, the depth of a gap
POST = "post"  # the name of the geom that must not be touched
_BURIED = 0.2  # m, so that a hard landing cannot pass through a thin box


class Box(NamedTuple):
    """One solid of an obstacle."""

    centre: tuple[float, float, float]
    edges: tuple[float, float, float]
    yaw: float = 0.0
    pitch: float = 0.0
    name: str = ""


class Obstacle(NamedTuple):
    """What lies in the way."""

    boxes: list[Box]
    length: float  # along x
    floor: float = 0.0  # the z of the endless plane
    lowest: float = 0.0  # the z of the lowest ground that is meant to be walked on
    # The x and z of a convex solid's outline. A soft foot would jam in a seam between boxes.
    prism: tuple[tuple[float, float], ...] = ()


@dataclass(frozen=True)
class Course:
    """An obstacle ahead of a robot that starts at the origin and faces along x."""

    kind: str
    sizes: Mapping[str, float]  # as drawn from the kind's ranges
    obstacle: Obstacle
    run_up: float  # m
    approach: float  # rad, from the robot's heading to the obstacle's x
    speed: float  # m/s
    sim_seed: int  # of the noise, and of a worn robot's flaws

    def __str__(self) -> str:
        sizes = ", ".join(f"{name} {value:.3g}" for name, value in self.sizes.items())
        approach = round(math.degrees(self.approach))
        return f"{self.kind} ({sizes}) at {approach}°, {self.speed:.2f} m/s"

    def across(self, x: float, y: float) -> float:
        """How far a point lies past the near edge."""
        return (x - self.run_up) * math.cos(self.approach) + y * math.sin(self.approach)

    def as_mjcf(self, size: float = 1.0) -> str:
        """A file for `sim.scene`, for a robot `size` times a Go1."""

        def lengths(*values: float) -> str:
            return " ".join(f"{size * value:.5f}" for value in values)

        def quaternion(yaw: float, pitch: float = 0.0) -> str:
            x, y, z, w = Rotation.from_euler("ZY", (yaw, pitch)).as_quat()
            return f"{w} {x} {y} {z}"

        root, add = ElementTree.Element("mujoco"), ElementTree.SubElement
        world = add(root, "worldbody")
        add(world, "geom", type="plane", size="0 0 1", pos=lengths(0, 0, self.obstacle.floor))
        frame = add(world, "frame", pos=lengths(self.run_up, 0, 0), quat=quaternion(self.approach))
        if self.obstacle.prism:
            corners = [(x, y, z) for x, z in self.obstacle.prism for y in (-WIDTH / 2, WIDTH / 2)]
            add(add(root, "asset"), "mesh", name="prism", vertex=lengths(*np.ravel(corners)))
            add(frame, "geom", type="mesh", mesh="prism")
        for index, box in enumerate(self.obstacle.boxes):
            add(
                frame,
                "geom",
                name=box.name or f"box{index}",
                type="box",
                pos=lengths(*box.centre),
                size=lengths(*(edge / 2 for edge in box.edges)),
                quat=quaternion(box.yaw, box.pitch),
            )
        return ElementTree.tostring(root, encoding="unicode")


def _slab(start: float, end: float, top: float, floor: float = 0.0) -> Box:
    bottom = floor - _BURIED
    return Box(((start + end) / 2, 0.0, (top + bottom) / 2), (end - start, WIDTH, top - bottom))


def _stairs_up(rng: np.random.Generator, rise: float, tread: float, steps: int) -> Obstacle:
    length = tread * (steps - 1)
    return Obstacle(
        [_slab(tread * step, length + APRON, rise * (step + 1)) for step in range(steps)], length
    )


def _stairs_down(rng: np.random.Generator, rise: float, tread: float, steps: int) -> Obstacle:
    floor = -rise * steps
    boxes = [_slab(-APRON, tread * step, -rise * step, floor) for step in range(steps)]
    return Obstacle(boxes, tread * (steps - 1), floor, floor)


def _kerb(rng: np.random.Generator, height: float, length: float) -> Obstacle:
    return Obstacle([_slab(0.0, length, height)], length)


def _slope(rng: np.random.Generator, degrees: float, length: float) -> Obstacle:
    """Up, over a level top, and down again."""
    rise, whole = length * math.tan(math.radians(degrees)), 2 * length + 0.6
    outline = ((0, 0), (length, rise), (whole - length, rise), (whole, 0), (whole / 2, -_BURIED))
    return Obstacle([], whole, prism=outline)


def _rubble(rng: np.random.Generator, height: float, length: float) -> Obstacle:
    """Blocks that lie askew and overlap, about twelve to the square metre."""
    half_width, boxes = 1.2, []
    for _ in range(round(12 * length * 2 * half_width)):
        x, y, top = rng.uniform((0.1, -half_width, height / 4), (length - 0.1, half_width, height))
        along, across = rng.uniform(0.12, 0.35, 2)
        yaw, pitch = rng.uniform((0.0, -0.15), (math.pi, 0.15))
        boxes.append(Box((x, y, top - _BURIED / 2), (along, across, _BURIED), yaw, pitch))
    return Obstacle(boxes, length)


def _gaps(rng: np.random.Generator, gap: float, bank: float) -> Obstacle:
    length = 2 * gap + bank
    spans = ((-APRON, 0.0), (gap, gap + bank), (length, length + APRON))
    return Obstacle([_slab(start, end, 0.0, -PIT) for start, end in spans], length, -PIT)


def _post(rng: np.random.Generator, side: float, offset: float) -> Obstacle:
    return Obstacle([Box((side / 2, offset, 0.5), (side, side, 1.0), name=POST)], side)


def _drop(rng: np.random.Generator, depth: float) -> Obstacle:
    return Obstacle([_slab(-APRON, 0.0, 0.0, -depth)], 0.0, -depth)


class Kind(NamedTuple):
    """A family of obstacles. Each size is drawn evenly from its range; whole ends give a count."""

    build: Callable[..., Obstacle]
    ranges: Mapping[str, tuple[float, float]]
    approach_deg: float  # the most, to either side
    needs_camera: bool = False
    must_stop: bool = False


_FLIGHT = {"rise": (0.06, 0.18), "tread": (0.26, 0.38), "steps": (3, 5)}
KINDS = {
    "stairs_up": Kind(_stairs_up, _FLIGHT, 25),
    "stairs_down": Kind(_stairs_down, _FLIGHT, 25),
    "kerb": Kind(_kerb, {"height": (0.07, 0.17), "length": (0.7, 1.3)}, 40),
    "slope": Kind(_slope, {"degrees": (8.0, 26.0), "length": (0.8, 1.2)}, 30),
    "rubble": Kind(_rubble, {"height": (0.04, 0.13), "length": (1.4, 2.0)}, 0),
    "gaps": Kind(_gaps, {"gap": (0.08, 0.24), "bank": (0.5, 0.9)}, 15, needs_camera=True),
    "post": Kind(_post, {"side": (0.05, 0.2), "offset": (-0.08, 0.08)}, 45, True, must_stop=True),
    "drop": Kind(_drop, {"depth": (0.5, 1.2)}, 35, True, must_stop=True),
}
BLIND_KINDS = tuple(name for name, kind in KINDS.items() if not kind.needs_camera)
MUST_STOP = tuple(name for name, kind in KINDS.items() if kind.must_stop)


def draw_course(kind: str, seed: int) -> Course:
    """The course of this kind and seed, which no setting changes."""
    if kind not in KINDS:
        raise InputError(f"{kind!r} is no kind of course; the kinds are {', '.join(KINDS)}")
    if seed < 0:
        raise InputError(f"a course's seed must not be negative, as {seed} is")
    rng, family = np.random.default_rng([seed, *kind.encode()]), KINDS[kind]
    sizes = {
        name: int(rng.integers(low, int(high) + 1))
        if isinstance(low, int)
        else rng.uniform(low, high)
        for name, (low, high) in family.ranges.items()
    }
    return Course(
        kind,
        sizes,
        family.build(rng, **sizes),
        run_up=rng.uniform(*RUN_UP),
        approach=math.radians(family.approach_deg) * rng.uniform(-1, 1),
        speed=rng.uniform(*SPEED),
        sim_seed=int(rng.integers(2**31)),
    )
