"""Shapes that several custom-painted widgets share. An estimate has one look everywhere, and it is drawn here."""

from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen, QPixmap

from tagbrowser.gui.widgets.theme import Colours

PILL_PADDING = 6
CENTRED = Qt.AlignmentFlag.AlignCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def text(painter: QPainter, box: QRect, words: str, colour: str, align: Qt.AlignmentFlag = LEFT) -> None:
    painter.setPen(QColor(colour))
    painter.drawText(box, align, painter.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, box.width() + 1))


def message(painter: QPainter, area: QRect, words: str, colours: Colours) -> None:
    """Draw wrapped text in the middle of an empty view."""
    painter.setPen(QColor(colours.dim))
    painter.drawText(area.adjusted(60, 0, -60, 0), CENTRED | Qt.TextFlag.TextWordWrap, words)


def bold(font: QFont) -> QFont:
    heavier = QFont(font)
    heavier.setWeight(QFont.Weight.DemiBold)
    return heavier


def rounded(painter: QPainter, box: QRect, fill: str | None, outline: QPen | None = None, radius: int = 5) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(outline or Qt.PenStyle.NoPen)
    painter.setBrush(QColor(fill) if fill else Qt.BrushStyle.NoBrush)
    inset = outline.widthF() / 2 if outline else 0
    painter.drawRoundedRect(QRectF(box).adjusted(inset, inset, -inset, -inset), radius, radius)


def pen(colour: str, width: float = 1) -> QPen:
    return QPen(QColor(colour), width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def pill_width(metrics: QFontMetrics, words: str) -> int:
    return metrics.horizontalAdvance(words) + 2 * PILL_PADDING


def pill(painter: QPainter, box: QRect, words: str, colour: str, fill: str, outline: QPen | None = None) -> None:
    rounded(painter, box, fill, outline)
    text(painter, box.adjusted(PILL_PADDING, 0, -PILL_PADDING, 0), words, colour)


def estimated(words: str) -> str:
    return f"≈ {words}"


def estimate(painter: QPainter, box: QRect, words: str, colours: Colours, align: Qt.AlignmentFlag = LEFT) -> int:
    """Draw an estimate and return its width. It has "≈" and a dotted underline, so that colour is not the only cue."""
    width = min(painter.fontMetrics().horizontalAdvance(estimated(words)), box.width())
    text(painter, box, estimated(words), colours.estimate, align)
    x = box.x() + (box.width() - width) // 2 * (align == CENTRED)
    y = box.center().y() + painter.fontMetrics().height() // 2
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setPen(QPen(QColor(colours.estimate), 1, Qt.PenStyle.DotLine))
    painter.drawLine(x, y, x + width, y)
    return width


def tick(painter: QPainter, box: QRect, colour: str) -> None:
    centre = QRectF(box).center()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(pen(colour, 1.8))
    painter.drawPolyline([centre + QPointF(-5, 0.5), centre + QPointF(-1.5, 4), centre + QPointF(5, -4)])


def cross(painter: QPainter, box: QRect, colour: str, arm: float = 4, width: float = 1.6) -> None:
    centre = QRectF(box).center()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(pen(colour, width))
    for slope in (1, -1):
        painter.drawLine(centre - QPointF(arm, slope * arm), centre + QPointF(arm, slope * arm))


def fitted(size: QSize, box: QRect) -> QRect:
    shape = size.scaled(box.size(), Qt.AspectRatioMode.KeepAspectRatio)
    corner = box.x() + (box.width() - shape.width()) // 2, box.y() + (box.height() - shape.height()) // 2
    return QRect(*corner, shape.width(), shape.height())


def picture(painter: QPainter, box: QRect, pixmap: QPixmap) -> QRect:
    """Draw a pixmap fitted and centred in `box`, and return the rectangle that it covers."""
    target = fitted(pixmap.size(), box)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawPixmap(target, pixmap)
    return target
