import re
import subprocess
import sys
from pathlib import Path

import numpy as np

from pendular_control.core.records import Record, Records, alone, array_field
from pendular_control.core.types import Array, State

MISTAKES = """
from pendular_control.control.targets import Targets
from pendular_control.core.records import Records
from pendular_control.core.types import State
from pendular_control.numerics.vectors import cross, vec

def use(records: Records[Targets], state: State) -> None:
    targets = records[0]
    targets.steadiness = targets.feet[0].friction * (vec(targets.com) @ vec(state.com))
    targets.stediness = 1.0  # wrong
    targets.feet[0].frction  # wrong
    state.record[0].postion  # wrong
    targets.feet[0].planted = 0.5  # wrong
    targets.steadiness = state.rotation @ vec(targets.com)  # wrong
    cross(targets.com, state.com).w  # wrong
"""


class Part(Record):
    weight: float
    counts: Array = array_field(3, dtype=np.int16)


class Whole(Record):
    flag: bool
    parts: Records[Part] = array_field(2)
    state: State


def test_records_nest_at_aligned_places_and_share_their_memory():
    whole = Whole.new()
    assert [Whole.LAYOUT.fields[name][1] for name in ("flag", "parts", "state")] == [0, 8, 40]
    whole[0].parts[1].counts[2] = 7
    alone(whole[0].state)[0] = State(mass=12.0).record[0]
    assert whole["parts"]["counts"].tolist() == [[[0, 0, 0], [0, 0, 7]]]
    assert whole[0].state.mass == 12.0


def test_a_misspelt_field_or_a_wrong_type_fails_mypy(tmp_path):
    (tmp_path / "mistakes.py").write_text(MISTAKES)
    words = [sys.executable, "-m", "mypy", tmp_path / "mistakes.py"]
    said = subprocess.run(words, capture_output=True, text=True, cwd=Path(__file__).parents[2])
    found = {int(line) for line in re.findall(r"mistakes.py:(\d+): error", said.stdout)}
    lines = enumerate(MISTAKES.splitlines(), 1)
    assert found == {number for number, line in lines if line.endswith("# wrong")}, said
