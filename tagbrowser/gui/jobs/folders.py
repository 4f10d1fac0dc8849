"""Opening, refreshing, relocating and removing folders."""

import os
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QStandardPaths, Signal
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from tagbrowser.core import formatting
from tagbrowser.core.formatting import counted
from tagbrowser.errors import InputError
from tagbrowser.gui.app.session import Session
from tagbrowser.gui.dialogs.prompts import Confirmation
from tagbrowser.gui.jobs.indexer import Indexer
from tagbrowser.gui.widgets import wording
from tagbrowser.media import names
from tagbrowser.progress import Job
from tagbrowser.records import Scope, Step

_RECENT = 10
_CATALOGUES = (".lrcat", ".db", ".sqlite")
_ALWAYS_LOST = (
    "Its rejected suggestions will be forgotten, and saves inside its photos can no longer be reverted. "
    "This cannot be undone."
)


class Folders(QObject):
    opened = Signal(object)  # the folder to show, or None for all
    picture_dropped = Signal(str)
    tracks_dropped = Signal(object)
    catalogue_dropped = Signal(object)
    backups_found = Signal(object, bool)  # those of other catalogues, and whether the user asked for this folder

    def __init__(self, session: Session, indexer: Indexer, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._indexer, self._window = session, indexer, window

    def recent(self) -> list[str]:
        return self._session.settings.get("recent", [])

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

    def open(self, path: str) -> None:
        """Show a folder and index it. The path of a photo means its folder."""
        self._session.lanes["disk"].submit(lambda job: self._folder_of(path), self._show)

    def open_at_launch(self, path: str) -> bool:
        """Open a folder before the window is shown, so that no other page flashes by. Return whether it exists."""
        try:
            self._show(self._folder_of(path))
        except InputError as error:
            self._session.report(error)
            return False
        return True

    def open_dropped(self, paths: list[str]) -> None:
        """Open the folders of these paths. A single file is a catalogue to import, or a picture to search for."""

        if paths and all(names.extension(path) == names.TRACK for path in paths):
            self.tracks_dropped.emit(paths)
            return

        def done(are_folders: list[bool]) -> None:
            if are_folders == [False] and paths[0].lower().endswith(_CATALOGUES):
                self.catalogue_dropped.emit(Path(paths[0]))
                return
            if are_folders == [False] and self._session.location.mode != "welcome":
                self.picture_dropped.emit(paths[0])
                return
            pairs = zip(paths, are_folders, strict=True)
            for folder in dict.fromkeys(path if is_folder else os.path.dirname(path) for path, is_folder in pairs):
                self.open(folder)

        self._session.lanes["disk"].submit(lambda job: list(map(os.path.isdir, paths)), done)

    def _folder_of(self, path: str) -> str:
        library = self._session.library
        folder = library.indexing.folder_path(os.path.dirname(os.path.abspath(path)) if os.path.isfile(path) else path)
        if not os.path.isdir(folder) and not library.count(Scope(folder)):
            raise InputError(f"There is no folder {folder}.")
        return folder

    def _show(self, folder: str) -> None:
        self._session.settings.put("recent", list(dict.fromkeys([folder, *self.recent()]))[:_RECENT])
        self.opened.emit(folder)
        self.refresh(folder)

    def refresh(self, folder: str | None) -> None:
        """Scan a folder for changes. With None, scan every folder that is not offline."""
        library = self._session.library

        def scan(job: Job) -> None:
            with library.indexing.lock():
                library.indexing.check_drives()
                roots = [each.path for each in library.folders() if each.is_root and not each.offline]
                paths = roots if folder is None else [folder]
                count = sum(library.scan(path, job).edited_elsewhere for path in paths)
            if backups := [each for path in paths for each in library.imports.backups_near(path)]:
                self._session.lanes["indexing"].post(lambda: self.backups_found.emit(backups, folder is not None))
            if count:
                text = formatting.edited_elsewhere(count)
                self._session.lanes["indexing"].post(lambda: self._session.show_status(text))

        self._indexer.run(scan)

    def relocate(self, folder: str) -> None:
        if new := QFileDialog.getExistingDirectory(self._window, f"Where is “{os.path.basename(folder)}” now?"):
            self.opened.emit(None)
            self._indexer.run(partial(self._session.library.relocate, folder, new))

    def remove(self, folder: str) -> None:
        """Ask whether to remove a folder. The dialog opens at once, and can be accepted when it names the losses."""
        library = self._session.library
        lead = f"Remove {folder} from the catalogue? No file is deleted or changed.\n\n"
        dialog = Confirmation(self._window, "Remove folder", f"{lead}Looking for what would be lost…", "Remove")
        dialog.button.setEnabled(False)

        def read() -> tuple[list[Step], int, list[str]]:
            return library.history(1), library.indexing.count_unsaved(folder), library.indexing.collections_in(folder)

        def ask(answer: tuple[list[Step], int, list[str]]) -> None:
            last_step, unsaved, collections = answer
            losses = [f"The unsaved edits of {counted(unsaved)} will be lost."] * bool(unsaved)
            losses += [f"Its photos will leave {formatting.some_collections(collections)}."] * bool(collections)
            dialog.text.setText(lead + " ".join([*losses, _ALWAYS_LOST]))
            dialog.accepted.connect(lambda: self._indexer.run(partial(self._forget, folder, last_step, bool(losses))))
            dialog.button.setEnabled(True)
            dialog.button.setFocus()
            dialog.adjustSize()

        self._session.look_up(read, then=ask, key=dialog)
        dialog.open()

    def _forget(self, folder: str, last_step: list[Step], has_named_losses: bool, job: Job) -> None:
        """Remove the folder. Only what the question named is discarded: after a later edit it must be asked again."""
        session, library = self._session, self._session.library
        is_as_asked = library.history(1) == last_step
        if not is_as_asked and (library.indexing.count_unsaved(folder) or library.indexing.collections_in(folder)):
            raise InputError(f"{folder} was not removed, since there have been edits after you asked. Ask again.")
        library.forget(folder, discard_unsaved=is_as_asked and has_named_losses)
        session.lanes["indexing"].post(partial(self._unlist, folder))

    def _unlist(self, folder: str) -> None:
        self._session.settings.put("recent", [other for other in self.recent() if other != folder])
        self.opened.emit(None)
