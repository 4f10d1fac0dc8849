import csv
import os
import sys
import threading
from datetime import datetime

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QAccessible, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from tagbrowser.errors import Busy
from tagbrowser.media import delivered_jpeg
from tests import pictures, toys


def drop(user, widget, data, point):
    how = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(widget, QDragEnterEvent(point, *how))
    QApplication.sendEvent(widget, QDropEvent(QPointF(point), *how))
    user.wait()


def collections(user):
    return {node.label: node.count for node in user.window.sidebar.collections.nodes.values()}


def open_filter(user, name):
    button = user.workspace.filters.buttons[name]
    button.menu().popup(button.mapToGlobal(QPoint(0, 20)))  # a click would not return until the menu has closed
    user.wait()
    return [action.text().replace("\u2007", "").strip() for action in button.menu().actions() if action.text()]


def test_from_a_request_to_a_folder_of_copies(launch, library, shoots, tmp_path):
    for name in ("blue/tall0", "red/tall1", "red/tall2"):
        pictures.photo(shoots / f"{name}.jpg", size=(48, 64), colour="blue", gps=(56.4, -5.4))
    library.index(shoots)
    user = launch(library, shoots / "blue")
    user.search("vertical pictures of blue")
    assert user.shown() == ["tall0.jpg"] and user.window.toolbar.box.scope.text().startswith("in blue")
    assert user.workspace.filters.buttons["orientation"].text() == "Vertical"
    user.click_button("2 more in other folders")
    assert len(user.shown()) == 3 and not user.window.toolbar.box.scope.isVisible()
    user.press("Ctrl+A", "Shift+B")
    user.type("For <Anna> & co")
    user.press("Return")
    user.click_photo("tall2.jpg")
    user.press("B")
    assert collections(user) == {"For <Anna> & co": 2}
    user.click_row(user.window.sidebar.collections, 'collection:"For <Anna> & co"')
    user.click_button("Deliver")
    assert user.dialog.deliver.text() == "Deliver 2 photos" and user.dialog.folder.text().endswith("For Anna co")
    user.press("Ctrl+A")
    user.type(str(tmp_path / "out"))
    user.press("Return")
    assert sorted(os.listdir(tmp_path / "out")) == ["tall0.jpg", "tall1.jpg"] and "Delivered 2 photos" in user.notice()
    assert not Image.open(tmp_path / "out" / "tall0.jpg").getexif().get_ifd(0x8825)


def test_a_delivery_shows_its_progress_and_can_be_cancelled(user, tmp_path, monkeypatch):
    go, encode = threading.Event(), delivered_jpeg.encode
    monkeypatch.setattr(delivered_jpeg, "encode", lambda *given: go.wait(10) and encode(*given))
    user.press("Ctrl+A", "Ctrl+Shift+E", "Ctrl+A")
    user.type(str(tmp_path / "out"))
    user.press("Return", wait=False)
    assert user.window.deliverer.text.text() == "Delivering 0 of 18" and not user.window.close()
    threading.Timer(0.3, go.set).start()
    user.click_button("Cancel")
    assert "cancelled" in user.notice() and not user.window.deliverer.isVisible()


def test_the_filter_bar_and_the_query_are_one_thing(user):
    user.press("3", "Right", "5")
    user.search("keyword:sea")
    assert open_filter(user, "rating")[:4] == ["Any", "★★★★★\t1", "★★★★ or more\t1", "★★★ or more\t2"]
    user.press("Down", "Down", "Down", "Return")
    assert (user.window.toolbar.search.text(), user.shown()) == ("keyword:sea rating:3+", ["blue0.jpg", "blue1.jpg"])
    assert user.grid.hasFocus()
    assert open_filter(user, "date") == ["Any", "2020\t2"]
    user.press("Down", "Right", "Down", "Return")
    assert user.workspace.filters.buttons["date"].text() == "2020-05"
    open_filter(user, "rating")
    user.press("Return")
    assert user.window.toolbar.search.text() == "keyword:sea date:2020-05" and len(user.shown()) == 4


