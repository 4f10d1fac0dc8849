"""Tracks strays: sidecars that stayed behind when their photo left. A photo that takes the name must not get them."""

import json
import os
from collections.abc import Iterator

from tagbrowser.catalog import baselines
from tagbrowser.catalog.baselines import Baseline, FileBaseline
from tagbrowser.catalog.database import Connection
from tagbrowser.core.precedence import SAME_SHOT_SECONDS
from tagbrowser.records import Reading, Source


def _key(photo_path: str, sidecar_ending: str) -> bytes:
    return os.fsencode(os.path.splitext(photo_path)[0] + sidecar_ending)


def record(connection: Connection, photo: int, old_path: str, known: Baseline, reading: Reading) -> None:
    """Record the sidecars that a photo had at `old_path` as strays, unless they have moved with it."""
    for ending, old in known.items():
        if ending.endswith(".xmp") and not any(map(old.is_file, (*reading.sources, *reading.disowned))):
            row = (_key(old_path, ending), baselines.dumps({ending: old}), None if old.is_stray else photo)
            connection.execute("INSERT OR REPLACE INTO strays VALUES (?, ?, ?)", row)


def find(
    connection: Connection, photo: int | None, known: Baseline, reading: Reading, has_arrived: bool
) -> list[Source]:
    """List the reading's sidecars that belong to another photo, and have not changed since."""
    found = []
    for sidecar in (source for source in reading.sources if source.is_sidecar and source.readable):
        if (own := known.get(sidecar.ending)) and own.is_stray and own.digest == sidecar.digest:
            found.append(sidecar)
        elif has_arrived:
            theirs = _left_behind(connection, photo, reading, sidecar)
            theirs += _of_namesakes(connection, photo, reading, sidecar)
            if any(each.is_file(sidecar) for each in theirs) and not (own and own.is_file(sidecar)):
                found.append(sidecar)
    return found


def _left_behind(connection: Connection, photo: int | None, reading: Reading, sidecar: Source) -> list[FileBaseline]:
    """Return the strays that other photos left under this sidecar's name, and delete their record."""
    sql = "DELETE FROM strays WHERE path = ? RETURNING remembered, photo"
    rows = connection.execute(sql, (_key(reading.path, sidecar.ending),)).fetchall()
    return [each for stored, owner in rows if not owner or owner != photo for each in baselines.loads(stored).values()]


def _of_namesakes(
    connection: Connection, photo: int | None, reading: Reading, sidecar: Source
) -> Iterator[FileBaseline]:
    """Yield the sidecars of the other photos that have had this stem in this folder."""
    folder, name = os.path.split(reading.path)
    stem = os.fsencode(os.path.splitext(name)[0])
    rows = connection.execute(
        "SELECT files, shot, sources FROM folders JOIN photos ON folders.id = folder JOIN readings ON photo = photos.id"
        " WHERE path = ? AND name > ? AND name < ? AND photo IS NOT ?"
        " AND NOT (missing AND photo IN (SELECT photo FROM trashed))",  # those took their sidecars along
        (os.fsencode(folder), stem + b".", stem + b"/", photo),
    )
    for files, shot, stored in rows.fetchall():
        # Under another extension it may be this very shot, developed or converted.
        is_other_shot = shot is not None and reading.shot is not None and abs(shot - reading.shot) > SAME_SHOT_SECONDS
        if is_other_shot or json.loads(files)[0] == name:
            yield from (each for ending, each in baselines.loads(stored).items() if ending == sidecar.ending)
