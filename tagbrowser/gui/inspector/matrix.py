"""A confusion matrix, each of whose cells leads to its photos."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTableView

from tagbrowser.gui.inspector.figures import Figure
from tagbrowser.gui.widgets import wording
from tagbrowser.gui.widgets.kit import Index

Cells = Mapping[tuple[str, str], Sequence[int]]  # the photos for a true word and a given one; "" is none
_ROOT = QModelIndex()
_RIGHT, _WRONG = "#0072b2", "#d55e00"


class _Model(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.words, self._totals = list[str](), Counter[str]()
        self._cells: Cells = {}

    def fill(self, cells: Cells) -> None:
        """Show these cells, with the words that are in the most errors first."""
        self.beginResetModel()
        errors, self._totals, self._cells = Counter[str](), Counter(), cells
        for (true, given), photos in cells.items():
            self._totals[true] += len(photos)
            errors.update(dict.fromkeys((true, given), len(photos) * (true != given)))
        self.words = sorted(errors, key=lambda word: (not word, -errors[word], word))
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.words)

    columnCount = rowCount

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        return (self.words[section] or "(none)") if role == Qt.ItemDataRole.DisplayRole else None

    def figure(self, index: Index) -> Figure:
        true, given = self.words[index.row()], self.words[index.column()]
        names = (f"“{word}”" if word else "nothing" for word in (given, true))
        return Figure(len(photos := self._cells.get((true, given), ())), " for ".join(names), photos)

    def data(self, index: Index, role: int = 0) -> Any:
        figure = self.figure(index)
        if role == Qt.ItemDataRole.DisplayRole:
            return str(figure.value or "")
        if role == Qt.ItemDataRole.ToolTipRole:
            return wording.tooltip(figure.title)
        if role == Qt.ItemDataRole.BackgroundRole and figure.photos:
            colour = QColor(_RIGHT if index.row() == index.column() else _WRONG)
            colour.setAlphaF(0.15 + 0.55 * len(figure.photos) / self._totals[self.words[index.row()]])
            return colour
        return Qt.AlignmentFlag.AlignCenter if role == Qt.ItemDataRole.TextAlignmentRole else None


class Matrix(QTableView):
    chosen = Signal(object)  # a Figure

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Matrix")
        self.setAccessibleDescription("A row for each true label, and a column for each given one")
        self.cells = _Model(self)
        self.setModel(self.cells)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        self.horizontalHeader().setDefaultSectionSize(4 * self.fontMetrics().height())
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        for signal in (self.clicked, self.activated):
            signal.connect(lambda index: self.chosen.emit(self.cells.figure(index)))
