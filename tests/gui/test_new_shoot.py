"""A new shoot beside a keyworded library, in the order that a photographer works."""

from datetime import datetime, timedelta

import pytest
from PySide6.QtCore import QPoint

from tagbrowser.gui.panel.suggestions import HEADINGS
from tests import pictures
from tests.gui.user import SHIFT
from tests.toys import keywords_by_name

SUBJECTS = {"red": "sunset", "green": "forest", "blue": "sea"}
COLOURS = list(SUBJECTS)


@pytest.fixture
def user(launch, library, folder):
    """In the folder of the new shoot, sorted by name: new0 is red, new1 green, new2 blue, and so on."""
    for at in range(36):
        colour, taken = COLOURS[at % 3], datetime(2020, 5, 1) + timedelta(days=at // 6 * 30, minutes=at)
        words = [SUBJECTS[colour], "website", "archive", f"Walk {at % 5}", f"Friend {at % 7}"]
        pictures.photo(folder / "old" / f"old{at}.jpg", words, colour=colour, taken=taken)
    for at in range(9):
        pictures.photo(folder / "new" / f"new{at}.jpg", colour=COLOURS[at % 3], taken=datetime(2024, 7, 1, 12, at))
    library.index(folder / "old")
    user = launch(library, folder / "new")
    user.menu("View", "Sort", "By name")
    user.click_photo("new0.jpg")
    return user


def name_the_job(user):
    user.press("Ctrl+A")
    user.add("Job 4711")
    user.click_photo("new0.jpg")


def rejected(user, keyword):
    return set(user.names(p.id for p in user.library.photos(user.library.ids()) if keyword in p.rejected))


def having(user, keyword):
    return {name for name, words in keywords_by_name(user.library).items() if keyword in words and "new" in name}


def review(user, keyword):
    user.press("R")
    user.type(keyword)
    user.press("Return")


def test_a_job_keyword_leaves_the_suggestions_the_queues_and_the_work(user):
    before = {offer.keyword: offer.score for offer in user.panel.offers.list.offers if offer.score > 0.5}
    name_the_job(user)
    after = {offer.keyword: offer.score for offer in user.panel.offers.list.offers if offer.score > 0.5}
    assert "sunset" in before and after == pytest.approx(before, abs=0.02)
    assert (user.window.sidebar.counts.views["untagged"], user.window.sidebar.counts.views["unfinished"]) == (0, 9)
    assert "sunset" in user.chips("estimate") and "website" not in user.chips("estimate")
    user.press("Ctrl+3")
    assert set(SUBJECTS.values()) < set(user.workspace.to_review.words)


def test_n_follows_the_photos_that_need_work(user):
    name_the_job(user)
    user.press("N")
    assert user.selected() == ["new1.jpg"]
    user.add("forest, Walk 9, Friend 9")
    user.click_photo("new0.jpg")
    user.press("N")
    assert user.selected() == ["new2.jpg"]
    user.press("Ctrl+6")
    assert user.shown() == [f"new{at}.jpg" for at in range(9) if at != 1]


@pytest.mark.parametrize("by_mouse", [False, True])
def test_two_groups_share_one_numbering_and_the_likely_usual_words_are_one_step(user, by_mouse):
    suggestions = user.panel.offers.list
    headings = [suggestions.heading(row) for row in range(suggestions.count())]
    assert [heading for heading in headings if heading] == [HEADINGS["picture"], HEADINGS["usual"]]
    assert user.number_of("red") <= headings.index(HEADINGS["usual"]) < user.number_of("website")
    if by_mouse:
        user.click(suggestions.viewport(), suggestions.link_box(headings.index(HEADINGS["usual"])).center())
    else:
        user.press("Alt+0")
    assert {"website", "archive"} <= keywords_by_name(user.library)["new0.jpg"] <= {"website", "archive", "sunset"}
    user.press("Ctrl+Z")
    assert keywords_by_name(user.library)["new0.jpg"] == set()


def test_a_click_on_a_heading_accepts_nothing(user):
    suggestions = user.panel.offers.list
    user.click(suggestions.viewport(), QPoint(suggestions.link_box(0).left() - 6, 6))
    assert keywords_by_name(user.library)["new0.jpg"] == set()


def test_accepting_twice_and_then_rejecting_leaves_the_keyword_on_none(user):
    user.click_photo("new2.jpg", SHIFT)
    user.choose("sunset")
    user.press("Return")
    assert having(user, "sunset") == {"new0.jpg"}
    user.press("Return")
    assert len(having(user, "sunset")) == 3
    user.press("Delete")
    assert having(user, "sunset") == set()


@pytest.mark.parametrize(("key", "is_rejected"), [("Return", False), ("Shift+Return", True)])
def test_a_review_accepts_nothing_that_is_unlikely(user, key, is_rejected):
    review(user, "Walk 1")
    shown = set(user.shown())
    assert shown and max(user.grid.scores.values()) < 0.5
    user.press(key)
    assert having(user, "Walk 1") == set() and not shown & set(user.shown())
    assert rejected(user, "Walk 1") == (shown if is_rejected else set())


def test_unlikely_photos_can_be_ticked_by_mouse_and_by_key(user):
    review(user, "Walk 1")
    shown = user.shown()
    user.press("P", "Right", "Shift+P", "Right", "X")
    user.click_photo(shown[5])
    user.press("Return")
    assert having(user, "Walk 1") == {*shown[:3], shown[5]} and rejected(user, "Walk 1") == {shown[3]}


def test_x_advances_and_closing_the_window_keeps_what_it_struck_out(user):
    review(user, "sunset")
    shown = user.shown()
    user.press("X", "X")
    assert user.selected() == [shown[2]]
    user.press("Ctrl+Q", wait=False)
    user.qtbot.waitUntil(user.window.isHidden)
    assert rejected(user, "sunset") == set(shown[:2]) and having(user, "sunset") == set()
