"""Keywords, exposure and estimates as a wrapping row of chips."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QListView, QListWidget, QListWidgetItem

from tagbrowser.gui.widgets import drawing, kit, theme, wording

_CROSS = 14


@dataclass(frozen=True)
class Chip:
    text: str
    kind: Literal["keyword", "fact", "estimate", "offer", "overruled"]  # an offer is an estimate that can be accepted
    keyword: str = ""  # or the field of an offer
    about: str = ""

    @property
    def has_cross(self) -> bool:
        return self.kind in ("keyword", "overruled")

    @property
    def is_estimate(self) -> bool:
        return self.kind in ("estimate", "offer")


def cross_box(chip: QRect) -> QRect:
    return chip.adjusted(chip.width() - _CROSS - 6, 0, 0, 0)


class ChipList(QListWidget):
    removed = Signal(str)
    taken = Signal(str)  # an overruled keyword, or an offer

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setFlow(QListView.Flow.LeftToRight)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setSpacing(2)
        self.setWrapping(True)
        kit.flatten(self, name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.chips: Sequence[Chip] = ()
        self.setItemDelegate(kit.RowPainter(self, self._chip_size, self._paint_chip))

    def _chip_size(self, row: int) -> QSize:
        chip, metrics = self.chips[row], self.fontMetrics()
        width = drawing.pill_width(metrics, drawing.estimated(chip.text) if chip.is_estimate else chip.text)
        width += _CROSS if chip.has_cross or chip.kind == "offer" else 0
        return QSize(min(width, max(self.width() - 24, 60)), metrics.height() + 6)

    def _paint_chip(self, painter: QPainter, row: int) -> None:
        chip, box, colours = self.chips[row], self.visualItemRect(self.item(row)), theme.colours()
        if chip.kind == "estimate":
            drawing.estimate(painter, box, chip.text, colours, drawing.CENTRED)
        elif chip.kind == "offer":
            drawing.estimate(painter, box.adjusted(0, 0, -_CROSS, 0), chip.text, colours, drawing.CENTRED)
            drawing.tick(painter, cross_box(box), colours.good)
        elif chip.kind == "fact":
            drawing.pill(painter, box, chip.text, colours.dim, colours.window, drawing.pen(colours.line))
        else:
            is_own = chip.kind == "keyword"
            fill, outline = (colours.raised, None) if is_own else (None, drawing.pen(colours.dim))
            drawing.rounded(painter, box, fill, outline)
            words = box.adjusted(drawing.PILL_PADDING, 0, -_CROSS - 4, 0)
            drawing.text(painter, words, chip.text, colours.text if is_own else colours.dim)
            drawing.cross(painter, cross_box(box), colours.dim, arm=3, width=1.3)
        if self.hasFocus() and row == self.currentRow():
            drawing.rounded(painter, box, None, drawing.pen(colours.accent, 2))

    def lines_high(self, lines: int) -> int:
        return lines * (self.fontMetrics().height() + 10) + 2

    def show_chips(self, chips: Sequence[Chip]) -> None:
        if chips == self.chips:
            return
        row = self.currentRow()
        self.clear()
        self.chips = chips
        for chip in chips:
            item = QListWidgetItem(f"Estimated: {chip.text}" if chip.is_estimate else chip.text, self)
            if chip.about:
                item.setToolTip(wording.tooltip(*chip.about.split("\n")))
        if self.hasFocus():
            self.setCurrentRow(min(row, len(chips) - 1))

    def _remove(self, row: int) -> None:
        if row >= 0 and self.chips[row].has_cross:
            self.removed.emit(self.chips[row].keyword)

    def _take(self, row: int) -> None:
        if row >= 0 and self.chips[row].kind in ("overruled", "offer"):
            self.taken.emit(self.chips[row].keyword)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        index = self.indexAt(point)
        if event.button() == Qt.MouseButton.LeftButton:
            is_on_cross = cross_box(self.visualRect(index)).contains(point) and self.chips[index.row()].has_cross
            (self._remove if is_on_cross else self._take)(index.row())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Ignore the second click, since the first has moved another chip under the pointer."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._take(self.currentRow())
        elif event.key() not in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            super().keyPressEvent(event)
        elif not event.isAutoRepeat():
            self._remove(self.currentRow())
