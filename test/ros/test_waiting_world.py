import numpy as np
import pytest

from pendular_control.core.config import Config
from pendular_control.core.constants import GRAVITY
from pendular_control.robot.sim.simulator import Simulator


@pytest.mark.parametrize("scene", ["flat", "payload"])
def test_the_sample_that_a_waiting_bridge_repeats_is_at_rest(scene):
    """The estimator would learn any motion in it as a bias."""
    sensors = Simulator(Config().updated({"sim.noise": 0, "sim.scene": scene})).sense()
    assert np.linalg.norm(sensors.linear_acceleration) == pytest.approx(GRAVITY, abs=0.02)
    assert np.abs(sensors.angular_velocity).max() < 0.01
    assert np.abs(sensors.joint_velocity).max() < 0.01
