"""Pictures for one widget: loaded off the GUI thread at the size shown, most wanted first, bounded in bytes."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from PIL.Image import Image
from PySide6.QtCore import QObject, QSize, Qt, Signal
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QWidget

from tagbrowser.errors import MediaError
from tagbrowser.gui.app.session import Session
from tagbrowser.library import Library
from tagbrowser.media.decode import decode
from tagbrowser.progress import Job
from tagbrowser.records import Photo

_ENTRY_BYTES = 1000


@dataclass(frozen=True)
class _Entry:
    pixmap: QPixmap  # null if there is no picture
    box: QSize | None
    fingerprint: str
    failure: str
    era: int

    @property
    def cost(self) -> int:
        return 4 * self.pixmap.width() * self.pixmap.height() + _ENTRY_BYTES


def _for_qt(picture: Image) -> QImage:
    pixels = picture.tobytes()
    image = QImage(pixels, *picture.size, 3 * picture.width, QImage.Format.Format_RGB888)
    return image.convertToFormat(QImage.Format.Format_RGB32)


def example_thumbnail(library: Library, ids: Sequence[int], path: str) -> QImage:
    """Of the first of these photos, or else of a file."""
    found = library.photos(ids[:1])
    return QImage.fromData(library.thumbnail(found[0])) if found else _for_qt(decode(path, 128))


def _load(library: Library, photo: Photo, box: QSize | None, original: bool) -> tuple[QImage, str]:
    """The best that can be had, and why it is not what was asked for."""
    image, failure = QImage(), ""
    if original:
        try:
            image = _for_qt(library.picture(photo, None if box is None else max(box.width(), box.height())))
        except MediaError as error:
            failure = "This photo is offline." if photo.offline else str(error)
    if image.isNull():
        try:
            image = QImage.fromData(library.thumbnail(photo))
        except MediaError as error:
            return image, failure or str(error)
    if box is not None:
        image = image.scaled(box, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation)
    return image, failure


class Images(QObject):
    arrived = Signal()

    def __init__(self, session: Session, owner: QWidget, megabytes: int, originals: bool = False) -> None:
        super().__init__(owner)
        self._library, self._owner, self._originals = session.library, owner, originals
        self._lane = session.lanes["pictures" if originals else "thumbnails"]
        self._budget, self._used = megabytes * 1_000_000, 0
        self._entries: OrderedDict[int, _Entry] = OrderedDict()
        self._asked: tuple[Sequence[int], QSize | None] | None = None
        self._era = 0
        self._is_closed = False
        session.photos_changed.connect(self._doubt)
        self.arrived.connect(owner.update)

    def get(self, photo: int) -> QPixmap | None:
        """Whatever size there is."""
        entry = self._entries.get(photo)
        return None if entry is None or entry.pixmap.isNull() else entry.pixmap

    def has(self, photo: int) -> bool:
        """Whether it has arrived, or failed."""
        return photo in self._entries

    def failure(self, photo: int) -> str:
        return self._entries[photo].failure if photo in self._entries else ""

    def want(self, ids: Sequence[int], box: QSize | None) -> None:
        """Replaces what was wanted before. `box` is in the owner's points; None is full size."""
        box = None if box is None else box * self._owner.devicePixelRatioF()
        if (ids, box) == self._asked or self._is_closed:
            return
        self._asked = (ids, box)
        held = {id_: self._entries[id_] for id_ in ids if id_ in self._entries}
        for id_ in reversed(held):
            self._entries.move_to_end(id_)
        sized = {id_: entry for id_, entry in held.items() if entry.box == box}
        needed = [id_ for id_ in ids if id_ not in sized or sized[id_].era != self._era]
        sound = {id_: entry.fingerprint for id_, entry in sized.items() if not entry.failure}
        if needed:
            self._lane.submit(partial(self._fetch, needed, sound, box, self._era), key=self)
        else:
            self._lane.cancel(self)

    def clear(self) -> None:
        self._lane.cancel(self)
        self._entries.clear()
        self._used, self._asked = 0, None

    def close(self) -> None:
        """Call this before the owner is deleted."""
        self._is_closed = True
        self._lane.cancel(self)

    def _doubt(self) -> None:
        """A photo may have been edited, or its drive plugged in."""
        self._era += 1
        self._asked = None
        self.arrived.emit()

    def _fetch(self, ids: list[int], sound: dict[int, str], box: QSize | None, era: int, job: Job) -> None:
        for photo in self._library.photos(ids):
            job.check()
            if sound.get(photo.id) != photo.fingerprint:
                image, failure = _load(self._library, photo, box, self._originals)
                self._lane.post(partial(self._store, photo, image, failure, box, era))

    def _store(self, photo: Photo, image: QImage, failure: str, box: QSize | None, era: int) -> None:
        if self._is_closed:
            return
        if old := self._entries.pop(photo.id, None):
            self._used -= old.cost
        entry = self._entries[photo.id] = _Entry(QPixmap.fromImage(image), box, photo.fingerprint, failure, era)
        self._used += entry.cost
        wanted = self._asked[0] if self._asked else (photo.id,)
        while self._used > self._budget:
            oldest = next((id_ for id_ in self._entries if id_ not in wanted), None)
            if oldest is None:
                break
            self._used -= self._entries.pop(oldest).cost
        self.arrived.emit()
