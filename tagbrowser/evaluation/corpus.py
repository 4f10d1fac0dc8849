"""A dataset's photos as arrays, by way of a scratch catalogue. The user's own catalogue is only ever read."""

import hashlib
import io
import os
from collections.abc import Iterable, Sequence
from dataclasses import astuple, replace
from itertools import chain
from typing import cast, get_args

import numpy as np
from PIL import Image
from scipy.sparse import csr_array

from tagbrowser.core.snapshot import Features, KeywordTable, Labels, PhotoTable, Snapshot
from tagbrowser.datasets.items import Dataset, Files, Item, file_key, malformed
from tagbrowser.datasets.vectors import Vectors, in_order
from tagbrowser.errors import InputError, MediaError
from tagbrowser.library import Library
from tagbrowser.progress import Job
from tagbrowser.records import Keyword, Photo, Scope
from tagbrowser.runtime.engines import Engine
from tagbrowser.settings import FeatureKind

_SAMPLE_SIZE = (240, 240)


class Corpus:
    """The photos of one evaluation. Row i of every table and matrix is `items[i]`. Features are computed lazily."""

    def __init__(
        self, dataset: Dataset, scratch: Library, user_library: Library, job: Job, vectors: Sequence[Vectors] = ()
    ) -> None:
        self.is_own_folder, self.has_own_labels = dataset.items is None, dataset.has_own_labels
        self.auto_kind: FeatureKind = "model" if scratch.model.is_installed else "hsv"
        self._folder, self._scratch, self._user_library, self._job = dataset.photos, scratch, user_library, job
        with scratch.indexing.lock():
            scratch.scan(dataset.photos, job)
        found, known = self._photos_in(scratch), {photo.path: photo for photo in self._photos_in(user_library)}
        root = scratch.indexing.folder_path(dataset.photos)
        by_file = {file_key(os.path.relpath(path, root)): photo for photo in found for path in photo.files}
        # The user's catalogue also has the keywords that are not saved yet.
        self.items = dataset.items or tuple(
            Item(file, tuple(known.get(photo.path, photo).keywords))
            for file, photo in sorted((file_key(os.path.relpath(photo.path, root)), photo) for photo in found)
        )
        if not self.items:
            raise InputError(f"There are no photos in {dataset.photos}.")
        for item in self.items:
            if item.file not in by_file:
                raise malformed(item.where or dataset.name, f"There is no photo {item.file} in {dataset.photos}.")
        if self.has_own_labels:  # the halves of a RAW+JPEG pair are one photo
            self.items = tuple(reversed({by_file[item.file].id: item for item in reversed(self.items)}.values()))
        self._photos = [by_file[item.file] for item in self.items]
        row_of = {photo.id: row for row, photo in enumerate(self._photos)}
        self.root, self.rows = root, {file: row_of[photo.id] for file, photo in by_file.items() if photo.id in row_of}
        self.files = Files(by_file)
        self._ids = np.array([photo.id for photo in self._photos])
        twins = ((known.get(photo.path), photo.fingerprint) for photo in self._photos)
        self._user_ids = np.array([twin.id if twin and twin.fingerprint == same else -1 for twin, same in twins])
        scanned = scratch.model.new_engine().snapshot().photos
        self.table = take(scanned, scanned.rows(self._ids))
        for row, item in enumerate(self.items):
            if item.exposure:
                self.table.exposure[row] = np.array(astuple(item.exposure), float)
        self._features: dict[str, Features] = {}  # of every row, by kind or by the name of a file of vectors
        needed = [item.file for item, photo in zip(self.items, self._photos, strict=True) if not photo.problem]
        for each in vectors:
            taken = (*get_args(FeatureKind), *self._features)
            name = next((n for n in (each.source.stem, each.source.name) if n not in taken), str(each.source))
            self._features[name] = in_order(each, self.rows, self.files, needed)
        self.imported_features = tuple(self._features)

    def row_of(self, path: str, where: str) -> int:
        if (file := self.files.require(path, where)) not in self.rows:
            raise malformed(where, f"{path} is not among the evaluated photos, such as {self.items[0].file}.")
        return self.rows[file]

    def names(self, rows: Iterable[int]) -> list[str]:
        return [self.items[row].file for row in rows]

    def copies_outside(self, rows: Sequence[int]) -> list[tuple[str, str]]:
        """Name each of these photos whose picture is also among the other keyworded ones, with that copy."""
        inside, prints = set(rows), [photo.fingerprint for photo in self._photos]
        others = {prints[row]: item.file for row, item in enumerate(self.items) if row not in inside and item.keywords}
        return [(self.items[row].file, others[prints[row]]) for row in rows if prints[row] and prints[row] in others]

    def digest(self) -> str:
        """Hash the pictures and their labels."""
        pairs = zip(self.items, self._photos, strict=True)
        held = [(replace(item, where=""), photo.fingerprint) for item, photo in pairs]
        return hashlib.sha256(ascii(held).encode()).hexdigest()

    def _photos_in(self, library: Library) -> list[Photo]:
        return library.photos(library.ids(Scope(library.indexing.folder_path(self._folder))))

    def features(self, kind: str) -> Features:
        if kind not in self._features:
            self._features[kind] = self.features_of(kind, np.arange(len(self.items)))
        return self._features[kind]

    def features_of(self, name: str, rows: np.ndarray) -> Features:
        """Return these rows' features, from the user's catalogue if it has the same picture, or else computed."""
        if known := self._features.get(name):
            return Features(known.model, known.vectors[rows], known.present[rows])
        kind = cast(FeatureKind, name)
        model = self._scratch.model.new_engine(kind).analyser.model
        found = Features(model, np.zeros((len(rows), model.dimensions), np.float32), np.zeros(len(rows), bool))
        if (self._user_ids[rows] >= 0).any():
            _fill(found, self._user_library.model.new_engine(kind).snapshot(pinned=True), self._user_ids[rows])
        if lacking := set(self._ids[rows[~found.present]].tolist()):
            self._scratch.analyse(self._folder, self._job, features=kind, only=lacking)
            _fill(found, self._scratch.model.new_engine(kind).snapshot(pinned=True), self._ids[rows])
        return found

    def engine(self) -> Engine:
        """Return the product's own suggester and searcher, with nothing learned."""
        return self._scratch.model.new_engine(self.auto_kind)

    def pictures(self, rows: Iterable[int]) -> dict[int, tuple[str, bytes]]:
        """Return the name and a small JPEG, without metadata, of each of these photos that can be decoded."""
        pictures = {}
        for row in rows:
            try:
                picture = Image.open(io.BytesIO(self._scratch.thumbnail(self._photos[row])))
            except MediaError:
                continue
            picture.thumbnail(_SAMPLE_SIZE)
            picture.save(small := io.BytesIO(), "JPEG")
            pictures[row] = self.items[row].file, small.getvalue()
        return pictures


