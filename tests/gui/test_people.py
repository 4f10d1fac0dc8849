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


def keywords_of(user):
    return {entry.path: count for entry, count in user.library.keywords().items() if entry.path != "sea"}


def choose(user, name):
    page = user.workspace.people
    click_item(user, page.list, [group.name for group in page.groups].index(name))
    return page


def test_another_name_renames_the_keyword_even_where_no_face_was_found(launch, people, folder):
    album(people, folder, *[("red", "People|Anna")] * 3, ("", "People|Anna"))
    user = launch(people, folder)
    user.press("Ctrl+8")
    page = choose(user, "People|Anna")
    user.type("Anne")
    assert page.name_button.text() == "Rename everywhere"
    user.press("Return")
    assert keywords_of(user) == {"People|Anne": 4} and listed(user) == [("People|Anne", 3)]
    user.type("An")
    user.press("Tab", "Ctrl+Z", "Ctrl+Z")
    assert page.entry.text() == "People > Anne" and keywords_of(user) == {"People|Anne": 4}
    user.press("Ctrl+Z")
    assert keywords_of(user) == {"People|Anna": 4} and page.entry.text() == "People > Anna"
    user.press("Ctrl+Shift+Z")
    assert keywords_of(user) == {"People|Anne": 4}


def test_in_a_folder_another_name_replaces_the_old_one_only_there(launch, people, folder):
    for name in ("here", "there"):
        for number in range(2):
            toy_faces.photo(folder / name / f"{name}{number}.jpg", "red", ["Anna"])
    people.index(folder)
    user = launch(people, folder / "here")
    user.press("Ctrl+8")
    choose(user, "Anna")
    user.type("Bea")
    user.press("Return")
    assert keywords_of(user) == {"Anna": 2, "Bea": 2}


def test_faces_that_are_not_this_person_are_grouped_by_likeness(launch, people, folder):
    ids = album(people, folder, *[("red",)] * 4, *[("blue",)] * 3, *[("lime",)] * 3)
    people.group_faces(people.faces(ids[:9]))
    people.name_faces(people.faces(ids[:9]), "Anna")
    user = launch(people, folder)
    user.press("Ctrl+8")
    page = choose(user, "Anna")
    for row, face in enumerate(page.faces.portraits.faces):
        if face.photo in ids[4:]:
            click_item(user, page.faces, row)
    user.click_button("Not this person")
    assert listed(user) == [(False, 3), (False, 3), ("Anna", 4)] and page.entry.text() == "Anna"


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
    assert not library.indexing.finds_faces and listed(user) == [] and user.workspace.people.banner.isVisible()
