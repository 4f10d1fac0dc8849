"""From an empty window to keywords in files."""

import threading

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QThread, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QTextDocument
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel

from tagbrowser.errors import ModelError
from tagbrowser.gui.panel.suggestions import accept_box, reject_box
from tagbrowser.library import Library
from tests import pictures, toys
from tests.gui.user import LEFT
from tests.toys import keywords_by_name


def test_the_whole_job(launch, library, folder, monkeypatch):
    toys.shoots(folder)
    originals = {path: path.read_bytes() for path in folder.rglob("*.jpg")}
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))
    user = launch(library)
    user.click_button("Open a folder")
    assert len(user.shown()) == 18
    assert all(user.grid.images.get(photo) for photo in user.grid.visible_ids)

    user.click_photo("blue5.jpg")
    assert {"sea", "boat"} <= set(user.offers())
    user.choose("sea")
    assert "sea" in user.chips("estimate") and not user.chips()
    assert {name[:4] for name in user.names(user.panel.offers.backing.ids)} == {"blue"}

    user.press("Return")
    suggestions = user.panel.offers.list
    user.choose("boat")
    row = suggestions.row_box(user.number_of("boat") - 1)
    user.click(suggestions.viewport(), reject_box(row).center())
    user.add("Jetty")
    assert sorted(user.chips()) == ["Jetty", "sea"]

    user.click_photo("blue4.jpg")
    user.choose("Jetty")
    row = suggestions.row_box(user.number_of("Jetty") - 1)
    user.click(suggestions.viewport(), accept_box(row).center())
    user.press("Ctrl+Z")
    assert not user.chips()
    user.press("Ctrl+Shift+Z")
    assert user.chips() == ["Jetty"]
    user.click_photo("blue5.jpg")
    assert "boat" not in user.offers()

    user.search("forest")
    found = dict(zip(user.shown(), user.grid.results.by_estimate, strict=True))
    assert not any(found[f"green{number}.jpg"] for number in range(4))
    assert all(section.label for section in user.grid.results.sections)

    assert user.window.saver.text() == "Save 2 photos"
    assert not list(folder.rglob("*.xmp"))
    user.press("Ctrl+S")
    user.click_button("darktable")
    assert "look for updated XMP files" in user.dialog.text.text()
    user.click_button("Save")
    assert user.window.saver.text() == "All saved"
    assert originals == {path: path.read_bytes() for path in originals}
    with Library(folder.parent / "fresh.sqlite") as fresh:
        fresh.index(folder)
        assert keywords_by_name(fresh)["blue5.jpg"] == {"Jetty", "sea"}
        assert keywords_by_name(fresh)["red5.jpg"] == set()


class SlowEncoder(toys.ToyEncoder):
    def embed_pictures(self, images):
        threading.Event().wait(0.05)
        return super().embed_pictures(images)


def test_closing_in_mid_index_leaves_no_thread_and_the_next_launch_resumes(launch, folder, qtbot):
    toys.shoots(folder, each=30)
    first, second = SlowEncoder(), toys.ToyEncoder()
    with Library(encoder=first) as library:
        user = launch(library, folder, settle=False)
        qtbot.waitUntil(lambda: len(first.pictures) > 20 and len(user.grid.results.ids) == 90, timeout=20_000)
        user.press("Ctrl+Q", wait=False)
        assert not any(thread.isRunning() for thread in user.window.findChildren(QThread))
        assert not [thread for thread in threading.enumerate() if thread.name.startswith("analysis")]
        assert len(first.pictures) < 90
    with Library(encoder=second) as library:
        launch(library).window.close()
        assert library.snapshot().features.present.all()
        assert 0 < len(second.pictures) < 80


def test_indexing_shows_its_progress_and_pauses(launch, folder, qtbot):
    toys.shoots(folder, each=50)
    encoder = SlowEncoder()
    with Library(encoder=encoder) as library:
        user = launch(library, folder, settle=False)
        indexer = user.window.indexer
        qtbot.waitUntil(lambda: "left" in indexer.text.text(), timeout=20_000)
        assert "of 150" in indexer.text.text()
        qtbot.mouseClick(indexer.pause_button, LEFT)
        at_pause = len(encoder.pictures)
        qtbot.wait(700)
        assert len(encoder.pictures) - at_pause <= 8 and indexer.text.text().startswith("Paused")
        user.click(indexer.pause_button)
        assert len(encoder.pictures) == 150
        user.window.close()


def test_with_no_model_and_no_keywords_the_panel_says_what_to_do(launch, folder):
    toys.shoots(folder, untagged=6)
    with Library() as library:
        user = launch(library, folder)
        assert "GB" in user.workspace.banner.text.text() and user.workspace.banner.isVisible()
        assert "Type one above" in user.panel.offers.message.text()
        user.click_photo("red0.jpg")
        user.add("Ailsa")
        user.click_photo("red1.jpg")
        assert user.offers() == ["Ailsa"]
        user.window.close()


def test_the_download_can_be_cancelled_and_a_failure_is_explained(launch, folder, monkeypatch, qtbot):
    def endless(source, job):
        while True:
            job.report("Downloading", 300_000_000, 1_500_000_000, "bytes")
            threading.Event().wait(0.01)

    def failing(source, job):
        raise ModelError("The download failed: no connection.")

    with Library() as library:
        tries = [failing, endless]
        monkeypatch.setattr(library.model, "install", lambda source, job, on_usable: tries.pop()(source, job))
        user = launch(library)
        banner = user.workspace.banner
        qtbot.mouseClick(banner.install_button, LEFT)
        qtbot.waitUntil(lambda: banner.text.text() == "Downloading: 300 MB of 1.5 GB")
        user.click(banner.cancel_button)
        user.click(banner.install_button)
        assert "no connection" in banner.text.text() and banner.install_button.isVisible()
        user.window.close()


