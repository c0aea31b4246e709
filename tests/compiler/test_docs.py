"""The examples of the main pages run, and the manual's links lead somewhere."""

import re
from pathlib import Path

import pytest
from support.pages import examples, run_examples

from wavesmith.pipeline.passes import PASSES

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["python", "assembly", "check", "emulator", "timing"])
def test_the_examples_run_and_hold_what_they_assert(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "assert " in "".join(examples(f"{page}.md", "python"))
    run_examples(f"{page}.md", tmp_path)


def test_every_pass_is_described():
    page = (ROOT / "docs/architecture.md").read_text()
    assert [step.name for step in PASSES if f"`{step.name}`" not in page] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https:)([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8"))
    for name, anchor in links:
        goal = page.parent / name if name else page
        assert goal.exists(), name
        assert not anchor or anchor in anchors(goal), f"{name}#{anchor}"
