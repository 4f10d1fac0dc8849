"""A widget's cache of pictures, which are loaded in a lane at the size shown."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, QSize, Signal
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from tagbrowser.gui.app.session import Session
from tagbrowser.gui.jobs import pixels
from tagbrowser.progress import Job
from tagbrowser.records import Photo

_ENTRY_BYTES = 1000


@dataclass(frozen=True)
class _Entry:
    pixmap: QPixmap  # null if there is no picture
    box: pixels.Box | None
    fingerprint: str
    failure: str
    generation: int

    @property
    def cost(self) -> int:
        return 4 * self.pixmap.width() * self.pixmap.height() + _ENTRY_BYTES


def pixmap_of(made: pixels.Pixels) -> QPixmap:
    """Wrap pixels in a pixmap without copying them. PySide keeps the bytes alive for as long as Qt needs them."""
    return QPixmap.fromImage(QImage(made.bgra, made.width, made.height, QImage.Format.Format_RGB32))


class ImageCache(QObject):
    arrived = Signal()

    def __init__(self, session: Session, owner: QWidget, megabytes: int, originals: bool = False) -> None:
        super().__init__(owner)
        self._library, self._owner, self._originals = session.library, owner, originals
        self._lane = session.lanes["disk" if originals else "thumbnails"]
        self._budget, self._used = megabytes * 1_000_000, 0
        self._entries: OrderedDict[int, _Entry] = OrderedDict()
        self._requested: tuple[Sequence[int], pixels.Box | None] | None = None
        self._generation = 0
        session.photos_changed.connect(self._invalidate)
        self.arrived.connect(owner.update)

    def get(self, photo: int) -> QPixmap | None:
        """Return a photo's picture at whatever size it was loaded, or None."""
        entry = self._entries.get(photo)
        return None if entry is None or entry.pixmap.isNull() else entry.pixmap

    def has(self, photo: int) -> bool:
        """Tell whether loading a photo has ended, with or without a picture."""
        return photo in self._entries

    def failure(self, photo: int) -> str:
        return self._entries[photo].failure if photo in self._entries else ""

    def request(self, ids: Sequence[int], size: QSize | None) -> None:
        """Load these photos in order, in place of any earlier request. `size` is in points; None is full size."""
        size = None if size is None else size * self._owner.devicePixelRatioF()
        box = None if size is None else (size.width(), size.height())
        if (ids, box) == self._requested:
            return
        self._requested = (ids, box)
        cached = {id_: self._entries[id_] for id_ in ids if id_ in self._entries}
        for id_ in reversed(cached):
            self._entries.move_to_end(id_)
        sized = {id_: entry for id_, entry in cached.items() if entry.box == box}
        needed = [id_ for id_ in ids if id_ not in sized or sized[id_].generation != self._generation]
        loaded = {id_: entry.fingerprint for id_, entry in sized.items() if not entry.failure}
        if needed:
            self._lane.submit(partial(self._fetch, needed, loaded, box, self._generation), key=self)
        else:
            self._lane.cancel(self)

    def clear(self) -> None:
        self._lane.cancel(self)
        self._entries.clear()
        self._used, self._requested = 0, None

    def _invalidate(self) -> None:
        """Have every picture checked again, since a photo may have been edited or its drive plugged in."""
        self._generation += 1
        self._requested = None
        self.arrived.emit()

    def _fetch(self, ids: list[int], loaded: dict[int, str], box: pixels.Box | None, generation: int, job: Job) -> None:
        for photo in self._library.photos(ids):
            job.check()
            if loaded.get(photo.id) != photo.fingerprint:
                made, failure = pixels.of_photo(self._library, photo, box, self._originals)
                self._lane.post(partial(self._store, photo, made, failure, box, generation))

    def _store(self, photo: Photo, made: pixels.Pixels, failure: str, box: pixels.Box | None, generation: int) -> None:
        if not isValid(self):  # its dialog has closed
            return
        if old := self._entries.pop(photo.id, None):
            self._used -= old.cost
        entry = self._entries[photo.id] = _Entry(pixmap_of(made), box, photo.fingerprint, failure, generation)
        self._used += entry.cost
        wanted = self._requested[0] if self._requested else (photo.id,)
        while self._used > self._budget:
            oldest = next((id_ for id_ in self._entries if id_ not in wanted), None)
            if oldest is None:
                break
            self._used -= self._entries.pop(oldest).cost
        self.arrived.emit()
