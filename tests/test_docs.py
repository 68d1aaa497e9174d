"""The manual's examples run, its links lead somewhere, and its generated pages are current."""

import json
import re
from pathlib import Path

import pytest

from docs.generate import PAGES
from tests.manual import follow

ROOT = Path(__file__).parents[1]
MANUAL = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", ["README.md", "docs/mission-format.md", "docs/python-api.md"])
def test_examples_run(page, tmp_path, cli):
    assert follow(ROOT / page, tmp_path, cli)


def test_the_tutorial_goes_as_it_says(tmp_path, cli):
    follow(ROOT / "docs/tutorial.md", tmp_path, cli)
    morning, noon, evening = (
        {c["task"]: c for c in json.loads((tmp_path / f"{name}.json").read_text())["coalitions"]}
        for name in ("morning", "noon", "evening")
    )
    assert "care-home" in morning and "clear-culvert" not in morning
    assert all(c["end"] <= 8 for c in noon.values() if "drone-1" in str(c["members"]))
    assert {"swimmer", "clear-culvert", "care-home"} <= evening.keys()
    assert "swimmer" in (tmp_path / "evening.html").read_text(encoding="utf-8")
    assert (tmp_path / "morning.csv").read_text().count('care-home",') >= 6


@pytest.mark.parametrize("name", PAGES)
def test_generated_pages_are_current(name):
    """To mend it: make docs"""
    assert (ROOT / "docs" / name).read_text(encoding="utf-8") == PAGES[name]()


def test_every_command_has_an_example():
    sections = PAGES["cli.md"]().split("\n## ")[1:]
    assert [s.splitlines()[0] for s in sections if "Example" not in s] == []


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_links(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
