"""`library.catalog`: backups, disk use, and quick reads that need no features."""

from contextlib import AbstractContextManager
from pathlib import Path

from tagbrowser.catalog import backups, database, locks
from tagbrowser.catalog.cache import Cache
from tagbrowser.catalog.snapshots import Snapshots
from tagbrowser.core.files import AnyPath
from tagbrowser.core.snapshot import KeywordTable, PhotoTable
from tagbrowser.editing import photos as edits
from tagbrowser.library.scopes import EVERYTHING, Scopes
from tagbrowser.records import Results, Scope
from tagbrowser.runtime import questions
from tagbrowser.runtime.stages import Stages
from tagbrowser.settings import locations


class Catalog:
    def __init__(self, opened: database.Database, stages: Stages, snapshots: Snapshots, scopes: Scopes) -> None:
        self._database, self._stages, self._snapshots, self._scopes = opened, stages, snapshots, scopes

    def back_up(self) -> None:
        """Refresh today's backup if anything has changed. A failure is only logged."""
        backups.refresh(self._database)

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
