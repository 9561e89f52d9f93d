import pytest

from pendular_control import Config
from pendular_control.studies.paper import turning_jump


@pytest.mark.parametrize("ratio", [0.1, 10])
def test_the_full_robot_turns_by_lambdas_share(ratio):
    row, course = turning_jump.jump(turning_jump.settings(Config(), ratio))
    share = ratio / (1 + ratio)
    assert not row["fell"]
    assert row["turned_deg"] / turning_jump.TURN == pytest.approx(share, abs=turning_jump.TOLERANCE)
    assert max(each["momentum_N_m_s"] for each in course) == pytest.approx(1.2 * share, abs=0.2)
