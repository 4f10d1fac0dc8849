"""A list model of faces whose portraits are loaded when first painted, and a grid view of it."""

from collections import OrderedDict
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QAbstractListModel, QModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QListView

from tagbrowser.gui.app.session import Session
from tagbrowser.gui.widgets import drawing, kit, theme
from tagbrowser.records import Face

_TOP = QModelIndex()
_CELL = QSize(104, 104)
_MAX_CACHED = 600


class Portraits(QAbstractListModel):
    def __init__(self, session: Session, view: QListView) -> None:
        super().__init__(view)
        self._view = view
        view.setModel(self)
        self.faces: Sequence[Face] = ()
        self._labels: Sequence[str] = ()
        self._session, self._pixmaps = session, OrderedDict[int, QPixmap]()  # by face, the last used last

    def show(self, faces: Sequence[Face], labels: Sequence[str] = ()) -> None:
        self.beginResetModel()
        self.faces, self._labels = faces, labels
        self.endResetModel()

    def pixmap(self, row: int) -> QPixmap:
        """Return a face's portrait. It is blank until it has been loaded."""
        library, face = self._session.library, self.faces[row].id or 0
        if face not in self._pixmaps:
            blank = self._pixmaps[face] = QPixmap(_CELL)
            blank.fill(Qt.GlobalColor.transparent)
            self._session.lanes["thumbnails"].submit(lambda job: library.portrait(face), partial(self._store, face))
        self._pixmaps.move_to_end(face)
        if len(self._pixmaps) > _MAX_CACHED:
            self._pixmaps.popitem(last=False)
        return self._pixmaps[face]

    def _store(self, face: int, jpeg: bytes) -> None:
        if face in self._pixmaps:
            self._pixmaps[face].loadFromData(jpeg)
            self._view.viewport().update()

    def rowCount(self, parent: kit.Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.faces)

    def data(self, index: kit.Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if role == Qt.ItemDataRole.DisplayRole:
            return self._labels[index.row()] if self._labels else f"Face {index.row() + 1}"
        return QIcon(self.pixmap(index.row())) if role == Qt.ItemDataRole.DecorationRole else None


class FaceGrid(QListView):
    """A grid of faces. A click or Space strikes a face out, or brings it back."""

    def __init__(self, session: Session) -> None:
        super().__init__(uniformItemSizes=True)
        kit.flatten(self, "Faces. Select those that are someone else")
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setMovement(QListView.Movement.Static)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setSelectionMode(QListView.SelectionMode.MultiSelection)
        self.portraits = Portraits(session, self)
        self.setItemDelegate(kit.RowPainter(self, lambda row: _CELL, self._paint_face))

    def _paint_face(self, painter: QPainter, row: int) -> None:
        index, colours = self.portraits.index(row), theme.colours()
        face, box = self.portraits.faces[row], self.visualRect(index).adjusted(4, 4, -4, -4)
        is_struck = self.selectionModel().isSelected(index)
        painter.setOpacity(0.3 if is_struck else 1)
        drawing.picture(painter, box, self.portraits.pixmap(row))
        painter.setOpacity(1)
        if is_struck:
            drawing.cross(painter, box, colours.bad, 22, 4)
        elif face.name and not face.is_confirmed:
            badge = QRect(box.x() + 2, box.y() + 2, 22, self.fontMetrics().height() + 2)
            drawing.rounded(painter, badge, colours.window)
            drawing.estimate(painter, badge, "", colours, drawing.CENTRED)
        if self.hasFocus() and index == self.currentIndex():
            drawing.rounded(painter, box.adjusted(-3, -3, 3, 3), None, drawing.pen(colours.accent, 2))

    def kept_and_struck(self) -> tuple[list[Face], list[Face]]:
        """Return the faces that are kept, and those that are struck out."""
        struck, faces = {index.row() for index in self.selectedIndexes()}, self.portraits.faces
        return [face for row, face in enumerate(faces) if row not in struck], [faces[row] for row in sorted(struck)]
