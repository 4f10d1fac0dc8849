"""The manual's length, links and pictures."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1].resolve()
DOCS, GUIDE = ROOT / "docs", ROOT / "docs" / "guide"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)


def links(page):
    """Each relative link or picture, as its file and its anchor."""
    targets = re.findall(r"\]\(([^)]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    parts = [each.partition("#") for each in targets if not re.match("https?://", each)]
    return [((page.parent / name).resolve() if name else page, anchor) for name, _, anchor in parts]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def test_the_guide_has_at_most_9000_words():
    assert 0 < sum(len(page.read_text(encoding="utf-8").split()) for page in GUIDE.rglob("*.md")) <= 9000


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_anchor_and_picture_resolves(page):
    broken = [
        f"{file}#{anchor}"
        for file, anchor in links(page)
        if not (file.is_relative_to(ROOT) and file.exists()) or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


@pytest.mark.parametrize("folder", [GUIDE, DOCS], ids=["guide", "reference"])
def test_every_page_has_a_row_in_its_index(folder):
    listed = re.findall(r"^\| \[[^]]+\]\(([^)]+)\)", prose(folder / "README.md"), re.MULTILINE)
    assert {page.name for page in folder.glob("*.md")} - set(listed) == {"README.md"}


def test_every_picture_is_shown_and_small():
    shown = {file for page in PAGES for file, _ in links(page)}
    assert [each for each in DOCS.rglob("*.jpg") if each not in shown or each.stat().st_size > 150_000] == []
