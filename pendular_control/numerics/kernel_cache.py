"""Compiled kernels on disk.

Numba's cache notices a change to a kernel's file but not to the functions that it calls, and a mix
of old and new ones can crash. So a kernel's folder is named after all the sources that it may use.
Numba would also run damaged machine code, and let processes that compile at once overwrite each
other's index. So the folder has checksums and a lock.
"""

from __future__ import annotations

import fcntl
import hashlib
import os
import pickle
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba

_ROOT = Path(__file__).parents[1]
_BASE = ("core", "numerics", "model")
# The packages that each may import, directly or not. One that is not listed may import all.
IMPORTS = {
    "numerics": ("core",),
    "model": ("core", "numerics"),
    "terrain": _BASE,
    "estimation": _BASE,
    "control": _BASE,
    "robot": (*_BASE, "terrain"),
    "planning": (*_BASE, "centroidal", "terrain"),
    "planning.forces": (*_BASE, "centroidal"),
}


def cache_root() -> Path:
    """The folder that holds every compiled kernel. It may be deleted whenever nothing runs."""
    base = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME")
    return Path(base or os.path.expanduser("~/.cache"), _ROOT.name)


@cache
def _digest(package: str) -> bytes:
    sources = sorted(_ROOT.joinpath(*package.split(".")).rglob("*.py"))
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).digest()


def fingerprint(module: str) -> str:
    """A digest of a module's whole package, and of the packages which that may import."""
    within = (name for name in IMPORTS if module.startswith(f"{_ROOT.name}.{name}."))
    home = max(within, key=len, default="")
    digests = map(_digest, (home, *IMPORTS.get(home, ())))
    return hashlib.sha256(b"".join(digests)).hexdigest()[:16]


def load_or_compile(
    function: Callable[..., object], signature: tuple[object, ...], options: Mapping[str, object]
) -> Any:
    """A dispatcher that is ready for `signature`. A cache that cannot be used is done without."""
    module = function.__module__
    folder = cache_root() / f"{module.rpartition('.')[2]}-{fingerprint(module)}" / function.__name__
    with suppress(OSError, RuntimeError), _in_turn(folder), _checked(folder):
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            dispatcher = numba.njit(cache=True, **options)(function)
        finally:
            numba.config.CACHE_DIR = usual
        if dispatcher.stats.cache_path.startswith(str(folder)):  # else Numba has chosen its own
            try:
                dispatcher.compile(signature)
            except (EOFError, ValueError, pickle.UnpicklingError):
                for index in folder.rglob("*.nbi"):
                    index.unlink()
                dispatcher.compile(signature)
            return dispatcher
    return numba.njit(**options)(function)


@contextmanager
def _in_turn(folder: Path) -> Iterator[None]:
    """Let one process compile a kernel while others that need the same one wait for it."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@contextmanager
def _checked(folder: Path) -> Iterator[None]:
    """Delete the machine code that has changed since it was last used, and note what is there."""
    for code in folder.rglob("*.nbc"):
        if (noted := code.with_suffix(".sum")).exists() and noted.read_bytes() != _sum(code):
            code.unlink()
    yield
    for code in folder.rglob("*.nbc"):
        code.with_suffix(".sum").write_bytes(_sum(code))


def _sum(file: Path) -> bytes:
    return hashlib.sha256(file.read_bytes()).digest()
