"""One model's vectors in memory, shared by successive snapshots for as long as that changes none of them."""

import weakref
from typing import NamedTuple

import numpy as np

from tagbrowser.catalog import features
from tagbrowser.catalog.cache import Cache
from tagbrowser.catalog.database import Connection
from tagbrowser.core.models import Model
from tagbrowser.core.packed import Packed, Vectors, part
from tagbrowser.core.snapshot import Features, PhotoTable, read_only

_BLOCK = 4096


class _Cached(NamedTuple):
    revision: int
    ids: np.ndarray
    steps: np.ndarray
    present: np.ndarray


class VectorStore:
    """A row is written in place only if no snapshot has had a vector there. Otherwise the store is copied first."""

    def __init__(self, model: Model, is_packed: bool = False) -> None:
        self._model, self._is_packed, self._revision = model, is_packed, -1
        self._store = self._zeros(0)
        self._ids, self._is_written = np.zeros(0, np.int64), np.zeros(0, bool)
        self._features, self._is_cached = Features(model, self._store, self._is_written), True
        self._pinned: list[weakref.ref[Vectors]] = []

    def load(self, cache: Cache, revision: int, count: int) -> None:
        """Start from the cache, if that is of this revision or an earlier one. There are `count` photos now."""
        store = Packed.zeros(_with_room(count), self._model.dimensions)
        if (cached := cache.load(f"vectors {self._model.id}", _Cached, store.levels)) and cached.revision <= revision:
            self._revision, self._ids, steps, present = cached
            store.steps[: len(steps)] = steps
            self._store, self._is_written = store, present.copy()
            self._features = Features(self._model, part(store, slice(len(steps))), present)

    def save(self, cache: Cache) -> None:
        if isinstance(vectors := self._features.vectors, Packed) and not self._is_cached:
            self._is_cached, rest = True, _Cached(self._revision, self._ids, vectors.steps, self._features.present)
            cache.save(f"vectors {self._model.id}", rest, vectors.levels)

    def pinned(self) -> Features:
        """Return features in which no row changes while they are held, not even that of a photo analysed later."""
        held = np.asarray(memoryview(self._features.vectors)) if len(self._ids) else self._features.vectors  # type: ignore[arg-type]
        self._pinned = [each for each in self._pinned if each() is not None] + [weakref.ref(held)]
        return Features(self._model, held, self._features.present)

    def current(self, connection: Connection, photos: PhotoTable, revision: int) -> Features:
        if revision == self._revision:
            return self._features
        known, old = len(self._ids), self._features
        is_appended = np.array_equal(photos.ids[:known], self._ids)
        was_at = np.searchsorted(self._ids, photos.ids)
        is_known = np.append(self._ids, -1)[was_at] == photos.ids
        present = np.append(old.present, False)[was_at] & is_known
        present[photos.rows(features.withdrawn(connection, self._model.id, self._revision) if known else [])] = False
        if not is_appended or len(photos) > len(self._store):
            self._move(np.flatnonzero(present), was_at, len(photos))
        self._is_written = np.pad(self._is_written, (0, len(photos) - len(self._is_written)))
        has_changed = not (is_appended and np.array_equal(present, old.present))
        # A photo that has come back has a vector from before.
        for ids, new in features.since(
            connection, self._model.id, self._revision, photos.ids[~is_known] if known else ()
        ):
            rows = photos.rows(ids)
            is_pinned = any(each() is not None for each in self._pinned) and (rows < known).any()
            if is_pinned or self._is_written[rows].any():
                present[rows] = False
                self._move(np.flatnonzero(present), np.arange(len(photos)), len(photos))
            self._store[rows] = new if len(rows) == len(ids) else new[np.isin(ids, photos.ids[rows])]
            present[rows] = self._is_written[rows] = has_changed = True
        if has_changed:
            self._is_cached = False
            vectors = part(self._store, slice(len(photos)))
            self._features = Features(
                self._model, vectors if isinstance(vectors, Packed) else read_only(vectors), read_only(present)
            )
        self._ids, self._revision = photos.ids, revision
        return self._features

    def _move(self, rows: np.ndarray, was_at: np.ndarray, count: int) -> None:
        """Copy `rows` into a new store, which no snapshot shares."""
        store = self._zeros(_with_room(count))
        for start in range(0, len(rows), _BLOCK):
            store[rows[start : start + _BLOCK]] = part(self._store, was_at[rows[start : start + _BLOCK]])
        self._store, self._is_written, self._pinned = store, np.zeros(count, bool), []
        self._is_written[rows] = True

    def _zeros(self, rows: int) -> Vectors:
        shape = rows, self._model.dimensions
        return Packed.zeros(*shape) if self._is_packed else np.zeros(shape, np.float32)


def _with_room(count: int) -> int:
    """Return a capacity with room for new photos, so that they cost no copy. Unwritten pages take no memory."""
    return 2 * count + 1024
