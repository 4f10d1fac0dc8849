"""The grid's tiles for screen readers. Tiles are only painted, so an invisible named widget is laid over each."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, QRect, Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import QWidget

from tagbrowser.gui.widgets import kit


class AccessibleTiles(QObject):
    def __init__(self, viewport: QWidget, tiles: Callable[[], Sequence[tuple[QRect, str]]]) -> None:
        super().__init__(viewport)
        self._viewport, self._tiles, self._widgets = viewport, tiles, list[QWidget]()
        self._soon = kit.delayed(100, self._lay_out, self)

    def update_soon(self) -> None:
        """Move the widgets to the tiles soon, but only while a screen reader is active."""
        if QAccessible.isActive():
            self._soon.start()

    def _lay_out(self) -> None:
        tiles = self._tiles()
        while len(self._widgets) > len(tiles):
            self._widgets.pop().deleteLater()
        while len(self._widgets) < len(tiles):
            self._widgets.append(made := QWidget(self._viewport))
            made.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            made.show()
        for widget, (box, name) in zip(self._widgets, tiles, strict=True):
            widget.setGeometry(box)
            if widget.accessibleName() != name:
                widget.setAccessibleName(name)
