"""Loading the grid's photos for the current location: searching, grouping and stacking."""

from collections.abc import Callable
from dataclasses import replace
from enum import Enum, auto
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from tagbrowser.core.formatting import counted
from tagbrowser.duplicates import stacks
from tagbrowser.errors import InputError
from tagbrowser.gui.app.location import DUPLICATES, filters_in
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse import duplicates, regrouping
from tagbrowser.gui.browse.grid.canvas import plain_results
from tagbrowser.gui.browse.grid.view import PhotoGrid
from tagbrowser.progress import Job
from tagbrowser.records import Results, Scope, Step
from tagbrowser.settings import SearchOptions
from tagbrowser.suggesting.priors import CONFIDENT

_EMPTY = {
    DUPLICATES: "No copies have been found here. Photos are compared once they are analysed.",
    "all": "There are no photos here.",
    "overruled": "No file here holds a keyword that its sidecar or a newer field leaves out.",
    "untagged": "Every photo here has keywords.",
    "unfinished": "No photo here needs work.",
    "unsaved": "Everything is saved.",
    "problems": "No photo here has a problem.",
}
_MAX_LOOKAHEAD = 500
_LISTING, _COVERS, _PRESENT = object(), object(), object()  # keys of tasks
_IN_PLACE = ("rename_files", "turn")  # steps that neither add nor remove photos


class _State(Enum):
    """The state of the results in the grid."""

    UNTOUCHED = auto()
    TOUCHED = auto()
    AWAITED = auto()  # they are about to be replaced
    AWAITED_ALL = auto()  # and the user has asked to select all of the next


