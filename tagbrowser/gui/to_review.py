"""The To review page: keywords by how many confident photos wait for them."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QHideEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QListWidget, QStyledItemDelegate, QStyleOptionViewItem

from tagbrowser import keywords
from tagbrowser.gui import drawing, texts, theme
from tagbrowser.gui.images import Images
from tagbrowser.gui.review import CONFIDENT
from tagbrowser.gui.session import Session
from tagbrowser.progress import Job, Progress
from tagbrowser.records import Scope

_THUMBNAIL = QSize(76, 60)
_NAME_WIDTH = 210
_MOST = 1000


class _RowPainter(QStyledItemDelegate):
    def __init__(self, view: "ToReview") -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return QSize(100, _THUMBNAIL.height() + 14)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        view, colours = self._view, theme.colours()
        keyword, row = view.words[index.row()], view.visualRect(index).adjusted(8, 2, -8, -2)
        painter.save()
        if index == view.currentIndex():
            drawing.rounded(painter, row, colours.chosen, drawing.pen(colours.accent, 2) if view.hasFocus() else None)
        for at, photo in enumerate(view.sample(keyword)):
            box = QRect(row.x() + _NAME_WIDTH + at * (_THUMBNAIL.width() + 4), row.y() + 5, *_sides())
            if pixmap := view.images.get(photo):
                drawing.picture(painter, box, pixmap)
        line = QRect(row.x() + 12, row.center().y(), _NAME_WIDTH - 20, view.fontMetrics().height() + 2)
        new = "" if keyword in view.own else " · new keyword"
        drawing.text(painter, line, texts.counted(len(view.waiting[keyword])) + new, colours.dim)
        bold = QFont(painter.font())
        bold.setWeight(QFont.Weight.DemiBold)
        painter.setFont(bold)
        drawing.text(painter, line.translated(0, -line.height()), keywords.leaf(keyword), colours.text)
        painter.restore()


def _sides() -> tuple[int, int]:
    return _THUMBNAIL.width(), _THUMBNAIL.height()


class ToReview(QListWidget):
    chosen = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAccessibleName("Keywords to review")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setUniformItemSizes(True)
        self.setProperty("role", "canvas")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._session = session
        self.images = Images(session, self.viewport(), megabytes=20)
        self.waiting: dict[str, list[int]] = {}
        self.words: list[str] = []
        self.own: set[str] = set()
        self._message = ""
        self._folder: str | None = None
        self.setItemDelegate(_RowPainter(self))
        session.keywords_changed.connect(self.load)

    def sample(self, keyword: str) -> list[int]:
        fits = max((self.viewport().width() - _NAME_WIDTH - 20) // (_THUMBNAIL.width() + 4), 1)
        return self.waiting[keyword][:: max(len(self.waiting[keyword]) // fits, 1)][:fits]

    def drop(self, keyword: str) -> None:
        """It has just been reviewed. The rest stays usable while the list is made again."""
        self._show(({word: ids for word, ids in self.waiting.items() if word != keyword}, self.own))

    def load(self) -> None:
        if not self.isVisible():
            return
        session, scope = self._session, Scope(self._session.scope.folder)

        def work(job: Job) -> tuple[dict[str, list[int]], set[str]]:
            session.after_edits()
            own = {entry.path for entry, count in session.library.keywords().items() if count or entry.listed}
            return session.library.waiting(CONFIDENT, scope, job), own

        if scope.folder != self._folder:
            self._folder = scope.folder
            self._show(({}, set()))
        self._say(Progress("Looking for suggestions", 0, 0))
        session.lanes["studies"].submit(work, self._update, key=self, progress=self._say)

    def _say(self, progress: Progress) -> None:
        self._message = (
            f"{progress.stage}: {progress.done:,} of {progress.total:,}" if progress.total else f"{progress.stage}…"
        )
        self.viewport().update()

    def _update(self, answer: tuple[dict[str, list[int]], set[str]]) -> None:
        """Rows that are on show keep their order."""
        waiting, own = answer
        self._show(({word: waiting[word] for word in (*self.words, *waiting) if word in waiting}, own))
        advice = (
            "Keyword a few photos, or"
            if self._session.library.has_model
            else "Install the model, keyword a few photos, or"
        )
        self._message = f"No confident suggestion is waiting.\n{advice} choose Keywords › Review a keyword."

    def _show(self, answer: tuple[dict[str, list[int]], set[str]]) -> None:
        row, scroll = max(self.currentRow(), 0), self.verticalScrollBar().value()
        self.clear()
        self.waiting, self.own = answer
        self.words = list(self.waiting)[:_MOST]
        self.addItems([f"{word}, {texts.counted(len(self.waiting[word]))}" for word in self.words])
        self.setCurrentRow(min(row, len(self.words) - 1))
        self.verticalScrollBar().setValue(scroll)
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.viewport().rect()
        if not self.words:
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(theme.colours().dim))
                painter.drawText(
                    area.adjusted(40, 0, -40, 0), drawing.CENTRED | Qt.TextFlag.TextWordWrap, self._message
                )
            return
        super().paintEvent(event)
        first = max(self.indexAt(area.topLeft()).row(), 0)
        shown = self.words[first : first + area.height() // _THUMBNAIL.height() + 1]
        self.images.want([photo for word in shown for photo in self.sample(word)], _THUMBNAIL)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.load()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._session.lanes["studies"].cancel(self)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif self.words:
            self.chosen.emit(self.words[self.currentRow()])

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        if index.isValid() and event.button() == Qt.MouseButton.LeftButton:
            self.chosen.emit(self.words[index.row()])

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The first click has opened the review."""
