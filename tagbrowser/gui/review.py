"""Review by keyword: the likely photos, best first. Strike out the wrong ones and accept the rest."""

from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from tagbrowser import keywords
from tagbrowser.captions import counted
from tagbrowser.gui import widgets
from tagbrowser.gui.grid.canvas import plain_results
from tagbrowser.gui.grid.view import PhotoGrid
from tagbrowser.gui.session import Session
from tagbrowser.progress import Job
from tagbrowser.records import Scope

CONFIDENT = 0.6  # a suggestion this strong is counted in To review
FLOOR = 0.03  # below this, a photo is not worth a look
_UNLIKELY = 0.3


class Review(QFrame):
    """The bar above the grid. Only photos that have been on screen are decided, so nothing unseen is accepted."""

    ended = Signal()

    def __init__(self, session: Session, grid: PhotoGrid) -> None:
        super().__init__()
        self.hide()
        self.setProperty("role", "bar")
        self._session, self._grid = session, grid
        self.keyword: str | None = None
        self.seen: set[int] = set()
        self.title, self.hint = widgets.ElidedLabel("strong"), widgets.ElidedLabel()
        self.accept_button = widgets.button("Accept", self.accept_rest, "primary")
        words = widgets.holder(widgets.column(self.title, self.hint, spacing=0))
        self.setLayout(widgets.row((words, 1), self.accept_button, widgets.button("Done", self.ended.emit), margin=8))
        grid.struck_changed.connect(self._count)
        grid.drawn.connect(self.note_seen)

    def start(self, keyword: str) -> None:
        self.stop()
        self.keyword = keyword
        self._grid.struck = set()
        self.show()
        self.load()

    def stop(self) -> None:
        """What was struck out has been judged, so it is rejected. The rest is left undecided."""
        if self.keyword is not None and self._grid.struck:
            self._session.edit(partial(self._session.library.reject, set(self._grid.struck), [self.keyword]))
        self.keyword, self.seen = None, set()
        self._session.lanes["search"].cancel(self)
        self._grid.struck, self._grid.scores = None, {}
        self.hide()

    def note_seen(self, ids: list[int]) -> None:
        if self.keyword is not None and not self.seen.issuperset(ids):
            self.seen.update(ids)
            self._count()

    def strike_selected(self) -> None:
        self._strike_seen(self._grid.selected_ids())

    def strike_from_here(self) -> None:
        self._strike_seen(self._grid.results.ids[self._grid.position or 0 :])

    def _strike_seen(self, ids: np.ndarray) -> None:
        self._grid.strike([photo for photo in ids.tolist() if photo in self.seen or photo == self._grid.current])

    def accept_rest(self) -> None:
        keyword, struck = self.keyword, set(self._grid.struck or ())
        if keyword is not None and self.seen:
            accepted, self._grid.struck = self.seen - struck, set()
            self._session.edit(lambda: self._session.library.decide({keyword: accepted}, {keyword: struck}))
            self.load()

    def load(self) -> None:
        """Rank again, with all that has been decided."""
        if (keyword := self.keyword) is None:
            return
        session, scope = self._session, Scope(self._session.scope.folder)

        def work(job: Job) -> tuple[np.ndarray, np.ndarray]:
            session.after_edits()
            return session.library.likely(keyword, scope, FLOOR, job)

        self._show((np.zeros(0), np.zeros(0)), "Looking…")
        session.lanes["search"].submit(work, self._show, key=self)

    def _show(self, likely: tuple[np.ndarray, np.ndarray], waiting: str = "") -> None:
        (ids, scores), grid = likely, self._grid
        self.seen = set()
        name, is_thin = keywords.leaf(self.keyword or ""), len(scores) and np.median(scores[:10]) < _UNLIKELY
        self.title.setText(f"Few of these are likely to be “{name}”" if is_thin else f"Which of these are “{name}”?")
        widgets.set_primary(self.accept_button, not is_thin)
        grid.scores = dict(zip(ids.tolist(), scores.tolist(), strict=True))
        grid.empty_text = waiting or "No other photo here is likely to have this keyword.\nPress Esc to go on."
        grid.show_results(plain_results(ids), estimates=False)
        if len(ids):
            grid.go_to(0)
        self._count()

    def _count(self) -> None:
        struck = self._grid.struck or set()
        accepted = len(self.seen - struck)
        self.accept_button.setEnabled(bool(self.seen))
        self.accept_button.setText(
            f"Accept {accepted}, reject {len(struck)}" if struck else f"Accept {counted(accepted)}"
        )
