"""Finding a quadruped in a URDF: a trunk, four legs of three joints, their feet and the IMU.

Everything here is in the trunk's frame, with every joint at its own zero.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from textwrap import shorten

import numpy as np

from pendular_control.core.errors import InputError
from pendular_control.core.types import Array
from pendular_control.model.urdf import Joint, Shape, Urdf

_CORNERS = {
    (1, -1): "front right",
    (1, 1): "front left",
    (-1, -1): "rear right",
    (-1, 1): "rear left",
}
_SHORTEST_CALF = 0.3  # thigh lengths; what lies nearer to the knee is no foot
_AT_THE_END = 0.8  # share of the calf's length from which a ball is the foot
_LISTED = 400  # characters of joints' names in a message


@dataclass(frozen=True, eq=False)
class Part:
    """Links that are fixed to each other, as one rigid body."""

    name: str
    poses: dict[str, Array]  # 4 × 4, of each link
    mass: float
    com: Array
    inertia: Array  # about that
    link_inertias: dict[str, Array]  # of each link with a mass, about its own centre
    shapes: list[Shape]
    joints: list[Joint]  # those that move, and hang on it

    @property
    def origin(self) -> Array:
        return self.poses[self.name][:3, 3]


@dataclass(frozen=True, eq=False)
class Leg:
    """Hip, thigh and calf, each with the joint that carries it."""

    joints: tuple[Joint, ...]
    parts: tuple[Part, ...]
    foot: Array  # its centre
    foot_radius: float | None

    def axis(self, index: int) -> Array:
        part = self.parts[index]
        return np.asarray(part.poses[part.name][:3, :3] @ self.joints[index].axis)


@dataclass(frozen=True, eq=False)
class Skeleton:
    """The legs go front right, front left, rear right, rear left."""

    trunk: Part
    legs: tuple[Leg, ...]
    trunk_link: str
    imu_link: str


def find_skeleton(
    urdf: Urdf, locked: Collection[str], imu: str | None, foot: Array | None
) -> Skeleton:
    """Raises `InputError`, naming the joint or link and the keyword that would mend it."""
    for name in set(locked) - {joint.name for joint in urdf.joints}:
        raise InputError(f"locked names {name!r}, which is no joint")
    floats = [j for j in urdf.below(urdf.root) if j.kind == "floating"]  # on a link for the world
    top = floats[0].child if floats else urdf.root
    trunk = _part(urdf, top, np.eye(4), locked)
    chains = [list(_chain(urdf, trunk, joint, locked)) for joint in trunk.joints]
    _check_chains(trunk, chains)
    holder = _common_ancestor(urdf, [joint.parent for joint in trunk.joints])
    to_holder = np.asarray(np.linalg.inv(trunk.poses[holder]), float)
    trunk = _part(urdf, top, to_holder, locked)
    legs = [_leg(list(_chain(urdf, trunk, joint, locked)), foot) for joint in trunk.joints]
    for part in (trunk, *(part for leg in legs for part in leg.parts)):
        if part.mass <= 0:
            raise InputError(f"link {part.name} is massless; give it an <inertial> with a <mass>")
    name = top if top != "base_footprint" and np.allclose(to_holder, np.eye(4)) else holder
    return Skeleton(trunk, _by_corner(legs), name, _imu(trunk, imu) or name)


def _part(urdf: Urdf, name: str, pose: Array, locked: Collection[str]) -> Part:
    poses, joints = {name: pose}, []
    queue = [name]
    for above in queue:
        for joint in urdf.below(above):
            if joint.kind == "fixed" or joint.name in locked:
                poses[joint.child] = poses[above] @ joint.pose
                queue.append(joint.child)
            else:
                joints.append(joint)
    links = [urdf.links[link] for link in poses]
    frames = [poses[link.name] @ link.inertial_pose for link in links]
    mass = sum(link.mass for link in links)
    com = sum(link.mass * frame[:3, 3] for link, frame in zip(links, frames, strict=True))
    com, inertia = np.asarray(com) / (mass or 1.0), np.zeros((3, 3))
    own = {}
    for link, frame in zip(links, frames, strict=True):
        turn, arm = frame[:3, :3], frame[:3, 3] - com
        if link.mass > 0:
            own[link.name] = turn @ link.inertia @ turn.T
            inertia += own[link.name]
            inertia += link.mass * (arm @ arm * np.eye(3) - np.outer(arm, arm))
    shapes = [replace(s, pose=poses[link.name] @ s.pose) for link in links for s in link.shapes]
    return Part(name, poses, mass, com, inertia, own, shapes, joints)


def _chain(
    urdf: Urdf, on: Part, joint: Joint, locked: Collection[str]
) -> Iterator[tuple[Joint, Part]]:
    """Every moving joint from `joint` outwards, with the part that it carries."""
    queue = [(on, joint)]
    for above, each in queue:
        part = _part(urdf, each.child, above.poses[each.parent] @ each.pose, locked)
        yield each, part
        queue += [(part, further) for further in part.joints]


def _check_chains(trunk: Part, chains: list[list[tuple[Joint, Part]]]) -> None:
    for chain in chains:
        names = shorten(", ".join(joint.name for joint, _ in chain), _LISTED)
        cure = "if one is no part of a leg, name it in the keyword locked"
        for joint in (joint for joint, _ in chain if joint.mimics is not None):
            raise InputError(
                f"joint {joint.name} has a <mimic> of {joint.mimics!r}, but each joint of a leg "
                "needs a motor of its own; remove the <mimic> if it has one, or name the joint in "
                "the keyword locked if it is no part of a leg"
            )
        if len(chain) != 3 or any(len(part.joints) > 1 for _, part in chain):
            raise InputError(f"a leg must be three joints in a row, and {names} are not; {cure}")
        for joint, _ in chain:
            if joint.kind not in ("revolute", "continuous"):
                raise InputError(
                    f"joint {joint.name} is {joint.kind or 'of no type'}, not revolute; {cure}"
                )
    if len(chains) != 4:
        hips = shorten(", ".join(j.name for j in trunk.joints), _LISTED) or "no moving joint"
        cure = "; name the joints of any other limb in the keyword locked" * (len(chains) > 4)
        raise InputError(f"link {trunk.name} has {len(chains)} legs, not four ({hips}){cure}")


def _common_ancestor(urdf: Urdf, links: list[str]) -> str:
    parents = {joint.child: joint.parent for joint in urdf.joints}
    lines = [[link] for link in links]
    for line in lines:
        while line[-1] in parents:
            line.append(parents[line[-1]])
    return next(link for link in lines[0] if all(link in line for line in lines))


def _leg(chain: list[tuple[Joint, Part]], foot_in_calf: Array | None) -> Leg:
    joints, parts = zip(*chain, strict=True)
    thigh, calf = parts[1:]
    balls = [
        (s.pose[:3, 3], s.size.item()) for s in calf.shapes if s.kind == "sphere" and s.collides
    ]
    if foot_in_calf is not None:
        radius = balls[-1][1] if balls else None
        return Leg(joints, parts, (calf.poses[calf.name] @ np.r_[foot_in_calf, 1])[:3], radius)

    def reach(end: tuple[Array, float | None]) -> float:
        return float(np.linalg.norm(end[0] - calf.origin))

    end = max([*balls, *((pose[:3, 3], None) for pose in calf.poses.values())], key=reach)
    if reach(end) < _SHORTEST_CALF * np.linalg.norm(calf.origin - thigh.origin):
        raise InputError(
            f"link {calf.name} has no foot, as a link or a sphere; give its place in that link as "
            "the keyword foot_position"
        )
    ball = max(balls, key=reach, default=end)
    return Leg(joints, parts, *(ball if reach(ball) >= _AT_THE_END * reach(end) else end))


def _by_corner(legs: list[Leg]) -> tuple[Leg, ...]:
    hips = np.array([leg.parts[0].origin[:2] for leg in legs])
    sides = np.sign((hips - hips.mean(axis=0)).round(4)).tolist()
    found = {(int(x), int(y)): leg for (x, y), leg in zip(sides, legs, strict=True)}
    for corner, name in _CORNERS.items():
        if corner not in found:
            raise InputError(
                f"none of {', '.join(leg.joints[0].name for leg in legs)} is at the {name}; the "
                "trunk's frame must have x forward and z up"
            )
    return tuple(found[corner] for corner in _CORNERS)


def _imu(trunk: Part, given: str | None) -> str:
    if given is not None and given not in trunk.poses:
        raise InputError(f"imu names {given!r}, which is no link fixed to the trunk")
    # A camera may have an IMU of its own, under a longer name.
    return given or min(
        (name for name in trunk.poses if "imu" in name.lower()), key=len, default=""
    )
