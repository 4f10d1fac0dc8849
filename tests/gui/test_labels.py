"""A dataset's labels in the window: imported, checked, mended and exported. And the window that a notebook opens."""

import json

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QPushButton

from tagbrowser.gui.app.choosing import choosing
from tests.suggesting.test_classes import one_each


def test_from_a_file_with_a_wrong_label_to_a_mended_one(launch, library, tmp_path, monkeypatch):
    one_each(folder := tmp_path / "set" / "photos", in_files=False)
    source, user = folder.with_name("labels.csv"), launch(library, folder)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_, **__: (str(source), ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda parent, title, name, kind: (name, ""))
    user.menu("File", "Import a dataset’s labels")
    user.menu("Keywords", "Check keywords")
    user.click_button("Replace 1")
    user.click_button("Close")
    user.menu("File", "Export a dataset’s labels")
    expected = source.read_text().replace("\n0.jpg,water", "\n0.jpg,fire")
    assert source.with_name("labels-mended.csv").read_text() == expected != source.read_text()


def test_a_notebook_gets_the_selection_back(user, library, tmp_path):
    ids = library.ids()[5:1:-1]
    (path := tmp_path / "choice.json").write_text(json.dumps({"ids": ids, "title": "Which?"}))
    with choosing(user.window, path):
        user.wait()
        assert user.grid.results.ids.tolist() == ids
        user.click_photo(user.shown()[1])
        (button,) = (each for each in user.window.findChildren(QPushButton) if each.text() == "Send back")
        QTest.mouseClick(button, Qt.MouseButton.LeftButton)
        assert user.window.isHidden()
    assert json.loads(path.read_text()) == {"ids": ids[1:2]}


def test_closing_without_a_choice_selects_nothing(user, library, tmp_path):
    (path := tmp_path / "choice.json").write_text(json.dumps({"ids": library.ids(), "title": "Which?"}))
    with choosing(user.window, path):
        user.wait()
    assert json.loads(path.read_text()) == {"ids": []}
