"""The middle of the window: which page it shows, and how the user gets from one to another."""

from typing import Any, cast

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from tagbrowser.gui import widgets
from tagbrowser.gui.browser import Browser
from tagbrowser.gui.dialogs.peek import Peek
from tagbrowser.gui.grid.view import PhotoGrid
from tagbrowser.gui.large_view import LargeView
from tagbrowser.gui.model_banner import ModelBanner
from tagbrowser.gui.notices import Notices
from tagbrowser.gui.problems import ProblemList
from tagbrowser.gui.review import Review
from tagbrowser.gui.session import Notice, Session
from tagbrowser.gui.to_review import ToReview
from tagbrowser.gui.welcome import Welcome
from tagbrowser.records import Scope
from tagbrowser.searching.query import quote_filter


class Workspace(QWidget):
    moved = Signal()  # to another folder, view or page

    def __init__(self, session: Session) -> None:
        super().__init__(minimumWidth=360)
        self._session = session
        self.view = "all"
        self.grid = PhotoGrid(session)
        self.browser = Browser(session, self.grid)
        self.large, self.to_review = LargeView(session, self.grid), ToReview(session)
        self.review, self.problems = Review(session, self.grid), ProblemList()
        self.banner, self.notices = ModelBanner(session), Notices(session)
        self.welcome = Welcome()
        self.photos, self.pages = QStackedWidget(), QStackedWidget()
        for page in (self.grid, self.large):
            self.photos.addWidget(page)
        for holder in (self.photos, self.to_review, self.welcome):
            self.pages.addWidget(holder)
        self.setLayout(
            widgets.column(self.banner, self.review, (self.problems, 1), (self.pages, 1), self.notices, spacing=0)
        )
        self.grid.selection_changed.connect(self._publish_selection)
        self.grid.activated.connect(self.show_large)
        self.to_review.chosen.connect(self.start_review)
        self.review.ended.connect(self.go_back)
        session.highlighted.connect(self.grid.highlight)

    def page(self) -> QWidget:
        return (self.photos if self.shows_photos() else self.pages).currentWidget() or self

    def focus_page(self) -> None:
        self.page().setFocus()

    def shows_photos(self) -> bool:
        return self.pages.currentWidget() is self.photos

    def show_welcome(self) -> None:
        self._turn_to(self.welcome)

    def show_place(self, folder: str | None, view: str, at_once: bool = False) -> None:
        if self.page() is self.welcome and not at_once:
            return
        self.view = view
        self._session.scope = Scope(folder, cast(Any, "all" if view == "review" else view))
        self.review.stop()
        self.problems.set_wanted(view == "problems")
        if view == "review":
            self.browser.suspend()
            self._session.noticed.emit(Notice("", "results"))
            self._turn_to(self.to_review)
            self.to_review.start_over()
        else:
            self._turn_to(self.grid)
            self.browser.refresh(at_once)

    def show_view(self, view: str) -> None:
        self.browser.query = ""
        self.show_place(self._session.scope.folder, view)
        self.focus_page()

    def show_folder(self, folder: str | None) -> None:
        self.show_place(folder, self.view)

    def search(self, query: str) -> None:
        self.browser.query = query.strip()
        self.show_place(self._session.scope.folder, "all" if self.view == "review" else self.view)

    def show_keyword(self, keyword: str) -> None:
        self.browser.query = quote_filter("keyword", keyword)
        self.show_place(self._session.scope.folder, "all")

    def show_similar(self, photo: int | None = None) -> None:
        """In the whole library, since that is where similar photos come from."""
        self.browser.wanted_photo = photo or self._session.current
        self.browser.query = f"similar:{self.browser.wanted_photo}"
        self.show_place(None, "all")

    def peek_at(self, photo: int) -> None:
        for record in self._session.library.photos([photo]):
            Peek(self._session, self.window(), record, lambda: self.show_similar(photo)).open()

    def arrange(self, options: dict[str, Any]) -> None:
        self.browser.arrange(**options)
        self.search(self.browser.query)

    def start_review(self, keyword: str) -> None:
        if self.page() is self.welcome:
            return
        self.browser.keep_current()
        self.browser.suspend()
        self._session.noticed.emit(Notice("", "results"))
        self.problems.set_wanted(False)
        self.review.start(keyword)
        self.show_grid()

    def go_back(self) -> None:
        """Out of the large view, then out of a review, then out of a search."""
        if self.page() is self.large:
            self.show_grid()
        elif self.review.keyword is not None:
            self.show_place(self._session.scope.folder, self.view)
            self.focus_page()
        elif self.browser.query:
            self.browser.keep_current()
            self.search("")
        else:
            self.notices.dismiss()

    def show_grid(self) -> None:
        if self.view == "review" and self.review.keyword is None:
            self.show_view("all")
        if self.page() is not self.welcome:
            self._turn_to(self.grid)
        self.focus_page()

    def show_large(self) -> None:
        if self.shows_photos() and len(self.grid.results.ids):
            self._turn_to(self.large)
            # An edit must reach only the photo that can be seen.
            self.grid.go_to(self.grid.position or 0)
            self.grid.touched.emit()
            self.focus_page()

    def toggle_zoom(self) -> None:
        self.show_large()
        if self.page() is self.large:
            self.large.toggle_zoom()

    def _turn_to(self, page: QWidget) -> None:
        self.photos.setCurrentWidget(self.large if page is self.large else self.grid)
        self.pages.setCurrentWidget(self.photos if page in (self.grid, self.large) else page)
        self._publish_selection()
        self.moved.emit()

    def _publish_selection(self) -> None:
        ids = self.grid.selected_ids()
        self._session.select(*((ids, self.grid.current) if self.shows_photos() else (ids[:0], None)))
