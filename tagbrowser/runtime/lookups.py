"""The catalogue's answers to `searching.lookups`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagbrowser.catalog import collections, photos, stores, texts
from tagbrowser.catalog.database import Database
from tagbrowser.catalog.thumbnails import Thumbnails
from tagbrowser.errors import InputError, MediaError
from tagbrowser.indexing import analysis
from tagbrowser.indexing.analysers import Analyser
from tagbrowser.media.decode import decode
from tagbrowser.progress import Job
from tagbrowser.records import PhotoCollection
from tagbrowser.runtime.stages import Stages
from tagbrowser.searching import junk


@dataclass(frozen=True)
class CatalogLookups:
    database: Database
    thumbnails: Thumbnails
    analyser: Analyser

    def collections(self, name: str) -> Sequence[PhotoCollection]:
        return self.database.query(collections.meant, name)

    def members(self, collection: PhotoCollection) -> Sequence[int]:
        return self.database.query(collections.members, collection.id)

    def second_files(self) -> Sequence[tuple[int, str]]:
        return self.database.query(photos.second_files)

    def _measure(self, stage: str, job: Job) -> None:
        Stages(self.database, self.thumbnails, lambda kind: self.analyser).measure_thumbnails(None, job, stage)

    def chromas(self, job: Job) -> Sequence[tuple[int, float]]:
        self._measure("tone", job)
        return self.database.query(stores.chromas)

    def looks(self, job: Job) -> Sequence[tuple[int, bytes]]:
        self._measure("looks", job)
        return self.database.query(stores.looks)

    def screenshots(self, among: Sequence[int] | None = None) -> Sequence[int]:
        return junk.screenshots([junk.Cameraless(*row) for row in self.database.query(stores.cameraless, among)])

    def read_text(self, parts: Sequence[str]) -> Sequence[tuple[int, str, str]]:
        return self.database.query(texts.containing, parts)

    def vector(self, path: str) -> np.ndarray:
        try:
            return self.analyser.describe(decode(path, analysis.THUMBNAIL_SIZE, self.analyser.model.slack))
        except MediaError as error:
            raise InputError(f"Cannot look for photos like {path}. {error}") from error
