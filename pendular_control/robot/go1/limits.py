"""The settings of a real Go1."""

from __future__ import annotations

from collections.abc import Mapping
from os import PathLike

from pendular_control.core.config import Config
from pendular_control.core.config_file import read_settings
from pendular_control.core.errors import InputError
from pendular_control.robot.limits import real_config


def load_go1_config(
    path: str | PathLike[str] | None = None, overrides: Mapping[str, object] | None = None
) -> Config:
    """Like `load_config`, but starting from the real robot's limits."""
    chosen = {**({} if path is None else read_settings(path)), **(overrides or {})}
    require_go1(Config().updated(chosen))
    return real_config(chosen)


def require_go1(config: Config) -> None:
    """Raise `InputError` for any other robot: its joints and limits would wreck a Go1."""
    if config.robot.model != "go1":
        raise InputError(
            f"robot.model: {config.robot.model!r} is refused; the Go1's link drives only go1"
        )
