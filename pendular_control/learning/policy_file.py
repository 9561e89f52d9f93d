"""A policy's YAML file: what its network sees, and what the network's answers mean."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
import yaml

from pendular_control.core.errors import InputError
from pendular_control.core.files import read_text
from pendular_control.core.parameter_file import compose_yaml
from pendular_control.core.types import Array
from pendular_control.model.robot_model import RobotModel
from pendular_control.robot.guard import MAX_KD, MAX_KP

TERMS = {  # with their sizes
    "linear_velocity": 3,
    "angular_velocity": 3,
    "gravity": 3,
    "command": 3,
    "joint_position": 12,
    "joint_velocity": 12,
    "last_action": 12,
}
RATES = (10, 500)  # Hz: an action must outlast `control.plan_timeout`, and a sample takes 2 ms
MAX_HISTORY = 1000
_MAX_BYTES = 100_000
_REQUIRED = ("model", "rate", "joints", "home", "kp", "kd", "action_scale", "observation")


@dataclass(frozen=True, eq=False)
class PolicyFile:
    """Arrays are in the order of `joints`."""

    model: Path
    rate: float  # Hz
    joints: tuple[str, ...]
    home: Array
    kp: Array
    kd: Array
    action_scale: Array
    observation: tuple[tuple[str, Array], ...]  # each term with its scale
    history: int = 1

    @classmethod
    def usual(cls, robot: RobotModel) -> PolicyFile:
        """Every term, scaled to about one, and the gains that policies for a Go1 tend to have."""
        scale, ones = robot.scale, np.ones(12)
        scales = {"angular_velocity": 0.25 * scale.time, "joint_velocity": 0.05 * scale.time}
        terms = tuple((term, np.full(size, scales.get(term, 1.0))) for term, size in TERMS.items())
        kp, kd = 35 * scale.of("N m") * ones, 0.5 * scale.of("N m s") * ones
        return cls(
            Path("policy.onnx"), 50.0, robot.joint_names, robot.home, kp, kd, ones / 2, terms
        )

    @property
    def size(self) -> int:
        """Of the network's input."""
        return self.history * sum(TERMS[term] for term, _ in self.observation)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the YAML file. The model belongs beside it."""

        def brief(values: Array) -> object:
            return values.tolist() if np.ptp(values) else float(values[0])

        entries = {
            "model": self.model.name,
            "rate": float(self.rate),
            "joints": list(self.joints),
            "home": self.home.tolist(),
            **{key: brief(getattr(self, key)) for key in ("kp", "kd", "action_scale")},
            "history": self.history,
            "observation": [{"term": term, "scale": brief(x)} for term, x in self.observation],
        }
        text = yaml.safe_dump(entries, sort_keys=False, default_flow_style=None)
        Path(path).write_text(text, encoding="utf-8")


def read_policy(path: str | PathLike[str], robot: RobotModel) -> PolicyFile:
    """Raises `InputError` unless the file suits this robot. The model need not exist yet."""
    file = Path(path).expanduser()
    try:
        if file.suffix.lower() in (".onnx", ".pt"):
            raise InputError("is a model; give the YAML file that describes it")
        root = compose_yaml(read_text(file, _MAX_BYTES).replace("\N{NO-BREAK SPACE}", " "))
        if root is None:
            raise InputError("is empty")
        return _policy(_entries(root, _REQUIRED, "history"), file.parent, robot)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _policy(given: dict[str, yaml.Node], folder: Path, robot: RobotModel) -> PolicyFile:
    joints = [_name(node, "joint", robot.joint_names) for node in _items(given["joints"], "joints")]
    if sorted(joints) != sorted(robot.joint_names):
        wrong = [f"{x} {joints.count(x)} times" for x in robot.joint_names if joints.count(x) != 1]
        raise _refusal(given["joints"], f"joints must list each once, but has {', '.join(wrong)}")
    home = _numbers(given["home"], "home", 12, shared=False)
    for name, angle in zip(joints, home, strict=True):
        lower, upper = (x[robot.joint_names.index(name)] for x in (robot.lower, robot.upper))
        if not lower <= angle <= upper:
            span = f"outside its range of {lower:.3g} to {upper:.3g} rad"
            raise _refusal(given["home"], f"home puts {name} at {angle:g}, {span}")
    history = _number(given["history"], "history", 1, MAX_HISTORY) if "history" in given else 1.0
    if not history.is_integer():
        raise _refusal(given["history"], f"history must be a whole number, not {history:g}")
    return PolicyFile(
        model=folder / Path(_text(given["model"], "model")).expanduser(),
        rate=_number(given["rate"], "rate", *RATES),
        joints=tuple(joints),
        home=home,
        kp=_numbers(given["kp"], "kp", 12, 0.1 * robot.scale.torque, MAX_KP * robot.scale.torque),
        kd=_numbers(given["kd"], "kd", 12, 0, MAX_KD * robot.scale.of("N m s")),
        action_scale=_numbers(given["action_scale"], "action_scale", 12),
        observation=tuple(map(_term, _items(given["observation"], "observation"))),
        history=int(history),
    )


def _term(node: yaml.Node) -> tuple[str, Array]:
    given = (
        {"term": node} if isinstance(node, yaml.ScalarNode) else _entries(node, ["term"], "scale")
    )
    term = _name(given["term"], "term", TERMS)
    if "scale" not in given:
        return term, np.ones(TERMS[term])
    return term, _numbers(given["scale"], f"the scale of {term}", TERMS[term])


def _refusal(node: yaml.Node, problem: str) -> InputError:
    return InputError(f"line {node.start_mark.line + 1}: {problem}")


def _entries(node: yaml.Node, required: Collection[str], optional: str) -> dict[str, yaml.Node]:
    entries: dict[str, yaml.Node] = {}
    for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
        if (name := _name(key, "key", (*required, optional))) in entries:
            raise _refusal(key, f"{name} is given twice")
        entries[name] = value
    if missing := [name for name in required if name not in entries]:
        raise _refusal(node, f"there is no value for {', '.join(missing)}")
    return entries


def _items(node: yaml.Node, what: str) -> list[yaml.Node]:
    if not (isinstance(node, yaml.SequenceNode) and node.value):
        raise _refusal(node, f"{what} must be a list")
    return list(node.value)


def _text(node: yaml.Node, what: str) -> str:
    if not (isinstance(node, yaml.ScalarNode) and node.value.strip()):
        raise _refusal(node, f"{what} needs one value")
    return str(node.value).strip()


def _name(node: yaml.Node, kind: str, known: Collection[str]) -> str:
    if (name := _text(node, f"a {kind}")) not in known:
        raise _refusal(node, f"{name!r} is not a {kind}; they are {', '.join(known)}")
    return name


def _number(node: yaml.Node, what: str, low: float, high: float) -> float:
    text = _text(node, what)
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not low <= number <= high:
        raise _refusal(node, f"{what} must be a number from {low:g} to {high:g}, not {text!r}")
    return number


def _numbers(
    node: yaml.Node, what: str, size: int, low: float = -1e6, high: float = 1e6, shared: bool = True
) -> Array:
    """`size` of them. If `shared`, one may stand for all."""
    items = node.value if isinstance(node, yaml.SequenceNode) else [node]
    if len(items) != size and not (shared and len(items) == 1):
        raise _refusal(node, f"{what} needs {'1 or ' * shared}{size} numbers, not {len(items)}")
    return np.resize([_number(item, what, low, high) for item in items], size)
