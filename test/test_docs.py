import re
import runpy
from pathlib import Path

import pytest

from pendular_control import load_config

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text(encoding="utf-8")):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_settings_page_matches_the_declarations():
    script = runpy.run_path(str(ROOT / "docs" / "make_settings.py"))
    current = script["PAGE"].read_text(encoding="utf-8")
    assert script["page"]() == current, "run docs/make_settings.py"


def test_the_example_settings_load():
    assert load_config(ROOT / "config" / "example.yaml").planner.alpha == 300
