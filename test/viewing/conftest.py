import json
from contextlib import closing, redirect_stdout
from io import StringIO

import pytest

from pendular_control.cli.main import main
from pendular_control.viewing.page import Page


@pytest.fixture(scope="session")
def fall(tmp_path_factory):
    """A recording of a Go2, whose meshes are light, that is shoved over before some stairs."""
    path = tmp_path_factory.mktemp("fall") / "fall.mcap"
    words = "sim --model go2 --vx 0.5 --scene stairs --json --set sim.push_impulse=200 "
    words += "--set sim.push_period=1.5 --record"
    with redirect_stdout(StringIO()) as output:
        assert main([*words.split(), str(path)]) == 0
    assert json.loads(output.getvalue())["fell"]
    return path


@pytest.fixture
def page():
    with closing(Page(0)) as page:
        yield page
