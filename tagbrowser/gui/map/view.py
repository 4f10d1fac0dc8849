"""The map itself: painting its piles, and its mouse and keys."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRect, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QDragEnterEvent,
    QDropEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QWidget

from tagbrowser.core import outlines
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse.grid.view import PHOTO_IDS
from tagbrowser.gui.map import piles, viewport
from tagbrowser.gui.map.backdrop import Backdrop
from tagbrowser.gui.map.viewport import Viewport
from tagbrowser.gui.widgets import drawing, theme
from tagbrowser.records import MapPoints
from tagbrowser.searching.areas import MOST_CORNERS

_PANS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
_NOTCH = 120  # of a mouse's wheel
_NOWHERE = MapPoints(np.zeros(0, np.int64), np.zeros((0, 2)), np.zeros(0))


class MapView(QWidget):
    pile_chosen = Signal(object)  # the ids of its photos
    area_drawn = Signal(object)  # its corners' latitudes and longitudes
    dropped = Signal(object, float, float)  # ids, and the latitude and longitude

    def __init__(self, session: Session) -> None:
        super().__init__(accessibleName="Map", focusPolicy=Qt.FocusPolicy.StrongFocus, acceptDrops=True)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._session, self._lane = session, session.lanes["map"]
        self.backdrop, self.at = Backdrop(self._lane, self), Viewport()
        self.shown, self._points = _NOWHERE, np.zeros((0, 2))
        self._piles: piles.Piles | None = None
        self.area: np.ndarray | None = None  # projected corners
        self.is_drawing = False
        self._pressed: QPointF | None = None
        self._has_moved, self._lasso, self._wheel = False, list[QPointF](), 0
        session.selection_changed.connect(self.update)

    def show_points(self, shown: MapPoints, points: np.ndarray, gathered: piles.Piles, zoom: int, at: Viewport) -> None:
        """Show other photos, which have been `gathered` for a `zoom` that need no longer be that of `at`."""
        self.shown, self._points, self._piles = shown, points, gathered
        self.at = replace(at, zoom=zoom)
        self._lane.cancel(self)
        self.go_to(at)

    def go_to(self, at: Viewport) -> None:
        has_zoomed, self.at, points, km = at.zoom != self.at.zoom, at, self._points, self.shown.km

        def done(found: piles.Piles) -> None:
            if points is self._points:
                self._piles = found
                self.update()

        if has_zoomed:
            self._lane.submit(lambda job: piles.gathered(points, ~np.isnan(km), at.zoom), done, key=self)
        self.update()

    def fit(self) -> None:
        self.go_to(viewport.fitting(self._points, self.width(), self.height()))

    def on_screen(self, points: np.ndarray) -> np.ndarray:
        return self.at.offsets(points) + self.rect().center().toTuple()

    def _from_middle(self, point: QPointF) -> tuple[float, float]:
        return point.x() - self.rect().center().x(), point.y() - self.rect().center().y()

    def _positions(self, points: list[QPointF]) -> np.ndarray:
        return outlines.unprojected(self.at.points(np.array(list(map(self._from_middle, points)))))

    def pile_boxes(self) -> list[tuple[int, QRect, str, str]]:
        """List the piles in sight, each with its box and the texts for its facts and its estimates."""
        if (found := self._piles) is None:
            return []
        spots, metrics, boxes = self.on_screen(found.points), self.fontMetrics(), []
        in_sight = np.flatnonzero(((spots > -40) & (spots < (self.width() + 40, self.height() + 40))).all(axis=1))
        for pile in in_sight[np.argsort(found.facts[in_sight] + found.estimates[in_sight])][-2000:].tolist():
            facts, guesses = (f"{count:,}" if count else "" for count in (found.facts[pile], found.estimates[pile]))
            width = metrics.horizontalAdvance(f"{facts} {guesses and drawing.estimated(guesses)}".strip())
            box = QRect(0, 0, max(width + 14, metrics.height() + 6), metrics.height() + 6)
            box.moveCenter(QPointF(*spots[pile]).toPoint())
            boxes.append((pile, box, facts, guesses))
        return boxes

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, boxes = theme.colours(), self.pile_boxes()
        with QPainter(self) as painter:
            self.backdrop.paint(painter, self.at, [box for _, box, _, _ in boxes])
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_area(painter, colours)
            chosen = self._paint_current(painter, colours)
            for pile, box, facts, guesses in boxes:
                ring = drawing.pen(colours.accent if facts else colours.estimate, 1.5)
                drawing.rounded(
                    painter,
                    box,
                    colours.chosen if facts else colours.window,
                    drawing.pen(colours.text, 2.5) if pile == chosen else ring,
                    box.height() // 2,
                )
                room = box.adjusted(7, 0, -7, 0)
                if facts:
                    drawing.text(
                        painter,
                        room if guesses else box,
                        facts,
                        colours.text,
                        drawing.LEFT if guesses else drawing.CENTRED,
                    )
                if guesses:
                    left = painter.fontMetrics().horizontalAdvance(f"{facts} ") * bool(facts)
                    drawing.estimate(painter, room.adjusted(left, 0, 4, 0), guesses, colours)
            self._paint_scale(painter, colours)

    def _paint_area(self, painter: QPainter, colours: theme.Colours) -> None:
        corners = self._lasso
        if not corners and self.area is not None:
            spots = self.on_screen(self.area[:1]) + (self.area - self.area[0]) * self.at.world
            corners = [QPointF(*each) for each in spots.tolist()]
        (fill := QColor(colours.accent)).setAlpha(30)
        painter.setPen(drawing.pen(colours.accent, 1.5))
        painter.setBrush(fill)
        painter.drawPolygon(corners)

    def _paint_current(self, painter: QPainter, colours: theme.Colours) -> int | None:
        """Ring how far off the current photo's estimate may be, and return the photo's pile."""
        if not len(found := np.flatnonzero(self.shown.ids == (self._session.current or 0))) or self._piles is None:
            return None
        if not np.isnan(km := self.shown.km[found[0]]):
            radius = min(km / self.at.km_per_point(), 2000)
            painter.setPen(QPen(QColor(colours.estimate), 1.5, Qt.PenStyle.DotLine))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(QPointF(*self.on_screen(self._points[found])[0]), radius, radius)
        return int(self._piles.of_photo[found[0]])

    def _paint_scale(self, painter: QPainter, colours: theme.Colours) -> None:
        most = 100 * self.at.km_per_point()
        km = max(each for step in (1, 2, 5) if (each := step * 10 ** np.floor(np.log10(most))) <= most)
        length, foot = round(km / self.at.km_per_point()), self.height() - 8
        painter.fillRect(8, foot, length, 2, QColor(colours.dim))
        drawing.text(
            painter, QRect(8, foot - 20, 120, 18), f"{km:,.0f} km" if km >= 1 else f"{km * 1000:.0f} m", colours.dim
        )

    def _choose(self, point: QPoint) -> bool:
        under = [pile for pile, box, _, _ in self.pile_boxes() if box.contains(point)]
        if under and (found := self._piles):
            self.pile_chosen.emit(self.shown.ids[found.of_photo == under[-1]])
        return bool(under)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed, self._has_moved = event.position(), False
            is_drawing = self.is_drawing or event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self._lasso = [event.position()] if is_drawing else []

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None:
            return
        by = self._pressed - event.position()
        self._has_moved |= by.manhattanLength() > QApplication.startDragDistance()
        if self._lasso:
            self._lasso.append(event.position())
            self.update()
        elif self._has_moved:
            self._pressed = event.position()
            self.go_to(self.at.panned(by.x(), by.y()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        lasso, was_pressed, self._lasso, self._pressed = self._lasso, self._pressed is not None, [], None
        if lasso and self._has_moved:
            corners = lasso[:: -(-len(lasso) // MOST_CORNERS)]
            x, y = np.array([each.toTuple() for each in corners]).T
            # A straight stroke encloses nothing, and means the box that it crosses.
            is_straight = abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2 <= 0.2 * np.ptp(x) * np.ptp(y)
            self.area_drawn.emit(self._positions([lasso[0], lasso[-1]] if is_straight else corners))
        elif was_pressed and not self._has_moved:
            self._choose(event.position().toPoint())
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.go_to(self.at.zoomed(2, *self._from_middle(event.position())))

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._wheel += event.angleDelta().y()
        if steps := int(self._wheel / _NOTCH):
            self._wheel -= steps * _NOTCH
            self.go_to(self.at.zoomed(steps, *self._from_middle(event.position())))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _PANS:
            self.go_to(self.at.panned(*(100 * each for each in _PANS[key])))
        elif key in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            self.go_to(self.at.zoomed(1 if key == Qt.Key.Key_PageUp else -1))
        elif key == Qt.Key.Key_Home:
            self.fit()
        else:
            event.ignore()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasFormat(PHOTO_IDS))

    def dropEvent(self, event: QDropEvent) -> None:
        latitude, longitude = self._positions([event.position()])[0].tolist()
        ids = list(map(int, bytes(event.mimeData().data(PHOTO_IDS).data()).split()))
        self.dropped.emit(ids, round(latitude, 5), round((longitude + 180) % 360 - 180, 5))
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
