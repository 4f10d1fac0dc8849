"""Help, and the guide against the window."""

import re
import sys

import pytest
from PySide6.QtCore import QPoint, QUrl
from PySide6.QtGui import QAction, QColor, QImage, QKeySequence, QTextCursor
from PySide6.QtWidgets import QMenu

from tagbrowser.core import bundled
from tagbrowser.gui.app.commands import name_of
from tagbrowser.gui.widgets import theme

GUIDE = "\n".join(page.read_text(encoding="utf-8") for page in (bundled.manual() / "docs" / "guide").glob("*.md"))
PICTURE = "\N{OBJECT REPLACEMENT CHARACTER}"


@pytest.fixture
def reader(launch, library):
    """At the welcome page, since help must be there before any photo is."""
    yield launch(library)
    theme.apply("system")


def titles(manual):
    return [manual.contents.item(row).text().strip() for row in range(manual.contents.count())]


def choose(reader, title):
    contents = reader.dialog.contents
    contents.scrollToItem(item := contents.item(titles(reader.dialog).index(title)))
    reader.click(contents.viewport(), contents.visualItemRect(item).center())


def follow(reader, text):
    page = reader.dialog.page
    cursor = QTextCursor(page.document())
    cursor.setPosition(page.document().find(text).selectionStart() + 2)
    page.setTextCursor(cursor)
    reader.click(page.viewport(), page.cursorRect().center())


def first_line(manual):
    return manual.page.toPlainText().partition("\n")[0]


def picture_width(page):
    block = page.document().findBlock(page.toPlainText().index(PICTURE))
    page.document().documentLayout().blockBoundingRect(block)
    return block.layout().lineAt(0).naturalTextWidth()


def use_manual(monkeypatch, root, text):
    (root / "docs" / "guide").mkdir(parents=True)
    (root / "docs" / "guide" / "README.md").write_text(f"# Guide\n\n{text}\n")
    (root / "docs" / "README.md").write_text("# Reference\n\n| Page |\n|---|\n| [Gone](gone.md) |\n")
    monkeypatch.setattr(bundled, "manual", lambda: root)


def red_picture(path, width):
    image = QImage(width, 100, QImage.Format.Format_RGB32)
    image.fill(QColor("red"))
    assert image.save(str(path))


def test_help_opens_the_guide_with_the_reference_below_it(reader):
    reader.press("F1")
    manual = reader.dialog
    assert first_line(manual) == "Guide" and titles(manual)[:2] == ["Guide", "Your first day"]
    assert titles(manual).index("Keys") + 1 == titles(manual).index("Reference")
    reader.press("Down")
    assert first_line(manual) == "Your first day"
    choose(reader, "Changelog")
    assert "Upgrading from 0.2.0" in manual.page.toPlainText()
    reader.press("Esc")
    assert reader.dialog is None


def test_links_lead_to_their_headings_in_either_part(reader):
    reader.menu("Help", "Manual")
    manual = reader.dialog
    choose(reader, "Finding")
    follow(reader, "Settings and more")
    assert titles(manual)[manual.contents.currentRow()] == "Search"
    assert manual.page.textCursor().block().text() == "Filters" and manual.page.verticalScrollBar().value()
    follow(reader, "an introduction")
    assert first_line(manual) == "Finding" and not manual.page.verticalScrollBar().value()
    manual.page.anchorClicked.emit(QUrl("https:keys.md"))
    assert first_line(manual) == "Finding"


def test_every_picture_of_the_guide_is_shown_and_fits(reader):
    reader.press("F1")
    manual, shown = reader.dialog, 0
    for size in ((1100, 700), (700, 500)):
        manual.resize(*size)
        choose(reader, "Guide")
        assert 0.85 < picture_width(manual.page) / manual.page.viewport().width() < 1
    while first_line(manual) != "Reference":
        shown += manual.page.toPlainText().count(PICTURE)
        assert not manual.page.horizontalScrollBar().maximum(), first_line(manual)
        reader.press("Down")
    assert shown == GUIDE.count("![") > 0


@pytest.mark.parametrize("look", ["dark", "light"])
def test_a_picture_is_painted_and_never_enlarged(reader, monkeypatch, tmp_path_factory, look):
    use_manual(monkeypatch, root := tmp_path_factory.mktemp("manual"), "![Red](red.png)")
    red_picture(root / "docs" / "guide" / "red.png", 200)
    theme.apply(look)
    reader.press("F1")
    page = reader.dialog.page
    cursor = QTextCursor(page.document().lastBlock())
    assert picture_width(page) == 200
    assert page.viewport().grab().toImage().pixelColor(page.cursorRect(cursor).center() + QPoint(50, 0)) == "red"


def test_only_the_manuals_own_pictures_and_pages_are_shown(reader, monkeypatch, tmp_path_factory):
    red_picture(outside := tmp_path_factory.mktemp("elsewhere") / "red.png", 200)
    names = (outside.as_posix(), outside.as_uri(), f"../../../{outside.parent.name}/red.png", "missing.jpg")
    use_manual(monkeypatch, tmp_path_factory.mktemp("manual"), "\n\n".join(f"![Red]({name})" for name in names))
    reader.press("F1")
    assert PICTURE not in reader.dialog.page.toPlainText() and titles(reader.dialog) == ["Guide", "Reference"]


def test_the_guides_menu_commands_are_in_the_menus(reader):
    def paths(holder, lead=""):
        for action in holder.actions():
            yield (path := lead + name_of(action).rstrip("…"))
            if menu := menus.get(action):
                yield from paths(menu, f"{path} › ")

    menus = {menu.menuAction(): menu for menu in reader.window.findChildren(QMenu)}
    named = set(re.findall(r"\*\*([^*]+ › [^*]+)\*\*", GUIDE))
    assert named and named - set(paths(reader.window.menuBar())) == set()


@pytest.mark.skipif(sys.platform == "darwin", reason="the guide names the other systems' keys")
def test_the_guides_keys_are_bound(reader):
    bound = {keys.toString() for action in reader.window.findChildren(QAction) for keys in action.shortcuts()}
    named = set(re.findall(r"\b(?:(?:Ctrl|Alt|Shift)\+)+(?:F\d+|[A-Z0-9]\b|[][])|\bF\d+|\b[B-HJ-Z]\b", GUIDE))
    assert named and {QKeySequence(keys).toString() for keys in named} - bound == set()
