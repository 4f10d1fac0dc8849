"""The current photo, and what its files record."""

import os

from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from tagbrowser.core import formatting, moments
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse.grid.tiles import guessed_exposure
from tagbrowser.gui.jobs.images import Images
from tagbrowser.gui.panel.chips import Chip
from tagbrowser.gui.widgets import drawing, theme
from tagbrowser.records import Estimate, Photo

_ESTIMATED = "Not recorded. Estimated from similar photos:\nthe true value is in this range four times in five."


class Preview(QWidget):
    def __init__(self, session: Session, thumbnails: Images | None = None) -> None:
        """`thumbnails` stand in until the picture has loaded."""
        super().__init__()
        self.setAccessibleName("Preview")
        self.setMinimumHeight(60)
        self.images = Images(session, self, megabytes=10, originals=True)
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
                self.images.want([photo], self.size())
                if pixmap := self.images.get(photo) or self._thumbnails.get(photo):
                    drawing.picture(painter, self.rect(), pixmap)
                elif self.images.failure(photo):
                    drawing.text(painter, self.rect(), "No preview", colours.dim, drawing.CENTRED)


def title(photo: Photo) -> str:
    rating = photo.facts.rating or 0
    return " + ".join(map(os.path.basename, photo.files)) + ("  " + "★" * rating if rating > 0 else "")


def summary(photo: Photo) -> list[str]:
    facts = photo.facts
    size = f"{facts.width} × {facts.height}" if facts.width else None
    return [
        part for part in (formatting.taken(facts), facts.camera, facts.lens, size, facts.title, facts.caption) if part
    ]


def trouble(photo: Photo) -> str:
    if photo.offline:
        return "Offline. Keywords are kept until it is back."
    return f"Not saved: {photo.save_error}" if photo.save_error else photo.problem or photo.outdated or ""


def exposure_chips(photo: Photo, estimate: Estimate | None) -> list[Chip]:
    recorded = [Chip(text, "fact") for text in formatting.exposure(photo.facts.exposure)]
    if estimate and estimate.taken:
        day = moments.at(estimate.taken.value)[:10]
        recorded.append(Chip(day, "estimate", about="Not recorded. This is the date in the file’s name."))
    return recorded + [Chip(text, "estimate", about=_ESTIMATED) for text in guessed_exposure(estimate)]
