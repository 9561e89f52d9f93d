import os
import subprocess
import sys

import pytest

from pendular_control import controller
from pendular_control.numerics.second_core import usable_cores

KERNELS = """
from pendular_control.numerics.compiled import kernel

@kernel
def first(x):
    return x + 1

@kernel
def second(x):
    return x + 2
"""
# It has no guard on `__main__`. The second process says when it is done, and would then never end.
SCRIPT = """
import os, time
from pendular_control.numerics.second_core import compiling_beside
from pendular_control.numerics.compiled import KERNELS
from sums import first, second

with compiling_beside("import sums, time; sums.second(1); open('done', 'a'); time.sleep(600)"):
    first(1)
    while KERNELS[first.__wrapped__].stats.cache_misses and not os.path.exists("done"):
        time.sleep(0.05)
    assert second(1) == 3 and KERNELS[second.__wrapped__].stats.cache_hits
    try:
        print(os.waitpid(-1, os.WNOHANG) == (0, 0))
    except ChildProcessError:
        print(False)
try:
    os.wait()
except ChildProcessError:
    print("alone")
"""


@pytest.mark.skipif(usable_cores() < 2, reason="it needs a second core")
def test_a_second_process_fills_the_cache_only_on_a_cold_start_and_is_ended(tmp_path):
    (tmp_path / "code").mkdir()
    (tmp_path / "code/sums.py").write_text(KERNELS)
    (tmp_path / "code/main.py").write_text(SCRIPT)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    for started in (True, False):
        words = [sys.executable, "code/main.py"]
        said = subprocess.check_output(words, text=True, cwd=tmp_path, env=environment, timeout=300)
        assert said.split() == [str(started), "alone"]


def test_the_controllers_script_builds_its_stages():
    """Its failure would otherwise go unseen, and only make the first start slower."""
    script = controller._OTHER_STAGES.format_map(dict.fromkeys(controller.EXTRAS, True))
    subprocess.run([sys.executable, "-c", script], check=True)
