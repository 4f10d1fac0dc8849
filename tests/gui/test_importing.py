from pathlib import Path

import pytest
from PySide6.QtWidgets import QApplication, QFileDialog

from tagbrowser.library import Library
from tests import catalogues, pictures, toys


def details(dialog):
    tops = map(dialog.details.topLevelItem, range(dialog.details.topLevelItemCount()))
    return [top.child(at).text(0) for top in tops for at in range(top.childCount())]


@pytest.fixture
def there(tmp_path, folder, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path)), monkeypatch.setenv("USERPROFILE", str(tmp_path))
    pictures.photo(folder / "a.jpg", caption="In the <b>file</b>")
    with catalogues.lightroom(tmp_path / "Pictures" / "Lightroom" / "My.lrcat", "D:/Archiv") as catalogue:
        catalogue.photo("a.jpg", ["boat"], caption="There"), catalogue.collection("Odd", rules="{}")
    return catalogue


def test_from_the_welcome_page_to_the_keywords(launch, library, folder, there, monkeypatch):
    user = launch(library)
    user.click_button("Import My.lrcat")
    assert details(user.dialog) == ["Odd"] and not user.dialog.proceed.isEnabled()
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))
    user.click_button("&Locate folder")
    assert not library.ids()
    user.press("Return")
    assert "a.jpg: caption “In the <b>file</b>” here, “There” there" in details(user.dialog)
    assert not library.keywords()
    user.click_button("Where the two differ")
    user.click_button("Copy the")
    assert "what is here stays (1)" in QApplication.clipboard().text()
    user.click_button("Import")
    assert user.dialog is None and user.shown() == ["a.jpg"] and user.chips() == ["boat"] and not user.notice()
    assert library.photos(library.ids())[0].facts.fields["caption"] == "In the <b>file</b>"
    user.press("Ctrl+Z")
    assert user.chips() == []


def test_a_file_that_is_no_catalogue_is_refused(user, shoots, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(shoots / "red" / "red0.jpg"), ""))
    user.menu("File", "Import a catalogue")
    assert "red0.jpg is not a catalogue" in user.dialog.note.text() and not user.dialog.proceed.isEnabled()
    user.press("Esc")
    assert user.dialog is None


def test_a_drive_with_a_backup_offers_it_on_another_computer(
    user, launch, shoots, tmp_path, monkeypatch, qtbot, encoder
):
    user.window.backups.timer.setInterval(0)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(shoots))
    user.press("Ctrl+,")
    user.click(user.dialog.choose_backups)
    assert user.dialog.backups.text() == f"Also in {shoots}"
    user.press("Esc", "B")
    qtbot.waitUntil(lambda: not user.library.catalog.is_backup_behind())
    with Library(tmp_path / "laptop" / "catalog.sqlite", encoder=encoder) as laptop:
        other = launch(laptop, shoots)
        assert "from tagbrowser on another computer" in other.notice()
        other.click_button("Import…")
        other.press("Return", "Return")
        assert [Path(each.path).name for each in laptop.photos(laptop.ids()) if each.collections] == ["blue0.jpg"]
        assert toys.keywords_by_name(laptop) == toys.keywords_by_name(user.library)
        other.press("F5")
        assert not other.notice()
        other.close()
