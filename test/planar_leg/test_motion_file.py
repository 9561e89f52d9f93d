import numpy as np
import pytest
from numpy.testing import assert_allclose

from pendular_control import InputError
from pendular_control.planar_leg import read_motion
from pendular_control.planar_leg.files.layouts import MAX_BYTES

HEADER = "time,hip,knee,ankle"
ROWS = "0,0.1,-0.2,1.5\n0.5,0.2,-0.4,1.6\n1,0.4,-0.5,1.4\n1.5,0.3,-0.1,1.55\n"
CLEAN = f"{HEADER}\n{ROWS}"
TABLE = np.loadtxt(ROWS.splitlines(), delimiter=",")
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def written(header, table):
    return "\n".join([header, *(",".join(map(str, row)) for row in table)])


@pytest.fixture
def read(tmp_path):
    def read_content(content, **options):
        path = tmp_path / "motion.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_motion(path, **options)

    return read_content


SAME = {
    "semicolons and decimal commas": GERMAN,
    "quoted decimal commas": '"' + GERMAN.strip().replace(";", '","').replace("\n", '"\n"') + '"',
    "all at once": "\ufeffTrial 7;;;\r\n;;;\r\n" + GERMAN.upper().replace("\n", "\r\n\r\n"),
    "title that names the columns": "Trial 1: time, hip, knee, ankle\n" + CLEAN,
    "title with a stray quote": 'Subject is 5\'9"\n"Walk\n' + CLEAN,
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows code page": ("Prüfung\n" + CLEAN).encode("cp1252"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "typeset minus": CLEAN.replace("-", "\u2212"),
    "units in the headings": "Time [s], Hip angle (rad), knee_rad, ANKLE\n" + ROWS,
    "row of units": f"{HEADER}\ns,rad,rad,rad\n{ROWS}",
    "other order and more columns": written("ankle,frame,knee,hip,t", TABLE[:, [3, 0, 2, 1, 0]]),
    "milliseconds": written("time (ms),hip,knee,ankle", TABLE * (1000, 1, 1, 1)),
    "remarks without a heading": f"{HEADER},\n" + ROWS.replace("\n", ",heel strike\n", 1),
    "a marker beside the angles": written(
        HEADER + ",hip_x,hip_y,hip_z", np.c_[TABLE, TABLE[:, 1:]]
    ),
    "comments and trailing cells": CLEAN.replace("\n", ",,\n") + "# end\n",
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_as_people_save_it(read, content):
    motion = read(content)
    assert_allclose(np.column_stack([motion.time, motion.q]), TABLE, atol=1e-12)


def test_degrees_need_the_flag(read):
    content = written(HEADER, TABLE * (1, *[180 / np.pi] * 3))
    with pytest.raises(InputError, match=r"looks like degrees.*--degrees"):
        read(content)
    assert_allclose(read(content, degrees=True).q, TABLE[:, 1:])
    with pytest.raises(InputError, match="leave out --degrees"):
        read(SAME["row of units"], degrees=True)


REFUSED = {
    "found no column for knee": CLEAN.replace("knee", "knie"),
    "needs a header row": "",
    "has 0 rows": HEADER,
    "the same delimiter": f"{HEADER}\n{ROWS.replace(',', ';')}",
    "2 columns for hip": CLEAN.replace("ankle", "ankle,hip"),
    "line 3: knee has no value": CLEAN.replace("-0.4", ""),
    "line 3: knee has 'nan'": CLEAN.replace("-0.4", "nan"),
    "line 3: knee has '1e999'": CLEAN.replace("-0.4", "1e999"),
    "line 3: time has '#N/A'": CLEAN.replace("\n0.5", "\n#N/A"),
    "line 4: time must rise": CLEAN.replace("\n1,", "\n0.5,"),
    "line 2 has 7 cells": CLEAN.replace(".", ","),
    "mixes decimal points and commas": GERMAN.replace("1,55", "1.550"),
    "says degrees; pass --degrees": CLEAN.replace("hip", "hip (°)"),
    "has 2 rows": written(HEADER, TABLE[:2]),
    "not a text file": b"PK\x03\x04workbook",
    "limit is 10 MB": b"0" * (MAX_BYTES + 1),
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusals_name_the_file_and_the_cause(read, message):
    with pytest.raises(InputError, match=f"motion.csv: .*{message}"):
        read(REFUSED[message])
