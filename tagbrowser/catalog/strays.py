"""Sidecars that stayed behind when their photo moved or was deleted. A photo that takes the name does not get them."""

import json
import os
from collections.abc import Iterator

from tagbrowser.catalog import memory
from tagbrowser.catalog.database import Connection
from tagbrowser.catalog.memory import Memory, Remembered
from tagbrowser.core.precedence import SAME_SHOT_SECONDS
from tagbrowser.records import Reading, Source


def _key(photo_path: str, sidecar_ending: str) -> bytes:
    return os.fsencode(os.path.splitext(photo_path)[0] + sidecar_ending)


def leave(connection: Connection, photo: int, old_path: str, known: Memory, reading: Reading) -> None:
    """Note the sidecars that a photo had at `old_path`, unless they have come along."""
    for ending, old in known.items():
        if ending.endswith(".xmp") and not any(map(old.is_file, (*reading.sources, *reading.disowned))):
            row = (_key(old_path, ending), memory.dumps({ending: old}), None if old.is_stray else photo)
            connection.execute("INSERT OR REPLACE INTO strays VALUES (?, ?, ?)", row)


def among(
    connection: Connection, photo: int | None, known: Memory, reading: Reading, has_arrived: bool
) -> list[Source]:
    """The reading's sidecars that are still as another photo had them."""
    found = []
    for sidecar in (source for source in reading.sources if source.is_sidecar and source.readable):
        if (own := known.get(sidecar.ending)) and own.is_stray and own.digest == sidecar.digest:
            found.append(sidecar)
        elif has_arrived:
            theirs = [*_left(connection, photo, reading, sidecar), *_displaced(connection, photo, reading, sidecar)]
            if any(each.is_file(sidecar) for each in theirs) and not (own and own.is_file(sidecar)):
                found.append(sidecar)
    return found


def _left(connection: Connection, photo: int | None, reading: Reading, sidecar: Source) -> list[Remembered]:
    sql = "DELETE FROM strays WHERE path = ? RETURNING remembered, photo"
    rows = connection.execute(sql, (_key(reading.path, sidecar.ending),)).fetchall()
    return [each for stored, owner in rows if not owner or owner != photo for each in memory.loads(stored).values()]


def _displaced(connection: Connection, photo: int | None, reading: Reading, sidecar: Source) -> Iterator[Remembered]:
    """Of the other photos that have had this stem here."""
    folder, name = os.path.split(reading.path)
    stem = os.fsencode(os.path.splitext(name)[0])
    rows = connection.execute(
        "SELECT files, shot, sources FROM folders JOIN photos ON folders.id = folder JOIN readings ON photo = photos.id"
        " WHERE path = ? AND name > ? AND name < ? AND photo IS NOT ?",
        (os.fsencode(folder), stem + b".", stem + b"/", photo),
    )
    for files, shot, stored in rows.fetchall():
        # Under another extension it may be this very shot, developed or converted.
        is_other_shot = shot is not None and reading.shot is not None and abs(shot - reading.shot) > SAME_SHOT_SECONDS
        if is_other_shot or json.loads(files)[0] == name:
            yield from (each for ending, each in memory.loads(stored).items() if ending == sidecar.ending)
