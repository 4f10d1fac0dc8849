"""Painting an evaluation's verdicts (right, wrong, missed) under a photo, in place of its captions."""

from collections.abc import Sequence

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter

from tagbrowser.evaluation.verdicts import Marks
from tagbrowser.gui.widgets import drawing
from tagbrowser.gui.widgets.theme import Colours

SIGNS = {"right": "✓", "wrong": "✗", "missed": "○"}
LETTERS = "AB"


def spoken(methods: Sequence[Marks]) -> list[str]:
    return [
        f"{letter}: " * (len(methods) > 1) + ", ".join(f"{word} {verdict}" for word, verdict in marks)
        for letter, marks in zip(LETTERS, methods, strict=False)
    ]


def paint(painter: QPainter, box: QRect, methods: Sequence[Marks], colours: Colours) -> None:
    """Paint the verdicts of one method, or of two side by side. Those that do not fit are counted."""
    line, width = painter.fontMetrics().height() + 1, box.width() // len(methods)
    palette, room = {"right": colours.good, "wrong": colours.bad, "missed": colours.dim}, box.height() // line
    for column, marks in enumerate(methods):
        texts = [(f"{SIGNS[verdict]} {word}", palette[verdict]) for word, verdict in marks]
        across = 1 if methods[1:] else 2
        if len(texts) > room * across:
            texts[room * across - 1 :] = [(f"and {len(texts) - room * across + 1} more", colours.dim)]
        for at, (text, colour) in enumerate(texts):
            left = box.x() + column * width + at // room * width // across
            fills = width // across if len(texts) > room else width
            drawing.text(painter, QRect(left, box.y() + at % room * line, fills - 3, line), text, colour)