def test_the_search_field_completes_filters_and_keywords(user):
    user.press("Ctrl+F")
    user.type("fore")
    user.press("Tab")
    user.type(" orien")
    user.press("Tab", "Tab")
    assert not user.notice()
    user.press("Return")
    assert user.window.session.location.query == "forest orientation:horizontal" and "green0.jpg" in user.shown()


def test_browsing_by_date_and_place(launch, library, shoots):
    pictures.photo(shoots / "paris.jpg", gps=(48.8566, 2.3522), taken=datetime(2015, 3, 1, 12))
    library.index(shoots)
    user = launch(library, shoots / "red")
    sidebar = user.window.sidebar
    for tab, name, term in ((1, "date", "date:2015"), (2, "place", "place:France")):
        user.click(sidebar.tabs, sidebar.tabs.tabRect(tab).center())
        user.click_row(sidebar.browsed[name], term)
        assert user.shown() == ["paris.jpg"] and sidebar.browsed[name].nodes[term].count == 1


def test_find_similar_shows_the_picture_and_takes_a_dropped_file(user, tmp_path):
    box = user.window.toolbar.box
    user.press("Shift+Right", "S")
    assert box.entry.text() == "" and box.example.text().startswith("like these 2") and len(user.shown()) == 6
    user.search("keyword:sea")
    assert len(user.shown()) == 4 and box.example.isVisible()
    data = QMimeData()
    data.setUrls(
        [
            QUrl.fromLocalFile(
                pictures.photo(tmp_path / ("a b.png" if sys.platform == "win32" else 'a "b".png'), colour="green")
            )
        ]
    )
    drop(user, user.window, data, QPoint(500, 300))
    assert user.shown() == [f"green{n}.jpg" for n in range(6)] and user.library.count() == 18
    assert box.example.icon().pixmap(16).toImage().pixelColor(4, 4).green() > 100
    user.click(box.example)
    assert len(user.shown()) == 18 and not box.example.isVisible()


def test_collections_by_drag_and_saved_searches(user):
    listed = user.window.sidebar.collections
    user.press("B", "Right")
    drop(user, listed.viewport(), user.dragged(), listed.visualItemRect(listed.topLevelItem(0)).center())
    user.search("rating:5")
    user.click_button("Save this search")
    user.type("Best")
    user.press("Return")
    assert collections(user) == {"Best": None, "Quick collection": 2}
    user.click_row(listed, 'collection:"Quick collection"')
    user.click_photo("blue1.jpg")
    user.press("5")
    user.menu("Collections", "Take out of the collection shown")
    assert user.shown() == ["blue0.jpg"]
    user.menu("Collections", "Rename collection")
    user.type("Keep")
    user.press("Return")
    assert user.window.session.location.query == "collection:Keep" and user.window.session.target == "Keep"
    user.click_row(listed, "collection:Best")
    assert user.shown() == ["blue1.jpg"]


@pytest.mark.skipif(sys.platform == "win32", reason="the editor is a shell script")
def test_opening_in_another_program(user, tmp_path, monkeypatch, shoots):
    (editor := tmp_path / "my editor").write_text('#!/bin/sh\nprintf "%s\\n" "$@" > "$0.new"; mv "$0.new" "$0.got"\n')
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(editor), ""))
    user.press("Ctrl+E")
    assert "cannot be started" in user.notice()
    editor.chmod(0o755)
    user.press("Shift+Right", "Ctrl+E")
    user.qtbot.waitUntil((tmp_path / "my editor.got").exists)
    assert (tmp_path / "my editor.got").read_text().split() == [str(shoots / "blue" / f"blue{n}.jpg") for n in (0, 1)]


