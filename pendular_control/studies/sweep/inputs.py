"""The contents of the files that a trial read, so that a sweep never mixes two versions of one."""

from __future__ import annotations

import hashlib
import os
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from pendular_control.core import plugins
from pendular_control.core.config import Config, all_settings
from pendular_control.core.settings.sim import SCENES
from pendular_control.learning.network import model_files
from pendular_control.learning.policy_file import read_policy
from pendular_control.model.profiles import model_of
from pendular_control.numerics.kernel_cache import cache_root
from pendular_control.robot.sim.scene_survey import survey_scene

Digests = dict[str, str]  # by a file's path as it was opened, so a relative one stays relative
_PACKAGE = Path(__file__).parents[2]
_LIBRARIES = {"site-packages", "dist-packages", "__pycache__"}
_BLOCK = 1 << 20  # bytes
_watch: ContextVar[tuple[Digests, set[str]] | None] = ContextVar("watch", default=None)


def digest(path: str | Path) -> str:
    """Of a file's content. It is empty if there is no such file."""
    if not os.path.isfile(path):
        return ""
    status = os.stat(path)
    return _digest(os.path.abspath(path), status.st_ctime_ns, status.st_size)


@lru_cache(maxsize=4096)
def _digest(path: str, *version: int) -> str:
    content = hashlib.sha256()
    with open(path, "rb") as file:
        while block := file.read(_BLOCK):
            content.update(block)
    return content.hexdigest()[:16]


def package_digest() -> str:
    """Of this package's own code and robots, which a researcher edits too."""
    files = sorted(file for kind in ("py", "urdf", "yaml") for file in _PACKAGE.rglob(f"*.{kind}"))
    return hashlib.sha256(" ".join(map(digest, files)).encode()).hexdigest()[:16]


@contextmanager
def files_read(config: Config) -> Iterator[Digests]:
    """Yields a dictionary that holds, after the block, what a trial with `config` depended on."""
    _listen()
    sources = _plugin_sources(config)
    packages = {name.partition(".")[0] for name in sources if not name.endswith(".py")}
    named = [Path(name).expanduser() for name in sources if name.endswith(".py")]
    if config.sim.scene not in SCENES and (scene := Path(config.sim.scene).expanduser()).is_file():
        named += survey_scene(scene)  # Python does not see what MuJoCo opens
    if config.robot.policy:  # nor what onnxruntime does
        named += [Path(config.robot.policy).expanduser()]
        named += model_files(read_policy(config.robot.policy, model_of(config)))
    read, written = {str(path): digest(path) for path in named}, set[str]()
    token = _watch.set((read, written))
    try:
        yield read
    finally:
        _watch.reset(token)
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        is_script = name in ("__main__", "__mp_main__")  # it started the sweep, and is no input
        if file and (name.partition(".")[0] in packages or (_is_users(file) and not is_script)):
            read[file] = _as_imported(file)
    for path in [path for path in read if os.path.abspath(path) in written or not read[path]]:
        del read[path]


@cache
def _as_imported(file: str) -> str:
    """A process goes on running a module as it first was."""
    return digest(file)


def _plugin_sources(config: Config) -> list[str]:
    """The module or file of each plug-in that the settings name."""
    values, sources = config.as_dict(), []
    for key, setting in all_settings().items():
        for name in map(str.strip, str(values[key]).split(",")) if setting.plugin else ():
            point = plugins.installed(setting.plugin).get(name)
            sources.append(point.module if point else name.rpartition(":")[0])
    return sources


@cache
def _is_users(path: str) -> bool:
    """Whether a file is none of the system's, a library's, this package's or its cache's."""
    file = Path(os.path.abspath(path))
    others = map(Path, (sysconfig.get_path("stdlib"), "/proc", "/sys", "/dev"))
    is_apart = {_PACKAGE, cache_root(), *others}.isdisjoint(file.parents)
    return is_apart and _LIBRARIES.isdisjoint(file.parts)


@cache
def _listen() -> None:
    """Python's audit events show every file that a profile or a plug-in opens."""
    _is_users(os.curdir)  # its first call imports a module, which opens a file
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or (watch := _watch.get()) is None or isinstance(arguments[0], int):
        return
    (read, written), path = watch, os.fsdecode(arguments[0])
    if arguments[2] & (os.O_WRONLY | os.O_RDWR):
        written.add(os.path.abspath(path))  # such as a plug-in's own log
    elif path not in read and _is_users(path):
        read[path] = ""  # since `digest` opens it too
        read[path] = digest(path)
