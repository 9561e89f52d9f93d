"""Finding the robot that `robot.model` names."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml

from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.core.files import read_text
from pendular_control.core.parameter_file import compose_yaml
from pendular_control.core.settings.robot import SHIPPED
from pendular_control.model.figures import KEYWORDS, TEXT_KEYWORDS
from pendular_control.model.robot_model import RobotModel

_ROBOTS = Path(__file__).with_name("robots")
_MAX_PROFILE_BYTES = 100_000
_MAX_ITEMS = 64  # of a list, so that aliases cannot make it vast
_NAMES = ("urdf", *TEXT_KEYWORDS)  # the keys whose values are text


def model_of(config: Config, model: RobotModel | None = None) -> RobotModel:
    """`model` if there is one, and else the robot of the settings."""
    if isinstance(config, (str, Path, dict)):
        raise InputError(f"config must be a Config, as load_config gives, not {config!r}")
    if isinstance(model, (str, Path)):
        raise InputError(f"model must be a RobotModel: pass load_model({str(model)!r})")
    return model or load_model(config.robot.model)


def load_model(name: str = SHIPPED[0]) -> RobotModel:
    """A shipped robot, a URDF, or a YAML profile that names a URDF and gives its keywords."""
    if name in SHIPPED:
        return _shipped(name)
    path = Path(name).expanduser()
    if not path.suffix and not path.exists():
        raise InputError(f"robot.model: {name!r} is no file, nor one of {', '.join(SHIPPED)}")
    if path.suffix.lower() in (".yaml", ".yml"):
        return _from_profile(path)
    return RobotModel.from_urdf(path)


@lru_cache
def _shipped(name: str) -> RobotModel:
    return _from_profile(_ROBOTS / f"{name}.yaml")


def _from_profile(path: Path) -> RobotModel:
    try:
        root = compose_yaml(read_text(path, _MAX_PROFILE_BYTES))
        profile: dict[str, Any] = {}
        for key, node in root.value if isinstance(root, yaml.MappingNode) else ():
            name = _scalar(key, "a key")
            if name not in ("urdf", *KEYWORDS):
                raise InputError(f"{name} is no keyword; they are {', '.join(KEYWORDS)}")
            if name in profile:
                raise InputError(f"line {key.start_mark.line + 1}: {name} is given twice")
            profile[name] = _value(node, name)
        if not isinstance(urdf := profile.pop("urdf", None), str):
            raise InputError("a robot's profile needs a line `urdf: PATH`")
        return RobotModel.from_urdf(path.parent / Path(urdf).expanduser(), **profile)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _value(node: yaml.Node, name: str, depth: int = 0) -> Any:
    """Text or a number, in a list or in a list for each leg."""
    may_nest = depth < (1 if name in _NAMES else 2)
    if may_nest and isinstance(node, yaml.SequenceNode) and len(node.value) <= _MAX_ITEMS:
        return [_value(item, name, depth + 1) for item in node.value]
    text = _scalar(node, name)
    with suppress(ValueError):
        return text if name in _NAMES else float(text)
    return text


def _scalar(node: yaml.Node, name: str) -> str:
    if not (isinstance(node, yaml.ScalarNode) and node.value):
        raise InputError(
            f"line {node.start_mark.line + 1}: {name} needs a value, or a short list of values"
        )
    return str(node.value)
