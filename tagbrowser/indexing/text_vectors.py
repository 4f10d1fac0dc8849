"""Embedding texts, with the results cached, since the text tower takes tens of milliseconds for each."""

import math
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, lru_cache

import numpy as np

from tagbrowser.catalog import features
from tagbrowser.catalog.database import Database
from tagbrowser.core.models import Model
from tagbrowser.indexing.analysers import Encodes
from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.vision.siglip import starter_vectors

_BATCH = 32
_LEARNING = "Learning your keywords"


def embedded(encoder: Encodes, texts: Sequence[str]) -> dict[str, np.ndarray]:
    with ThreadPoolExecutor(encoder.workers, thread_name_prefix="texts") as pool:
        vectors = pool.map(lambda text: features.as_stored(encoder.embed_texts([text])[0]), texts)
        return dict(zip(texts, vectors, strict=True))


class TextVectors:
    def __init__(self, encoder: Encodes, model: Model, database: Database, job: Job) -> None:
        self._encoder, self._model, self._database = encoder, model, database
        self._recent = lru_cache(maxsize=512)(lambda text: encoder.embed_texts([text])[0])
        self._job = job  # asked between batches, so that thousands of new keywords cannot hold up closing

    @property
    def has_tower(self) -> bool:
        """False while only the image tower is installed."""
        return getattr(self._encoder, "has_text_tower", True)

    @cached_property
    def _starter(self) -> dict[str, np.ndarray]:
        return starter_vectors.load(self._model)

    def learn(self, texts: Sequence[str], job: Job, most: float = math.inf) -> None:
        """Embed the texts that are new and store them in the catalogue, unless they are more than `most`."""
        new = [text for text in texts if text not in self._starter]
        missing = self._database.query(features.texts_lacking, self._model.id, new)
        if len(missing) > most or not self.has_tower:
            return
        for start in range(0, len(missing), _BATCH):
            self._job.check()
            if len(missing) > _BATCH:
                job.report(_LEARNING, start, len(missing), "steps")
            self._learn(missing[start : start + _BATCH])

    def of_keywords(self, texts: Sequence[str], job: Job = UNWATCHED, most: float = math.inf) -> np.ndarray:
        """Return the texts' vectors after calling `learn`. A text that is still not known gets zeros."""
        self.learn(texts, job, most)
        stored = self._stored(text for text in texts if text not in self._starter)
        vectors = np.zeros((len(texts), self._model.dimensions), np.float32)
        for at, text in enumerate(texts):
            if (vector := self._starter.get(text, stored.get(text))) is not None:
                vectors[at] = vector
        return vectors

    def _stored(self, texts: Iterable[str]) -> dict[str, np.ndarray]:
        return self._database.query(features.text_vectors, self._model.id, set(texts))

    def _learn(self, texts: Sequence[str]) -> None:
        found = self._stored(texts)  # another thread may have got there first
        vectors = embedded(self._encoder, [text for text in texts if text not in found])
        with self._database.write(durable=False) as connection:
            features.put_text_vectors(connection, self._model.id, vectors)

    def usual_spelling(self, word: str) -> str | None:
        """Return a word as it is usually written, if it is one of the model's tokens: `Paris`, `rusty`, `Wiese`."""
        spelling = getattr(self._encoder, "usual_spelling", None)
        return spelling(word) if spelling and self.has_tower else None

    def warm_up(self) -> None:
        self._encoder.embed_texts([""])

    def of_queries(self, texts: Sequence[str]) -> np.ndarray:
        """Return the vectors of search phrases. They are cached in memory only, so that searches leave no record."""
        vectors = [self._starter[text] if text in self._starter else self._recent(text) for text in texts]
        return np.array(vectors, np.float32) if texts else self._encoder.embed_texts([])
