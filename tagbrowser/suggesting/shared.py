"""One suggester for every thread. They take turns, and each is answered from the newest state that any has brought."""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain

import numpy as np

from tagbrowser.catalog.cache import Cache
from tagbrowser.core.snapshot import KeywordTable, Snapshot
from tagbrowser.core.turns import turn
from tagbrowser.indexing.text_vectors import TextVectors
from tagbrowser.people import names
from tagbrowser.people.recognition import Recogniser
from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.records import Keyword, Suggestion
from tagbrowser.suggesting.signals.zero_shot import fixed_texts, owner_texts
from tagbrowser.suggesting.suggester import Suggester
from tagbrowser.suggesting.unfinished import Unfinished
from tagbrowser.suggesting.words import vocabulary

_IN_PASSING = 16  # new texts, for which a question waits even if they could be learned later
_LONG_LIST = 1000  # keywords that are on no photo: beyond this, reading them takes minutes


def shipped_texts() -> list[str]:
    """Every text that is embedded whatever the library."""
    return list(dict.fromkeys([*fixed_texts(), *chain(*names.examples())]))


class SharedSuggester:
    """Rows, given and returned, are those of the snapshot that the caller holds."""

    def __init__(
        self,
        texts: TextVectors | None,
        store: Cache | None = None,
        learns_later: Callable[[], bool] = bool,
        unfinished: Unfinished | None = None,
    ) -> None:
        """While `learns_later`, no question waits for the text tower: someone else calls `learn`."""
        self.texts, self._learns_later = texts, learns_later
        embed = self._embed if texts else None
        self._names = names.NameReader(embed, vocabulary.everyday_words)
        self.recogniser = Recogniser(self._names)
        self._suggester, self._lock = Suggester(embed, None, self.recogniser, store, unfinished), threading.Lock()
        self._newest: Snapshot | None = None
        self._jobs = threading.local()  # that of the thread whose turn it is
        self._has_starter = False
        self._learned: tuple[tuple[Keyword, ...], np.ndarray] = (), np.zeros(0, bool)  # with the mask of those read
        self._starter: tuple[Sequence[str], np.ndarray] | None = None

    def _embed(self, texts: Sequence[str]) -> np.ndarray:
        assert self.texts
        job = getattr(self._jobs, "job", UNWATCHED)
        if not self._has_starter:  # only the shipped model comes with them
            self.texts.learn(shipped_texts(), job)
            self._has_starter = True
        return self.texts.of_keywords(texts, job, self._most_awaited())

    def _most_awaited(self) -> float:
        """How many new texts a question waits for. With more, it does without them."""
        if self._learns_later():
            return _IN_PASSING
        return _LONG_LIST if self._newest and _has_long_list(self._newest.keywords) else math.inf

    def learn(self, table: KeywordTable, job: Job, long_lists: bool) -> bool:
        """Embed the keywords, with no lock held: it can take minutes. Returns whether answers may now be better."""
        if not (self.texts and self.texts.has_tower):
            return False
        with_listed, (entries, are_read) = long_lists or not _has_long_list(table), self._learned
        wanted = (table.counts > 0) | with_listed & np.array([entry.listed for entry in table.entries], bool)
        if entries is table.entries and are_read[wanted].all():
            return False
        used, listed = owner_texts(table)
        self.texts.learn(used + listed if with_listed else used, job)
        self._learned = table.entries, wanted
        return self._suggester.note_learning()

    @contextmanager
    def turn(self, snapshot: Snapshot, job: Job = UNWATCHED) -> Iterator[tuple[Suggester, Snapshot]]:
        """The suggester, and the snapshot to ask it about. Going back to an older one would mean fitting anew."""
        with turn(self._lock, job):
            if self._newest is None or snapshot.revision >= self._newest.revision:
                self._newest = snapshot
            self._jobs.job = job
            try:
                yield self._suggester, self._newest
            finally:
                del self._jobs.job

    @property
    def is_fitted(self) -> bool:
        return self._suggester.is_fitted

    def guesses(self, held: Snapshot, rows: np.ndarray, job: Job) -> dict[int, list[Suggestion]]:
        with self.turn(held, job) as (suggester, snapshot):
            there = _moved(rows, held, snapshot)
            found = suggester.guesses(snapshot, there, Job(cancelled=job.cancelled))
        return dict(zip(_moved(there, snapshot, held).tolist(), found, strict=True))

    def backing(self, held: Snapshot, rows: np.ndarray, keyword: str, count: int, job: Job) -> dict[int, np.ndarray]:
        with self.turn(held, job) as (suggester, snapshot):
            there = _moved(rows, held, snapshot)
            found = [_moved(near, snapshot, held) for near in suggester.backing(snapshot, there, keyword, count)]
        return dict(zip(_moved(there, snapshot, held).tolist(), found, strict=True))

    def likelihood(self, held: Snapshot, keyword: str, job: Job) -> np.ndarray:
        with self.turn(held, job) as (suggester, snapshot):
            scores = suggester.likelihood(snapshot, keyword)
        at = snapshot.photos.positions(held.photos.ids)
        return np.append(scores, np.float32(0))[at]

    def people_among(self, snapshot: Snapshot, paths: Sequence[str]) -> list[str]:
        """The keywords that are people: by their faces, by where they are filed, or by how the model reads them."""
        people = snapshot.faces and self.recogniser.people(snapshot.photos, snapshot.keywords, snapshot.faces)
        return [
            path
            for path, (reads, margin) in zip(paths, self._names.read(paths), strict=True)
            if (reads == names.Verdict.NAME and margin > 0) or (people and people.is_person(path))
        ]

    def starter(self, job: Job) -> tuple[Sequence[str], np.ndarray]:
        """The starter vocabulary's captions: the keyword of each, and its vector. Needs a text tower."""
        assert self.texts
        if self._starter is None:
            paths, captions = zip(
                *((word.path, text) for word in vocabulary.starters() for text in word.captions), strict=True
            )
            self._starter = paths, self.texts.of_keywords(captions, job)
        return self._starter


def _has_long_list(table: KeywordTable) -> bool:
    return sum(table.entries[column].listed for column in np.flatnonzero(table.counts == 0).tolist()) > _LONG_LIST


def _moved(rows: np.ndarray, source: Snapshot, target: Snapshot) -> np.ndarray:
    """The same photos' rows in another snapshot, without those that it lacks."""
    return target.photos.rows(source.photos.ids[rows])
