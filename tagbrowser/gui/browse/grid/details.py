"""Records and estimates for the tiles on screen, fetched off the GUI thread."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal

from tagbrowser.gui.app.session import Session
from tagbrowser.gui.widgets.kit import delayed
from tagbrowser.records import Estimate, Photo, Results

_MAX_CACHED = 3000


class Details(QObject):
    """A cache of records and estimates. After a change, the old ones stay on screen until the new ones arrive."""

    arrived = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.photos: dict[int, Photo] = {}
        self.estimates: dict[int, Estimate] = {}
        self._results: Results | None = None  # None: no estimates are wanted
        self._wanted: Sequence[int] = ()
        self._visible: Sequence[int] = ()
        self._fresh_photos: set[int] = set()
        self._fresh_estimates: set[int] = set()
        # Estimates cost much more, so they wait for scrolling and typing to pause.
        self._estimate_soon = delayed(150, self._estimate, self)
        session.keywords_changed.connect(self._invalidate)
        session.photos_changed.connect(self._invalidate)

    def estimate_for(self, results: Results | None) -> None:
        self._results, self.estimates = results, {}
        self._fresh_estimates.clear()
        self._estimate_soon.start()

    def request(self, visible: Sequence[int], nearby: Sequence[int]) -> None:
        if visible != self._visible:
            self._visible, self._wanted = visible, [*visible, *nearby]
            self._fetch()

    def _invalidate(self) -> None:
        self._fresh_photos.clear()
        self._fresh_estimates.clear()
        self._fetch()

    def _fetch(self) -> None:
        if needed := [id_ for id_ in self._wanted if id_ not in self._fresh_photos]:
            self._session.look_up(self._session.library.photos, needed, then=self._store_photos, key=self)
        self._session.lanes["background"].cancel(self)
        self._estimate_soon.start()

    def _store_photos(self, photos: list[Photo]) -> None:
        if len(self.photos) > _MAX_CACHED:
            self.photos = {id_: self.photos[id_] for id_ in self._wanted if id_ in self.photos}
            self.estimates = {id_: self.estimates[id_] for id_ in self._wanted if id_ in self.estimates}
            self._fresh_photos &= self.photos.keys()
            self._fresh_estimates &= self.estimates.keys()
        self.photos |= {photo.id: photo for photo in photos}
        self._fresh_photos.update(photo.id for photo in photos)
        self.arrived.emit()

    def _estimate(self) -> None:
        needed, results = [id_ for id_ in self._visible if id_ not in self._fresh_estimates], self._results
        if needed and results is not None:
            work = partial(self._session.library.estimates, needed, results)
            self._session.lanes["background"].submit(work, self._store_estimates, key=self)

    def _store_estimates(self, estimates: dict[int, Estimate]) -> None:
        self.estimates |= estimates
        self._fresh_estimates.update(estimates)
        self.arrived.emit()
