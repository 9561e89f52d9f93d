import os
import subprocess
import sys

import pytest

from pendular_control.ros.priority import Starvation, Throttle

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has these calls")

SCRIPT = """
import os, resource
from pendular_control.core.priority import own_threads, prioritise
{}
print(prioritise(own_threads(), 7), os.sched_getparam(0).sched_priority, sep="|")
"""


def attempt(preparation=""):
    output = subprocess.check_output([sys.executable, "-c", SCRIPT.format(preparation)], text=True)
    reason, priority = output.split("|")
    return reason, int(priority)


def test_the_priority_is_taken_or_a_reason_is_given():
    reason, priority = attempt()
    assert priority == (0 if reason else 7)


@pytest.mark.skipif(os.cpu_count() < 2, reason="needs two cores")
def test_a_user_without_permission_is_told_which_limit_to_raise():
    drop = "resource.setrlimit(resource.RLIMIT_RTPRIO, (0, 0)); os.getuid() or os.setuid(65534)"
    reason, priority = attempt(drop)
    assert "ulimit -r" in reason and priority == 0


def test_a_single_core_is_left_to_everyone():
    reason, priority = attempt("os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])")
    assert "single core" in reason and priority == 0


@pytest.mark.parametrize(
    ("late", "left_out"),
    [("....", "...."), (".L.L.L", "......"), (".LL.LL.", "..x..x."), ("LLLLLL", ".x.x.x")],
)
def test_samples_are_thinned_only_while_the_loop_stays_behind(late, left_out):
    throttle = Throttle()
    assert "".join(".x"[throttle.leaves_out(mark == "L")] for mark in late) == left_out
    assert throttle.left_out == left_out.count("x")


def test_a_starved_node_gives_its_rank_back_before_it_takes_up_its_extras():
    starvation, seen = Starvation(), []
    for queued, now in [(7.0, 0), (7.005, 1), (7.04, 2), (7.04, 2.9), (7.04, 3.1), (7.05, 5.1)]:
        starvation.follow(queued, now)
        seen.append((starvation.urgent, starvation.frugal))
    calm, starved, on_trial = (False, False), (True, True), (False, True)
    assert seen == [calm, calm, starved, starved, on_trial, calm]
    assert starvation.count == 1
