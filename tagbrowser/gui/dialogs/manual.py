"""The dialog that shows the manual, from the Markdown files that come with the program."""

import re
from pathlib import Path

from PySide6.QtCore import QSize, QUrl
from PySide6.QtGui import QColor, QTextBlock, QTextCursor, QTextTable
from PySide6.QtWidgets import QLineEdit, QListWidget, QTextBrowser, QWidget

from tagbrowser.core import bundled
from tagbrowser.gui.dialogs.prompts import Dialog
from tagbrowser.gui.widgets import kit, theme

_PICTURE = re.compile(r"^!\[.*\n", re.MULTILINE)
_PAGE = re.compile(r"\]\((docs/[\w-]+\.md)\)")


class Manual(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Manual", 700)
        readme = bundled.manual() / "README.md"
        listed = dict.fromkeys(_PAGE.findall(_text(readme).partition("## Manual")[2]))
        self._pages = [readme, *(readme.parent / name for name in (*listed, "CHANGELOG.md"))]
        self.contents, self.page = QListWidget(), QTextBrowser(openLinks=False)
        self.contents.setWordWrap(True)
        self.contents.setSpacing(3)
        kit.flatten(self.contents, "Contents")
        self.page.setAccessibleName("Page")
        self.page.document().setDocumentMargin(16)
        self.contents.addItems([_text(path).partition("\n")[0].lstrip("# ") for path in self._pages])
        self.finder = QLineEdit(placeholderText="Find on this page")
        for part in (self.contents, self.finder):
            part.setMaximumWidth(230)
        self.finder.setAccessibleName("Find on this page")
        self.add_buttons(None, "Close").setDefault(False)
        self.buttons.buttons()[0].setProperty("autoDefault", False)
        self.lay_out(kit.row(kit.column(self.contents, self.finder), (self.page, 1), spacing=12))
        self.resize((parent.size() * 0.9).boundedTo(QSize(1100, 900)))
        self.contents.currentRowChanged.connect(self._show)
        self.page.anchorClicked.connect(self._open_link)
        self.finder.returnPressed.connect(self._find)
        self.contents.setCurrentRow(1)

    def _show(self, row: int) -> None:
        self.page.setMarkdown(_PICTURE.sub("", _text(self._pages[row])))
        for heading in self._headings():
            spacing = heading.blockFormat()
            spacing.setTopMargin(18)
            spacing.setBottomMargin(6)
            QTextCursor(heading).setBlockFormat(spacing)
        for table in self.page.document().rootFrame().childFrames():
            if isinstance(table, QTextTable):
                look = table.format()
                look.setCellPadding(5)
                look.setBorderBrush(QColor(theme.colours().line))
                look.setBottomMargin(12)
                table.setFormat(look)

    def _open_link(self, link: QUrl) -> None:
        here = self._pages[self.contents.currentRow()]
        target = (here.parent / link.path()).resolve() if link.path() else here.resolve()
        if (row := next((at for at, page in enumerate(self._pages) if page.resolve() == target), None)) is None:
            return
        self.contents.setCurrentRow(row)
        for heading in self._headings():
            if re.sub(r"[^\w -]", "", heading.text().lower()).replace(" ", "-") == link.fragment():
                self.page.moveCursor(QTextCursor.MoveOperation.End)  # so that the heading comes to the top
                self.page.setTextCursor(QTextCursor(heading))

    def _headings(self) -> list[QTextBlock]:
        blocks = map(self.page.document().findBlockByNumber, range(self.page.document().blockCount()))
        return [block for block in blocks if block.blockFormat().headingLevel()]

    def _find(self) -> None:
        if not self.page.find(self.finder.text()):
            self.page.moveCursor(QTextCursor.MoveOperation.Start)
            self.page.find(self.finder.text())


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8")
