"""A cache of single frames of videos: the one under the pointer, and the moment that a search found."""

from functools import partial

from PySide6.QtCore import QObject, QSize
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QWidget

from tagbrowser.gui.app.session import Session
from tagbrowser.gui.jobs import pixels
from tagbrowser.gui.jobs.images import pixmap_of
from tagbrowser.records import Photo

_Key = tuple[str, float, pixels.Box]  # a fingerprint, a second and a size


class VideoFrames(QObject):
    """Loads one frame at a time, the last that was asked for, so that it keeps up with the pointer."""

    def __init__(self, session: Session, owner: QWidget, most: int) -> None:
        super().__init__(owner)
        self._session, self._owner, self._most = session, owner, most
        self._loaded: dict[_Key, QPixmap] = {}
        self._is_loading = False

    def get(self, photo: Photo, at: float, size: QSize) -> QPixmap | None:
        """Return a frame, or until it is loaded the video's latest. The owner is repainted then, and asks again."""
        size = size * self._owner.devicePixelRatioF()
        key = photo.fingerprint, at, (size.width(), size.height())
        if key in self._loaded:
            self._loaded[key] = self._loaded.pop(key)
        elif not self._is_loading:
            self._is_loading, library = True, self._session.library
            self._session.lanes["disk"].submit(
                lambda job: pixels.of_frame(library, photo, at, key[2]),
                partial(self._store, key),
                key=self,
                failed=lambda error: self._store(key, pixels.Pixels()),  # the thumbnail stays
            )
        latest = next((each for (which, *_), each in reversed(self._loaded.items()) if which == key[0]), None)
        return None if latest is None or latest.isNull() else latest

    def _store(self, key: _Key, made: pixels.Pixels) -> None:
        self._loaded[key], self._is_loading = pixmap_of(made), False
        if len(self._loaded) > self._most:
            del self._loaded[next(iter(self._loaded))]
        self._owner.update()
