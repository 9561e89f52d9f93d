"""Reading a URDF as vendors publish it. Meshes are never opened, so their paths do not matter."""

from __future__ import annotations

import math
from dataclasses import dataclass
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
from scipy.spatial.transform import Rotation

from pendular_control.core.errors import InputError
from pendular_control.core.types import Array

# Published robots have up to 130 links and 4,000 elements, 7 deep.
MAX_LINKS, MAX_SHAPES, MAX_ELEMENTS, MAX_DEPTH = 1_000, 2_000, 100_000, 100
_GREY = (0.72, 0.74, 0.78, 1.0)
_SIZES = {"box": {"size": 3}, "cylinder": {"radius": 1, "length": 1}, "sphere": {"radius": 1}}


@dataclass(frozen=True, eq=False)
class Shape:
    """A box by its edges, a cylinder or capsule along z by radius and length, or a sphere."""

    kind: str
    size: Array
    pose: Array  # 4 × 4
    collides: bool  # otherwise it is only drawn
    rgba: tuple[float, ...] = _GREY


@dataclass(frozen=True, eq=False)
class Link:
    name: str
    mass: float
    inertial_pose: Array  # 4 × 4
    inertia: Array
    shapes: list[Shape]


@dataclass(frozen=True, eq=False)
class Joint:
    """Limits that the file lacks are NaN."""

    name: str
    kind: str
    parent: str
    child: str
    pose: Array  # 4 × 4, of the child in the parent at an angle of zero
    axis: Array
    lower: float
    upper: float
    effort: float
    speed: float
    damping: float
    friction: float
    mimics: str | None  # the joint that it follows


@dataclass(frozen=True, eq=False)
class Urdf:
    """A tree of links."""

    name: str
    text: str
    root: str
    links: dict[str, Link]
    joints: list[Joint]

    def below(self, link: str) -> list[Joint]:
        """The joints that hang on a link."""
        return [joint for joint in self.joints if joint.parent == link]


def parse_urdf(data: bytes | str) -> Urdf:
    """Raises `InputError`, naming the link or joint."""
    try:
        robot = ElementTree.fromstring(data.lstrip())
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"is not well-formed XML: {error}") from None
    if robot.tag != "robot":
        raise InputError(f"is no URDF: it starts with <{robot.tag}>, not <robot>")
    _check_size(robot)
    for element in robot.iter():
        if "xacro" in element.tag or any("${" in value for value in element.attrib.values()):
            tag = element.tag.rpartition("}")[2]
            raise InputError(f"is a xacro, as <{tag}> shows: expand it with `xacro IN > OUT.urdf`")
    colours = {m.get("name"): m.find("color") for m in robot.iter("material") if len(m)}
    links = [_link(element, colours) for element in robot.findall("link")]
    joints = [_joint(element) for element in robot.findall("joint")]
    text = ElementTree.tostring(robot, encoding="unicode")
    by_name = {link.name: link for link in links}
    return Urdf(robot.get("name", "robot"), text, _root(links, joints), by_name, joints)


def _check_size(robot: Element) -> None:
    for kind, count, limit in (
        ("links", len(robot.findall("link")), MAX_LINKS),
        ("joints", len(robot.findall("joint")), MAX_LINKS),
        ("shapes", len(robot.findall("link/*/geometry/*")), MAX_SHAPES),
        ("elements", sum(1 for _ in robot.iter()), MAX_ELEMENTS),
    ):
        if count > limit:
            raise InputError(f"has {count:,} {kind}, and the limit is {limit:,}")
    level = [robot]
    for _ in range(MAX_DEPTH):
        level = [child for element in level for child in element]
    if level:
        raise InputError(f"its elements are nested too deeply: the limit is {MAX_DEPTH}")


