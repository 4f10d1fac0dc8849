"""Saves under way, and what embedded writes replaced. Both are recorded before a file is touched."""

import json
import os
from collections.abc import Callable, Mapping, Sequence

from tagbrowser.catalog.database import Connection
from tagbrowser.records import Source


def _content(source: Source) -> str:
    return json.dumps([source.lists, source.stated], sort_keys=True)


def begin(connection: Connection, photo: int, files: Mapping[str, Source]) -> None:
    """`files` has what each path is about to say."""
    contents = {source.name: _content(source) for source in files.values()}
    connection.execute(
        "INSERT OR REPLACE INTO writes VALUES (?, ?, ?)", (photo, json.dumps(contents), json.dumps([*files]))
    )


def end(connection: Connection, photo: int, sources: Sequence[Source]) -> list[bool]:
    """For each file that was to be written, whether it was."""
    written = {source.name for source in filter(is_ours(connection, photo), sources)}
    planned = connection.execute("DELETE FROM writes WHERE photo = ? RETURNING paths", (photo,)).fetchall()
    return [os.path.basename(path) in written for (paths,) in planned for path in json.loads(paths)]


def is_ours(connection: Connection, photo: int) -> Callable[[Source], bool]:
    """A test of whether one of the photo's files is as a write under way would leave it."""
    row = connection.execute("SELECT contents FROM writes WHERE photo = ?", (photo,)).fetchone()
    contents = json.loads(row[0]) if row else {}
    return lambda source: source.name in contents and contents[source.name] == _content(source)


def unfinished(connection: Connection) -> dict[int, list[str]]:
    """The files that were being written, by photo."""
    return {photo: json.loads(paths) for photo, paths in connection.execute("SELECT photo, paths FROM writes")}


def keep_restore(connection: Connection, photo: int, is_raw: bool, record: bytes) -> None:
    """`is_raw` tells the halves of a pair apart, whatever they are renamed to."""
    connection.execute("INSERT INTO restores (photo, is_raw, record) VALUES (?, ?, ?)", (photo, is_raw, record))


def restores(connection: Connection, photo: int, is_raw: bool) -> list[bytes]:
    """Oldest first."""
    sql = "SELECT record FROM restores WHERE photo = ? AND is_raw = ? ORDER BY id"
    return [row[0] for row in connection.execute(sql, (photo, is_raw))]


def drop_restores(connection: Connection, photo: int, is_raw: bool) -> None:
    connection.execute("DELETE FROM restores WHERE photo = ? AND is_raw = ?", (photo, is_raw))


def revertible(connection: Connection) -> set[int]:
    return {photo for (photo,) in connection.execute("SELECT DISTINCT photo FROM restores")}
