"""What an MJCF file would load, found before MuJoCo expands it, which it does without bound."""

from __future__ import annotations

import math
import os
import re
import struct
from collections import Counter
from html.parser import HTMLParser
from itertools import product
from pathlib import Path

from pendular_control.core.errors import InputError
from pendular_control.core.files import read_text

MAX_XML_BYTES = 10_000_000  # of all the XML files together
MAX_ASSET_BYTES = 500_000_000
MAX_DEPTH = 200  # of elements within elements, through includes too
# Unitree's largest terrain has 1,100 shapes. A scene at one of these limits loads in seconds.
LIMITS = {
    "elements": 20_000,
    "replicas": 40_000,
    "joints": 1_000,
    "heights": 20_000_000,
    "pixels": 100_000_000,
}
_IMAGES = {"hfield": "heights", "texture": "pixels"}
_JOINTS = ("joint", "freejoint")
_PNG = b"\x89PNG"


def survey_scene(path: Path) -> list[Path]:
    """The scene's files, with its includes and assets. Raises `InputError` if it is too large."""
    survey = _Survey(path.parent)
    survey.read(path)
    assets = survey.assets()
    if sum(file.stat().st_size for file in assets) > MAX_ASSET_BYTES:
        raise InputError(f"its assets are too large: the limit is {MAX_ASSET_BYTES / 1e6:g} MB")
    for file, tag in assets.items():
        with file.open("rb") as stream:
            header = stream.read(24).ljust(24, b"\0")
        if header.startswith(_PNG) and tag in _IMAGES:
            survey.add(_IMAGES[tag], math.prod(struct.unpack(">II", header[16:])))
    return [*dict.fromkeys(survey.sources), *assets]


class _Survey:
    """Counts over a file and all that it brings in."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.sources: list[Path] = []
        self.asset_folders = {""}
        self.asset_names: set[tuple[str, str, Path]] = set()  # with its tag and its XML's folder
        self.counts: Counter[str] = Counter()
        self.copies = [1]  # of each element that is open
        self.largest_model: Counter[str] = Counter()  # of those that <attach> may name
        self._bytes = 0

    def read(self, path: Path) -> None:
        self.sources.append(path)
        text = read_text(path, MAX_XML_BYTES)
        self._bytes += len(text)
        if self._bytes > MAX_XML_BYTES:
            raise InputError(f"its XML is too large: the limit is {MAX_XML_BYTES / 1e6:g} MB")
        depth = len(self.copies)
        _Tags(self, path).feed(text)
        del self.copies[depth:]

    def add(self, kind: str, count: int) -> None:
        self.counts[kind] += count
        if self.counts[kind] > LIMITS[kind]:
            raise InputError(
                f"has too many {kind}, with every copy counted: the limit is {LIMITS[kind]:,}"
            )

    def assets(self) -> dict[Path, str]:
        """Every file that a name could mean, with its element's tag."""
        found = {
            base / folder / name: tag
            for (name, tag, home), folder in product(self.asset_names, self.asset_folders)
            for base in (self.folder, home)
        }
        return {file: found[file] for file in sorted(found) if os.path.isfile(file)}


class _Tags(HTMLParser):
    """Published scenes need a lenient parser like MuJoCo's own: their comments hold `--`."""

    def __init__(self, survey: _Survey, path: Path) -> None:
        super().__init__()
        self._survey, self._path, self._depth = survey, path, len(survey.copies)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        survey, given = self._survey, {key: value or "" for key, value in attrs}
        copies = survey.copies[-1] * _count(given.get("count", ""))
        survey.copies.append(copies)
        if len(survey.copies) > MAX_DEPTH:
            raise InputError(f"its elements are nested too deeply: the limit is {MAX_DEPTH}")
        survey.add("replicas" if tag == "replicate" else "elements", copies)
        if tag in (*_JOINTS, "composite", "flexcomp"):
            survey.add("joints", copies)
        if tag in _IMAGES:
            sides = (given.get(key, "") for key in ("nrow", "ncol", "width", "height"))
            survey.add(_IMAGES[tag], _count(" ".join(sides)))
        if tag == "compiler":
            survey.asset_folders |= {given[key] for key in given if key.endswith("dir")}
        if tag == "attach":
            for kind in ("elements", "joints"):
                survey.add(kind, copies * survey.largest_model[kind])
        source = given.get("file", "")
        if tag == "include" or (tag == "model" and source.lower().endswith(".xml")):
            self._bring_in(source, is_model=tag == "model")
        else:
            names = (given[key] for key in given if key.startswith("file"))
            survey.asset_names |= {(name, tag, self._path.parent) for name in names}

    def handle_endtag(self, tag: str) -> None:
        if len(self._survey.copies) > self._depth:
            self._survey.copies.pop()

    def _bring_in(self, name: str, *, is_model: bool) -> None:
        survey, before = self._survey, self._survey.counts.copy()
        places = (survey.folder / name, self._path.parent / name)
        if file := next(filter(os.path.isfile, places), None):  # or MuJoCo says that it is absent
            survey.read(file)
        if is_model:
            survey.largest_model |= survey.counts - before


def _count(text: str) -> int:
    """The product of the positive whole numbers in an attribute."""
    return math.prod(int(digits[:12]) for digits in re.findall(r"[1-9]\d*", text)[:4])
