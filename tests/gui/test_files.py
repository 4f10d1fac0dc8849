"""What the window shows of the files, and how it saves them."""

import sys

import pytest
from PySide6.QtCore import QPoint, QProcess
from PySide6.QtWidgets import QFileDialog

from tagbrowser.gui.panel.chips import cross_box
from tagbrowser.records import Scope
from tagbrowser.settings import SaveOptions
from tests import pictures
from tests.toys import as_a_stranger, contents, keywords_by_name, photo_at


def test_overruled_keywords_are_taken_or_dropped_with_one_click(launch, library, folder):
    path = pictures.photo(folder / "a.jpg", ["gull", "heron"])
    pictures.sidecar(folder / "a.jpg.xmp", ["sea"])
    user = launch(library, folder)
    user.click_row(user.window.sidebar.views, "overruled")
    user.click_photo("a.jpg")
    assert user.chips("overruled") == ["+ gull (in the file)", "+ heron (in the file)"]
    chips = user.panel.keywords
    user.click(chips.viewport(), cross_box(chips.visualItemRect(chips.item(2))).center())
    user.click(chips.viewport(), chips.visualItemRect(chips.item(1)).topLeft() + QPoint(8, 8))
    photo = photo_at(library, path)
    assert (list(photo.keywords), photo.rejected, user.chips("overruled")) == (["gull", "sea"], ("heron",), [])


def test_only_the_selection_is_saved(user, library, shoots):
    library.preferences.set_save_options(SaveOptions())
    user.press("Ctrl+A")
    user.add("job")
    user.click_photo("red0.jpg")
    user.press("Ctrl+Shift+S")
    assert [name for name in contents(shoots) if name.endswith(".xmp")] == ["red/red0.jpg.xmp"]
    assert user.window.saver.text() == "Save 17 photos"


@pytest.mark.parametrize("chosen_before", [False, True])
def test_the_lightroom_choice_writes_into_a_png_and_names_what_it_could_not(launch, library, folder, chosen_before):
    pictures.photo(folder / "a.png")
    (unsafe := pictures.photo(folder / "b.jpg")).write_bytes(unsafe.read_bytes() + b"a video")
    user = launch(library, folder)
    if chosen_before:  # when that meant JPEGs alone
        library.preferences.set_save_options(SaveOptions(embed=True, sidecar_name="stem"))
        user.window.session.settings.put("program", "Lightroom Classic")
    user.press("Ctrl+A")
    user.add("job")
    user.press("Ctrl+S")
    user.click_button("Lightroom")
    user.click_button("Save")
    assert (sorted(contents(folder)), as_a_stranger(folder)["a.png"]) == (["a.png", "b.jpg", "b.xmp"], {"job"})
    assert "b.jpg" in user.notice() and "Unknown data" in user.notice()


def test_the_window_says_why_an_incomplete_sidecar_needs_saving(launch, library, folder):
    pictures.photo(folder / "a.jpg", caption="Low tide")
    (folder / "a.jpg.xmp").write_bytes(
        pictures.xmp(["sea"]).replace(b"<x:xmpmeta ", b'<x:xmpmeta x:xmptk="tagbrowser" ')
    )
    library.preferences.set_save_options(SaveOptions())
    user = launch(library, folder)
    assert "sidecars of 1 photo lack" in user.notice()
    summary = user.panel.about.summary
    assert "Needs saving" in summary.text() and "lacks" not in summary.text() and "lacks" in summary.toolTip()
    user.click_button("Save", user.workspace.notices)
    assert b"Low tide" in contents(folder)["a.jpg.xmp"]
    assert (user.notice(), library.count(Scope(view="unsaved"))) == ("", 0)


def test_keywords_of_missing_photos_are_moved_or_dropped(user, library, shoots):
    for name in ("red4", "red5"):
        user.click_photo(f"{name}.jpg")
        user.add(f"on {name}")
        (shoots / "red" / f"{name}.jpg").unlink()
    user.press("F5")
    user.click_photo("green5.jpg")
    user.menu("File", "Missing photos")
    assert user.dialog.table.topLevelItem(0).text(2) == "on red4"
    user.click_button("Move to green5.jpg")
    user.click_button("Drop")
    assert (keywords_by_name(library)["green5.jpg"], library.missing()) == ({"on red4"}, [])


def test_the_editor_and_the_way_of_saving_are_remembered_apart(user, shoots, monkeypatch):
    asked, started = [], []
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: asked.append(True) or (sys.executable, ""))
    monkeypatch.setattr(QProcess, "startDetached", lambda *command: (started.append(command) or True, 0))
    user.press("Ctrl+E", "Ctrl+,")
    user.click_button("Suggest technical")
    user.click_button("Change")
    user.click_button("darktable")
    user.click_button("OK")
    assert user.dialog.saving.text() == "To sidecars" and not user.library.preferences.suggests_technical()
    user.press("Esc", "Ctrl+E")
    assert len(asked) == 1 and started == [(sys.executable, [str(shoots / "blue" / "blue0.jpg")])] * 2


def test_a_keyword_is_kept_out_of_exported_files(user, library):
    user.click_row(user.window.sidebar.keywords, "Places")
    user.menu("Keywords", "Keep out of exported files")
    assert user.window.sidebar.keywords.nodes["Places"].label == "Places (private)"
    assert user.window.saver.text() == "Save 4 photos"


def test_undo_moves_files_back_and_names_a_photo_that_has_gone(user, library, shoots):
    library.files.move(library.ids(library.scope(shoots / "red"))[:2], shoots / "best")
    (shoots / "best" / "red1.jpg").unlink()
    user.press("Ctrl+Z")
    assert "cannot be undone now" in user.notice()
    user.press("F5")
    user.click_photo("red0.jpg")
    told = []
    user.window.session.status_posted.connect(told.append)
    user.press("Ctrl+Z")
    assert told == ["Undone: Move to the folder “best”: 1 photo"] and "Left alone: red1.jpg" in user.notice()
    assert (shoots / "red" / "red0.jpg").exists() and str(shoots / "best") not in user.window.sidebar.folders.nodes
