"""The photos before and after the current one, under the large view."""

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from tagbrowser.core import culling
from tagbrowser.gui.browse.grid.view import PhotoGrid
from tagbrowser.gui.widgets import drawing, marks, theme

_WIDTH, _HEIGHT, _LINE = 96, 84, 15
_NOTCH = 120  # of a mouse wheel


class Filmstrip(QWidget):
    """A row of thumbnails from the grid's cache. The large view requests them."""

    chosen = Signal(int)  # a position in the grid

    def __init__(self, grid: PhotoGrid) -> None:
        super().__init__(accessibleName="Filmstrip")
        self.setFixedHeight(_HEIGHT)
        self._grid, self._wheel_delta = grid, 0
        for signal in (grid.selection_changed, grid.images.arrived, grid.details.arrived):
            signal.connect(self.update)

    def cells(self) -> dict[int, QRect]:
        """Map positions in the grid to their boxes, with the current photo in the middle."""
        at, reach = self._grid.position or 0, self.width() // (2 * _WIDTH) + 1
        return {
            each: QRect((self.width() - _WIDTH) // 2 + (each - at) * _WIDTH, 0, _WIDTH, _HEIGHT)
            for each in range(max(at - reach, 0), min(at + reach + 1, len(self._grid.results.ids)))
        }

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.window))
            for position, cell in self.cells().items():
                tile = self._grid.tile(position)
                values = tile.photo.facts.fields if tile.photo else {}
                fill = colours.chosen if tile.selected else colours.raised if tile.stack else None
                outline = drawing.pen(colours.accent, 2) if tile.focused else None
                drawing.rounded(painter, cell.adjusted(1, 2, -1, -1), fill, outline)
                if tile.pixmap:
                    painter.setOpacity(0.3 if culling.is_rejected(values) or tile.struck else 1)
                    drawing.picture(painter, cell.adjusted(5, 6, -5, -_LINE - 3), tile.pixmap)
                    painter.setOpacity(1)
                marks.paint(painter, QRect(cell.x() + 6, cell.bottom() - _LINE - 2, _WIDTH, _LINE), values, colours)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for position, cell in self.cells().items():
            if event.button() == Qt.MouseButton.LeftButton and cell.contains(event.position().toPoint()):
                self.chosen.emit(position)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Ignore the second click, since the first has moved another photo under the pointer."""

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._wheel_delta += event.angleDelta().x() + event.angleDelta().y()
        if abs(self._wheel_delta) >= _NOTCH and self._grid.position is not None:
            self.chosen.emit(self._grid.tiling.beside(self._grid.position, -1 if self._wheel_delta > 0 else 1))
            self._wheel_delta = 0
