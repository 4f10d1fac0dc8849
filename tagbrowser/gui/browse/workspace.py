"""The middle of the window: its pages and bars, and the navigation between them."""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from tagbrowser.gui.app.location import PEOPLE, TO_REVIEW, UNSEARCHABLE, Location, Mode, Subset
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse.browser import Browser
from tagbrowser.gui.browse.duplicates import DuplicatesBar
from tagbrowser.gui.browse.filmstrip import Filmstrip
from tagbrowser.gui.browse.filter_bar import FilterBar
from tagbrowser.gui.browse.grid.view import PhotoGrid
from tagbrowser.gui.browse.large_view import LargeView
from tagbrowser.gui.browse.problems import ProblemList
from tagbrowser.gui.browse.results_bar import ResultsBar
from tagbrowser.gui.browse.welcome import Welcome
from tagbrowser.gui.dialogs.peek import Peek
from tagbrowser.gui.jobs.model_banner import ModelBanner, main_offer, text_offer
from tagbrowser.gui.map.pane import MapPane
from tagbrowser.gui.people.page import PeoplePage
from tagbrowser.gui.review.review_bar import Review
from tagbrowser.gui.review.to_review import ToReview
from tagbrowser.gui.widgets import kit
from tagbrowser.gui.widgets.notices import Notices
from tagbrowser.searching.query import quote_filter

_MAX_EXAMPLES = 500


