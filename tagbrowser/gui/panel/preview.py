"""A widget that shows one photo."""

from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from tagbrowser.gui.app.session import Session
from tagbrowser.gui.jobs.images import ImageCache
from tagbrowser.gui.widgets import drawing, theme


class Preview(QWidget):
    def __init__(self, session: Session, thumbnails: ImageCache | None = None) -> None:
        """Make the preview. It draws from `thumbnails` until the full picture has loaded."""
        super().__init__()
        self.setAccessibleName("Preview")
        self.setMinimumHeight(60)
        self.images = ImageCache(session, self, megabytes=4, originals=True)
        self._thumbnails = thumbnails or self.images
        self._photo: int | None = None

    def show_photo(self, photo: int | None) -> None:
        self._photo = photo
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        photo, colours = self._photo, theme.colours()
        with QPainter(self) as painter:
            drawing.rounded(painter, self.rect(), colours.canvas)
            if photo is not None:
                self.images.request([photo], self.size())
                if pixmap := self.images.get(photo) or self._thumbnails.get(photo):
                    drawing.picture(painter, self.rect(), pixmap)
                elif self.images.failure(photo):
                    drawing.text(painter, self.rect(), "No preview", colours.dim, drawing.CENTRED)
