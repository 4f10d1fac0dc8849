"""The page that draws the image-tag graph of Li et al. for the selected photo."""

from functools import partial

from PySide6.QtCore import QPointF, QRect, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent

from tagbrowser.core import keywords
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.inspector.controls import method_name
from tagbrowser.gui.inspector.page import Page
from tagbrowser.gui.jobs.images import ImageCache
from tagbrowser.gui.widgets import drawing, kit, theme
from tagbrowser.suggesting.tag_graph import TagGraph

_THUMBNAIL = QSize(64, 48)
_PHOTO_PITCH, _TAG_PITCH = 72, 96


class Graph(Page):
    """Draws the photo and its neighbours above their keywords. Pointing at a node highlights its edges."""

    activated = Signal(int)

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Image-tag graph")
        self.setMouseTracking(True)
        self.graph = TagGraph()
        self._images = ImageCache(session, self, megabytes=6)
        self._pointer = QPointF()
        self.setLayout(kit.column(self.note, 1, margin=6))
        for signal in (session.selection_changed, session.method_changed, session.keywords_changed):
            signal.connect(self.reload)

    def load(self) -> None:
        self._show(TagGraph())
        self.note.setText("Select a photo.")
        if self.session.current is not None:
            graph = self.session.library.review.graph
            self.ask(partial(graph, self.session.current, self.session.suggest_options), self._show)

    def _show(self, graph: TagGraph) -> None:
        self.graph = graph
        method = method_name(self.session.suggest_options.method)
        sizes = f"{len(graph.photos)} photos with their similarity, and {len(graph.tags)} keywords with their score"
        self.note.setText(
            f"The strongest of {sizes} by {method}." if graph.photos else "No similar photo has keywords."
        )
        self.setAccessibleDescription(", ".join(f"{tag.keyword} {tag.score:.2f}" for tag in graph.tags[:20]))
        self.update()

    def _nodes(self) -> tuple[list[QRect], list[QRect]]:
        room, line = self.width() - 12, self.fontMetrics().height()
        left, top = 6 + _PHOTO_PITCH + 16, 2 * line + 12
        count = min(len(self.graph.photos), (room - left) // _PHOTO_PITCH)
        photos = [QRect(left + at * _PHOTO_PITCH, top, _THUMBNAIL.width(), _THUMBNAIL.height()) for at in range(count)]
        count, y = min(len(self.graph.tags), room // _TAG_PITCH), self.height() - 2 * line - 12
        return photos, [QRect(6 + at * _TAG_PITCH, y, _TAG_PITCH - 6, line + 6) for at in range(count)]

    def paintEvent(self, event: QPaintEvent) -> None:
        graph, colours, (photos, tags) = self.graph, theme.colours(), self._nodes()
        if not photos or self.session.current is None:
            return
        shown = [self.session.current, *graph.photos[: len(photos)]]
        self._images.request(shown, _THUMBNAIL)
        line, labels = self.fontMetrics().height(), ["this photo", *(f"{each:.2f}" for each in graph.similarities)]
        boxes = [photos[0].translated(-_PHOTO_PITCH - 16, 0), *photos]
        with QPainter(self) as painter:
            self._paint_edges(painter, photos, tags)
            for id_, box, label in zip(shown, boxes, labels, strict=False):
                drawing.rounded(painter, box, colours.canvas, radius=3)
                if pixmap := self._images.get(id_):
                    drawing.picture(painter, box, pixmap)
                above = QRect(box.x() - 6, box.y() - line - 1, box.width() + 12, line)
                drawing.text(painter, above, label, colours.dim, drawing.CENTRED)
            for tag, box in zip(graph.tags, tags, strict=False):
                name = keywords.leaf(tag.keyword)
                drawing.rounded(painter, box, colours.raised)
                drawing.text(painter, box.adjusted(3, 0, -3, 0), name, colours.text, drawing.CENTRED)
                drawing.text(painter, box.translated(0, line + 3), f"{tag.score:.2f}", colours.dim, drawing.CENTRED)

    def _paint_edges(self, painter: QPainter, photos: list[QRect], tags: list[QRect]) -> None:
        graph, colours, pointer = self.graph, theme.colours(), self._pointer.toPoint()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for photo, tag in graph.edges:
            if photo < len(photos) and tag < len(tags):
                above, below, width = photos[photo], tags[tag], 0.6 + 1.6 * graph.similarities[photo]
                is_pointed = above.contains(pointer) or below.contains(pointer)
                painter.setOpacity(1 if is_pointed else 0.15 + 0.35 * graph.tags[tag].score)
                painter.setPen(drawing.pen(colours.accent if is_pointed else colours.dim, width))
                painter.drawLine(above.center().x(), above.bottom(), below.center().x(), below.y())
        painter.setOpacity(1)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for photo, box in zip(self.graph.photos, self._nodes()[0], strict=False):
            if event.button() == Qt.MouseButton.LeftButton and box.contains(event.position().toPoint()):
                self.activated.emit(photo)
