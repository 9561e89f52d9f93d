"""Ground that is drawn from seeds. Any one stumble can end in a fall, so these count outcomes."""

from collections import Counter

import numpy as np
import pytest

from pendular_control import Command, load_config
from pendular_control.robot.limits import real_config
from pendular_control.studies.courses import BLIND_KINDS, KINDS, MUST_STOP, run_course
from pendular_control.studies.trial import run_trial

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


def test_blind_it_gives_up_upright_before_a_flight_with_no_risers(tmp_path):
    rng, results = np.random.default_rng(100), []
    for seed in range(12):
        start, rise, going, speed = rng.uniform((0.8, 0.15, 0.26, 0.35), (1.05, 0.18, 0.3, 0.6))
        treads = "".join(
            f'<geom type="box" pos="{start + (k - 0.5) * going} 0 {k * rise - 0.015}" '
            f'size="{going / 2} 1 0.015"/>'
            for k in range(1, 9)
        )
        scene = tmp_path / f"{seed}.xml"
        scene.write_text(
            f'<mujoco><worldbody><geom type="plane" size="0 0 1"/>{treads}</worldbody></mujoco>'
        )
        config = load_config(overrides={"sim.scene": str(scene), "sim.seed": seed})
        results.append(run_trial(Command(vx=speed), 7, config))
    assert sum(not run.fell and "cannot pass" in run.notice for run in results) >= 8
