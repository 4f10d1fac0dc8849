"""A few small photos in rows, each with an optional caption."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from tagbrowser.gui.app.session import Session
from tagbrowser.gui.jobs.images import ImageCache
from tagbrowser.gui.widgets import drawing, theme

_GAP = 4


class PhotoStrip(QWidget):
    activated = Signal(int)

    def __init__(self, session: Session, name: str, cell: QSize, rows: int = 1, captioned: bool = False) -> None:
        super().__init__(accessibleName=name, focusPolicy=Qt.FocusPolicy.TabFocus)
        self.images = ImageCache(session, self, megabytes=8)
        self.ids: list[int] = []
        self._captions: Sequence[str] = ()
        self._cell, self._rows, self._at = cell, rows, 0
        self._caption_height = self.fontMetrics().height() + 4 if captioned else 0
        self.setFixedHeight(rows * (cell.height() + self._caption_height + _GAP) - _GAP)

    def show_photos(self, ids: Sequence[int], captions: Sequence[str] = ()) -> None:
        self.ids, self._captions, self._at = list(ids), captions, 0
        self.update()

    def _boxes(self) -> list[QRect]:
        width, height = self._cell.width() + _GAP, self._cell.height() + self._caption_height + _GAP
        columns = max(1, (self.width() + _GAP) // width)
        shown = range(min(len(self.ids), columns * self._rows))
        return [QRect(QPoint(at % columns * width, at // columns * height), self._cell) for at in shown]

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, boxes = theme.colours(), self._boxes()
        self.images.request(self.ids[: len(boxes)], self._cell)
        with QPainter(self) as painter:
            for at, box in enumerate(boxes):
                drawing.rounded(painter, box, colours.canvas, radius=3)
                if pixmap := self.images.get(self.ids[at]):
                    drawing.picture(painter, box, pixmap)
                if self._captions:
                    line = QRect(box.x(), box.bottom(), box.width(), self._caption_height)
                    drawing.text(painter, line, self._captions[at], colours.text, drawing.CENTRED)
                if self.hasFocus() and at == self._at:
                    drawing.rounded(painter, box, None, drawing.pen(colours.accent, 2), radius=3)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for photo, box in zip(self.ids, self._boxes(), strict=False):
            if box.contains(event.position().toPoint()):
                self.activated.emit(photo)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        count = len(self._boxes())
        if count and event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self._at = (self._at + (1 if event.key() == Qt.Key.Key_Right else -1)) % count
            self.update()
        elif count and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.activated.emit(self.ids[self._at])
        else:
            super().keyPressEvent(event)
