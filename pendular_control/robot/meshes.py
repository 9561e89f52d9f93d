"""A robot's meshes: its URDF's own, or for a shipped robot those of `example-robot-data`.

Files are opened only for a model that the user names, never for a description that arrives in a
recording or on a topic. The packages of the extra `view` are imported when they are needed.
"""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator
from functools import cache
from importlib.metadata import PackageNotFoundError, distribution
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
from scipy.spatial.transform import Rotation

from pendular_control.core.errors import InputError, InputWarning
from pendular_control.core.files import read_text
from pendular_control.core.parameter_file import compose_yaml
from pendular_control.core.settings.robot import SHIPPED
from pendular_control.core.types import Array
from pendular_control.model.profiles import load_model
from pendular_control.model.robot_model import MAX_URDF_BYTES, RobotModel
from pendular_control.model.skeleton import Part, Skeleton, find_skeleton
from pendular_control.model.urdf import parse_urdf
from pendular_control.robot.shapes import Mesh

INSTALL = 'run pip install ".[view]" in the checkout'
_PACKAGES = ("trimesh", "collada", "fast_simplification")
_COLLECTION = "example-robot-data"
_MAX_BYTES = 100_000_000  # of a mesh's file
# A piece of a mesh keeps this many faces, or this share: a Go1's 650,000 become about 120,000.
_KEPT_FACES, _KEPT_SHARE = 6000, 0.12
_AGGRESSION = 3  # the library's own 7 crumples a Go1's head
_CREASE = np.radians(35)
_SAME_PLACE = 0.01  # m between the joints of two descriptions of one robot
_GREY = (0.72, 0.74, 0.78, 1.0)


def robot_meshes(robot: RobotModel, model: str = "") -> list[list[Mesh]]:
    """For the trunk and then each hip, thigh and calf, in the frame of its body in MuJoCo.

    `model` is as `robot.model`. A part that has no mesh gets none, and one warning says why.
    """
    named = bool(model) and model not in SHIPPED
    source = load_model(model) if named else robot
    has_own = ElementTree.fromstring(source.urdf).find("link/visual/geometry/mesh") is not None
    try:
        if not has_own and robot.name not in SHIPPED:
            return []
        if not all(map(find_spec, _PACKAGES)):
            raise InputError(f"meshes need the extra `view`: {INSTALL}")
        if has_own and named:
            return _meshes(robot, source.urdf, source.skeleton, _folder_of(model))
        if robot.name not in SHIPPED:
            raise InputError("name its URDF with --model to see its meshes")
        file = (
            _collection() / _COLLECTION / f"robots/{robot.name}_description/urdf/{robot.name}.urdf"
        )
        urdf = parse_urdf(read_text(file, MAX_URDF_BYTES))
        return _meshes(robot, urdf.text, find_skeleton(urdf, (), None, None), file.parent)
    except InputError as error:
        warnings.warn(f"the robot is drawn in shapes: {error}", InputWarning, stacklevel=1)
        return []


def primitive(kind: str, size: Array) -> Any:
    """A `trimesh.Trimesh`, sized as a `Shape` is. An ellipsoid is given by its radii."""
    from trimesh import creation

    if kind == "box":
        return creation.box(size)
    if kind == "cylinder":
        return creation.cylinder(size[0], size[1], sections=24)
    if kind == "capsule":
        return creation.capsule(size[1], size[0], count=(12, 12))
    return creation.icosphere(2).apply_scale(np.resize(size, 3))


def creased(surface: Any, rgba: tuple[float, ...]) -> Mesh:
    """A `trimesh.Trimesh`, split at its creases so that they are shaded sharp."""
    from trimesh.graph import connected_component_labels

    smooth = surface.face_adjacency[surface.face_adjacency_angles < _CREASE]
    patches = connected_component_labels(smooth, len(surface.faces)).astype(np.int64)
    count = len(surface.vertices)
    corners, faces = np.unique(count * patches[:, None] + surface.faces, return_inverse=True)
    return Mesh(np.asarray(surface.vertices)[corners % count], faces.reshape(-1, 3), rgba)


def _collection() -> Path:
    try:
        return Path(str(distribution(_COLLECTION).locate_file("cmeel.prefix/share")))
    except PackageNotFoundError:
        raise InputError(f"{_COLLECTION} is not installed: {INSTALL}") from None


def _folder_of(model: str) -> Path:
    path = Path(model).expanduser()
    if path.suffix.lower() in (".yaml", ".yml"):
        profile: Any = compose_yaml(read_text(path, MAX_URDF_BYTES))  # `load_model` has checked it
        (urdf,) = (node.value for key, node in profile.value if key.value == "urdf")
        path = path.parent / Path(urdf).expanduser()
    return path.resolve().parent


def _parts(skeleton: Skeleton) -> list[Part]:
    return [skeleton.trunk, *(part for leg in skeleton.legs for part in leg.parts)]


