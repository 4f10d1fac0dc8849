"""The People view, and faces in the large view."""

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from tests import toy_faces
from tests.gui.user import CONTROL, LEFT, SHIFT
from tests.toy_faces import album


@pytest.fixture
def user(launch, people, folder):
    album(people, folder, *[("red blue", "sea")] * 3, ("red lime", "sea"), ("lime", "sea"))
    return launch(people, folder)


def listed(user):
    return [(group.name or group.is_ignored, len(group.faces)) for group in user.workspace.people.groups]


def click_item(user, view, row, **modifier):
    user.click(view.viewport(), view.visualRect(view.model().index(row)).center(), **modifier)


def test_groups_are_named_one_after_another_by_typing(user):
    user.press("Ctrl+8")
    assert listed(user) == [(False, 4), (False, 3), (False, 2)]
    click_item(user, user.workspace.people.faces, 0)
    for name in ("Greta", "Erin"):  # each begins with a command's key
        user.type(name)
        user.press("Return")
    assert listed(user) == [(False, 2), ("Erin", 3), ("Greta", 3), (False, 1)]
    user.menu("Edit", user.window.commands.actions["undo"].text().replace("&", ""))
    assert listed(user) == [(False, 3), (False, 2), ("Greta", 3), (False, 1)]


def test_merging_splitting_and_ignoring(user):
    user.press("Ctrl+8")
    page = user.workspace.people
    click_item(user, page.list, 2, modifier=CONTROL)
    user.click_button("Merge")
    assert listed(user) == [(False, 6), (False, 3)]
    for row in (0, 1):
        click_item(user, page.faces, row)
    user.click_button("Split off")
    assert listed(user) == [(False, 4), (False, 3), (False, 2)]
    user.click_button("Ignore")
    assert listed(user) == [(False, 3), (False, 2), (True, 4)]


def test_a_face_is_named_in_the_large_view_and_a_missed_one_is_drawn(user):
    user.click_photo("004.jpg")
    user.press("E")
    large = user.workspace.large
    ((_, box, label, _),) = large.boxes.places()
    user.click(large, label.center())
    user.type("Carl")
    user.press("Return")
    start = box.topLeft() + QPoint(2 * box.width(), 0)
    QTest.mousePress(large, LEFT, SHIFT, start)
    QTest.mouseRelease(large, LEFT, SHIFT, start + QPoint(60, 60))
    user.wait()
    user.type("Dora")
    user.press("Return")
    assert [words for *_, words in large.boxes.places()] == sorted(user.chips())[:2] == ["Carl", "Dora"]
    assert not large.is_zoomed
    user.press("Left")
    assert "Carl" in user.offers() and [words for *_, words in large.boxes.places()] == ["?", "Carl"]
    user.press("O")
    assert not list(large.boxes.places())


def test_it_is_turned_on_in_the_view_and_off_in_the_preferences(launch, library, folder, monkeypatch):
    for name, stand_in in toy_faces.installer().items():
        monkeypatch.setattr(f"tagbrowser.runtime.faces.{name}", stand_in)
    album(library, folder, ("red",), ("red",))
    user = launch(library, folder)
    user.press("Ctrl+8")
    user.click_button("Find people")
    user.type("Greta")
    user.press("Return")
    assert listed(user) == [("Greta", 2)]
    user.press("Ctrl+,")
    user.click_button("Turn off")
    user.click_button("Erase")
    assert not library.finds_faces and listed(user) == [] and user.workspace.people.banner.isVisible()
