import os
import resource
import shutil
import subprocess
import sys

import grimp
import pytest

from pendular_control.numerics import kernel_cache

SCRIPT = """
import numpy as np
from pendular_control.numerics.compiled import KERNELS
from pendular_control.numerics.matrices import all_finite
assert not all_finite(np.array([np.nan]))
print(sum(KERNELS[all_finite.__wrapped__].stats.cache_hits.values()))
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


@pytest.mark.parametrize(
    "files, damage",
    [("*", lambda data: b""), ("*.nbi", lambda data: data[:99]), ("*.nbc", flip_a_bit)],
)
def test_a_damaged_cache_is_rebuilt(tmp_path, files, damage):
    assert not loaded_from(tmp_path)
    for file in filter(os.path.isfile, tmp_path.rglob(files)):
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


@pytest.mark.parametrize(
    "edited, affected",
    [
        ("core/settings/new", {"estimation", "planning.forces", "planning.locomotion", "cli"}),
        ("estimation/ground", {"estimation", "cli"}),
        ("terrain/belief", {"planning.locomotion", "cli"}),
        ("planning/locomotion/new", {"planning.locomotion", "cli"}),
    ],
)
def test_an_edit_recompiles_the_packages_that_may_use_it(tmp_path, monkeypatch, edited, affected):
    root = shutil.copytree(kernel_cache._ROOT, tmp_path / "pendular_control")
    monkeypatch.setattr(kernel_cache, "_ROOT", root)
    monkeypatch.setattr(kernel_cache, "_digest", kernel_cache._digest.__wrapped__)

    def fingerprints():
        packages = "estimation", "planning.forces", "planning.locomotion", "cli"
        return {(name, kernel_cache.fingerprint(f"{root.name}.{name}.any")) for name in packages}

    before = fingerprints()
    with (root / f"{edited}.py").open("a") as file:
        file.write("# changed")
    assert {name for name, _ in fingerprints() - before} == affected


def test_a_fingerprint_covers_all_that_its_package_imports():
    graph = grimp.build_graph("pendular_control", cache_dir=None)
    for package, others in kernel_cache.IMPORTS.items():
        used = graph.find_upstream_modules(f"pendular_control.{package}", as_package=True)
        covered = tuple(f"pendular_control.{name}." for name in others)
        assert not {module for module in used if not f"{module}.".startswith(covered)}, package
