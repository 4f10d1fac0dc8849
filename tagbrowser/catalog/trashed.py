"""Stores which photos are in the trash, and under what names. All else that is known of them stays."""

import json
import os
import time
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime

from tagbrowser.catalog import collections, field_values, folders, marks
from tagbrowser.catalog.database import IN_LIST, Connection, as_list, next_generation, next_revision
from tagbrowser.core import culling
from tagbrowser.records import TrashedPhoto

_IN_TRASH = 3  # the value of `photos.missing`. A scan that meets the files again resets it, as for any missing photo.


def put(connection: Connection, photo: int, folder: str, names: Mapping[str, str]) -> None:
    """Hide a photo. `names` maps its files' names, the main one first, to those that they have in the trash."""
    connection.execute("REPLACE INTO trashed VALUES (?, ?, ?)", (photo, time.time(), json.dumps(names)))
    connection.execute("UPDATE readings SET gone = ? WHERE photo = ?", (time.time(), photo))
    _set_missing(connection, photo, folder, _IN_TRASH)


def take_out(connection: Connection, photo: int, folder: str) -> None:
    connection.execute("DELETE FROM trashed WHERE photo = ?", (photo,))
    connection.execute("DELETE FROM troubles WHERE photo = ? AND stage IN ('away', 'decode')", (photo,))
    _set_missing(connection, photo, folder, 0)


def _set_missing(connection: Connection, photo: int, folder: str, missing: int) -> None:
    sql = "UPDATE photos SET (missing, revision) = (?, ?) WHERE id = ?"
    connection.execute(sql, (missing, next_revision(connection), photo))
    folders.invalidate(connection, folder)
    next_generation(connection)


def names(connection: Connection, ids: Iterable[int]) -> dict[int, dict[str, str]]:
    """Return the `names` that `put` got, for those of the photos that are in the trash."""
    sql = f"SELECT id, names FROM trashed JOIN photos ON id = photo WHERE missing = {_IN_TRASH} AND id {IN_LIST}"
    return {photo: json.loads(stored) for photo, stored in connection.execute(sql, (as_list(ids),))}


def listed(connection: Connection) -> list[TrashedPhoto]:
    """List the photos that went to the trash, the latest first. It may have been emptied since."""
    rows = connection.execute(
        "SELECT photo, path, name, made FROM trashed JOIN photos ON photos.id = photo"
        f" JOIN folders ON folders.id = folder WHERE missing = {_IN_TRASH}"
        " ORDER BY CAST(made / 60 AS INTEGER) DESC, path, name"
    )
    return [
        TrashedPhoto(photo, os.fsdecode(os.path.join(folder, name)), datetime.fromtimestamp(made))
        for photo, folder, name, made in rows
    ]


def rejected(connection: Connection, among: Iterable[int]) -> list[int]:
    sql = f"SELECT id FROM photos WHERE {marks.IS_REJECTED} AND NOT missing AND id {IN_LIST}"
    return [photo for (photo,) in connection.execute(sql, (as_list(among),))]


def valued_last_copies(connection: Connection, going: Collection[int]) -> dict[int, list[str]]:
    """Say what the owner has given each of these photos, unless the very same picture stays in the library."""
    rows = connection.execute(
        f"SELECT id FROM photos WHERE id {IN_LIST} AND (fingerprint = '' OR fingerprint NOT IN"
        f" (SELECT fingerprint FROM photos WHERE NOT missing AND id NOT {IN_LIST}))",
        (as_list(going),) * 2,
    )
    values = field_values.of_photos(connection, [photo for (photo,) in rows])
    gathered = collections.of_photos(connection, values)
    given = {
        photo: ["stars"] * (culling.stars(own) > 0)
        + ["a caption"] * ("caption" in own)
        + [f"a place in “{name}”" for name in gathered[photo].values()]
        for photo, own in values.items()
    }
    return {photo: what for photo, what in given.items() if what}
