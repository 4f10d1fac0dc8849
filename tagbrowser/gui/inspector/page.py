"""The base class of the Inspect panel's pages."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from tagbrowser.errors import TagbrowserError
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.widgets import kit
from tagbrowser.progress import Job, Progress

T = TypeVar("T")


class Page(QWidget):
    """A page that loads its contents in a lane, and only while it is visible."""

    def __init__(self, session: Session, name: str) -> None:
        super().__init__(accessibleName=name)
        self.session = session
        self.note = kit.label(role="dim", wrap=True)

    def load(self) -> None:
        raise NotImplementedError

    def reload(self) -> None:
        self.session.lanes["studies"].cancel(self)
        if self.isVisible():
            self.load()

    def ask(self, work: Callable[[Job], T], done: Callable[[T], None]) -> None:
        self.note.setText("Working…")
        self.session.lanes["studies"].submit(work, done, key=self, failed=self._failed, progress=self._progress)

    def _progress(self, progress: Progress) -> None:
        self.note.setText(f"{progress.stage}: {progress.done:,} of {progress.total:,}…")

    def _failed(self, error: Exception) -> None:
        if isinstance(error, TagbrowserError):
            self.note.setText(str(error))
        else:
            self.session.report(error)

    def showEvent(self, event: QShowEvent) -> None:
        self.reload()

    def hideEvent(self, event: QHideEvent) -> None:
        self.session.lanes["studies"].cancel(self)
