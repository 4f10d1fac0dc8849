"""One label's precision-recall curve."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from tagbrowser.gui.widgets import theme

_HINT = "Click a keyword for its curve."
_NONE = np.zeros(0)
_Point = tuple[float, float]


class Curve(QWidget):
    def __init__(self) -> None:
        super().__init__(accessibleName="Curve")
        self.show_curve()

    def show_curve(
        self, label: str = "", precision: np.ndarray = _NONE, recall: np.ndarray = _NONE, now: _Point | None = None
    ) -> None:
        """Show a curve, with a dot at the recall and precision of the chosen cut."""
        self.title = f"{label}: AP {np.diff(recall, prepend=0) @ precision:.3f}" if label else _HINT
        self._precision, self._recall, self._now = precision, recall, now
        self.setAccessibleDescription(self.title)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        painter, palette, line = QPainter(self), self.palette(), self.fontMetrics().height()
        box = QRectF(self.rect()).adjusted(2.6 * line, 1.5 * line, -line, -1.3 * line)

        def place(recall: float, precision: float) -> QPointF:
            return QPointF(box.left() + recall * box.width(), box.bottom() - precision * box.height())

        centre = Qt.AlignmentFlag.AlignCenter
        painter.drawText(QRectF(0, 0, self.width(), 1.4 * line), centre, self.title)
        painter.setPen(palette.placeholderText().color())
        painter.drawRect(box)
        painter.drawText(QRectF(box.left(), box.bottom(), box.width(), 1.2 * line), centre, "recall")
        for text, corner in (("0", box.bottomLeft()), ("1", box.bottomRight())):
            painter.drawText(corner + QPointF(-0.3 * line, line), text)
        painter.drawText(box.topLeft() + QPointF(-0.8 * line, 0.5 * line), "1")
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(theme.colours().accent), 2))
        steps = zip(np.append(0, self._recall.repeat(2)), self._precision.repeat(2), strict=False)
        painter.drawPolyline(QPolygonF([place(*point) for point in steps]))
        if self._now:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(palette.text())
            painter.drawEllipse(place(*self._now), 4, 4)
        painter.setPen(palette.placeholderText().color())
        painter.rotate(-90)
        painter.drawText(QRectF(-box.bottom(), 0.6 * line, box.height(), 1.2 * line), centre, "precision")
