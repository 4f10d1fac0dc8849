"""A table of figures, each of which leads to the photos behind it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTableView

from tagbrowser.gui.widgets.kit import Index

_ROOT = QModelIndex()


@dataclass(frozen=True)
class Figure:
    value: str | int | float | None
    title: str
    photos: Sequence[int]


class _Model(QAbstractTableModel):
    def __init__(self, header: Sequence[str], parent: QTableView) -> None:
        super().__init__(parent)
        self.header, self.rows = header, list[Sequence[Figure]]()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.header)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_title = (orientation, role) == (Qt.Orientation.Horizontal, Qt.ItemDataRole.DisplayRole)
        return self.header[section] if is_title else None

    def data(self, index: Index, role: int = 0) -> Any:
        value = self.rows[index.row()][index.column()].value
        if role == Qt.ItemDataRole.DisplayRole:
            return "–" if value is None else f"{value:.2f}" if isinstance(value, float) else str(value)
        if role == Qt.ItemDataRole.TextAlignmentRole and not isinstance(value, str):
            return Qt.AlignmentFlag.AlignCenter
        return None

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        """Sort by a column. Rows with no value come last in either direction."""
        if column >= 0:
            self.beginResetModel()
            self.rows.sort(key=lambda row: row[column].value or 0, reverse=order == Qt.SortOrder.DescendingOrder)
            self.rows.sort(key=lambda row: row[column].value is None)
            self.endResetModel()


class Figures(QTableView):
    chosen = Signal(object)  # a Figure

    def __init__(self, name: str, header: Sequence[str], texts: int) -> None:
        """Make the table. Its first `texts` columns share the spare width."""
        super().__init__(showGrid=False)
        self.setAccessibleName(name)
        self.figures = _Model(header, self)
        self.setModel(self.figures)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        for column, title in enumerate(header):
            self.setColumnWidth(column, self.fontMetrics().horizontalAdvance(title) + 20)
            if column < texts:
                self.horizontalHeader().setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)
        for signal in (self.clicked, self.activated):
            signal.connect(lambda index: self.chosen.emit(self.figures.rows[index.row()][index.column()]))

    def current_name(self) -> str:
        """Return the first cell of the current row."""
        return str(self.figures.rows[self.currentIndex().row()][0].value)

    def show_rows(self, rows: list[Sequence[Figure]]) -> None:
        self.figures.beginResetModel()
        self.figures.rows = rows
        self.figures.endResetModel()
        self.figures.sort(self.horizontalHeader().sortIndicatorSection(), self.horizontalHeader().sortIndicatorOrder())
