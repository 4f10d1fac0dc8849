"""Icons, from the Lucide set, in the theme's colours."""

from functools import lru_cache

from lucide import lucide_icon
from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QIcon, QIconEngine, QImage, QPainter, QPixmap

from tagbrowser.gui.widgets import theme


@lru_cache(maxsize=256)
def _pixmap(name: str, colour: str, pixels: int, filled: bool) -> QPixmap:
    svg = lucide_icon(name, width=pixels, height=pixels, stroke=colour, fill=colour if filled else "none")
    return QPixmap.fromImage(QImage.fromData(svg.encode()))


def paint(painter: QPainter, box: QRect, name: str, colour: str, filled: bool = False) -> None:
    painter.drawPixmap(box, _pixmap(name, colour, round(box.width() * painter.device().devicePixelRatioF()), filled))


class _Themed(QIconEngine):
    """An icon engine that looks up the colour at each paint, so that icons follow a change of theme."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._name = name

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        colours = theme.colours()
        enabled = colours.text if state == QIcon.State.On else colours.dim
        colour = colours.hover if mode == QIcon.Mode.Disabled else enabled
        return _pixmap(self._name, colour, min(size.width(), size.height()), False)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        painter.drawPixmap(rect, self.pixmap(rect.size() * painter.device().devicePixelRatioF(), mode, state))

    def clone(self) -> QIconEngine:
        return _Themed(self._name)


@lru_cache(maxsize=256)
def icon(name: str) -> QIcon:
    return QIcon(_Themed(name))
