"""Where the stages of analysis keep their results in the catalogue, and when a result is stale."""

import json
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from tagbrowser.catalog import copies, face_names, features, outdated_vectors, texts
from tagbrowser.catalog.database import IN_LIST, Connection, as_list, next_revision, within
from tagbrowser.records import Photo


@dataclass(frozen=True)
class Store:
    """The tables of one kind of result. In its SQL, each `?` stands for the version of the stage that uses it."""

    tables: tuple[str, ...]
    put: Callable[[Connection, str, Photo, Any], object]  # takes the version, the photo and its result
    has_result: str  # a condition on a row of `photos`
    is_outdated: str = "0"  # a condition too: the result is used until it has been computed again
    own_rows: str = "1"  # a condition on `tables`, if several stages share them
    is_by_fingerprint: bool = False


def by_fingerprint(table: str) -> Store:
    """Describe a table of (fingerprint, value). It needs no invalidation: a changed picture has a new fingerprint."""
    sql = f"REPLACE INTO {table} VALUES (?, ?)"
    return Store(
        (table,),
        lambda connection, version, photo, value: connection.execute(sql, (photo.fingerprint, value)),
        f"fingerprint IN (SELECT fingerprint FROM {table})",
        is_by_fingerprint=True,
    )


CHROMAS = by_fingerprint("chromas")
LOOKS = by_fingerprint("looks")
TEXTS = replace(by_fingerprint("texts"), put=texts.put)
# The others are by photo, so `invalidate` deletes from them. Any number of stages can keep a vector in VECTORS.
VECTORS = Store(
    ("scenes", "features"),
    lambda connection, version, photo, vector: features.put(connection, version, photo.id, vector),
    "EXISTS (SELECT 1 FROM features WHERE photo = photos.id AND model = ?)",
    is_outdated=f"photos.id IN ({outdated_vectors.PHOTOS})",
    own_rows="model = ?",
)
FACES = Store(
    ("portraits", "step_faces", "face_scans", "faces", "ignored_boxes"),  # step_faces is what Undo knows about faces
    face_names.put,
    "EXISTS (SELECT 1 FROM face_scans WHERE photo = photos.id AND model = ?)",
)
COPIES = Store(("compared", "copies"), copies.put, copies.IS_COMPARED)
SHARPNESS = Store(("sharpness",), copies.put_sharpness, "photos.id IN (SELECT photo FROM sharpness)")


def invalidate(connection: Connection, photo: int) -> None:
    """Delete the results of a photo whose picture has changed. Its faces stay, unused, to hand on their groups."""
    for table in ("features", "face_scans", "compared", "sharpness"):
        connection.execute(f"DELETE FROM {table} WHERE photo = ?", (photo,))
    connection.execute("DELETE FROM copies WHERE one = ?1 OR other = ?1", (photo,))


class Readable(NamedTuple):
    """A filter for the photos whose files can be read now: not missing, offline, or a cloud placeholder ("away")."""

    folder: str | None = None
    retry: bool = False  # include those that could not be decoded before


def lacking(
    connection: Connection,
    store: Store,
    version: str,
    kinds: Sequence[str],
    needs: Sequence[tuple[Store, str]],
    among: Readable | None,
) -> list[int]:
    """List the items of these `kinds` that lack a current result in `store`, but have one in each store of `needs`."""
    sql, values = "SELECT id FROM photos WHERE 1", list[object]()
    if among:
        in_folder, paths = within(among.folder)
        failed = "('away')" if among.retry else "('away', 'decode')"
        sql = (
            "SELECT photos.id FROM folders CROSS JOIN photos ON folders.id = folder WHERE missing = 0 AND NOT offline"
            f" AND {in_folder} AND photos.id NOT IN (SELECT photo FROM troubles WHERE stage IN {failed})"
        )
        values += paths
    conditions = [(f"(NOT {store.has_result} OR {store.is_outdated})", version)]
    for condition, value in conditions + [(other.has_result, its_version) for other, its_version in needs]:
        sql += f" AND {condition}"
        values += [value] * condition.count("?")
    # A subquery is tested last, so for photos that have a result only indexes are read.
    sql += f" AND (SELECT kind FROM photos AS item WHERE item.id = photos.id AND missing = 0) {IN_LIST}"
    return sorted(photo for (photo,) in connection.execute(sql, (*values, json.dumps(kinds))))


def chromas(connection: Connection) -> list[tuple[int, float]]:
    return connection.execute("SELECT id, value FROM photos JOIN chromas USING (fingerprint)").fetchall()


def looks(connection: Connection) -> list[tuple[int, bytes]]:
    return connection.execute(
        "SELECT id, value FROM photos JOIN looks USING (fingerprint) WHERE NOT missing"
    ).fetchall()


def cameraless(connection: Connection, among: Iterable[int] | None) -> list[tuple[Any, ...]]:
    """Return the id, name, size, comment and look of the stills that record no camera and no exposure."""
    rows = connection.execute(
        "SELECT id, name, width, height, coalesce(json_extract(fields, '$.comment'), ''), value"
        " FROM photos LEFT JOIN looks USING (fingerprint) WHERE coalesce(camera, iso, time, f_number) IS NULL"
        f" AND kind != 'video' AND width AND height AND NOT missing AND {'1' if among is None else f'id {IN_LIST}'}",
        () if among is None else (as_list(among),),
    )
    return [(id_, os.fsdecode(name), *rest) for id_, name, *rest in rows]


def prune(connection: Connection, store: Store) -> None:
    """Delete the results that belong to no photo. Those that are stored by photo go with it by themselves."""
    for table in store.tables if store.is_by_fingerprint else ():
        connection.execute(f"DELETE FROM {table} WHERE fingerprint NOT IN (SELECT fingerprint FROM photos)")


def erase(connection: Connection, store: Store, version: str) -> None:
    """Delete a stage's results, also from the file's free pages and its log. Call it outside any transaction."""
    existing = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
    if tables := [table for table in store.tables if table in existing]:  # a backup may be of an older format
        connection.execute("BEGIN IMMEDIATE")
        for table in tables:
            connection.execute(f"DELETE FROM {table} WHERE {store.own_rows}", [version] * store.own_rows.count("?"))
        connection.execute("UPDATE photos SET revision = ?", (next_revision(connection),))  # for the snapshots
        connection.commit()
        connection.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