def _meshes(robot: RobotModel, urdf: str, skeleton: Skeleton, folder: Path) -> list[list[Mesh]]:
    ours, theirs = ([part.origin for part in _parts(s)[1:]] for s in (robot.skeleton, skeleton))
    if not np.allclose(ours, theirs, atol=_SAME_PLACE):
        raise InputError(f"the meshes in {folder} are of a robot with other legs")
    root, found, problems = ElementTree.fromstring(urdf), [], []
    for part, origin in zip(_parts(skeleton), [np.zeros(3), *theirs], strict=True):
        try:
            meshes = list(_own_meshes(root, part, folder))
        except InputError as error:
            meshes = []
            problems.append(str(error))
        for shape in part.shapes if meshes else ():
            if not shape.collides:
                surface = primitive(shape.kind, shape.size).apply_transform(shape.pose)
                meshes.append(creased(surface, shape.rgba))
        found.append([mesh._replace(vertices=mesh.vertices - origin) for mesh in meshes])
    if problems:
        words = f"shapes stand in for {len(problems)} of the robot's 13 parts: {problems[0]}"
        warnings.warn(words, InputWarning, stacklevel=1)
    return found


def _own_meshes(root: Element, part: Part, folder: Path) -> Iterator[Mesh]:
    """A file of several pieces keeps their colours. One of a single piece takes the URDF's."""
    colours = {m.get("name"): m.find("color") for m in root.iter("material") if len(m)}
    for link in root.findall("link"):
        pose = part.poses.get(link.get("name", ""))
        for visual in link.findall("visual"):
            if pose is None or (mesh := visual.find("geometry/mesh")) is None:
                continue
            pieces = _load(_locate(mesh.get("filename", ""), folder))
            origin, scale = visual.find("origin"), _numbers(mesh, "scale", (1, 1, 1))
            turn = Rotation.from_euler("xyz", _numbers(origin, "rpy", (0, 0, 0))).as_matrix()
            shift = _numbers(origin, "xyz", (0, 0, 0))
            given = [colours.get(m.get("name")) for m in visual.findall("material")]
            colour = given[0] if given and len(pieces) == 1 else None
            for vertices, faces, rgba in pieces:
                painted = _numbers(colour, "rgba", rgba)
                yield Mesh(
                    (vertices * scale @ turn.T + shift) @ pose[:3, :3].T + pose[:3, 3],
                    faces[:, ::-1] if scale.prod() < 0 else faces,
                    rgba if (painted == 1).all() else tuple(painted),  # exporters write white
                )


def _numbers(element: Element | None, attribute: str, default: tuple[float, ...]) -> Array:
    text = "" if element is None else element.get(attribute, "")
    try:
        values = np.broadcast_to(np.array(text.split() or default, dtype=float), len(default))
        return np.asarray_chkfinite(values)
    except ValueError:
        raise InputError(f"{attribute}={text!r} must be {len(default)} numbers") from None


def _locate(name: str, folder: Path) -> Path:
    """A package is a folder around or beside the URDF, or one that ROS's variables lead to."""
    name = name.replace("\\", "/")
    places = [folder / name, folder / unquote(name.removeprefix("file://"))]
    if name.startswith("package://"):
        package, _, rest = name.removeprefix("package://").partition("/")
        around = [folder, *folder.parents]
        ament, catkin = (
            filter(None, os.environ.get(variable, "").split(os.pathsep))
            for variable in ("AMENT_PREFIX_PATH", "ROS_PACKAGE_PATH")
        )
        shares = [*around, *(Path(prefix, "share") for prefix in ament), *map(Path, catkin)]
        places = [share / package / rest for share in shares]
        places += [home / rest for home in around[:3]]  # a package's folder may have been renamed
    for place in filter(os.path.isfile, places):
        return place
    raise InputError(f"the mesh {name!r} is not found from {folder}")


@cache
def _load(file: Path) -> list[Mesh]:
    import trimesh

    if file.stat().st_size > _MAX_BYTES:
        raise InputError(f"{file} is too large: the limit is {_MAX_BYTES / 1e6:g} MB")
    try:
        scene = trimesh.load_scene(file)
        if file.suffix.lower() == ".dae" and scene.units:  # the only format that ROS scales
            scene = scene.scaled(trimesh.units.unit_conversion(scene.units, "meters"))
        pieces = [piece for piece in scene.dump() if len(getattr(piece, "faces", ())) > 1]
    except Exception as error:  # the readers report damage through whatever breaks first
        raise InputError(f"{file} cannot be read: {' '.join(str(error).split())}") from None
    if not pieces or not all(np.isfinite(piece.vertices).all() for piece in pieces):
        raise InputError(f"{file} holds no surface")
    meshes = []
    for piece in pieces:
        material = getattr(piece.visual, "material", None)
        surface = trimesh.Trimesh(piece.vertices, piece.faces)  # which joins equal vertices
        kept = max(_KEPT_FACES, round(_KEPT_SHARE * len(surface.faces)))
        if kept < len(surface.faces):
            surface = surface.simplify_quadric_decimation(face_count=kept, aggression=_AGGRESSION)
        meshes.append(creased(surface, tuple(material.main_color / 255) if material else _GREY))
    return meshes
