"""Painting stars, flags, colour labels and the done mark."""

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter

from tagbrowser.core import culling
from tagbrowser.core.fields import Values
from tagbrowser.gui.widgets import icons
from tagbrowser.gui.widgets.theme import Colours

_LABELS = dict(zip(culling.LABELS, ("#e5534b", "#e0c020", "#46b450", "#4890f0", "#a868e0"), strict=True))


def paint(painter: QPainter, line: QRect, values: Values, colours: Colours) -> QRect:
    """Paint a photo's marks at the start of a line, and return the rest of the line."""
    flag, label = culling.flag(values), values.get("label", "")
    marks = [("star", colours.text, True, 0)] * culling.stars(values)
    marks += {"pick": [("flag", colours.text, True, 3)], "reject": [("ban", colours.bad, False, 3)]}.get(flag, [])
    marks += [("square", _LABELS.get(label, colours.dim), label in _LABELS, 3)] * bool(label)
    marks += [("circle-check", colours.good, False, 3)] * ("done" in values)
    side, x = line.height() * 2 // 3, line.x()
    for name, colour, filled, gap in marks:
        x += gap * (x > line.x())
        icons.paint(painter, QRect(x, line.y() + (line.height() - side) // 2, side, side), name, colour, filled)
        x += side + 1
    return line.adjusted(x - line.x() + 4 * bool(marks), 0, 0, 0)
