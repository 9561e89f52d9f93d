import shutil
from pathlib import Path

from pendular_control.core import kernel_cache

ROOT = Path(kernel_cache.__file__).parents[1]


def test_every_kernel_is_in_a_watched_file():
    for source in ROOT.rglob("*.py"):
        if "\n@kernel\n" in source.read_text(encoding="utf-8"):
            assert str(source.parent.relative_to(ROOT)) in kernel_cache.PACKAGES, source


def test_a_change_to_any_source_gets_a_new_folder(tmp_path, monkeypatch):
    copy = shutil.copytree(ROOT / "core", tmp_path / "package" / "core")
    monkeypatch.setattr(kernel_cache, "__file__", str(copy / "kernel_cache.py"))
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    find = kernel_cache.cache_folder.__wrapped__
    first = find()
    assert first.is_dir() and find() == first
    (copy / "vectors.py").write_text("# changed")
    assert find() != first
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(copy / "vectors.py"))  # not a folder
    assert find() is None