def test_tiles_have_names_for_a_screen_reader(user, monkeypatch):
    monkeypatch.setattr(QAccessible, "isActive", lambda: True)
    user.press("Right", "4")
    names = [each.accessibleName() for each in user.grid.viewport().findChildren(QWidget)]
    assert len(names) == len(user.grid.visible_ids) and names[1].startswith("blue1.jpg. 4 stars")
    user.click_photo("blue2.jpg")
    assert user.selected() == ["blue2.jpg"]


def test_a_stop_in_indexing_says_why_and_goes_when_it_goes_on(user, monkeypatch):
    def refuse(*_, **__):
        raise Busy("Another tagbrowser is indexing.")

    with monkeypatch.context() as patch:
        patch.setattr(user.library, "analyse", refuse)
        user.press("F5")
    assert user.notice() == "Indexing has stopped. Another tagbrowser is indexing."
    user.press("F5")
    assert not user.notice()


def test_several_keywords_nest_at_once_and_no_second_america_appears_unasked(user):
    user.add("america")
    tree = user.window.sidebar.keywords
    user.click_row(tree, "boat")
    user.click(tree.viewport(), tree.visualItemRect(tree.rows["forest"]).center(), Qt.KeyboardModifier.ControlModifier)
    user.menu("Keywords", "Nest keyword under")
    user.type("locations > america")
    user.press("Return")
    user.click_button("Move mine there")
    assert {path for path in tree.nodes if "america" in path} == {
        f"locations|america{end}" for end in ("", "|boat", "|forest")
    }
    user.press("Ctrl+Z")
    assert {"america", "boat", "forest"} < tree.nodes.keys()


def test_a_proposed_hierarchy_is_previewed(user):
    user.add("Nature > sea, Nature > boat")
    user.menu("Keywords", "Propose a hierarchy")
    assert user.dialog.nest.text() == "Nest 2 keywords"
    user.dialog.tree.setCurrentItem(user.dialog.tree.topLevelItem(0).child(0))
    user.press("Space")
    user.click_button("Nest 1 keyword")
    assert toys.keywords_by_name(user.library)["blue1.jpg"] == {"Nature|sea", "boat"}


def test_no_frame_of_a_burst_is_left_out_unsaid(launch, library, folder):
    library.index(toys.burst(folder))
    library.add_to_collection("Two", library.ids()[:2])
    user = launch(library, folder)
    user.press("Ctrl+Shift+E")
    assert "2 more under the covers" in user.dialog.which.itemText(3)
    user.press("Esc")
    user.search("collection:Two")
    assert len(user.shown()) == 2


def test_undo_reaches_the_catalogue_from_an_empty_field(user):
    user.add("gull")
    user.press("Ctrl+L", "Ctrl+Z")
    assert "gull" not in user.window.sidebar.keywords.nodes


def test_exports_are_of_the_photos_on_screen(user, library, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda _, title, name, kind: (str(tmp_path / name), ""))
    user.press("B")
    user.click_photo("red1.jpg")
    user.press("B")
    user.search(f'collection:"{next(iter(collections(user)))}"')
    user.menu("File", "Export photos’ keywords as CSV")
    user.menu("File", "Export features")
    rows = list(csv.DictReader((tmp_path / "keywords.csv").read_text("utf-8-sig").splitlines()))
    assert sorted(row["file"] for row in rows) == ["blue0.jpg", "red1.jpg"]
    assert sorted(map(os.path.basename, np.load(tmp_path / "features.npz")["paths"])) == ["blue0.jpg", "red1.jpg"]


def test_the_window_says_what_delivered_originals_still_hold(launch, library, folder, tmp_path):
    pictures.photo(folder / "home.jpg", gps=(56.4, -5.4))
    library.index(folder)
    library.set_fields(library.ids(), {"position": ""})
    library.save()
    user = launch(library, folder)
    user.press("Ctrl+Shift+E")
    user.dialog.fields.form.setCurrentIndex(user.dialog.fields.form.findData("originals"))
    user.press("Ctrl+A")
    user.type(str(tmp_path / "out"))
    user.press("Return")
    assert "A position that you removed or changed is still in 1 photo: home.jpg." in user.notice()
