"""The mapper, on scans of ground whose shape is known."""

import math
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from pendular_control import Config, InputError, Scan, load_model
from pendular_control.core.scan import MAX_POINTS
from pendular_control.model.resting import resting_state
from pendular_control.terrain.ground import BelievedGround
from pendular_control.terrain.height_map import EDGE, HIDDEN, SAFE, UNKNOWN, cell_at
from pendular_control.terrain.mapper import Mapper

MODEL = load_model()
REST = resting_state(MODEL)
ORIGIN = np.array([0.3, 0.0, 0.03])
RANGES = np.arange(0.1, 2.5, 0.004)


def state_at(time, x=0.0):
    shift = np.array([x, 0, 0])
    return replace(
        REST, time=time, position=REST.position + shift, ground_point=REST.ground_point + shift
    )


def view(ground, x=0.0):
    """The points, in the trunk, at which rays first pass under the surface z = ground(x)."""
    down, left = (a.ravel() for a in np.meshgrid(np.linspace(0.1, 1.1, 60), np.linspace(-1, 1, 60)))
    rays = np.column_stack([np.cos(down), 0.6 * left, -np.sin(down)])
    eye = state_at(0, x).position + ORIGIN
    under = eye[2] + np.outer(rays[:, 2], RANGES) < ground(eye[0] + np.outer(rays[:, 0], RANGES))
    return (
        ORIGIN + rays * np.where(under.any(axis=1), RANGES[under.argmax(axis=1)], np.nan)[:, None]
    )


FLAT = view(np.zeros_like)


def show(mapper, points, time=1.0, x=0.0):
    mapper.remember(state_at(time, x))
    return mapper.update(Scan(time=time, points=points, origin=ORIGIN))


def at(ground, x, y=0.0):
    return cell_at(ground.record[0], complex(x, y))


@pytest.fixture
def mapper():
    return Mapper(Config(), MODEL)


def test_a_step_has_its_height_and_an_edge_and_the_rest_is_unknown(mapper):
    ground = show(mapper, view(lambda x: 0.15 * (x > 0.7)))
    assert at(ground, 0.58) == (SAFE, pytest.approx(0, abs=0.005))
    assert at(ground, 0.8) == (SAFE, pytest.approx(0.15, abs=0.005))
    assert {at(ground, x)[0] for x in (0.68, 0.7, 0.72)} == {EDGE}
    assert {at(ground, *place)[0] for place in ((0, 0), (-0.5, 0), (0.3, 0.8), (9, 0))} == {UNKNOWN}


@pytest.mark.parametrize("depth", [0.5, 100])
def test_a_shadow_is_not_ground_even_where_no_ray_comes_back(mapper, depth):
    show(mapper, FLAT, x=-10)
    ground = show(mapper, view(lambda x: -depth * (x > 0.7)), time=2.0)
    assert at(ground, 0.6)[0] == SAFE and at(ground, 0.69)[0] != SAFE
    assert {at(ground, x)[0] for x in (0.76, 0.9, 1.05)} == {HIDDEN}


def test_a_late_scan_is_placed_by_the_pose_at_its_own_time(mapper):
    for tick in range(200):
        mapper.remember(state_at(1 + 0.002 * tick, x=0.002 * tick))
    points = view(lambda x: 0.15 * (x > 0.9), x=0.1)
    ground = mapper.update(Scan(time=1.1, points=points, origin=ORIGIN))
    assert at(ground, 0.9)[0] == EDGE and at(ground, 0.8)[1] < 0.01 < 0.14 < at(ground, 1.0)[1]


def test_strays_and_its_own_legs_are_dropped(mapper):
    strays = [[0.6, 0.0, -0.1], [0.62, 0.0, -0.1], [0.35, 0.1, 0.0], [np.inf, 0, 0], [1e300, 0, 0]]
    leg = MODEL.home_feet[0] + np.random.default_rng(0).uniform(-0.02, 0.02, (200, 3))
    ground = show(mapper, np.vstack([FLAT, strays, leg]))
    assert abs(ground.points(ground.footing >= EDGE)[:, 2]).max() < 0.01
    assert at(ground, *MODEL.home_feet[0, :2])[0] == UNKNOWN


def test_its_own_back_is_neither_an_obstacle_nor_hides_a_hole(mapper):
    mast, (x, y) = np.array([0.05, 0, 0.3]), np.mgrid[-0.3:1:0.01, -0.4:0.4:0.01].reshape(2, -1)
    rays = np.c_[x, y, np.full(len(x), -REST.position[2])] - mast
    on_back = mast + rays * (0.24 / -rays[:, 2:])
    own = (abs(on_back[:, :2]) < (0.27, 0.1)).all(axis=1, keepdims=True)
    mapper.remember(state_at(1.0))
    ground = mapper.update(Scan(time=1.0, points=np.where(own, on_back, mast + rays), origin=mast))
    assert abs(ground.points(ground.footing >= EDGE)[:, 2]).max() < 0.01
    assert {at(ground, x)[0] for x in (0.0, 0.2, 0.35)} == {UNKNOWN}


def test_grass_is_seen_through(mapper):
    rng = np.random.default_rng(0)
    for scan in range(12):
        blades = rng.uniform(0, 0.25, (len(FLAT), 1)) * (rng.random((len(FLAT), 1)) < 0.5)
        ground = show(mapper, ORIGIN + (FLAT - ORIGIN) * (1 - blades), time=1 + scan / 15)
    found = [at(ground, x, y) for x in np.arange(0.52, 0.7, 0.02) for y in (-0.04, 0.0, 0.04)]
    assert np.mean([footing == SAFE and height < 0.02 for footing, height in found]) > 0.8


