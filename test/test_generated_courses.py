"""Ground that is drawn from seeds. Any one stumble can end in a fall, so these count outcomes."""

from collections import Counter

import pytest

from pendular_control import load_config
from pendular_control.robot.limits import real_config
from pendular_control.studies.courses import BLIND_KINDS, KINDS, MUST_STOP, run_course

PASSABLE = [kind for kind in KINDS if kind not in MUST_STOP]
CAMERA = {"sim.camera": True}


@pytest.mark.parametrize(
    ("config", "kinds", "seeds"),
    [
        (load_config(), BLIND_KINDS, (100, 101)),
        (load_config("worn", CAMERA), PASSABLE, (102,)),
        (real_config(CAMERA), PASSABLE, (103,)),
    ],
    ids=["blind", "worn", "a real robot's limits"],
)
def test_it_crosses_ground_that_it_has_never_met(config, kinds, seeds):
    results = [run_course(kind, seed, config) for kind in kinds for seed in seeds]
    outcomes = Counter(result.outcome for result in results)
    assert outcomes["arrived"] >= len(results) - 2, [str(result) for result in results]


@pytest.mark.parametrize(("kind", "words"), [("post", "a wall"), ("drop", "a drop")])
@pytest.mark.parametrize("seed", [100, 101])
def test_it_stops_for_what_it_cannot_pass_and_says_why(kind, words, seed):
    result = run_course(kind, seed, load_config("worn", CAMERA))
    assert result.outcome == "stopped" and words in result.reason, str(result)
