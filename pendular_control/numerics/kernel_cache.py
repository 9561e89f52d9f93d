"""Compiled kernels on disk.

Numba's own cache has three gaps. It notices a change to a kernel's file but not to the kernels that
it calls, and a mix of old and new ones can crash. It loads a damaged entry, or raises. And
processes that compile at once, as the nodes do on their first start, overwrite each other's index.
So here a module's folder is named after all the sources that it imports, and each entry is a file
of its own with a checksum. An entry that cannot be read or written is compiled again.
"""

from __future__ import annotations

import fcntl
import hashlib
import os
import pickle
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

_ROOT = Path(__file__).parents[1]
_IMPORT = re.compile(rf"^from {_ROOT.name}\.([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)
_depth = 0  # compiling one kernel compiles those that it calls


def cache_root() -> Path:
    """The folder that holds every compiled kernel. It may be deleted whenever nothing runs."""
    base = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME")
    return Path(base or os.path.expanduser("~/.cache"), _ROOT.name)


@cache
def fingerprint(source: Path) -> str:
    """A digest of a module, and of every module of the package that it imports at its top."""
    text = source.read_text(encoding="utf-8")
    digest = hashlib.sha256(f"{numba.__version__} {text}".encode())
    for module, names in _IMPORT.findall(text):
        home = _ROOT.joinpath(*module.split("."))
        for path in (home, *(home / name for name in re.findall(r"\w+", names))):
            if path.with_suffix(".py").is_file():
                digest.update(fingerprint(path.with_suffix(".py")).encode())
    return digest.hexdigest()[:16]


class _Entries:
    """One kernel's compiled signatures, in the place of Numba's index and data files."""

    def __init__(self, prefix: Path) -> None:
        self._prefix = prefix

    def _path(self, key: object) -> Path:
        return Path(f"{self._prefix}-{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}")

    def load(self, key: object) -> Any:
        try:
            return pickle.loads(zlib.decompress(self._path(key).read_bytes()))
        except (OSError, zlib.error):  # zlib checks the sum, so a half-written file is missed too
            return None

    def save(self, key: object, data: object) -> None:
        self._path(key).unlink(missing_ok=True)
        self._path(key).write_bytes(zlib.compress(dumps(data), 1))


class _Cache(FunctionCache):
    def __init__(self, function: Callable[..., object], folder: Path) -> None:
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            super().__init__(function)
        finally:
            numba.config.CACHE_DIR = usual
        self._cache_file = _Entries(folder / self._impl.filename_base)

    def save_overload(self, signature: object, data: object) -> None:
        with suppress(OSError):  # a full or read-only disk costs only the next start its time
            super().save_overload(signature, data)


def keep_on_disk(dispatcher: Any) -> None:
    """Give a Numba dispatcher the cache, unless there is no folder for it."""
    source = Path(dispatcher.py_func.__code__.co_filename)
    with suppress(OSError, RuntimeError):
        folder = cache_root() / f"{source.stem}-{fingerprint(source)}"
        folder.mkdir(parents=True, exist_ok=True)
        dispatcher._cache = _Cache(dispatcher.py_func, folder)
        dispatcher.compile = _in_turn(folder / f"{dispatcher.__name__}.lock")(dispatcher.compile)


@contextmanager
def _in_turn(path: Path) -> Iterator[None]:
    """Let one process compile a kernel while others that need the same one wait for it."""
    global _depth
    with ExitStack() as stack:
        if not _depth:
            with suppress(OSError):
                lock = stack.enter_context(path.open("a"))
                fcntl.flock(lock, fcntl.LOCK_EX)
        _depth += 1
        try:
            yield
        finally:
            _depth -= 1
