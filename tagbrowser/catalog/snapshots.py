"""Keeping a Snapshot current by reading only the rows that changed, whichever process changed them."""

import os
import threading
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.catalog import copies, keyword_list, photo_table, tracks
from tagbrowser.catalog.cache import LARGE, Cache
from tagbrowser.catalog.database import Connection, Database
from tagbrowser.catalog.face_store import FaceStore
from tagbrowser.catalog.features import scenes_since
from tagbrowser.catalog.marks import State
from tagbrowser.catalog.vector_store import VectorStore
from tagbrowser.core.models import Model
from tagbrowser.core.snapshot import FaceTable, KeywordTable, Labels, PhotoTable, SceneTable, Snapshot
from tagbrowser.records import Track

_NO_KEYWORDS = KeywordTable.from_files((), csr_array((0, 0), dtype=np.float32))
_NEVER = -1


@dataclass(frozen=True)
class _CachedTables:
    counters: tuple[int, int, int]  # the revision, the generation and the highest id
    photos: PhotoTable  # without the names of files and folders, which need not be valid Unicode
    names: bytes
    folders: bytes
    keywords: KeywordTable
    keyword_ids: np.ndarray


class Snapshots:
    """The source of snapshots for one catalogue. Any thread may ask."""

    def __init__(self, database: Database) -> None:
        self._database, self._cache = database, Cache(database)
        self._lock = threading.Lock()
        self._generation = self._revision = self._highest_id = self._cached_at = _NEVER
        self._photos, self._keywords = photo_table.EMPTY, _NO_KEYWORDS
        self._keyword_ids = np.zeros(0, np.int64)
        self._vectors: dict[tuple[str, bool], VectorStore] = {}  # by model, and whether it is packed
        self._scenes: dict[str, tuple[int, SceneTable | None]] = {}  # by model, with the revision
        self._faces: FaceStore | None = None
        self._tracks: tuple[object, tuple[Track, ...]] = None, ()  # with their version

    def follow_faces(self, model: Model | None) -> None:
        with self._lock:
            self._faces = FaceStore(model, self._cache) if model else None

    def with_faces(self) -> tuple[PhotoTable, KeywordTable, FaceTable] | None:
        with self._lock, self._database.read() as connection:
            self._catch_up(connection)
            faces = self._current_faces(connection)
            return (self._photos, self._keywords, faces) if faces else None

    def _current_faces(self, connection: Connection) -> FaceTable | None:
        return self._faces.current(connection, self._photos, self._revision) if self._faces else None

    def tables(self) -> tuple[PhotoTable, KeywordTable]:
        """Return the part of a snapshot that needs no vectors."""
        with self._lock, self._database.read() as connection:
            self._catch_up(connection)
            return self._photos, self._keywords

    def current(self, model: Model, pinned: bool = False) -> Snapshot:
        """Return the current snapshot. Rows that are not `present` may be filled later, which spares a copy of all.

        A `pinned` snapshot is for use outside: it never changes, it has no faces, and its vectors are never packed.
        """
        with self._lock, self._database.read() as connection:
            self._catch_up(connection)
            store = self._store(model, model.is_embedding and len(self._photos) >= LARGE and not pinned)
            found = store.current(connection, self._photos, self._revision)
            features, faces = store.pinned() if pinned else found, None if pinned else self._current_faces(connection)
            scenes = self._current_scenes(connection, model)
            return Snapshot(
                self._revision, self._photos, features, self._keywords, faces, self._copies, scenes, self.tracks
            )

    def _current_scenes(self, connection: Connection, model: Model) -> SceneTable | None:
        read_at, table = self._scenes.get(model.id, (_NEVER, None))
        if read_at != self._revision and len((new := scenes_since(connection, model, read_at)).photo):
            table = table.updated(new) if table else new
        self._scenes[model.id] = self._revision, table
        return table

    def _store(self, model: Model, is_packed: bool) -> VectorStore:
        if (model.id, is_packed) not in self._vectors:
            self._vectors[model.id, is_packed] = store = VectorStore(model, is_packed)
            if is_packed:
                self._vectors.pop((model.id, False), None)
                store.load(self._cache, self._revision, len(self._photos))
        return self._vectors[model.id, is_packed]

    def save_cache(self) -> None:
        """Store a large library's tables and vectors, so that the next process reads only what changes after this."""
        with self._lock:
            if len(self._photos) >= LARGE and self._revision != self._cached_at:
                counters, photos = (self._revision, self._generation, self._highest_id), self._photos
                bare = replace(photos, names=(), folder=Labels(photos.folder.codes, ()))
                names = (os.fsencode("\0".join(each)) for each in (photos.names, photos.folder.names))
                cached = _CachedTables(counters, bare, next(names), next(names), self._keywords, self._keyword_ids)
                self._cache.save("tables", cached)
                self._cached_at = self._revision
            for store in self._vectors.values():
                store.save(self._cache)
            if self._faces and len(self._photos) >= LARGE:
                self._faces.keep(self._database)

    def _load_cache(self, revision: int) -> None:
        # Another process may just have stored a later revision than the one that is being read.
        if (cached := self._cache.load("tables", _CachedTables)) and cached.counters[0] <= revision:
            self._revision, self._generation, self._highest_id = cached.counters
            names, folders = (os.fsdecode(each).split("\0") for each in (cached.names, cached.folders))
            self._photos = replace(cached.photos, names=names, folder=Labels(cached.photos.folder.codes, (*folders,)))
            self._keywords, self._keyword_ids, self._cached_at = cached.keywords, cached.keyword_ids, self._revision

    def _copies(self) -> list[tuple[int, int]]:
        with self._database.read() as connection:
            return copies.pairs(connection)

    def tracks(self) -> tuple[Track, ...]:
        with self._database.read() as connection:
            if (version := tracks.version(connection)) != self._tracks[0]:
                self._tracks = version, tracks.listed(connection)
            return self._tracks[1]

    def release_vectors(self) -> None:
        with self._lock:
            self._vectors, self._scenes = {}, {}

    def _catch_up(self, connection: Connection) -> None:
        revision, generation = connection.execute("SELECT revision, generation FROM counters").fetchone()
        if self._generation == _NEVER:
            self._load_cache(revision)
        if self._generation not in (_NEVER, generation):
            present = connection.execute("SELECT id FROM photos WHERE NOT missing ORDER BY id")
            self._drop_removed_photos(_integers(present, 1)[:, 0])
        if revision != self._revision:
            photos = photo_table.updated(connection, self._photos, self._revision)
            self._keywords, self._keyword_ids = self._updated_keywords(connection, photos)
            self._photos = photos
            (self._highest_id,) = connection.execute("SELECT coalesce(max(id), 0) FROM photos").fetchone()
        self._revision, self._generation = revision, generation

    def _drop_removed_photos(self, there: np.ndarray) -> None:
        """Drop the rows of photos that have left. If one has come back, among the others, the tables are read anew."""
        rows = self._photos.rows(there)
        has_returns = len(rows) < np.searchsorted(there, self._highest_id, "right")
        rows = rows[:0] if has_returns else rows
        self._photos, self._keywords = self._photos.take(rows), self._keywords.take(rows)
        self._revision = self._revision if len(rows) else _NEVER

    def _updated_keywords(self, connection: Connection, photos: PhotoTable) -> tuple[KeywordTable, np.ndarray]:
        old, ids, since = self._keywords, self._keyword_ids, (self._revision,)
        entries = old.entries
        if changed := connection.execute("SELECT id, path, details FROM keywords WHERE revision > ?", since).fetchall():
            by_id = dict(zip(ids.tolist(), entries, strict=True))
            by_id |= {id_: keyword_list.entry(path, details) for id_, path, details in changed}
            ids = np.array(sorted(by_id))
            entries = tuple(by_id[id_] for id_ in ids.tolist())
        shape = (len(photos), len(entries))
        sql = "SELECT photo, revision FROM marked WHERE revision > ?"
        touched, revisions = _integers(connection.execute(sql, since), 2).T
        if not len(touched) and entries is old.entries and shape == old.assigned.shape:
            return old, ids
        only = f"AND photo IN (SELECT photo FROM marked WHERE revision > {since[0]})" * (self._revision != _NEVER)
        sql = f"SELECT photo, keyword, state FROM marks WHERE state {only} ORDER BY 1, 2"
        found = _integers(connection.execute(sql), 3)
        found = found[np.isin(found[:, 0], photos.ids[photos.rows(touched)])]
        rows, columns, state = photos.rows(found[:, 0]), np.searchsorted(ids, found[:, 1]), found[:, 2]
        stale = np.sort(photos.rows(touched))
        assigned, rejected, typed, accepted, in_bulk = (
            _with_rows(cells, shape, stale, rows[chosen], columns[chosen])
            for cells, chosen in (
                (old.assigned, state > 0),
                (old.rejected, state < 0),
                (old.typed, (state == State.TYPED) | (state == State.TYPED_IN_BULK)),
                (old.accepted, state == State.ACCEPTED),
                (old.in_bulk, state == State.TYPED_IN_BULK),
            )
        )
        edited = np.pad(old.edited, (0, len(photos) - len(old.edited)))
        edited[photos.rows(touched)] = revisions[np.isin(touched, photos.ids[stale])]
        return KeywordTable(entries, assigned, rejected, typed, accepted, in_bulk, edited), ids


