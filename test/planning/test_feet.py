from dataclasses import replace

import numpy as np
import pytest

from pendular_control.planning.feet import Feet
from pendular_control.planning.gait import GAIT_TABLE, GaitSchedule


@pytest.mark.parametrize(("gap", "is_a_step"), [(0.3, True), (0.05, False)])
def test_a_blocked_foot_hurdles_unless_another_leg_blocks_it(resting, go1, gap, is_a_step):
    schedule, feet = GaitSchedule(), Feet(resting, go1.hip_position)
    schedule.start(GAIT_TABLE["trot"], 0.16, 0.16)
    schedule.advance(0.07)
    leg = schedule.swinging.index(True)
    feet.points[leg, :, 0] += (0.05, 0.1, 0.15)  # the path has gone on, and the foot has not
    positions, forces = resting.foot_position.copy(), np.zeros((4, 3))
    positions[leg + 1], forces[leg, 0] = positions[leg] + (gap, 0, 0), -60
    blocked = replace(resting, foot_position=positions, foot_force=forces)
    feet.follow(blocked, schedule, latency=0, reflexes=True, speed=0.5, dt=0.01)
    assert bool(feet.pinned[leg]) == is_a_step == (feet.extra_lift > 0.05)
