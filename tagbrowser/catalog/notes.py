"""Stores notes: records that belong to a step, count while it is not undone, and outlive the undo history.

They tell a later import what an earlier one took, and what the owner has renamed since.
"""

import zlib
from collections.abc import Mapping
from typing import TypeVar

from msgspec import msgpack

from tagbrowser.catalog.database import Connection

T = TypeVar("T")
# Each of these notes maps old names to new ones, or to "" for what was deleted.
RENAMED_KEYWORDS, RENAMED_COLLECTIONS = "renamed keywords", "renamed collections"


def add(connection: Connection, topic: str, value: object, has_step: bool = True) -> int:
    """Attach a note to the newest step that is not undone, or without `has_step` to none. Return the note's id."""
    sql = "INSERT INTO notes (step, topic, data) SELECT coalesce(max(id), 0) * ?, ?, ? FROM steps WHERE NOT undone"
    return connection.execute(sql, (has_step, topic, zlib.compress(msgpack.encode(value), 1))).lastrowid or 0


def by_id(connection: Connection, topic: str, kind: type[T]) -> dict[int, T]:
    """Return the notes on a topic that count, oldest first. Ids give the order across topics."""
    rows = connection.execute("SELECT id, data FROM notes WHERE topic = ? AND NOT undone ORDER BY id", (topic,))
    return {id_: msgpack.decode(zlib.decompress(data), type=kind) for id_, data in rows}


def read(connection: Connection, topic: str, kind: type[T]) -> list[T]:
    return list(by_id(connection, topic, kind).values())


def steps(connection: Connection, topic: str) -> list[int]:
    return [step for (step,) in connection.execute("SELECT step FROM notes WHERE topic = ?", (topic,))]


def renamed(connection: Connection, topic: str) -> Mapping[str, str]:
    """Map each former name to the latest one, or to "" if it was deleted."""
    found: dict[str, str] = {}
    for names in read(connection, topic, dict[str, str]):
        found = {old: names.get(new, new) for old, new in found.items()} | names
    return found