def _integers(rows: Iterable[tuple[int, ...]], width: int) -> np.ndarray:
    return np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, width)


def _with_rows(
    old: csr_array, shape: tuple[int, int], stale: np.ndarray, rows: np.ndarray, columns: np.ndarray
) -> csr_array:
    """Return `old` grown to `shape`, with only the given cells in its `stale` rows. The cells must be sorted."""
    pointers = np.full(shape[0] + 1, old.nnz, np.int32)
    pointers[: len(old.indptr)] = old.indptr
    lengths = np.diff(pointers)
    dropped = lengths[stale]
    if not len(rows) and not dropped.any() and old.shape == shape:
        return old
    offsets = np.arange(dropped.sum()) - np.repeat(np.cumsum(dropped) - dropped, dropped)
    kept = np.delete(old.indices, np.repeat(pointers[stale], dropped) + offsets)
    lengths[stale] = np.bincount(np.searchsorted(stale, rows), minlength=len(stale))
    np.cumsum(lengths, out=pointers[1:])
    # A new cell goes where its row starts, less the new cells that come before that row.
    indices = np.insert(kept, pointers[rows] - np.searchsorted(rows, rows), columns).astype(np.int32, copy=False)
    return csr_array((np.ones(len(indices), np.float32), indices, pointers), shape=shape)
