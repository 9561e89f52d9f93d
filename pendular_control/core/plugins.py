"""Finding a user's class by name. Only start-up may call `load`, since it runs their code."""

from __future__ import annotations

import re
import runpy
from collections.abc import Sequence
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from pendular_control.core.errors import InputError

_SPELLED_OUT = re.compile(r".+:[A-Za-z_][\w.]*")
_RUN_NAME = "<plug-in>"  # not __main__, so that a script's own main does not run
FORMS = "an installed plug-in's name, module:Class or file.py:Class"


@cache
def installed(kind: str) -> dict[str, Any]:
    """The entry points of the group `pendular_control.<kind>`. Nothing is imported."""
    return {point.name: point for point in entry_points(group=f"pendular_control.{kind}")}


def is_plugin(kind: str, name: str) -> bool:
    """Whether `load` could try this name."""
    return name in installed(kind) or bool(_SPELLED_OUT.fullmatch(name))


def load(kind: str, name: str, methods: Sequence[str], *arguments: object) -> Any:
    """Make the class that `name` names, and check that the result has `methods`."""
    source, _, attribute = name.rpartition(":")
    try:
        if name in installed(kind):
            maker = installed(kind)[name].load()
        elif source.endswith(".py"):
            maker = _from_file(source, attribute)
        else:
            maker = resolve_name(name)
        made = maker(*arguments)
    except (Exception, SystemExit) as error:
        raise InputError(f"the plug-in {name} cannot be loaded: {describe(error)}") from None
    require(made, methods, name)
    return made


def _from_file(path: str, name: str) -> Any:
    defined = runpy.run_path(str(Path(path).expanduser()), run_name=_RUN_NAME)
    if name not in defined:
        own = [key for key, item in defined.items() if getattr(item, "__module__", "") == _RUN_NAME]
        raise LookupError(f"the file has no {name}; it defines {', '.join(own) or 'no class'}")
    return defined[name]


def beside(folder: Path, name: str) -> str:
    """`name`, with its file in `folder` if it is there. If not, the working directory serves."""
    source, _, attribute = name.rpartition(":")
    found = source.endswith(".py") and (folder / source).is_file()
    return f"{folder / source}:{attribute}" if found else name


def require(made: object, methods: Sequence[str], name: str = "") -> None:
    """Raise `InputError` unless a plug-in has these methods."""
    for method in methods:
        if not callable(getattr(made, method, None)):
            raise InputError(f"the plug-in {name or type(made).__name__} has no method {method}")


def configure(made: Any, config: object) -> None:
    """Pass changed settings to a plug-in that wants them. If it raises, they are refused."""
    try:
        if hasattr(made, "configure"):
            made.configure(config)
    except Exception as error:
        raise InputError(f"{type(made).__name__} refuses: {describe(error)}") from None


def describe(error: BaseException) -> str:
    """An exception in one line."""
    return " ".join(f"{type(error).__name__}: {error}".split())
