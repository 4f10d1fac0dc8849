"""`library.catalog`: backups, disk use, and quick reads that need no features."""

import logging
from contextlib import AbstractContextManager
from datetime import date
from pathlib import Path

from tagbrowser.catalog import backups, database, locks, portable, preferences
from tagbrowser.catalog.cache import Cache
from tagbrowser.catalog.snapshots import Snapshots
from tagbrowser.core.files import AnyPath, sync_folders
from tagbrowser.core.snapshot import KeywordTable, PhotoTable
from tagbrowser.editing import photos as edits
from tagbrowser.errors import CatalogError, InputError
from tagbrowser.library.scopes import EVERYTHING, Scopes
from tagbrowser.media import disk
from tagbrowser.records import Results, Scope
from tagbrowser.runtime import questions
from tagbrowser.runtime.stages import Stages
from tagbrowser.settings import locations


class Catalog:
    def __init__(self, opened: database.Database, stages: Stages, snapshots: Snapshots, scopes: Scopes) -> None:
        self._database, self._stages, self._snapshots, self._scopes = opened, stages, snapshots, scopes

    def back_up(self, at_once: bool = False) -> None:
        """Refresh today's backups if anything has changed. A failure is only logged.

        Unless `at_once`, a large catalogue that was backed up a moment ago is left for the next time.
        """
        backups.refresh(self._database)
        try:
            if self.is_backup_behind():
                self.back_up_decisions(at_once)
        except CatalogError as error:
            logging.getLogger(__name__).warning("No backup was made. %s", error)

    def backup_folder(self) -> str | None:
        """Return the folder that also gets backups of the owner's decisions, if they have chosen one."""
        return self._database.query(preferences.get, portable.CHOSEN)

    def set_backup_folder(self, folder: AnyPath | None) -> None:
        """Choose that folder, or with None stop using it. The backups in it stay."""
        if folder is not None:
            try:
                Path(folder := disk.absolute_forms(folder)[0], portable.FOLDER_NAME).mkdir(exist_ok=True)
            except OSError as error:
                raise InputError(f"Cannot keep backups in {folder}: {error.strerror}.") from error
            sync_folders([folder])
        self._database.change(preferences.put, portable.CHOSEN, folder)

    def is_backup_behind(self) -> bool:
        """Tell whether there is such a folder, and it lacks the latest changes."""
        return self._database.query(portable.is_behind)

    def back_up_decisions(self, at_once: bool = True) -> Path | None:
        """Write a backup into the chosen folder, and return it, or None if there is no such folder."""
        return portable.back_up(self._database, date.today(), at_once)

    def orphaned_backup(self) -> Path | None:
        """Return the newest backup of a deleted catalogue, if this one has just been created in its place."""
        return backups.newest_orphan(self._database.path) if self._database.is_new else None

    @staticmethod
    def restore(catalog: AnyPath | None, backup: Path | None) -> None:
        """Replace a catalogue that is not open by a backup, or with None by an empty one. The old file is kept."""
        backups.restore(locations(catalog).catalog, backup)

    def window_lock(self) -> AbstractContextManager[None]:
        """Return the lock that the window holds, so that a second window on this catalogue gets `Busy`."""
        return locks.exclusive(self._database.path, "showing")

    def disk_use(self) -> dict[str, int]:
        """Return the bytes taken by the thumbnails, and by the catalogue with its cache."""
        catalogue = self._database.disk_use() + Cache(self._database).disk_use()
        return {**self._stages.disk_use(), "catalogue": catalogue}

    def clear_thumbnails(self) -> None:
        self._stages.erase("thumbnails")

    def revision(self) -> int:
        """Return a number that grows whenever any process changes photos, keywords or features, or ends a save."""
        return self._database.query(database.revision)

    def browse(self, scope: Scope = EVERYTHING) -> Results:
        """List the photos oldest first, in one section."""
        return questions.unranked(self.revision(), self._scopes.ids(scope))

    def tables(self) -> tuple[PhotoTable, KeywordTable]:
        """Return the photos and keywords of the current snapshot, without waiting for its features."""
        return self._snapshots.tables()

    def keyword_table(self) -> KeywordTable:
        return self.tables()[1]

    def resolve_keyword(self, typed: str) -> str:
        """Return the keyword that `add` takes this for: `Mull` is `Places|Mull` if the owner has no other Mull."""
        return self._database.query(edits.resolve, typed)
