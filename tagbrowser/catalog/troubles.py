"""Stores why files were skipped, or could not be read, decoded or saved."""

import os
from collections.abc import Iterable
from typing import Literal

from tagbrowser.catalog.database import Connection, within
from tagbrowser.catalog.folders import storable
from tagbrowser.catalog.marks import IN_EDITED, IN_UNSAVED
from tagbrowser.records import Problem

# Stored in the column `stage`. "away" is a cloud placeholder or a broken link. The last four make a photo unsaved:
# "partial": a save reached only some of its files. "hiding": its sidecar lacks some of its metadata. "leaking": its
# files do not follow the rules on private keywords and categories. "shifting": other programs shift its sidecar's time.
Kind = Literal["read", "decode", "save", "away", "partial", "hiding", "leaking", "shifting"]
OUTDATED = "('hiding', 'leaking', 'shifting')"
HIDING = "Its sidecar lacks some of its metadata, which digiKam and darktable then do not see. Saving completes it."
LEAKING = "Its files give out a keyword that is now private or a category. Saving keeps it out of exported pictures."
WITHHOLDING = "Its files still hold back a keyword that is no longer private or a category. Saving puts it back."
UNMARKED = "Its files do not say that one of its keywords is private. Saving marks it, for other computers."
SHIFTING = "Its sidecar has the time in a form that digiKam and darktable shift. Saving mends it."

# A failed save stops mattering once the edit is undone.
CURRENT = f"(stage NOT IN {OUTDATED} AND (stage != 'save' OR troubles.photo {IN_UNSAVED}))"
HAS_MISSING_EDITS = f"missing = 1 AND photos.id {IN_EDITED}"
_GONE = "The file is gone. Its unsaved keywords are kept, and follow it if it turns up. See Missing photos."


def record(connection: Connection, photo: int, kind: Kind, problems: Iterable[Problem]) -> None:
    """Replace a photo's troubles of one kind."""
    connection.execute("DELETE FROM troubles WHERE photo = ? AND stage = ?", (photo, kind))
    rows = [(photo, kind, os.fsencode(os.path.basename(p.path)), storable(p.reason)) for p in problems]
    connection.executemany("INSERT INTO troubles VALUES (?, ?, ?, ?)", rows)


def has(connection: Connection, photo: int, kind: Kind) -> bool:
    sql = "SELECT 1 FROM troubles WHERE photo = ? AND stage = ?"
    return connection.execute(sql, (photo, kind)).fetchone() is not None


def count(connection: Connection, kind: Kind) -> int:
    sql = "SELECT count(*) FROM troubles JOIN photos ON id = photo WHERE stage = ? AND NOT missing"
    return connection.execute(sql, (kind,)).fetchone()[0]


def listed(connection: Connection, folder: str | None) -> list[Problem]:
    """List the problems in a folder by path, at most one for each file."""
    condition, values = within(folder)
    sql = f"SELECT skipped.path, reason FROM skipped JOIN folders ON id = folder WHERE {condition}"
    found = {os.fsdecode(path): reason for path, reason in connection.execute(sql, values)}
    of_photos = connection.execute(
        "SELECT path, troubles.name, iif(stage = 'save', 'The last save failed. ', '') || reason, stage = 'partial'"
        " FROM troubles CROSS JOIN photos ON photos.id = photo"
        f" JOIN folders ON folders.id = folder WHERE NOT missing AND {CURRENT} AND {condition}"
        " UNION ALL SELECT path, name, ?, 0 FROM photos JOIN folders ON folders.id = folder"
        f" WHERE {HAS_MISSING_EDITS} AND {condition} ORDER BY 4",
        (*values, _GONE, *values),
    )
    for path, name, reason, _ in of_photos:
        found.setdefault(os.fsdecode(os.path.join(path, name)), reason)
    return [Problem(path, found[path]) for path in sorted(found)]


def photos_with(connection: Connection, stage: str) -> set[int]:
    return {photo for (photo,) in connection.execute("SELECT photo FROM troubles WHERE stage = ?", (stage,))}
