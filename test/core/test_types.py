import numpy as np
import pytest

from pendular_control import Command, InputError
from pendular_control.core.plan import swing_at


@pytest.mark.parametrize("field", ["vx", "vy", "yaw_rate", "height", "roll", "pitch"])
@pytest.mark.parametrize("value", [float("nan"), float("inf"), "1", None])
def test_a_command_that_is_no_finite_number_is_refused(field, value):
    with pytest.raises(InputError, match=field):
        Command(**{field: value})


def test_an_unknown_gait_lists_the_known():
    with pytest.raises(InputError, match=r"gallop.*trot"):
        Command(gait="gallop")


def test_a_sample_of_the_wrong_shape_names_the_field(still_sample):
    with pytest.raises(InputError, match=r"joint_position.*\(12,\).*\(11,\)"):
        still_sample(0.0, joint_position=np.zeros(11))


def test_a_swing_passes_its_waypoints_with_consistent_derivatives():
    rng = np.random.default_rng(0)
    times, points, rates = np.array([0.0, 0.07, 0.2]), *rng.normal(size=(2, 3, 3))

    def at(time):
        return np.array(swing_at(times, points, rates, time))

    for time, point, rate in zip(times, points, rates, strict=True):
        np.testing.assert_allclose(at(time)[:2], [point, rate], atol=1e-9)
    for time in (0.03, 0.15):
        slopes = (at(time + 1e-6) - at(time - 1e-6)) / 2e-6
        np.testing.assert_allclose(slopes[:2], at(time)[1:], rtol=1e-5)
