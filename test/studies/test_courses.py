import math

import mujoco
import numpy as np
import pytest

from pendular_control import Config, load_config
from pendular_control.core.errors import InputError
from pendular_control.studies.bench import courses as bench
from pendular_control.studies.bench.comparison import beside
from pendular_control.studies.courses import BLIND_KINDS, KINDS, OUTCOMES, draw_course, run_course
from pendular_control.studies.courses.layout import PIT


def ground(course, across, size=1.0, aside=0.0):
    """The heights that MuJoCo finds at these distances past the near edge."""
    model = mujoco.MjModel.from_xml_string(course.as_mjcf(size))
    mujoco.mj_forward(model, data := mujoco.MjData(model))
    heights, down, geom = [], np.array([0.0, 0, -1]), np.zeros(1, np.int32)
    for distance in across:
        point = course.run_up + complex(distance, aside) * np.exp(1j * course.approach)
        assert course.across(point.real, point.imag) == pytest.approx(distance)
        start = size * np.array([point.real, point.imag, 5.0])
        heights.append(start[2] - mujoco.mj_ray(model, data, start, down, None, 1, -1, geom))
    return pytest.approx(heights, abs=1e-4)


@pytest.mark.parametrize("kind", KINDS)
def test_a_seed_gives_one_course_with_level_ground_to_start_on(kind):
    drawn = [draw_course(kind, seed) for seed in range(6)]
    assert drawn[3] == draw_course(kind, 3) and len({each.as_mjcf() for each in drawn}) == 6
    for course in drawn:
        assert all(a <= course.sizes[name] <= b for name, (a, b) in KINDS[kind].ranges.items())
        start, aside = course.across(0, 0), course.run_up * math.sin(course.approach)
        assert ground(course, start + np.array([-0.4, 0, 0.4]), aside=aside) == [0, 0, 0]


@pytest.mark.parametrize(("kind", "sign"), [("stairs_up", 1), ("stairs_down", -1)])
@pytest.mark.parametrize("size", [1.0, 1.7])
def test_stairs_have_the_drawn_steps_at_the_robots_size(kind, sign, size):
    course = draw_course(kind, 1)
    rise, tread, steps = course.sizes.values()
    levels = np.arange(steps + 1)
    for within in (0.02, 0.98):
        assert ground(course, (levels - within) * tread, size) == list(sign * size * rise * levels)


def test_a_slope_has_no_lip_at_its_foot_or_its_top():
    course = draw_course("slope", 2)
    (degrees, run), whole = course.sizes.values(), course.obstacle.length
    across = np.linspace(-0.1, whole + 0.1, 200)
    expected = np.minimum(across, whole - across).clip(0, run) * math.tan(math.radians(degrees))
    assert ground(course, across) == list(expected)


def test_gaps_are_open_and_a_post_is_in_the_trunks_way():
    course = draw_course("gaps", 0)
    gap, bank = course.sizes.values()
    across = [gap / 2, gap + bank / 2, 1.5 * gap + bank, course.obstacle.length + 0.01]
    assert ground(course, across) == [-PIT, 0, -PIT, 0]
    course = draw_course("post", 0)
    side, offset = course.sizes.values()
    assert ground(course, [side / 2, side + 0.01], aside=offset) == [1, 0]


def test_an_unknown_kind_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match="stairs_up"):
        draw_course("stairs", 0)


def test_a_walk_arrives_stops_or_falls():
    assert run_course("slope", 0).outcome == "arrived"
    held = run_course("kerb", 0, load_config(overrides={"command.max_forward": 0}))
    assert held.outcome == "stopped" and held.reached < 0
    blind = run_course("post", 0)
    assert (blind.outcome, blind.reason) == ("fell", "it walked into the post")


def test_the_benchmark_gives_shares_and_a_policy_only_the_blind_rows():
    section = bench.section(False)
    results = {
        job: {name: name == ("fell" if "kerb" in job.arguments else "arrived") for name in OUTCOMES}
        for job in section.jobs
    }
    table, share = section.as_json(results)["table"], 1 / len(BLIND_KINDS)
    assert table["worn, blind"] == pytest.approx(
        {"arrived": 1 - share, "stopped": 0, "fell": share}
    )
    added = beside(section, "mine.yaml").rows.keys() - table.keys()
    assert len(table) == 6 and added == {f"{row}, mine" for row in table if "blind" in row}


def test_real_limits_go_underneath_the_users_settings(monkeypatch):
    asked = []

    def walk(kind, seed, config):
        asked.append(config)
        return run_course(kind, seed, config, observers=[lambda tick: True])

    monkeypatch.setattr(bench, "run_course", walk)
    bench.course(Config().updated({"guard.max_tilt": 0.9}), "rubble", 0, True)
    assert (asked[0].guard.max_tilt, asked[0].guard.max_power) == (0.9, 400)
