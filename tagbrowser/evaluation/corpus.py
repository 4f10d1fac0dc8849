"""A dataset's photos as arrays, by way of a scratch catalogue. The user's own catalogue is only ever read."""

import io
import os
from collections.abc import Iterable, Sequence
from dataclasses import astuple, replace
from itertools import chain

import numpy as np
from PIL import Image
from scipy.sparse import csr_array

from tagbrowser.core.snapshot import Features, KeywordTable, PhotoTable, Snapshot
from tagbrowser.errors import InputError, MediaError
from tagbrowser.evaluation.datasets.items import Dataset, Item, file_key, malformed
from tagbrowser.library import Library
from tagbrowser.progress import Job
from tagbrowser.records import Keyword, Photo, Problem, Scope
from tagbrowser.runtime.engines import Engine
from tagbrowser.settings import FeatureKind

_SAMPLE_SIZE = (240, 240)


class Corpus:
    """Row i is `items[i]`, in `table` and in every matrix. Features are computed when they are first asked for."""

    def __init__(self, dataset: Dataset, scratch: Library, users: Library, job: Job) -> None:
        self.is_own_folder = dataset.items is None
        self.best: FeatureKind = "model" if scratch.has_model else "hsv"  # what `auto` would use
        self._folder, self._scratch, self._users, self._job = dataset.photos, scratch, users, job
        with scratch.only_indexer():
            scratch.scan(dataset.photos, job)
        found, known = self._photos_in(scratch), {photo.path: photo for photo in self._photos_in(users)}
        root = scratch.folder_path(dataset.photos)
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
        self._photos = [by_file[item.file] for item in self.items]
        self._ids = np.array([photo.id for photo in self._photos])
        twins = ((known.get(photo.path), photo.fingerprint) for photo in self._photos)
        self._users_ids = np.array([twin.id if twin and twin.fingerprint == same else -1 for twin, same in twins])
        scanned = scratch.new_engine().snapshot().photos
        self.table = take(scanned, scanned.rows(self._ids))
        for row, item in enumerate(self.items):
            if item.exposure:
                self.table.exposure[row] = np.array(astuple(item.exposure), float)
        self._whole: dict[FeatureKind, Features] = {}

    def _photos_in(self, library: Library) -> list[Photo]:
        return library.photos(library.ids(Scope(library.folder_path(self._folder))))

    def features(self, kind: FeatureKind) -> Features:
        if kind not in self._whole:
            self._whole[kind] = self.features_of(kind, np.arange(len(self.items)))
        return self._whole[kind]

    def features_of(self, kind: FeatureKind, rows: np.ndarray) -> Features:
        """Those of the user's catalogue where it has the same picture; the rest are computed."""
        model = self._scratch.new_engine(kind).analyser.model
        found = Features(model, np.zeros((len(rows), model.dimensions), np.float32), np.zeros(len(rows), bool))
        if (self._users_ids[rows] >= 0).any():
            _fill(found, self._users.new_engine(kind).snapshot(), self._users_ids[rows])
        if lacking := set(self._ids[rows[~found.present]].tolist()):
            self._scratch.analyse(self._folder, self._job, features=kind, only=lacking)
            _fill(found, self._scratch.new_engine(kind).snapshot(), self._ids[rows])
        return found

    def engine(self) -> Engine:
        """The product's own suggester and searcher, having learned nothing."""
        return self._scratch.new_engine(self.best)

    def pictures(self, rows: Iterable[int]) -> dict[int, tuple[str, bytes]]:
        """The name and a small JPEG, without metadata, of each photo that can be decoded."""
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

    def problems(self) -> tuple[Problem, ...]:
        return tuple(self._scratch.problems(self._folder))


def _fill(features: Features, source: Snapshot, ids: np.ndarray) -> None:
    at = np.flatnonzero(~features.present & np.isin(ids, source.photos.ids[source.features.present]))
    features.vectors[at], features.present[at] = source.features.vectors[source.photos.rows(ids[at])], True


def take(table: PhotoTable, rows: np.ndarray) -> PhotoTable:
    """A table of some rows, whose ids are their new row numbers."""
    return replace(table.take(rows), ids=np.arange(len(rows)))


def tag_matrix(keywords: Sequence[Sequence[str]]) -> tuple[list[str], csr_array]:
    """The names in order, and (photos, names) ones, from each photo's distinct keywords."""
    names = sorted(set(chain.from_iterable(keywords)))
    column = {name: at for at, name in enumerate(names)}
    columns = np.array([at for held in keywords for at in sorted(map(column.__getitem__, held))], np.int32)
    starts = np.cumsum([0, *map(len, keywords)], dtype=np.int32)
    return names, csr_array((np.ones(len(columns), np.float32), columns, starts), shape=(len(keywords), len(names)))


def snapshot_of(table: PhotoTable, features: Features, names: Sequence[str], tags: csr_array) -> Snapshot:
    """A library that has just these photos and keywords."""
    return Snapshot(0, table, features, KeywordTable.from_files(tuple(map(Keyword, names)), tags))
