import os
import re
import subprocess
import sys

SCRIPT = """
import numpy as np
from pendular_control.numerics import progress
from pendular_control.robot.guard_kernels import clamp
progress.PERIOD = 0
with progress.showing_progress():
    clamp(np.zeros(1), np.zeros(1), np.ones(1), np.ones(1))
"""


def start(cache):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", SCRIPT], text=True, env=environment, **options)


def test_only_the_process_that_compiles_reports_progress(
    tmp_path,
):
    together = [start(tmp_path), start(tmp_path)]
    waited, (out, said) = sorted(process.communicate() for process in together)
    assert waited == ("", "") and out == ""
    assert re.fullmatch(r".* only once\.\nCompiling: 1 of \d+ kernels\nCompiled in \d+ s\.\n", said)
    later = start(tmp_path)
    assert later.communicate() == ("", "")
    assert [process.returncode for process in (*together, later)] == [0, 0, 0]
