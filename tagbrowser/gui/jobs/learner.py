"""Learning from the owner's edits in the background."""

from functools import partial

from PySide6.QtCore import QObject, QTimer

from tagbrowser.gui.app.session import Session

_LULL_MS = 3000


class Learner(QObject):
    """Embeds new keywords at once, and fits suggestions anew once the owner has paused in their edits.

    The list on screen stays as it is, since nothing reorders under the pointer. The next one comes from the new fit.
    """

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._lull = session, QTimer(self, singleShot=True, interval=_LULL_MS)
        self._lull.timeout.connect(self._refit)
        session.keywords_changed.connect(self._embed)
        session.edit_queued.connect(lambda: session.lanes["learning"].cancel(self._lull))

    def on_embedded(self, is_better: bool) -> None:
        if is_better:
            self._session.keywords_changed.emit()

    def _embed(self) -> None:
        work = partial(self._session.library.model.embed_keywords, long_lists=False)
        self._session.lanes["learning"].submit(work, self.on_embedded, key=self)
        self._lull.start()

    def _refit(self) -> None:
        self._session.lanes["learning"].submit(self._session.library.model.refit, key=self._lull)
