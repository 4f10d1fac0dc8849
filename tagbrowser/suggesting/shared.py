"""One suggester for every thread. They take turns, and each is answered from the newest state that any has brought."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from tagbrowser.core.snapshot import KeywordTable, Snapshot
from tagbrowser.core.turns import turn
from tagbrowser.indexing.text_vectors import TextVectors
from tagbrowser.people.names import NameReader, Reads
from tagbrowser.people.recognition import Recogniser
from tagbrowser.progress import UNWATCHED, Job
from tagbrowser.records import Suggestion
from tagbrowser.suggesting.signals.zero_shot import fixed_texts, owner_texts
from tagbrowser.suggesting.suggester import Suggester
from tagbrowser.suggesting.words import vocabulary

_A_FEW = 8  # new keywords, which the text tower takes in passing


class SharedSuggester:
    """Rows, given and returned, are those of the snapshot that the caller holds."""

    def __init__(self, texts: TextVectors | None) -> None:
        self.texts = texts
        embed = texts.of_keywords if texts else None
        self._names = NameReader(embed, vocabulary.everyday_words)
        self.recogniser = Recogniser(self._names)
        self._suggester, self._lock = Suggester(embed, recogniser=self.recogniser), threading.Lock()
        self._newest: Snapshot | None = None
        self._learned = -_A_FEW - 1  # columns
        self._starter: tuple[Sequence[str], np.ndarray] | None = None

    def learn(self, table: KeywordTable, job: Job, starter: bool = True) -> None:
        """Embed the keywords with progress and with no lock held: it can take minutes."""
        if self.texts:
            self.texts.of_keywords(owner_texts(table) + (fixed_texts() if starter else []), job)
        self._learned = len(table.entries) if starter else self._learned

    @contextmanager
    def turn(self, snapshot: Snapshot, job: Job = UNWATCHED) -> Iterator[tuple[Suggester, Snapshot]]:
        """The suggester, and the snapshot to ask it about. Going back to an older one would mean fitting anew."""
        if len(snapshot.keywords.entries) > self._learned + _A_FEW:
            self.learn(snapshot.keywords, job)
        with turn(self._lock, job):
            if self._newest is None or snapshot.revision >= self._newest.revision:
                self._newest = snapshot
            yield self._suggester, self._newest

    def guesses(self, held: Snapshot, rows: np.ndarray, job: Job) -> dict[int, list[Suggestion]]:
        with self.turn(held, job) as (suggester, snapshot):
            there = _moved(rows, held, snapshot)
            found = suggester.guesses(snapshot, there, Job(cancelled=job.cancelled))
        return dict(zip(_moved(there, snapshot, held).tolist(), found, strict=True))

    def backing(self, held: Snapshot, row: int, keyword: str | None, count: int, job: Job) -> np.ndarray:
        with self.turn(held, job) as (suggester, snapshot):
            there = _moved(np.array([row]), held, snapshot)
            found = suggester.backing(snapshot, int(there[0]), keyword, count) if len(there) else there
        return _moved(found, snapshot, held)

    def likelihood(self, held: Snapshot, keyword: str, job: Job) -> np.ndarray | None:
        """None while another thread is learning keywords, which a search does not wait for."""
        if self.texts and self.texts.progress:
            return None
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
            if (reads == Reads.AS_A_NAME and margin > 0) or (people and people.is_person(path))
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


def _moved(rows: np.ndarray, source: Snapshot, target: Snapshot) -> np.ndarray:
    """The same photos' rows in another snapshot, without those that it lacks."""
    return target.photos.rows(source.photos.ids[rows])
