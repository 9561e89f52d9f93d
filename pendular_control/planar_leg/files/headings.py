"""What a column holds, from the words of its heading."""

from __future__ import annotations

import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

from pendular_control.planar_leg.leg import JOINTS

# Each unit's size in SI. A unit's words are run together, so "N m" is "nm".
ANGLE = {"rad": 1.0, "deg": math.pi / 180}
TIME = {"s": 1.0, "ms": 1e-3}
LENGTH = {"m": 1.0, "cm": 1e-2, "mm": 1e-3}
FORCE = {"n": 1.0, "kn": 1e3}
TORQUE = {"nm": 1.0, "nmm": 1e-3}
CLOCK_ROLES = ("time", "percent", "frame")

# Every word that a known heading may have, with its other spellings.
_SPELLINGS = {
    "time": "t timestamp",
    "percent": "% pct perc percentage normalized normalised",
    "cycle": "stride gc phase",
    "frame": "frames sample samples index item",
    "number": "num no nr",
    "hip": "",
    "knee": "",
    "ankle": "",
    "pelvis": "pelvic",
    "tilt": "",
    "list": "",
    "rotation": "",
    "angle": "",
    "angles": "",
    "torque": "moment tau",
    "force": "grf",
    "cop": "pressure",
    "x": "horizontal",
    "y": "",
    "z": "vertical",
    "tx": "",
    "ty": "",
    "tz": "",
    "right": "r rt",
    "left": "l lt",
    "flexion": "flex",
    "extension": "ext",
    "dorsiflexion": "dorsi dor df",
    "plantarflexion": "plantar plant pla pf",
    "anterior": "ant",
    "posterior": "post",
    "s": "sec secs second seconds",
    "ms": "msec millisecond milliseconds",
    "deg": "° degs degree degrees",
    "rad": "rads radian radians",
    "m": "",
    "cm": "",
    "mm": "",
    "n": "",
    "kn": "",
    "kg": "",
    "bw": "",
    "": "in of joint gait mean avg average sagittal position total ground reaction centre center",
}
_MEANING = {s: word for word, others in _SPELLINGS.items() for s in (word, *others.split()) if s}
_WORD = re.compile("|".join(sorted(_MEANING, key=len, reverse=True)))
_LONGEST = 300  # characters of a heading
_UNITS = {*ANGLE, *TIME, *LENGTH, *FORCE, "kg", "bw"}
_SENSES = {"flexion": 1, "dorsiflexion": 1, "anterior": 1}
_SENSES |= {"extension": -1, "plantarflexion": -1, "posterior": -1}

_PER_MASS = ("nkg", "bw", "nmkg", "nmmkg")  # known, so that a message can name them
# The sorted words of a heading, less its side, unit and sense: its role, and the units that fit.
_ROLES: dict[str, tuple[str, Collection[str]]] = {
    "time": ("time", TIME),
    **dict.fromkeys(
        ("percent", "cycle", "cycle percent", "percent time", "cycle percent time"), ("percent", ())
    ),
    **dict.fromkeys(("frame", "frame number"), ("frame", ())),
    "pelvis": ("pelvis", ANGLE),  # of no stated kind
    "pelvis tilt": ("pelvis_tilt", ANGLE),
    "list pelvis": ("pelvis_list", ANGLE),
    "pelvis rotation": ("pelvis_rotation", ANGLE),
    **{joint: (joint, ANGLE) for joint in JOINTS},
    **{f"{joint} torque": (f"{joint}_torque", (*TORQUE, *_PER_MASS)) for joint in JOINTS},
    **{f"pelvis t{axis}": (f"pelvis_t{axis}", LENGTH) for axis in "xyz"},
    **{
        f"{point} {axis}": (f"{point}_{axis}", LENGTH) for point in ("hip", "cop") for axis in "xyz"
    },
    **{f"force {axis}": (f"force_{axis}", (*FORCE, *_PER_MASS)) for axis in "xyz"},
}


@dataclass(frozen=True)
class Heading:
    """A heading as it was understood."""

    role: str  # such as "knee" or "force_z"; empty for a column that is of no use here
    side: str  # "right", "left" or empty
    unit: str
    sense: int | None  # +1 for flexion, −1 for extension, 0 if unsaid, None if both are said
    words: tuple[str, ...]

    @property
    def is_vicon(self) -> bool:
        """Whether this is the flexion of Plug-in Gait, such as the X of RHipAngles."""
        return {"angles", "x"} <= set(self.words)


@lru_cache(maxsize=4096)
def understand(text: str) -> Heading:
    """Read a heading. One unknown word leaves it without a role: "hip velocity" is no angle."""
    if len(text) > _LONGEST:
        return Heading("", "", "", 0, ())
    text = re.sub(r"^/.*/([^/]+)/value$", r"\1", text.lower())  # a path in an OpenSim 4 model
    text = re.sub(r"^[^:]*:(?= ?[rl](hip|knee|ankle|pelvis))", "", text)  # Vicon's subject
    text = re.sub(r"(dorsi|plantar)[ _-]flexion", r"\1flexion", text)
    words = tuple(word for run in re.findall(r"[^\W_]+|[%°]", text) for word in _split(run) if word)
    sides = {"right", "left"}.intersection(words)
    unit = "".join(dict.fromkeys(word for word in words if word in _UNITS))
    rest = set(words) - sides - _UNITS - set(_SENSES)
    if {"angles", "x"} <= rest:
        rest.remove("x")
        rest |= {"tilt"} if "pelvis" in rest else set()
    elif not rest.isdisjoint("xyz") and not rest.isdisjoint(("angle", "angles")):
        rest.clear()  # which axis is flexion differs between programs
    rest -= {"angle", "angles"}
    if rest == {"pelvis"} and not {"anterior", "posterior"}.isdisjoint(words):
        rest.add("tilt")
    if unit.removesuffix("kg") in TORQUE:
        rest.add("torque")
    role, units = _ROLES.get(" ".join(sorted(rest)), ("", ()))
    known = len(sides) < 2 and (not unit or unit in units)
    return Heading(role if known else "", min(sides, default=""), unit, _sense(text, words), words)


def _split(run: str) -> list[str]:
    """Known words may be run together, as in RHipAngles. Anything else is one unknown word."""
    parts = _WORD.findall(run)
    return [_MEANING[part] for part in parts] if "".join(parts) == run else [run]


def _sense(text: str, words: tuple[str, ...]) -> int | None:
    for word, mark in re.findall(r"([a-z]+)\W?[(\[]([+-])(?:ve)?[)\]]", text):
        if _MEANING.get(word) in _SENSES:  # as in "Plantarflexion (+)"
            return _SENSES[_MEANING[word]] * (1 if mark == "+" else -1)
    senses = [_SENSES[word] for word in words if word in _SENSES]
    if len(set(senses)) < 2:
        return senses[0] if senses else 0
    # "Flexion/extension" is the usual name of the usual sign. Any other pair may mean either.
    return 1 if senses[0] == 1 and "+" not in text else None
