"""The edges that are read from where the feet have stood and struck."""

import pytest

from pendular_control.numerics.vectors import Vec3
from pendular_control.terrain.footprints import KEPT, Footprints, Trail, note_print, note_riser


def felt(prints, risers=()):
    """The profile along x from the last of `prints`, which are pairs of x and z."""
    found = Trail.new()[0]
    for x, z in prints:
        note_print(found, 0, Vec3(x, 0.0, z), 1.0)
    for x, z in risers:
        note_riser(found, Vec3(x, 0.0, z), 0.0)
    x, z = prints[-1]
    return Footprints(found, 1.0).profile(complex(x), z, 1 + 0j, [])


def test_level_ground_has_no_edge_however_far_it_goes():
    profile = felt([(0.1 * k, 0.01 * (k % 2)) for k in range(1, 3 * KEPT)])
    assert profile.edges == [] and profile.level(0.5) == 0.01


def test_a_riser_that_was_struck_is_an_edge_at_that_very_place():
    (edge,) = felt([(0.2, 0.0), (0.4, 0.0)], risers=[(0.5, 0.04)]).edges
    assert (edge.near, edge.far) == pytest.approx((0.1, 0.1)) and not edge.sure
    assert edge.rise > 0.1


@pytest.mark.parametrize("rise", [0.17, -0.17])
@pytest.mark.parametrize("tread", [0.26, 0.32])
def test_the_next_stair_is_guessed_from_the_last_three(rise, tread):
    places = [0.04 + 0.07 * k for k in range(int(3.3 * tread / 0.07))]
    profile = felt([(x, rise * (x // tread)) for x in places])
    guess = profile.edges[-1]
    assert not guess.sure and guess.rise == pytest.approx(rise)
    assert guess.middle + places[-1] == pytest.approx(4 * tread, abs=0.05)  # prints are 7 cm apart
    assert profile.level(guess.far) == pytest.approx(4 * rise)


def test_no_stair_is_guessed_on_a_landing():
    profile = felt([(0.1 * k, 0.17 * min(k // 3, 2)) for k in range(1, 13)])
    assert all(edge.sure for edge in profile.edges) and profile.level(0.3) == 0.34
