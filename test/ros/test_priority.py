import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has these calls")

SCRIPT = """
import os, resource
from pendular_control.core.priority import prioritise
{}
print(prioritise([0], 7), os.sched_getparam(0).sched_priority, sep="|")
"""


def attempt(preparation=""):
    output = subprocess.check_output([sys.executable, "-c", SCRIPT.format(preparation)], text=True)
    reason, priority = output.split("|")
    return reason, int(priority)


def test_the_priority_is_taken_or_a_reason_is_given():
    reason, priority = attempt()
    assert priority == (0 if reason else 7)


def test_a_user_without_permission_is_told_which_limit_to_raise():
    drop = "resource.setrlimit(resource.RLIMIT_RTPRIO, (0, 0)); os.getuid() or os.setuid(65534)"
    reason, priority = attempt(drop)
    assert "ulimit -r" in reason and priority == 0


def test_a_single_core_is_no_obstacle():
    assert attempt("os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])") == attempt()
