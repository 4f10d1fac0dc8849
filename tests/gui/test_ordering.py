"""What the window does while another program holds the catalogue's write lock, so that an edit is held up."""

import sqlite3
import threading
from contextlib import closing, contextmanager

import pytest
from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication

from tagbrowser.settings import SaveOptions
from tests.gui.test_culling import marks


@contextmanager
def write_lock_held(user):
    with closing(sqlite3.connect(user.library.locations.catalog, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield
        user.qtbot.wait(50)  # the event loop runs
        assert user.window.session.lanes["edits"].is_busy()


def test_keys_act_in_order_on_what_was_selected_and_thumbnails_load(series):
    with write_lock_held(series):
        series.press("1", "T", wait=False)
        assert len(series.shown()) == 5
        series.qtbot.waitUntil(lambda: all(map(series.grid.images.get, series.grid.results.ids.tolist())))
        series.press("Right", "P", "T", "4", "Right", "2", "Ctrl+Z", "3", wait=False)
        assert series.shown() == ["a.jpg", "burst2.jpg", "z.jpg"] and not marks(series)
    series.wait()
    assert marks(series) == {"burst1.jpg": "1 star", "burst2.jpg": "4 stars, picked", "z.jpg": "3 stars"}
    assert series.shown() == ["a.jpg", "burst2.jpg", "z.jpg"] and series.selected() == ["z.jpg"]


def test_the_cover_is_chosen_once_the_edits_are_done(series):
    with write_lock_held(series):
        series.press("T", "Left", "P", "Right", "T", wait=False)
    series.wait()
    assert series.shown() == ["a.jpg", "burst0.jpg", "z.jpg"] and series.selected() == ["burst0.jpg"]


def test_a_paste_a_save_and_the_history_see_the_held_edit(user, shoots):
    user.library.preferences.set_save_options(SaveOptions())
    QApplication.clipboard().setText("stale")
    with write_lock_held(user):
        user.press("Ctrl+K", wait=False)
        user.type("held", wait=False)
        user.press("Return", "Ctrl+C", "Right", "Ctrl+V", "Ctrl+S", "Ctrl+Shift+H", wait=False)
    user.wait()
    assert "held" in (shoots / "blue" / "blue1.jpg.xmp").read_text() and "held" in QApplication.clipboard().text()
    assert user.dialog.table.topLevelItemCount() == 2


def test_a_folder_cannot_be_removed_before_the_question_names_the_held_edit(user, shoots):
    user.click_row(user.window.sidebar.folders, str(shoots))
    user.click_photo("blue0.jpg")
    with write_lock_held(user):
        user.press("5", wait=False)
        user.window.commands.actions["forget"].trigger()
        assert not user.dialog.button.isEnabled()
    user.wait()
    assert "unsaved edits of 1 photo" in user.dialog.text.text() and user.dialog.button.isEnabled()


def test_closing_waits_for_the_held_edit_without_freezing(user):
    with write_lock_held(user):
        user.press("5", "Ctrl+Q", "Right", "2", "Ctrl+Q", wait=False)
        assert user.window.isVisible() and user.notice() == "Closing when the last edit is done."
    user.qtbot.waitUntil(user.window.isHidden)
    assert marks(user) == {"blue0.jpg": "5 stars", "blue1.jpg": "2 stars"}


def test_a_task_waits_for_earlier_edits_only_and_ends_with_its_owner(user):
    lanes, heard, owner = user.window.session.lanes, [], QObject()
    earlier, later = threading.Event(), threading.Event()
    lanes["edits"].submit(lambda job: earlier.wait(10), lambda _: heard.append("earlier"))
    lanes["records"].submit(lambda job: heard.append("deleted"), key=owner)
    lanes["records"].then(lambda: heard.append("task"))
    lanes["edits"].submit(lambda job: later.wait(10), lambda _: heard.append("later"))
    owner.deleteLater()
    QApplication.sendPostedEvents(owner, QEvent.Type.DeferredDelete)
    earlier.set()
    user.qtbot.waitUntil(lambda: "task" in heard)
    later.set()
    user.wait()
    assert heard == ["earlier", "task", "later"]


def test_the_guard_notices_a_read_on_the_windows_thread(user, shoots, never_waits):
    user.window.folders.open_at_launch(str(shoots))
    assert {wait.split()[0] for wait in never_waits} >= {"connection", "stat"}
    never_waits.clear()


@pytest.mark.parametrize("query", ["collection:Best", "album:Best", "ALBUM: best", "album:Best of June"])
def test_a_collection_is_one_however_its_filter_is_spelled(series, folder, query):
    name = "Best of June" if "June" in query else "Best"
    series.library.add_to_collection(name, series.library.ids()[1:4])
    series.press("F5")
    series.search(query)
    listed = series.window.sidebar.collections
    assert sorted(series.shown()) == ["burst0.jpg", "burst1.jpg", "burst2.jpg"]
    assert [item.text(0) for item in listed.selectedItems()] == [name]
    series.click_photo("burst0.jpg")
    series.menu("Collections", "Take out of the collection shown")
    assert sorted(series.shown()) == ["burst1.jpg", "burst2.jpg"]
    series.click_row(series.window.sidebar.folders, str(folder))
    assert series.window.toolbar.search.text() == "" and len(series.shown()) == 3
