import csv

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QFileDialog

from tests.gui.user import LEFT, NONE
from tests.toys import keywords_by_name


@pytest.fixture
def tree(user):
    return user.window.sidebar.keywords


def counts(tree):
    return {key: int(row.text(1)) for key, row in tree.rows.items() if not row.isHidden()}


def test_a_parent_counts_each_photo_once_and_a_click_shows_them(user, tree):
    user.add("Places > Iona, Places > Mull")
    assert (counts(tree)["Places"], counts(tree)["Places|Mull"], counts(tree)["Places|Iona"]) == (5, 5, 1)
    user.click_row(tree, "Places")
    assert user.shown() == ["blue0.jpg", "red0.jpg", "red1.jpg", "red2.jpg", "red3.jpg"]


def test_the_filter_keeps_matches_and_their_parents(user, tree):
    user.press("Ctrl+L")
    user.type("mul")
    assert set(counts(tree)) == {"Places", "Places|Mull"}
    user.press("Down")
    assert tree.hasFocus() and tree.entry().path == "Places|Mull"


def test_rename_merge_and_delete_reach_every_photo_and_undo(user, tree):
    before = keywords_by_name(user.library)
    user.click_row(tree, "boat")
    user.press("F2")
    user.type("Things > ship")
    user.press("Return")
    assert keywords_by_name(user.library)["blue1.jpg"] == {"sea", "Things|ship"} and "boat" not in tree.rows
    user.menu("Keywords", "Merge keyword into")
    user.type("sea")
    user.press("Return")
    assert keywords_by_name(user.library)["blue1.jpg"] == {"sea"} and "Things" not in tree.rows
    user.menu("Keywords", "Delete keyword")
    user.click_button("Delete")
    assert keywords_by_name(user.library)["blue1.jpg"] == set()
    user.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert keywords_by_name(user.library) == before


def test_dropping_a_keyword_on_another_nests_it(user, tree):
    class OwnDrop(QDropEvent):
        def source(self):
            return tree

    user.click_row(tree, "boat")
    data, point = QMimeData(), QPointF(tree.visualItemRect(tree.rows["sea"]).center())
    tree.dropEvent(OwnDrop(point, Qt.DropAction.MoveAction, data, LEFT, NONE))
    user.wait()
    assert keywords_by_name(user.library)["blue1.jpg"] == {"sea", "sea|boat"}


def test_a_synonym_finds_and_completes_its_keyword(user, tree):
    user.click_row(tree, "forest")
    user.menu("Keywords", "Synonyms")
    user.type("Wald, skog")
    user.press("Return")
    user.search("keyword:skog")
    assert len(user.shown()) == 4
    assert user.panel.entry.completions.matching("wal")[0] == "forest"


def test_never_suggest_is_set_in_the_tree(user, tree):
    user.click_row(tree, "forest")
    user.menu("Keywords", "Never suggest keyword")
    user.press("Ctrl+1")
    user.click_photo("green5.jpg")
    assert "forest" not in user.offers()


def test_lists_go_in_and_out_and_photos_go_to_csv(user, tree, tmp_path, monkeypatch):
    def choose(name):
        for question in ("getOpenFileName", "getSaveFileName"):
            monkeypatch.setattr(QFileDialog, question, lambda *_, **__: (str(tmp_path / name), ""))
        return tmp_path / name

    choose("in.txt").write_text("[Who]\n\tAilsa\n\t\t{Ails}\n")
    user.menu("File", "Import keyword list")
    assert counts(tree)["Who|Ailsa"] == 0
    exported = choose("out.txt")
    user.menu("File", "Export keyword list")
    assert "[Who]\n\tAilsa\n\t\t{Ails}\n" in exported.read_text()
    table = choose("out.csv")
    user.menu("File", "Export photos’ keywords as CSV")
    assert len(list(csv.reader(table.read_text("utf-8-sig").splitlines()))) == 19
