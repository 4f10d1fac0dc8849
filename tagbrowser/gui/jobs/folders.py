"""Opening, refreshing, relocating and removing folders."""

import os
from functools import partial

from PySide6.QtCore import QObject, QStandardPaths, Signal
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from tagbrowser.core import formatting
from tagbrowser.core.formatting import counted
from tagbrowser.errors import InputError
from tagbrowser.gui.app.session import Notice, Session
from tagbrowser.gui.dialogs.prompts import confirm
from tagbrowser.gui.jobs.indexer import Indexer
from tagbrowser.gui.widgets import wording
from tagbrowser.progress import Job
from tagbrowser.records import Scope

_RECENT = 10


class Folders(QObject):
    opened = Signal(object)  # the folder to show, or None for all

    def __init__(self, session: Session, indexer: Indexer, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._indexer, self._window = session, indexer, window

    def recent(self) -> list[str]:
        return self._session.memory.get("recent", [])

    def fill_recent(self, menu: QMenu) -> None:
        menu.clear()
        for folder in self.recent():
            menu.addAction(wording.literal(folder), partial(self.open, folder))
        if not self.recent():
            menu.addAction("None yet").setEnabled(False)

    def choose(self) -> None:
        pictures = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.PicturesLocation)
        start = os.path.dirname(self.recent()[0]) if self.recent() else pictures
        if folder := QFileDialog.getExistingDirectory(self._window, "Open a folder of photos", start):
            self.open(folder)

    def open(self, path: str) -> bool:
        """A photo stands for its folder."""
        library = self._session.library
        folder = library.indexing.folder_path(os.path.dirname(os.path.abspath(path)) if os.path.isfile(path) else path)
        if not os.path.isdir(folder) and not library.count(Scope(folder)):
            self._session.noticed.emit(Notice(f"There is no folder {folder}."))
            return False
        self._session.memory.put("recent", list(dict.fromkeys([folder, *self.recent()]))[:_RECENT])
        self.opened.emit(folder)
        self.refresh(folder)
        return True

    def refresh(self, folder: str | None) -> None:
        """With None, every folder that is within reach."""
        library = self._session.library

        def scan(job: Job) -> None:
            with library.indexing.lock():
                library.indexing.check_drives()
                roots = [each.path for each in library.folders() if each.is_root and not each.offline]
                count = sum(
                    library.scan(path, job).edited_elsewhere for path in (roots if folder is None else [folder])
                )
            if count:
                self._session.lanes["indexing"].post(
                    partial(self._session.told.emit, formatting.edited_elsewhere(count))
                )

        self._indexer.run(scan)

    def relocate(self, folder: str) -> None:
        if new := QFileDialog.getExistingDirectory(self._window, f"Where is “{os.path.basename(folder)}” now?"):
            self.opened.emit(None)
            self._indexer.run(partial(self._session.library.relocate, folder, new))

    def remove(self, folder: str) -> None:
        """It discards only what the question names: if anything has been edited since, it must be asked again."""
        session, library = self._session, self._session.library
        session.after_edits()
        asked_at, unsaved, gathered = (
            library.history(1),
            library.indexing.count_unsaved(folder),
            library.indexing.collections_in(folder),
        )
        losses = [f"The unsaved edits of {counted(unsaved)} will be lost."] * bool(unsaved)
        losses += [f"Its photos will leave {formatting.some_collections(gathered)}."] * bool(gathered)

        def forget(job: Job) -> None:
            session.after_edits()
            is_as_asked = library.history(1) == asked_at
            if not is_as_asked and (library.indexing.count_unsaved(folder) or library.indexing.collections_in(folder)):
                raise InputError(f"{folder} was not removed, since there have been edits after you asked. Ask again.")
            library.forget(folder, discard_unsaved=is_as_asked and bool(losses))
            session.lanes["indexing"].post(unlist)

        def unlist() -> None:
            session.memory.put("recent", [other for other in self.recent() if other != folder])
            self.opened.emit(None)

        always = "Its rejected suggestions will be forgotten, and saves inside its photos can no longer be reverted."
        text = f"Remove {folder} from the catalogue? No file is deleted or changed.\n\n{' '.join([*losses, always])}"
        confirm(
            self._window, "Remove folder", f"{text} This cannot be undone.", "Remove", lambda: self._indexer.run(forget)
        )
