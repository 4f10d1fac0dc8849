"""The side panel. Its parts keep their places whatever they hold, so that nothing moves under the pointer."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from tagbrowser.core import keywords
from tagbrowser.core.formatting import counted
from tagbrowser.errors import InputError
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse.grid.tiles import guessed_keywords
from tagbrowser.gui.browse.grid.view import PhotoGrid
from tagbrowser.gui.panel import contents, preview
from tagbrowser.gui.panel.about import DESCRIBED, About
from tagbrowser.gui.panel.chips import Chip, ChipList
from tagbrowser.gui.panel.offers import Offers
from tagbrowser.gui.panel.photo_text import CurrentText, TextRow
from tagbrowser.gui.panel.suggestions import NUMBERED
from tagbrowser.gui.widgets import kit, wording
from tagbrowser.gui.widgets.completion import Completions
from tagbrowser.gui.widgets.keyword_entry import KeywordEntry
from tagbrowser.progress import Job
from tagbrowser.records import Estimate, Photo
from tagbrowser.suggesting.priors import LONGEST

_ROOM_ABOVE = 470  # pixels for the preview, the facts and the keywords
_MAX_DESCRIBED = 20_000  # beyond that, only the dialog looks at what they have in common
_ORIGINS = {"file": "Read from the file", "typed": "Typed by you", "accepted": "A suggestion that you accepted"}
_OVERRULED = (
    "In the photo’s file, but its sidecar or a newer field leaves it out.\n"
    "Click or Enter takes it; × or Delete drops it. Until then, saving leaves it where it is."
)
_ESTIMATED = "Not recorded: estimated, and never saved.\nAccept the suggestion below to make it a keyword."


class SidePanel(QWidget):
    finished_typing = Signal()

    def __init__(self, session: Session, grid: PhotoGrid, text: CurrentText) -> None:
        super().__init__(minimumWidth=290, minimumHeight=480)  # its parts give way as it shrinks
        self._session, self._grid = session, grid
        self._photo: Photo | None = None
        self._estimate: Estimate | None = None
        self._order: Sequence[str] = ()
        self.about, self.keywords = About(session), ChipList("Keywords")
        self.keywords.setAccessibleDescription("Delete takes a keyword off the selected photos.")
        self.keywords.setMinimumHeight(self.keywords.lines_high(2))
        self.heading = kit.label("Keywords", "heading")
        self.entry = KeywordEntry("Add keywords", Completions())
        self.offers, self.text = Offers(session), TextRow(text)
        picture = self._picture = preview.Preview(session, grid.images)
        for part in (picture, self.keywords, self.offers):
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        parts = (picture, 7), self.about, self.text, self.heading, (self.keywords, 3), self.entry, (self.offers, 11)
        self.setLayout(kit.column(*parts, margin=10))
        self.entry.entered.connect(self._add_typed)
        self.entry.dismissed.connect(self._leave_entry)
        self.keywords.removed.connect(lambda word: session.edit(session.library.remove, self._ids(), [word]))
        self.keywords.taken.connect(lambda word: session.edit(session.library.add, self._ids(), [word]))
        session.selection_changed.connect(self._start_over)
        session.method_changed.connect(self._start_over)
        session.keywords_changed.connect(self._load)
        session.photos_changed.connect(self._load)
        self._start_over()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Share out the height. On a small screen, suggestions get it before the preview and the exposure."""
        self.about.chips.setFixedHeight(self.about.chips.lines_high(1 if self.height() < 680 else 2))
        room = max(self.height() - _ROOM_ABOVE, self.offers.height_for(NUMBERED)) if self.height() > 600 else 160
        self.offers.setMinimumHeight(min(self.offers.height_for(LONGEST), room))

    def focus_keywords(self) -> None:
        self.keywords.setFocus()
        self.keywords.setCurrentRow(0)
        self._session.show_status("Choose a keyword with the arrows, and press Delete. Esc goes back to the photos.")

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
        self.heading.setText("Keywords")
        self.keywords.show_chips([])
        self._load()

    def _load(self) -> None:
        session, ids, lanes = self._session, self._session.selection, self._session.lanes
        library, tiles = session.library, self._grid.selected_ids()
        session.cancel(self, self.about)
        if len(ids) > 1:
            lanes["counts"].submit(lambda job: contents.keyword_counts(library, ids), self._show_counts, key=self)
        if len(ids) and len(tiles) == 1:
            # The record first, since the rest may have to wait for the suggester.
            session.look_up(library.photos, tiles, then=self._show_photo, key=self)
        elif 0 < len(ids) <= _MAX_DESCRIBED:
            lanes["counts"].submit(
                lambda job: (library.common_fields(ids, DESCRIBED), library.acceptable(ids)),
                lambda answer: self.about.show_several(*answer),
                key=self.about,
            )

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
            # Ranked once for each selection: after that, a new keyword goes last.
            self._order, self._estimate = self._order or answer[0], answer[1]
            self._show_chips()

        self._session.lanes["suggestions"].submit(work, done, key=self, failed=lambda error: None)

    def _show_chips(self) -> None:
        if (photo := self._photo) is None:
            return
        self.about.show_photo(photo, self._estimate, len(self._session.selection))
        if len(self._session.selection) > 1:
            return
        rank = {keyword: at for at, keyword in enumerate(self._order)}
        chips = [
            Chip(keywords.leaf(word), "keyword", word, f"{wording.path_of(word)}\n{_ORIGINS[photo.keywords[word]]}")
            for word in sorted(photo.keywords, key=lambda word: rank.get(word, len(rank)))
        ]
        guessed = guessed_keywords(photo, self._estimate)
        guesses = [Chip(keywords.leaf(word), "estimate", word, _ESTIMATED) for word in guessed]
        heading = "Keywords, most relevant first" if len(chips) > 1 else "Keywords"
        self.heading.setText(heading if chips else "No keywords yet")
        chips += [
            Chip(f"+ {keywords.leaf(word)} (in the file)", "overruled", word, f"{wording.path_of(word)}\n{_OVERRULED}")
            for word in photo.overruled
        ]
        self.keywords.show_chips(chips + guesses)
        if self.keywords.hasFocus() and not chips:
            self.finished_typing.emit()

    def _show_counts(self, counts: dict[str, int]) -> None:
        total = len(self._session.selection)
        self.heading.setText("Keywords" if counts else "No keywords yet")
        self.keywords.show_chips(
            [
                Chip(f"{keywords.leaf(word)}, {count:,} of {total:,}", "keyword", word, wording.path_of(word))
                for word, count in counts.items()
            ]
        )
