"""Stores the points of GPS tracks: those in the library's folders, and those added from elsewhere."""

import os
from collections.abc import Iterable

import numpy as np

from tagbrowser.catalog.database import IN_LIST, Connection, as_list, next_revision
from tagbrowser.records import TRACK_POINT, Track


def stamps(connection: Connection, folder: str) -> dict[tuple[str, str], int]:
    """Return the ids of a folder's tracks by their names and stamps."""
    sql = "SELECT name, tracks.stamp, tracks.id FROM folders JOIN tracks ON folders.id = folder WHERE path = ?"
    rows = connection.execute(sql, (os.fsencode(folder),))
    return {(os.fsdecode(name), stamp): id_ for name, stamp, id_ in rows}


def put(connection: Connection, folder: int | None, name: str, stamp: str, points: np.ndarray) -> int:
    """Store a track, and return its id. With no folder it replaces an earlier copy of the same points."""
    data = points.astype(TRACK_POINT).tobytes()
    if folder is None:
        connection.execute("DELETE FROM tracks WHERE folder IS NULL AND points = ?", (data,))
    next_revision(connection)
    sql = "INSERT INTO tracks (folder, name, stamp, points) VALUES (?, ?, ?, ?)"
    return connection.execute(sql, (folder, os.fsencode(name), stamp, data)).lastrowid or 0


def remove(connection: Connection, ids: Iterable[int]) -> None:
    if connection.execute(f"DELETE FROM tracks WHERE id {IN_LIST}", (as_list(ids),)).rowcount:
        next_revision(connection)


def version(connection: Connection) -> tuple[float, ...]:
    """Return a value that changes when any track comes, goes or moves."""
    return connection.execute(
        "SELECT count(*), total(id), total(folder) FROM tracks INDEXED BY tracks_by_folder"
    ).fetchone()


def listed(connection: Connection) -> tuple[Track, ...]:
    found = []
    sql = "SELECT tracks.id, coalesce(path, x''), name, points FROM tracks LEFT JOIN folders ON folders.id = folder"
    for id_, folder, name, data in connection.execute(f"{sql} ORDER BY tracks.id"):
        points, path = np.frombuffer(data, TRACK_POINT), os.fsdecode(os.path.join(folder, name))
        found.append(Track(id_, path, points["time"].copy(), points["position"], points["is_joined"]))
    return tuple(found)
