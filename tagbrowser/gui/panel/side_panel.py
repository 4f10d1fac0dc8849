"""The side panel. Its parts keep their places whatever they hold, so that nothing moves under the pointer."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QTabBar, QWidget

from tagbrowser.core import keywords
from tagbrowser.core.formatting import counted
from tagbrowser.errors import InputError
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse.grid.view import PhotoGrid
from tagbrowser.gui.panel import contents, preview
from tagbrowser.gui.panel.about import DESCRIBED, About
from tagbrowser.gui.panel.describe import Describe
from tagbrowser.gui.panel.offers import Offers
from tagbrowser.gui.panel.own_keywords import OwnKeywords
from tagbrowser.gui.panel.photo_text import CurrentText, TextRow
from tagbrowser.gui.widgets import kit
from tagbrowser.gui.widgets.completion import Completions
from tagbrowser.gui.widgets.keyword_entry import KeywordEntry
from tagbrowser.progress import Job
from tagbrowser.records import Estimate, Photo, Shortfall, WrongClock
from tagbrowser.suggesting.priors import LONGEST

_LOWER_SHARE = 0.53  # of the height, for the suggestions or the description
_PREVIEW_WIDTH = 116
_MAX_DESCRIBED = 20_000  # beyond that, only Describe looks at what they have in common


class SidePanel(QWidget):
    finished_typing = Signal()

    def __init__(self, session: Session, grid: PhotoGrid, text: CurrentText) -> None:
        super().__init__(minimumWidth=290, minimumHeight=480)  # its parts give way as it shrinks
        self._session, self._grid = session, grid
        self._photo: Photo | None = None
        self._estimate: Estimate | None = None
        self._order: Sequence[str] = ()
        self._stays_on_describe = False
        self.about, self.own, self.text = About(session), OwnKeywords(session), TextRow(text)
        self.keywords, self.entry = self.own.chips, KeywordEntry("Add keywords", Completions())
        self.offers, self.describe = Offers(session), Describe(session)
        self.tabs, self._pages = (
            QTabBar(drawBase=False, expanding=False, usesScrollButtons=False),
            kit.pages(self.offers, self.describe),
        )
        self.tabs.setProperty("flat", True)
        self.tabs.setAccessibleName("Suggestions or description")
        for title in ("Suggestions", "Describe"):
            self.tabs.addTab(title)
        self._picture = preview.Preview(session, grid.images)
        self._picture.setFixedWidth(_PREVIEW_WIDTH)
        self._pages.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.keywords.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        top, header = kit.row(self._picture, (self.about, 1)), kit.row(self.tabs, 1, self.offers.hint)
        self.setLayout(kit.column(top, self.text, (self.own, 1), self.entry, header, self._pages, margin=10))
        self.entry.entered.connect(self._add_typed)
        self.entry.dismissed.connect(self._leave_entry)
        self.tabs.currentChanged.connect(self._pages.setCurrentIndex)
        self.tabs.currentChanged.connect(lambda at: self.offers.hint.setVisible(at == 0))
        self.tabs.tabBarClicked.connect(lambda at: setattr(self, "_stays_on_describe", at == 1))
        self.describe.left.connect(self._leave_describe)
        session.selection_changed.connect(self._start_over)
        session.method_changed.connect(self._start_over)
        session.keywords_changed.connect(self._load)
        session.photos_changed.connect(self._load)
        self._start_over()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Share out the height. The keywords get what the suggestions leave."""
        is_low = self.height() < 680
        self.about.chips.setFixedHeight(self.about.chips.lines_high(1 if is_low else 2))
        share = round(self.height() * (_LOWER_SHARE - 0.08 * is_low))
        self._pages.setFixedHeight(min(self.offers.height_for(LONGEST), share))

    def show_suggestions(self) -> None:
        self._stays_on_describe = False
        self.tabs.setCurrentIndex(0)

    def start_describing(self) -> None:
        self.tabs.setCurrentIndex(1)
        self.describe.start_typing()

    def _leave_describe(self) -> None:
        self.finished_typing.emit()
        if not self._stays_on_describe:
            self.tabs.setCurrentIndex(0)

    def focus_keywords(self) -> None:
        self.keywords.setFocus()
        self.keywords.setCurrentRow(0)
        self._session.show_status(
            "The arrows choose a keyword. Delete takes it off, Enter pins it first, Ctrl and an arrow move it. "
            "Esc goes back."
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.finished_typing.emit()
        else:
            super().keyPressEvent(event)

    def _ids(self) -> list[int]:
        return self._session.selection.tolist()

    def _add_typed(self) -> None:
        try:
            words = keywords.parse_typed(self.entry.text())
        except InputError as error:
            self._session.notify(str(error), "typing")
            return
        if words and not len(self._session.selection):
            self._session.notify("Select the photos for these keywords first.", "typing")
            return
        self._session.withdraw("typing")
        if words:
            self._session.edit(self._session.library.add, self._ids(), words)
        self._leave_entry()

    def _leave_entry(self) -> None:
        self.entry.clear()
        self.finished_typing.emit()

    def _start_over(self) -> None:
        count = len(self._session.selection)
        self._photo, self._estimate, self._order = None, None, ()
        # The current photo need not be selected, and the panel must show one that its keywords are about.
        ids, current = self._session.selection, self._session.current
        self._picture.show_photo(None if not count else current if current in ids else int(ids[0]))
        self.entry.setPlaceholderText(f"Add keywords to {counted(count)}" if count > 1 else "Add keywords")
        self.about.start_over(count)
        self.own.start_over()
        self._load()

    def _load(self) -> None:
        session, ids, lanes = self._session, self._session.selection, self._session.lanes
        library, tiles = session.library, self._grid.selected_ids()
        session.cancel(self, self.about, self.own)
        if len(ids) > 1:
            lanes["counts"].submit(lambda job: contents.keyword_counts(library, ids), self.own.show_counts, key=self)
        if len(ids) and len(tiles) == 1:
            lanes["counts"].submit(lambda job: self._state_of(int(tiles[0])), self._show_state, key=self.own)
            # The record first, since the rest may have to wait for the suggester.
            session.look_up(library.photos, tiles, then=self._show_photo, key=self)
        elif 0 < len(ids) <= _MAX_DESCRIBED:
            lanes["counts"].submit(
                lambda job: (library.common_fields(ids, [*DESCRIBED, "done"]), library.acceptable(ids)),
                lambda answer: self._show_several(*answer),
                key=self.about,
            )

    def _state_of(self, photo: int) -> tuple[bool, Shortfall | None]:
        library = self._session.library
        return bool(library.common_fields([photo], ["done"])["done"]), library.review.shortfall(photo)

    def _show_state(self, state: tuple[bool, Shortfall | None]) -> None:
        self.own.show_state(*state)

    def _show_several(self, common: dict[str, str | None], acceptable: dict[int, dict[str, str]]) -> None:
        self.own.show_state(bool(common.pop("done")), None)
        self.about.show_several(common, acceptable)

    def _show_photo(self, found: list[Photo]) -> None:
        if not found:
            return
        photo = self._photo = found[0]
        self._show_chips()
        library, options, results = self._session.library, self._session.suggest_options, self._grid.results

        def work(job: Job) -> tuple[list[str], Estimate | None]:
            order = contents.by_relevance(library, photo.id, options, job)
            return order, library.estimates([photo.id], results, job).get(photo.id)

        def done(answer: tuple[list[str], Estimate | None]) -> None:
            is_in_use = self._order and (self.keywords.underMouse() or self.keywords.hasFocus())
            self._order, self._estimate = self._order if is_in_use else answer[0], answer[1]
            self._show_chips()

        self._session.lanes["suggestions"].submit(work, done, key=self, failed=lambda error: None)
        self._session.lanes["background"].submit(partial(library.clocks.wrong, [photo.id]), self._show_clocks, key=self)

    def _show_clocks(self, found: list[WrongClock]) -> None:
        if found or self.about.wrong_clocks:
            self.about.wrong_clocks = found
            self._show_chips()

    def _show_chips(self) -> None:
        if (photo := self._photo) is None:
            return
        self.about.show_photo(photo, self._estimate, len(self._session.selection))
        if len(self._session.selection) > 1:
            return
        self.own.show_photo(photo, self._order, self._estimate)
        if self.keywords.hasFocus() and not self.keywords.chips:
            self.finished_typing.emit()
