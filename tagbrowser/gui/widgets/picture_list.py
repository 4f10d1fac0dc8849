"""A list whose rows have a small picture and two lines of text. Only the pictures on screen are loaded."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractListModel, QModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtWidgets import QListView
from shiboken6 import isValid

from tagbrowser.errors import MediaError
from tagbrowser.gui.jobs.lane import Lane
from tagbrowser.gui.widgets import drawing, kit, theme, wording
from tagbrowser.progress import Job

_TOP = QModelIndex()
PICTURE = QSize(60, 44)
_MAX_CACHED = 300


class Row(NamedTuple):
    key: Hashable  # of its picture; None if it has none
    title: str
    detail: str
    is_bad: bool = False


class _Rows(QAbstractListModel):
    rows: Sequence[Row] = ()

    def rowCount(self, parent: kit.Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def data(self, index: kit.Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        row = self.rows[index.row()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return wording.tooltip(row.title, row.detail)
        return f"{row.title}. {row.detail}" if role == Qt.ItemDataRole.DisplayRole else None


class PictureList(QListView):
    def __init__(self, name: str, lane: Lane, load: Callable[[Any], bytes]) -> None:
        """`load` runs in the lane, and returns the JPEG for a row's key."""
        super().__init__(uniformItemSizes=True)
        self.setAccessibleName(name)
        self._lane, self._load, self._model = lane, load, _Rows(self)
        self._pixmaps = OrderedDict[Hashable, QPixmap]()
        self._load_soon = kit.delayed(0, self._load_visible, self)
        self.setModel(self._model)
        self.setLayoutMode(QListView.LayoutMode.Batched)
        self.setSelectionMode(QListView.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setItemDelegate(kit.RowPainter(self, lambda row: PICTURE + QSize(0, 6), self._paint_row))
        self.setMinimumHeight(4 * PICTURE.height())

    @property
    def rows(self) -> Sequence[Row]:
        return self._model.rows

    def show_rows(self, rows: Sequence[Row]) -> None:
        self._model.beginResetModel()
        self._model.rows = rows
        self._model.endResetModel()

    def _paint_row(self, painter: QPainter, at: int) -> None:
        row, colours, index = self.rows[at], theme.colours(), self._model.index(at)
        box = self.visualRect(index).adjusted(3, 3, -3, -3)
        if self.selectionModel().isSelected(index):
            drawing.rounded(painter, box.adjusted(-1, -1, 1, 1), None, drawing.pen(colours.accent, 2))
        if row.key is not None and row.key not in self._pixmaps:
            self._load_soon.start()
        elif (pixmap := self._pixmaps.get(row.key)) and not pixmap.isNull():
            drawing.picture(painter, QRect(box.topLeft(), PICTURE), pixmap)
        left, half = 8 + PICTURE.width() * (row.key is not None), box.height() // 2
        drawing.text(painter, box.adjusted(left, 2, 0, -half), row.title, colours.text)
        drawing.text(painter, box.adjusted(left, half, 0, -2), row.detail, colours.bad if row.is_bad else colours.dim)

    def _load_visible(self) -> None:
        first = max(self.indexAt(self.viewport().rect().topLeft()).row(), 0)
        shown = self.rows[first : first + self.height() // PICTURE.height() + 2]
        keys = [row.key for row in shown if row.key is not None and row.key not in self._pixmaps]
        self._lane.submit(partial(self._fetch, keys), key=self)

    def _fetch(self, keys: Sequence[Hashable], job: Job) -> None:
        for key in keys:
            job.check()
            jpeg = b""
            with suppress(MediaError):
                jpeg = self._load(key)
            self._lane.post(partial(self._store, key, jpeg))

    def _store(self, key: Hashable, jpeg: bytes) -> None:
        if isValid(self):
            (pixmap := QPixmap()).loadFromData(jpeg)
            size, how = PICTURE * self.devicePixelRatioF(), Qt.TransformationMode.SmoothTransformation
            self._pixmaps[key] = pixmap.scaled(size, Qt.AspectRatioMode.KeepAspectRatio, how) if jpeg else pixmap
            if len(self._pixmaps) > _MAX_CACHED:
                self._pixmaps.popitem(last=False)
            self.viewport().update()