def test_a_rail_stays_until_a_ray_has_passed_through_it(mapper):
    y, z = np.mgrid[-0.3:0.3:0.01, -0.06:-0.04:0.01].reshape(2, -1)
    rail = np.c_[np.full(len(y), 0.71), y, z]
    show(mapper, np.vstack([FLAT, rail]))
    below = FLAT[FLAT[:, 0] < 0.9]
    assert at(show(mapper, np.vstack([below, rail - (0.03, 0, 0)]), time=1.1), 0.71)[1] > 0.2
    assert at(show(mapper, FLAT, time=1.2), 0.71)[1] < 0.01


def test_a_ledge_that_far_scans_drew_beyond_an_edge_is_cleared_from_close_by(mapper):
    show(mapper, view(lambda x: -0.5 * (x > 0.8)))
    assert at(mapper.map, 0.73)[0] == SAFE
    ground = show(mapper, view(lambda x: -0.5 * (x > 0.72), x=0.1), time=1.1, x=0.1)
    assert at(ground, 0.65)[0] == SAFE and SAFE not in {at(ground, x)[0] for x in (0.73, 0.75)}


def test_what_has_moved_is_forgotten_and_a_map_once_made_stays(mapper):
    first = show(mapper, view(lambda x: 0.15 * (x > 0.7)))
    assert at(show(mapper, FLAT, time=1.1), 0.75) == (SAFE, pytest.approx(0, abs=0.005))
    assert at(first, 0.8)[1] > 0.14
    assert at(show(mapper, FLAT, time=2, x=1.3), 0.6)[0] == SAFE
    later = show(mapper, FLAT, time=40, x=1.3)
    assert at(later, 0.6)[0] == UNKNOWN and at(later, 0.85)[0] == SAFE  # the second is underfoot


def test_memory_does_not_grow_with_distance(mapper):
    def walk(steps):
        for step in steps:
            ground = show(mapper, FLAT, 0.1 * step, x=0.7 * step)
        assert at(ground, 0.7 * step + 0.6)[0] == SAFE
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    before, after = walk(range(520)), walk(range(520, 800))
    tracemalloc.stop()
    assert after - before < 50_000


def test_a_full_image_is_thinned_to_the_same_map(mapper):
    points = np.repeat(view(lambda x: 0.15 * (x > 0.7)), 86, axis=0).astype(np.float32)
    assert at(show(mapper, points), 0.8) == (SAFE, pytest.approx(0.15, abs=0.005))


@pytest.mark.parametrize(
    "points, time, problem",
    [
        (np.full((100, 3), np.nan), 1.1, "sees no ground"),
        (np.empty((0, 3)), 1.1, "sees no ground"),
        (np.random.default_rng(0).uniform(-1, 1, (3000, 3)), 1.1, "noise"),
        (
            ORIGIN + (FLAT - ORIGIN) * np.random.default_rng(0).uniform(0, 2, (3600, 1)),
            1.1,
            "noise",
        ),
        (FLAT, -3.9, "5.0 s ago"),
        (FLAT, 3.1, "2.0 s ahead"),
        (FLAT, 1.1, "frozen"),
    ],
)
def test_a_useless_scan_leaves_the_map_and_says_why(mapper, points, time, problem):
    before = show(mapper, FLAT)
    mapper.remember(replace(state_at(1.1), velocity=np.array([0.5, 0, 0])))
    after = mapper.update(Scan(time=time, points=points, origin=ORIGIN))
    assert problem in after.problem and after.record is before.record
    assert not show(mapper, FLAT + 1e-4, time=1.2).problem


def test_a_clock_that_is_set_back_clears_the_map(mapper):
    show(mapper, view(lambda x: 0.15 * (x > 0.7)), time=50)
    ground = show(mapper, FLAT[FLAT[:, 0] < 0.6], time=1)
    assert ground.time == 1 and at(ground, 0.8)[0] < EDGE


@pytest.mark.parametrize(
    "change, message",
    [
        ({"time": math.nan}, "Scan.time"),
        ({"points": np.zeros((5, 2))}, r"shape \(N, 3\)"),
        ({"points": "cloud"}, "real numbers"),
        ({"points": [[1, 2, 3], [1]]}, "real numbers"),
        ({"points": np.broadcast_to(0.0, (MAX_POINTS + 1, 3))}, "the most is"),
        ({"origin": (0, 0, math.inf)}, "Scan.origin"),
    ],
)
def test_a_malformed_scan_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        Scan(**{"time": 0.0, "points": FLAT, "origin": ORIGIN} | change)


def test_patches_keep_off_an_edge_and_have_their_surfaces_normal(mapper):
    terrain = BelievedGround(Config(), MODEL)
    terrain.see(show(mapper, view(lambda x: (0.1 + 0.3 * (x - 0.7)) * (x > 0.7))))
    wanted = np.array([[0.68, 0, 0], [0.85, 0, 0], [-0.2, 0, 0]])
    centre, normal, room, seen = terrain.patches(REST, wanted, 0.0)
    assert seen.tolist() == [1, 1, 0]
    assert 0.6 < centre[0, 0] + room[0, 0, 1] < 0.675 and room[0, 0, 0] < -0.05
    assert normal[0] == pytest.approx([0, 0, 1])
    assert -normal[1, 0] / normal[1, 2] == pytest.approx(0.3, abs=0.06)
    assert terrain.height(REST, wanted[1:]) == pytest.approx([0.145, 0], abs=0.01)
