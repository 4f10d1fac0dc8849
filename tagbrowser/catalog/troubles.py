"""Why files were skipped, or could not be read, decoded or saved."""

import os
from collections.abc import Iterable
from typing import Literal

from tagbrowser.catalog.database import Connection, within
from tagbrowser.catalog.folders import storable
from tagbrowser.catalog.marks import IN_UNSAVED
from tagbrowser.records import Problem

# away: a cloud placeholder or a broken link. partial: a save reached only some of the photo's files.
Stage = Literal["read", "decode", "save", "away", "partial"]

# A failed save stops mattering once the edit is undone.
CURRENT = f"(stage != 'save' OR troubles.photo {IN_UNSAVED})"
_GONE = "The file is gone. Its unsaved keywords are kept, and follow it if it turns up in an opened folder."


def record(connection: Connection, photo: int, stage: Stage, problems: Iterable[Problem]) -> None:
    connection.execute("DELETE FROM troubles WHERE photo = ? AND stage = ?", (photo, stage))
    rows = [(photo, stage, os.fsencode(os.path.basename(p.path)), storable(p.reason)) for p in problems]
    connection.executemany("INSERT INTO troubles VALUES (?, ?, ?, ?)", rows)


def has(connection: Connection, photo: int, stage: Stage) -> bool:
    sql = "SELECT 1 FROM troubles WHERE photo = ? AND stage = ?"
    return connection.execute(sql, (photo, stage)).fetchone() is not None


def listed(connection: Connection, folder: str | None) -> list[Problem]:
    """One problem a file, by path."""
    condition, values = within(folder)
    skipped = connection.execute(
        f"SELECT skipped.path, reason FROM skipped JOIN folders ON id = folder WHERE {condition}", values
    )
    found = {os.fsdecode(path): reason for path, reason in skipped}
    of_photos = connection.execute(
        "SELECT path, troubles.name, iif(stage = 'save', 'The last save failed. ', '') || reason, stage = 'partial'"
        " FROM troubles CROSS JOIN photos ON photos.id = photo"
        f" JOIN folders ON folders.id = folder WHERE NOT missing AND {CURRENT} AND {condition}"
        " UNION ALL SELECT path, name, ?, 0 FROM photos JOIN folders ON folders.id = folder"
        f" WHERE missing AND photos.id {IN_UNSAVED} AND {condition} ORDER BY 4",
        (*values, _GONE, *values),
    )
    for path, name, reason, _ in of_photos:
        found.setdefault(os.fsdecode(os.path.join(path, name)), reason)
    return [Problem(path, found[path]) for path in sorted(found)]
