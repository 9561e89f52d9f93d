from dataclasses import replace

import numpy as np
import pytest

from pendular_control import Command, Config
from pendular_control.core.seams import Situation
from pendular_control.planning.locomotion.locomotion import Locomotion
from pendular_control.planning.prediction import Predictor
from pendular_control.terrain.ground import BelievedGround


@pytest.fixture
def situation(go1):
    def make(state, command=None, plan=None, terrain=None):
        body, terrain = (
            Predictor(1.0).body(state, 0, 0, 0),
            terrain or BelievedGround(Config(), go1),
        )
        return Situation(state, command or Command(), body, terrain, plan, 0.0, 0.01, True)

    return make


@pytest.fixture
def setting_off(go1, resting, situation):
    """The body and the reference just before the first step of a turning trot."""
    state = replace(resting, com_velocity=np.array([0.3, 0.1, 0]), angular_momentum=(0.02, 0.1, 0))
    command = Command(vx=0.3, yaw_rate=1, hdot=(1, -2, 3))
    behaviour, now = (
        Locomotion(Config(), go1, BelievedGround(Config(), go1)),
        situation(state, command),
    )
    behaviour.reset(state)
    return now.body, [behaviour.update(now) for _ in range(3)][-1]
