"""Long work on files in the background, with its progress in the status bar."""

import threading
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from tagbrowser.core.formatting import file_size
from tagbrowser.errors import Cancelled
from tagbrowser.gui.app.session import LaneName, Session
from tagbrowser.gui.widgets import kit
from tagbrowser.progress import Job, Progress

T = TypeVar("T")
_STEPS = 1000  # of the bar, which cannot count bytes


class FileJob(QWidget):
    """Cancel asks the work to stop. Its outcome is still delivered, since it may have been too late."""

    finished = Signal(bool)  # False if there is something that the user must read

    def __init__(self, session: Session, lane: LaneName, name: str) -> None:
        super().__init__(visible=False)
        self._session, self._lane, self._stop = session, session.lanes[lane], threading.Event()
        self.is_running = False
        self.text, self.bar = kit.label(), kit.progress_bar(name)
        self.setLayout(kit.row(self.bar, self.text, kit.button("Cancel", self._stop.set, "quiet")))

    def start(self, work: Callable[[Job], T], done: Callable[[T], bool], stopped: Callable[[str], None]) -> None:
        """Run `work`. `done` returns whether all went well, and `stopped` gets the reason why it did not finish."""

        def attempt(job: Job) -> list[T]:
            try:
                return [work(Job(job.on_progress, lambda: self._stop.is_set() or job.cancelled()))]
            except Cancelled:
                return []

        def end(outcome: list[T], reason: str = "It was cancelled.") -> None:
            self.hide()
            self.is_running = False
            if not outcome:
                stopped(reason)
            self.finished.emit(bool(outcome) and done(outcome[0]))

        self._stop.clear()
        self.is_running = True
        self._show(Progress("Reading", 0, 0))
        self.show()
        self._lane.submit(attempt, end, failed=lambda error: end([], self._session.explain(error)), progress=self._show)

    def _show(self, progress: Progress) -> None:
        words = file_size if progress.unit == "bytes" else "{:,}".format
        self.bar.setRange(0, _STEPS * bool(progress.total))
        self.bar.setValue(_STEPS * progress.done // max(progress.total, 1))
        self.text.setText(progress.stage + f" {words(progress.done)} of {words(progress.total)}" * bool(progress.total))
