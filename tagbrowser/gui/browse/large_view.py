"""One photo, or up to four side by side, fitted or at 100%, with their neighbours loaded ahead."""

import math
import os

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QHideEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPixmap, QShowEvent
from PySide6.QtWidgets import QApplication, QWidget

from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse.face_strip import FaceStrip
from tagbrowser.gui.browse.grid import tiles
from tagbrowser.gui.browse.grid.view import PhotoGrid
from tagbrowser.gui.browse.player import BAR_HEIGHT, Player
from tagbrowser.gui.jobs.images import ImageCache
from tagbrowser.gui.panel.photo_text import CurrentText
from tagbrowser.gui.people.boxes import FaceBoxes
from tagbrowser.gui.widgets import drawing, marks, theme

MAX_COMPARED = 4
_PANS = {Qt.Key.Key_Left: (1, 0), Qt.Key.Key_Right: (-1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}
_SKIP_SECONDS = 5
_AROUND = 12  # photos to each side whose thumbnails are loaded


def _columns(count: int, shapes: list[float], room: QSize) -> int:
    """Choose between one row and two by two, whichever shows pictures of these aspect ratios larger."""

    def area(columns: int, rows: int) -> float:
        return sum(min(room.width() / columns / shape, room.height() / rows) ** 2 * shape for shape in shapes)

    are_portraits = bool(shapes) and max(shapes) < 1  # which are compared best at one height
    return count if count <= 2 or are_portraits or area(count, 1) > area(2, 2) else 2


class LargeView(QWidget):
    """Shows the grid's current photo, or compares its selection, and passes the arrow keys on to the grid."""

    def __init__(self, session: Session, grid: PhotoGrid) -> None:
        super().__init__(accessibleName="Large view", focusPolicy=Qt.FocusPolicy.StrongFocus)
        self._session, self._grid = session, grid
        self.fitted = ImageCache(session, self, megabytes=24, originals=True)
        self.full = ImageCache(session, self, megabytes=0, originals=True)
        self.boxes, self.text = FaceBoxes(session, self), CurrentText(session, self)
        self.text.changed.connect(self.update)
        self.player, self._is_seeking = Player(session, self), False
        self.strip, self.is_zoomed = FaceStrip(session, self), False
        self._centre = QPointF(0.5, 0.5)  # as fractions of the picture, so that all pictures share it
        self._direction = 1
        self._dragged_from: QPointF | None = None
        self._has_dragged = False
        grid.selection_changed.connect(self._sync)
        grid.images.arrived.connect(self.update)
        grid.details.arrived.connect(self._sync)

    @property
    def is_comparing(self) -> bool:
        return self._session.location.mode == "compare"

    def toggle_zoom(self) -> None:
        self.is_zoomed = not self.is_zoomed
        self.setCursor(Qt.CursorShape.OpenHandCursor if self.is_zoomed else Qt.CursorShape.ArrowCursor)
        self.update()

    def start_comparing(self) -> None:
        """Narrow the selection to as many photos as can be compared. A single photo gets its neighbour."""
        grid, at = self._grid, self._grid.position or 0
        chosen = np.flatnonzero(grid.selected)[:MAX_COMPARED]
        beside = grid.tiling.beside(at, 1 if grid.tiling.beside(at, 1) != at else -1)
        grid.select_positions(chosen if len(chosen) > 1 else np.array([at, beside]))

    def step(self, by: int) -> None:
        """Make the next or previous of the compared photos the current one."""
        shown = list(self.panes())
        if self._grid.position in shown:
            target = shown[(shown.index(self._grid.position) + by) % len(shown)]
            self._grid.go_to(target, Qt.KeyboardModifier.ControlModifier)

    def swap_for(self, position: int) -> None:
        """Compare the photo at `position` in place of the current one."""
        grid, shown = self._grid, list(self.panes())
        grid.select_positions(np.array(shown if position in shown else [*set(shown) - {grid.position}, position]))
        grid.go_to(position, Qt.KeyboardModifier.ControlModifier)

    def _sync(self) -> None:
        grid, photo = self._grid, self._grid.current or 0
        self.setAccessibleName(f"Large view. {grid.accessibleName()}")
        self.player.show(grid.details.photos.get(photo) if self.isVisible() else None, grid.results.moments.get(photo))
        self.update()

    def _timeline(self) -> QRect | None:
        """Return the box of the current video's timeline, which takes the foot of its pane."""
        photo, box = self.player.photo, self.panes().get(self._grid.position or 0)
        return box.adjusted(0, box.height() - BAR_HEIGHT, 0, 0) if photo and photo.is_video and box else None

    def panes(self) -> dict[int, QRect]:
        """Map the grid positions of the shown photos to their boxes, leaving room for a line of text under each."""
        grid = self._grid
        shown = np.flatnonzero(grid.selected)[:MAX_COMPARED].tolist() if self.is_comparing else [grid.position or 0]
        if grid.position is None or not shown:
            return {}
        facts = (each.facts for at in shown if (each := grid.details.photos.get(int(grid.results.ids[at]))))
        shapes = [each.width / each.height for each in facts if each.width and each.height]
        columns = _columns(len(shown), shapes, self.size())
        rows = math.ceil(len(shown) / columns)
        width, height, line = self.width() // columns, self.height() // rows, self.fontMetrics().height() + 12
        return {
            position: QRect(at % columns * width, at // columns * height, width, height).adjusted(6, 6, -6, -line)
            for at, position in enumerate(shown)
        }

    def pixmap(self, photo: int) -> QPixmap | None:
        return self.fitted.get(photo) or self._grid.images.get(photo)

    def _full_size(self, photo: int | None) -> QSize | None:
        """Return a photo's size in points at 100%, or None unless it is zoomed and loaded."""
        pixmap = self.full.get(photo or 0) if self.is_zoomed else None
        return pixmap.size() / self.devicePixelRatioF() if pixmap else None

    def paintEvent(self, event: QPaintEvent) -> None:
        grid, colours, panes = self._grid, theme.colours(), self.panes()
        line_height = self.fontMetrics().height() + 4
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.canvas))
            if not panes:
                drawing.text(painter, self.rect(), "No photo is selected.", colours.dim, drawing.CENTRED)
                return
            self._request_visible(panes)
            for position, box in panes.items():
                timeline = self._timeline() if position == grid.position else None
                room = box.adjusted(0, 0, 0, -BAR_HEIGHT if timeline else -self._strip_height(box))
                if self._strip_height(box):
                    self.strip.paint(painter, int(grid.results.ids[position]), box)
                self._paint_picture(painter, int(grid.results.ids[position]), room)
                if timeline:
                    self.player.paint(painter, timeline, colours)
                self._paint_line(painter, position, QRect(box.x(), box.bottom() + 5, box.width(), line_height))
                if len(panes) > 1 and position == grid.position:
                    drawing.rounded(painter, box.adjusted(-3, -3, 3, 3), None, drawing.pen(colours.accent, 2))

    def _strip_height(self, pane: QRect) -> int:
        return 0 if self.is_zoomed else self.strip.height(pane)

    def _request_visible(self, panes: dict[int, QRect]) -> None:
        grid, at, ids = self._grid, self._grid.position or 0, self._grid.results.ids
        ahead = grid.tiling.beside(at, self._direction)
        near = [*panes, ahead, grid.tiling.beside(ahead, self._direction), grid.tiling.beside(at, -self._direction)]
        shown = ids[list(panes)].tolist()
        self.strip.show(shown if self.is_comparing else [])
        self.full.request(shown if self.is_zoomed else [], None)
        self.fitted.request(list(dict.fromkeys(ids[near].tolist())), next(iter(panes.values())).size())
        reach = max(_AROUND, self.width() // 150)
        around = sorted(range(max(at - reach, 0), min(at + reach + 1, len(ids))), key=lambda each: abs(each - at))
        grid.request(shown, ids[[*near, *around]].tolist())

    def _paint_picture(self, painter: QPainter, photo: int, box: QRect) -> None:
        painter.save()
        painter.setClipRect(box if self.is_zoomed else self.rect())
        placed = None
        if photo == self._grid.current and (frame := self.player.pixmap(box.size())):
            drawing.picture(painter, box, frame)
        elif (size := self._full_size(photo)) and (full := self.full.get(photo)):
            painter.drawPixmap(placed := self._placed(size, box), full, QRectF(full.rect()))
        elif pixmap := self.pixmap(photo):
            placed = QRectF(drawing.picture(painter, box, pixmap))
            self._grid.drawn.emit([photo])
        if placed and photo == self._grid.current:
            self.text.paint(painter, photo, placed)
            if not self._timeline():  # a video's faces are in other frames
                self.boxes.paint(painter, photo, placed)
        painter.restore()

    def _paint_line(self, painter: QPainter, position: int, line: QRect) -> None:
        tile, colours, photo = self._grid.tile(position), theme.colours(), int(self._grid.results.ids[position])
        struck = "Struck out" if tile.struck else tiles.UNTICKED * tile.unticked
        parts = (
            os.path.basename(tile.photo.path) if tile.photo else "",
            f"{position + 1:,} of {len(self._grid.results.ids):,}",
            "" if not self.is_zoomed else "100%" if self._full_size(photo) else "Loading 100%…",
            tiles.describe_stack(photo, tile.stack),
            struck,
            "Shift and drag to mark a face" * (self.boxes.is_on and not (self.is_comparing or self._timeline())),
            "Live Photo: L plays it" * bool(tile.photo and tile.photo.kind == "live"),
            self.fitted.failure(photo),
        )
        line = marks.paint(painter, line, tile.photo.facts.fields if tile.photo else {}, colours)
        colour, about = colours.bad if struck else colours.dim, " · ".join(filter(None, parts))
        drawing.text(painter, line, about, colour, drawing.RIGHT)
        room = line.adjusted(8, 0, -painter.fontMetrics().horizontalAdvance(about) - 16, 0)
        if self.text.lines and photo == self.text.photo and room.width() > 40:
            drawing.estimate(painter, room, self.text.summary, colours)

    def _placed(self, size: QSize, box: QRect) -> QRectF:
        """Place a picture at 100%: centred if it is smaller than the box, and otherwise leaving no gap."""

        def offset(room: int, length: int, centre: float) -> float:
            centred = room / 2 - centre * length
            return (room - length) // 2 if length < room else round(min(max(centred, room - length), 0))

        x = box.x() + offset(box.width(), size.width(), self._centre.x())
        y = box.y() + offset(box.height(), size.height(), self._centre.y())
        return QRectF(x, y, size.width(), size.height())

    def _pan(self, by: QPointF) -> None:
        if (size := self._full_size(self._grid.current)) and (box := self.panes().get(self._grid.position or 0)):
            middle = QRectF(box).center() - self._placed(size, box).topLeft() - by
            self._centre = QPointF(middle.x() / size.width(), middle.y() / size.height())
            self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, grid = Qt.Key(event.key()), self._grid
        is_shifted = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        if key == Qt.Key.Key_Space and grid.struck is None:
            (self.player.toggle if self._timeline() else self.toggle_zoom)()
        elif self._timeline() and key in _PANS and is_shifted:
            self.player.seek((self.player.at or 0) - _SKIP_SECONDS * sum(_PANS[key]))
        elif self.is_zoomed and key in _PANS and is_shifted:
            self._pan(QPointF(*_PANS[key]) * self.height() / 4)
        elif key in _PANS and grid.position is not None:
            self._direction = -sum(_PANS[key])
            self._move(grid.position, key in (Qt.Key.Key_Left, Qt.Key.Key_Right), event.isAutoRepeat())
        elif self.is_comparing:
            event.ignore()
        else:
            grid.keyPressEvent(passed := QKeyEvent(event.type(), key, Qt.KeyboardModifier.NoModifier))
            event.setAccepted(passed.isAccepted())

    def _move(self, position: int, is_sideways: bool, is_held: bool) -> None:
        grid, shown = self._grid, self.panes()
        target = grid.tiling.beside(position, self._direction)
        while target in shown and target != grid.tiling.beside(target, self._direction):
            target = grid.tiling.beside(target, self._direction)
        photo = int(grid.results.ids[target])
        if self.is_comparing and is_sideways:
            self.step(self._direction)
        elif self.is_comparing:
            self.swap_for(target)
        elif not is_held or self.fitted.has(photo) or grid.images.has(photo):  # a held key waits for a picture
            grid.go_to(target)
        grid.touched.emit()

    def _pane_at(self, point: QPoint) -> int | None:
        return next((position for position, box in self.panes().items() if box.contains(point)), None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, timeline = event.position().toPoint(), self._timeline()
        if event.button() != Qt.MouseButton.LeftButton or (not timeline and self.boxes.click(event.position())):
            return
        pane = self._pane_at(point)
        if (
            pane is not None
            and not self.is_zoomed
            and (face := self.strip.face_at(int(self._grid.results.ids[pane]), self.panes()[pane], point))
        ):
            self.swap_for(pane)
            self._centre = QPointF(*face.centre)
            self.toggle_zoom()
        elif pane not in (None, self._grid.position):
            self.swap_for(pane or 0)
            self._dragged_from, self._has_dragged = event.position(), True
        elif timeline and timeline.contains(point):
            self._is_seeking = True
            self.player.press(timeline, point, is_drag=False)
        elif timeline:
            self.player.toggle()
        elif self.boxes.is_on and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.boxes.drawn = QRectF(event.position(), event.position())
        else:
            self._dragged_from, self._has_dragged = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._is_seeking and (timeline := self._timeline()):
            self.player.press(timeline, event.position().toPoint(), is_drag=True)
        elif self.boxes.drawn is not None:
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
            pixmap, box = self.pixmap(self._grid.current or 0), self.panes().get(self._grid.position or 0)
            if pixmap and box and not self.is_zoomed:
                shown = drawing.fitted(pixmap.size(), box.adjusted(0, 0, 0, -self._strip_height(box)))
                point = event.position() - QPointF(shown.topLeft())
                self._centre = QPointF(point.x() / shown.width(), point.y() / shown.height())
            self.toggle_zoom()
        self._dragged_from, self._is_seeking = None, False

    def showEvent(self, event: QShowEvent) -> None:
        self._sync()

    def hideEvent(self, event: QHideEvent) -> None:
        self.player.show(None, None)
        if self.is_zoomed:
            self.toggle_zoom()
        self.full.clear()
        self.fitted.clear()
