"""Simulated owners at work on new photos, in the ways that people keyword."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from benchmarks.priors.sources import Source
from tagbrowser.core.snapshot import KeywordTable, Snapshot
from tagbrowser.settings import SuggestOptions
from tagbrowser.suggesting.priors import Priors
from tagbrowser.suggesting.signals.context import DAY
from tagbrowser.suggesting.suggester import Suggester


class Episode:
    """`library` has its keywords in the files, and `new` get theirs here."""

    def __init__(self, source: Source, library: np.ndarray, new: np.ndarray, priors: Priors, seed: int) -> None:
        self.source, self.new, self.random = source, np.sort(new), np.random.default_rng(seed)
        self.suggester, self._files = Suggester(source.texts, priors), source.keywords_of(library)
        self.truth = source.snapshot.keywords.assigned.toarray() > 0
        self._answers, self._edited = np.zeros(self.truth.shape, np.int8), np.zeros(len(self.truth), np.int64)

    def answer(self, row: int, column: int, may_reject: bool = True, is_typed: bool = False) -> None:
        if self.truth[row, column] or may_reject:
            self._answers[row, column] = 1 + is_typed if self.truth[row, column] else -1
            self._edited[row] = self._edited.max() + 1

    def withhold(self, rows: np.ndarray, columns: np.ndarray) -> None:
        """Let the new photos be finished in their files, but take some keywords out of the files of `rows`."""
        cells = (self._files + self.source.keywords_of(self.new)).toarray()
        cells[np.ix_(rows, columns)] = 0
        self._files = csr_array(cells)

    def snapshot(self) -> Snapshot:
        accepted, typed, rejected = (csr_array(self._answers == kind, dtype=np.float32) for kind in (1, 2, -1))
        table = KeywordTable.from_files(self.source.snapshot.keywords.entries, self._files + accepted + typed)
        table = replace(table, rejected=rejected, typed=typed, accepted=accepted, edited=self._edited.copy())
        return replace(self.source.snapshot, keywords=table)

    def some_words(self, count: int) -> np.ndarray:
        """Columns, drawn by how many of the new photos deserve each."""
        uses = self.truth[self.new].sum(axis=0)
        return self.random.choice(len(uses), min(count, np.count_nonzero(uses)), replace=False, p=uses / uses.sum())

    def suggested(self, rows: np.ndarray, top: int) -> Iterator[tuple[int, int]]:
        """Rows and columns. A word that the source never uses has no column, and is passed over."""
        column = self.source.snapshot.keywords.column
        for row, found in zip(
            rows, self.suggester.suggest(self.snapshot(), rows, SuggestOptions(top=top)), strict=True
        ):
            yield from ((row, column[each.keyword]) for each in found if each.keyword in column)


def in_rounds(episode: Episode) -> Iterator[None]:
    """The first three suggestions of every photo, and then the next three."""
    for _ in range(3):
        for row, column in episode.suggested(episode.new, 3):
            episode.answer(row, column)
        yield


def only_accepting(episode: Episode) -> Iterator[None]:
    """Photo by photo, with never a rejection."""
    for rows in np.array_split(episode.random.permutation(episode.new), 4)[:2]:
        for row, column in episode.suggested(rows, 8):
            episode.answer(row, column, may_reject=False)
        yield


def typing(episode: Episode) -> Iterator[None]:
    """Some of the keywords of one photo, and then of a few more."""
    for rows in np.split(episode.random.permutation(episode.new), [1, 4, 16])[:3]:
        for row in rows:
            columns = episode.random.permutation(np.flatnonzero(episode.truth[row]))
            for column in columns[: episode.random.integers(len(columns)) + 1]:
                episode.answer(row, column, is_typed=True)
        yield


def picking_out(episode: Episode) -> Iterator[None]:
    """A few words are typed on just the photos that deserve them, in half of the days. The other days come later."""
    taken = episode.source.snapshot.photos.taken[episode.new]
    day = np.unique(np.where(np.isnan(taken), -episode.new, taken // DAY), return_inverse=True)[1]
    is_early = episode.random.random(day.max() + 1)[day] < 0.5
    for column in episode.some_words(8):
        for row in episode.new[is_early]:
            episode.answer(row, column, may_reject=False, is_typed=True)
    episode.new = episode.new[~is_early]
    yield


def naming_jobs(episode: Episode) -> Iterator[None]:
    """Each of two days gets a word of its own on all its photos, which no other photo deserves."""
    day = episode.source.snapshot.photos.taken[episode.new] // DAY
    unused = np.flatnonzero(episode.snapshot().keywords.counts == 0)
    names = [c for c in unused if episode.source.snapshot.keywords.entries[c].path.istitle()]
    for one, column in zip(episode.random.permutation(np.unique(day[~np.isnan(day)]))[:2], names, strict=False):
        episode.truth[:, column] = np.isin(np.arange(len(episode.truth)), episode.new[day == one])
        for row in episode.new[day == one]:
            episode.answer(row, column, is_typed=True)
    yield


def reviewing(episode: Episode, lacking: np.ndarray | None = None) -> Iterator[None]:
    """A few words, each a screen at a time."""
    columns, entries = episode.some_words(6), episode.source.snapshot.keywords.entries
    if lacking is not None:
        episode.withhold(lacking, columns)
    for _ in range(3):
        for column in columns:
            scores = episode.suggester.likelihood(episode.snapshot(), entries[column].path)[episode.new]
            for row in episode.new[np.argsort(-scores, kind="stable")[: min(len(scores) // 8, 30)]]:
                episode.answer(row, column)
        yield


def reviewing_a_new_word(episode: Episode) -> Iterator[None]:
    """In a library that was finished without it."""
    return reviewing(episode, np.arange(len(episode.truth)))


def reviewing_a_late_word(episode: Episode) -> Iterator[None]:
    """On photos that were finished before the owner took it up."""
    return reviewing(episode, episode.new)


Way = Callable[[Episode], Iterator[None]]
REVIEWS: tuple[Way, ...] = (reviewing, reviewing_a_new_word, reviewing_a_late_word)
WAYS: tuple[Way, ...] = (
    only_accepting,
    typing,
    picking_out,
    in_rounds,
    naming_jobs,
    typing,
    picking_out,
    in_rounds,
    *REVIEWS,
)
