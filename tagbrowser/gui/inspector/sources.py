"""The page that shows, for each estimate on the selected photo, the photos that it came from."""

from PySide6.QtCore import QSize, Signal
from PySide6.QtWidgets import QListWidget

from tagbrowser.core import formatting, keywords
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse.grid.view import PhotoGrid
from tagbrowser.gui.inspector.page import Page
from tagbrowser.gui.widgets import drawing, kit
from tagbrowser.gui.widgets.strip import PhotoStrip
from tagbrowser.library import Library
from tagbrowser.progress import Job
from tagbrowser.records import Estimate, Results

# An estimate in words, and each photo behind it with what that one records.
Source = tuple[str, dict[int, str]]


def sources(library: Library, photo: int, results: Results, job: Job) -> list[Source]:
    estimate = library.estimates([photo], results, job).get(photo, Estimate())
    found: list[Source] = []
    for word in estimate.keywords:
        photos = [other.id for other in library.photos(estimate.keywords_from) if word in other.keywords]
        found.append((keywords.leaf(word), dict.fromkeys(photos, keywords.leaf(word))))
    for field, guess in estimate.exposure.items():
        values = {other.id: getattr(other.facts.exposure, field) for other in library.photos(estimate.exposure_from)}
        settings = {id_: formatting.setting(field, value) for id_, value in values.items() if value}
        found.append((formatting.setting_range(field, guess), settings))
    return found


class Sources(Page):
    activated = Signal(int)

    def __init__(self, session: Session, grid: PhotoGrid) -> None:
        super().__init__(session, "Estimates")
        self._grid = grid
        self._sources: list[Source] = []
        self.estimates = QListWidget()
        self.estimates.setAccessibleName("Estimates")
        self.estimates.setMaximumWidth(200)
        self.strip = PhotoStrip(session, "The photos that it came from", QSize(110, 82), captioned=True)
        photos = kit.holder(kit.column(self.note, self.strip, 1))
        self.setLayout(kit.row(self.estimates, (photos, 1), margin=6))
        self.estimates.currentRowChanged.connect(self._show_one)
        self.strip.activated.connect(self.activated)
        for signal in (session.selection_changed, session.keywords_changed, grid.results_changed):
            signal.connect(self.reload)

    def load(self) -> None:
        photo, results = self.session.current, self._grid.results
        self._show([])
        self.note.setText("Select a photo.")
        if photo is not None:
            self.ask(lambda job: sources(self.session.library, photo, results, job), self._show)

    def _show(self, found: list[Source]) -> None:
        self.estimates.clear()
        self._sources = found
        self.estimates.addItems([drawing.estimated(words) for words, _ in found])
        self.estimates.setCurrentRow(0)
        if not found:
            self.strip.show_photos([])
            self.note.setText("Nothing is estimated for this photo: it lacks nothing, or there is nothing to go on.")

    def _show_one(self, row: int) -> None:
        if row >= 0:
            photos = self._sources[row][1]
            self.strip.show_photos(list(photos), list(photos.values()))
            alone = "It comes from the picture itself, or the library as a whole, not from particular photos."
            self.note.setText("It came from these photos, shown with what they record." if photos else alone)
