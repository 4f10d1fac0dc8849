"""Announces the files that an operation is about to change, so that the next process can roll back after a kill."""

import os
from collections.abc import Iterable, Sequence
from itertools import groupby

from tagbrowser.catalog.database import Connection
from tagbrowser.records import FileOperation


def announce(connection: Connection, batches: Sequence[Sequence[FileOperation]]) -> None:
    """Record batches of transfers, one for each file. A batch is stored under the photo of its first transfer."""
    withdraw(connection, batches)
    rows = (
        (batch[0].photo, position, each.kind, os.fsencode(each.before), os.fsencode(each.after))
        for batch in batches
        for position, each in enumerate(batch)
    )
    connection.executemany("INSERT INTO transfers VALUES (?, ?, ?, ?, ?)", rows)


def withdraw(connection: Connection, batches: Iterable[Sequence[FileOperation]]) -> None:
    connection.executemany("DELETE FROM transfers WHERE photo = ?", [(batch[0].photo,) for batch in batches])


def announced(connection: Connection) -> list[list[FileOperation]]:
    rows = connection.execute("SELECT operation, photo, before, after FROM transfers ORDER BY photo, position")
    found = (FileOperation(kind, photo, *map(os.fsdecode, paths)) for kind, photo, *paths in rows)
    return [list(batch) for _, batch in groupby(found, lambda each: each.photo)]
