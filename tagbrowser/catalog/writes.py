"""Saves under way, and what embedded writes replaced. Both are recorded before a file is touched."""

import json
import os
from collections.abc import Callable, Sequence

from tagbrowser.catalog.database import Connection
from tagbrowser.records import Source


def begin(connection: Connection, photo: int, keywords: Sequence[str] | None, paths: Sequence[str]) -> None:
    """`keywords` is None for a revert."""
    sql = "INSERT OR REPLACE INTO writes VALUES (?, ?, ?)"
    connection.execute(sql, (photo, json.dumps(keywords), json.dumps(paths)))


def end(connection: Connection, photo: int, sources: Sequence[Source]) -> list[bool]:
    """For each file that was to be written, whether it was."""
    written = {source.name for source in filter(is_ours(connection, photo), sources)}
    planned = connection.execute("SELECT paths FROM writes WHERE photo = ?", (photo,)).fetchall()
    connection.execute("DELETE FROM writes WHERE photo = ?", (photo,))
    return [os.path.basename(path) in written for (paths,) in planned for path in json.loads(paths)]


def is_ours(connection: Connection, photo: int) -> Callable[[Source], bool]:
    """A test of whether one of the photo's files is as a write under way would leave it."""
    row = connection.execute("SELECT keywords FROM writes WHERE photo = ?", (photo,)).fetchone()
    if row is None:
        return lambda source: False
    if (keywords := json.loads(row[0])) is None:
        return lambda source: not source.is_sidecar
    return lambda source: source.keywords is not None and set(source.keywords) == set(keywords)


def unfinished(connection: Connection) -> dict[int, list[str]]:
    """The files that were being written, by photo."""
    return {photo: json.loads(paths) for photo, paths in connection.execute("SELECT photo, paths FROM writes")}


def keep_restore(connection: Connection, photo: int, record: bytes) -> None:
    connection.execute("INSERT INTO restores (photo, record) VALUES (?, ?)", (photo, record))


def restores(connection: Connection, photo: int) -> list[bytes]:
    """Oldest first."""
    return [row[0] for row in connection.execute("SELECT record FROM restores WHERE photo = ? ORDER BY id", (photo,))]


def drop_restores(connection: Connection, photo: int) -> None:
    connection.execute("DELETE FROM restores WHERE photo = ?", (photo,))


def revertible(connection: Connection) -> set[int]:
    return {photo for (photo,) in connection.execute("SELECT DISTINCT photo FROM restores")}
