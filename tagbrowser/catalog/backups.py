"""Makes rotating backups of the catalogue, and restores one after damage."""

import glob
import logging
import os
import shutil
import sqlite3
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from datetime import date, datetime
from pathlib import Path

from tagbrowser.catalog import locks, migrations
from tagbrowser.catalog.database import Connection, Database
from tagbrowser.core.files import make_folders, replacing, sync
from tagbrowser.errors import CatalogError, DamagedCatalog

DAYS_KEPT = 5
_DAILY = "????-??-??.sqlite"
PARTIAL = "backup.partial"
_CHEAP_BYTES = 8_000_000  # up to this size, every change is backed up
_BYTES_PER_SECOND_WAITED = 1_000_000  # a large catalogue is not copied again after each of a script's many edits
_GARBLED = (
    "SELECT 1 FROM readings WHERE NOT json_valid(files) OR NOT json_valid(sources)"
    " UNION ALL SELECT 1 FROM keywords WHERE NOT json_valid(details)"
    " UNION ALL SELECT 1 FROM photos WHERE instr(name, x'00')"
)


def folder(catalog: Path) -> Path:
    return catalog.with_name(f"{catalog.name}.backups")


def suspect_mark(catalog: Path) -> Path:
    """Return the path of the marker file that makes the next start check the catalogue in full."""
    return catalog.with_name(f"{catalog.name}.suspect")


def _damaged_path(catalog: Path) -> Path:
    return catalog.with_name(f"{catalog.name}.damaged")


def daily(backups: Path) -> list[Path]:
    """List the daily backups in a folder, newest first."""
    return sorted(backups.glob(_DAILY), reverse=True)


def is_sound(connection: Connection) -> bool:
    """Check a catalogue for damage: its pages, and the stored values that SQLite's own check ignores."""
    if connection.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
        return False
    return not (migrations.version(connection) and connection.execute(_GARBLED).fetchone())


def _is_sound_file(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(path)) as connection:
            return migrations.is_catalog(connection) and is_sound(connection)
    except (sqlite3.DatabaseError, UnicodeDecodeError):
        return False


def newest(catalog: Path) -> Path | None:
    """Return the newest daily backup that is undamaged."""
    return next(filter(_is_sound_file, daily(folder(catalog))), None)


def write_copy(connection: Connection, path: Path) -> None:
    with closing(sqlite3.connect(path)) as destination:
        destination.execute("PRAGMA journal_mode = OFF")
        connection.backup(destination)
        destination.execute("PRAGMA journal_mode = DELETE")  # a backup is one file


def copy(connection: Connection, catalog: Path, name: str) -> None:
    """Write a backup under this name. If the copy proves corrupt, raise DamagedCatalog and keep the old backup."""
    target = folder(catalog) / f"{name}.sqlite"
    make_folders(target.parent)
    partial = target.with_name(PARTIAL)
    partial.unlink(missing_ok=True)
    with replacing(target, partial):
        write_copy(connection, partial)
        if not _is_sound_file(partial):
            raise note_damage(catalog)


def is_recent(backup: Path) -> bool:
    """Tell whether a large backup was made so lately that the next one can wait."""
    if not backup.exists():
        return False
    size, age = backup.stat().st_size, time.time() - backup.stat().st_mtime
    return size > _CHEAP_BYTES and 0 <= age < size / _BYTES_PER_SECOND_WAITED


def rotate(backups: Path) -> None:
    for old in daily(backups)[DAYS_KEPT:]:
        old.unlink()


def back_up(database: Database, today: date) -> None:
    """Refresh today's backup, and delete the oldest days. A large catalogue is backed up less often."""
    catalog = database.path
    with locks.queued(catalog, "backup"):
        if not is_recent(folder(catalog) / f"{today}.sqlite"):
            with database.connection() as connection:
                copy(connection, catalog, str(today))
            rotate(folder(catalog))


def refresh(database: Database) -> None:
    """Back up if anything has changed. A failure is only logged, so that it does not fail the owner's job."""
    if database.was_written:
        database.was_written = False
        try:
            back_up(database, date.today())
        except (CatalogError, OSError) as error:
            database.was_written = True
            logging.getLogger(__name__).warning("No backup was made. %s", error)


