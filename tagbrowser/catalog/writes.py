"""What is recorded before a save touches a file, so that it can be recovered from or reverted.

A write is announced with what it will leave in each file. After a crash, that tells our changes from other programs'.
A restore record holds the bytes that a save replaced inside a photo.
"""

import json
import os
from collections.abc import Callable, Mapping, Sequence

from tagbrowser.catalog.database import Connection
from tagbrowser.records import Source

_MOST_TWINS = 8  # each costs the caller a pass over the file


def _content(source: Source) -> str:
    return json.dumps([source.lists, source.stated], sort_keys=True)


def begin(connection: Connection, photo: int, files: Mapping[str, Source]) -> None:
    """Announce a write. `files` has, by path, what each file is about to say."""
    contents = {source.name: _content(source) for source in files.values()}
    connection.execute("REPLACE INTO writes VALUES (?, ?, ?)", (photo, json.dumps(contents), json.dumps([*files])))


def end(connection: Connection, photo: int, sources: Sequence[Source]) -> list[bool]:
    """Withdraw the announcement, and return for each of its files whether it was written."""
    written = {source.name for source in filter(is_ours(connection, photo), sources)}
    planned = connection.execute("DELETE FROM writes WHERE photo = ? RETURNING paths", (photo,)).fetchall()
    return [os.path.basename(path) in written for (paths,) in planned for path in json.loads(paths)]


def is_ours(connection: Connection, photo: int) -> Callable[[Source], bool]:
    """Return a test of whether one of the photo's files says what the announced write would leave in it."""
    row = connection.execute("SELECT contents FROM writes WHERE photo = ?", (photo,)).fetchone()
    contents = json.loads(row[0]) if row else {}
    return lambda source: source.name in contents and contents[source.name] == _content(source)


def unfinished(connection: Connection) -> dict[int, list[str]]:
    """Return, by photo, the paths of the files whose writes are still announced."""
    return {photo: json.loads(paths) for photo, paths in connection.execute("SELECT photo, paths FROM writes")}


def keep_restore(connection: Connection, photo: int, is_raw: bool, record: bytes) -> None:
    """Store the record that reverts one write. `is_raw` says which file of a RAW+JPEG pair it is for."""
    connection.execute("INSERT INTO restores (photo, is_raw, record) VALUES (?, ?, ?)", (photo, is_raw, record))


def restores(connection: Connection, photo: int, is_raw: bool) -> list[bytes]:
    """List the records that revert one file of a photo, oldest first."""
    sql = "SELECT record FROM restores WHERE photo = ? AND is_raw = ? ORDER BY id"
    return [row[0] for row in connection.execute(sql, (photo, is_raw))]


def drop_restores(connection: Connection, photo: int, is_raw: bool) -> None:
    connection.execute("DELETE FROM restores WHERE photo = ? AND is_raw = ?", (photo, is_raw))


def restores_of_lost_twins(connection: Connection, photo: int, is_raw: bool) -> list[list[bytes]]:
    """List the records of each missing photo with the same picture, since this photo may be a copy of one."""
    rows = connection.execute(
        "SELECT id FROM photos WHERE missing AND EXISTS (SELECT 1 FROM restores WHERE photo = photos.id)"
        " AND fingerprint = (SELECT nullif(fingerprint, '') FROM photos WHERE id = ?) ORDER BY id LIMIT ?",
        (photo, _MOST_TWINS),
    )
    return list(filter(None, (restores(connection, twin, is_raw) for (twin,) in rows.fetchall())))


def revertible(connection: Connection) -> set[int]:
    """Return the photos that were written into, or that have the same picture as a missing one that was."""
    rows = connection.execute(
        "SELECT photo FROM restores UNION SELECT id FROM photos WHERE fingerprint IN"
        " (SELECT fingerprint FROM photos WHERE missing AND fingerprint > '' AND id IN (SELECT photo FROM restores))"
    )
    return {photo for (photo,) in rows}
