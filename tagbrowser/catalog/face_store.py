"""The faces as columns, kept current by reading only the photos whose faces or fields have changed."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from tagbrowser.catalog import faces
from tagbrowser.catalog.cache import Cache
from tagbrowser.catalog.database import IN_LIST, Connection, Database, as_list
from tagbrowser.core import framing
from tagbrowser.core.models import Model
from tagbrowser.core.snapshot import FaceTable, PhotoTable, RegionTable, read_only
from tagbrowser.errors import CatalogError

_NEVER = -1


class FaceStore:
    def __init__(self, model: Model, cache: Cache) -> None:
        self._model, self._cache, self._name = model, cache, f"faces {model.id}"
        self._revision, self._photos, self._table = _NEVER, np.zeros(0, np.int64), FaceTable.empty(model.dimensions)
        self._is_kept = True

    def current(self, connection: Connection, photos: PhotoTable, revision: int) -> FaceTable:
        if self._revision == _NEVER:
            self._load_cached(connection, revision)
        if revision != self._revision:
            changed = _ids(connection, "SELECT id FROM photos WHERE revision > ?", self._revision)
            rescanned = _ids(connection, "SELECT photo FROM face_scans WHERE revision > ?", self._revision)
            moved = changed[:0] if photos.ids is self._photos else np.setxor1d(photos.ids, self._photos, True)
            if len(stale := np.unique(np.concatenate([changed, rescanned, moved]))):
                self._table, self._is_kept = self._read(connection, stale, photos.ids[photos.rows(stale)]), False
            self._revision, self._photos = revision, photos.ids
        return self._table

    def _load_cached(self, connection: Connection, revision: int) -> None:
        if (kept := self._cache.load(self._name, tuple[int, np.ndarray, FaceTable])) and kept[0] <= revision:
            self._revision, self._photos, table = kept
            self._table = replace(table, vectors=faces.vectors_of(connection, table.ids, self._model.dimensions))

    def keep(self, database: Database) -> None:
        """Write the table to the cache, without the vectors, and not if another process has erased the faces."""
        if self._is_kept:
            return
        with suppress(CatalogError):
            if 0 < len(self._table.scanned) <= database.query(faces.count_scans):
                self._cache.save(self._name, (self._revision, self._photos, replace(self._table, vectors=np.zeros(0))))
        self._is_kept = True

    def _read(self, connection: Connection, stale: np.ndarray, fresh: np.ndarray) -> FaceTable:
        """Read the `stale` photos again. If nothing differs, as after a star, return the same table object."""
        old, sql = self._table, f"SELECT photo FROM face_scans WHERE model = ? AND photo {IN_LIST} ORDER BY photo"
        scanned = _ids(connection, sql, self._model.id, as_list(fresh))
        old_faces = old.photo, old.ids, old.group, old.boxes, old.vectors
        found = _with_rows(old_faces, stale, _faces(connection, scanned, self._model.dimensions))
        (scanned,) = _with_rows([old.scanned], stale, [scanned])
        named = _with_rows(old.regions, stale, _regions(connection, fresh))
        if found is old_faces and scanned is old.scanned and named is old.regions:
            return old
        photo, ids, group, boxes, vectors = found
        return FaceTable(ids, photo, group, boxes, vectors, scanned, RegionTable(*named))


def _faces(connection: Connection, photos: np.ndarray, dimensions: int) -> Sequence[np.ndarray]:
    sql = f"SELECT photo, id, face_group, {faces.BOX}, vector FROM faces WHERE photo {IN_LIST}"
    rows = connection.execute(f"{sql} ORDER BY photo, box_left, id", (as_list(photos),)).fetchall()
    numbers = np.array([row[:-1] for row in rows], float).reshape(-1, 7)
    return *numbers[:, :3].T.astype(np.int64), numbers[:, 3:], faces.vectors(rows, dimensions)


def _regions(connection: Connection, photos: np.ndarray) -> RegionTable:
    rows = faces.framed(connection, faces.with_names(connection, photos))
    return RegionTable.of([(id_, region) for id_, values, picture in rows for region in framing.named(values, picture)])


def _with_rows(columns: Sequence[np.ndarray], stale: np.ndarray, new: Sequence[np.ndarray]) -> Sequence[np.ndarray]:
    """Replace the rows of the `stale` photos by `new`, sharing unchanged columns. Column 0 is the photo, ascending."""
    rows = np.flatnonzero(np.isin(columns[0], stale))
    are_same = [np.array_equal(column[rows], values) for column, values in zip(columns, new, strict=True)]
    if all(are_same):
        return columns
    places = np.searchsorted(np.delete(columns[0], rows), new[0])
    return [
        column if is_same and are_same[0] else read_only(np.insert(np.delete(column, rows, 0), places, values, 0))
        for column, values, is_same in zip(columns, new, are_same, strict=True)
    ]


def _ids(connection: Connection, sql: str, *values: object) -> np.ndarray:
    return np.fromiter((id_ for (id_,) in connection.execute(sql, values)), np.int64)
