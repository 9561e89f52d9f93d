"""The file that lets an interrupted sweep carry on."""

from __future__ import annotations

import fcntl
import json
from pathlib import Path
from typing import Any

from pendular_control.core.errors import InputError
from pendular_control.core.files import new_directory
from pendular_control.studies.sweep.inputs import Digests, digest

NAME = "journal.jsonl"
HELD, FELL, ERROR = "held", "fell", "error"  # a row's outcome
READ = "read"  # a row's key for the digests of the files that no earlier trial read
_AFRESH = "choose another folder, or pass --overwrite"
Row = dict[str, Any]


class Journal:
    """A first line that describes the sweep, then a line for each trial as it ends."""

    def __init__(self, folder: Path, description: dict[str, Any], overwrite: bool) -> None:
        self.folder = new_directory(folder, overwrite=overwrite or (folder / NAME).is_file())
        self.rows: dict[int, Row] = {}
        self._read: Digests = {}
        try:
            self._file = (self.folder / NAME).open("a+b", buffering=0)
        except OSError as error:
            raise InputError(f"{self.folder / NAME}: {error.strerror}") from None
        try:
            self._lock()
            if overwrite or not self._resume(description):
                self._file.truncate(0)
                self._append(description)
        except InputError:
            self.close()
            raise

    def add(self, row: Row) -> None:
        """Keep a trial's row, unless it read another version of a file than those before it."""
        read = row.pop(READ, {})
        for path in (path for path in read if self._read.get(path, read[path]) != read[path]):
            raise InputError(f"{path} changed during the sweep: undo that to resume, or {_AFRESH}")
        # A file that only a cluster's workers have could not be checked from here.
        new = {path: read[path] for path in read if path not in self._read and digest(path)}
        self._append(row | {READ: new} if new else row)
        self._read |= new
        self.rows[row["trial"]] = row

    def close(self) -> None:
        """Let another process take the sweep up."""
        self._file.close()

    def _lock(self) -> None:
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another sweep is running in {self.folder}") from None
        except OSError:
            pass  # some clusters' file systems have no locks

    def _append(self, entry: dict[str, Any]) -> None:
        line = json.dumps(entry).encode() + b"\n"
        try:
            while line:  # a disk that fills takes part of a write, and refuses the next
                line = line[self._file.write(line) :]
        except OSError as error:
            raise InputError(
                f"{self.folder / NAME} cannot be written: {error.strerror}. It keeps "
                f"{len(self.rows)} trials; make room, then run the same command to resume"
            ) from None

    def _resume(self, description: dict[str, Any]) -> bool:
        self._file.seek(0)
        text = self._file.read()
        *lines, torn = text.split(b"\n")
        if len(lines) < 2:  # no trial ended, so there is nothing to lose
            return False
        try:
            earlier, *rows = (dict(json.loads(line)) for line in lines)
            self.rows = {int(row["trial"]): row for row in rows}
            for row in rows:
                self._read |= row.pop(READ, {})
        except (ValueError, TypeError, KeyError):
            raise InputError(f"{self.folder / NAME} is damaged: pass --overwrite") from None
        for key in {**description, **earlier}:
            if json.dumps(earlier.get(key)) != json.dumps(description.get(key)):
                raise InputError(
                    f"{self.folder} holds a sweep whose {key} is {earlier.get(key)}, not "
                    f"{description.get(key)}: {_AFRESH}"
                )
        for path in (path for path, then in self._read.items() if digest(path) != then):
            raise InputError(
                f"{self.folder} holds a sweep that read {path}, which has changed since: {_AFRESH}"
            )
        self._file.truncate(len(text) - len(torn))  # a kill may leave half a line
        return True
