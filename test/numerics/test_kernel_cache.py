import os
import resource
import shutil
import subprocess
import sys

import pytest

from pendular_control.numerics import kernel_cache

SCRIPT = """
import numpy as np
from pendular_control.robot.guard_kernels import clamp
assert clamp(np.array([np.nan]), np.zeros(1), np.ones(1), np.ones(1)) == 0
print(sum(clamp.stats.cache_hits.values()))
"""


def loaded_from(cache, **options):
    """Whether a new process found its kernel in `cache`. It must work, and quietly, either way."""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    words = [sys.executable, "-B", "-c", SCRIPT]
    result = subprocess.run(words, capture_output=True, text=True, env=environment, **options)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout.strip() == "1"


def flip_a_bit(data):
    middle = len(data) // 2
    return data[:middle] + bytes(byte ^ 1 for byte in data[middle:][:1]) + data[middle + 1 :]


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:99], flip_a_bit])
def test_a_damaged_cache_is_rebuilt(tmp_path, damage):
    assert not loaded_from(tmp_path)
    for file in filter(os.path.isfile, tmp_path.rglob("*")):
        file.write_bytes(damage(file.read_bytes()))
    assert not loaded_from(tmp_path)
    assert loaded_from(tmp_path)


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path):
    (tmp_path / "file").touch()
    assert not loaded_from(tmp_path / "file")

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    assert not loaded_from(tmp_path, preexec_fn=fill_the_disk)
    assert not loaded_from(tmp_path)
    assert loaded_from(tmp_path)


def test_a_kernel_is_compiled_again_after_a_change_to_what_it_imports(tmp_path, monkeypatch):
    root = shutil.copytree(kernel_cache._ROOT, tmp_path / "package")
    monkeypatch.setattr(kernel_cache, "_ROOT", root)

    def fingerprint():
        kernel_cache.fingerprint.cache_clear()
        return kernel_cache.fingerprint(root / "estimation/cycle.py")

    for name, matters in [("numerics/vectors", 1), ("estimation/ground", 1), ("planning/gait", 0)]:
        before = fingerprint()
        with (root / f"{name}.py").open("a") as file:
            file.write("# changed")
        assert (fingerprint() != before) == matters
