"""Announces the files that an operation is about to change, so that the next process can clean up after a kill."""

import os
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from tagbrowser.catalog.database import Connection
from tagbrowser.records import Transfer

# Stages. Files whose names are wanted by others are parked under temporary names before the main stage begins.
PARKING, MAIN = 0, 1


class Announced(NamedTuple):
    id: int
    stage: int
    transfers: Sequence[Transfer]


def announce(connection: Connection, batches: Iterable[Sequence[Transfer]], stage: int = MAIN) -> list[Announced]:
    (last,) = connection.execute("SELECT coalesce(max(batch), 0) FROM transfers").fetchone()
    found = [Announced(id_, stage, batch) for id_, batch in enumerate(batches, last + 1)]
    rows = (
        (batch.id, position, stage, each.kind, os.fsencode(each.before), os.fsencode(each.after))
        for batch in found
        for position, each in enumerate(batch.transfers)
    )
    connection.executemany("INSERT INTO transfers VALUES (?, ?, ?, ?, ?, ?)", rows)
    return found


def withdraw(connection: Connection, batches: Iterable[Announced]) -> None:
    connection.executemany("DELETE FROM transfers WHERE batch = ?", [(batch.id,) for batch in batches])


def announced(connection: Connection) -> list[Announced]:
    rows = connection.execute("SELECT batch, stage, operation, before, after FROM transfers ORDER BY batch, position")
    return [
        Announced(id_, stage, [Transfer(kind, os.fsdecode(old), os.fsdecode(new)) for _, _, kind, old, new in batch])
        for (id_, stage), batch in groupby(rows, lambda row: row[:2])
    ]
