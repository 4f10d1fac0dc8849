"""The results laid out by similarity and coloured by cluster. Its selection is the grid's."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPolygonF

from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse.workspace import Workspace
from tagbrowser.gui.inspector.page import Page
from tagbrowser.gui.widgets import drawing, kit, theme

_MOST = 3000
_GOLDEN = 0.381966  # hues this far apart never crowd
_REACH = 10


class SimilarityMap(Page):
    def __init__(self, session: Session, workspace: Workspace) -> None:
        super().__init__(session, "Map of the results")
        self._grid = workspace.grid
        self.positions = np.zeros(0, np.int64)  # in the grid
        self._places = np.zeros((0, 2))
        self._band: tuple[QPointF, QPointF] | None = None
        self.setLayout(kit.column(self.note, 1, margin=6))
        self._grid.results_changed.connect(self.reload)
        self._grid.selection_changed.connect(self.update)

    def reload(self) -> None:
        self.positions, self._places = self.positions[:0], self._places[:0]
        self.update()
        super().reload()

    def load(self) -> None:
        ids = self._grid.results.ids
        positions = np.arange(0, len(ids), -(-len(ids) // _MOST) or 1)

        def done(places: dict[int, tuple[float, float]]) -> None:
            self.positions = positions[np.isin(ids[positions], list(places))]
            self._places = np.array([places[id_] for id_ in ids[self.positions].tolist()]).reshape(-1, 2)
            part = f"A sample of {len(positions):,}. " if len(positions) < len(ids) else ""
            self.note.setText(f"{part}Similar photos lie close, and a colour is a group. Click or drag to select.")
            self.update()

        self.note.setText("There are no photos to lay out.")
        if len(ids):
            self.ask(lambda job: self.session.library.similarity_map(ids[positions]), done)

    def points(self) -> np.ndarray:
        top = self.note.geometry().bottom() + 12
        return self._places * (self.width() - 28, self.height() - top - 12) + (14, top)

    def paintEvent(self, event: QPaintEvent) -> None:
        points, colours = self.points(), theme.colours()
        sections = np.searchsorted([section.start for section in self._grid.results.sections], self.positions, "right")
        width = 8 if len(points) < 500 else 5
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)

            def dots(mask: np.ndarray, colour: str, size: int) -> None:
                painter.setPen(drawing.pen(colour, size))
                painter.drawPoints(QPolygonF([QPointF(x, y) for x, y in points[mask].tolist()]))

            selected = self._grid.selected[self.positions]
            for only in (~selected, selected):
                if only is selected:
                    dots(selected, colours.text, width + 6)
                for section in np.unique(sections[only]).tolist():
                    colour = QColor.fromHsvF(section * _GOLDEN % 1, 0.7 - 0.2 * (section % 2), 0.85).name()
                    dots(only & (sections == section), colour, width)
            if self._band:
                drawing.rounded(
                    painter, QRectF(*self._band).normalized().toRect(), None, drawing.pen(colours.accent), 0
                )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and len(self.positions):
            self._band = (event.position(), event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._band:
            self._band = (self._band[0], event.position())
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._band:
            return
        box, points, self._band = QRectF(self._band[0], event.position()).normalized(), self.points(), None
        if box.width() + box.height() > _REACH:
            inside = ((points >= (box.left(), box.top())) & (points <= (box.right(), box.bottom()))).all(axis=1)
        else:
            distances = np.hypot(*(points - (box.center().x(), box.center().y())).T)
            inside = (distances <= _REACH) & (np.arange(len(points)) == distances.argmin())
        self._grid.select_positions(self.positions[inside])
        self.update()
