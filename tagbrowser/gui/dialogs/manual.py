"""The dialog that shows the guide and the reference, from the Markdown files that come with the program."""

import re
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QColor, QImage, QPainter, QResizeEvent, QTextBlock, QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QTextBrowser, QWidget

from tagbrowser.core import bundled
from tagbrowser.gui.dialogs.prompts import Dialog
from tagbrowser.gui.widgets import kit, theme

_INDEXES = ("docs/guide/README.md", "docs/README.md")
_LISTED = re.compile(r"^\| \[([^]]+)\]\(([\w./-]+\.md)\)", re.MULTILINE)  # a link that starts a row of a table
_PICTURE = re.compile(r"!\[[^]]*\]\(([^)]*)\)")
_MARGIN = 16


class Page(QTextBrowser):
    """One Markdown file, with its pictures no wider than the text."""

    def __init__(self, root: Path) -> None:
        super().__init__(openLinks=False)
        self._root = root
        self._pictures: dict[str, QImage] = {}
        self.setAccessibleName("Page")
        self.document().setDocumentMargin(_MARGIN)
        self.document().setUndoRedoEnabled(False)
        # A bar that came and went would change the pictures' size, and so whether it is needed.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)

    def show_file(self, path: Path) -> None:
        def load(picture: re.Match[str]) -> str:
            """Keep a picture only if it is one of the manual's own files."""
            file = (path.parent / picture[1]).resolve()
            if not file.is_relative_to(self._root) or (image := QImage(str(file))).isNull():
                return ""
            self._pictures[picture[1]] = image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
            return picture[0]

        self._pictures = {}
        self.setMarkdown(_PICTURE.sub(load, _text(path)))
        for block in self._blocks():
            spacing = block.blockFormat()
            if spacing.headingLevel():
                spacing.setTopMargin(18)
                spacing.setBottomMargin(6)
            elif spacing.topMargin() and not block.textList():  # a paragraph, and not a cell or a line of code
                spacing.setTopMargin(10)
                spacing.setBottomMargin(10)
            QTextCursor(block).setBlockFormat(spacing)
        for table in self.document().rootFrame().childFrames():
            if isinstance(table, QTextTable):
                look = table.format()
                look.setCellPadding(5)
                look.setBorderBrush(QColor(theme.colours().line))
                look.setBottomMargin(12)
                table.setFormat(look)
        self._fit_pictures()

    def go_to(self, anchor: str) -> None:
        """Scroll to the heading that `anchor` names, or to the top."""
        self.moveCursor(QTextCursor.MoveOperation.Start)
        for block in self._blocks():
            if block.blockFormat().headingLevel() and _anchor(block.text()) == anchor:
                self.moveCursor(QTextCursor.MoveOperation.End)  # so that the heading comes to the top
                self.setTextCursor(QTextCursor(block))
                return

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit_pictures()

    def _fit_pictures(self) -> None:
        """Scale the pictures here, since Qt's own scaling while it paints leaves their text ragged."""
        document, ratio = self.document(), self.devicePixelRatioF()
        room = max(self.viewport().width() - 2 * _MARGIN - 2, 1)
        for name, image in self._pictures.items():
            width = int(min(image.width(), room) * ratio)
            fitted = image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
            with QPainter(fitted) as painter:  # or a picture of the window would run into the page
                painter.setPen(QColor(theme.colours().dim))
                painter.drawRect(fitted.rect().adjusted(0, 0, -1, -1))
            fitted.setDevicePixelRatio(ratio)
            document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), fitted)
        if self._pictures:
            document.markContentsDirty(0, document.characterCount())

    def _blocks(self) -> list[QTextBlock]:
        return list(map(self.document().findBlockByNumber, range(self.document().blockCount())))


class Manual(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Manual", 700)
        root = bundled.manual().resolve()
        self._pages: list[Path] = []
        self.contents, self.page = QListWidget(), Page(root)
        self.contents.setWordWrap(True)
        self.contents.setSpacing(3)
        kit.flatten(self.contents, "Contents")
        for index in _INDEXES:
            self._list(root / index)
        self.finder = QLineEdit(placeholderText="Find on this page")
        for part in (self.contents, self.finder):
            part.setMaximumWidth(230)
        self.finder.setAccessibleName("Find on this page")
        self.add_buttons(None, "Close").setDefault(False)
        self.buttons.buttons()[0].setProperty("autoDefault", False)
        self.lay_out(kit.row(kit.column(self.contents, self.finder), (self.page, 1), spacing=12))
        self.resize((parent.size() * 0.9).boundedTo(QSize(1200, 900)))
        self.contents.currentRowChanged.connect(lambda row: self.page.show_file(self._pages[row]))
        self.page.anchorClicked.connect(self._open_link)
        self.finder.returnPressed.connect(self._find)
        self.contents.setCurrentRow(0)

    def _list(self, index: Path) -> None:
        """Add an index to the contents, in bold, and under it the pages of its tables."""
        text = _text(index)
        heading = QListWidgetItem(text.partition("\n")[0].lstrip("# "), self.contents)
        font = heading.font()
        font.setBold(True)
        heading.setFont(font)
        self._pages.append(index)
        for title, name in _LISTED.findall(text):
            if (page := (index.parent / name).resolve()).is_file():
                self.contents.addItem(f"  {title}")
                self._pages.append(page)

    def _open_link(self, link: QUrl) -> None:
        here = self._pages[self.contents.currentRow()]
        target = (here.parent / link.path()).resolve() if link.path() else here
        if link.isRelative() and target in self._pages:
            self.contents.setCurrentRow(self._pages.index(target))
            self.page.go_to(link.fragment())

    def _find(self) -> None:
        if not self.page.find(self.finder.text()):
            self.page.moveCursor(QTextCursor.MoveOperation.Start)
            self.page.find(self.finder.text())


def _anchor(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8")