class Workspace(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__(minimumWidth=360)
        self._session = session
        self.grid = PhotoGrid(session)
        self.browser = Browser(session, self.grid)
        self.large, self.to_review = LargeView(session, self.grid), ToReview(session)
        self.review, self.problems = Review(session, self.grid), ProblemList()
        self.banner, self.notices = ModelBanner(session, main_offer), Notices(session)
        self.text_banner = ModelBanner(session, text_offer)
        self.text_banner.hide()  # until it is asked for
        self.welcome, self.people = Welcome(), PeoplePage(session)
        self.filmstrip, self.duplicates = Filmstrip(self.grid), DuplicatesBar(session, self.grid)
        self._close_up = kit.holder(kit.column((self.large, 1), self.filmstrip, spacing=0))
        self.photos = kit.pages(self.grid, self._close_up)
        self.pages = kit.pages(self.photos, self.to_review, self.people, self.welcome)
        self.pages.setCurrentWidget(self.page())
        self.filters, self.found = FilterBar(session, self.grid), ResultsBar(session, self.grid)
        bars = self.banner, self.text_banner, self.review, self.duplicates, self.filters, self.found
        self.map, self._wants_map = MapPane(session, self.grid, self.with_stacked), session.settings.get("map", False)
        self.pages.setMinimumWidth(240)  # or its widest page, though hidden, would leave the map no room
        self.split = kit.split(Qt.Orientation.Horizontal, (self.pages, 480), (self.map, 480))
        self.setLayout(kit.column(*bars, (self.problems, 1), (self.split, 1), self.notices, spacing=0))
        self.map.searched.connect(self.search)
        self.filters.searched.connect(self.search)
        self.found.searched.connect(self.search)
        self.found.weaker_toggled.connect(self.browser.toggle_weaker)
        self.filters.searched.connect(self.focus_page)
        self.filmstrip.chosen.connect(self._go_to)
        self.grid.selection_changed.connect(self._publish_selection)
        self.grid.activated.connect(self.show_large)
        self.to_review.chosen.connect(self.start_review)
        self.review.ended.connect(self.go_up)
        session.moved.connect(self._draw)
        session.highlighted.connect(self.grid.highlight)

    def page(self) -> QWidget:
        at = self._session.location
        if not at.shows_photos:
            return self.welcome if at.mode == "welcome" else self.people if at.view == PEOPLE else self.to_review
        return self.large if at.is_close_up else self.grid

    def focus_page(self) -> None:
        self.page().setFocus()

    def shows_photos(self) -> bool:
        return self._session.location.shows_photos

    def _show(self, **changes: Any) -> None:
        """Change the location and load its photos afresh. The welcome page is left only by opening a folder."""
        if (at := self._session.location).mode != "welcome":
            self._session.go(replace(replace(at, mode="grid", review=None), **changes), again=True)

    def show_view(self, view: str) -> None:
        self._show(view=view, query="", subset=None)
        self.focus_page()

    def show_folder(self, folder: str | None) -> None:
        """Show a folder. A search is kept, unless it shows a collection."""
        at = self._session.location
        self._show(folder=folder, subset=None, query="" if at.collection() else at.query)

    def show_everywhere(self, query: str) -> None:
        self._show(query=query, folder=None, view="all", subset=None)

    def show_subset(self, subset: Subset) -> None:
        self._show(query="", folder=None, view="all", subset=subset)

    def search(self, query: str) -> None:
        view = self._session.location.view
        self._show(query=query.strip(), view="all" if view in UNSEARCHABLE else view)

    def show_keyword(self, keyword: str) -> None:
        self._show(query=quote_filter("keyword", keyword), view="all")

    def show_similar(self, photo: int | None = None) -> None:
        """Search the whole library for photos like this one, or else like the selection."""
        ids = [photo] if photo else self.grid.selected_ids().tolist()
        if len(ids) > _MAX_EXAMPLES:
            self._session.show_status(f"Select at most {_MAX_EXAMPLES} photos to find more like them")
        elif ids:
            self.browser.wanted_photo = ids[0]
            self.show_everywhere(f"similar:{'+'.join(map(str, ids))}")

    def show_similar_to_file(self, path: str) -> None:
        self.show_everywhere(quote_filter("similar", path))

    def peek_at(self, photo: int) -> None:
        Peek(self._session, self.window(), photo, lambda: self.show_similar(photo)).open()

    def arrange(self, options: dict[str, Any]) -> None:
        self.browser.arrange(**options)
        self.search(self._session.location.query)

    def start_review(self, keyword: str) -> None:
        self.browser.keep_current()
        self._show(review=keyword)
        self.focus_page()

    def go_up(self) -> None:
        at = self._session.location
        if at.one_level_up() == at:
            self.notices.dismiss()
            return
        if at.mode == "grid" and at.shows_results:
            self.browser.keep_current()
        self._session.go(at.one_level_up())
        self.focus_page()

    def show_grid(self) -> None:
        if self.shows_photos():
            self._set_mode("grid")
        else:
            self.show_view("all")

    def show_large(self) -> None:
        if self.shows_photos() and len(self.grid.results.ids):
            self._set_mode("large")

    def compare(self) -> None:
        if self._session.location.shows_results and len(self.grid.results.ids) > 1:
            self._set_mode("compare")

    def _set_mode(self, mode: Mode) -> None:
        self._session.go(replace(self._session.location, mode=mode))
        self.focus_page()

    def _go_to(self, position: int) -> None:
        (self.large.swap_for if self.large.is_comparing else self.grid.go_to)(position)
        self.grid.touched.emit()

    def cull_targets(self) -> list[int]:
        """List the photos that a star, label or flag applies to: the selection, or in Compare the current photo."""
        ids = self.grid.selected_ids().tolist() if self.shows_photos() else []
        return [id_ for id_ in ids if id_ == self.grid.current] if self.large.is_comparing else ids

    def with_stacked(self, ids: list[int]) -> list[int]:
        """Add the frames under the covers among these photos, which go wherever their cover goes."""
        return ids if self.large.is_comparing else self.grid.results.unstacked(np.array(ids, np.int64)).tolist()

    def advance(self) -> None:
        if self.large.is_comparing:
            self.large.step(1)
        else:
            self.grid.advance()

    def toggle_map(self) -> None:
        self._wants_map = not self.map.isVisible()
        self._session.settings.put("map", self._wants_map)
        if self._wants_map and not self._has_room_for_map():
            self.show_grid()
        self.map.setVisible(self._wants_map and self._has_room_for_map())

    def _has_room_for_map(self) -> bool:
        return self._session.location.shows_results and not self._session.location.is_close_up

    def toggle_zoom(self) -> None:
        if not self.large.is_comparing:
            self.show_large()
        if self.page() is self.large:
            self.large.toggle_zoom()

    def _draw(self, left: Location, again: bool) -> None:
        at, had_focus = self._session.location, self.pages.isAncestorOf(self.window().focusWidget() or self)
        is_new = again or not at.has_photos_of(left)
        self.photos.setCurrentWidget(self._close_up if at.is_close_up else self.grid)
        self.pages.setCurrentWidget(self.photos if at.shows_photos else self.page())
        self.map.setVisible(self._wants_map and self._has_room_for_map())
        self.problems.set_wanted(at.shows_results and at.view == "problems")
        if is_new:
            self._fill(at, left)
        elif at.mode == "large":  # an edit must reach only the photo that can be seen
            self.grid.go_to(self.grid.position or 0)
            self.grid.touched.emit()
        elif at.mode == "compare":
            self.large.start_comparing()
        self._publish_selection()
        if had_focus:
            self.focus_page()

    def _fill(self, at: Location, left: Location) -> None:
        self.review.stop()
        if at.shows_results:
            self.browser.wanted_photo = self._session.history.now.photo or self.browser.wanted_photo
            self.browser.refresh(at_once=left.mode == "welcome" or self._session.is_reading)
            return
        self.browser.suspend()
        if at.review is not None:
            self.review.start(at.review)
        elif at.view == TO_REVIEW:
            self.to_review.start_over()
        elif at.view == PEOPLE:
            self.people.start_over()

    def _publish_selection(self) -> None:
        ids = self.grid.results.unstacked(self.grid.selected_ids())
        self._session.select(*((ids, self.grid.current) if self.shows_photos() else (ids[:0], None)))
