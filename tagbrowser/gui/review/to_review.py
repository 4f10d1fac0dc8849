"""The To review page: a list of keywords by their number of confident suggestions, the owner's own first."""

import math
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QListWidget

from tagbrowser.core import keywords
from tagbrowser.core.formatting import counted
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.jobs.images import ImageCache
from tagbrowser.gui.widgets import drawing, kit, theme
from tagbrowser.progress import Job, Progress
from tagbrowser.records import Queues, Scope

_THUMBNAIL = QSize(76, 60)
_NAME_WIDTH = 210
_REDRAW_SECONDS, _IDLE_SECONDS = 2.0, 3.0  # seconds
_EMPTY = Queues({}, frozenset(), True)


def length(queues: Queues, keyword: str) -> str:
    return ("" if queues.is_whole else "at least ") + counted(len(queues.photos[keyword]))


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
        self.images = ImageCache(session, self.viewport(), megabytes=8)
        self.queues = _EMPTY
        self.words: list[str] = []
        self._message = ""
        self.setItemDelegate(kit.RowPainter(self, lambda row: QSize(100, _THUMBNAIL.height() + 14), self._paint_row))
        self._steps: Iterator[Progress] = iter(())
        self._busy_until, self._idle_timer = 0.0, kit.delayed(0, self._step_when_idle, self)
        session.keywords_changed.connect(self.load)
        session.selection_changed.connect(self._note_activity)
        session.edit_queued.connect(self._note_activity)

    def sample(self, keyword: str) -> list[int]:
        fits = max((self.viewport().width() - _NAME_WIDTH - 20) // (_THUMBNAIL.width() + 4), 1)
        photos = self.queues.photos[keyword]
        return photos[:: max(len(photos) // fits, 1)][:fits].tolist()

    def start_over(self) -> None:
        self._show(_EMPTY)
        self.load()

    def load(self) -> None:
        """Show the known suggestions, and then score every photo again for as long as the page is visible."""
        if not self.isVisible():
            return
        session, scope = self._session, Scope(self._session.location.folder)
        lane = session.lanes["search"]  # which has nothing else to do on this page
        self._idle_timer.stop()
        session.cancel(self)

        def work(job: Job) -> Queues:
            shown_at = time.monotonic()
            lane.post(partial(self._show_partial, job, session.library.review.queues(scope)))
            for progress in session.library.review.steps(scope, job, everything=True):
                job.report(progress.stage, progress.done, progress.total)
                if time.monotonic() - shown_at > _REDRAW_SECONDS:
                    lane.post(partial(self._show_partial, job, session.library.review.queues(scope)))
                    shown_at = time.monotonic()
            return session.library.review.queues(scope)

        self._show_progress(Progress("Looking for suggestions", 0, 0))
        lane.submit(work, self._finish, key=self, progress=self._show_progress)

    def catch_up(self) -> None:
        """Update the list. While hidden, it scores only new and newly keyworded photos, so that it opens ready."""
        if self.isVisible():
            self.load()
        else:
            self._session.cancel(self)
            self._steps = self._hidden_steps()
            self._take_step()

    def _hidden_steps(self) -> Iterator[Progress]:
        lane = self._session.lanes["background"]
        yield from self._session.library.review.steps(job=Job(cancelled=lambda: lane.is_stopping), everything=False)

    def _take_step(self) -> None:
        """Run one step as a task of its own, so that the lane lets the user's questions go first."""
        steps = self._steps
        self._session.lanes["background"].submit(lambda job: next(steps, None), self._after_step, key=self)

    def _after_step(self, progress: Progress | None) -> None:
        if progress and progress.done < progress.total:
            self._step_when_idle()
        elif progress:
            self._take_step()

    def _step_when_idle(self) -> None:
        if (seconds := self._busy_until - time.monotonic()) > 0:
            self._idle_timer.start(math.ceil(1000 * seconds))
        else:
            self._take_step()

    def _note_activity(self) -> None:
        self._busy_until = time.monotonic() + _IDLE_SECONDS

    def _show_partial(self, job: Job, queues: Queues) -> None:
        if not job.cancelled():
            self._update(queues)

    def _show_progress(self, progress: Progress) -> None:
        count = f": {progress.done:,} of {progress.total:,}" if progress.total else "…"
        self._message = progress.stage + count
        self.viewport().update()

    def _update(self, queues: Queues) -> None:
        """Show new counts, keeping the rows that are visible in their order."""
        order = [word for word in (*self.words, *queues.photos) if word in queues.photos]
        self._show(replace(queues, photos={word: queues.photos[word] for word in order}))

    def _finish(self, queues: Queues) -> None:
        self._update(queues)
        advice = "Keyword" if self._session.library.model.is_installed else "Install the model, keyword"
        self._message = (
            f"No confident suggestion is waiting.\n{advice} a few photos, or choose Keywords › Review a keyword."
        )

    def _show(self, queues: Queues) -> None:
        row, scroll = max(self.currentRow(), 0), self.verticalScrollBar().value()
        self.clear()
        self.queues, self.words = queues, list(queues.photos)
        self.addItems([f"{word}, {length(queues, word)}" for word in self.words])
        self.setCurrentRow(min(row, len(self.words) - 1))
        self.verticalScrollBar().setValue(scroll)
        self.viewport().update()

    def _paint_row(self, painter: QPainter, number: int) -> None:
        keyword, colours = self.words[number], theme.colours()
        row = self.visualItemRect(self.item(number)).adjusted(8, 2, -8, -2)
        if number == self.currentRow():
            drawing.rounded(painter, row, colours.chosen, drawing.pen(colours.accent, 2) if self.hasFocus() else None)
        for at, photo in enumerate(self.sample(keyword)):
            box = QRect(row.topLeft() + QPoint(_NAME_WIDTH + at * (_THUMBNAIL.width() + 4), 5), _THUMBNAIL)
            if pixmap := self.images.get(photo):
                drawing.picture(painter, box, pixmap)
        line = QRect(row.x() + 12, row.center().y(), _NAME_WIDTH - 20, self.fontMetrics().height() + 2)
        new = "" if keyword in self.queues.own else " · new keyword"
        drawing.text(painter, line, length(self.queues, keyword) + new, colours.dim)
        painter.setFont(drawing.bold(painter.font()))
        drawing.text(painter, line.translated(0, -line.height()), keywords.leaf(keyword), colours.text)

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.viewport().rect()
        if not self.words:
            with QPainter(self.viewport()) as painter:
                drawing.message(painter, area, self._message, theme.colours())
            return
        super().paintEvent(event)
        first = max(self.indexAt(area.topLeft()).row(), 0)
        shown = self.words[first : first + area.height() // _THUMBNAIL.height() + 1]
        self.images.request([photo for word in shown for photo in self.sample(word)], _THUMBNAIL)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous() and self.window().isVisible():
            self.catch_up()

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
        """Ignore the second click, since the first has opened the review."""
