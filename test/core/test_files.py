import pytest

from pendular_control import InputError
from pendular_control.core.files import new_directory, new_file, read_text


def test_results_are_replaced_only_on_request(tmp_path):
    path = new_file(tmp_path / "a" / "b" / "result.csv")
    assert new_directory(path.parent) == path.parent
    path.write_text("kept")
    for claim, target in ((new_file, path), (new_directory, path.parent)):
        with pytest.raises(InputError, match="--overwrite"):
            claim(target)
        assert claim(target, overwrite=True) == target
    assert path.read_text() == "kept"


def test_a_file_is_not_a_folder(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="is a folder"):
        new_file(tmp_path, overwrite=True)
    with pytest.raises(InputError, match="is a file"):
        new_directory(tmp_path / "file", overwrite=True)
    with pytest.raises(InputError, match="cannot make the folder"):
        new_directory(tmp_path / "file" / "below")


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (b"", "cp1252"),
        (b"\xef\xbb\xbf", "utf-8"),
        (b"\xff\xfe", "utf-16-le"),
        (b"\xfe\xff", "utf-16-be"),
    ],
)
def test_text_is_the_same_however_it_was_saved(tmp_path, mark, encoding):
    text = "Hüfte (°);“knee”\r\n1;2\r\n"
    (tmp_path / "file").write_bytes(mark + text.encode(encoding))
    assert read_text(tmp_path / "file", 100) == text


def test_text_that_is_cut_off_within_a_character_is_refused(tmp_path):
    (tmp_path / "file").write_bytes("hip".encode("utf-16")[:-1])
    with pytest.raises(InputError, match="save it as UTF-8"):
        read_text(tmp_path / "file", 100)
