"""Opens a catalogue, which may mean creating, migrating or refusing it, or setting a damaged one aside."""

import os
from contextlib import suppress
from pathlib import Path

from tagbrowser.catalog import backups, locks, migrations
from tagbrowser.catalog.database import Database, start_log
from tagbrowser.core.files import make_folders
from tagbrowser.errors import CatalogError, DamagedCatalog

# Reading every page of a larger file would hold up the launch. Its backups are checked instead.
_ALWAYS_CHECK_BYTES = 32_000_000


def open_catalog(path: Path) -> Database:
    if os.path.isdir(path):
        raise CatalogError(f"{path} is a folder. A catalogue is a file, such as {path / 'catalog.sqlite'}.")
    try:
        make_folders(path.parent)
        return _open(path)
    except OSError as error:
        raise CatalogError(f"Cannot open the catalogue {path}: {error.strerror}.") from error


def _open(path: Path) -> Database:
    database = Database(path, lambda: backups.note_damage(path))
    with locks.queued(path, "open"):
        if backups.awaits_restore(path):
            raise backups.damage_report(path)
        try:
            _prepare(database)
            database.pin()
        except (DamagedCatalog, UnicodeDecodeError) as error:  # the second, when SQLite quotes a garbled schema
            database.close()
            # With no backup, this may be some other file that was named by mistake: leave it be.
            if backups.newest(path):
                backups.set_aside(path)
            raise backups.damage_report(path) from error
        except BaseException:
            database.close()
            raise
    return database


def _prepare(database: Database) -> None:
    path = database.path
    size = path.stat().st_size if path.exists() else None
    if size == 0 and backups.newest(path):
        raise backups.note_damage(path)
    if size is None:
        backups.keep_orphans(path)
    with database.connection() as connection:
        found, newest = migrations.version(connection), len(migrations.MIGRATIONS)
        is_empty = connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0] == 0
        if not is_empty and not migrations.is_catalog(connection):
            raise CatalogError(f"{path} is some other program's database, not a tagbrowser catalogue.")
        if found > newest:
            raise CatalogError(
                f"{path} was made by a newer tagbrowser (format {found}; this one reads up to {newest}). "
                "It has not been touched. Install the newer version to open it."
            )
        if size and (size < _ALWAYS_CHECK_BYTES or backups.suspect_mark(path).exists()):
            if not backups.is_sound(connection):
                raise backups.note_damage(path)
            with suppress(OSError):
                backups.suspect_mark(path).unlink()
        if 0 < found < newest:
            backups.copy(connection, path, f"format-{found}")
        start_log(connection)
        if found < newest:
            migrations.migrate(connection)
