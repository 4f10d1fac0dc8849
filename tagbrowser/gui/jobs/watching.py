"""Has the window follow what other programs do to the library's files and drives."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from tagbrowser.core import formatting
from tagbrowser.gui.app.session import LaneName, Session

if TYPE_CHECKING:
    from tagbrowser.library.watching import Noticed, Watcher

_TICK_MILLISECONDS = 250
_OWN_WORK: tuple[LaneName, ...] = ("watching", "saving", "card")  # whose changes are looked at once, afterwards


class Watching(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._timer = session, QTimer(self, interval=_TICK_MILLISECONDS)
        self._watcher: Watcher | None = None
        self._timer.timeout.connect(self._tick)

    def start(self) -> None:
        self._watcher = self._session.library.files.watch()
        self._timer.start()

    def stop(self) -> None:
        """Call this after the lanes have ended."""
        self._timer.stop()
        if watcher := self._watcher:
            self._watcher = None
            watcher.close()

    def _tick(self) -> None:
        lanes = self._session.lanes
        if self._watcher and self._watcher.is_due() and not any(lanes[name].is_busy() for name in _OWN_WORK):
            lanes["watching"].submit(self._watcher.catch_up, self._show, failed=self._fail)

    def _fail(self, error: Exception) -> None:
        self._timer.stop()
        text = f"Changes to your folders are no longer noticed. {self._session.explain(error)}"
        self._session.notify(text, "watching", "Try again", self._timer.start)

    def _show(self, noticed: "Noticed") -> None:
        session = self._session
        for root in noticed.unwatched:
            session.notify(f"The system will not watch {root} for changes. F5 looks for them.", "watching")
        if noticed.reports or noticed.has_drive_changed:
            session.files_changed.emit(None)
            session.keywords_changed.emit()
        if count := sum(report.edited_elsewhere for report in noticed.reports):
            session.show_status(formatting.edited_elsewhere(count))
