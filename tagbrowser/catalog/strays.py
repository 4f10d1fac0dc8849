"""Sidecars that stayed behind when their photo moved. A photo that takes the name does not take their keywords."""

import json
import os

from tagbrowser.catalog.database import Connection
from tagbrowser.catalog.merge import Remembered, ending
from tagbrowser.records import Reading


def _key(photo_path: str, sidecar_ending: str) -> bytes:
    return os.fsencode(os.path.splitext(photo_path)[0] + sidecar_ending)


def leave(connection: Connection, old_path: str, remembered: Remembered, reading: Reading) -> None:
    """Note the sidecars that a photo had at `old_path`, unless they seem to have come along."""
    brought = {ending(reading, source): source.keywords for source in reading.sources}
    for name, keywords in remembered.items():
        if name.endswith(".xmp") and keywords is not None and brought.get(name) != tuple(keywords):
            sql = "INSERT OR REPLACE INTO strays VALUES (?, ?)"
            connection.execute(sql, (_key(old_path, name), json.dumps(keywords)))


def meet(connection: Connection, photo: int, reading: Reading) -> set[str]:
    """The names of the sidecars at a photo's new place that are still as another photo had them."""
    if not any(source.is_sidecar for source in reading.sources):
        return set()
    folder, name = map(os.fsencode, os.path.split(reading.path))
    displaced = connection.execute(
        "SELECT sources FROM folders JOIN photos ON folders.id = folder JOIN readings ON photo = photos.id"
        " WHERE path = ? AND name = ? AND photo != ?",
        (folder, name, photo),
    ).fetchall()
    found = set()
    for source in reading.sources:
        if source.is_sidecar and source.keywords is not None:
            key = (_key(reading.path, ending(reading, source)),)
            theirs = [
                json.loads(row[0]) for row in connection.execute("SELECT keywords FROM strays WHERE path = ?", key)
            ]
            theirs += [json.loads(sources).get(ending(reading, source)) for (sources,) in displaced]
            connection.execute("DELETE FROM strays WHERE path = ?", key)
            if list(source.keywords) in theirs:
                found.add(source.name)
    return found
