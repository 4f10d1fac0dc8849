"""Choosing or being offered another catalogue, and importing it."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QStandardPaths, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from tagbrowser.gui.app.session import Session
from tagbrowser.gui.dialogs.catalog_import import CatalogImport
from tagbrowser.gui.jobs.indexer import Indexer
from tagbrowser.library.imports import Source

_KINDS = "Catalogues (*.lrcat digikam4.db *.sqlite);;Any file (*)"
_OFFERS_REMEMBERED = 20


class Importer(QObject):
    scanning = Signal()  # its folders are about to join the library
    imported = Signal()

    def __init__(self, session: Session, indexer: Indexer, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._indexer, self._window = session, indexer, window
        session.edit_failed.connect(partial(session.withdraw, "import"))

    def choose(self) -> None:
        pictures = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.PicturesLocation)
        if path := QFileDialog.getOpenFileName(self._window, "Import a catalogue", pictures, _KINDS)[0]:
            self.open(Path(path))

    def open(self, path: Path) -> None:
        CatalogImport(self._session, self._window, path, self._indexer, self.scanning.emit, self._take_over).open()

    def offer(self, backups: Sequence[Path], again: bool) -> None:
        """Offer other catalogues' backups: each only once, unless `again`."""
        offered = self._session.settings.get("backups offered", list[str]())
        for backup in (each for each in backups if again or str(each) not in offered):
            offered = [str(backup), *offered][:_OFFERS_REMEMBERED]
            self._session.settings.put("backups offered", offered)
            text = (
                "This drive has collections and other decisions from tagbrowser on another computer: "
                f"{backup.parent.name}, {backup.stem}."
            )
            self._session.notify(text, f"backup {backup.parent}", "Import…", partial(self.open, backup))

    def _take_over(self, source: Source, keep_files: bool) -> None:
        session = self._session

        def done() -> None:
            session.withdraw("import")
            self.imported.emit()

        session.notify(f"Importing {source.path.name}…", "import")
        session.edit(lambda: session.library.imports.apply(source, keep_files).step, then=done)
