"""The figures that the project states of the paper, from a real run of the command."""

import csv
import json
import re

import pytest

from pendular_control.cli.main import main


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("paper")
    assert main(["reproduce", "--out", str(out), "--only", "a,B", "c", "E", "6", "t7", "fig1"]) == 0
    return out


@pytest.fixture(scope="module")
def claims(folder):
    return json.loads((folder / "results.json").read_text(encoding="utf-8"))["claims"]


@pytest.mark.parametrize(
    ("key", "value", "within"),
    [
        ("pendular_tilt", 40.6, 0.05),
        ("uncancellable_share", 64, 0.5),
        ("cone_binds", 3.72, 0.005),
        ("floor_lost", 5.16, 0.005),
        ("A_slope", -1, 0.05),
        ("B_slope", -1, 0.05),
        ("E_slope", -1, 0.05),
        ("C_ratio", 1, 5e-5),
    ],
)
def test_headline_figures(claims, key, value, within):
    assert claims[key]["closed_form"] == pytest.approx(value, abs=within)
    assert claims[key]["measured"] == pytest.approx(value, abs=within)


def test_only_the_kink_and_the_tilt_on_four_feet_differ(claims):
    differing = {key for key in claims if claims[key]["verdict"] == "differs"}
    assert differing == {"floor_lost", "four_feet_tilt"}
    assert all(each["paper"] is not None for each in claims.values() if each["verdict"] == "agrees")
    constant = claims["B_constant"]
    assert constant["measured"] == pytest.approx(constant["closed_form"], rel=0.01)
    assert constant["verdict"] == "paper's inputs unknown"


def test_the_laws_are_fitted_where_cones_are_slack(folder):
    for name in ("test_a", "test_b", "test_b_span", "test_c", "theorem_7", "test_b_binding"):
        with (folder / f"{name}.csv").open(encoding="utf-8") as file:
            binding = any(row["active_cones"] for row in csv.DictReader(file))
        assert binding == (name == "test_b_binding")


def test_report_is_self_contained(folder):
    page = (folder / "report.html").read_text(encoding="utf-8")
    links = re.findall(r'(?:src|href)="(.{5})', page)
    assert set(links) == {"data:"}
    assert page.count("<img") == len(list(folder.glob("*.pdf"))) == 7
    assert "Not in this run: D, T7loop, jump, fig7" in page


def test_bad_input_loses_nothing(folder, tmp_path, capsys):
    assert main(["reproduce", "--out", str(folder), "--only", "C"]) == 2
    assert "--overwrite" in capsys.readouterr().err
    assert main(["reproduce", "--out", str(tmp_path / "new"), "--only", "F"]) == 2
    assert "not one of" in capsys.readouterr().err
    assert not (tmp_path / "new").exists()