def test_suggestions_come_before_the_text_tower_and_the_rest_is_offered_again(launch, qtbot, folder, towers):
    towers.text_arrives.clear()
    with Library() as library:
        user = launch(library, toys.shoots(folder))
        banner = user.workspace.banner
        qtbot.mouseClick(banner.install_button, LEFT)
        qtbot.waitUntil(
            lambda: (
                library.model.is_installed
                and not library.indexing.count_unanalysed()
                and "work now" in banner.text.text()
            )
        )
        user.click(banner.cancel_button)
        user.click_photo("green5.jpg")
        assert "forest" in [offer.keyword for offer in user.panel.offers.list.offers] and not towers.texts
        assert banner.install_button.text() == "Install the rest"
        towers.text_arrives.set()
        user.click(banner.install_button)
        assert banner.isHidden() and "a photo of mull." in [text.lower() for text in towers.texts]
        user.window.close()


def test_a_missing_folder_and_an_empty_one_are_explained(launch, library, folder):
    user = launch(library, folder / "nowhere")
    assert "There is no folder" in user.notice()
    user.window.folders.open(str(folder))
    user.wait()
    assert "no photos here" in user.grid.empty_text


def test_skipped_files_are_listed_with_their_reasons(launch, library, folder):
    pictures.photo(folder / "good.jpg", size=(400, 300))
    (folder / "cut.jpg").write_bytes((folder / "good.jpg").read_bytes()[:900])
    user = launch(library, folder)
    user.click_button("1 file")
    problems = user.workspace.problems
    reasons = {
        problems.topLevelItem(row).text(0): problems.topLevelItem(row).text(1)
        for row in range(problems.topLevelItemCount())
    }
    assert list(reasons) == ["cut.jpg"] and reasons["cut.jpg"]
    assert user.shown() == ["cut.jpg"]
    user.add("kept")
    assert keywords_by_name(library)["cut.jpg"] == {"kept"}


def test_dropping_a_folder_opens_it_and_never_as_a_move(launch, library, folder):
    toys.shoots(folder)
    user = launch(library)
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(folder / "red"))])
    actions = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
    shift = Qt.KeyboardModifier.ShiftModifier
    QApplication.sendEvent(user.window, QDragEnterEvent(QPoint(9, 9), actions, data, LEFT, shift))
    drop = QDropEvent(QPointF(9, 9), actions, data, LEFT, shift)
    QApplication.sendEvent(user.window, drop)
    user.wait()
    assert drop.dropAction() == Qt.DropAction.CopyAction
    assert len(user.shown()) == 6
    assert user.window.folders.recent() == [str(folder / "red")]


def test_a_failed_save_keeps_the_edit_and_can_be_retried(user, shoots):
    (shoots / "blue" / "blue0.jpg.xmp").write_text("<not xmp")
    user.add("kept")
    user.press("Ctrl+S", "Return")
    assert user.notice().startswith("Not saved: 1 photo") and user.window.saver.text() == "Save 1 photo"
    user.click_button("Show")
    assert user.shown() == ["blue0.jpg"]
    (shoots / "blue" / "blue0.jpg.xmp").unlink()
    user.press("Ctrl+S")
    assert user.window.saver.text() == "All saved" and not user.notice()


def test_lightroom_users_get_keywords_inside_jpegs_and_can_have_the_bytes_back(user, shoots):
    path = shoots / "blue" / "blue0.jpg"
    original = path.read_bytes()
    user.add("inside")
    user.press("Ctrl+S")
    user.click_button("Lightroom")
    user.click_button("Save")
    assert b"inside" in path.read_bytes()
    user.menu("File", "Restore original files")
    user.click_button("Restore")
    assert path.read_bytes() == original and user.window.saver.text() == "Save 1 photo"


def test_an_unexpected_error_names_the_log_and_loses_nothing(user, monkeypatch, caplog):
    user.add("before")
    with monkeypatch.context() as patch:
        patch.setattr(user.library, "add", lambda *_: 1 / 0)
        user.add("fails")
    assert str(user.library.locations.log) in user.notice() and "ZeroDivisionError" in caplog.text
    caplog.clear()
    user.add("after")
    assert {"before", "after"} < keywords_by_name(user.library)["blue0.jpg"]


def test_an_edit_made_just_before_closing_is_kept(user):
    user.press("Ctrl+K")
    user.type("last")
    user.press("Return", "Ctrl+Q", wait=False)
    user.qtbot.waitUntil(user.window.isHidden)
    assert "last" in keywords_by_name(user.library)["blue0.jpg"]


@pytest.mark.parametrize("text", ["<img src=x> & <b>bold</b>", "a&b"])
def test_users_text_stays_text(user, text):
    user.add(f'"{text}"')
    chips = user.panel.keywords
    tip = QTextDocument()
    tip.setHtml(chips.item([chip.text for chip in chips.chips].index(text)).toolTip())
    assert text in tip.toPlainText()
    assert {label.textFormat() for label in user.window.findChildren(QLabel) if text in label.text()} == {
        Qt.TextFormat.PlainText
    }


def test_closing_waits_for_a_save_under_way(user, shoots):
    user.press("Ctrl+S", "Return", "Ctrl+A")
    user.add("everywhere")
    user.press("Ctrl+S", "Ctrl+Q", wait=False)
    user.qtbot.waitUntil(user.window.isHidden, timeout=20_000)
    assert len(list(shoots.rglob("*.xmp"))) == 18
