"""Review by keyword: the likely photos, best first. Strike out the wrong ones and accept the rest."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from tagbrowser import keywords
from tagbrowser.gui import texts, widgets
from tagbrowser.gui.grid.canvas import plain_results
from tagbrowser.gui.grid.view import PhotoGrid
from tagbrowser.gui.review_batches import FLOOR, batch_size
from tagbrowser.gui.session import Session
from tagbrowser.progress import Job
from tagbrowser.records import Scope, Section


class Review(QFrame):
    """The bar above the grid. Only the first section is decided at once, so that nothing unseen is accepted."""

    ended = Signal()

    def __init__(self, session: Session, grid: PhotoGrid) -> None:
        super().__init__()
        self.setVisible(False)
        self.setProperty("role", "bar")
        self._session, self._grid = session, grid
        self.keyword: str | None = None
        self.batch: list[int] = []
        self.title, self.hint = widgets.ElidedLabel("strong"), widgets.ElidedLabel()
        self.accept_button = widgets.button("Accept", self.accept_rest, "primary")
        words = widgets.holder(widgets.column(self.title, self.hint, spacing=0))
        self.setLayout(widgets.row((words, 1), self.accept_button, widgets.button("Done", self.ended.emit), margin=8))
        grid.struck_changed.connect(self._count)

    def start(self, keyword: str) -> None:
        self.keyword = keyword
        self.title.setText(f"Which of these are “{keywords.leaf(keyword)}”?")
        self._grid.struck = set()
        self.show()
        self.load()

    def stop(self) -> None:
        self.keyword, self.batch = None, []
        self._session.lanes["search"].cancel(self)
        self._grid.struck, self._grid.scores = None, {}
        self.hide()

    def strike_selected(self) -> None:
        self._grid.strike(self._grid.selected_ids().tolist())

    def strike_from_here(self) -> None:
        if self._grid.position is not None:
            self._grid.strike(self.batch[self._grid.position :])

    def accept_rest(self) -> None:
        if self.keyword is None or not self.batch:
            return
        keyword, struck = self.keyword, set(self._grid.struck or ())
        accepted = [photo for photo in self.batch if photo not in struck]
        self._grid.struck = set()
        self._session.edit(lambda: self._session.library.decide({keyword: accepted}, {keyword: struck}))
        self.load()

    def load(self) -> None:
        """Rank again, with all that has been decided."""
        if (keyword := self.keyword) is None:
            return
        session, scope = self._session, Scope(self._session.scope.folder)

        def work(job: Job) -> tuple[np.ndarray, np.ndarray]:
            session.after_edits()
            return session.library.likely(keyword, scope, FLOOR)

        self._show((np.zeros(0), np.zeros(0)), "Looking…")
        session.lanes["search"].submit(work, self._show, key=self)

    def _show(self, likely: tuple[np.ndarray, np.ndarray], waiting: str = "") -> None:
        ids, scores = likely
        size, grid = batch_size(scores), self._grid
        self.batch = ids[:size].tolist()
        grid.scores = dict(zip(ids.tolist(), scores.tolist(), strict=True))
        grid.empty_text = waiting or "No other photo here is likely to have this keyword.\nPress Esc to go on."
        sections = Section("Decide these", 0, size), Section("Still to come", size, len(ids))
        grid.show_results(plain_results(ids, *sections), estimates=False)
        if size:
            grid.go_to(0)
        self._count()

    def _count(self) -> None:
        struck = self._grid.struck or set()
        accepted = len(set(self.batch) - struck)
        self.accept_button.setEnabled(bool(self.batch))
        self.accept_button.setText(
            f"Accept {accepted}, reject {len(struck)}" if struck else f"Accept {texts.counted(accepted)}"
        )
