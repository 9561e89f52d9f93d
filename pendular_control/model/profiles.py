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
from pendular_control.core.settings.robot import SHIPPED
from pendular_control.model.robot_model import RobotModel

_ROBOTS = Path(__file__).with_name("robots")
_MAX_PROFILE_BYTES = 100_000


def model_of(config: Config, model: RobotModel | None = None) -> RobotModel:
    """`model` if there is one, and else the robot of the settings."""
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
        text = read_text(path, _MAX_PROFILE_BYTES)
        if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(text)):
            raise InputError("a profile takes no aliases; three numbers serve for every leg")
        root = yaml.compose(text, Loader=yaml.BaseLoader)
        keys = [key.value for key, _ in root.value] if isinstance(root, yaml.MappingNode) else []
        for key in (key for key in keys if keys.count(key) > 1):
            raise InputError(f"{key} is given twice")
        if "urdf" not in keys:
            raise InputError("a robot's profile needs a line `urdf: PATH`")
        profile = {key: _numbers(value) for key, value in yaml.load(text, yaml.BaseLoader).items()}
        urdf = path.parent / Path(str(profile.pop("urdf"))).expanduser()
        return RobotModel.from_urdf(urdf, **profile)
    except (InputError, yaml.YAMLError, TypeError) as error:
        raise InputError(" ".join(f"{path}: {error}".split())) from None


def _numbers(value: Any) -> Any:
    """YAML alone would take `1e-2` for text."""
    if isinstance(value, list):
        return [_numbers(item) for item in value]
    with suppress(TypeError, ValueError):
        return float(value)
    return value or None
