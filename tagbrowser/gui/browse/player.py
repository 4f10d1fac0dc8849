"""Plays the large view's video or Live Photo, and draws its timeline."""

from contextlib import closing
from functools import partial

from PySide6.QtCore import QObject, QPoint, QRect, QSize
from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtWidgets import QWidget

from tagbrowser.core import formatting
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.jobs import pixels
from tagbrowser.gui.jobs.frames import VideoFrames
from tagbrowser.gui.jobs.images import pixmap_of
from tagbrowser.gui.widgets import drawing, icons
from tagbrowser.gui.widgets.theme import Colours
from tagbrowser.media.video import client
from tagbrowser.progress import Job
from tagbrowser.records import Photo

BAR_HEIGHT = 28
_LARGEST = 1600  # pixels; Qt enlarges a frame from there more quickly than it could be sent


class Player(QObject):
    def __init__(self, session: Session, owner: QWidget) -> None:
        super().__init__(owner)
        self._session, self._lane, self._owner = session, session.lanes["playing"], owner
        self._frames = VideoFrames(session, owner, most=3)
        self.photo: Photo | None = None
        self.at: float | None = None  # None while the poster or the still is shown
        self.is_playing = False
        self._shown: QPixmap | None = None  # the last frame that was played
        self._run = 0  # counts the starts, so that a late frame of an earlier one is dropped

    def show(self, photo: Photo | None, moment: float | None) -> None:
        """Go to another photo, at the moment that a search found in it."""
        if (photo and photo.id) != (self.photo and self.photo.id):
            self._pause()
            self.at, self._shown = moment, None
        self.photo = photo

    def pixmap(self, size: QSize) -> QPixmap | None:
        if self._shown or self.at is None or not self.photo:
            return self._shown
        return self._frames.get(self.photo, self.at, size)

    def toggle(self) -> None:
        if self.is_playing:
            self._pause()
        elif self.photo and self.photo.movie:
            self._play(self.photo.movie)
        self._owner.update()

    def seek(self, at: float) -> None:
        if self.photo and self.photo.facts.duration:
            was_playing = self.is_playing
            self._pause()
            self.at = round(min(max(at, 0), max(self.photo.facts.duration - 0.1, 0)), 2)
            if was_playing:
                self.toggle()
            else:
                self._shown = None
                self._owner.update()

    def _pause(self) -> None:
        self._lane.cancel(self)
        self.is_playing, self._run = False, self._run + 1
        if self.photo and not self.photo.is_video:
            self.at = self._shown = None

    def _play(self, path: str) -> None:
        size = self._owner.size() * self._owner.devicePixelRatioF()
        longest, start, run = min(max(size.width(), size.height()), _LARGEST), self.at or 0, self._run

        def work(job: Job) -> None:
            with closing(client.play(path, longest, start)) as frames:
                for at, picture in frames:
                    job.check()
                    self._lane.post(partial(self._show_frame, run, at, pixels.of_picture(picture, None)))

        self.is_playing = True
        self._lane.submit(work, lambda _: self._end(), key=self, failed=self._fail)

    def _show_frame(self, run: int, at: float, made: pixels.Pixels) -> None:
        if run == self._run:
            self.at, self._shown = at, pixmap_of(made)
            self._owner.update()

    def _end(self) -> None:
        self._pause()
        self.at = self._shown = None
        self._owner.update()

    def _fail(self, error: Exception) -> None:
        self._end()
        self._session.report(error)

    def _track(self, bar: QRect) -> QRect:
        return QRect(bar.x() + 36, bar.center().y() - 2, bar.width() - 36 - 130, 5)

    def press(self, bar: QRect, point: QPoint, is_drag: bool) -> None:
        """Act on the pointer in the bar: its button plays and pauses, and its track seeks."""
        track = self._track(bar)
        if point.x() < track.x() - 6 and not is_drag:
            self.toggle()
        elif self.photo:
            self.seek((point.x() - track.x()) / max(track.width(), 1) * (self.photo.facts.duration or 0))

    def paint(self, painter: QPainter, bar: QRect, colours: Colours) -> None:
        duration, track, at = (self.photo and self.photo.facts.duration) or 0, self._track(bar), self.at or 0
        button = QRect(bar.x() + 6, bar.center().y() - 8, 18, 18)
        icons.paint(painter, button, "pause" if self.is_playing else "play", colours.text, filled=True)
        drawing.rounded(painter, track, colours.hover, radius=2)
        played = round(track.width() * min(at / (duration or 1), 1))
        drawing.rounded(painter, QRect(track.x(), track.y(), max(played, 5), track.height()), colours.accent, radius=2)
        times = f"{formatting.length(at)} / {formatting.length(max(duration, 1))}"
        drawing.text(painter, bar, times, colours.dim, drawing.RIGHT)
