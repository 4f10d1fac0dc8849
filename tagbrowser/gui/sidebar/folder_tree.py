"""The tree of folders. Photos, and other folders, can be dropped on one."""

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import QDrag, QDragEnterEvent, QDragLeaveEvent, QDragMoveEvent, QDropEvent

from tagbrowser.gui.browse.grid.view import PHOTO_IDS
from tagbrowser.gui.sidebar.tree import CountTree
from tagbrowser.media import disk

FOLDER = "application/x-tagbrowser-folder"


class FolderTree(CountTree):
    photos_dropped = Signal(object, str)  # their ids, and the folder
    folder_dropped = Signal(str, str)  # the one that was dragged, and the one that it is to go into
    drag_ended = Signal()

    def __init__(self) -> None:
        super().__init__("Folders", open_levels=2)
        self.setDragDropMode(self.DragDropMode.DragDrop)
        self.setAutoExpandDelay(600)

    def startDrag(self, actions: Qt.DropAction) -> None:
        if folder := self.current_key():
            data, drag = QMimeData(), QDrag(self)
            data.setData(FOLDER, folder.encode(errors="surrogatepass"))
            drag.setMimeData(data)
            drag.exec(Qt.DropAction.CopyAction)  # the drop only opens a dialog
            self.drag_ended.emit()

    def _ends(self, event: QDropEvent) -> tuple[str, str]:
        """Return the folder that is dragged, if one is, and the one under the pointer if it can take the drop."""
        dragged = bytes(event.mimeData().data(FOLDER).data()).decode(errors="surrogatepass")
        under = self.key_of(self.itemAt(event.position().toPoint())) or ""
        return dragged, "" if dragged and disk.is_inside(under, dragged) else under

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasFormat(PHOTO_IDS) or event.mimeData().hasFormat(FOLDER))

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        super().dragMoveEvent(event)  # which scrolls and expands
        self.mark_only(under := self._ends(event)[1])
        event.setAccepted(bool(under))

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        super().dragLeaveEvent(event)
        self.drag_ended.emit()

    def dropEvent(self, event: QDropEvent) -> None:
        dragged, under = self._ends(event)
        self.stopAutoScroll()
        self.drag_ended.emit()
        if under and dragged:
            self.folder_dropped.emit(dragged, under)
        elif under:
            self.photos_dropped.emit(list(map(int, bytes(event.mimeData().data(PHOTO_IDS).data()).split())), under)
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
