"""The layout of a ROS 2 parameter file: sections for patterns of node names, and their entries."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import count
from typing import NamedTuple

import yaml

from pendular_control.core.errors import InputError

PARAMETERS = "ros__parameters"
MAX_ENTRIES = 20_000  # Nav2's file has about 400; a few aliases can stand for billions
MAX_DEPTH = 12  # stops an alias that contains itself
MAX_ITEMS = 16  # of a list that are read; no setting takes more than four


class Entry(NamedTuple):
    """One parameter. Its value is text, or a list of that, for a setting to interpret."""

    key: str
    value: object
    line: int


@dataclass
class Section:
    """The parameters under one pattern, such as `/dog1/**` or `amcl`."""

    pattern: str
    entries: list[Entry] = field(default_factory=list)

    @property
    def node(self) -> str:
        """The node's name, or an empty string for a wildcard."""
        name = self._parts[-1]
        return "" if name.endswith("*") else name

    @property
    def depth(self) -> int:
        """How many names of a namespace it spells out."""
        return sum("*" not in part for part in self._parts[:-1])

    @property
    def _parts(self) -> list[str]:
        return [part for part in self.pattern.split("/") if part] or ["**"]

    def covers(self, namespace: str) -> bool:
        """As in ROS, `*` is one name and `**` any number. A bare name is in every namespace."""
        if "/" not in self.pattern:
            return True
        names = [*filter(None, namespace.split("/")), self.node]
        reached = {0}  # how many of `names` the parts so far may have matched
        for part in self._parts:
            if part == "**":
                reached = {end for start in reached for end in range(start, len(names) + 1)}
            else:
                reached = {k + 1 for k in reached if k < len(names) and fnmatchcase(names[k], part)}
        return len(names) in reached


def parse_sections(text: str) -> list[Section]:
    """Raises `InputError`, naming the line."""
    sections: dict[str, Section] = {}
    root = compose_yaml(text)
    for path, leaf in _leaves(root, (), count()) if root else ():
        line = leaf.start_mark.line + 1
        if path == ("urdf",):
            raise InputError("is a robot's profile; give it as --model or robot.model")
        if PARAMETERS not in path:
            raise InputError(
                f"line {line}: {'.'.join(path) or 'the text'} is not under `/**:` and "
                f"`{PARAMETERS}:`, as a ROS 2 parameter file needs"
            )
        index = path.index(PARAMETERS)
        pattern, key = "/".join(path[:index]), ".".join(path[index + 1 :])
        if not pattern:
            raise InputError(f"line {line}: `{PARAMETERS}:` must be under `/**:` or a node's name")
        if key or leaf.value != "":
            section = sections.setdefault(pattern, Section(pattern))
            section.entries.append(Entry(key, _value(leaf), line))
    return list(sections.values())


def compose_yaml(text: str) -> yaml.Node | None:
    """Unlike loading, this keeps line numbers and duplicate keys, and leaves `1e-6` as text."""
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


def _leaves(
    node: yaml.Node, path: tuple[str, ...], visits: Iterator[int]
) -> Iterator[tuple[tuple[str, ...], yaml.Node]]:
    if not isinstance(node, yaml.MappingNode) or len(path) > MAX_DEPTH:
        yield path, node
        return
    for key, child in node.value:
        if next(visits) > MAX_ENTRIES:
            raise InputError(f"has over {MAX_ENTRIES} entries, with its aliases written out")
        yield from _leaves(child, (*path, _text(key)), visits)


def _text(node: yaml.Node) -> str:
    return str(node.value) if isinstance(node, yaml.ScalarNode) else "..."


def _value(leaf: yaml.Node) -> object:
    if isinstance(leaf, yaml.SequenceNode):
        return [_text(item) for item in leaf.value[:MAX_ITEMS]]
    return _text(leaf) if isinstance(leaf, yaml.ScalarNode) else ["..."]
