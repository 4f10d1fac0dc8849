"""When the text tower reads the owner's keywords. Thousands of new ones take minutes, so not every question waits."""

import math
import threading
from collections.abc import Sequence
from functools import partial
from itertools import chain

import numpy as np

from tagbrowser.core.snapshot import EmbedTexts, KeywordTable
from tagbrowser.indexing.text_vectors import TextVectors
from tagbrowser.people import names
from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.records import Keyword
from tagbrowser.suggesting.priors import ZeroShotPrior
from tagbrowser.suggesting.signals.basis import TextTower
from tagbrowser.suggesting.signals.word_vectors import owner_texts
from tagbrowser.suggesting.signals.zero_shot import StarterModel, fixed_texts

_A_FEW = 16  # new texts, for which a question waits even while reading is deferred
_LONG_LIST = 1000  # keywords that are on no photo: beyond this, reading them takes minutes


def shipped_texts() -> list[str]:
    """Return the texts whose vectors come with the program, since every library needs them."""
    return list(dict.fromkeys([*fixed_texts(), *chain(*names.examples())]))


class KeywordTexts:
    """While `deferred` is set, no question waits for more than a few words: someone calls `read` in the background."""

    def __init__(self, vectors: TextVectors | None, prior: ZeroShotPrior, deferred: threading.Event) -> None:
        self._vectors, self._prior, self.deferred = vectors, prior, deferred
        self.readings = 0  # how often `read` has had words to read
        self._read: tuple[tuple[Keyword, ...], np.ndarray] = (), np.zeros(0, bool)  # entries, and those that were read
        self._model: StarterModel | None = None
        self._has_shipped = False

    def embedder(self, table: KeywordTable | None = None, job: Job = UNWATCHED) -> EmbedTexts:
        """Return a function that embeds texts. It gives zeros for new ones if they are too many to wait for."""
        return partial(self._embed, table, job)

    def _embed(self, table: KeywordTable | None, job: Job, texts: Sequence[str]) -> np.ndarray:
        assert self._vectors
        if not self._has_shipped:  # their vectors come only with the shipped model
            self._vectors.learn(shipped_texts(), job)
            self._has_shipped = True
        most = _A_FEW if self.deferred.is_set() else _LONG_LIST if table and _has_long_list(table) else math.inf
        return self._vectors.of_keywords(texts, job, most)

    def tower(self, table: KeywordTable, job: Job) -> TextTower:
        """Return the starter words' model and an `embedder`, or None if the features have no text tower."""
        if not self._vectors:
            return None
        self._model = self._model or StarterModel(self.embedder(table, job), self._prior)
        return self._model, self.embedder(table, job)

    def read(self, table: KeywordTable, job: Job, long_lists: bool) -> bool:
        """Embed the owner's keywords, and return whether any may have been new."""
        if not (self._vectors and self._vectors.has_tower):
            return False
        with_listed, (entries, are_read) = long_lists or not _has_long_list(table), self._read
        wanted = (table.counts > 0) | with_listed & np.array([entry.listed for entry in table.entries], bool)
        if entries is table.entries and are_read[wanted].all():
            return False
        used, listed = owner_texts(table)
        self._vectors.learn(used + listed if with_listed else used, job)
        self._read, self.readings = (table.entries, wanted), self.readings + 1
        return True


def _has_long_list(table: KeywordTable) -> bool:
    return sum(table.entries[column].listed for column in np.flatnonzero(table.counts == 0).tolist()) > _LONG_LIST