def _fill(features: Features, source: Snapshot, ids: np.ndarray) -> None:
    at = np.flatnonzero(~features.present & np.isin(ids, source.photos.ids[source.features.present]))
    features.vectors[at], features.present[at] = source.features.vectors[source.photos.rows(ids[at])], True


def take(table: PhotoTable, rows: np.ndarray) -> PhotoTable:
    """Return a table of some rows, whose ids are their new row numbers."""
    return replace(table.take(rows), ids=np.arange(len(rows)))


def without_folders(table: PhotoTable) -> PhotoTable:
    """Remove folder names and captions, since either may give a researcher's labels away."""
    return replace(table, folder=Labels(np.zeros(len(table), int), ("",)), texts={})


def tag_matrix(keywords: Sequence[Sequence[str]]) -> tuple[list[str], csr_array]:
    """Turn each photo's distinct keywords into the sorted names and a (photos, names) matrix of ones."""
    names = sorted(set(chain.from_iterable(keywords)))
    column = {name: at for at, name in enumerate(names)}
    columns = np.array([at for held in keywords for at in sorted(map(column.__getitem__, held))], np.int32)
    starts = np.cumsum([0, *map(len, keywords)], dtype=np.int32)
    return names, csr_array((np.ones(len(columns), np.float32), columns, starts), shape=(len(keywords), len(names)))


def snapshot_of(table: PhotoTable, features: Features, names: Sequence[str], tags: csr_array) -> Snapshot:
    """Build the snapshot of a library that has just these photos and keywords."""
    return Snapshot(0, table, features, KeywordTable.from_files(tuple(map(Keyword, names)), tags))
