"""Reviewing a keyword: the grid shows the photos that may deserve it, best first, with the likely ones ticked."""

import numpy as np
from PySide6.QtCore import Signal

from tagbrowser.core import keywords
from tagbrowser.core.formatting import counted
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse.grid.canvas import plain_results
from tagbrowser.gui.browse.grid.view import PhotoGrid
from tagbrowser.gui.widgets import kit
from tagbrowser.progress import Job
from tagbrowser.records import Scope
from tagbrowser.suggesting.priors import LIKELY

FLOOR = 0.03  # photos with a lower probability are not shown


class Review(kit.Bar):
    """The bar above the grid during a review. Only photos that have been on screen are accepted or rejected."""

    ended = Signal()

    def __init__(self, session: Session, grid: PhotoGrid) -> None:
        super().__init__()
        self._session, self._grid = session, grid
        self._keyword: str | None = None  # kept here because `stop` runs after the location has changed
        self.seen: set[int] = set()
        self._skipped: set[int] = set()  # left undecided, and not shown again in this review
        self.title, self.hint = kit.ElidedLabel("strong"), kit.label(wrap=True)
        self.accept_button = kit.button("Accept", lambda: self.accept_ticked(), "primary")
        words = kit.holder(kit.column(self.title, self.hint, spacing=0))
        self.setLayout(kit.row((words, 1), self.accept_button, kit.button("Done", self.ended.emit), margin=8))
        grid.struck_changed.connect(self._count)
        grid.drawn.connect(self.note_seen)

    def start(self, keyword: str) -> None:
        self._keyword = keyword
        self._grid.struck = set()
        self.show()
        self.load()

    def stop(self) -> None:
        """End the review. Photos that were struck out are rejected, and the rest are left undecided."""
        if self._keyword is not None and self._grid.struck:
            self._session.edit(self._session.library.reject, set(self._grid.struck), [self._keyword])
        self._keyword, self.seen, self._skipped = None, set(), set()
        self._session.lanes["search"].cancel(self)
        self._grid.struck, self._grid.unticked, self._grid.scores = None, set(), {}
        self.hide()

    def note_seen(self, ids: list[int]) -> None:
        if self._keyword is not None and not self.seen.issuperset(ids):
            self.seen.update(ids)
            self._count()

    def strike_selected(self) -> None:
        self._grid.strike(self._among_seen(self._grid.selected_ids()))
        self._grid.advance()

    def tick_selected(self) -> None:
        self._grid.set_ticked(self._among_seen(self._grid.selected_ids()), is_ticked=True)
        self._grid.advance()

    def strike_from_here(self) -> None:
        self._grid.strike(self._among_seen(self._grid.results.ids[self._grid.position or 0 :]))

    def tick_up_to_here(self) -> None:
        ids = self._among_seen(self._grid.results.ids[: (self._grid.position or 0) + 1])
        self._grid.set_ticked([photo for photo in ids if photo in self._grid.unticked], is_ticked=True)

    def _among_seen(self, ids: np.ndarray) -> list[int]:
        return [photo for photo in ids.tolist() if photo in self.seen or photo == self._grid.current]

    def accept_ticked(self, reject_others: bool = False) -> None:
        """Accept the ticked photos and reject those struck out. `reject_others` also rejects the unticked ones."""
        keyword, struck = self._keyword, set(self._grid.struck or ())
        if keyword is not None and self.seen:
            accepted, self._grid.struck = self._ticked(), set()
            rejected = (self.seen - accepted) | struck if reject_others else struck
            self._skipped |= self.seen - accepted - rejected
            if accepted or rejected:
                self._session.edit(self._session.library.decide, {keyword: accepted}, {keyword: rejected})
            self.load()

    def _ticked(self) -> set[int]:
        return self.seen - (self._grid.struck or set()) - self._grid.unticked

    def load(self) -> None:
        """Rank the photos again, after the decisions so far."""
        if (keyword := self._keyword) is None:
            return
        session, scope, skipped = self._session, Scope(self._session.location.folder), list(self._skipped)

        def work(job: Job) -> tuple[np.ndarray, np.ndarray]:
            ids, scores = session.library.likely(keyword, scope, FLOOR, job)
            fresh = ~np.isin(ids, skipped)
            return ids[fresh], scores[fresh]

        self._show((np.zeros(0), np.zeros(0)), "Looking…")
        session.lanes["search"].submit(work, self._show, key=self)

    def _show(self, likely: tuple[np.ndarray, np.ndarray], waiting: str = "") -> None:
        (ids, scores), grid = likely, self._grid
        self.seen = set()
        name, is_weak = keywords.leaf(self._keyword or ""), len(scores) and scores[0] < LIKELY
        self.title.setText(
            f"None of these is likely to be “{name}”: tick any that is" if is_weak else f"Which of these are “{name}”?"
        )
        grid.unticked = set(ids[scores < LIKELY].tolist())
        grid.scores = dict(zip(ids.tolist(), scores.tolist(), strict=True))
        grid.empty_text = waiting or "No other photo here is likely to have this keyword.\nPress Esc to go on."
        grid.show_results(plain_results(ids), estimates=False)
        if len(ids):
            grid.go_to(0)
        self._count()

    def _count(self) -> None:
        struck, accepted = len(self._grid.struck or ()), len(self._ticked())
        self.accept_button.setEnabled(bool(self.seen))
        kit.set_primary(self.accept_button, accepted > 0)
        plain = f"Accept {counted(accepted)}" if accepted else "Show others"
        self.accept_button.setText(f"Accept {accepted}, reject {struck}" if struck else plain)