def change_all(catalog: Path, change: Callable[[Connection], None]) -> None:
    """Apply `change` to every backup and set-aside copy. Raises CatalogError, naming any that are too damaged."""
    name, unchanged = glob.escape(catalog.name), []
    patterns = (f"{name}.backups*/*.sqlite", f"{name}.damaged*", f"{name}.replaced-*")
    with locks.queued(catalog, "backup"):
        (folder(catalog) / PARTIAL).unlink(missing_ok=True)
        for path in [path for each in patterns for path in catalog.parent.glob(each)]:
            try:
                if not path.name.endswith(("-wal", "-shm")):
                    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
                        change(connection)
            except (sqlite3.DatabaseError, UnicodeDecodeError):
                unchanged.append(str(path))
    if unchanged:
        raise CatalogError(f"These copies are damaged, and could not be changed. Delete them: {', '.join(unchanged)}")


def note_damage(catalog: Path) -> DamagedCatalog:
    """Mark the catalogue for a full check at the next start, and return the error to raise now."""
    backup = newest(catalog)
    if backup:
        with suppress(OSError):
            suspect_mark(catalog).touch()
    return DamagedCatalog(f"The catalogue {catalog} is damaged. Start tagbrowser again to restore a backup.", backup)


def damage_report(catalog: Path) -> DamagedCatalog:
    """Return the error that offers the newest backup of a damaged catalogue."""
    backup = newest(catalog)
    if backup is None:
        return DamagedCatalog(f"{catalog} is damaged or is not a catalogue, and there is no backup of it.", None)
    aside, made = _damaged_path(catalog), datetime.fromtimestamp(backup.stat().st_mtime)
    message = f"The catalogue was damaged, and is set aside as {aside}. There is a backup from {made:%c}."
    return DamagedCatalog(message, backup)


def awaits_restore(catalog: Path) -> bool:
    """Return whether a damaged catalogue was set aside, and the owner has yet to choose what replaces it.

    No new catalogue is started until then, since its backups would push out the good ones.
    """
    return _damaged_path(catalog).exists() and not catalog.exists()


def _move(source: Path, target: Path) -> None:
    """Rename a database together with its write-ahead log."""
    for ending in ("-wal", "-shm", ""):
        with suppress(FileNotFoundError):
            os.replace(f"{source}{ending}", f"{target}{ending}")
            sync(source.parent)  # a log that a power cut left behind would corrupt the next database of that name


def _now() -> str:
    return f"{datetime.now():%Y%m%d-%H%M%S-%f}"


def _archive_damaged(catalog: Path) -> None:
    _move(_damaged_path(catalog), catalog.with_name(f"{catalog.name}.damaged-{_now()}"))


def set_aside(catalog: Path) -> None:
    """Rename a damaged catalogue, keeping any that was set aside before."""
    _archive_damaged(catalog)
    _move(catalog, _damaged_path(catalog))


def keep_orphans(catalog: Path) -> None:
    """Rename the backups folder of a deleted catalogue, so that a new one's backups do not push those out."""
    if folder(catalog).exists():
        folder(catalog).rename(f"{folder(catalog)}-{_now()}")


def newest_orphan(catalog: Path) -> Path | None:
    """Return the newest undamaged backup of the catalogue that was last deleted from this path."""
    kept = max(catalog.parent.glob(f"{glob.escape(folder(catalog).name)}-*"), default=None)
    return next(filter(_is_sound_file, daily(kept)), None) if kept else None


def restore(catalog: Path, backup: Path | None) -> None:
    """Replace the catalogue by `backup`, or with None make room for an empty one. Nothing is deleted."""
    if backup and not (backup.is_file() and _is_sound_file(backup)):
        raise CatalogError(f"{backup} is not a sound backup.")

    def make_way() -> None:
        _move(catalog, catalog.with_name(f"{catalog.name}.replaced-{_now()}"))

    try:
        make_folders(catalog.parent)
        with ExitStack() as held:
            for activity in ("showing", "indexing", "saving"):
                held.enter_context(locks.exclusive(catalog, activity))
            held.enter_context(locks.queued(catalog, "open"))
            if backup:
                with backup.open("rb") as source, replacing(catalog, check=make_way) as file:
                    shutil.copyfileobj(source, file)
            else:
                make_way()
            _archive_damaged(catalog)
    except OSError as error:
        raise CatalogError(f"Cannot restore {catalog}: {error.strerror}.") from error
