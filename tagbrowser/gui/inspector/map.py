"""The page that maps the results by similarity. A click selects a photo, and a lasso narrows the grid."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRect, QSize, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPolygonF, QWheelEvent

from tagbrowser.core.formatting import counted
from tagbrowser.evaluation import verdicts
from tagbrowser.gui.app.location import Subset
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.browse.workspace import Workspace
from tagbrowser.gui.inspector import colouring
from tagbrowser.gui.inspector.page import Page
from tagbrowser.gui.jobs.images import ImageCache
from tagbrowser.gui.widgets import drawing, kit, theme
from tagbrowser.progress import Job
from tagbrowser.records import Section

_MAX_PHOTOS = 3000
_HIT_RADIUS, _LEGEND_WIDTH, _MAX_ZOOM = 10, 170, 64
_THUMBNAIL = QSize(128, 128)
_COLOURS = {"group": "By cluster", "label": "By label", "error": "By error"}
_HELP = "Draw around photos to show only those. The wheel zooms, and the right button drags."


class SimilarityMap(Page):
    def __init__(self, session: Session, workspace: Workspace) -> None:
        super().__init__(session, "Map of the results")
        self.setMouseTracking(True)
        self._workspace, self._grid, self._images = workspace, workspace.grid, ImageCache(session, self, megabytes=4)
        self.ids, self._places = np.zeros(0, np.int64), np.zeros((0, 2))
        self._groups: Sequence[str] = ()
        self._keywords: Mapping[int, Sequence[str]] = {}
        self.colouring = colouring.by_group(())
        self._zoom, self._centre = 1.0, np.full(2, 0.5)
        self._lasso: list[QPointF] = []
        self._lassoed: Subset | None = None
        self._pointer: QPointF | None = None
        self.pointed: int | None = None
        self.colour = kit.choices("Colour", _COLOURS, lambda _: self.recolour())
        zooms = (("zoom-in", "Zoom in", 2.0), ("zoom-out", "Zoom out", 0.5), ("maximize", "Show all", 0.0))
        tools = [kit.tool(icon, name, partial(self.zoom, by)) for icon, name, by in zooms]
        self.setLayout(kit.column(kit.row((self.note, 1), *tools, self.colour, spacing=2), 1, margin=6))
        self._grid.results_changed.connect(self._sync)
        self._grid.selection_changed.connect(self.update)

    def _sync(self) -> None:
        """Reload for new results, unless they are the photos that were just lassoed on this map."""
        if self._lassoed is None or self.session.location.subset != self._lassoed:
            self.reload()
        self.update()

    def reload(self) -> None:
        self.ids, self._places, self._groups = self.ids[:0], self._places[:0], ()
        self._lassoed = self.pointed = None
        self.recolour()
        super().reload()

    def load(self) -> None:
        results, library, features = self._grid.results, self.session.library, self._workspace.browser.options.features
        positions = np.arange(0, len(results.ids), -(-len(results.ids) // _MAX_PHOTOS) or 1)

        def work(job: Job) -> tuple[dict[int, tuple[float, float]], dict[int, list[str]]]:
            ids = results.ids[positions]
            return library.similarity_map(ids, features, job), {p.id: list(p.keywords) for p in library.photos(ids)}

        def done(answer: tuple[dict[int, tuple[float, float]], dict[int, list[str]]]) -> None:
            places, self._keywords = answer
            placed = positions[np.isin(results.ids[positions], list(places))]
            sections = np.searchsorted([section.stop for section in results.sections], placed, "right")
            self.ids, self._groups = results.ids[placed], [_name(results.sections[at]) for at in sections]
            self._places = np.array([places[id_] for id_ in self.ids.tolist()]).reshape(-1, 2)
            self.note.setText(f"A sample of {len(positions):,}. " * (len(positions) < len(results.ids)) + _HELP)
            self.zoom(0)
            self.recolour()

        self.note.setText("There are no photos to lay out.")
        if len(results.ids):
            self.ask(work, done)

    def recolour(self) -> None:
        """Colour the dots as chosen. While a run is open, its true labels replace the photos' keywords."""
        by, judged, ids = self.colour.currentData(), self._grid.verdicts, self.ids.tolist()
        marks = [judged[id_][0] if id_ in judged else None for id_ in ids]
        if by == "label":
            truth = [
                verdicts.words(each, "right", "missed") if each else self._keywords.get(id_, ())
                for id_, each in zip(ids, marks, strict=True)
            ]
            self.colouring = colouring.by_label(truth)
        else:
            self.colouring = colouring.by_error(marks) if by == "error" else colouring.by_group(self._groups)
        self.setAccessibleDescription(", ".join(list(self.colouring.legend)[:30]))
        self.update()

    def _area(self) -> QRect:
        top = max(self.note.geometry().bottom(), self.colour.geometry().bottom()) + 4
        return QRect(0, top, self.width() - _LEGEND_WIDTH, self.height() - top)

    def _scale(self) -> np.ndarray:
        return self._zoom * np.maximum(np.array(self._area().size().toTuple()) - 2 * _HIT_RADIUS, 1)

    def points(self) -> np.ndarray:
        return (self._places - self._centre) * self._scale() + self._area().center().toTuple()

    def zoom(self, by: float, at: QPointF | None = None) -> None:
        """Zoom by a factor, keeping the point `at` in place."""
        offset, before = np.array((at - self._area().center()).toTuple() if at else (0, 0)), self._scale()
        self._zoom = min(max(self._zoom * by, 1), _MAX_ZOOM)
        self._move(offset / before - offset / self._scale())

    def _move(self, by: np.ndarray) -> None:
        self._centre = np.clip(self._centre + by, 0.5 / self._zoom, 1 - 0.5 / self._zoom)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        points, colours, area = self.points(), theme.colours(), self._area()
        width, legend = 8 if len(points) < 500 * self._zoom else 5, self.colouring.legend
        is_shown, selected = np.isin(self.ids, self._grid.results.ids), np.isin(self.ids, self._grid.selected_ids())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)

            def dots(mask: np.ndarray, colour: str, size: int) -> None:
                painter.setPen(drawing.pen(colour, size))
                painter.drawPoints(QPolygonF([QPointF(x, y) for x, y in points[mask].tolist()]))

            self._paint_legend(painter, QRect(area.right() + 8, area.y(), _LEGEND_WIDTH - 12, area.height()))
            painter.setClipRect(area)
            for only, opacity in ((~is_shown, 0.25), (is_shown & ~selected, 1), (selected, 1)):
                painter.setOpacity(opacity)
                dots(only & selected, colours.text, width + 6)
                for code, colour in enumerate(legend.values()):
                    dots(only & (self.colouring.codes == code), colour, width)
            painter.setPen(drawing.pen(colours.accent, 1.5))
            painter.drawPolygon(QPolygonF(self._lasso))
            painter.setClipping(False)
            self._paint_pointed(painter)

    def _paint_legend(self, painter: QPainter, box: QRect) -> None:
        line, entries = self.fontMetrics().height() + 2, list(self.colouring.legend.items())
        if len(entries) > (room := max(box.height() // line, 1)):
            entries[room - 1 :] = [(f"and {len(entries) - room + 1} more", theme.colours().window)]
        for at, (name, colour) in enumerate(entries):
            row = QRect(box.x() + 16, box.y() + at * line, box.width() - 16, line)
            drawing.rounded(painter, QRect(box.x(), row.center().y() - 4, 10, 10), colour)
            drawing.text(painter, row, name, theme.colours().text)

    def _paint_pointed(self, painter: QPainter) -> None:
        if self.pointed is not None and self._pointer and not self._lasso:
            self._images.request([self.pointed], _THUMBNAIL)
            box = QRect(self._pointer.toPoint(), _THUMBNAIL).translated(14, -_THUMBNAIL.height() // 2)
            box.moveTop(max(min(box.top(), self.height() - box.height()), self._area().top()))
            if pixmap := self._images.get(self.pointed):
                drawing.picture(painter, box, pixmap)

    def _nearest(self, point: QPointF) -> int | None:
        distances = np.hypot(*(self.points() - point.toTuple()).T)
        return int(self.ids[distances.argmin()]) if distances.min(initial=np.inf) <= _HIT_RADIUS else None

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.3 ** (event.angleDelta().y() / 120), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()
        if event.button() == Qt.MouseButton.LeftButton and len(self.ids):
            self._lasso = [event.position()]

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._lasso:
            self._lasso.append(event.position())
        elif event.buttons() and self._pointer:
            self._move(np.array((self._pointer - event.position()).toTuple()) / self._scale())
        self._pointer, self.pointed = event.position(), self._nearest(event.position())
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed = None
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        outline, self._lasso = QPolygonF(self._lasso), []
        if outline.boundingRect().width() + outline.boundingRect().height() > _HIT_RADIUS:
            inside = [outline.containsPoint(QPointF(x, y), Qt.FillRule.WindingFill) for x, y in self.points().tolist()]
            if ids := tuple(self.ids[inside].tolist()):
                self._lassoed = Subset(f"{counted(len(ids))} of the map", ids)
                self._workspace.show_subset(self._lassoed)
        elif outline.size() and (position := self._grid.position_of(self._nearest(event.position()))) is not None:
            self._grid.select_positions(np.array([position]))
        self.update()


def _name(section: Section) -> str:
    return drawing.estimated(section.label) if section.estimated else section.label
