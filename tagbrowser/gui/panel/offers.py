"""The suggestions for the selection: loading, accepting and rejecting them, and the similar photos behind each."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QWidget

from tagbrowser.core import keywords
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.panel import contents
from tagbrowser.gui.panel.contents import FirstList, Group, Offer
from tagbrowser.gui.panel.suggestions import SuggestionList, row_height
from tagbrowser.gui.widgets import kit, wording
from tagbrowser.gui.widgets.strip import PhotoStrip
from tagbrowser.progress import Job, Progress
from tagbrowser.records import Keyword, Step


def _likely(offers: Sequence[Offer], group: Group) -> list[Offer]:
    return [offer for offer in offers if offer.group == group and offer.is_likely]


class Offers(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._lane = session, session.lanes["suggestions"]
        self._ids: list[int] = []
        self._last_pointed = 0
        self._first: FirstList | None = None  # until it is shown
        self._awaits_analysis = self._is_explained = self.shows_more = False
        self.heading = kit.label("Suggestions", "heading")
        self.hint = kit.label(role="dim")
        self.list = SuggestionList()
        self.message = kit.label(role="dim", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._pages = kit.pages(self.message, self.list)
        self._pages.setMinimumHeight(80)
        self.why = kit.ElidedLabel("dim")
        self.backing = PhotoStrip(session, "Similar photos that have the keyword", QSize(56, 46))
        self.more = kit.button("More", self.toggle_more, "quiet")
        below = kit.row((self.why, 1), self.more)
        self.setLayout(kit.column(self.heading, (self._pages, 1), below, self.backing, spacing=4))
        # The list is cleared at once, but "Looking…" appears only after a delay, so that it does not flash by.
        self._busy_timer = kit.delayed(400, self._explain_wait, self)
        self._reload_timer = kit.delayed(600, self._load_if_incomplete, self)
        self.list.accepted.connect(self.accept)
        self.list.all_accepted.connect(self.accept_likely)
        self.list.rejected.connect(self.reject)
        self.list.pointed_at.connect(self._point_at)
        session.selection_changed.connect(self._start_over)
        session.method_changed.connect(self._start_over)
        session.keywords_changed.connect(self._load)
        session.photos_changed.connect(self._load_if_incomplete)
        session.indexing_advanced.connect(self._load_if_waiting)
        self._start_over()

    def height_for(self, rows: int) -> int:
        return (rows + 2) * row_height(self.list) + self.backing.height() + 2 * self.fontMetrics().height() + 18

    def focus_list(self) -> None:
        self._pages.setCurrentWidget(self.list)
        self.list.setFocus()
        self.list.start_at_top()
        self._point_at(0)
        self._session.show_status(
            "The arrows or its number choose a suggestion, Enter accepts and Delete rejects. Esc goes back."
        )

    def has(self, row: int) -> bool:
        return 0 <= row < len(self.list.offers)

    def may_have(self, row: int) -> bool:
        """Tell whether the list has a row, or is still to come."""
        return self._first is not None or self.has(row)

    def toggle_more(self) -> None:
        """List up to 50 suggestions from now on, or only the best again."""
        self.shows_more = not self.shows_more
        self.more.setText("Fewer" if self.shows_more else "More")
        best = [offer for offer in self.list.offers if not offer.is_extra]
        if self._first:
            self._first = FirstList(self._session.library, self._ids, self._session.suggest_options, self.shows_more)
        else:
            self._show(best, self.message.text())
        self._load()
        self._lane.then(partial(self._scroll_to, len(best)), key=self.more)

    def _scroll_to(self, row: int) -> None:
        if self.has(row):
            self.list.scrollToItem(self.list.item(row), SuggestionList.ScrollHint.PositionAtTop)

    def _answer_early(self, choose: Callable[[list[Offer]], list[Offer]], accept: bool) -> bool:
        """Queue the answer to a key that was pressed before the list came. Return False if the list is there."""
        if self._first:
            self._session.edit(self._first.answer, choose, accept)
        return self._first is not None

    def last_pointed(self) -> str:
        """Return the keyword that was last under the pointer or keyboard, which menu commands act on."""
        return self.list.offers[self._last_pointed].keyword if self.has(self._last_pointed) else ""

    def never_suggest(self) -> None:
        library, keyword = self._session.library, self.last_pointed()

        def change() -> Step | None:
            entry = next((entry for entry in library.keywords() if entry.path == keyword), Keyword(keyword))
            return library.describe_keyword(replace(entry, never_suggest=True))

        self._session.edit(change, then=self._start_over)

    def accept(self, row: int) -> None:
        """Add a keyword to the photos that it is suggested for. Accepting it again adds it to the whole selection."""
        if self._answer_early(lambda offers: offers[row : row + 1], accept=True) or not self.has(row):
            return
        offer = self.list.offers[row]
        if offer.state == "everywhere":
            return
        photos = self._ids if offer.state == "accepted" else offer.photos
        self._set(row, self._accepted(offer, photos))
        self._session.edit(self._session.library.decide, {offer.keyword: photos})
        self._session.highlighted.emit(frozenset(photos) if len(self._ids) > 1 else frozenset())
        if len(photos) < len(self._ids):
            self._lane.cancel(self.backing)
            self._is_explained = True
            self.why.setText(f"Accept it again to put it on all {len(self._ids):,}")
        else:
            self._explain(offer)

    def has_likely(self, group: Group) -> bool:
        return self.list.is_grouped and bool(self._first or _likely(self.list.offers, group))

    def accept_likely(self, group: Group) -> None:
        """Accept the likely words of a group, as one undo step."""
        if self._answer_early(lambda offers: _likely(offers, group), accept=True):
            return
        accepted = {offer.keyword: offer.photos for offer in _likely(self.list.offers, group)}
        self._lane.cancel(self)
        self._show([self._accepted(o, o.photos) if o.keyword in accepted else o for o in self.list.offers], "")
        self._session.edit(self._session.library.decide, accepted)

    def _accepted(self, offer: Offer, photos: Sequence[int]) -> Offer:
        return replace(offer, state="everywhere" if len(photos) == len(self._ids) else "accepted")

    def reject(self, row: int) -> None:
        """Reject a suggestion, or take back its acceptance."""
        if self._answer_early(lambda offers: offers[row : row + 1], accept=False):
            return
        if not self.has(row) or (offer := self.list.offers[row]).state == "rejected":
            return
        self._set(row, replace(offer, state="rejected"))
        if offer.state == "open":
            self._session.edit(self._session.library.reject, offer.photos, [offer.keyword])
        else:
            photos = self._ids if offer.state == "everywhere" else offer.photos
            self._session.edit(self._session.library.remove, photos, [offer.keyword])

    def _set(self, row: int, offer: Offer) -> None:
        self._lane.cancel(self)  # its answer would be from before this edit
        self._show([offer if at == row else other for at, other in enumerate(self.list.offers)], "")

    def _start_over(self) -> None:
        self._ids, self._last_pointed, self._awaits_analysis = self._session.selection.tolist(), 0, False
        library, options = self._session.library, self._session.suggest_options
        self._first = FirstList(library, self._ids, options, self.shows_more) if self._ids else None
        method = options.method
        self.heading.setText("Suggestions" if method == "auto" else f"Suggestions by {method.upper()}")
        self.heading.setVisible(method != "auto")
        self.hint.setVisible(method == "auto")
        self._show([], "" if self._ids else "Select a photo, or several, to see suggestions.")
        self._point_at(-1)
        if self._ids:
            self._busy_timer.start()
        self._load()

    def _explain_wait(self) -> None:
        self._show([], "Looking for suggestions…")
        self._busy_timer.start()

    def _load_if_waiting(self) -> None:
        if self._awaits_analysis and not (self._reload_timer.isActive() or self._lane.is_busy()):
            self._reload_timer.start()

    def _load_if_incomplete(self) -> None:
        """Load again if the list is empty, as it is until the photos are analysed."""
        if not self.list.offers and not self._busy_timer.isActive():
            self._load()

    def _load(self) -> None:
        session, ids, shown, options = self._session, self._ids, self.list.offers, self._session.suggest_options
        first, more, library = self._first, self.shows_more, session.library

        def work(job: Job) -> tuple[list[Offer], str, bool]:
            awaits_analysis = contents.awaits_analysis(library, ids)
            if first:
                offers = contents.with_states(library, ids, first.get(job))
            else:
                fresh = contents.listed(library, ids, options, more, job)
                offers = contents.updated_in_place(contents.with_states(library, ids, shown), fresh)
            return (
                offers,
                "" if offers else contents.explain_no_suggestions(library, ids),
                awaits_analysis and not offers,
            )

        def done(answer: tuple[list[Offer], str, bool]) -> None:
            self._show(*answer[:2])
            self._awaits_analysis = answer[2]
            self._first = first if self._awaits_analysis else None
            if not shown:
                self._point_at(self.list.pointed)

        def failed(error: Exception) -> None:
            self._first = None
            self._show([], "There are no suggestions: see the message under the photos.")
            session.report(error)

        def progress(state: Progress) -> None:
            if not shown:
                self._show([], f"{state.stage}: {state.done:,} of {state.total:,}…")

        if ids:
            self._lane.submit(work, done, key=self, failed=failed, progress=progress)
        else:
            self._lane.cancel(self)

    def _show(self, offers: list[Offer], message: str) -> None:
        self._busy_timer.stop()
        self.list.show_offers(offers, len(self._ids), self._session.suggest_options.method == "auto")
        self.message.setText(message)
        self._pages.setCurrentWidget(self.message if message and not self.list.hasFocus() else self.list)

    def _point_at(self, row: int) -> None:
        """Show the photos behind a suggestion: the first one, unless the user points at another."""
        offer = self.list.offers[max(row, 0)] if self.list.offers else None
        self._last_pointed = row if row >= 0 else self._last_pointed
        marked = offer.photos if offer and row >= 0 and len(self._ids) > 1 else ()
        self._session.highlighted.emit(frozenset(marked))
        if offer is None:
            self._lane.cancel(self.backing)
            self.why.clear()
            self._is_explained = False
            self.backing.show_photos([])
        elif row >= 0 or not self._is_explained:
            self._explain(offer)

    def _explain(self, offer: Offer) -> None:
        photo = self._session.current if self._session.current in offer.photos else offer.photos[0]
        library, name = self._session.library, keywords.leaf(offer.keyword)

        def done(found: list[int]) -> None:
            self.backing.show_photos(found)
            self._is_explained = True
            alone = "is on no other photo yet" if offer.is_new else "is on no similar photo"
            self.why.setText(f"Similar photos with “{name}”" if found else f"“{name}” {alone}")
            self.why.setToolTip(wording.tooltip(self.why.text()))

        self._lane.submit(lambda job: library.backing(photo, offer.keyword, 8, job), done, key=self.backing)
