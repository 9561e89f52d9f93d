"""The conservative settings that a real robot gets unless the user says otherwise."""

from __future__ import annotations

from collections.abc import Mapping
from os import PathLike
from pathlib import Path

from pendular_control.core.config import Config
from pendular_control.core.config_file import read_settings
from pendular_control.core.errors import InputError

# `config/go1.yaml` links here. Inside the package, every kind of install can find it.
LIMITS_FILE = Path(__file__).with_name("limits.yaml")
PRIORITY = 20  # real-time, where the system allows it; the other nodes follow the bridge's


def load_go1_config(
    path: str | PathLike[str] | None = None, overrides: Mapping[str, object] | None = None
) -> Config:
    """Like `load_config`, but starting from the real robot's limits."""
    config = Config().updated(read_settings(LIMITS_FILE) | {"ros.priority": PRIORITY})
    config = config.updated({**({} if path is None else read_settings(path)), **(overrides or {})})
    require_go1(config)
    return config


def require_go1(config: Config) -> None:
    """Raise `InputError` for any other robot: its joints and limits would wreck a Go1."""
    if config.robot.model != "go1":
        raise InputError(
            f"robot.model: {config.robot.model!r} is refused; the Go1's link drives only go1"
        )


def loosened_limits(config: Config) -> list[str]:
    """The limits that `config` relaxes, each as "key is value, not default"."""
    values, looser = config.as_dict(), []
    for key, default in read_settings(LIMITS_FILE).items():
        sign = -1 if key in ("guard.ramp_time", "guard.joint_margin") else 1
        if sign * float(values[key]) > sign * float(default):  # type: ignore[arg-type]
            looser.append(f"{key} is {values[key]}, not {default}")
    return looser
