import numpy as np
import pytest

from pendular_control import Command, InputError


@pytest.mark.parametrize("field", ["vx", "vy", "yaw_rate", "height", "roll", "pitch"])
@pytest.mark.parametrize("value", [float("nan"), float("inf"), "1", None])
def test_a_command_that_is_no_finite_number_is_refused(field, value):
    with pytest.raises(InputError, match=field):
        Command(**{field: value})


def test_a_command_may_name_any_gait_whatever_settings_were_loaded():
    assert Command(gait="amble").gait == "amble"
    with pytest.raises(InputError, match="name of a gait"):
        Command(gait=3)


def test_a_sample_of_the_wrong_shape_names_the_field(still_sample):
    with pytest.raises(InputError, match=r"joint_position.*\(12,\).*\(11,\)"):
        still_sample(0.0, joint_position=np.zeros(11))
