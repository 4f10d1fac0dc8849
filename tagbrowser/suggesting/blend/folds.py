"""Examples for fitting the blend: the owner's finished photos, scored as if they had not been keyworded yet."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.suggesting.signals.batch import NEIGHBOURS, Batch
from tagbrowser.suggesting.signals.candidates import CandidateSignals, Signals
from tagbrowser.suggesting.signals.neighbours import Neighbours, spread
from tagbrowser.suggesting.signals.statistics import LibraryStatistics

CANDIDATES = 48  # of the owner's words, weighed in full for each photo
_STARTERS = 8
_LONG_SHOTS = 12
_PHOTOS = 1200
_PAIRS = 50_000_000  # of a photo and a labelled one, which bounds the time in a large library
_STRANGERS = 200
_UNFAMILIAR = 0.3  # the similarity of the nearest labelled photo
_FOLDS = 6
_MOST_HIDDEN = 2000  # in one fold
_MOST_ASKED = 12


@dataclass(frozen=True, eq=False)
class TrainingFold:
    """Arrays of (photos, words)."""

    signals: Signals
    offset: np.ndarray
    truth: np.ndarray | None  # None for photos that the owner has not finished
    weights: np.ndarray


def training_folds(statistics: LibraryStatistics) -> Iterator[TrainingFold]:
    """Photos in each of the situations that a suggestion is asked for. The same library gives the same folds."""
    random = np.random.default_rng(0)
    known = np.flatnonzero(statistics.labelled & statistics.index.features.present)
    if len(known) < 2:
        return
    shoots = statistics.context.groups["shoot"]
    budget = min(_PHOTOS, _PAIRS // statistics.labelled_count)
    alone = shoots.codes[known] < 0
    one_by_one = random.permutation(known)[: int(budget * (0.25 + 0.75 * alone.mean()))]
    by_shoot = _shoots_held_out(statistics, known[~alone], int(0.75 * budget * (1 - alone.mean())), random)
    for rest, rows in chain([(statistics, one_by_one)], by_shoot):
        yield from held_out(rest, rows, random)
    yield from _strangers(statistics, random)


def held_out(statistics: LibraryStatistics, rows: np.ndarray, random: np.random.Generator) -> Iterator[TrainingFold]:
    shoot = statistics.context.groups["shoot"].codes
    for found in statistics.index.neighbours(rows, statistics.labelled, NEIGHBOURS):
        # Photos of one shoot repeat each other.
        mates = np.where(shoot[found.rows] >= 0, (shoot[found.rows, None] == shoot[rows]).sum(axis=1), 1)
        yield _fold(*_begun(statistics, found, random), np.sqrt(1 / mates), random)


def _strangers(statistics: LibraryStatistics, random: np.random.Generator) -> Iterator[TrainingFold]:
    """Photos unlike those that were finished. Without them, twenty photos of a dog teach that everything is one."""
    rows = spread(np.flatnonzero(~statistics.labelled & statistics.index.features.present), _STRANGERS)
    for found in statistics.index.neighbours(rows, statistics.labelled, NEIGHBOURS):
        if (weights := 0.3 * (found.similarity[:, 0] < _UNFAMILIAR)).any():
            batch = _untouched(statistics, found)
            unasked = np.zeros((len(found.rows), len(statistics.lexicon)), bool)
            yield replace(_fold(batch, unasked, weights, random), truth=None)


def _shoots_held_out(
    statistics: LibraryStatistics, known: np.ndarray, budget: int, random: np.random.Generator
) -> Iterator[tuple[LibraryStatistics, np.ndarray]]:
    """Whole shoots, as for a new one; then all but a photo or two of each, as for one just begun."""
    shoots = statistics.context.groups["shoot"]
    chosen = np.unique(shoots.codes[known])
    chosen = random.permutation(chosen[np.diff(shoots.bounds)[chosen] < _MOST_HIDDEN])[: budget // 4]
    folds = min(_FOLDS if statistics.labelled_count < 5000 else 2, len(chosen))
    for fold in range(folds):
        members = [random.permutation(rows[statistics.labelled[rows]]) for rows in map(shoots.of, chosen[fold::folds])]
        members = members[: int(np.searchsorted(np.cumsum([len(rows) for rows in members]), _MOST_HIDDEN))]
        each = max(budget // (3 * folds * len(members)), 1)
        for kept, asked in ((0, 2 * each), (1 + fold % 2, each)):
            hidden = np.concatenate([rows[kept:] for rows in members])
            rows = np.intersect1d(np.concatenate([rows[kept : kept + asked] for rows in members]), known)
            if len(rows) and len(hidden) < statistics.labelled_count:
                yield statistics.without(np.sort(hidden)), rows


def _untouched(statistics: LibraryStatistics, found: Neighbours) -> Batch:
    shape = len(found.rows), len(statistics.snapshot.keywords.entries)
    return Batch(statistics, found, csr_array(shape, dtype=np.float32))


def _begun(statistics: LibraryStatistics, found: Neighbours, random: np.random.Generator) -> tuple[Batch, np.ndarray]:
    """The photos at some point of their keywording, and (photos, words) what has been answered on them.

    Half are untouched. On the others, the likeliest words have been asked about, or some keywords have been typed.
    """
    lexicon, keywords, count = statistics.lexicon, statistics.snapshot.keywords.assigned[found.rows], len(found.rows)
    way, asked = random.random(count), np.zeros((count, len(lexicon)), bool)
    if lexicon.owned:
        promise = _untouched(statistics, found).promise()
        questions = np.minimum(random.integers(1, _MOST_ASKED + 1, count), lexicon.owned)
        last = np.take_along_axis(np.sort(promise, axis=1), lexicon.owned - questions[:, None], axis=1)
        asked[:, : lexicon.owned] = (promise >= last) & (way < 0.35)[:, None]
    photo = np.repeat(np.arange(count), np.diff(keywords.indptr))
    typed = (way > 0.85)[photo] & (random.random(len(photo)) < random.random(count)[photo] / 2)
    kept = typed | asked[photo, lexicon.word_of[keywords.indices]]
    shown = csr_array((keywords.data[kept], (photo[kept], keywords.indices[kept])), keywords.shape)
    return Batch(statistics, found, shown), asked


def _fold(batch: Batch, asked: np.ndarray, weights: np.ndarray, random: np.random.Generator) -> TrainingFold:
    """The likeliest words, the true ones, and a sample that stands for all the rest."""
    statistics, lexicon = batch.statistics, batch.statistics.lexicon
    truth = batch.own.toarray() > 0
    usable = ~asked & ((batch.shown @ lexicon.says).toarray() == 0)
    # A word that only this photo has would not be the owner's yet, and could come up only as a starter word.
    is_owners = statistics.uses > truth
    likely = np.zeros(truth.shape, bool)
    likely[:, : lexicon.owned] = _best(batch.promise(), (usable & is_owners)[:, : lexicon.owned], CANDIDATES)
    if batch.zero_shot:
        fitting = batch.zero_shot.logits[:, lexicon.starter]
        likely |= _best(fitting, usable & ~is_owners & (lexicon.starter >= 0), _STARTERS)
    usable &= is_owners | likely
    certain = usable & (likely | truth)
    order = np.where(usable, certain + random.random(usable.shape, np.float32), -1)
    count = min(int(certain.sum(axis=1).max()) + _LONG_SHOTS, 3 * CANDIDATES, len(lexicon))
    words = np.argpartition(order, -count, axis=1)[:, -count:]
    truth, is_certain, is_usable = (np.take_along_axis(table, words, axis=1) for table in (truth, certain, usable))
    drawn = is_usable & ~is_certain
    stands_for = (usable & ~certain).sum(axis=1) / np.maximum(drawn.sum(axis=1), 1)
    candidates = CandidateSignals(batch, words)
    weights = (is_certain + drawn * stands_for[:, None]) * weights[:, None]
    return TrainingFold(candidates.signals, candidates.offset, truth, weights)


def _best(values: np.ndarray, allowed: np.ndarray, count: int) -> np.ndarray:
    values, count = np.where(allowed, values, -np.inf), min(count, values.shape[1])
    return allowed & (values >= np.partition(values, -count, axis=1)[:, -count, None])
