"""The text tower behind its caches: it takes tens of milliseconds for each text."""

import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from tagbrowser.catalog import features
from tagbrowser.catalog.database import Database
from tagbrowser.core.models import Model
from tagbrowser.indexing.analysers import Encodes
from tagbrowser.progress import UNWATCHED, Job, Progress
from tagbrowser.vision.siglip import starter_vectors

_BATCH = 32
_LEARNING = "Learning your keywords"


def _embed(encoder: Encodes, texts: Sequence[str]) -> dict[str, np.ndarray]:
    with ThreadPoolExecutor(encoder.workers, thread_name_prefix="texts") as pool:
        vectors = pool.map(lambda text: features.as_stored(encoder.embed_texts([text])[0]), texts)
        return dict(zip(texts, vectors, strict=True))


def prepare_starter(encoder: Encodes, model: Model, folder: Path, texts: Sequence[str], job: Job) -> None:
    """Embed the starter vocabulary beside the model, once for every catalogue."""
    known = starter_vectors.load(folder, model)
    missing = [text for text in dict.fromkeys(texts) if text not in known]
    try:
        for start in range(0, len(missing), _BATCH):
            job.report("Learning the starter vocabulary", start, len(missing), "steps")
            known |= _embed(encoder, missing[start : start + _BATCH])
    finally:
        if missing and known:
            starter_vectors.save(folder, model, known)


class TextVectors:
    def __init__(self, encoder: Encodes, model: Model, folder: Path, database: Database, job: Job) -> None:
        self._encoder, self._model, self._folder, self._database = encoder, model, folder, database
        self._recent = lru_cache(maxsize=512)(lambda text: encoder.embed_texts([text])[0])
        self._job = job  # asked between batches, so that thousands of new keywords cannot hold up closing
        self._learning = threading.Lock()
        self.progress: Progress | None = None

    @cached_property
    def _starter(self) -> dict[str, np.ndarray]:
        return starter_vectors.load(self._folder, self._model)

    def of_keywords(self, texts: Sequence[str], job: Job = UNWATCHED) -> np.ndarray:
        """Kept in the catalogue."""
        found = {text: self._starter[text] for text in texts if text in self._starter}
        found |= self._stored(text for text in texts if text not in found)
        missing = [text for text in dict.fromkeys(texts) if text not in found]
        try:
            for start in range(0, len(missing), _BATCH):
                self._job.check()
                if len(missing) > _BATCH:
                    self.progress = Progress(_LEARNING, start, len(missing), "steps")
                    job.report(_LEARNING, start, len(missing), "steps")
                found |= self._learned(missing[start : start + _BATCH])
        finally:
            if len(missing) > _BATCH:
                self.progress = None
        return np.array([found[text] for text in texts], np.float32) if texts else self._encoder.embed_texts([])

    def _stored(self, texts: Iterable[str]) -> dict[str, np.ndarray]:
        with self._database.read() as connection:
            return features.text_vectors(connection, self._model.id, set(texts))

    def _learned(self, texts: Sequence[str]) -> dict[str, np.ndarray]:
        with self._learning:  # two threads that want the same texts share the work
            found = self._stored(texts)
            vectors = _embed(self._encoder, [text for text in texts if text not in found])
            with self._database.write(durable=False) as connection:
                features.put_text_vectors(connection, self._model.id, vectors)
        return found | vectors

    def of_queries(self, texts: Sequence[str]) -> np.ndarray:
        """Kept in memory only: what the user searched for is not stored."""
        vectors = [self._starter[text] if text in self._starter else self._recent(text) for text in texts]
        return np.array(vectors, np.float32) if texts else self._encoder.embed_texts([])
