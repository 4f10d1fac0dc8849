"""One photo, fitted or at 100%, with its neighbours loaded ahead."""

from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QHideEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QApplication, QWidget

from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse.grid.tiles import LEFT_OUT
from tagbrowser.gui.browse.grid.view import PhotoGrid
from tagbrowser.gui.jobs.images import Images
from tagbrowser.gui.people.boxes import FaceBoxes
from tagbrowser.gui.widgets import drawing, theme

_PANS = {Qt.Key.Key_Left: (1, 0), Qt.Key.Key_Right: (-1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}


class LargeView(QWidget):
    """It shows the grid's current photo, and passes the arrow keys on to the grid."""

    def __init__(self, session: Session, grid: PhotoGrid) -> None:
        super().__init__(accessibleName="Large view", focusPolicy=Qt.FocusPolicy.StrongFocus)
        self._grid = grid
        self.fitted = Images(session, self, megabytes=20, originals=True)
        self.full = Images(session, self, megabytes=0, originals=True)
        self.boxes = FaceBoxes(session, self)
        self.is_zoomed = False
        self._centre = QPointF(0.5, 0.5)  # as fractions of the picture, so that it carries over to the next one
        self._dragged_from: QPointF | None = None
        self._has_dragged = False
        grid.selection_changed.connect(self._follow)

    def toggle_zoom(self) -> None:
        self.is_zoomed = not self.is_zoomed
        self.setCursor(Qt.CursorShape.OpenHandCursor if self.is_zoomed else Qt.CursorShape.ArrowCursor)
        self.update()

    def _follow(self) -> None:
        self.setAccessibleName(f"Large view. {self._grid.accessibleName()}")
        self.update()

    def _box(self) -> QRect:
        return self.rect().adjusted(12, 12, -12, -self.fontMetrics().height() - 16)

    def _pixmap(self) -> QPixmap | None:
        photo = self._grid.current
        return None if photo is None else self.fitted.get(photo) or self._grid.images.get(photo)

    def _full_size(self) -> QSize | None:
        """One pixel of the photo to one of the screen."""
        pixmap = self.full.get(self._grid.current or 0) if self.is_zoomed else None
        return pixmap.size() / self.devicePixelRatioF() if pixmap else None

    def paintEvent(self, event: QPaintEvent) -> None:
        grid, colours = self._grid, theme.colours()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.canvas))
            if grid.position is None or grid.current is None:
                drawing.text(painter, self.rect(), "No photo is selected.", colours.dim, drawing.CENTRED)
                return
            near = [grid.position, grid.tiling.beside(grid.position, 1), grid.tiling.beside(grid.position, -1)]
            self.full.want([grid.current] if self.is_zoomed else [], None)
            self.fitted.want(list(dict.fromkeys(grid.results.ids[near].tolist())), self._box().size())
            if (size := self._full_size()) and (full := self.full.get(grid.current)):
                painter.drawPixmap(self._placed(size), full, QRectF(full.rect()))
                self.boxes.paint(painter, grid.current, self._placed(size))
            elif pixmap := self._pixmap():
                self.boxes.paint(painter, grid.current, QRectF(drawing.picture(painter, self._box(), pixmap)))
                grid.drawn.emit([grid.current])
            zoom = "Fit" if not self.is_zoomed else "100%" if size else "Loading 100%…"
            struck = "Struck out" if grid.current in (grid.struck or ()) else LEFT_OUT * (grid.current in grid.left_out)
            parts = (
                f"{grid.position + 1:,} of {len(grid.results.ids):,}",
                zoom,
                struck,
                "Shift and drag to mark a face" * self.boxes.is_on,
                self.fitted.failure(grid.current),
            )
            words = " · ".join(filter(None, parts))
            width = min(drawing.pill_width(self.fontMetrics(), words), self.width() - 24)
            line = QRect((self.width() - width) // 2, self._box().bottom() + 6, width, self.fontMetrics().height() + 4)
            drawing.pill(painter, line, words, colours.bad if struck else colours.dim, colours.canvas)

    def _placed(self, size: QSize) -> QRectF:
        """Where the picture lies at 100%: centred if it is small, otherwise never leaving a gap."""

        def offset(room: int, length: int, centre: float) -> float:
            return (
                (room - length) // 2 if length < room else round(min(max(room / 2 - centre * length, room - length), 0))
            )

        x, y = (
            offset(self.width(), size.width(), self._centre.x()),
            offset(self.height(), size.height(), self._centre.y()),
        )
        return QRectF(x, y, size.width(), size.height())

    def _pan(self, by: QPointF) -> None:
        if size := self._full_size():
            middle = QRectF(self.rect()).center() - self._placed(size).topLeft() - by
            self._centre = QPointF(middle.x() / size.width(), middle.y() / size.height())
            self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if self.is_zoomed and key in _PANS and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._pan(QPointF(*_PANS[key]) * self.height() / 4)
            return
        # Here up and down mean the previous and the next photo.
        key = {Qt.Key.Key_Up: Qt.Key.Key_Left, Qt.Key.Key_Down: Qt.Key.Key_Right}.get(key, key)
        passed = QKeyEvent(event.type(), key, Qt.KeyboardModifier.NoModifier)
        if key == Qt.Key.Key_Space and self._grid.struck is None:
            self.toggle_zoom()
        else:
            self._grid.keyPressEvent(passed)
            event.setAccepted(passed.isAccepted())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton or self.boxes.click(event.position()):
            return
        if self.boxes.is_on and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.boxes.drawn = QRectF(event.position(), event.position())
        else:
            self._dragged_from, self._has_dragged = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.boxes.drawn is not None:
            self.boxes.drawn.setBottomRight(event.position())
            self.update()
        elif self._dragged_from is not None:
            by = event.position() - self._dragged_from
            if self._has_dragged or by.manhattanLength() > QApplication.startDragDistance():
                self._dragged_from, self._has_dragged = event.position(), True
                self._pan(by)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.boxes.drawn is not None:
            self.boxes.drawn.setBottomRight(event.position())
            self.boxes.end_drawing()
        elif self._dragged_from is not None and not self._has_dragged:
            if not self.is_zoomed and (pixmap := self._pixmap()):
                shown = drawing.fitted(pixmap.size(), self._box())
                point = event.position() - QPointF(shown.topLeft())
                self._centre = QPointF(point.x() / shown.width(), point.y() / shown.height())
            self.toggle_zoom()
        self._dragged_from = None

    def hideEvent(self, event: QHideEvent) -> None:
        if self.is_zoomed:
            self.toggle_zoom()
        self.full.clear()
