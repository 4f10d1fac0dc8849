"""Keywording to its end: done, early keys, the order, Describe in the panel, and a delivery to an agency."""

import csv

import pytest
from PySide6.QtTest import QTest

from tagbrowser.core.keywords import leaf
from tagbrowser.records import Scope
from tests import pictures
from tests.gui.user import LEFT, NONE
from tests.toys import keywords_by_name, photo_at


def field(user, name, which):
    photos = user.library.photos(user.library.ids())
    return next(photo for photo in photos if photo.path.endswith(name)).facts.fields.get(which)


def test_one_key_finishes_a_photo_and_moves_on_until_needs_work_is_empty(user):
    user.press("Ctrl+6")
    assert user.panel.own.state.text() == "Needs work: it has no keywords"
    for _ in user.shown():
        user.press("Y", "Q")
    assert user.panel.own.state.text() == "Done" and "red" in map(leaf, keywords_by_name(user.library)["red5.jpg"])
    user.press("Ctrl+6")
    assert not user.shown()
    user.press("Ctrl+1", "N")
    assert not user.library.photos(user.grid.selected_ids())[0].is_done
    user.click_photo("red5.jpg")
    user.press("Shift+Q")
    assert not field(user, "red5.jpg", "done")


@pytest.mark.parametrize("keys", [["Alt+2"], ["Ctrl+J", "2", "Return"], ["Ctrl+J", "Down", "Return"]])
def test_a_key_pressed_early_goes_to_that_photos_list_even_after_moving_on(user, keys):
    user.click_photo("green5.jpg")
    listed = user.offers()
    user.click_photo("green4.jpg")
    before = keywords_by_name(user.library)
    with user.library._snapshots._lock:
        user.press("Right", *keys, "Alt+Shift+1", *["Esc"] * (len(keys) > 1), "Right", wait=False)
    user.wait()
    photo = next(each for each in user.library.photos(user.library.ids()) if each.path.endswith("green5.jpg"))
    assert (list(map(leaf, photo.keywords)), list(map(leaf, photo.rejected))) == (listed[1:2], listed[:1])
    assert keywords_by_name(user.library) == before | {"green5.jpg": set(photo.keywords)} and not photo.facts.rating


def test_a_key_on_a_photo_that_is_not_analysed_waits_for_its_real_list(user, shoots):
    path = pictures.photo(shoots / "blue" / "blue9.jpg", colour=(250, 10, 10))
    user.library.scan(shoots)
    user.window.session.photos_changed.emit()
    user.press("Ctrl+1")
    user.click_photo("blue9.jpg")
    assert not user.offers() and "Not analysed" in user.panel.offers.message.text()
    user.press("Alt+1")
    assert list(map(leaf, photo_at(user.library, path).keywords)) == user.offers()[:1] and "red" in user.offers()[0]


def test_more_suggestions_come_below_those_that_are_there(user):
    user.click_photo("red5.jpg")
    few = user.offers()
    user.press("M")
    assert user.offers()[: len(few)] == few and user.panel.offers.list.heading(len(few)) == "More"
    user.press("M")
    assert user.offers() == few


def test_keywords_are_ordered_by_keys_and_by_dragging_and_the_cap_shows(user):
    user.window.session.settings.put("keyword cap", 3)
    user.add("zebra, 50mm")
    chips, first = user.panel.keywords, user.chips()
    assert (
        first[-1] == "50mm" and user.panel.own.heading.text() == "4 keywords, 1 over the cap" and chips.chips[3].is_cut
    )
    user.press("Ctrl+Shift+K", "End", "Return")
    assert user.chips() == ["50mm", *first[:3]] and chips.chips[0].is_pinned
    user.press("Ctrl+Right", "Ctrl+Right", "Esc")
    assert user.chips() == [*first[:2], "50mm", first[2]]
    start, end = (chips.visualItemRect(chips.item(at)).center() for at in (3, 0))
    start.setX(start.x() - 12)
    QTest.mousePress(chips.viewport(), LEFT, NONE, start)
    QTest.mouseMove(chips.viewport(), end)
    QTest.mouseRelease(chips.viewport(), LEFT, NONE, end)
    user.wait()
    (photo,) = user.library.keywording.in_order(user.library.photos(user.grid.selected_ids()))
    assert user.chips() == list(photo.keywords) == [first[2], *first[:2], "50mm"]
    user.menu("Photo", "Order of the keywords", "By relevance")
    assert user.chips() == first


def test_what_is_typed_in_describe_is_kept_whatever_comes_next(user):
    user.press("D")
    user.type("Clicked away")
    user.click_photo("blue1.jpg")
    user.press("D")
    user.type("Saved at once")
    user.press("Ctrl+D")  # any command
    user.click_photo("blue2.jpg")
    user.press("D")
    user.type("Taken back")
    user.press("Esc")
    assert user.grid.hasFocus() and user.panel.offers.isVisible() and not user.dialog
    user.click_photo("blue3.jpg")
    user.press("D")
    user.type("Closed on")
    user.close()
    captions = [field(user, f"blue{n}.jpg", "caption") for n in range(4)]
    assert captions == ["Clicked away", "Saved at once", None, "Closed on"]


def test_a_mistyped_date_is_reported_and_the_rest_is_applied(user):
    user.press("D")
    user.type("Kept")
    user.press(*["Tab"] * 7)
    user.type("up north")
    user.click_photo("blue1.jpg")
    assert field(user, "blue0.jpg", "caption") == "Kept" and "“up north” is no position" in user.notice()


def test_a_draft_is_an_estimate_until_it_is_taken(user):
    user.press("D")
    draft = user.panel.describe.drafts["caption"].text.text()
    assert draft.startswith("≈") and "15 May 2020" in draft and not field(user, "blue0.jpg", "caption")
    user.press("Right")
    user.type(" Calm.")
    user.press("Return")
    assert field(user, "blue0.jpg", "caption") == draft[1:].strip() + " Calm."
    user.press("Ctrl+A", "Shift+Y")
    assert field(user, "green0.jpg", "title") == "Forest" and field(user, "blue0.jpg", "caption").endswith("Calm.")


def test_the_dialog_names_what_an_agency_would_refuse_and_keeps_a_preset(user, tmp_path):
    user.press("Ctrl+Shift+E", "Ctrl+A")
    user.type(str(tmp_path / "stock"))
    user.press("Alt+R")
    user.type("S")
    assert "Shutterstock needs at least 7 keywords. It would refuse 1 photo: blue0.jpg" in user.dialog.objections.text()
    user.press("Alt+N")
    user.type("{year}-{n}")
    user.click_button("Keep as")
    user.type("Mine")
    user.press("Return")
    assert user.dialog.fields.preset.currentText() == "Mine"
    user.click_button("Deliver")
    with (tmp_path / "stock" / "shutterstock.csv").open(newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["Filename"], row["Keywords"].split(",")) == ("2020-001.jpg", user.chips())
    assert user.library.deliveries.presets()["Mine"].names == "{year}-{n}" and not user.library.count(
        Scope(view="unsaved")
    )
