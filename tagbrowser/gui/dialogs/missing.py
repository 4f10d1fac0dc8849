"""The dialog for photos whose files are gone: their unsaved keywords can be moved to another photo or dropped."""

import os

from PySide6.QtWidgets import QAbstractItemView, QTreeWidgetItem, QWidget

from tagbrowser.core import keywords
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.dialogs.prompts import Dialog
from tagbrowser.gui.widgets import kit, wording
from tagbrowser.records import Photo

_WAITING = (
    "These files are gone. Their unsaved keywords follow them if they turn up in an opened folder. "
    "To give them to another photo, select that photo first."
)


class MissingPhotos(Dialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, "Missing photos", 720)
        self._session = session
        self._photos: list[Photo] = []
        self._target: Photo | None = None
        self.table = kit.table("Missing photos", "Photo", "Was in", "Keywords")
        self.table.setMinimumHeight(280)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.table.header().setDefaultSectionSize(170)
        self.table.itemSelectionChanged.connect(self._enable)
        self._move = self.add_action("Move to the selected photo", self._move_edits)
        self._drop = self.add_action("Drop", self._drop_edits)
        self.add_buttons(None, "Close")
        self._note = kit.label(role="dim", wrap=True)
        self.lay_out(self._note, (self.table, 1))
        session.keywords_changed.connect(self._load)
        self._enable()
        self._load()
        if len(ids := session.selection) == 1:
            session.look_up(session.library.photos, ids, then=self._set_target, key=self)

    def _set_target(self, found: list[Photo]) -> None:
        for photo in found:
            self._target = photo
            self._move.setText(f"Move to {wording.literal(os.path.basename(photo.path))}")
            self._enable()

    def _load(self) -> None:
        self._session.lanes["studies"].submit(lambda job: self._session.library.missing(), self._fill, key=self)

    def _fill(self, photos: list[Photo]) -> None:
        self.table.clear()
        self._photos = photos
        self._note.setText(_WAITING if photos else "No keywords are waiting for a missing photo.")
        for photo in photos:
            folder, name = os.path.split(photo.path)
            words = ", ".join(map(keywords.leaf, photo.keywords))
            item = QTreeWidgetItem(self.table, [name, os.path.basename(folder), words])
            for column in range(3):
                item.setToolTip(column, wording.tooltip(photo.path, *map(wording.path_of, photo.keywords)))
        self.table.setCurrentIndex(self.table.model().index(0, 0))

    def _chosen(self) -> list[int]:
        return [self._photos[index.row()].id for index in self.table.selectionModel().selectedRows()]

    def _enable(self) -> None:
        self._move.setEnabled(self._target is not None and len(self._chosen()) == 1)
        self._drop.setEnabled(bool(self._chosen()))

    def _move_edits(self) -> None:
        if self._target:
            self._session.edit(self._session.library.move_waiting, self._chosen()[0], self._target.id)

    def _drop_edits(self) -> None:
        self._session.edit(self._session.library.drop_waiting, self._chosen())
