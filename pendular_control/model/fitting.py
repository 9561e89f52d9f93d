"""Fitting the settings to a robot. A value that the user gave is kept as it is."""

from __future__ import annotations

from functools import lru_cache

from pendular_control.core.config import Config, all_settings
from pendular_control.core.settings.declare import Setting
from pendular_control.model.robot_model import RobotModel

_GO1_HEIGHT, _GO1_HALF_WIDTH = 0.2848, 0.12675  # m, at home


@lru_cache
def settings_for(model: RobotModel) -> dict[str, Setting]:
    """The declarations that scale, with this robot's defaults and ranges."""
    own = {
        "gait.body_height": model.height / _GO1_HEIGHT,
        "gait.stance_width": model.half_width / _GO1_HALF_WIDTH,
    }
    return {
        key: setting.for_robot(round(own[key], 3) if key in own else model.scale.of(setting.unit))
        for key, setting in all_settings().items()
        if setting.sized
    }


def fitted(config: Config, model: RobotModel) -> Config:
    """Raises `InputError` for a given value that is out of this robot's range."""
    chosen = config.chosen()
    return config.with_values(
        {
            key: setting.check(key, chosen[key]) if key in chosen else setting.default
            for key, setting in settings_for(model).items()
        }
    )
