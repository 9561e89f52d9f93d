"""Where compiled kernels are kept, and who may write there.

Numba's own cache has two gaps. It notices a change to a kernel's file but not to the kernels that
it calls, and a mix of old and new ones can crash. And processes that compile at once, as the nodes
do on their first start, can overwrite each other's entries. So each version of the sources gets a
folder of its own, with a lock.
"""

from __future__ import annotations

import fcntl
import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

# Those that have kernels.
PACKAGES = ("core", "model", "estimation", "planning", "control", "robot", "robot/sim")
_depth = 0  # compiling one kernel compiles those that it calls


@cache
def cache_folder() -> Path | None:
    """The folder for these sources, or None if it cannot be made."""
    root, digest = Path(__file__).parents[1], hashlib.sha256()
    for package in PACKAGES:
        for source in sorted((root / package).glob("*.py")):
            digest.update(source.read_bytes())
    base = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME")
    folder = Path(base or os.path.expanduser("~/.cache"), root.name, digest.hexdigest()[:16])
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "lock").touch()
    except OSError:
        return None
    return folder


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other processes out of `folder`."""
    global _depth
    with (folder / "lock").open("a") as file:
        if not _depth:
            fcntl.flock(file, fcntl.LOCK_EX)
        _depth += 1
        try:
            yield
        finally:
            _depth -= 1
