"""Reading settings from a ROS 2 parameter file."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path

import yaml

from pendular_control.core.config import Config, find_setting
from pendular_control.core.errors import InputError
from pendular_control.core.files import read_text
from pendular_control.core.settings.declare import Value
from pendular_control.core.settings.robot import SHIPPED

MAX_FILE_BYTES = 1_000_000  # a file with every setting is a few kilobytes
MAX_DEPTH = 12  # stops an alias that contains itself
PARAMETERS = "ros__parameters"
NODES = (
    "sim_bridge",
    "go1_bridge",
    "backend_bridge",
    "state_estimator",
    "centroidal_planner",
    "whole_body_controller",
)
OWNED_BY_ROS = ("use_sim_time", "start_type_description_service", "qos_overrides")


def load_config(
    path: str | PathLike[str] | None = None, overrides: Mapping[str, object] | None = None
) -> Config:
    """The defaults, changed by the file at `path` and then by `overrides`."""
    from_file = {} if path is None else read_settings(path)
    return Config().updated({**from_file, **(overrides or {})})


def read_settings(path: str | PathLike[str]) -> dict[str, Value]:
    """The checked values that a file sets. A node's own section wins over a wildcard's."""
    try:
        values = _collect(_parse(read_text(Path(path), MAX_FILE_BYTES)))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    model = str(values.get("robot.model", SHIPPED[0]))
    if model not in SHIPPED:  # a path counts from the file that gives it
        values["robot.model"] = str(Path(path).absolute().parent / Path(model).expanduser())
    return values


def _parse(text: str) -> yaml.Node | None:
    # Composing, unlike loading, keeps line numbers and duplicate keys, and leaves `1e-6` as text
    # for the setting to interpret.
    lines = [line.rstrip() for line in text.splitlines()]
    try:
        return yaml.compose("\n".join(lines), Loader=yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        index = error.problem_mark.line if error.problem_mark else 0
        has_tab = index < len(lines) and "\t" in lines[index]
        problem = "YAML does not allow tabs here; use spaces" if has_tab else error.problem
        raise InputError(f"line {index + 1}: {problem}") from None
    except (yaml.YAMLError, RecursionError):
        raise InputError("is not a YAML text file") from None


def _leaves(node: yaml.Node, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], yaml.Node]]:
    if not isinstance(node, yaml.MappingNode) or len(path) > MAX_DEPTH:
        yield path, node
        return
    seen: set[str] = set()
    for key, child in node.value:
        name = str(key.value)
        if name in seen:
            raise InputError(f"line {key.start_mark.line + 1}: {name} is given twice")
        seen.add(name)
        yield from _leaves(child, (*path, name))


def _collect(root: yaml.Node | None) -> dict[str, Value]:
    shared: dict[str, Value] = {}
    own: dict[str, Value] = {}
    seen: set[tuple[str, str]] = set()
    for path, leaf in _leaves(root, ()) if root else ():
        try:
            node, key = _split(path)
            if (not key and leaf.value == "") or key.startswith(OWNED_BY_ROS):
                continue
            if (node, key) in seen:
                raise InputError(f"{key} is given twice")
            seen.add((node, key))
            given = _given(leaf)
            value = find_setting(key, given).check(key, given)
            values = shared if node.endswith("*") else own
            if values.setdefault(key, value) != value:
                raise InputError(f"{key} is {value} here but {values[key]} for another node")
        except InputError as error:
            raise InputError(f"line {leaf.start_mark.line + 1}: {error}") from None
    return shared | own


def _given(leaf: yaml.Node) -> object:
    """A value's text, or a list of those."""
    if isinstance(leaf, yaml.SequenceNode):
        return [item.value if isinstance(item, yaml.ScalarNode) else "..." for item in leaf.value]
    return leaf.value if isinstance(leaf, yaml.ScalarNode) else ["..."]


def _split(path: tuple[str, ...]) -> tuple[str, str]:
    """The node pattern and the dotted key of one entry."""
    if PARAMETERS not in path:
        raise InputError(
            f"{'.'.join(path) or 'the text'} is not under `/**:` and `{PARAMETERS}:`, "
            "as a ROS 2 parameter file needs"
        )
    index = path.index(PARAMETERS)
    node = "/".join(path[:index])
    if not node.endswith("*") and node.rsplit("/")[-1] not in NODES:
        raise InputError(f"{node!r} is not a node; use /** or one of {', '.join(NODES)}")
    return node, ".".join(path[index + 1 :])
