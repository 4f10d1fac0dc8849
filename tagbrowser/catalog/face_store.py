"""The faces as columns, kept current by reading only the photos whose faces or fields have changed."""

import json
from dataclasses import replace

import numpy as np

from tagbrowser.catalog import faces
from tagbrowser.catalog.database import IN_LIST, Connection, as_list
from tagbrowser.core import regions
from tagbrowser.core.models import Model
from tagbrowser.core.snapshot import FaceTable, PhotoTable, read_only


class FaceStore:
    def __init__(self, model: Model) -> None:
        self._model, self._revision, self._photos = model, -1, np.zeros(0, np.int64)
        self._table = FaceTable.empty(model.dimensions)

    def current(self, connection: Connection, photos: PhotoTable, revision: int) -> FaceTable:
        if revision != self._revision:
            since = self._revision
            changed = _ids(connection, "SELECT id FROM photos WHERE revision > ?", since)
            rescanned = _ids(connection, "SELECT photo FROM face_scans WHERE revision > ?", since)
            if len(changed) or len(rescanned) or photos.ids is not self._photos:
                stale = np.unique(np.concatenate([changed, rescanned, np.setxor1d(photos.ids, self._photos, True)]))
                self._table = self._with_faces(connection, stale, np.intersect1d(stale, photos.ids, True))
                self._table = self._with_regions(connection, stale, np.intersect1d(stale, photos.ids, True))
            self._revision, self._photos = revision, photos.ids
        return self._table

    def _with_faces(self, connection: Connection, stale: np.ndarray, fresh: np.ndarray) -> FaceTable:
        old, sql = self._table, f"SELECT photo FROM face_scans WHERE model = ? AND photo {IN_LIST}"
        scanned = _ids(connection, sql, self._model.id, as_list(fresh))
        sql = f"SELECT id, photo, face_group, box_left, box_top, width, height, vector FROM faces WHERE photo {IN_LIST}"
        rows = connection.execute(sql, (as_list(scanned),)).fetchall()
        numbers, is_kept = np.array([row[:-1] for row in rows], float).reshape(-1, 7), ~np.isin(old.photo, stale)
        new = (*numbers[:, :3].T.astype(np.int64), numbers[:, 3:], faces.vectors(rows, self._model.dimensions))
        columns = [
            np.concatenate([column[is_kept], added])
            for column, added in zip((old.ids, old.photo, old.group, old.boxes, old.vectors), new, strict=True)
        ]
        order = np.lexsort((columns[3][:, 0], columns[1]))
        ids, photo, group, boxes, vectors = (read_only(column[order]) for column in columns)
        scanned = np.union1d(np.setdiff1d(old.scanned, stale, True), scanned)
        return FaceTable(ids, photo, group, boxes, vectors, scanned, old.regions)

    def _with_regions(self, connection: Connection, stale: np.ndarray, fresh: np.ndarray) -> FaceTable:
        sql = f"SELECT id, fields FROM photos WHERE id {IN_LIST} AND instr(fields, 'regions\":')"
        read = {id_: regions.named(json.loads(values)) for id_, values in connection.execute(sql, (as_list(fresh),))}
        gone = set(stale.tolist())
        kept = {id_: found for id_, found in self._table.regions.items() if id_ not in gone}
        return replace(self._table, regions=kept | {id_: found for id_, found in read.items() if found})


def _ids(connection: Connection, sql: str, *values: object) -> np.ndarray:
    return np.fromiter((id_ for (id_,) in connection.execute(sql, values)), np.int64)
