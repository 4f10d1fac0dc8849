"""From the card to the trash, in the window."""

import os
from datetime import datetime, timedelta

import pytest
from PySide6.QtCore import QMimeData

from tagbrowser.gui.sidebar.folder_tree import FOLDER
from tagbrowser.media import copies, disk, watching
from tests import pictures, toy_faces, videos
from tests.gui.test_delivering import drop
from tests.toys import contents

NOON = datetime(2024, 5, 1, 12)


def fill(user, entry, text):
    user.click(entry), user.press("Ctrl+A", wait=False), user.type(str(text))


def titles(picture_list):
    return [row.title for row in picture_list.rows]


def test_a_card_goes_through_culling_renaming_and_the_trash(launch, library, folder, tmp_path):
    card = tmp_path / "card" / "DCIM"
    for at in range(3):
        pictures.photo(card / f"D{at}.JPG", taken=NOON + timedelta(hours=at))
        pictures.raw(card / f"D{at}.NEF", taken=NOON + timedelta(hours=at))
    videos.clip(card / "V.MP4", tags={"creation_time": "2024-05-01T20:00:00Z"})
    user = launch(library)
    user.click_button("Import a card")
    fill(user, user.dialog.source, card.parent), fill(user, user.dialog.folder, folder)
    fill(user, user.dialog.keywords, "Mull")
    assert titles(user.dialog.new) == ["D0.JPG + NEF", "D1.JPG + NEF", "D2.JPG + NEF", "V.MP4"] and not contents(folder)
    user.press("Return")
    assert user.notice() == "Copied and verified 3 photos and 1 video. The card can be formatted."
    user.menu("View", "Group", "No groups")
    assert sorted(user.shown()) == ["D0.JPG", "D1.JPG", "D2.JPG", "V.MP4"] and not library.indexing.count_unanalysed()

    user.press("Ctrl+Z")  # no single key removes a file
    assert "moves 4 photos to the trash" in user.dialog.text.text() and len(contents(folder)) == 7
    user.press("Escape"), user.click_photo("D1.JPG"), user.press("4", "X", "Ctrl+A", "Shift+F2")
    user.type("Mull-{n}")
    assert titles(user.dialog.list)[0] == "D0.JPG  →  Mull-001.JPG"
    user.press("Return")
    assert len(user.selected()) == 4 and (folder / "2024/2024-05-01/Mull-002.NEF").exists()

    user.menu("File", "Move rejected photos to the trash")  # though all are selected
    assert titles(user.dialog.list) == ["Mull-002.JPG"] and "frees" in user.dialog.summary.text()
    user.press("Return")
    assert len(contents(folder)) == 7 and "last copy" in user.dialog.list.rows[0].detail
    user.click_button("&Also"), user.click_button("Move to the trash")
    assert "Mull-002.JPG" not in user.shown() and len(contents(folder)) == 5

    user.press("Ctrl+Shift+I"), fill(user, user.dialog.source, card.parent)
    assert not user.dialog.new.rows and len(user.dialog.known.rows) == 4
    user.press("Escape"), user.menu("File", "Bring back from the trash")
    user.click(user.dialog.focusWidget() or user.dialog), user.press("Ctrl+A"), user.click_button("Bring back")
    assert "Mull-002.JPG" in user.shown() and len(contents(folder)) == 7


def test_a_full_disk_is_resumed_from_the_notice(user, shoots, tmp_path, monkeypatch):
    pictures.photo(tmp_path / "card" / "new.jpg", taken=NOON)
    user.press("Ctrl+Shift+I"), fill(user, user.dialog.source, tmp_path / "card")
    with monkeypatch.context() as patched:
        patched.setattr(copies, "write", lambda *_: (_ for _ in ()).throw(copies.Unwritable("The disk is full.")))
        user.press("Return")
    assert "The disk is full." in user.notice() and "Do not format" in user.notice()
    user.click_button("Resume")
    assert "can be formatted" in user.notice() and "new.jpg" in user.shown()


@pytest.mark.parametrize("is_far", [False, True])
def test_photos_and_folders_move_by_dragging(user, library, shoots, monkeypatch, is_far):
    tree, red, blue = user.window.sidebar.folders, str(shoots / "red"), str(shoots / "blue")
    if is_far:
        monkeypatch.setattr(disk, "mount_point", lambda path: red if disk.is_inside(path, red) else "/")
    user.click_row(tree, blue), user.click_photo("blue1.jpg")
    drop(user, tree.viewport(), user.dragged(), tree.visualItemRect(tree.rows[red]).center())
    assert titles(user.dialog.list) == ["blue1.jpg"] and (shoots / "blue" / "blue1.jpg").exists()
    user.press("Return")
    assert (shoots / "red" / "blue1.jpg").exists() and user.selected() == ["blue2.jpg"] and len(user.shown()) == 5
    user.press("Ctrl+Z")
    assert len(user.shown()) == 6

    (data := QMimeData()).setData(FOLDER, blue.encode())
    drop(user, tree.viewport(), data, tree.visualItemRect(tree.rows[red]).center())
    user.press("Return")
    assert user.window.session.location.folder == os.path.join(red, "blue") and len(user.shown()) == 6
    user.press("Ctrl+Z")
    assert len(os.listdir(blue)) == 6 and len(user.shown()) == 18


def test_a_turn_is_shown_and_analysed(user, library):
    user.press("Ctrl+]")
    tile = user.grid.images.get(user.grid.current)
    assert tile.height() > tile.width() and user.selected() == ["blue0.jpg"] and not library.indexing.count_unanalysed()
    user.press("Ctrl+Z")
    assert (tile := user.grid.images.get(user.grid.current)).height() < tile.width()


def test_changes_appear_without_disturbing_the_selection(series, folder, monkeypatch, qtbot):
    monkeypatch.setattr(watching, "QUIET_SECONDS", 0.05)
    series.window.watching.start()
    qtbot.waitUntil(lambda: bool(series.window.watching._watcher._inodes)), series.wait()
    before = series.shown()
    pictures.photo(folder / "0 new.jpg", taken=datetime(2001, 1, 1)), (folder / "a.jpg").unlink()
    qtbot.waitUntil(lambda: series.shown()[-1:] == ["0 new.jpg"], timeout=20_000), series.wait()
    assert series.shown() == [*(name for name in before if name != "a.jpg"), "0 new.jpg"]
    assert series.selected() == ["burst1.jpg"] and len(series.grid.results.stacks) == 1
    assert not series.library.indexing.count_unanalysed()


def test_compare_lays_portraits_in_a_row_and_enlarges_their_faces(launch, people, folder):
    for at, colours in enumerate(("red blue", "red blue", "red", "red blue")):
        toy_faces.photo(folder / f"{at}.jpg", colours, taken=NOON + timedelta(at))
    user = launch(people, folder)
    user.press("Ctrl+A", "V")
    large = user.workspace.large
    assert len({box.y() for box in large.panes().values()}) == 2
    assert [len(faces) for faces in large.strip.faces.values()] == [2, 2, 2, 2]
    pane = large.panes()[3]
    user.click(large, pane.bottomLeft() + type(pane.center())(pane.width() // 2 + 20, -20))
    assert large.is_zoomed and user.grid.position == 3
    user.press("Escape", "Ctrl+A", "Ctrl+]", "Ctrl+A", "V")
    assert len({box.y() for box in large.panes().values()}) == 1
