"""Keywords, exposure and estimates as a wrapping row of chips."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QListView, QListWidget, QListWidgetItem

from tagbrowser.gui.widgets import drawing, icons, kit, theme, wording

_CROSS, _PIN = 14, 12
_STEPS: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


@dataclass(frozen=True)
class Chip:
    text: str
    kind: Literal["keyword", "fact", "estimate", "offer", "overruled"]  # an offer is an estimate that can be accepted
    keyword: str = ""  # or the field of an offer
    about: str = ""
    is_pinned: bool = False
    is_cut: bool = False  # beyond the cap, so that it is not delivered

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
    pin_toggled = Signal(str)
    moved = Signal(list)  # the keywords from the first to one that was moved, or to the last pinned one

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setFlow(QListView.Flow.LeftToRight)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setSpacing(2)
        self.setWrapping(True)
        kit.flatten(self, name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.chips: Sequence[Chip] = ()
        self._dragged = self._dropped_on = ""  # keywords
        self.setItemDelegate(kit.RowPainter(self, self._chip_size, self._paint_chip))

    def _chip_size(self, row: int) -> QSize:
        chip, metrics = self.chips[row], self.fontMetrics()
        width = drawing.pill_width(metrics, drawing.estimated(chip.text) if chip.is_estimate else chip.text)
        width += _CROSS if chip.has_cross or chip.kind == "offer" else 0
        width += _PIN * chip.is_pinned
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
            is_own = chip.kind == "keyword" and not chip.is_cut
            fill, outline = (colours.raised, None) if is_own else (None, drawing.pen(colours.dim))
            drawing.rounded(painter, box, fill, outline)
            words = box.adjusted(drawing.PILL_PADDING + _PIN * chip.is_pinned, 0, -_CROSS - 4, 0)
            if chip.is_pinned:
                icons.paint(painter, QRect(box.x() + 5, box.center().y() - 5, _PIN, _PIN), "pin", colours.accent)
            drawing.text(painter, words, chip.text, colours.text if is_own else colours.dim)
            drawing.cross(painter, cross_box(box), colours.dim, arm=3, width=1.3)
        if (self.hasFocus() and row == self.currentRow()) or self._dropped_on == chip.keyword != "":
            drawing.rounded(painter, box, None, drawing.pen(colours.accent, 2))

    def lines_high(self, lines: int) -> int:
        return lines * (self.fontMetrics().height() + 10) + 2

    def current_keyword(self) -> str:
        row = self.currentRow()
        return self.chips[row].keyword if row >= 0 and self.chips[row].kind == "keyword" else ""

    def show_chips(self, chips: Sequence[Chip]) -> None:
        if chips == self.chips:
            return
        row = next((at for at, chip in enumerate(chips) if chip.keyword == self.current_keyword()), self.currentRow())
        self.clear()
        self.chips = chips
        for chip in chips:
            state = "Estimated: " if chip.is_estimate else "Pinned: " * chip.is_pinned
            item = QListWidgetItem(state + chip.text, self)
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

    def _move(self, keyword: str, to: int) -> None:
        """Show a keyword in another place at once, and announce the order that pins it there."""
        own = [chip for chip in self.chips if chip.kind == "keyword"]
        order = [chip for chip in own if chip.keyword != keyword]
        if len(order) < len(own) and 0 <= to < len(own) and own[to].keyword != keyword:
            order.insert(to, next(chip for chip in own if chip.keyword == keyword))
            count = max(at + 1 for at, chip in enumerate(order) if chip.is_pinned or at == to)
            self.show_chips(
                [*(replace(c, is_pinned=at < count) for at, c in enumerate(order)), *self.chips[len(own) :]]
            )
            self.moved.emit([chip.keyword for chip in order[:count]])

    def _keyword_at(self, event: QMouseEvent) -> str:
        row = self.indexAt(event.position().toPoint()).row()
        return self.chips[row].keyword if row >= 0 and self.chips[row].kind == "keyword" else ""

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragged:
            self._dropped_on = self._keyword_at(event) or self._dropped_on
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        dragged, target, self._dragged, self._dropped_on = self._dragged, self._dropped_on, "", ""
        if dragged and self.viewport().rect().contains(event.position().toPoint()):
            self._move(dragged, next((at for at, chip in enumerate(self.chips) if chip.keyword == target), -1))
        self.viewport().update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        index = self.indexAt(point)
        if event.button() == Qt.MouseButton.LeftButton:
            is_on_cross = cross_box(self.visualRect(index)).contains(point) and self.chips[index.row()].has_cross
            self._dragged = "" if is_on_cross else self._keyword_at(event)
            (self._remove if is_on_cross else self._take)(index.row())
        else:
            self.setCurrentRow(index.row())  # for the context menu

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Ignore the second click, since the first has moved another chip under the pointer."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._take(self.currentRow())
            if keyword := self.current_keyword():
                self.pin_toggled.emit(keyword)
        elif event.key() in _STEPS and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._move(self.current_keyword(), self.currentRow() + _STEPS[event.key()])
        elif event.key() not in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            super().keyPressEvent(event)
        elif not event.isAutoRepeat():
            self._remove(self.currentRow())
