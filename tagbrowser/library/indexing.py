"""`library.indexing`: the state of scanning and analysis, and what forgetting a folder would lose."""

from collections.abc import Sequence
from contextlib import AbstractContextManager

from tagbrowser.catalog import collections, locks, photos, troubles
from tagbrowser.catalog.database import Database
from tagbrowser.core.files import AnyPath
from tagbrowser.indexing import roots
from tagbrowser.runtime.engines import Engines
from tagbrowser.runtime.faces import Faces
from tagbrowser.runtime.stages import Stages


class Indexing:
    def __init__(self, database: Database, engines: Engines, faces: Faces, stages: Stages) -> None:
        self._database, self._engines, self._faces, self._stages = database, engines, faces, stages

    @property
    def finds_faces(self) -> bool:
        return self._faces.finder is not None

    def lock(self) -> AbstractContextManager[None]:
        """Return the lock to hold around `Library.scan`, so that a second process gets `Busy`."""
        return locks.exclusive(self._database.path, "indexing")

    def folder_path(self, folder: AnyPath) -> str:
        """Return the catalogue's spelling of a folder, as `Scope` needs it."""
        return self._database.query(roots.known_spelling, folder)

    def check_drives(self) -> None:
        """Check which folders are offline, and record it."""
        roots.check_drives(self._database)

    def count_unanalysed(self) -> int:
        """Count the photos that `Library.analyse` would work on."""
        return self._stages.count_lacking()

    def any_analysed(self, ids: Sequence[int]) -> bool:
        """Tell whether any of these photos has its features."""
        snapshot = self._engines.get().snapshot()
        return bool(snapshot.features.present[snapshot.photos.rows(ids)].any())

    def count_incomplete_sidecars(self) -> int:
        """Count the photos that are unsaved because their sidecar hides some of their metadata from other programs."""
        return self._database.query(troubles.count, "hiding")

    def count_unsaved(self, folder: AnyPath) -> int:
        """Count the photos whose edits `Library.forget` would lose, including those whose files are gone."""
        return self._database.query(photos.count_unsaved_even_if_missing, self.folder_path(folder))

    def collections_in(self, folder: AnyPath) -> list[str]:
        """Name the collections that `Library.forget` would take photos out of."""
        return self._database.query(collections.names_in_folder, self.folder_path(folder))
