"""Reading one robot's settings from a ROS 2 parameter file, which other nodes may share."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from os import PathLike
from pathlib import Path

from pendular_control.core import plugins
from pendular_control.core.config import Config, all_settings, find_setting
from pendular_control.core.errors import InputError
from pendular_control.core.files import read_text
from pendular_control.core.parameter_file import Entry, Section, parse_sections
from pendular_control.core.settings.declare import Value, split_names

MAX_FILE_BYTES = 1_000_000  # a file with every setting is a few kilobytes
PRESETS = Path(__file__).with_name("presets")  # config/ links to these, but a wheel has them here
NODES = (
    "sim_bridge",
    "go1_bridge",
    "go2_bridge",
    "backend_bridge",
    "state_estimator",
    "centroidal_planner",
    "whole_body_controller",
    "terrain_mapper",
)
OWNED_BY_ROS = ("use_sim_time", "start_type_description_service", "qos_overrides")
_PATHS = ("robot.model", "robot.policy", "sim.scene")  # each names a file, or else a choice
_NEAR = 0.8  # difflib's likeness from which a name is taken for a slip of the keys
# What a section that is meant for each node may be called by mistake.
_CALLED = {name: node for node in NODES[::-1] for name in (node, node.rpartition("_")[2])}
del _CALLED["mapper"]  # other packages have nodes of that name


class SettingsWarning(UserWarning):
    """Part of a settings file was left out, perhaps against its author's wish."""


def load_config(
    path: str | PathLike[str] | None = None,
    overrides: Mapping[str, object] | None = None,
    namespace: str | None = None,
) -> Config:
    """The defaults, changed by what the file sets for `namespace`, and then by `overrides`."""
    from_file = {} if path is None else read_settings(path, namespace)
    return Config().updated({**from_file, **(overrides or {})})


def read_settings(path: str | PathLike[str], namespace: str | None = None) -> dict[str, Value]:
    """The checked values that a file sets for the nodes in `namespace`.

    `path` may also be a preset's name, or several of either with commas between them, of which the
    later wins. A file that exists under the very name goes before both readings.
    """
    whole = os.fspath(path)
    values: dict[str, Value] = {}
    for name in [whole] if os.path.exists(os.path.expanduser(whole)) else whole.split(","):
        if not name:
            raise InputError(f"{whole!r}: the name of a settings file is empty")
        is_preset = name in preset_names() and not os.path.isfile(name)
        values |= read_preset(name) if is_preset else _read_file(name, namespace)
    return values


def preset_names() -> list[str]:
    """The settings files that come with the package, and are known by a short name."""
    return sorted(file.stem for file in PRESETS.glob("*.yaml"))


def read_preset(name: str) -> dict[str, Value]:
    """The values of one of those."""
    return _read_file(str(PRESETS / f"{name}.yaml"), None)


def _read_file(path: str, namespace: str | None) -> dict[str, Value]:
    """The section that spells out more of the namespace wins, then a node's over a wildcard's."""
    file, notes = Path(path).expanduser(), list[str]()
    try:
        sections = parse_sections(read_text(file, MAX_FILE_BYTES))
        values = _merge(_in_namespace(list(_ours(sections, notes)), namespace or "", notes))
    except InputError as error:
        near = [] if os.path.exists(file) else get_close_matches(file.stem, preset_names(), 1)
        hint = "".join(f"; the nearest preset is {name}" for name in near)
        raise InputError(f"{path}: {error}{hint}") from None
    for note in notes:
        warnings.warn(f"{path}: {note}", SettingsWarning, stacklevel=4)
    for key in values.keys() & _PATHS:  # a path counts from the file that gives it
        if values[key] not in (all_settings()[key].default, *all_settings()[key].choices):
            values[key] = str(file.absolute().parent / Path(str(values[key])).expanduser())
    for key in values.keys() & {key for key, each in all_settings().items() if each.plugin}:
        names = split_names(str(values[key]))
        values[key] = ",".join(plugins.beside(file.absolute().parent, name) for name in names)
    return values


def _ours(sections: list[Section], notes: list[str]) -> Iterator[Section]:
    """The sections for our nodes, without what is there for ROS or for other packages."""
    settings = all_settings()
    shared = any(section.node not in ("", *NODES) for section in sections)
    for section in sections:
        entries = [e for e in section.entries if e.key in settings or not _is_ros(e)]
        if section.node not in ("", *NODES):
            _check_stranger(section, notes)
            continue
        if shared and not section.node:
            alien = {e.key for e in entries if not (_is_ros(e) or _looks_ours(e.key))}
            entries = [entry for entry in entries if entry.key not in alien]
            if alien:
                notes.append(f"{_some(alien)} under {section.pattern} is left to the other nodes")
        yield Section(section.pattern, entries)


def _is_ros(entry: Entry) -> bool:
    return entry.key.startswith(OWNED_BY_ROS)


def _looks_ours(key: str) -> bool:
    """Whether it is a setting, or could be one that is misspelt or in the wrong place."""
    parts = key.lower().split(".")
    known = [name.split(".") for name in all_settings()]
    groups = {name[0] for name in known}
    if len(parts) > 1 and get_close_matches(parts[0], groups, 1, _NEAR):
        return True
    return len(parts) < 3 and any(name[-1] == parts[-1] for name in known)


def _check_stranger(section: Section, notes: list[str]) -> None:
    """Another package's section is left alone, unless it is a slip for one of ours."""
    entries = [entry for entry in section.entries if not _is_ros(entry)]
    for name in get_close_matches(section.node.lower(), _CALLED, 1, _NEAR):
        for entry in (entry for entry in entries if _looks_ours(entry.key)):
            raise InputError(
                f"line {entry.line}: {section.pattern!r} is not a node; the nearest is "
                f"{_CALLED[name]}, and /** means all of them"
            )
    if keys := {entry.key for entry in entries} & all_settings().keys():
        notes.append(f"{_some(keys)} is left out, since {section.pattern} is none of our nodes")


def _in_namespace(sections: list[Section], namespace: str, notes: list[str]) -> list[Section]:
    chosen = [section for section in sections if section.covers(namespace)]
    others = {section.pattern for section in sections if not section.covers(namespace)}
    if others and not any(section.depth for section in chosen):
        name = namespace.strip("/")
        where = f"to the namespace /{name}" if name else "without a namespace"
        notes.append(f"what is under {_some(others)} does not apply {where}")
    return chosen


def _some(names: set[str], most: int = 4) -> str:
    return ", ".join(sorted(names)[:most]) + ", …" * (len(names) > most)


def _merge(sections: list[Section]) -> dict[str, Value]:
    ranks: dict[tuple[int, bool], dict[str, Value]] = {}
    for section in sections:
        values, seen = ranks.setdefault((section.depth, bool(section.node)), {}), set()
        for key, given, line in section.entries:
            try:
                if key in seen:
                    raise InputError(f"{key} is given twice")
                seen.add(key)
                value = find_setting(key, given).check(key, given)
                if values.setdefault(key, value) != value:
                    raise InputError(f"{key} is {value} here but {values[key]} for another node")
            except InputError as error:
                raise InputError(f"line {line}: {error}") from None
    return {key: value for rank in sorted(ranks) for key, value in ranks[rank].items()}
