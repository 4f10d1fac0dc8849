"""Scheduling the embedding of the owner's keywords, so that a request for suggestions need not wait for thousands.

The text tower is the half of the model that turns a text into a vector. It takes tens of milliseconds for each.
"""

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

_A_FEW = 16  # new texts, for which a request waits even while `deferred`
_LONG_LIST = 1000  # imported keywords that are on no photo: no request waits for more than these


def shipped_texts() -> list[str]:
    """Return the texts that every library needs. The default model's vectors of them come with the program."""
    return list(dict.fromkeys([*fixed_texts(), *chain(*names.examples())]))


class KeywordTexts:
    """Embeds keywords on demand. While `deferred` is set it leaves all but a few to a background `embed_keywords`."""

    def __init__(self, vectors: TextVectors | None, prior: ZeroShotPrior, deferred: threading.Event) -> None:
        self._vectors, self._prior, self.deferred = vectors, prior, deferred
        self.version = 0  # grows whenever `embed_keywords` may have added vectors
        self._embedded: tuple[tuple[Keyword, ...], np.ndarray] = (), np.zeros(0, bool)  # entries, and a mask of them
        self._model: StarterModel | None = None
        self._has_shipped = False

    def embedder(self, table: KeywordTable | None = None, job: Job = UNWATCHED) -> EmbedTexts:
        """Return a function that embeds texts. It gives zeros for new ones if they are too many to wait for."""
        return partial(self._embed, table, job)

    def _embed(self, table: KeywordTable | None, job: Job, texts: Sequence[str]) -> np.ndarray:
        assert self._vectors
        if not self._has_shipped:  # any model but the default has to compute them once
            self._vectors.learn(shipped_texts(), job)
            self._has_shipped = True
        most = _A_FEW if self.deferred.is_set() else _LONG_LIST if table and _has_long_list(table) else math.inf
        return self._vectors.of_keywords(texts, job, most)

    def tower(self, table: KeywordTable, job: Job) -> TextTower | None:
        """Return the built-in vocabulary's model with an `embedder`, or None if these features cannot embed texts."""
        if not self._vectors:
            return None
        self._model = self._model or StarterModel(self.embedder(table, job), self._prior)
        return TextTower(self._model, self.embedder(table, job))

    def embed_keywords(self, table: KeywordTable, job: Job, long_lists: bool) -> bool:
        """Embed the owner's keywords, and a long list of unused ones if `long_lists`. Returns False if none is new."""
        if not (self._vectors and self._vectors.has_tower):
            return False
        with_unused, (entries, are_embedded) = long_lists or not _has_long_list(table), self._embedded
        wanted = (table.counts > 0) | with_unused & np.array([entry.listed for entry in table.entries], bool)
        if entries is table.entries and are_embedded[wanted].all():
            return False
        used, unused = owner_texts(table)
        self._vectors.learn(used + unused if with_unused else used, job)
        self._embedded, self.version = (table.entries, wanted), self.version + 1
        return True


def _has_long_list(table: KeywordTable) -> bool:
    return sum(table.entries[column].listed for column in np.flatnonzero(table.counts == 0).tolist()) > _LONG_LIST
