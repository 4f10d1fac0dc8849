"""Backups for a folder that the owner chooses: a catalogue with their decisions, and nothing that was computed.

They are laid out as `FOLDER_NAME/COMPUTER ID/DATE.sqlite`, so that several catalogues can share one drive.
"""

import os
import platform
import re
import sqlite3
from contextlib import closing, suppress
from datetime import date
from pathlib import Path

from tagbrowser.catalog import backups, faces, locks, migrations, preferences
from tagbrowser.catalog.database import Connection, Database, revision
from tagbrowser.core.files import replacing, sync_folders
from tagbrowser.errors import CatalogError

FOLDER_NAME = "tagbrowser backups"
CHOSEN, WRITTEN_IN = "backup folder", "written in"  # preferences: of the catalogue, and of a backup
_LAST = "backed up at"  # the revision
# No table with a picture, a vector, read text or the undo history is among them.
_TABLES = (
    "counters", "roots", "folders", "excluded", "photos", "readings", "lives", "keywords", "marks", "marked",
    "field_marks", "collections", "members", "notes",
)  # fmt: skip


def own_folder(connection: Connection) -> Path | None:
    """Return the folder of this catalogue's backups. A copy of the catalogue on another computer has its own."""
    if not (chosen := preferences.get(connection, CHOSEN)):
        return None
    return Path(chosen, FOLDER_NAME, own_name(connection))


def own_name(connection: Connection) -> str:
    computer = re.sub(r"[^\w-]", "", platform.node().partition(".")[0])[:40]
    return f"{computer} {preferences.get(connection, 'identity')[:8]}".strip()


def is_behind(connection: Connection) -> bool:
    return bool(preferences.get(connection, CHOSEN)) and preferences.get(connection, _LAST) != revision(connection)


def back_up(database: Database, today: date, at_once: bool) -> Path | None:
    """Refresh today's backup in the chosen folder. Unless `at_once`, a large one is refreshed less often."""
    if not (folder := database.query(own_folder)):
        return None
    target, partial = folder / f"{today}.sqlite", folder / backups.PARTIAL
    try:
        if not folder.parent.is_dir():  # making it would fill the mount point of a drive that is unplugged
            raise CatalogError(f"The backup folder {folder.parent} is not there. Connect its drive.")
        with locks.queued(database.path, "backup"):
            if not at_once and backups.is_recent(target):
                return target
            folder.mkdir(exist_ok=True)
            partial.unlink(missing_ok=True)
            with replacing(target, partial), closing(sqlite3.connect(partial, isolation_level=None)) as connection:
                state = _fill(connection, database.path, folder)
            sync_folders([folder])
            backups.rotate(folder)
    except (OSError, sqlite3.DatabaseError) as error:
        raise CatalogError(f"Cannot back up to {folder}: {getattr(error, 'strerror', None) or error}.") from error
    with database.write(is_news=False) as connection:
        preferences.put(connection, _LAST, state)
    return target


def _fill(connection: Connection, catalog: Path, folder: Path) -> int:
    """Copy the decisions into a new database, and return the revision that they are of."""
    connection.executescript("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF")
    migrations.migrate(connection)
    connection.execute("ATTACH ? AS live", (os.fspath(catalog),))
    with connection:
        connection.execute("BEGIN")
        connection.execute("DELETE FROM main.counters")
        for table in _TABLES:
            connection.execute(f"INSERT INTO main.{table} SELECT * FROM live.{table}")
        connection.execute("REPLACE INTO main.preferences SELECT * FROM live.preferences WHERE name NOT LIKE 'cache %'")
        connection.execute("DELETE FROM main.notes WHERE undone")
        connection.execute("UPDATE main.notes SET step = 0")
        note = connection.execute("INSERT INTO main.notes (step, topic, data) VALUES (0, '', '')").lastrowid
        ignored = faces.IGNORED_BOXES.replace("FROM ", "FROM live.").replace("JOIN ", "JOIN live.")
        connection.execute(f"INSERT INTO main.ignored_boxes SELECT ?, * FROM ({ignored})", (note,))
        preferences.put(connection, WRITTEN_IN, os.fspath(folder))
        state = revision(connection)
    connection.execute("DETACH live")
    if not backups.is_sound(connection):
        raise sqlite3.DatabaseError("the copy is damaged")
    return state


def near(folder: str, own: str) -> list[Path]:
    """List the newest backup of each other catalogue that is on a folder's drive, in the places that people choose.

    Those are the folder and its parents, and the subfolders of itself, of its parent and of the drive's top.
    """
    lineage = [Path(folder), *Path(folder).parents]
    lineage = lineage[: 1 + next((at for at, each in enumerate(lineage) if os.path.ismount(each)), len(lineage))]
    places, found = [each / FOLDER_NAME for each in lineage], list[Path]()
    for each in {*lineage[:2], lineage[-1]} - {Path("/")}:
        with suppress(OSError):
            places += each.glob(f"*/{FOLDER_NAME}")
    for place in dict.fromkeys(places):
        with suppress(OSError):
            found += [each for other in place.glob("*") if other.name != own for each in backups.daily(other)[:1]]
    return found


def state_of(backup: Path) -> tuple[str, int] | None:
    """Return the identity and the revision of a backup's catalogue, or None if it cannot be read."""
    with (
        suppress(sqlite3.DatabaseError, TypeError),
        closing(sqlite3.connect(f"{backup.as_uri()}?immutable=1", uri=True)) as connection,
    ):
        return preferences.get(connection, "identity"), revision(connection)
    return None
