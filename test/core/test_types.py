import numpy as np
import pytest

from pendular_control import Command, InputError


@pytest.mark.parametrize("field", ["vx", "vy", "yaw_rate", "height", "roll", "pitch"])
@pytest.mark.parametrize("value", [float("nan"), float("inf"), "1", None])
def test_a_command_that_is_no_finite_number_is_refused(field, value):
    with pytest.raises(InputError, match=field):
        Command(**{field: value})


def test_an_unknown_gait_lists_the_known():
    with pytest.raises(InputError, match=r"amble.*trot"):
        Command(gait="amble")


def test_a_sample_of_the_wrong_shape_names_the_field(still_sample):
    with pytest.raises(InputError, match=r"joint_position.*\(12,\).*\(11,\)"):
        still_sample(0.0, joint_position=np.zeros(11))
