import socket
import sys
from contextlib import closing

import numpy as np
import pytest

from pendular_control.core.errors import InputError
from pendular_control.core.settings.hardware import Go1Settings
from pendular_control.robot.go1.link import Go1Link, parse_address


@pytest.fixture
def link(peer):
    with closing(Go1Link(Go1Settings(address=peer.address))) as link:
        yield link


@pytest.fixture
def deliver(peer, link, make_state):
    def deliver(now, *ticks):
        for tick in ticks:
            peer.send(link, make_state(tick=tick))
        return [state.tick for state in link.receive(now)]

    return deliver


@pytest.mark.parametrize(
    "text",
    ["", "127.0.0.1", ":80", "127.0.0.1:0", "127.0.0.1:65536", "127.0.0.1:x", "127.1:80"],
)
def test_a_malformed_address_is_refused(text):
    with pytest.raises(InputError, match="address"):
        parse_address(text)


def test_other_senders_are_ignored(link, deliver, make_state):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as stranger:
        stranger.bind(("127.0.0.1", 0))
        stranger.sendto(make_state(tick=50), link.socket.getsockname())
    assert deliver(0.0, 7) == [7]


def test_time_follows_the_tick_through_its_wrap(link, deliver):
    for count in range(20):
        tick = (2**32 - 21 + 2 * count) % 2**32
        assert deliver(0.01 * count, tick) == [tick]
        assert link.time == pytest.approx(0.002 * count)
    assert deliver(0.2, 2**32 - 1) == []


def test_repeated_and_overtaken_states_are_dropped(link, deliver):
    assert deliver(0.0, 10, 10, 13, 11, 12, 14) == [10, 13, 14]
    assert link.quality(0.0).out_of_order == 0.5


def test_a_clock_that_stands_still_never_counts_as_fresh(link, deliver):
    deliver(0.0, 10)
    assert not any(deliver(now, 10) for now in np.arange(0.1, 2, 0.1))
    assert not link.is_up(2.0)


def test_time_keeps_rising_when_the_robot_reboots(link, deliver):
    deliver(0.0, 900_000)
    assert deliver(20.0, 5, 7) == [5, 7]
    assert link.time == pytest.approx(20.002)


def test_garbage_is_counted_and_never_hides_a_state(peer, link, deliver, make_state):
    rng = np.random.default_rng(0)
    for tick in range(1, 100):
        peer.send(link, rng.bytes(int(rng.choice((0, 1, 806, 807, 820, 60000)))))
        peer.send(link, make_state(tick=tick + 1000)[: rng.integers(807)])
        assert deliver(tick / 1000, tick) == [tick]
    assert link.quality(0.1).corrupt == pytest.approx(2 / 3)


def test_quality_gives_rate_and_gaps(link, deliver):
    for tick in range(0, 1500, 2):
        if not 1000 < tick < 1030:
            deliver(tick / 1000, tick)
    quality = link.quality(1.499)
    assert quality.rate == 486
    assert (quality.gap_p99, quality.gap_max) == pytest.approx((0.002, 0.03))


@pytest.mark.skipif(sys.platform != "linux", reason="the claim needs Linux")
def test_one_robot_gets_one_link(peer, link):
    with pytest.raises(InputError, match="in use by another"):
        Go1Link(Go1Settings(address=peer.address))
    link.close()
    Go1Link(Go1Settings(address=peer.address)).close()


@pytest.mark.parametrize(
    ("ticks", "due"), [((2,), 1), ((1, 2), 1), ((2, 4, 6), 3), (range(1, 7), 3)]
)
def test_samples_that_waited_for_a_late_loop_are_counted(link, deliver, ticks, due):
    deliver(0.0, 0)
    link.take_ages(0.0015)
    deliver(0.006, *ticks)
    ages = link.take_ages(0.0015)
    assert len(ages) == due and ages == sorted(ages, reverse=True) and ages[-1] > 0
