"""Keeps the backup in the owner's chosen folder current while they work, since they may unplug its drive."""

from PySide6.QtCore import QObject, QTimer

from tagbrowser.gui.app.session import Session
from tagbrowser.progress import Job

_DELAY_MS = 5000


class Backups(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._has_failed = session, False
        self.timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self.timer.timeout.connect(self._start)
        session.keywords_changed.connect(lambda: self.timer.isActive() or self.timer.start())

    def _start(self) -> None:
        catalog = self._session.library.catalog

        def work(job: Job) -> bool:
            if catalog.is_backup_behind():
                catalog.back_up_decisions(at_once=False)
            return catalog.is_backup_behind()

        self._session.lanes["model"].submit(work, self._done, key=self, failed=self._fail)

    def _done(self, is_behind: bool) -> None:
        self._has_failed = False
        self._session.withdraw("backup")
        if is_behind:  # a large backup is not written again at once
            self.timer.start()

    def _fail(self, error: Exception) -> None:
        if not self._has_failed:
            self._session.notify(f"No backup was made. {self._session.explain(error)}", "backup")
        self._has_failed = True
