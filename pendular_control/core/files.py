"""Reading users' text files, and claiming places for results before the work starts."""

from __future__ import annotations

import os
from pathlib import Path

from ftfy import guess_bytes

from pendular_control.core.errors import InputError


def read_bytes(path: Path, max_bytes: int) -> bytes:
    """A file's content. The caller adds the path to an error."""
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None
    if len(data) > max_bytes:
        raise InputError(f"is too large: the limit is {max_bytes / 1e6:g} MB")
    return data


def read_text(path: Path, max_bytes: int) -> str:
    """The same as text, from UTF-8, UTF-16 with a byte-order mark, or Windows-1252."""
    try:
        return guess_bytes(read_bytes(path, max_bytes))[0].removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise InputError(f"is not valid {error.encoding} text; save it as UTF-8") from None


def new_file(path: str | Path, *, overwrite: bool = False) -> Path:
    """Check that a result can be written at `path`, and make its folder. The file is not made."""
    target = Path(path).expanduser()
    _make_folder(target.parent)
    if os.path.isdir(target):
        raise InputError(f"{target} is a folder: give the name of a file")
    if os.path.lexists(target):
        if not overwrite:
            raise InputError(f"{target} exists: choose another name, or pass --overwrite")
        if not os.access(target, os.W_OK):
            raise InputError(f"{target} is not writable")
    return target


def new_directory(path: str | Path, *, overwrite: bool = False) -> Path:
    """Make a folder for results. One that holds anything is refused, unless `overwrite`."""
    target = Path(path).expanduser()
    _make_folder(target)
    if not overwrite and any(target.iterdir()):
        raise InputError(f"{target} is not empty: choose another folder, or pass --overwrite")
    return target


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except FileExistsError:
        raise InputError(f"{folder} is a file, not a folder") from None
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}") from None
    if not os.access(folder, os.W_OK | os.X_OK):
        raise InputError(f"the folder {folder} is not writable")