def _root(links: list[Link], joints: list[Joint]) -> str:
    names, children = [link.name for link in links], [joint.child for joint in joints]
    for words, listed in (
        ("link {} is defined twice", names),
        ("joint {} is defined twice", [joint.name for joint in joints]),
        ("link {} hangs on two joints", children),
    ):
        if len(set(listed)) < len(listed):
            raise InputError(words.format(next(n for n in listed if listed.count(n) > 1)))
    for joint in joints:
        for name in {joint.parent, joint.child} - set(names):
            raise InputError(f"joint {joint.name} names the link {name!r}, which is not defined")
    roots = [name for name in names if name not in children]
    roots = [name for name in roots if any(joint.parent == name for joint in joints)] or roots
    if len(roots) != 1:
        raise InputError(f"its links must form one tree, but the roots are {roots}")
    return roots[0]


def _numbers(element: Element | None, attribute: str, default: object, where: str) -> Array:
    """As many numbers as `default` has."""
    expected = np.array(default, dtype=float, ndmin=1)
    if element is None or attribute not in element.attrib:
        return expected
    text = element.attrib[attribute]
    try:
        values = np.array(text.split(), dtype=float)
    except ValueError:
        values = np.empty(0)
    if values.shape != expected.shape or not np.isfinite(values).all():
        count = f"{len(expected)} finite number{'s' * (len(expected) > 1)}"
        raise InputError(f"{where}: <{element.tag} {attribute}={text!r}> must be {count}")
    return values


def _pose(element: Element | None, where: str) -> Array:
    origin, pose = None if element is None else element.find("origin"), np.eye(4)
    pose[:3, :3] = Rotation.from_euler("xyz", _numbers(origin, "rpy", (0, 0, 0), where)).as_matrix()
    pose[:3, 3] = _numbers(origin, "xyz", (0, 0, 0), where)
    return pose


def _link(element: Element, colours: dict[str | None, Element | None]) -> Link:
    name = element.get("name", "")
    where, tensor = f"link {name}", element.find("inertial/inertia")
    mass = _numbers(element.find("inertial/mass"), "value", 0, where).item()
    if mass < 0:
        raise InputError(f"{where}: its <mass> is negative")
    entries = ["i" + "".join(sorted(a + b)) for a in "xyz" for b in "xyz"]
    inertia = np.reshape([_numbers(tensor, entry, 0, where) for entry in entries], (3, 3))
    shapes = []
    for part in (*element.findall("visual"), *element.findall("collision")):
        material = part.find("material")
        colour = None if material is None else colours.get(material.get("name"))
        for geometry in part.findall("geometry/*"):
            sizes = _SIZES.get(geometry.tag, {})
            size = [x for key, n in sizes.items() for x in _numbers(geometry, key, [0] * n, where)]
            if size and min(size) > 0:
                rgba = tuple(_numbers(colour, "rgba", _GREY, where))
                collides = part.tag == "collision"
                shapes.append(
                    Shape(geometry.tag, np.array(size), _pose(part, where), collides, rgba)
                )
    return Link(name, mass, _pose(element.find("inertial"), where), inertia, shapes)


def _joint(element: Element) -> Joint:
    name, kind = element.get("name", ""), element.get("type", "")
    where, moves = f"joint {name}", kind in ("revolute", "continuous")
    ends = [
        next((end.get("link", "") for end in element.findall(tag)), "")
        for tag in ("parent", "child")
    ]
    axis = _numbers(element.find("axis") if moves else None, "xyz", (1, 0, 0), where)
    if not axis.any():
        raise InputError(f"{where}: its <axis> is zero")
    limit, dynamics = (element.find(tag) if moves else None for tag in ("limit", "dynamics"))
    lower, upper, effort, speed = (
        _numbers(limit, key, math.nan, where).item()
        for key in ("lower", "upper", "effort", "velocity")
    )
    if kind == "continuous" or lower == upper:
        lower = upper = math.nan
    if lower > upper:
        raise InputError(f"{where}: its lower limit {lower:g} is above its upper limit {upper:g}")
    damping, friction = (
        _numbers(dynamics, key, 0, where).item() for key in ("damping", "friction")
    )
    pose, unit = _pose(element, where), axis / np.linalg.norm(axis)
    mimics = next((mimic.get("joint", "") for mimic in element.findall("mimic")), None)
    limits = lower, upper, effort, speed
    return Joint(name, kind, ends[0], ends[1], pose, unit, *limits, damping, friction, mimics)