class Browser(QObject):
    """Fills the grid. Once the user has moved about in it, the photos are rearranged only on request."""

    busy_changed = Signal(bool)

    def __init__(self, session: Session, grid: PhotoGrid) -> None:
        super().__init__(session)
        self._session, self._grid, self._lane = session, grid, session.lanes["search"]
        self.options = SearchOptions()
        self.wanted_photo: int | None = None  # to select in the next results
        self._weaker_for: str | None = None  # the query whose weaker matches are shown
        self._goes_to_weaker = False
        self._state = _State.UNTOUCHED
        self.stacks_bursts: bool = session.settings.get("stacks", True)
        self._opened: frozenset[int] = frozenset()  # photos whose stacks are open
        self._may_have_new_cover = False  # there has been an edit since a stack was opened
        grid.stack_clicked.connect(self.toggle_stack)
        grid.touched.connect(self._touch)
        session.edit_queued.connect(self._note_edit)

    @property
    def _is_touched(self) -> bool:
        return self._state is _State.TOUCHED

    @property
    def _is_replacing(self) -> bool:
        return self._state in (_State.AWAITED, _State.AWAITED_ALL)

    def arrange(self, **options: Any) -> None:
        """Change the search options, from the next refresh on."""
        self.options = replace(self.options, **options)
        self.keep_current()

    def keep_current(self) -> None:
        """Keep the photo that the user chose selected through the next refresh."""
        if self._is_touched or self._grid.position:
            self.wanted_photo = self._grid.current or self.wanted_photo

    def allow_rearranging(self) -> None:
        """Let the next results rearrange the grid without asking, since the user has requested a refresh."""
        self.keep_current()
        if self._is_touched:
            self._state = _State.UNTOUCHED

    def rearrange(self) -> None:
        self.keep_current()
        self.refresh()

    def toggle_weaker(self) -> None:
        """Show or hide the weaker matches, until the query changes."""
        self._weaker_for = self._session.location.query if self._weaker_for is None else None
        self._goes_to_weaker = self._weaker_for is not None
        self.rearrange()

    def toggle_stacking(self) -> None:
        self.stacks_bursts = not self.stacks_bursts
        self._session.settings.put("stacks", self.stacks_bursts)
        self.rearrange()

    def toggle_stack(self) -> None:
        """Open or close the current photo's stack at once, so that the next key acts on what the user expects.

        The covers are then chosen again in a lane, by the latest flags and stars. Until then, a stack that was edited
        while it was open has the current photo on top.
        """
        library, grid, photo = self._session.library, self._grid, self._grid.current or 0
        if (stack := grid.results.stacks.get(photo)) is None or self._is_replacing:
            return
        opened = self._opened = self._opened - set(stack.ids) if stack.is_open else self._opened | set(stack.ids)
        results = stacks.restacked(grid.results, opened, photo if stack.is_open and self._may_have_new_cover else None)
        self._may_have_new_cover &= stack.is_open
        self._show_stacks(results)
        grid.go_to(grid.position or 0)
        self._touch()
        self._session.look_up(library.stacked, results, opened, then=self._show_stacks, key=_COVERS)

    def _show_stacks(self, results: Results) -> None:
        """Show the same photos, stacked in another way."""
        if results.stacks != self._grid.results.stacks:
            collapsed = self._grid.collapsed
            self._grid.show_results(results, keep_place=True)
            self._grid.set_collapsed(collapsed)

    def select_all(self) -> None:
        """Select all photos. If new results are on their way, select those when they arrive."""
        if self._is_replacing:
            self._state = _State.AWAITED_ALL
        else:
            self._grid.select_all()

    def suspend(self) -> None:
        """Stop filling the grid until the next refresh, so that a review can use it."""
        self._state = _State.UNTOUCHED
        self._session.withdraw("results")
        self._session.cancel(self, _LISTING, _COVERS)
        self.busy_changed.emit(False)

    def refresh(self, at_once: bool = False) -> None:
        """Load the photos of the location. With `at_once`, an ungrouped list is shown until the search is ready."""
        at = self._session.location
        self._session.cancel(self, _LISTING, _COVERS)
        # The photos on show are about to go, and a keyword typed meanwhile is not meant for them.
        self._state, self._opened = _State.AWAITED, frozenset()
        self._grid.forget_selection()
        if at_once and not (at.query or at.subset) and at.view != DUPLICATES:
            self._grid.empty_text = ""
            self.busy_changed.emit(True)
            self._list(self._show_then_search)
        else:
            self._search(self._show)

    def _list(self, done: Callable[[Results], None]) -> None:
        browse, scope = self._session.library.catalog.browse, self._session.location.scope
        self._session.lanes["records"].submit(lambda job: browse(scope), done, key=_LISTING, failed=self._fail)

    def _show_then_search(self, listing: Results) -> None:
        """Show the list first: that selects a photo, whose suggestions then come before the search."""
        wanted = self.wanted_photo
        self._show(listing)
        self.wanted_photo = wanted
        self._search(self._offer)

    def catch_up(self) -> None:
        """Search again after indexing has changed the library."""
        if self._session.location.shows_results:
            self._search(self._offer)

    def add_new_photos(self) -> None:
        """Append the photos that have been read since the grid was filled."""
        at, is_busy = self._session.location, self._is_replacing or self._lane.is_busy()
        if at.shows_results and not (at.query or at.subset or at.view == DUPLICATES or is_busy):
            self._list(self._append)

    def follow_files(self, step: Step | None = None) -> None:
        """Drop the photos that have gone, and append new ones. `step` is what the user did, if it was the user."""
        at, grid, browse = self._session.location, self._grid, self._session.library.catalog.browse
        if not at.shows_results or (step and step.action.kind in _IN_PLACE):
            return
        takes_away = step and step.action.kind in ("trash", "move_files") and not step.undone
        if self._is_replacing or (step and (not takes_away or at.view == DUPLICATES)):
            self.rearrange()
            return
        takes_new = not (at.query or at.view == DUPLICATES)

        def read() -> tuple[np.ndarray, np.ndarray]:
            present = browse(Scope(at.folder)).ids
            return present, present[:0] if not takes_new else present if at.is_whole_folder else browse(at.scope).ids

        def done(answer: tuple[np.ndarray, np.ndarray]) -> None:
            if not self._session.location.has_photos_of(at) or self._is_replacing:
                return
            place = np.isin(grid.results.ids[: grid.position or 0], answer[0]).sum()
            self._change(lambda shown: regrouping.appended(regrouping.only(shown, answer[0]), answer[1]))
            # Only after the user's own step: otherwise a key that was meant for the lost photo would reach another.
            if step and grid.position is None and len(grid.results.ids):
                grid.go_to(min(int(place), len(grid.results.ids) - 1))

        self._session.look_up(read, then=done, key=_PRESENT)

    def go_to_unfinished(self) -> None:
        """Go to the next photo in Needs work, or else to the next that has a confident suggestion and is not done."""
        session, ids, position = self._session, self._grid.results.ids, self._grid.position
        ahead = ids if position is None else np.concatenate([ids[position + 1 :], ids[:position]])

        def work(job: Job) -> int | None:
            needing = np.isin(ahead, session.library.ids(Scope(session.location.folder, "unfinished")))
            if needing.any():
                return int(ahead[np.argmax(needing)])
            photos = session.library.catalog.tables()[0]
            undone = ahead[np.isin(ahead, photos.ids[~photos.done])]
            for start in range(0, min(len(undone), _MAX_LOOKAHEAD), 20):
                job.check()
                for photo, ranked in session.library.suggest(undone[start : start + 20], job=job).items():
                    if ranked and ranked[0].score >= CONFIDENT:
                        return photo
            return None

        def done(photo: int | None) -> None:
            if photo is None:
                session.show_status("No other photo here needs work, and none nearby has a confident suggestion")
            elif (found := self._grid.position_of(photo)) is not None:
                self._grid.go_to(found)
                self._touch()

        session.lanes["suggestions"].submit(work, done, key=self)

    def _note_edit(self) -> None:
        self._may_have_new_cover = True
        self._touch()

    def _touch(self) -> None:
        if not self._is_replacing:
            self._state = _State.TOUCHED

    def _end_replacing(self) -> None:
        if self._is_replacing:
            self._state = _State.UNTOUCHED

    def _search(self, done: Callable[[Results], None]) -> None:
        session, at = self._session, self._session.location
        self._weaker_for = at.query if at.query == self._weaker_for else None
        options = replace(self.options, weaker=self._weaker_for is not None)

        def work(job: Job) -> Results:
            if at.view == DUPLICATES:
                return duplicates.as_results(session.library.duplicates(at.scope, bursts=False))
            if at.subset and at.subset.sections and not at.query:
                return plain_results(np.array(at.subset.ids), *at.subset.sections)
            found = session.library.search(at.query, at.scope, options, job)
            is_chosen = at.subset or filters_in(at.query, "collection")  # then no frame of a burst may hide another
            return session.library.stacked(found, self._opened) if self.stacks_bursts and not is_chosen else found

        def finished(results: Results) -> None:
            self.busy_changed.emit(False)
            done(results)

        self.busy_changed.emit(True)
        self._lane.submit(work, finished, key=self, failed=self._fail)

    def _fail(self, error: Exception) -> None:
        self._end_replacing()
        self.busy_changed.emit(False)
        if isinstance(error, InputError):
            self._session.notify(str(error), "results")
        else:
            self._session.report(error)

    def _offer(self, results: Results) -> None:
        """Show results that the user did not ask for, or only offer them if they would move photos that are in use."""
        shown = self._grid.results
        starts = [[section.start for section in each.sections] for each in (shown, results)]
        if self._is_replacing:
            self._show(results)
        elif np.array_equal(shown.ids, results.ids) and starts[0] == starts[1]:
            self._show(results, keep_place=True)
        elif not self._is_touched or not len(shown.ids):
            self.keep_current()
            self._show(results)
        else:
            self._grid.results = regrouping.relabelled(shown)
            self._grid.viewport().update()
            self._session.notify("These photos can be arranged better now.", "results", "Rearrange", self.rearrange)

    def _append(self, results: Results) -> None:
        self._change(lambda shown: regrouping.appended(shown, results.ids))

    def _change(self, change: Callable[[Results], Results]) -> None:
        """Show more or fewer photos. The others keep their places, their stacks and their selection."""
        grid = self._grid
        shown, collapsed = grid.results.whole or grid.results, grid.collapsed
        if not np.array_equal((new := change(shown)).ids, shown.ids):
            is_stacked = grid.results.whole is not None
            self._show(stacks.restacked(replace(grid.results, whole=new), self._opened) if is_stacked else new, True)
            if len(new.sections) >= len(shown.sections):
                grid.set_collapsed(collapsed)

    def _show(self, results: Results, keep_place: bool = False) -> None:
        self._session.cancel(_LISTING, _COVERS)
        grid = self._grid
        waiting = "Reading the folder…" if self._session.is_reading else ""
        grid.empty_text = results.note or waiting or _EMPTY[self._session.location.view]
        if results.elsewhere:
            grid.empty_text = f"No match here. The link above shows the {counted(results.elsewhere)} elsewhere."
        elif results.weaker:
            grid.empty_text += f" The link above shows {counted(results.weaker)} that may match."
        if self._goes_to_weaker and results.sections and results.sections[-1].is_weaker:
            self.wanted_photo = int(results.ids[results.sections[-1].start])
        self._goes_to_weaker = False
        grid.struck, grid.unticked, grid.scores = None, set(), {}
        grid.show_results(results, keep_place=keep_place)
        if len(results.ids) and (not keep_place or (grid.position is None and not self._is_touched)):
            grid.go_to(grid.position_or_cover(self.wanted_photo) or 0)
        wants_all = self._state is _State.AWAITED_ALL
        self._end_replacing()
        if wants_all:
            grid.select_all()
        if not self._lane.is_busy():
            self.wanted_photo = None
        self._session.notify(results.note if len(results.ids) else "", "results")
